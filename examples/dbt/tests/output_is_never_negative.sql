select * from {{ ref('daily_output') }} where watt_hours < 0
