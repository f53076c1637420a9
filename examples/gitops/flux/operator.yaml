apiVersion: source.toolkit.fluxcd.io/v1
kind: GitRepository
metadata:
  name: headrace
  namespace: flux-system
spec:
  interval: 5m
  url: https://git.example.com/platform/headrace.git
  ref: {branch: main}
---
apiVersion: helm.toolkit.fluxcd.io/v2
kind: HelmRelease
metadata:
  name: headrace
  namespace: flux-system
spec:
  interval: 30m
  releaseName: headrace
  targetNamespace: headrace-system
  chart:
    spec:
      chart: charts/headrace
      sourceRef: {kind: GitRepository, name: headrace}
      reconcileStrategy: Revision  # follow commits, not only the chart's version
  install:
    createNamespace: true
  values:
    # As `make push` prints them.
    images:
      operator: registry.example.com/team/headrace-operator:0.1.0
      runner: registry.example.com/team/headrace-runner:0.1.0
      spark: registry.example.com/team/headrace-spark:0.1.0
