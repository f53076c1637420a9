# All that these runs need. `headrace init namespace NAME --dry-run` also prints what Spark needs.
apiVersion: v1
kind: ServiceAccount
metadata:
  name: headrace-runner
  labels:
    headrace.dev/usable: "true"
