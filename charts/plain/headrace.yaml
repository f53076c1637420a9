# Written by `make generate`; do not edit.
---
# Source: headrace/templates/operator-rbac.yaml
apiVersion: v1
kind: ServiceAccount
metadata:
  name: headrace
  namespace: "headrace-system"
  labels:
    app.kubernetes.io/name: headrace
    app.kubernetes.io/instance: "headrace"
---
# Source: headrace/templates/certificate.yaml
# The operator fills this with a certificate, and renews that. It has no data here, so a sync leaves it alone.
apiVersion: v1
kind: Secret
metadata:
  name: headrace-certificate
  namespace: "headrace-system"
  labels:
    app.kubernetes.io/name: headrace
    app.kubernetes.io/instance: "headrace"
---
# Source: headrace/templates/operator.yaml
apiVersion: v1
kind: PersistentVolumeClaim
metadata:
  name: headrace
  namespace: "headrace-system"
  labels:
    app.kubernetes.io/name: headrace
    app.kubernetes.io/instance: "headrace"
  annotations:
    helm.sh/resource-policy: keep
spec:
  accessModes: [ReadWriteOnce]
  resources:
    requests:
      storage: "10Gi"
---
# Source: headrace/templates/operator-rbac.yaml
apiVersion: rbac.authorization.k8s.io/v1
kind: ClusterRole
metadata:
  name: headrace-operator
  labels:
    app.kubernetes.io/name: headrace
    app.kubernetes.io/instance: "headrace"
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
# Source: headrace/templates/server-rbac.yaml
# A namespace's UID tells it from a deleted one of the same name, whose history it must not read.
apiVersion: rbac.authorization.k8s.io/v1
kind: ClusterRole
metadata:
  name: headrace-headrace-system-namespaces
  labels:
    app.kubernetes.io/name: headrace
    app.kubernetes.io/instance: "headrace"
rules:
- apiGroups: [""]
  resources: [namespaces]
  verbs: [get]
---
# Source: headrace/templates/server-rbac.yaml
# It tells the command where the server is, and grants only the reading of itself.
apiVersion: rbac.authorization.k8s.io/v1
kind: ClusterRole
metadata:
  name: headrace-server
  labels:
    app.kubernetes.io/name: headrace
    app.kubernetes.io/instance: "headrace"
  annotations:
    headrace.dev/service: headrace-system/https:headrace
rules:
- apiGroups: [rbac.authorization.k8s.io]
  resources: [clusterroles]
  resourceNames: [headrace-server]
  verbs: [get]
---
# Source: headrace/templates/spark-driver.yaml
apiVersion: rbac.authorization.k8s.io/v1
kind: ClusterRole
metadata:
  name: headrace-spark-driver
  labels:
    app.kubernetes.io/name: headrace
    app.kubernetes.io/instance: "headrace"
rules:
- apiGroups: [""]
  resources: [pods]
  verbs: [get, list, watch, create, patch, delete, deletecollection]
# No such resource exists. Holding this right is what puts an account under the policy below.
- apiGroups: [headrace.dev]
  resources: [executors]
  verbs: [confined]
---
# Source: headrace/templates/user-roles.yaml
apiVersion: rbac.authorization.k8s.io/v1
kind: ClusterRole
metadata:
  name: headrace-viewer
  labels:
    app.kubernetes.io/name: headrace
    app.kubernetes.io/instance: "headrace"
    rbac.authorization.k8s.io/aggregate-to-view: "true"
rules:
- apiGroups: [headrace.dev]
  resources: [laketasks, pipelines, protocols, workflowinvocations]
  verbs: [get, list, watch]
- apiGroups: [""]
  resources: [events]
  verbs: [get, list, watch]
# The command borrows a token for the server, with no more rights than the user's own.
- apiGroups: [""]
  resources: [serviceaccounts/token]
  resourceNames: [headrace-viewer]
  verbs: [create]
