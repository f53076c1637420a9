{{- define "headrace.name" -}}
{{- ternary .Release.Name (printf "%s-headrace" .Release.Name) (contains "headrace" .Release.Name) | trunc 63 | trimSuffix "-" -}}
{{- end }}

{{- define "headrace.labels" -}}
app.kubernetes.io/name: headrace
app.kubernetes.io/instance: {{ .Release.Name | quote }}
{{- end }}

{{/* A switch that is missing, as after `helm upgrade --reuse-values`, counts as on. */}}
{{- define "headrace.on" -}}
{{- if ne (toString .) "false" }}true{{ end -}}
{{- end }}

{{- define "headrace.scheme" -}}
{{- if and .Values.server.tlsSecret (not (include "headrace.on" .Values.server.tls)) }}
{{- fail "server.tlsSecret needs server.tls; remove one of the two" }}
{{- end }}
{{- ternary "http" "https" (empty (include "headrace.on" .Values.server.tls)) -}}
{{- end }}

{{- define "headrace.makesCertificate" -}}
{{- if and (include "headrace.on" .Values.server.tls) (not .Values.server.tlsSecret) }}true{{ end -}}
{{- end }}

{{- define "headrace.tlsSecret" -}}
{{- .Values.server.tlsSecret | default (printf "%s-certificate" (include "headrace.name" .)) -}}
{{- end }}

{{/* The server, as the API server's proxy names it. */}}
{{- define "headrace.proxied" -}}
{{ include "headrace.scheme" . }}:{{ include "headrace.name" . }}
{{- end }}

{{- define "headrace.settings" -}}
{{- $name := include "headrace.name" . }}
{{- $settings := pick .Values "watchNamespaces" "allowedHosts" "smtp" "openLineage" "shard" "concurrencyPools" }}
{{- $defaults := deepCopy .Values.defaults }}
{{- $_ := set $defaults "podTemplate" (include "headrace.surrounded" (dict "root" . "own" $defaults.podTemplate) | fromJson) }}
{{- $_ := set $settings "run" (dict "defaults" $defaults "caps" .Values.caps) }}
{{- if include "headrace.onOpenShift" . }}
{{- $_ := set $settings.run "assignsUsers" true }}
{{- end }}
{{- $ephemeral := not (or .Values.store.postgresqlSecret .Values.store.volume.enabled) }}
{{- $_ := set $settings "storeRecord" (dict "namespace" .Release.Namespace "name" (printf "%s-store" $name) "acceptLoss" (or .Values.store.acceptLoss $ephemeral)) }}
{{- $_ := set $settings "retentionDays" .Values.store.retentionDays }}
{{- $_ := set $settings "serverUrl" (printf "%s://%s.%s.svc" (include "headrace.scheme" .) $name .Release.Namespace) }}
{{- if include "headrace.on" .Values.server.tls }}
{{- $_ := set $settings "tlsFolder" "/tls" }}
{{- end }}
{{- if include "headrace.makesCertificate" . }}
{{- $_ := set $settings "certificateSecret" (include "headrace.tlsSecret" .) }}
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
