apiVersion: kustomize.config.k8s.io/v1beta1
kind: Kustomization
namespace: lake-production
resources:
- namespace.yaml
- ../../base
labels:
- pairs: {environment: production}
patches:
- target: {kind: LakeTask}
  patch: |
    - {op: add, path: /spec/triggerSpec/missedRuns, value: ALL}
- target: {kind: LakeTask, name: report}
  patch: |
    - {op: replace, path: /spec/executionSpec/args/SITE, value: production}
- target: {kind: Pipeline, name: gauges}
  patch: |
    - {op: replace, path: /spec/sources/0/uri, value: "s3://lake/production/gauges/"}
    - {op: add, path: /spec/pipelineConfig, value: {floodCm: 250}}