---
# Source: headrace/templates/user-roles.yaml
apiVersion: rbac.authorization.k8s.io/v1
kind: ClusterRole
metadata:
  name: headrace-log-viewer
  labels:
    app.kubernetes.io/name: headrace
    app.kubernetes.io/instance: "headrace"
rules:
- apiGroups: [headrace.dev]
  resources: [laketasks, pipelines, protocols, workflowinvocations]
  verbs: [get, list, watch]
- apiGroups: [""]
  resources: [events]
  verbs: [get, list, watch]
# The command borrows a token for the server, with no more rights than the user's own.
- apiGroups: [""]
  resources: [serviceaccounts/token]
  resourceNames: [headrace-viewer, headrace-log-viewer]
  verbs: [create]
- apiGroups: [""]
  resources: [pods, pods/log]
  verbs: [get, list]
---
# Source: headrace/templates/user-roles.yaml
apiVersion: rbac.authorization.k8s.io/v1
kind: ClusterRole
metadata:
  name: headrace-runner
  labels:
    app.kubernetes.io/name: headrace
    app.kubernetes.io/instance: "headrace"
rules:
- apiGroups: [headrace.dev]
  resources: [laketasks, pipelines, protocols, workflowinvocations]
  # `run` is no API verb. It marks whose patches the policy below confines.
  verbs: [get, list, watch, patch, run]
- apiGroups: [""]
  resources: [events]
  verbs: [get, list, watch]
# The command borrows a token for the server, with no more rights than the user's own.
- apiGroups: [""]
  resources: [serviceaccounts/token]
  resourceNames: [headrace-viewer, headrace-log-viewer, headrace-file-sender]
  verbs: [create]
- apiGroups: [""]
  resources: [pods, pods/log]
  verbs: [get, list]
- apiGroups: [headrace.dev]
  resources: [pipelines/files]
  verbs: [create]
---
# Source: headrace/templates/user-roles.yaml
apiVersion: rbac.authorization.k8s.io/v1
kind: ClusterRole
metadata:
  name: headrace-editor
  labels:
    app.kubernetes.io/name: headrace
    app.kubernetes.io/instance: "headrace"
    rbac.authorization.k8s.io/aggregate-to-edit: "true"
rules:
- apiGroups: [headrace.dev]
  resources: [laketasks, pipelines, protocols, workflowinvocations]
  verbs: [get, list, watch, create, update, patch, delete, deletecollection]
- apiGroups: [""]
  resources: [events]
  verbs: [get, list, watch]
# The command borrows a token for the server, with no more rights than the user's own.
- apiGroups: [""]
  resources: [serviceaccounts/token]
  resourceNames: [headrace-viewer, headrace-log-viewer, headrace-file-sender]
  verbs: [create]
- apiGroups: [""]
  resources: [pods, pods/log]
  verbs: [get, list]
- apiGroups: [headrace.dev]
  resources: [pipelines/files, workflowinvocations/workitems]
  verbs: [create]
---
# Source: headrace/templates/user-roles.yaml
apiVersion: rbac.authorization.k8s.io/v1
kind: ClusterRole
metadata:
  name: headrace-file-sender
  labels:
    app.kubernetes.io/name: headrace
    app.kubernetes.io/instance: "headrace"
rules:
# Headrace's server asks for this right, to announce or reprocess files.
- apiGroups: [headrace.dev]
  resources: [pipelines/files]
  verbs: [create]
---
# Source: headrace/templates/operator-rbac.yaml
apiVersion: rbac.authorization.k8s.io/v1
kind: ClusterRoleBinding
metadata:
  name: headrace-operator
  labels:
    app.kubernetes.io/name: headrace
    app.kubernetes.io/instance: "headrace"
roleRef:
  apiGroup: rbac.authorization.k8s.io
  kind: ClusterRole
  name: headrace-operator
