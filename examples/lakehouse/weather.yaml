# The weather comes in files of its own, at another time.
apiVersion: headrace.dev/v1
kind: Pipeline
metadata: {name: weather}
spec:
  sources: [{id: raw, uri: "s3://lake/lakehouse/weather/", pollInterval: 5s}]
  protocol:
    connection: headrace-iceberg
    steps:
    - id: load
      target: {schema: silver, name: weather}
      sql:
        type: INCREMENTAL
        query: |
          SELECT day, origin, sum(precip) AS precip, min(visib) AS visibility
          FROM read_csv($file, types = {day: 'DATE', precip: 'DECIMAL(5, 2)', visib: 'DECIMAL(5, 2)'})
          GROUP BY day, origin
        partitionBy: day
        strategy: INSERT_OVERWRITE
