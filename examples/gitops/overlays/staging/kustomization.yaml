apiVersion: kustomize.config.k8s.io/v1beta1
kind: Kustomization
namespace: lake-staging
resources:
- namespace.yaml
- ../../base
labels:
- pairs: {environment: staging}
patches:
- target: {kind: LakeTask, name: report}
  patch: |
    - {op: replace, path: /spec/executionSpec/args/SITE, value: staging}
- target: {kind: LakeTask, name: peaks}
  patch: |
    - {op: add, path: /spec/triggerSpec/disabled, value: true}
- target: {kind: Pipeline, name: gauges}
  patch: |
    - {op: replace, path: /spec/sources/0/uri, value: "s3://lake/staging/gauges/"}
    - {op: add, path: /spec/maxSlotLimit, value: 2}
