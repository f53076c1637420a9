# Upload an export to s3://lake/instruments/vicell/, gen5/ or cedex/.
apiVersion: headrace.dev/v1
kind: Pipeline
metadata: {name: instruments-convert}
spec:
  sources:
  - {id: instruments, uri: "s3://lake/instruments/", pollInterval: 5s}
  protocol:
    config:
      vendor:
        default: ""
        description: One of allotropy's vendors, such as AGILENT_GEN5. By default the file's folder says which.
    steps:
    - id: convert
      script:
        uri: configmap://instruments/convert.py
        image: localhost/headrace-examples/instruments:1
      input:
        input_file: $( workflow.inputFile )
        vendor: $( config.vendor )
  retryBehavior: OOM_ONLY  # a file that does not parse now will not parse later
  notificationsConfig:
    sendOnFailed: true
    notificationEmailAddresses: [lab@example.com]
---
apiVersion: headrace.dev/v1
kind: Pipeline
metadata: {name: instruments-summarise}
spec:
  triggerCondition:
    groups:
    - groups:
      - {key: pipeline, operator: is, value: instruments-convert}
      - {key: category, operator: is, value: IDS}
  protocol:
    steps:
    - id: summarise
      script: {uri: "configmap://instruments/summarise.py"}  # the runner image has all that it needs
      input:
        input_file: $( workflow.inputFile )
  notificationsConfig:
    sendOnFailed: true
    notificationEmailAddresses: [lab@example.com]
