{{ config(materialized='ephemeral') }}
select * from {{ ref('readings') }} where watt_hours is not null
