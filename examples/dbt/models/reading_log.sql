{{ config(materialized='incremental') }}
select count(*) as readings, max(read_at) as latest from {{ ref('readings') }}
