apiVersion: headrace.dev/v1
kind: LakeTask
metadata: {name: "%name"}
spec:
  triggerSpec: {type: ON_DEMAND}
  workflow:
    sqlFolder: ./models   # each SCHEMA/NAME.sql makes the table SCHEMA.NAME
