# A graph in the style of a Dataform project: BigQuery's SQL, on the namespace's SQL lake.
apiVersion: headrace.dev/v1
kind: WorkflowInvocation
metadata:
  name: sql-graph
spec:
  actions:
  - target: {schema: river, name: gauge_feed}
    sql:
      type: TABLE
      dialect: bigquery
      query: |
        SELECT * FROM UNNEST([
          STRUCT(1 AS id, 'weir' AS gauge, '2030-03-01 06:00:00' AS read_at, '182' AS level_cm),
          (2, 'weir', '2030-03-01 18:00:00', '240'),
          (3, 'mill', '2030-03-01 06:00:00', 'dry'),
          (4, 'mill', '2030-03-02 06:00:00', '95')
        ])

  - target: {schema: river, name: levels}
    dependsOn: [gauge_feed]
    dataPreparation:
      contentsSql:
        query: |
          FROM river.gauge_feed
          |> /* @@VALIDATION */ WHERE SAFE_CAST(level_cm AS INT64) IS NOT NULL
          |> SET level_cm = CAST(level_cm AS INT64), read_at = TIMESTAMP(read_at)
        loadConfig: {unique: {column: id}}
        errorTable: {target: {name: rejected_levels}, retentionDays: 30}

  - target: {schema: river, name: daily_peaks}
    dependsOn: [levels]
    tags: [daily]
    sql:
      type: INCREMENTAL
      dialect: bigquery
      uniqueKey: [gauge, day]
      preOperations:
      - DECLARE since DATE DEFAULT '1970-01-01'
      query: |
        SELECT gauge, DATE(read_at) AS day, MAX(level_cm) AS peak_cm
        FROM river.levels
        WHERE DATE(read_at) >= since
        GROUP BY gauge, day
      incremental:
        preOperations:
        - DECLARE since DATE DEFAULT (SELECT MAX(day) FROM river.daily_peaks)

  - target: {schema: river, name: peaks_are_plausible}
    dependsOn: [daily_peaks]
    tags: [daily]
    sql:
      type: ASSERTION
      dialect: bigquery
      query: SELECT * FROM river.daily_peaks WHERE peak_cm NOT BETWEEN 0 AND 1000

  - target: {schema: river, name: floods}
    dependsOn: [peaks_are_plausible]
    tags: [daily]
    sql:
      type: VIEW
      dialect: bigquery
      query: SELECT gauge, day FROM river.daily_peaks WHERE peak_cm > 200
