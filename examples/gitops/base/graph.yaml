apiVersion: headrace.dev/v1
kind: LakeTask
metadata:
  name: peaks
spec:
  triggerSpec:
    type: RECURRING
    schedule: CRON_TZ=Europe/Berlin 0 2 * * *
  workflow:
    actions:
    - target: {schema: gauges, name: daily_peaks}
      sql:
        type: TABLE
        query: |
          SELECT gauge, CAST(read_at AS DATE) AS day, max(level_cm) AS peak_cm
          FROM gauges.levels
          GROUP BY ALL
    - target: {schema: gauges, name: peaks_are_plausible}
      dependsOn: [daily_peaks]
      sql:
        type: ASSERTION
        query: SELECT * FROM gauges.daily_peaks WHERE peak_cm NOT BETWEEN 0 AND 1000
