{{- $name := include "headrace.name" . }}
apiVersion: v1
kind: ServiceAccount
metadata:
  name: {{ $name }}
  namespace: {{ .Release.Namespace | quote }}
  labels: {{- include "headrace.labels" . | nindent 4 }}
{{- range $namespace := .Values.watchNamespaces | default (list "") }}
{{- $kind := ternary "ClusterRole" "Role" (empty $namespace) }}
---
apiVersion: rbac.authorization.k8s.io/v1
kind: {{ $kind }}
metadata:
  name: {{ $name }}-operator
  {{- with $namespace }}
  namespace: {{ quote . }}
  {{- end }}
  labels: {{- include "headrace.labels" $ | nindent 4 }}
rules:
- apiGroups: [headrace.dev]
  resources: [laketasks, pipelines, protocols]
  verbs: [get, list, watch]
- apiGroups: [headrace.dev]
  resources: [workflowinvocations]
  verbs: [get, list, watch, create, patch, delete]
- apiGroups: [headrace.dev]
  resources: [laketasks/status, pipelines/status, protocols/status, workflowinvocations/status]
  verbs: [update]
# patch resizes a pool of workers.
- apiGroups: [batch]
  resources: [jobs]
  verbs: [get, list, watch, create, patch, delete]
# patch stops a pod but keeps its logs; delete removes executors that outlive their driver.
- apiGroups: [""]
  resources: [pods]
  verbs: [list, watch, patch, delete]
- apiGroups: [""]
  resources: [pods/log]
  verbs: [get]
# To sample what plain containers and Spark's executors use.
- apiGroups: [metrics.k8s.io]
  resources: [pods]
  verbs: [list]
# For an attempt's input, and a run's own copy of its configmap:// files.
- apiGroups: [""]
  resources: [configmaps]
  verbs: [get, create, delete]
# To read storage as the namespace, and its webhooks' URLs.
- apiGroups: [""]
  resources: [secrets]
  resourceNames: [headrace-storage, headrace-notifications]
  verbs: [get]
# For the key by which a run's Spark driver and executors know each other.
- apiGroups: [""]
  resources: [secrets]
  verbs: [create]
- apiGroups: [""]
  resources: [serviceaccounts]
  verbs: [list, watch]
# To read storage as the namespace when it has no keys. The admission policy below confines this.
- apiGroups: [""]
  resources: [serviceaccounts/token]
  resourceNames: [headrace-runner]
  verbs: [create]
# list finds why a pod was refused or cannot mount a volume.
- apiGroups: [""]
  resources: [events]
  verbs: [list, create]
# To say beforehand that an account may not create executors.
- apiGroups: [authorization.k8s.io]
  resources: [localsubjectaccessreviews]
  verbs: [create]
---
apiVersion: rbac.authorization.k8s.io/v1
kind: {{ $kind }}Binding
metadata:
  name: {{ $name }}-operator
  {{- with $namespace }}
  namespace: {{ quote . }}
  {{- end }}
  labels: {{- include "headrace.labels" $ | nindent 4 }}
roleRef:
  apiGroup: rbac.authorization.k8s.io
  kind: {{ $kind }}
  name: {{ $name }}-operator
subjects:
- kind: ServiceAccount
  name: {{ $name }}
  namespace: {{ $.Release.Namespace | quote }}
{{- end }}
---
# RBAC cannot limit what a token is for. With this, the operator gets none that the API server would accept.
apiVersion: admissionregistration.k8s.io/v1
kind: ValidatingAdmissionPolicy
metadata:
  name: {{ $name }}-{{ .Release.Namespace }}-tokens
  labels: {{- include "headrace.labels" . | nindent 4 }}
spec:
  failurePolicy: Fail
  matchConstraints:
    resourceRules:
    - apiGroups: [""]
      apiVersions: ["*"]
      operations: [CREATE]
      resources: [serviceaccounts/token]
  matchConditions:
  - name: is-the-operator
    expression: request.userInfo.username == 'system:serviceaccount:{{ .Release.Namespace }}:{{ $name }}'
  validations:
  - message: the operator may get a token only for Amazon's or Google's STS, and only for ten minutes
    reason: Forbidden
    expression: >-
      object.spec.expirationSeconds <= 600
      && object.spec.?audiences.orValue([]).size() == 1
      && object.spec.audiences[0].matches(
        '^(sts[.]amazonaws[.]com|[-a-z0-9]+[.]svc[.]id[.]goog|https://iam[.]googleapis[.]com/projects/.+)$')
---
apiVersion: admissionregistration.k8s.io/v1
kind: ValidatingAdmissionPolicyBinding
metadata:
  name: {{ $name }}-{{ .Release.Namespace }}-tokens
  labels: {{- include "headrace.labels" . | nindent 4 }}
spec:
  policyName: {{ $name }}-{{ .Release.Namespace }}-tokens
  validationActions: [Deny]