subjects:
- kind: ServiceAccount
  name: headrace
  namespace: "headrace-system"
---
# Source: headrace/templates/server-rbac.yaml
# The server asks the API server who its callers are, and what they may do.
apiVersion: rbac.authorization.k8s.io/v1
kind: ClusterRoleBinding
metadata:
  name: headrace-headrace-system-auth-delegator
  labels:
    app.kubernetes.io/name: headrace
    app.kubernetes.io/instance: "headrace"
roleRef: {apiGroup: rbac.authorization.k8s.io, kind: ClusterRole, name: "system:auth-delegator"}
subjects:
- {kind: ServiceAccount, name: headrace, namespace: "headrace-system"}
---
# Source: headrace/templates/server-rbac.yaml
apiVersion: rbac.authorization.k8s.io/v1
kind: ClusterRoleBinding
metadata:
  name: headrace-headrace-system-namespaces
  labels:
    app.kubernetes.io/name: headrace
    app.kubernetes.io/instance: "headrace"
roleRef: {apiGroup: rbac.authorization.k8s.io, kind: ClusterRole, name: headrace-headrace-system-namespaces}
subjects:
- {kind: ServiceAccount, name: headrace, namespace: "headrace-system"}
---
# Source: headrace/templates/server-rbac.yaml
apiVersion: rbac.authorization.k8s.io/v1
kind: ClusterRoleBinding
metadata:
  name: headrace-server
  labels:
    app.kubernetes.io/name: headrace
    app.kubernetes.io/instance: "headrace"
roleRef: {apiGroup: rbac.authorization.k8s.io, kind: ClusterRole, name: headrace-server}
subjects:
- {apiGroup: rbac.authorization.k8s.io, kind: Group, name: "system:authenticated"}

---
# Source: headrace/templates/certificate.yaml
apiVersion: rbac.authorization.k8s.io/v1
kind: Role
metadata:
  name: headrace-certificate
  namespace: "headrace-system"
  labels:
    app.kubernetes.io/name: headrace
    app.kubernetes.io/instance: "headrace"
rules:
- apiGroups: [""]
  resources: [secrets]
  resourceNames: [headrace-certificate]
  verbs: [get, update]
---
# Source: headrace/templates/server-rbac.yaml
# Any user may reach the server through the API server's proxy. The server then checks their rights.
apiVersion: rbac.authorization.k8s.io/v1
kind: Role
metadata:
  name: headrace-proxy
  namespace: "headrace-system"
  labels:
    app.kubernetes.io/name: headrace
    app.kubernetes.io/instance: "headrace"
rules:
- apiGroups: [""]
  resources: [services/proxy]
  resourceNames: ["https:headrace:http"]
  verbs: [get, create]
---
# Source: headrace/templates/store-rbac.yaml
# The operator notes in a ConfigMap which store it uses, so that it can refuse an empty or stale one.
apiVersion: rbac.authorization.k8s.io/v1
kind: Role
metadata:
  name: headrace-store
  namespace: "headrace-system"
  labels:
    app.kubernetes.io/name: headrace
    app.kubernetes.io/instance: "headrace"
rules:
- apiGroups: [""]
  resources: [configmaps]
  verbs: [create]
- apiGroups: [""]
  resources: [configmaps]
  resourceNames: [headrace-store]
  verbs: [get, patch]
---
# Source: headrace/templates/certificate.yaml
apiVersion: rbac.authorization.k8s.io/v1
kind: RoleBinding
metadata:
  name: headrace-certificate
  namespace: "headrace-system"
  labels:
    app.kubernetes.io/name: headrace
    app.kubernetes.io/instance: "headrace"
roleRef: {apiGroup: rbac.authorization.k8s.io, kind: Role, name: headrace-certificate}
subjects:
- {kind: ServiceAccount, name: headrace, namespace: "headrace-system"}

