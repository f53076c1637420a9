{{- range .Values.runNamespaces }}
{{- if and $.Values.watchNamespaces (not (has . $.Values.watchNamespaces)) }}
{{- fail (printf "runNamespaces has %q, but watchNamespaces does not; add it there" .) }}
{{- end }}
---
apiVersion: v1
kind: ServiceAccount
metadata:
  name: headrace-runner
  namespace: {{ quote . }}
  labels:
    headrace.dev/usable: "true"
---
apiVersion: rbac.authorization.k8s.io/v1
kind: RoleBinding
metadata:
  name: headrace-runner-spark-driver
  namespace: {{ quote . }}
roleRef:
  apiGroup: rbac.authorization.k8s.io
  kind: ClusterRole
  name: headrace-spark-driver
subjects:
- kind: ServiceAccount
  name: headrace-runner
  namespace: {{ quote . }}
{{- $namespace := . }}
{{- range list "headrace-viewer" "headrace-log-viewer" "headrace-file-sender" }}
---
apiVersion: v1
kind: ServiceAccount
metadata:
  name: {{ . }}
  namespace: {{ quote $namespace }}
---
apiVersion: rbac.authorization.k8s.io/v1
kind: RoleBinding
metadata:
  name: {{ . }}-account
  namespace: {{ quote $namespace }}
roleRef:
  apiGroup: rbac.authorization.k8s.io
  kind: ClusterRole
  name: {{ . }}
subjects:
- kind: ServiceAccount
  name: {{ . }}
  namespace: {{ quote $namespace }}
{{- end }}
{{- end }}
