{{ config(materialized='view', tags=['report']) }}
select name, kwh from {{ ref('plant_totals') }} order by kwh desc limit 1
