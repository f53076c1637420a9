# Each daily file of flights is checked, and loaded into bronze.flights.
apiVersion: headrace.dev/v1
kind: Pipeline
metadata: {name: flights}
spec:
  sources: [{id: raw, uri: "s3://lake/lakehouse/flights/", pollInterval: 5s}]
  protocol:
    connection: headrace-iceberg
    steps:
    - id: load
      target: {schema: bronze, name: flights}
      sql:
        type: INCREMENTAL
        query: |
          FROM read_csv($file, types = {
            day: 'DATE', carrier: 'VARCHAR', flight: 'INTEGER', origin: 'VARCHAR',
            dep_delay: 'INTEGER', distance: 'INTEGER'
          })
        partitionBy: day
        strategy: INSERT_OVERWRITE
        checks:
          notNull: [day, origin]
          conditions: ["distance > 0"]
          minRows: 1
