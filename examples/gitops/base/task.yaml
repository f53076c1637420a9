apiVersion: headrace.dev/v1
kind: LakeTask
metadata:
  name: report
spec:
  triggerSpec:
    type: RECURRING
    schedule: CRON_TZ=Europe/Berlin 0 6 * * *
    maxRetries: 2
  executionSpec:
    args:
      DAY: ${interval_start_date}
      SITE: base
  configMaps:
  - {alias: code, name: report}
  container:
    command: [python3, report.py]
    fileUris: [configmap://code/report.py]
