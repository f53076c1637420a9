{{- $postgresql := .Values.store.postgresqlSecret }}
{{- $copying := .Values.store.copyFromVolume }}
{{- if and (gt (int .Values.replicas) 1) (not $postgresql) }}
{{- fail "several replicas cannot share SQLite; set store.postgresqlSecret, or replicas to 1" }}
{{- end }}
{{- if and $copying (or (not $postgresql) (not .Values.store.volume.enabled) (gt (int .Values.replicas) 1)) }}
{{- fail "store.copyFromVolume needs store.postgresqlSecret, store.volume.enabled and one replica" }}
{{- end }}
{{- $rolling := and $postgresql (not $copying) }}
{{- $claimed := and .Values.store.volume.enabled (not $rolling) }}
{{- $scheme := include "headrace.scheme" . | upper }}
{{- $added := include "headrace.surrounded" (dict "root" . "own" (dict "env" .Values.operator.extraEnv)) | fromJson }}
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
  replicas: {{ .Values.replicas }}
  strategy:
    {{- if $rolling }}
    type: RollingUpdate
    rollingUpdate: {maxSurge: 1, maxUnavailable: 0}
    {{- else }}
    type: Recreate
    {{- end }}
  selector:
    matchLabels: {{- include "headrace.labels" . | nindent 6 }}
  template:
    metadata:
      labels: {{- include "headrace.labels" . | nindent 8 }}
      # The operator's configuration stands here so that a change restarts it, and kustomize can set the images.
      annotations:
        headrace.dev/runner-image: {{ .Values.images.runner | quote }}
        headrace.dev/spark-image: {{ .Values.images.spark | quote }}
        headrace.dev/settings: {{ include "headrace.settings" . | quote }}
        {{- with .Values.operator.podAnnotations }}
        {{- toYaml . | nindent 8 }}
        {{- end }}
    spec:
      serviceAccountName: {{ include "headrace.name" . }}
      enableServiceLinks: false
      securityContext:
        runAsNonRoot: true
        {{- if not (include "headrace.onOpenShift" .) }}
        runAsUser: 185
        runAsGroup: 185
        fsGroup: 185
        {{- end }}
        seccompProfile:
          type: RuntimeDefault
      {{- range $key := list "imagePullSecrets" "nodeSelector" "tolerations" "affinity" "priorityClassName" }}
      {{- with get $.Values.operator $key }}
      {{- dict $key . | toYaml | nindent 6 }}
      {{- end }}
      {{- end }}
      {{- if gt (int .Values.replicas) 1 }}
      topologySpreadConstraints:
      - maxSkew: 1
        topologyKey: kubernetes.io/hostname
        whenUnsatisfiable: ScheduleAnyway
        labelSelector:
          matchLabels: {{- include "headrace.labels" . | nindent 12 }}
      {{- end }}
      volumes:
      {{- if include "headrace.on" .Values.server.tls }}
      - name: tls
        {{- with .Values.server.tlsSecret }}
        secret: {secretName: {{ quote . }}}
        {{- else }}
        emptyDir: {medium: Memory}
        {{- end }}
      {{- end }}
      - name: data
        {{- if $claimed }}
        persistentVolumeClaim:
          claimName: {{ include "headrace.name" . }}
        {{- else }}
        emptyDir: {}
        {{- end }}
      {{- with $added.volumes }}
      {{- toYaml . | nindent 6 }}
      {{- end }}
      {{- if $copying }}
      initContainers:
      - name: copy-store
        image: {{ .Values.images.operator | quote }}
        command: [python3, -m, headrace.store.copy, "sqlite:////data/headrace.db", $(HEADRACE_STORE), --if-empty]
        env:
        - name: HEADRACE_STORE
          valueFrom:
            secretKeyRef: {name: {{ quote $postgresql }}, key: url}
        {{- with $added.env }}
        {{- toYaml . | nindent 8 }}
        {{- end }}
        volumeMounts:
        - {name: data, mountPath: /data}
        {{- with $added.volumeMounts }}
        {{- toYaml . | nindent 8 }}
        {{- end }}
        resources: {{- toYaml .Values.operator.resources | nindent 10 }}
        securityContext: {{- include "headrace.confined" . | nindent 10 }}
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
        {{- with .Values.openLineage.secret }}
        - name: HEADRACE_OPENLINEAGE_API_KEY
          valueFrom:
            secretKeyRef: {name: {{ quote . }}, key: apiKey}
        {{- end }}
        - name: HEADRACE_POD
          valueFrom:
            fieldRef: {fieldPath: metadata.name}
        - name: HEADRACE_POD_IP
          valueFrom:
            fieldRef: {fieldPath: status.podIP}
        - name: SQLITE_TMPDIR
          value: /data
        {{- with $added.env }}
        {{- toYaml . | nindent 8 }}
        {{- end }}
        volumeMounts:
        {{- if include "headrace.on" .Values.server.tls }}
        - {name: tls, mountPath: /tls}
        {{- end }}
        - {name: data, mountPath: /data}
        {{- with $added.volumeMounts }}
        {{- toYaml . | nindent 8 }}
        {{- end }}
        terminationMessagePolicy: FallbackToLogsOnError
        ports:
        - name: http
          containerPort: 8080
        startupProbe:
          httpGet: {path: /readyz, port: http, scheme: {{ $scheme }}}
          periodSeconds: 1
          timeoutSeconds: 5
          failureThreshold: 300
        readinessProbe:
          httpGet: {path: /readyz, port: http, scheme: {{ $scheme }}}
          timeoutSeconds: 5
        livenessProbe:
          httpGet: {path: /healthz, port: http, scheme: {{ $scheme }}}
          timeoutSeconds: 5
          failureThreshold: 6
        resources: {{- toYaml .Values.operator.resources | nindent 10 }}
        securityContext: {{- include "headrace.confined" . | nindent 10 }}
        {{- if $rolling }}
        # Until the Service no longer sends requests here.
        lifecycle:
          preStop:
            sleep: {seconds: 2}
        {{- end }}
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
    port: {{ ternary 80 443 (empty (include "headrace.on" .Values.server.tls)) }}
    targetPort: http
