# A Protocol never changes. Add the next version beside it, and then move the pipeline to that one.
apiVersion: headrace.dev/v1
kind: Protocol
metadata:
  name: summarise-v1.0.0
spec:
  slug: summarise
  version: v1.0.0
  config:
    floodCm: {type: number, default: 200}
  steps:
  - id: summarise
    # `code` is the pipeline's alias. A hashed name here would change the Protocol with each edit.
    script: {uri: "configmap://code/summarise.py"}
    input:
      input_file: $( workflow.inputFile )
      flood_cm: $( config.floodCm )
