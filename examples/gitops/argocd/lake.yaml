apiVersion: argoproj.io/v1alpha1
kind: Application
metadata:
  name: lake-production
  namespace: argocd
spec:
  project: default
  source:
    repoURL: https://git.example.com/platform/headrace.git
    targetRevision: main
    path: examples/gitops/overlays/production
  destination:
    server: https://kubernetes.default.svc
    namespace: lake-production
  syncPolicy:
    automated: {prune: true, selfHeal: true}
    syncOptions:
    - ServerSideApply=true
    - PruneLast=true
    # These two let it start before the operator's CRDs exist.
    - SkipDryRunOnMissingResource=true
    retry:
      limit: 10
      backoff: {duration: 10s, factor: 2, maxDuration: 3m}
