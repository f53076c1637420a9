apiVersion: headrace.dev/v1
kind: LakeTask
metadata:
  name: delays
spec:
  description: Mean departure delay of New York's airports in 2013
  triggerSpec:
    type: ON_DEMAND
  executionSpec:
    args:
      input: s3://lake/nycflights13/flights.csv
      output: s3://lake/results/${task_id}
    maxJobExecutionLifetime: 15m
  configMaps:
  - {alias: code, name: delays}
  spark:
    pythonScriptFile: configmap://code/main.py
    infrastructureSpec:
      batch: {executorsCount: 2, maxExecutorsCount: 2}
      containerImage:
        properties:
          # Wait for both executors, so that they share the work.
          spark.scheduler.minRegisteredResourcesRatio: "1"
          spark.scheduler.maxRegisteredResourcesWaitingTime: 120s
