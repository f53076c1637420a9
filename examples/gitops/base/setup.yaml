# Runs once. Its spec never changes: to run something else, give it a new name.
apiVersion: headrace.dev/v1
kind: WorkflowInvocation
metadata:
  name: setup-1
spec:
  actions:
  - target: {schema: gauges, name: levels}
    sql:
      type: OPERATIONS
      query: CREATE TABLE IF NOT EXISTS gauges.levels (gauge TEXT, read_at TIMESTAMP, level_cm INTEGER)
