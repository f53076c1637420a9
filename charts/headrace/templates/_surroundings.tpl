{{/* What trustedCa and proxy add to the operator and to every pod, in the form of a podTemplate. */}}
{{- define "headrace.surroundings" -}}
{{- $ca := .Values.trustedCa | default dict }}
{{- $proxy := .Values.proxy | default dict }}
{{- $variables := dict }}
{{- $mounts := list }}
{{- $volumes := list }}
{{- if $ca.configMap }}
{{- /* The bundle replaces Debian's, because DuckDB and Java read no variable. */}}
{{- $bundle := "/etc/ssl/certs/ca-certificates.crt" }}
{{- $files := dict $bundle ($ca.key | default "ca-bundle.crt") }}
{{- with $ca.javaKey }}
{{- $_ := set $files "/etc/ssl/certs/java/cacerts" . }}
{{- end }}
{{- $items := list }}
{{- range $path, $key := $files }}
{{- $items = append $items (dict "key" $key "path" (base $path)) }}
{{- $mounts = append $mounts (dict "name" "trusted-ca" "mountPath" $path "subPath" (base $path) "readOnly" true) }}
{{- end }}
{{- $volumes = list (dict "name" "trusted-ca" "configMap" (dict "name" $ca.configMap "items" $items)) }}
{{- range list "SSL_CERT_FILE" "REQUESTS_CA_BUNDLE" "AWS_CA_BUNDLE" }}
{{- $_ := set $variables . $bundle }}
{{- end }}
{{- end }}
{{- if or $proxy.http $proxy.https }}
{{- /* The cluster's own names, and the addresses at which clouds give a pod its credentials. */}}
{{- $direct := list "localhost" "127.0.0.1" "::1" ".svc" ".cluster.local" "169.254.169.254" "169.254.170.23" "metadata.google.internal" }}
{{- $direct = concat $direct ($proxy.noProxy | default list) | uniq | join "," }}
{{- range $name, $value := dict "http_proxy" $proxy.http "https_proxy" $proxy.https "no_proxy" $direct }}
{{- if $value }}
{{- $_ := set $variables $name $value }}
{{- $_ := set $variables (upper $name) $value }}
{{- end }}
{{- end }}
{{- end }}
{{- $env := list }}
{{- range $name, $value := $variables }}
{{- $env = append $env (dict "name" $name "value" $value) }}
{{- end }}
{{- dict "env" $env "volumes" $volumes "volumeMounts" $mounts | toJson }}
{{- end }}

{{/* The same, with the entries of the template `own` in place of those that have their name or path. */}}
{{- define "headrace.surrounded" -}}
{{- $template := deepCopy (.own | default dict) }}
{{- range $field, $added := include "headrace.surroundings" .root | fromJson }}
{{- $key := ternary "mountPath" "name" (eq $field "volumeMounts") }}
{{- $entries := get $template $field | default list }}
{{- $taken := list }}
{{- range $entries }}
{{- $taken = append $taken (get . $key) }}
{{- end }}
{{- range reverse $added }}
{{- if not (has (get . $key) $taken) }}
{{- $entries = prepend $entries . }}
{{- $_ := set $template $field $entries }}
{{- end }}
{{- end }}
{{- end }}
{{- toJson $template }}
{{- end }}

{{/* OpenShift gives each namespace a range of users, and refuses a pod that asks for another. */}}
{{- define "headrace.onOpenShift" -}}
{{- $chosen := toString .Values.openShift }}
{{- if or (eq $chosen "true") (and (ne $chosen "false") (.Capabilities.APIVersions.Has "security.openshift.io/v1")) }}true{{ end -}}
{{- end }}
