apiVersion: v1
kind: Namespace
metadata:
  name: lake-production
  labels:
    pod-security.kubernetes.io/enforce: restricted
