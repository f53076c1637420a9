{{- define "headrace.name" -}}
{{- ternary .Release.Name (printf "%s-headrace" .Release.Name) (contains "headrace" .Release.Name) | trunc 63 | trimSuffix "-" -}}
{{- end }}

{{- define "headrace.labels" -}}
app.kubernetes.io/name: headrace
app.kubernetes.io/instance: {{ .Release.Name | quote }}
{{- end }}

{{/* The server, as the API server's proxy names it. */}}
{{- define "headrace.proxied" -}}
{{ if .Values.server.tlsSecret }}https:{{ end }}{{ include "headrace.name" . }}
{{- end }}

{{- define "headrace.settings" -}}
{{- $name := include "headrace.name" . }}
{{- $tls := not (empty .Values.server.tlsSecret) }}
{{- $settings := pick .Values "watchNamespaces" "allowedHosts" "smtp" "shard" "concurrencyPools" }}
{{- $_ := set $settings "run" (pick .Values "defaults" "caps") }}
{{- $_ := set $settings "retentionDays" .Values.store.retentionDays }}
{{- $_ := set $settings "serverUrl" (printf "%s://%s.%s.svc" (ternary "https" "http" $tls) $name .Release.Namespace) }}
{{- if $tls }}
{{- $_ := set $settings "tlsFolder" "/tls" }}
{{- end }}
{{- if .Values.store.postgresqlSecret }}
{{- $_ := set $settings "lease" (dict "namespace" .Release.Namespace "name" $name "seconds" .Values.leaseSeconds) }}
{{- end }}
{{- toJson $settings }}
{{- end }}

{{- define "headrace.confined" -}}
allowPrivilegeEscalation: false
readOnlyRootFilesystem: true
capabilities:
  drop: [ALL]
{{- end }}
