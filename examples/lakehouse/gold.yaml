# A day runs once it has both flights and weather. Its average spans seven days, so a change to one day's
# flights also runs the six days after it.
apiVersion: headrace.dev/v1
kind: LakeTask
metadata: {name: gold}
spec:
  triggerSpec:
    type: ON_CHANGE
    tables: [{name: silver.flights, window: 7d}, {name: silver.weather}]
    eachPartition: true
  executionSpec: {args: {day: "${partition}"}}
  workflow:
    connection: headrace-iceberg
    actions:
    - target: {schema: gold, name: delays}
      sql:
        type: INCREMENTAL
        query: |
          SELECT
            weather.day, origin, weather.precip,
            avg(dep_delay) FILTER (flights.day = weather.day) AS delay,
            avg(dep_delay) AS delay_7d
          FROM silver.flights JOIN silver.weather USING (origin)
          WHERE weather.day = CAST($day AS DATE)
            AND flights.day BETWEEN CAST($day AS DATE) - 6 AND CAST($day AS DATE)
          GROUP BY weather.day, origin, weather.precip
        partitionBy: day
        replaceWhere: day = CAST($day AS DATE)
