{{- $settings := dict "watchNamespaces" .Values.watchNamespaces "run" (pick .Values "defaults" "caps") "allowedHosts" .Values.allowedHosts "smtp" .Values.smtp "serverUrl" (printf "http://%s.%s.svc" (include "headrace.name" .) .Release.Namespace) "retentionDays" .Values.store.retentionDays }}
{{- $claimed := and .Values.store.volume.enabled (not .Values.store.postgresqlSecret) }}
{{- if $claimed }}
apiVersion: v1
kind: PersistentVolumeClaim
metadata:
  name: {{ include "headrace.name" . }}
  namespace: {{ .Release.Namespace | quote }}
  labels: {{- include "headrace.labels" . | nindent 4 }}
  annotations:
    helm.sh/resource-policy: keep
spec:
  accessModes: [ReadWriteOnce]
  {{- with .Values.store.volume.storageClassName }}
  storageClassName: {{ quote . }}
  {{- end }}
  resources:
    requests:
      storage: {{ .Values.store.volume.size | quote }}
---
{{- end }}
apiVersion: apps/v1
kind: Deployment
metadata:
  name: {{ include "headrace.name" . }}
  namespace: {{ .Release.Namespace | quote }}
  labels: {{- include "headrace.labels" . | nindent 4 }}
spec:
  replicas: 1
  strategy:
    type: Recreate
  selector:
    matchLabels: {{- include "headrace.labels" . | nindent 6 }}
  template:
    metadata:
      labels: {{- include "headrace.labels" . | nindent 8 }}
      # The operator's configuration stands here so that a change restarts it, and kustomize can set the images.
      annotations:
        headrace.dev/runner-image: {{ .Values.images.runner | quote }}
        headrace.dev/spark-image: {{ .Values.images.spark | quote }}
        headrace.dev/settings: {{ toJson $settings | quote }}
        {{- with .Values.operator.podAnnotations }}
        {{- toYaml . | nindent 8 }}
        {{- end }}
    spec:
      serviceAccountName: {{ include "headrace.name" . }}
      enableServiceLinks: false
      securityContext:
        runAsNonRoot: true
        runAsUser: 185
        runAsGroup: 185
        fsGroup: 185
        seccompProfile:
          type: RuntimeDefault
      {{- range $key := list "imagePullSecrets" "nodeSelector" "tolerations" "affinity" "priorityClassName" }}
      {{- with get $.Values.operator $key }}
      {{- dict $key . | toYaml | nindent 6 }}
      {{- end }}
      {{- end }}
      volumes:
      - name: data
        {{- if $claimed }}
        persistentVolumeClaim:
          claimName: {{ include "headrace.name" . }}
        {{- else }}
        emptyDir: {}
        {{- end }}
      containers:
      - name: operator
        image: {{ .Values.images.operator | quote }}
        env:
        {{- range $annotation := list "runner-image" "spark-image" "settings" }}
        - name: HEADRACE_{{ $annotation | upper | replace "-" "_" }}
          valueFrom:
            fieldRef:
              fieldPath: metadata.annotations['headrace.dev/{{ $annotation }}']
        {{- end }}
        - name: HEADRACE_STORE
          {{- with .Values.store.postgresqlSecret }}
          valueFrom:
            secretKeyRef: {name: {{ quote . }}, key: url}
          {{- else }}
          value: sqlite:////data/headrace.db
          {{- end }}
        {{- if .Values.smtp.secret }}
        {{- range list "username" "password" }}
        - name: HEADRACE_SMTP_{{ upper . }}
          valueFrom:
            secretKeyRef: {name: {{ quote $.Values.smtp.secret }}, key: {{ . }}}
        {{- end }}
        {{- end }}
        - name: SQLITE_TMPDIR
          value: /data
        volumeMounts:
        - {name: data, mountPath: /data}
        ports:
        - name: http
          containerPort: 8080
        startupProbe:
          httpGet: {path: /readyz, port: http}
          periodSeconds: 1
          timeoutSeconds: 5
          failureThreshold: 300
        readinessProbe:
          httpGet: {path: /readyz, port: http}
          timeoutSeconds: 5
        livenessProbe:
          httpGet: {path: /healthz, port: http}
          timeoutSeconds: 5
          failureThreshold: 6
        resources: {{- toYaml .Values.operator.resources | nindent 10 }}
        securityContext:
          allowPrivilegeEscalation: false
          readOnlyRootFilesystem: true
          capabilities:
            drop: [ALL]
---
apiVersion: v1
kind: Service
metadata:
  name: {{ include "headrace.name" . }}
  namespace: {{ .Release.Namespace | quote }}
  labels: {{- include "headrace.labels" . | nindent 4 }}
spec:
  selector: {{- include "headrace.labels" . | nindent 4 }}
  ports:
  - name: http
    port: 80
    targetPort: http
