apiVersion: v1
kind: Namespace
metadata:
  name: lake-staging
  labels:
    pod-security.kubernetes.io/enforce: restricted