---
# Source: headrace/templates/server-rbac.yaml
apiVersion: rbac.authorization.k8s.io/v1
kind: RoleBinding
metadata:
  name: headrace-proxy
  namespace: "headrace-system"
  labels:
    app.kubernetes.io/name: headrace
    app.kubernetes.io/instance: "headrace"
roleRef: {apiGroup: rbac.authorization.k8s.io, kind: Role, name: headrace-proxy}
subjects:
- {apiGroup: rbac.authorization.k8s.io, kind: Group, name: "system:authenticated"}
---
# Source: headrace/templates/store-rbac.yaml
apiVersion: rbac.authorization.k8s.io/v1
kind: RoleBinding
metadata:
  name: headrace-store
  namespace: "headrace-system"
  labels:
    app.kubernetes.io/name: headrace
    app.kubernetes.io/instance: "headrace"
roleRef: {apiGroup: rbac.authorization.k8s.io, kind: Role, name: headrace-store}
subjects:
- {kind: ServiceAccount, name: headrace, namespace: "headrace-system"}

---
# Source: headrace/templates/operator.yaml
apiVersion: v1
kind: Service
metadata:
  name: headrace
  namespace: "headrace-system"
  labels:
    app.kubernetes.io/name: headrace
    app.kubernetes.io/instance: "headrace"
spec:
  selector:
    app.kubernetes.io/name: headrace
    app.kubernetes.io/instance: "headrace"
  ports:
  - name: http
    port: 443
    targetPort: http

---
# Source: headrace/templates/operator.yaml
apiVersion: apps/v1
kind: Deployment
metadata:
  name: headrace
  namespace: "headrace-system"
  labels:
    app.kubernetes.io/name: headrace
    app.kubernetes.io/instance: "headrace"
