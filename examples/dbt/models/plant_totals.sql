{{ config(materialized='table', tags=['report'], post_hook="update {{ this }} set kwh = 0 where kwh is null") }}
select plants.plant_id, plants.name, {{ kilo('sum(daily.watt_hours)') }} as kwh
from {{ ref('plants') }} as plants
left join {{ ref('daily_output') }} as daily using (plant_id)
group by all
