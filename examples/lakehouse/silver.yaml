# Each day that changes in bronze is cleaned into silver.
apiVersion: headrace.dev/v1
kind: LakeTask
metadata: {name: silver}
spec:
  triggerSpec:
    type: ON_CHANGE
    tables: [{name: bronze.flights}]
    eachPartition: true
  executionSpec: {args: {day: "${partition}"}}
  workflow:
    connection: headrace-iceberg
    actions:
    - target: {schema: silver, name: flights}
      freshness: 26h
      sql:
        type: INCREMENTAL
        query: SELECT DISTINCT * FROM bronze.flights WHERE day = CAST($day AS DATE)
        partitionBy: day
        replaceWhere: day = CAST($day AS DATE)
        checks:
          unique: [[day, carrier, flight, origin]]
          notNull: [origin]
          conditions: ["distance > 0"]
          minRows: 1
