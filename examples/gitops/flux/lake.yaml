apiVersion: kustomize.toolkit.fluxcd.io/v1
kind: Kustomization
metadata:
  name: lake-production
  namespace: flux-system
spec:
  interval: 10m
  retryInterval: 30s  # it fails until the operator's CRDs exist
  timeout: 5m
  sourceRef: {kind: GitRepository, name: headrace}
  path: examples/gitops/overlays/production
  prune: true
  # `wait: true` in place of this list checks every object.
  healthChecks:
  - {apiVersion: headrace.dev/v1, kind: WorkflowInvocation, namespace: lake-production, name: setup-1}
  - {apiVersion: headrace.dev/v1, kind: LakeTask, namespace: lake-production, name: report}
  - {apiVersion: headrace.dev/v1, kind: LakeTask, namespace: lake-production, name: peaks}
  - {apiVersion: headrace.dev/v1, kind: Protocol, namespace: lake-production, name: summarise-v1.0.0}
  - {apiVersion: headrace.dev/v1, kind: Pipeline, namespace: lake-production, name: gauges}