spec:
  replicas: 1
  strategy:
    type: Recreate
  selector:
    matchLabels:
      app.kubernetes.io/name: headrace
      app.kubernetes.io/instance: "headrace"
  template:
    metadata:
      labels:
        app.kubernetes.io/name: headrace
        app.kubernetes.io/instance: "headrace"
      # The operator's configuration stands here so that a change restarts it, and kustomize can set the images.
      annotations:
        headrace.dev/runner-image: "localhost/headrace/runner:0.1.0"
        headrace.dev/spark-image: "localhost/headrace/spark:0.1.0"
        headrace.dev/settings: "{\"allowedHosts\":[],\"certificateSecret\":\"headrace-certificate\",\"concurrencyPools\":{},\"openLineage\":{\"secret\":\"\",\"url\":\"\"},\"retentionDays\":90,\"run\":{\"caps\":{\"maxChangeRunsPerNamespace\":75,\"maxConcurrentActions\":500,\"maxExecutors\":1000,\"maxPipelineRuns\":100,\"maxPipelineRunsPerNamespace\":75,\"maxRetryMemory\":\"30Gi\",\"maxTimeout\":\"30d\",\"maxWorkers\":100},\"defaults\":{\"concurrentActionsLimit\":50,\"maxDisruptions\":5,\"podTemplate\":{\"resources\":{\"requests\":{\"cpu\":\"100m\",\"memory\":\"256Mi\"}}},\"retryBackoff\":\"10s\",\"spark\":{\"driver\":{\"resources\":{\"requests\":{\"cpu\":\"1\",\"memory\":\"2Gi\"}}},\"executor\":{\"resources\":{\"requests\":{\"cpu\":\"1\",\"memory\":\"2Gi\"}}},\"properties\":{}},\"startDeadline\":\"10m\",\"timeout\":\"24h\"}},\"serverUrl\":\"https://headrace.headrace-system.svc\",\"shard\":\"\",\"smtp\":{\"allowedRecipients\":[\"*\"],\"ehloName\":\"\",\"from\":\"headrace@localhost\",\"host\":\"\",\"port\":587,\"secret\":\"\",\"tls\":\"STARTTLS\"},\"storeRecord\":{\"acceptLoss\":false,\"name\":\"headrace-store\",\"namespace\":\"headrace-system\"},\"tlsFolder\":\"/tls\",\"watchNamespaces\":[]}"
    spec:
      serviceAccountName: headrace
      enableServiceLinks: false
      securityContext:
        runAsNonRoot: true
        runAsUser: 185
        runAsGroup: 185
        fsGroup: 185
        seccompProfile:
          type: RuntimeDefault
      volumes:
      - name: tls
        emptyDir: {medium: Memory}
      - name: data
        persistentVolumeClaim:
          claimName: headrace
      containers:
      - name: operator
        image: "localhost/headrace/operator:0.1.0"
        env:
        - name: HEADRACE_RUNNER_IMAGE
          valueFrom:
            fieldRef:
              fieldPath: metadata.annotations['headrace.dev/runner-image']
        - name: HEADRACE_SPARK_IMAGE
          valueFrom:
            fieldRef:
              fieldPath: metadata.annotations['headrace.dev/spark-image']
        - name: HEADRACE_SETTINGS
          valueFrom:
            fieldRef:
              fieldPath: metadata.annotations['headrace.dev/settings']
        - name: HEADRACE_STORE
          value: sqlite:////data/headrace.db
        - name: HEADRACE_POD
          valueFrom:
            fieldRef: {fieldPath: metadata.name}
        - name: HEADRACE_POD_IP
          valueFrom:
            fieldRef: {fieldPath: status.podIP}
        - name: SQLITE_TMPDIR
          value: /data
        volumeMounts:
        - {name: tls, mountPath: /tls}
        - {name: data, mountPath: /data}
        terminationMessagePolicy: FallbackToLogsOnError
        ports:
        - name: http
          containerPort: 8080
        startupProbe:
          httpGet: {path: /readyz, port: http, scheme: HTTPS}
          periodSeconds: 1
          timeoutSeconds: 5
          failureThreshold: 300
        readinessProbe:
          httpGet: {path: /readyz, port: http, scheme: HTTPS}
          timeoutSeconds: 5
        livenessProbe:
          httpGet: {path: /healthz, port: http, scheme: HTTPS}
          timeoutSeconds: 5
          failureThreshold: 6
        resources:
          limits:
            memory: 1Gi
          requests:
            cpu: 100m
            memory: 256Mi
        securityContext:
          allowPrivilegeEscalation: false
          readOnlyRootFilesystem: true
          capabilities:
            drop: [ALL]
---
# Source: headrace/templates/operator-rbac.yaml
# RBAC cannot limit what a token is for. With this, the operator gets none that the API server would accept.
apiVersion: admissionregistration.k8s.io/v1
kind: ValidatingAdmissionPolicy
metadata:
  name: headrace-headrace-system-tokens
  labels:
    app.kubernetes.io/name: headrace
    app.kubernetes.io/instance: "headrace"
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
    expression: request.userInfo.username == 'system:serviceaccount:headrace-system:headrace'
  validations:
  - message: the operator may get a token only for Amazon's or Google's STS, and only for ten minutes
    reason: Forbidden
    expression: >-
      object.spec.expirationSeconds <= 600
      && object.spec.?audiences.orValue([]).size() == 1
      && object.spec.audiences[0].matches(
        '^(sts[.]amazonaws[.]com|[-a-z0-9]+[.]svc[.]id[.]goog|https://iam[.]googleapis[.]com/projects/.+)$')
---
# Source: headrace/templates/spark-driver.yaml
apiVersion: admissionregistration.k8s.io/v1
kind: ValidatingAdmissionPolicy
metadata:
  name: headrace-spark-driver
  labels:
    app.kubernetes.io/name: headrace
    app.kubernetes.io/instance: "headrace"
