apiVersion: v1
kind: Namespace
metadata:
  name: headrace-system
  labels:
    pod-security.kubernetes.io/enforce: restricted
