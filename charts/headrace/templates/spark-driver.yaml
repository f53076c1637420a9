{{- if .Values.sharedRoles.install }}
apiVersion: rbac.authorization.k8s.io/v1
kind: ClusterRole
metadata:
  name: headrace-spark-driver
  labels: {{- include "headrace.labels" . | nindent 4 }}
rules:
- apiGroups: [""]
  resources: [pods]
  verbs: [get, list, watch, create, patch, delete, deletecollection]
# No such resource exists. Holding this right is what puts an account under the policy below.
- apiGroups: [headrace.dev]
  resources: [executors]
  verbs: [confined]
---
apiVersion: admissionregistration.k8s.io/v1
kind: ValidatingAdmissionPolicy
metadata:
  name: headrace-spark-driver
  labels: {{- include "headrace.labels" . | nindent 4 }}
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
apiVersion: admissionregistration.k8s.io/v1
kind: ValidatingAdmissionPolicyBinding
metadata:
  name: headrace-spark-driver
  labels: {{- include "headrace.labels" . | nindent 4 }}
spec:
  policyName: headrace-spark-driver
  validationActions: [Deny]
{{- end }}
