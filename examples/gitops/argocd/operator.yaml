apiVersion: argoproj.io/v1alpha1
kind: Application
metadata:
  name: headrace
  namespace: argocd
spec:
  project: default
  source:
    repoURL: https://git.example.com/platform/headrace.git
    targetRevision: main
    path: charts/headrace
    helm:
      releaseName: headrace
      valuesObject:
        # As `make push` prints them.
        images:
          operator: registry.example.com/team/headrace-operator:0.1.0
          runner: registry.example.com/team/headrace-runner:0.1.0
          spark: registry.example.com/team/headrace-spark:0.1.0
  destination:
    server: https://kubernetes.default.svc
    namespace: headrace-system
  syncPolicy:
    # No pruning: a CRD that goes takes all its objects with it.
    automated: {selfHeal: true}
    syncOptions:
    - CreateNamespace=true
    - ServerSideApply=true
