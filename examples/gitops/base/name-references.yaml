# Tells kustomize where to put a generated ConfigMap's hashed name.
nameReference:
- kind: ConfigMap
  fieldSpecs:
  - {kind: LakeTask, path: spec/configMaps/name}
  - {kind: LakeTask, path: spec/workflow/configMaps/name}
  - {kind: Pipeline, path: spec/configMaps/name}
  - {kind: WorkflowInvocation, path: spec/configMaps/name}
