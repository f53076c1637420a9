{{ config(materialized='incremental', unique_key=['plant_id', 'day']) }}
select plant_id, cast(read_at as date) as day, sum(watt_hours) as watt_hours, count(*) as readings
from {{ ref('valid_readings') }}
group by all