spec:
  failurePolicy: Fail
  matchConstraints:
    resourceRules:
    - apiGroups: [""]
      apiVersions: [v1]
      operations: [CREATE, UPDATE, DELETE]
      resources: [pods]
  matchConditions:
  # An account with a wildcard holds both verbs, and did not get its rights from Headrace.
  - name: holds-the-driver-role
    expression: >-
      request.userInfo.username.startsWith('system:serviceaccount:')
      && authorizer.group('headrace.dev').resource('executors').namespace(request.namespace).check('confined').allowed()
      && !authorizer.group('headrace.dev').resource('executors').namespace(request.namespace).check('unconfined').allowed()
  variables:
  - name: caller
    expression: request.userInfo.?extra[?'authentication.kubernetes.io/pod-uid'].orValue([])
  - name: creating
    expression: request.operation == 'CREATE'
  - name: containers
    expression: object.spec.containers + object.spec.?initContainers.orValue([])
  - name: labels
    expression: object.metadata.?labels.orValue({})
  validations:
  - message: a Spark driver may only create, change and delete pods that it alone owns
    reason: Forbidden
    expression: >-
      [object, oldObject].all(pod, pod == null
        || (size(pod.metadata.?ownerReferences.orValue([])) == 1 && pod.metadata.ownerReferences[0].uid in variables.caller))
  - message: an executor must run as its driver's ServiceAccount
    reason: Forbidden
    expression: >-
      !variables.creating
      || request.userInfo.username == 'system:serviceaccount:' + request.namespace + ':' + object.spec.serviceAccountName
  - message: an executor must have the label spark-role=executor, no finalizer, and no label of a Job or of the operator
    reason: Forbidden
    expression: >-
      object == null
      || (variables.labels[?'spark-role'].orValue('') == 'executor'
        && variables.labels[?'app.kubernetes.io/name'].orValue('') != 'headrace'
        && !variables.labels.exists(key, key.startsWith('batch.kubernetes.io/') || key in ['job-name', 'controller-uid'])
        && !has(object.metadata.finalizers))
  - message: an executor may not choose a node, a runtime class, a resource claim or a system priority, nor share the host's namespaces
    reason: Forbidden
    expression: >-
      !variables.creating
      || !(has(object.spec.nodeName) || has(object.spec.runtimeClassName) || has(object.spec.resourceClaims)
        || object.spec.?priorityClassName.orValue('').startsWith('system-')
        || object.spec.?hostNetwork.orValue(false) || object.spec.?hostPID.orValue(false) || object.spec.?hostIPC.orValue(false))
  - message: an executor may only have the kinds of volume that podTemplate offers
    reason: Forbidden
    expression: >-
      !variables.creating
      || object.spec.?volumes.orValue([]).all(v, has(v.configMap) || has(v.secret) || has(v.emptyDir)
        || has(v.persistentVolumeClaim) || has(v.ephemeral) || has(v.projected) || has(v.csi) || has(v.downwardAPI))
  - message: an executor must meet the restricted Pod Security Standard
    reason: Forbidden
    expression: >-
      !variables.creating
      || (object.spec.securityContext.?runAsNonRoot.orValue(false)
        && object.spec.securityContext.?seccompProfile.type.orValue('') == 'RuntimeDefault'
        && !has(object.spec.securityContext.sysctls)
        && variables.containers.all(c, has(c.securityContext)
          && !c.securityContext.?privileged.orValue(false)
          && !c.securityContext.?allowPrivilegeEscalation.orValue(true)
          && 'ALL' in c.securityContext.?capabilities.drop.orValue([])
          && !has(c.securityContext.capabilities.add)
          && c.securityContext.?procMount.orValue('Default') == 'Default'
          && c.?ports.orValue([]).all(port, !has(port.hostPort)))
        && (variables.containers.map(c, c.securityContext) + [object.spec.securityContext]).all(s,
          s.?runAsNonRoot.orValue(true) && s.?runAsUser.orValue(1) != 0
          && s.?seccompProfile.type.orValue('RuntimeDefault') == 'RuntimeDefault'
          && s.?appArmorProfile.type.orValue('RuntimeDefault') == 'RuntimeDefault'
          && !has(s.windowsOptions) && !s.?seLinuxOptions.type.hasValue()
          && !s.?seLinuxOptions.user.hasValue() && !s.?seLinuxOptions.role.hasValue()))
  # OpenShift's admission adds the runtime's default profile as an annotation.
  - message: an executor may not set a security profile by annotation, nor probe or call another host from its node
    reason: Forbidden
    expression: >-
      object == null
      || (!object.metadata.?annotations.orValue({}).exists(key,
          (key.contains('security.beta.kubernetes.io/') || key.contains('security.alpha.kubernetes.io/'))
          && object.metadata.annotations[key] != 'runtime/default')
        && variables.containers.all(c,
          [c.?livenessProbe, c.?readinessProbe, c.?startupProbe, c.?lifecycle.postStart, c.?lifecycle.preStop]
            .all(handler, !handler.?httpGet.host.hasValue() && !handler.?tcpSocket.host.hasValue())))
