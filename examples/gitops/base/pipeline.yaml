apiVersion: headrace.dev/v1
kind: Pipeline
metadata:
  name: gauges
spec:
  sources:
  - {id: gauges, uri: "s3://lake/gauges/"}
  triggerCondition:
    groups:
    - groups:
      - {key: filePath, operator: ends with, value: .csv}
  protocolSlug: summarise
  protocolVersion: v1.0.0
  configMaps:
  - {alias: code, name: gauges}
