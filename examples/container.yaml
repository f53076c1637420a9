# Runs once, in the runner image.
apiVersion: headrace.dev/v1
kind: LakeTask
metadata:
  name: hello
spec:
  triggerSpec:
    type: ON_DEMAND
  executionSpec:
    args:
      day: ${job_date}
  container:
    command: [python3, -c, "import os; print('Hello on', os.environ['TASK_day'])"]