---
# Source: headrace/templates/user-roles.yaml
apiVersion: admissionregistration.k8s.io/v1
kind: ValidatingAdmissionPolicy
metadata:
  name: headrace-runner
  labels:
    app.kubernetes.io/name: headrace
    app.kubernetes.io/instance: "headrace"
spec:
  failurePolicy: Fail
  matchConstraints:
    resourceRules:
    - apiGroups: [headrace.dev]
      apiVersions: ["*"]
      operations: [UPDATE]
      resources: [laketasks, pipelines, protocols, workflowinvocations]
  matchConditions:
  - name: may-run-but-not-edit
    expression: >-
      authorizer.requestResource.check('run').allowed()
      && !authorizer.requestResource.check('update').allowed()
  variables:
  - name: after
    expression: object.metadata.?annotations.orValue({})
  - name: before
    expression: oldObject.metadata.?annotations.orValue({})
  - name: requests
    expression: "['headrace.dev/run', 'headrace.dev/backfill', 'headrace.dev/cancel']"
  validations:
  - message: the role headrace-runner may only set the annotations headrace.dev/run, /backfill and /cancel
    reason: Forbidden
    expression: >-
      object.spec == oldObject.spec
      && object.metadata.?labels == oldObject.metadata.?labels
      && object.metadata.?ownerReferences == oldObject.metadata.?ownerReferences
      && object.metadata.?finalizers == oldObject.metadata.?finalizers
      && variables.before.all(key, key in variables.after)
      && variables.after.all(key, key in variables.requests
        || (key in variables.before && variables.before[key] == variables.after[key]))
---
# Source: headrace/templates/operator-rbac.yaml
apiVersion: admissionregistration.k8s.io/v1
kind: ValidatingAdmissionPolicyBinding
metadata:
  name: headrace-headrace-system-tokens
  labels:
    app.kubernetes.io/name: headrace
    app.kubernetes.io/instance: "headrace"
spec:
  policyName: headrace-headrace-system-tokens
  validationActions: [Deny]

---
# Source: headrace/templates/spark-driver.yaml
apiVersion: admissionregistration.k8s.io/v1
kind: ValidatingAdmissionPolicyBinding
metadata:
  name: headrace-spark-driver
  labels:
    app.kubernetes.io/name: headrace
    app.kubernetes.io/instance: "headrace"
spec:
  policyName: headrace-spark-driver
  validationActions: [Deny]

---
# Source: headrace/templates/user-roles.yaml
apiVersion: admissionregistration.k8s.io/v1
kind: ValidatingAdmissionPolicyBinding
metadata:
  name: headrace-runner
  labels:
    app.kubernetes.io/name: headrace
    app.kubernetes.io/instance: "headrace"
spec:
  policyName: headrace-runner
  validationActions: [Deny]
