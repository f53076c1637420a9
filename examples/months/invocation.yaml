# Needs the flights that `make demo` uploads. Apply it with: kubectl apply -k examples/months
#
# To see `headrace retry months` resume, first make one month fail:
#   kubectl create configmap months-fault --from-literal=FAIL_MONTH=7
apiVersion: headrace.dev/v1
kind: WorkflowInvocation
metadata:
  name: months
spec:
  args:
    flights: s3://lake/nycflights13/flights.csv
    scratch: s3://lake/scratch/months
  timeout: 20m
  actions:
  - target: {name: split}
    spark:
      pythonScriptFile: configmap://months/split.py
      infrastructureSpec:
        batch: {executorsCount: 2, maxExecutorsCount: 2}
  - target: {name: summarise}
    forEach: $( actions['split'].output.months )
    maxParallel: 4
    input:
      month: $( item.month )
      folder: $( item.folder )
    container:
      command: [python3, summarise.py]
      fileUris: [configmap://months/summarise.py]
    podTemplate:
      envFrom:
      - configMapRef: {name: months-fault, optional: true}
  - target: {name: plot}
    input:
      months: $( actions['summarise'].output )
    notebook:
      notebook: configmap://months/plot.ipynb
  finally:
  - target: {name: tidy}
    input:
      # After a failure, a retry still needs the months that have no summary.
      folders: >-
        $( actions['summarise'].output == null ? []
           : actions['summarise'].output.filter(it, it != null).map(it, it.folder) )
    container:
      command: [python3, tidy.py]
      fileUris: [configmap://months/tidy.py]
