# Every night, counts the flights of `make demo` by month and writes them as CSV.
apiVersion: headrace.dev/v1
kind: LakeTask
metadata:
  name: nightly-sql
spec:
  triggerSpec:
    type: RECURRING
    schedule: CRON_TZ=America/New_York 0 2 * * *
    maxRetries: 2
  executionSpec:
    args:
      origin: JFK
      TASK_ARGS: --output_location, s3://lake/results/monthly/${job_date}, --output_format, csv
  spark:
    sqlScript: |
      CREATE TEMPORARY VIEW flights USING csv
        OPTIONS (path 's3://lake/nycflights13/flights.csv', header 'true');
      SELECT int(month) AS month, count(*) AS flights FROM flights
      WHERE origin = ${origin} GROUP BY ALL ORDER BY month;
