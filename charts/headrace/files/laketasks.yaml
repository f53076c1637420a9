# Written by `make generate`; do not edit.
apiVersion: apiextensions.k8s.io/v1
kind: CustomResourceDefinition
metadata:
  name: laketasks.headrace.dev
  annotations:
    helm.sh/resource-policy: keep
spec:
  group: headrace.dev
  scope: Namespaced
  names:
    kind: LakeTask
    plural: laketasks
    singular: laketask
    shortNames:
    - lt
    categories:
    - headrace
  versions:
  - name: v1
    served: true
    storage: true
    subresources:
      status: {}
    additionalPrinterColumns:
    - name: Type
      type: string
      jsonPath: .spec.triggerSpec.type
      priority: 1
    - name: Schedule
      type: string
      jsonPath: .spec.triggerSpec.schedule
    - name: Disabled
      type: boolean
      jsonPath: .spec.triggerSpec.disabled
    - name: State
      type: string
      jsonPath: .status.state
    - name: Latest
      type: string
      jsonPath: .status.executionStatus.latestJob.state
    - name: Started
      type: date
      jsonPath: .status.executionStatus.latestJob.startTime
    - name: Next
      type: string
      jsonPath: .status.nextRunTime
    - name: Invocation
      type: string
      jsonPath: .status.executionStatus.latestJob.name
      priority: 1
    - name: Skipped
      type: integer
      jsonPath: .status.skippedSlots
      priority: 1
    - name: Age
      type: date
      jsonPath: .metadata.creationTimestamp
    - name: Message
      type: string
      jsonPath: .status.message
    schema:
      openAPIV3Schema:
        description: A Spark application, notebook, container or graph that runs once, on a schedule or when tables change.
        properties:
          apiVersion:
            type: string
          kind:
            type: string
          metadata:
            type: object
          spec:
            properties:
              spark:
                properties:
                  fileUris:
                    description: Files to put in the working directory of every pod. `URI#NAME` renames one.
                    items:
                      maxLength: 2048
                      pattern: ^((s3|gs|https)://[^/]+/.*[^/]|configmap://[a-z0-9.-]+/[-._a-zA-Z0-9]+(#.+)?|local:///.*[^/])$
                      type: string
                    maxItems: 100
                    type: array
                  archiveUris:
                    description: Archives (.jar, .tar, .tar.gz, .tgz, .zip) to unpack into the working directory of every pod. `URI#NAME` unpacks into the folder NAME.
                    items:
                      maxLength: 2048
                      pattern: ^((s3|gs|https)://[^/]+/.*[^/]|configmap://[a-z0-9.-]+/[-._a-zA-Z0-9]+(#.+)?|local:///.*[^/])$
                      type: string
                    maxItems: 100
                    type: array
                  infrastructureSpec:
                    properties:
                      batch:
                        properties:
                          executorsCount:
                            maximum: 100
                            minimum: 2
                            type: integer
                            description: 'How many executors Spark starts with. Default: 2.'
                          maxExecutorsCount:
                            maximum: 1000
                            minimum: 2
                            type: integer
                            description: 'Above `executorsCount`, Spark adds executors up to this many while tasks wait. Default: 1000.'
                        type: object
                        x-kubernetes-validations:
                        - fieldPath: .maxExecutorsCount
                          message: must be at least executorsCount
                          rule: '!has(self.executorsCount) || !has(self.maxExecutorsCount) || self.maxExecutorsCount >= self.executorsCount'
                        description: The number of Spark executors.
                      containerImage:
                        properties:
                          image:
                            maxLength: 512
                            pattern: ^[A-Za-z0-9][-A-Za-z0-9._:/@]*$
                            type: string
                            description: 'Default: the chart''s spark image, or its runner image for `container`.'
                          javaJars:
                            description: Jars to add to the class path of the driver and executors.
                            items:
                              maxLength: 2048
                              pattern: ^((s3|gs|https)://[^/]+/.*[^/]|configmap://[a-z0-9.-]+/[-._a-zA-Z0-9]+(#.+)?|local:///.*[^/])$
                              type: string
                            maxItems: 100
                            type: array
                          pythonPackages:
                            description: 'What pip installs in every pod: URIs of wheels or source archives, or requirements such as `tabulate==0.9`.'
                            items:
                              maxLength: 1024
                              minLength: 1
                              type: string
                            maxItems: 100
                            type: array
                          packages:
                            description: Maven coordinates that Spark adds, with their dependencies, to the class path.
                            items:
                              maxLength: 512
                              pattern: ^[^:,\s]+:[^:,\s]+:[^:,\s]+$
                              type: string
                            maxItems: 100
                            type: array
                          properties:
                            type: object
                            maxProperties: 256
                            description: Spark properties, as `spark.NAME` or `spark:spark.NAME`. The prefixes `core:`, `hdfs:`, `hive:`, `mapred:` and `yarn:` set `spark.hadoop.NAME`.
                            additionalProperties:
                              maxLength: 32000
                              type: string
                        type: object
                        description: The image, and software to add to it.
                      vpcNetwork:
                        properties:
                          networkTags:
                            description: 'Each becomes the label `net.headrace.dev/TAG: "true"` on every pod, for NetworkPolicies to select.'
                            items:
                              maxLength: 63
                              pattern: ^[A-Za-z0-9]([-A-Za-z0-9_.]{0,61}[A-Za-z0-9])?$
                              type: string
                            maxItems: 64
                            type: array
                          network:
                            maxLength: 317
                            pattern: ^([a-z0-9]([-a-z0-9]*[a-z0-9])?/)?[a-z0-9]([-a-z0-9]*[a-z0-9])?(\.[a-z0-9]([-a-z0-9]*[a-z0-9])?)*$
                            type: string
                            description: A Multus network to attach every pod to.
                          subNetwork:
                            maxLength: 317
                            pattern: ^([a-z0-9]([-a-z0-9]*[a-z0-9])?/)?[a-z0-9]([-a-z0-9]*[a-z0-9])?(\.[a-z0-9]([-a-z0-9]*[a-z0-9])?)*$
                            type: string
                            description: The same as `network`.
                        type: object
                        x-kubernetes-validations:
                        - message: set at most one of network, subNetwork
                          rule: '(has(self.network) ? 1 : 0) + (has(self.subNetwork) ? 1 : 0) <= 1'
                        description: Network tags and attachments.
                    type: object
                    description: Executors, image, packages and network.
                  reads:
                    description: Tables that it reads without Headrace seeing it, each as `schema.name`. It waits for their writers.
                    items:
                      maxLength: 512
                      pattern: ^[^.]+(\.[^.]+)+$
                      type: string
                    maxItems: 100
                    type: array
                  writes:
                    description: Tables that it writes without Headrace seeing it. After each attempt, a probe finds their versions.
                    items:
                      maxLength: 512
                      pattern: ^[^.]+(\.[^.]+)+$
                      type: string
                    maxItems: 100
                    type: array
                  driver:
                    properties:
                      resources:
                        properties:
                          requests:
                            description: What the scheduler sets aside, such as `cpu` and `memory`.
                            maxProperties: 16
                            type: object
                            additionalProperties:
                              pattern: ^[0-9]{1,15}(\.[0-9]{1,9})?(m|k|[MGTP]|[KMGTP]i)?$
                              x-kubernetes-int-or-string: true
                          limits:
                            description: The most that the container may use.
                            maxProperties: 16
                            type: object
                            additionalProperties:
                              pattern: ^[0-9]{1,15}(\.[0-9]{1,9})?(m|k|[MGTP]|[KMGTP]i)?$
                              x-kubernetes-int-or-string: true
                        type: object
                        description: Of the main container. Naming a resource replaces both its default request and its default limit.
                      env:
                        description: Environment variables.
                        items:
                          properties:
                            name:
                              description: The variable's name.
                              maxLength: 253
                              pattern: ^[ -<>-~]+$
                              type: string
                            value:
                              maxLength: 32000
                              type: string
                              description: 'Reaches the process as written: `$(NAME)` is not expanded.'
                            valueFrom:
                              properties:
                                secretKeyRef:
                                  properties:
                                    name:
                                      description: The name of an object in the same namespace.
                                      maxLength: 253
                                      pattern: ^[a-z0-9]([-a-z0-9]*[a-z0-9])?(\.[a-z0-9]([-a-z0-9]*[a-z0-9])?)*$
                                      type: string
                                    optional:
                                      type: boolean
                                      description: Start the pod even if it is missing.
                                    key:
                                      description: The key to read.
                                      maxLength: 1024
                                      minLength: 1
                                      type: string
                                  required:
                                  - name
                                  - key
                                  type: object
                                  description: A key of a Secret.
                                configMapKeyRef:
                                  properties:
                                    name:
                                      description: The name of an object in the same namespace.
                                      maxLength: 253
                                      pattern: ^[a-z0-9]([-a-z0-9]*[a-z0-9])?(\.[a-z0-9]([-a-z0-9]*[a-z0-9])?)*$
                                      type: string
                                    optional:
                                      type: boolean
                                      description: Start the pod even if it is missing.
                                    key:
                                      description: The key to read.
                                      maxLength: 1024
                                      minLength: 1
                                      type: string
                                  required:
                                  - name
                                  - key
                                  type: object
                                  description: A key of a ConfigMap.
                                fieldRef:
                                  type: object
                                  x-kubernetes-preserve-unknown-fields: true
                                  description: A field of the pod.
                                resourceFieldRef:
                                  type: object
                                  x-kubernetes-preserve-unknown-fields: true
                                  description: A request or limit of the container.
                              type: object
                              x-kubernetes-validations:
                              - message: set exactly one of secretKeyRef, configMapKeyRef, fieldRef, resourceFieldRef
                                rule: '(has(self.secretKeyRef) ? 1 : 0) + (has(self.configMapKeyRef) ? 1 : 0) + (has(self.fieldRef) ? 1 : 0) + (has(self.resourceFieldRef) ? 1 : 0) == 1'
                              description: Where to read the value.
                          required:
                          - name
                          type: object
                          x-kubernetes-validations:
                          - message: set at most one of value, valueFrom
                            rule: '(has(self.value) ? 1 : 0) + (has(self.valueFrom) ? 1 : 0) <= 1'
                        maxItems: 128
                        type: array
                      envFrom:
                        description: Secrets and ConfigMaps to read variables from.
                        items:
                          properties:
                            secretRef:
                              properties:
                                name:
                                  description: The name of an object in the same namespace.
                                  maxLength: 253
                                  pattern: ^[a-z0-9]([-a-z0-9]*[a-z0-9])?(\.[a-z0-9]([-a-z0-9]*[a-z0-9])?)*$
                                  type: string
                                optional:
                                  type: boolean
                                  description: Start the pod even if it is missing.
                              required:
                              - name
                              type: object
                              description: A Secret whose keys become variables.
                            configMapRef:
                              properties:
                                name:
                                  description: The name of an object in the same namespace.
                                  maxLength: 253
                                  pattern: ^[a-z0-9]([-a-z0-9]*[a-z0-9])?(\.[a-z0-9]([-a-z0-9]*[a-z0-9])?)*$
                                  type: string
                                optional:
                                  type: boolean
                                  description: Start the pod even if it is missing.
                              required:
                              - name
                              type: object
                              description: A ConfigMap whose keys become variables.
                            prefix:
                              maxLength: 253
                              pattern: ^[ -<>-~]+$
                              type: string
                              description: Put before each variable's name.
                          type: object
                          x-kubernetes-validations:
                          - message: set exactly one of secretRef, configMapRef
                            rule: '(has(self.secretRef) ? 1 : 0) + (has(self.configMapRef) ? 1 : 0) == 1'
                        maxItems: 16
                        type: array
                      volumes:
                        description: Volumes, of the kinds that the `restricted` Pod Security Standard allows.
                        items:
                          properties:
                            name:
                              description: What `volumeMounts` calls it.
                              maxLength: 63
                              pattern: ^[a-z0-9]([-a-z0-9]*[a-z0-9])?$
                              type: string
                            configMap:
                              type: object
                              x-kubernetes-preserve-unknown-fields: true
                              description: As in a pod.
                            secret:
                              type: object
                              x-kubernetes-preserve-unknown-fields: true
                              description: As in a pod.
                            emptyDir:
                              type: object
                              x-kubernetes-preserve-unknown-fields: true
                              description: As in a pod.
                            persistentVolumeClaim:
                              type: object
                              x-kubernetes-preserve-unknown-fields: true
                              description: As in a pod.
                            ephemeral:
                              type: object
                              x-kubernetes-preserve-unknown-fields: true
                              description: As in a pod.
                            projected:
                              type: object
                              x-kubernetes-preserve-unknown-fields: true
                              description: As in a pod.
                            csi:
                              type: object
                              x-kubernetes-preserve-unknown-fields: true
                              description: As in a pod.
                          required:
                          - name
                          type: object
                          x-kubernetes-validations:
                          - message: set exactly one of configMap, secret, emptyDir, persistentVolumeClaim, ephemeral, projected, csi
                            rule: '(has(self.configMap) ? 1 : 0) + (has(self.secret) ? 1 : 0) + (has(self.emptyDir) ? 1 : 0) + (has(self.persistentVolumeClaim) ? 1 : 0) + (has(self.ephemeral) ? 1 : 0) +
                              (has(self.projected) ? 1 : 0) + (has(self.csi) ? 1 : 0) == 1'
                        maxItems: 32
                        type: array
                      volumeMounts:
                        description: Where the volumes appear.
                        items:
                          properties:
                            name:
                              description: One of `volumes`.
                              maxLength: 63
                              pattern: ^[a-z0-9]([-a-z0-9]*[a-z0-9])?$
                              type: string
                            mountPath:
                              description: Where it appears in the container.
                              maxLength: 1024
                              minLength: 1
                              type: string
                            subPath:
                              maxLength: 1024
                              minLength: 1
                              type: string
                              description: Mount only this part of the volume.
                            readOnly:
                              type: boolean
                              description: Refuse writes.
                          required:
                          - name
                          - mountPath
                          type: object
                        maxItems: 32
                        type: array
                      nodeSelector:
                        description: Run only on nodes with these labels.
                        maxProperties: 64
                        type: object
                        additionalProperties:
                          maxLength: 63
                          pattern: ^([A-Za-z0-9]([-A-Za-z0-9_.]{0,61}[A-Za-z0-9])?)?$
                          type: string
                      tolerations:
                        description: As in a pod.
                        items:
                          type: object
                          x-kubernetes-preserve-unknown-fields: true
                        maxItems: 32
                        type: array
                      affinity:
                        type: object
                        x-kubernetes-preserve-unknown-fields: true
                        description: As in a pod.
                      topologySpreadConstraints:
                        description: As in a pod.
                        items:
                          type: object
                          x-kubernetes-preserve-unknown-fields: true
                        maxItems: 8
                        type: array
                      priorityClassName:
                        maxLength: 253
                        pattern: ^[a-z0-9]([-a-z0-9]*[a-z0-9])?(\.[a-z0-9]([-a-z0-9]*[a-z0-9])?)*$
                        type: string
                        description: As in a pod, except for the `system-` classes.
                      imagePullSecrets:
                        description: Secrets with registry credentials.
                        items:
                          properties:
                            name:
                              description: The name of an object in the same namespace.
                              maxLength: 253
                              pattern: ^[a-z0-9]([-a-z0-9]*[a-z0-9])?(\.[a-z0-9]([-a-z0-9]*[a-z0-9])?)*$
                              type: string
                          required:
                          - name
                          type: object
                        maxItems: 16
                        type: array
                      imagePullPolicy:
                        enum:
                        - Always
                        - IfNotPresent
                        - Never
                        type: string
                        description: Of the main container.
                      labels:
                        description: Labels for the pods.
                        maxProperties: 64
                        type: object
                        additionalProperties:
                          maxLength: 63
                          pattern: ^([A-Za-z0-9]([-A-Za-z0-9_.]{0,61}[A-Za-z0-9])?)?$
                          type: string
                      annotations:
                        description: Annotations for the pods.
                        maxProperties: 64
                        type: object
                        additionalProperties:
                          maxLength: 4096
                          type: string
                      securityContext:
                        properties:
                          runAsUser:
                            maximum: 2147483647
                            minimum: 1
                            type: integer
                            description: 'Default: 185, the user of Apache''s Spark images.'
                          runAsGroup:
                            minimum: 0
                            type: integer
                            description: 'Default: 185.'
                          fsGroup:
                            minimum: 0
                            type: integer
                            description: 'The group that owns volumes. Default: 185.'
                        type: object
                        description: The user and groups that the pods run as.
                      terminationGracePeriodSeconds:
                        maximum: 3600
                        minimum: 0
                        type: integer
                        description: 'How long a process has between SIGTERM and SIGKILL. Default: 30.'
                    type: object
                    description: For the driver's pod alone, on top of `podTemplate`.
                  executor:
                    properties:
                      resources:
                        properties:
                          requests:
                            description: What the scheduler sets aside, such as `cpu` and `memory`.
                            maxProperties: 16
                            type: object
                            additionalProperties:
                              pattern: ^[0-9]{1,15}(\.[0-9]{1,9})?(m|k|[MGTP]|[KMGTP]i)?$
                              x-kubernetes-int-or-string: true
                          limits:
                            description: The most that the container may use.
                            maxProperties: 16
                            type: object
                            additionalProperties:
                              pattern: ^[0-9]{1,15}(\.[0-9]{1,9})?(m|k|[MGTP]|[KMGTP]i)?$
                              x-kubernetes-int-or-string: true
                        type: object
                        description: Of the main container. Naming a resource replaces both its default request and its default limit.
                      env:
                        description: Environment variables.
                        items:
                          properties:
                            name:
                              description: The variable's name.
                              maxLength: 253
                              pattern: ^[ -<>-~]+$
                              type: string
                            value:
                              maxLength: 32000
                              type: string
                              description: 'Reaches the process as written: `$(NAME)` is not expanded.'
                            valueFrom:
                              properties:
                                secretKeyRef:
                                  properties:
                                    name:
                                      description: The name of an object in the same namespace.
                                      maxLength: 253
                                      pattern: ^[a-z0-9]([-a-z0-9]*[a-z0-9])?(\.[a-z0-9]([-a-z0-9]*[a-z0-9])?)*$
                                      type: string
                                    optional:
                                      type: boolean
                                      description: Start the pod even if it is missing.
                                    key:
                                      description: The key to read.
                                      maxLength: 1024
                                      minLength: 1
                                      type: string
                                  required:
                                  - name
                                  - key
                                  type: object
                                  description: A key of a Secret.
                                configMapKeyRef:
                                  properties:
                                    name:
                                      description: The name of an object in the same namespace.
                                      maxLength: 253
                                      pattern: ^[a-z0-9]([-a-z0-9]*[a-z0-9])?(\.[a-z0-9]([-a-z0-9]*[a-z0-9])?)*$
                                      type: string
                                    optional:
                                      type: boolean
                                      description: Start the pod even if it is missing.
                                    key:
                                      description: The key to read.
                                      maxLength: 1024
                                      minLength: 1
                                      type: string
                                  required:
                                  - name
                                  - key
                                  type: object
                                  description: A key of a ConfigMap.
                                fieldRef:
                                  type: object
                                  x-kubernetes-preserve-unknown-fields: true
                                  description: A field of the pod.
                                resourceFieldRef:
                                  type: object
                                  x-kubernetes-preserve-unknown-fields: true
                                  description: A request or limit of the container.
                              type: object
                              x-kubernetes-validations:
                              - message: set exactly one of secretKeyRef, configMapKeyRef, fieldRef, resourceFieldRef
                                rule: '(has(self.secretKeyRef) ? 1 : 0) + (has(self.configMapKeyRef) ? 1 : 0) + (has(self.fieldRef) ? 1 : 0) + (has(self.resourceFieldRef) ? 1 : 0) == 1'
                              description: Where to read the value.
                          required:
                          - name
                          type: object
                          x-kubernetes-validations:
                          - message: set at most one of value, valueFrom
                            rule: '(has(self.value) ? 1 : 0) + (has(self.valueFrom) ? 1 : 0) <= 1'
                        maxItems: 128
                        type: array
                      envFrom:
                        description: Secrets and ConfigMaps to read variables from.
                        items:
                          properties:
                            secretRef:
                              properties:
                                name:
                                  description: The name of an object in the same namespace.
                                  maxLength: 253
                                  pattern: ^[a-z0-9]([-a-z0-9]*[a-z0-9])?(\.[a-z0-9]([-a-z0-9]*[a-z0-9])?)*$
                                  type: string
                                optional:
                                  type: boolean
                                  description: Start the pod even if it is missing.
                              required:
                              - name
                              type: object
                              description: A Secret whose keys become variables.
                            configMapRef:
                              properties:
                                name:
                                  description: The name of an object in the same namespace.
                                  maxLength: 253
                                  pattern: ^[a-z0-9]([-a-z0-9]*[a-z0-9])?(\.[a-z0-9]([-a-z0-9]*[a-z0-9])?)*$
                                  type: string
                                optional:
                                  type: boolean
                                  description: Start the pod even if it is missing.
                              required:
                              - name
                              type: object
                              description: A ConfigMap whose keys become variables.
                            prefix:
                              maxLength: 253
                              pattern: ^[ -<>-~]+$
                              type: string
                              description: Put before each variable's name.
                          type: object
                          x-kubernetes-validations:
                          - message: set exactly one of secretRef, configMapRef
                            rule: '(has(self.secretRef) ? 1 : 0) + (has(self.configMapRef) ? 1 : 0) == 1'
                        maxItems: 16
                        type: array
                      volumes:
                        description: Volumes, of the kinds that the `restricted` Pod Security Standard allows.
                        items:
                          properties:
                            name:
                              description: What `volumeMounts` calls it.
                              maxLength: 63
                              pattern: ^[a-z0-9]([-a-z0-9]*[a-z0-9])?$
                              type: string
                            configMap:
                              type: object
                              x-kubernetes-preserve-unknown-fields: true
                              description: As in a pod.
                            secret:
                              type: object
                              x-kubernetes-preserve-unknown-fields: true
                              description: As in a pod.
                            emptyDir:
                              type: object
                              x-kubernetes-preserve-unknown-fields: true
                              description: As in a pod.
                            persistentVolumeClaim:
                              type: object
                              x-kubernetes-preserve-unknown-fields: true
                              description: As in a pod.
                            ephemeral:
                              type: object
                              x-kubernetes-preserve-unknown-fields: true
                              description: As in a pod.
                            projected:
                              type: object
                              x-kubernetes-preserve-unknown-fields: true
                              description: As in a pod.
                            csi:
                              type: object
                              x-kubernetes-preserve-unknown-fields: true
                              description: As in a pod.
                          required:
                          - name
                          type: object
                          x-kubernetes-validations:
                          - message: set exactly one of configMap, secret, emptyDir, persistentVolumeClaim, ephemeral, projected, csi
                            rule: '(has(self.configMap) ? 1 : 0) + (has(self.secret) ? 1 : 0) + (has(self.emptyDir) ? 1 : 0) + (has(self.persistentVolumeClaim) ? 1 : 0) + (has(self.ephemeral) ? 1 : 0) +
                              (has(self.projected) ? 1 : 0) + (has(self.csi) ? 1 : 0) == 1'
                        maxItems: 32
                        type: array
                      volumeMounts:
                        description: Where the volumes appear.
                        items:
                          properties:
                            name:
                              description: One of `volumes`.
                              maxLength: 63
                              pattern: ^[a-z0-9]([-a-z0-9]*[a-z0-9])?$
                              type: string
                            mountPath:
                              description: Where it appears in the container.
                              maxLength: 1024
                              minLength: 1
                              type: string
                            subPath:
                              maxLength: 1024
                              minLength: 1
                              type: string
                              description: Mount only this part of the volume.
                            readOnly:
                              type: boolean
                              description: Refuse writes.
                          required:
                          - name
                          - mountPath
                          type: object
                        maxItems: 32
                        type: array
                      nodeSelector:
                        description: Run only on nodes with these labels.
                        maxProperties: 64
                        type: object
                        additionalProperties:
                          maxLength: 63
                          pattern: ^([A-Za-z0-9]([-A-Za-z0-9_.]{0,61}[A-Za-z0-9])?)?$
                          type: string
                      tolerations:
                        description: As in a pod.
                        items:
                          type: object
                          x-kubernetes-preserve-unknown-fields: true
                        maxItems: 32
                        type: array
                      affinity:
                        type: object
                        x-kubernetes-preserve-unknown-fields: true
                        description: As in a pod.
                      topologySpreadConstraints:
                        description: As in a pod.
                        items:
                          type: object
                          x-kubernetes-preserve-unknown-fields: true
                        maxItems: 8
                        type: array
                      priorityClassName:
                        maxLength: 253
                        pattern: ^[a-z0-9]([-a-z0-9]*[a-z0-9])?(\.[a-z0-9]([-a-z0-9]*[a-z0-9])?)*$
                        type: string
                        description: As in a pod, except for the `system-` classes.
                      imagePullSecrets:
                        description: Secrets with registry credentials.
                        items:
                          properties:
                            name:
                              description: The name of an object in the same namespace.
                              maxLength: 253
                              pattern: ^[a-z0-9]([-a-z0-9]*[a-z0-9])?(\.[a-z0-9]([-a-z0-9]*[a-z0-9])?)*$
                              type: string
                          required:
                          - name
                          type: object
                        maxItems: 16
                        type: array
                      imagePullPolicy:
                        enum:
                        - Always
                        - IfNotPresent
                        - Never
                        type: string
                        description: Of the main container.
                      labels:
                        description: Labels for the pods.
                        maxProperties: 64
                        type: object
                        additionalProperties:
                          maxLength: 63
                          pattern: ^([A-Za-z0-9]([-A-Za-z0-9_.]{0,61}[A-Za-z0-9])?)?$
                          type: string
                      annotations:
                        description: Annotations for the pods.
                        maxProperties: 64
                        type: object
                        additionalProperties:
                          maxLength: 4096
                          type: string
                      securityContext:
                        properties:
                          runAsUser:
                            maximum: 2147483647
                            minimum: 1
                            type: integer
                            description: 'Default: 185, the user of Apache''s Spark images.'
                          runAsGroup:
                            minimum: 0
                            type: integer
                            description: 'Default: 185.'
                          fsGroup:
                            minimum: 0
                            type: integer
                            description: 'The group that owns volumes. Default: 185.'
                        type: object
                        description: The user and groups that the pods run as.
                      terminationGracePeriodSeconds:
                        maximum: 3600
                        minimum: 0
                        type: integer
                        description: 'How long a process has between SIGTERM and SIGKILL. Default: 30.'
                    type: object
                    description: For the executors' pods alone, on top of `podTemplate`.
                  warm:
                    description: With `false`, it gets a Spark application of its own even under `keepWarm`.
                    type: boolean
                  mainJarFileUri:
                    maxLength: 2048
                    pattern: ^((s3|gs|https)://[^/]+/.*[^/]|configmap://[a-z0-9.-]+/[-._a-zA-Z0-9]+(#.+)?|local:///.*[^/])$
                    type: string
                    description: A jar whose manifest names the main class. Arguments arrive as `--key=value`.
                  mainClass:
                    maxLength: 512
                    minLength: 1
                    type: string
                    description: A class in the image or in `javaJars`. Arguments arrive as `--key=value`.
                  pythonScriptFile:
                    maxLength: 2048
                    pattern: ^((s3|gs|https)://[^/]+/.*[^/]|configmap://[a-z0-9.-]+/[-._a-zA-Z0-9]+(#.+)?|local:///.*[^/])$
                    type: string
                    description: A `.py` file. Arguments arrive as `--key=value`.
                  sqlScriptFile:
                    maxLength: 2048
                    pattern: ^((s3|gs|https)://[^/]+/.*[^/]|configmap://[a-z0-9.-]+/[-._a-zA-Z0-9]+(#.+)?|local:///.*[^/])$
                    type: string
                    description: A file of Spark SQL statements. Arguments are the variables `${key}`.
                  sqlScript:
                    maxLength: 500000
                    minLength: 1
                    type: string
                    description: Spark SQL statements. Arguments are the variables `${key}`.
                  connection:
                    maxLength: 253
                    pattern: ^[a-z0-9]([-a-z0-9]*[a-z0-9])?(\.[a-z0-9]([-a-z0-9]*[a-z0-9])?)*$
                    type: string
                    description: 'The Secret of the Iceberg or Delta catalog of Spark''s tables. Default: the workflow''s, if any.'
                type: object
                x-kubernetes-validations:
                - message: set exactly one of mainJarFileUri, mainClass, pythonScriptFile, sqlScriptFile, sqlScript
                  rule: '(has(self.mainJarFileUri) ? 1 : 0) + (has(self.mainClass) ? 1 : 0) + (has(self.pythonScriptFile) ? 1 : 0) + (has(self.sqlScriptFile) ? 1 : 0) + (has(self.sqlScript) ? 1 : 0) ==
                    1'
                description: Run a Spark application.
              notebook:
                properties:
                  fileUris:
                    description: Files to put in the working directory of every pod. `URI#NAME` renames one.
                    items:
                      maxLength: 2048
                      pattern: ^((s3|gs|https)://[^/]+/.*[^/]|configmap://[a-z0-9.-]+/[-._a-zA-Z0-9]+(#.+)?|local:///.*[^/])$
                      type: string
                    maxItems: 100
                    type: array
                  archiveUris:
                    description: Archives (.jar, .tar, .tar.gz, .tgz, .zip) to unpack into the working directory of every pod. `URI#NAME` unpacks into the folder NAME.
                    items:
                      maxLength: 2048
                      pattern: ^((s3|gs|https)://[^/]+/.*[^/]|configmap://[a-z0-9.-]+/[-._a-zA-Z0-9]+(#.+)?|local:///.*[^/])$
                      type: string
                    maxItems: 100
                    type: array
                  infrastructureSpec:
                    properties:
                      batch:
                        properties:
                          executorsCount:
                            maximum: 100
                            minimum: 2
                            type: integer
                            description: 'How many executors Spark starts with. Default: 2.'
                          maxExecutorsCount:
                            maximum: 1000
                            minimum: 2
                            type: integer
                            description: 'Above `executorsCount`, Spark adds executors up to this many while tasks wait. Default: 1000.'
                        type: object
                        x-kubernetes-validations:
                        - fieldPath: .maxExecutorsCount
                          message: must be at least executorsCount
                          rule: '!has(self.executorsCount) || !has(self.maxExecutorsCount) || self.maxExecutorsCount >= self.executorsCount'
                        description: The number of Spark executors.
                      containerImage:
                        properties:
                          image:
                            maxLength: 512
                            pattern: ^[A-Za-z0-9][-A-Za-z0-9._:/@]*$
                            type: string
                            description: 'Default: the chart''s spark image, or its runner image for `container`.'
                          javaJars:
                            description: Jars to add to the class path of the driver and executors.
                            items:
                              maxLength: 2048
                              pattern: ^((s3|gs|https)://[^/]+/.*[^/]|configmap://[a-z0-9.-]+/[-._a-zA-Z0-9]+(#.+)?|local:///.*[^/])$
                              type: string
                            maxItems: 100
                            type: array
                          pythonPackages:
                            description: 'What pip installs in every pod: URIs of wheels or source archives, or requirements such as `tabulate==0.9`.'
                            items:
                              maxLength: 1024
                              minLength: 1
                              type: string
                            maxItems: 100
                            type: array
                          packages:
                            description: Maven coordinates that Spark adds, with their dependencies, to the class path.
                            items:
                              maxLength: 512
                              pattern: ^[^:,\s]+:[^:,\s]+:[^:,\s]+$
                              type: string
                            maxItems: 100
                            type: array
                          properties:
                            type: object
                            maxProperties: 256
                            description: Spark properties, as `spark.NAME` or `spark:spark.NAME`. The prefixes `core:`, `hdfs:`, `hive:`, `mapred:` and `yarn:` set `spark.hadoop.NAME`.
                            additionalProperties:
                              maxLength: 32000
                              type: string
                        type: object
                        description: The image, and software to add to it.
                      vpcNetwork:
                        properties:
                          networkTags:
                            description: 'Each becomes the label `net.headrace.dev/TAG: "true"` on every pod, for NetworkPolicies to select.'
                            items:
                              maxLength: 63
                              pattern: ^[A-Za-z0-9]([-A-Za-z0-9_.]{0,61}[A-Za-z0-9])?$
                              type: string
                            maxItems: 64
                            type: array
                          network:
                            maxLength: 317
                            pattern: ^([a-z0-9]([-a-z0-9]*[a-z0-9])?/)?[a-z0-9]([-a-z0-9]*[a-z0-9])?(\.[a-z0-9]([-a-z0-9]*[a-z0-9])?)*$
                            type: string
                            description: A Multus network to attach every pod to.
                          subNetwork:
                            maxLength: 317
                            pattern: ^([a-z0-9]([-a-z0-9]*[a-z0-9])?/)?[a-z0-9]([-a-z0-9]*[a-z0-9])?(\.[a-z0-9]([-a-z0-9]*[a-z0-9])?)*$
                            type: string
                            description: The same as `network`.
                        type: object
                        x-kubernetes-validations:
                        - message: set at most one of network, subNetwork
                          rule: '(has(self.network) ? 1 : 0) + (has(self.subNetwork) ? 1 : 0) <= 1'
                        description: Network tags and attachments.
                    type: object
                    description: Executors, image, packages and network.
                  reads:
                    description: Tables that it reads without Headrace seeing it, each as `schema.name`. It waits for their writers.
                    items:
                      maxLength: 512
                      pattern: ^[^.]+(\.[^.]+)+$
                      type: string
                    maxItems: 100
                    type: array
                  writes:
                    description: Tables that it writes without Headrace seeing it. After each attempt, a probe finds their versions.
                    items:
                      maxLength: 512
                      pattern: ^[^.]+(\.[^.]+)+$
                      type: string
                    maxItems: 100
                    type: array
                  driver:
                    properties:
                      resources:
                        properties:
                          requests:
                            description: What the scheduler sets aside, such as `cpu` and `memory`.
                            maxProperties: 16
                            type: object
                            additionalProperties:
                              pattern: ^[0-9]{1,15}(\.[0-9]{1,9})?(m|k|[MGTP]|[KMGTP]i)?$
                              x-kubernetes-int-or-string: true
                          limits:
                            description: The most that the container may use.
                            maxProperties: 16
                            type: object
                            additionalProperties:
                              pattern: ^[0-9]{1,15}(\.[0-9]{1,9})?(m|k|[MGTP]|[KMGTP]i)?$
                              x-kubernetes-int-or-string: true
                        type: object
                        description: Of the main container. Naming a resource replaces both its default request and its default limit.
                      env:
                        description: Environment variables.
                        items:
                          properties:
                            name:
                              description: The variable's name.
                              maxLength: 253
                              pattern: ^[ -<>-~]+$
                              type: string
                            value:
                              maxLength: 32000
                              type: string
                              description: 'Reaches the process as written: `$(NAME)` is not expanded.'
                            valueFrom:
                              properties:
                                secretKeyRef:
                                  properties:
                                    name:
                                      description: The name of an object in the same namespace.
                                      maxLength: 253
                                      pattern: ^[a-z0-9]([-a-z0-9]*[a-z0-9])?(\.[a-z0-9]([-a-z0-9]*[a-z0-9])?)*$
                                      type: string
                                    optional:
                                      type: boolean
                                      description: Start the pod even if it is missing.
                                    key:
                                      description: The key to read.
                                      maxLength: 1024
                                      minLength: 1
                                      type: string
                                  required:
                                  - name
                                  - key
                                  type: object
                                  description: A key of a Secret.
                                configMapKeyRef:
                                  properties:
                                    name:
                                      description: The name of an object in the same namespace.
                                      maxLength: 253
                                      pattern: ^[a-z0-9]([-a-z0-9]*[a-z0-9])?(\.[a-z0-9]([-a-z0-9]*[a-z0-9])?)*$
                                      type: string
                                    optional:
                                      type: boolean
                                      description: Start the pod even if it is missing.
                                    key:
                                      description: The key to read.
                                      maxLength: 1024
                                      minLength: 1
                                      type: string
                                  required:
                                  - name
                                  - key
                                  type: object
                                  description: A key of a ConfigMap.
                                fieldRef:
                                  type: object
                                  x-kubernetes-preserve-unknown-fields: true
                                  description: A field of the pod.
                                resourceFieldRef:
                                  type: object
                                  x-kubernetes-preserve-unknown-fields: true
                                  description: A request or limit of the container.
                              type: object
                              x-kubernetes-validations:
                              - message: set exactly one of secretKeyRef, configMapKeyRef, fieldRef, resourceFieldRef
                                rule: '(has(self.secretKeyRef) ? 1 : 0) + (has(self.configMapKeyRef) ? 1 : 0) + (has(self.fieldRef) ? 1 : 0) + (has(self.resourceFieldRef) ? 1 : 0) == 1'
                              description: Where to read the value.
                          required:
                          - name
                          type: object
                          x-kubernetes-validations:
                          - message: set at most one of value, valueFrom
                            rule: '(has(self.value) ? 1 : 0) + (has(self.valueFrom) ? 1 : 0) <= 1'
                        maxItems: 128
                        type: array
                      envFrom:
                        description: Secrets and ConfigMaps to read variables from.
                        items:
                          properties:
                            secretRef:
                              properties:
                                name:
                                  description: The name of an object in the same namespace.
                                  maxLength: 253
                                  pattern: ^[a-z0-9]([-a-z0-9]*[a-z0-9])?(\.[a-z0-9]([-a-z0-9]*[a-z0-9])?)*$
                                  type: string
                                optional:
                                  type: boolean
                                  description: Start the pod even if it is missing.
                              required:
                              - name
                              type: object
                              description: A Secret whose keys become variables.
                            configMapRef:
                              properties:
                                name:
                                  description: The name of an object in the same namespace.
                                  maxLength: 253
                                  pattern: ^[a-z0-9]([-a-z0-9]*[a-z0-9])?(\.[a-z0-9]([-a-z0-9]*[a-z0-9])?)*$
                                  type: string
                                optional:
                                  type: boolean
                                  description: Start the pod even if it is missing.
                              required:
                              - name
                              type: object
                              description: A ConfigMap whose keys become variables.
                            prefix:
                              maxLength: 253
                              pattern: ^[ -<>-~]+$
                              type: string
                              description: Put before each variable's name.
                          type: object
                          x-kubernetes-validations:
                          - message: set exactly one of secretRef, configMapRef
                            rule: '(has(self.secretRef) ? 1 : 0) + (has(self.configMapRef) ? 1 : 0) == 1'
                        maxItems: 16
                        type: array
                      volumes:
                        description: Volumes, of the kinds that the `restricted` Pod Security Standard allows.
                        items:
                          properties:
                            name:
                              description: What `volumeMounts` calls it.
                              maxLength: 63
                              pattern: ^[a-z0-9]([-a-z0-9]*[a-z0-9])?$
                              type: string
                            configMap:
                              type: object
                              x-kubernetes-preserve-unknown-fields: true
                              description: As in a pod.
                            secret:
                              type: object
                              x-kubernetes-preserve-unknown-fields: true
                              description: As in a pod.
                            emptyDir:
                              type: object
                              x-kubernetes-preserve-unknown-fields: true
                              description: As in a pod.
                            persistentVolumeClaim:
                              type: object
                              x-kubernetes-preserve-unknown-fields: true
                              description: As in a pod.
                            ephemeral:
                              type: object
                              x-kubernetes-preserve-unknown-fields: true
                              description: As in a pod.
                            projected:
                              type: object
                              x-kubernetes-preserve-unknown-fields: true
                              description: As in a pod.
                            csi:
                              type: object
                              x-kubernetes-preserve-unknown-fields: true
                              description: As in a pod.
                          required:
                          - name
                          type: object
                          x-kubernetes-validations:
                          - message: set exactly one of configMap, secret, emptyDir, persistentVolumeClaim, ephemeral, projected, csi
                            rule: '(has(self.configMap) ? 1 : 0) + (has(self.secret) ? 1 : 0) + (has(self.emptyDir) ? 1 : 0) + (has(self.persistentVolumeClaim) ? 1 : 0) + (has(self.ephemeral) ? 1 : 0) +
                              (has(self.projected) ? 1 : 0) + (has(self.csi) ? 1 : 0) == 1'
                        maxItems: 32
                        type: array
                      volumeMounts:
                        description: Where the volumes appear.
                        items:
                          properties:
                            name:
                              description: One of `volumes`.
                              maxLength: 63
                              pattern: ^[a-z0-9]([-a-z0-9]*[a-z0-9])?$
                              type: string
                            mountPath:
                              description: Where it appears in the container.
                              maxLength: 1024
                              minLength: 1
                              type: string
                            subPath:
                              maxLength: 1024
                              minLength: 1
                              type: string
                              description: Mount only this part of the volume.
                            readOnly:
                              type: boolean
                              description: Refuse writes.
                          required:
                          - name
                          - mountPath
                          type: object
                        maxItems: 32
                        type: array
                      nodeSelector:
                        description: Run only on nodes with these labels.
                        maxProperties: 64
                        type: object
                        additionalProperties:
                          maxLength: 63
                          pattern: ^([A-Za-z0-9]([-A-Za-z0-9_.]{0,61}[A-Za-z0-9])?)?$
                          type: string
                      tolerations:
                        description: As in a pod.
                        items:
                          type: object
                          x-kubernetes-preserve-unknown-fields: true
                        maxItems: 32
                        type: array
                      affinity:
                        type: object
                        x-kubernetes-preserve-unknown-fields: true
                        description: As in a pod.
                      topologySpreadConstraints:
                        description: As in a pod.
                        items:
                          type: object
                          x-kubernetes-preserve-unknown-fields: true
                        maxItems: 8
                        type: array
                      priorityClassName:
                        maxLength: 253
                        pattern: ^[a-z0-9]([-a-z0-9]*[a-z0-9])?(\.[a-z0-9]([-a-z0-9]*[a-z0-9])?)*$
                        type: string
                        description: As in a pod, except for the `system-` classes.
                      imagePullSecrets:
                        description: Secrets with registry credentials.
                        items:
                          properties:
                            name:
                              description: The name of an object in the same namespace.
                              maxLength: 253
                              pattern: ^[a-z0-9]([-a-z0-9]*[a-z0-9])?(\.[a-z0-9]([-a-z0-9]*[a-z0-9])?)*$
                              type: string
                          required:
                          - name
                          type: object
                        maxItems: 16
                        type: array
                      imagePullPolicy:
                        enum:
                        - Always
                        - IfNotPresent
                        - Never
                        type: string
                        description: Of the main container.
                      labels:
                        description: Labels for the pods.
                        maxProperties: 64
                        type: object
                        additionalProperties:
                          maxLength: 63
                          pattern: ^([A-Za-z0-9]([-A-Za-z0-9_.]{0,61}[A-Za-z0-9])?)?$
                          type: string
                      annotations:
                        description: Annotations for the pods.
                        maxProperties: 64
                        type: object
                        additionalProperties:
                          maxLength: 4096
                          type: string
                      securityContext:
                        properties:
                          runAsUser:
                            maximum: 2147483647
                            minimum: 1
                            type: integer
                            description: 'Default: 185, the user of Apache''s Spark images.'
                          runAsGroup:
                            minimum: 0
                            type: integer
                            description: 'Default: 185.'
                          fsGroup:
                            minimum: 0
                            type: integer
                            description: 'The group that owns volumes. Default: 185.'
                        type: object
                        description: The user and groups that the pods run as.
                      terminationGracePeriodSeconds:
                        maximum: 3600
                        minimum: 0
                        type: integer
                        description: 'How long a process has between SIGTERM and SIGKILL. Default: 30.'
                    type: object
                    description: For the driver's pod alone, on top of `podTemplate`.
                  executor:
                    properties:
                      resources:
                        properties:
                          requests:
                            description: What the scheduler sets aside, such as `cpu` and `memory`.
                            maxProperties: 16
                            type: object
                            additionalProperties:
                              pattern: ^[0-9]{1,15}(\.[0-9]{1,9})?(m|k|[MGTP]|[KMGTP]i)?$
                              x-kubernetes-int-or-string: true
                          limits:
                            description: The most that the container may use.
                            maxProperties: 16
                            type: object
                            additionalProperties:
                              pattern: ^[0-9]{1,15}(\.[0-9]{1,9})?(m|k|[MGTP]|[KMGTP]i)?$
                              x-kubernetes-int-or-string: true
                        type: object
                        description: Of the main container. Naming a resource replaces both its default request and its default limit.
                      env:
                        description: Environment variables.
                        items:
                          properties:
                            name:
                              description: The variable's name.
                              maxLength: 253
                              pattern: ^[ -<>-~]+$
                              type: string
                            value:
                              maxLength: 32000
                              type: string
                              description: 'Reaches the process as written: `$(NAME)` is not expanded.'
                            valueFrom:
                              properties:
                                secretKeyRef:
                                  properties:
                                    name:
                                      description: The name of an object in the same namespace.
                                      maxLength: 253
                                      pattern: ^[a-z0-9]([-a-z0-9]*[a-z0-9])?(\.[a-z0-9]([-a-z0-9]*[a-z0-9])?)*$
                                      type: string
                                    optional:
                                      type: boolean
                                      description: Start the pod even if it is missing.
                                    key:
                                      description: The key to read.
                                      maxLength: 1024
                                      minLength: 1
                                      type: string
                                  required:
                                  - name
                                  - key
                                  type: object
                                  description: A key of a Secret.
                                configMapKeyRef:
                                  properties:
                                    name:
                                      description: The name of an object in the same namespace.
                                      maxLength: 253
                                      pattern: ^[a-z0-9]([-a-z0-9]*[a-z0-9])?(\.[a-z0-9]([-a-z0-9]*[a-z0-9])?)*$
                                      type: string
                                    optional:
                                      type: boolean
                                      description: Start the pod even if it is missing.
                                    key:
                                      description: The key to read.
                                      maxLength: 1024
                                      minLength: 1
                                      type: string
                                  required:
                                  - name
                                  - key
                                  type: object
                                  description: A key of a ConfigMap.
                                fieldRef:
                                  type: object
                                  x-kubernetes-preserve-unknown-fields: true
                                  description: A field of the pod.
                                resourceFieldRef:
                                  type: object
                                  x-kubernetes-preserve-unknown-fields: true
                                  description: A request or limit of the container.
                              type: object
                              x-kubernetes-validations:
                              - message: set exactly one of secretKeyRef, configMapKeyRef, fieldRef, resourceFieldRef
                                rule: '(has(self.secretKeyRef) ? 1 : 0) + (has(self.configMapKeyRef) ? 1 : 0) + (has(self.fieldRef) ? 1 : 0) + (has(self.resourceFieldRef) ? 1 : 0) == 1'
                              description: Where to read the value.
                          required:
                          - name
                          type: object
                          x-kubernetes-validations:
                          - message: set at most one of value, valueFrom
                            rule: '(has(self.value) ? 1 : 0) + (has(self.valueFrom) ? 1 : 0) <= 1'
                        maxItems: 128
                        type: array
                      envFrom:
                        description: Secrets and ConfigMaps to read variables from.
                        items:
                          properties:
                            secretRef:
                              properties:
                                name:
                                  description: The name of an object in the same namespace.
                                  maxLength: 253
                                  pattern: ^[a-z0-9]([-a-z0-9]*[a-z0-9])?(\.[a-z0-9]([-a-z0-9]*[a-z0-9])?)*$
                                  type: string
                                optional:
                                  type: boolean
                                  description: Start the pod even if it is missing.
                              required:
                              - name
                              type: object
                              description: A Secret whose keys become variables.
                            configMapRef:
                              properties:
                                name:
                                  description: The name of an object in the same namespace.
                                  maxLength: 253
                                  pattern: ^[a-z0-9]([-a-z0-9]*[a-z0-9])?(\.[a-z0-9]([-a-z0-9]*[a-z0-9])?)*$
                                  type: string
                                optional:
                                  type: boolean
                                  description: Start the pod even if it is missing.
                              required:
                              - name
                              type: object
                              description: A ConfigMap whose keys become variables.
                            prefix:
                              maxLength: 253
                              pattern: ^[ -<>-~]+$
                              type: string
                              description: Put before each variable's name.
                          type: object
                          x-kubernetes-validations:
                          - message: set exactly one of secretRef, configMapRef
                            rule: '(has(self.secretRef) ? 1 : 0) + (has(self.configMapRef) ? 1 : 0) == 1'
                        maxItems: 16
                        type: array
                      volumes:
                        description: Volumes, of the kinds that the `restricted` Pod Security Standard allows.
                        items:
                          properties:
                            name:
                              description: What `volumeMounts` calls it.
                              maxLength: 63
                              pattern: ^[a-z0-9]([-a-z0-9]*[a-z0-9])?$
                              type: string
                            configMap:
                              type: object
                              x-kubernetes-preserve-unknown-fields: true
                              description: As in a pod.
                            secret:
                              type: object
                              x-kubernetes-preserve-unknown-fields: true
                              description: As in a pod.
                            emptyDir:
                              type: object
                              x-kubernetes-preserve-unknown-fields: true
                              description: As in a pod.
                            persistentVolumeClaim:
                              type: object
                              x-kubernetes-preserve-unknown-fields: true
                              description: As in a pod.
                            ephemeral:
                              type: object
                              x-kubernetes-preserve-unknown-fields: true
                              description: As in a pod.
                            projected:
                              type: object
                              x-kubernetes-preserve-unknown-fields: true
                              description: As in a pod.
                            csi:
                              type: object
                              x-kubernetes-preserve-unknown-fields: true
                              description: As in a pod.
                          required:
                          - name
                          type: object
                          x-kubernetes-validations:
                          - message: set exactly one of configMap, secret, emptyDir, persistentVolumeClaim, ephemeral, projected, csi
                            rule: '(has(self.configMap) ? 1 : 0) + (has(self.secret) ? 1 : 0) + (has(self.emptyDir) ? 1 : 0) + (has(self.persistentVolumeClaim) ? 1 : 0) + (has(self.ephemeral) ? 1 : 0) +
                              (has(self.projected) ? 1 : 0) + (has(self.csi) ? 1 : 0) == 1'
                        maxItems: 32
                        type: array
                      volumeMounts:
                        description: Where the volumes appear.
                        items:
                          properties:
                            name:
                              description: One of `volumes`.
                              maxLength: 63
                              pattern: ^[a-z0-9]([-a-z0-9]*[a-z0-9])?$
                              type: string
                            mountPath:
                              description: Where it appears in the container.
                              maxLength: 1024
                              minLength: 1
                              type: string
                            subPath:
                              maxLength: 1024
                              minLength: 1
                              type: string
                              description: Mount only this part of the volume.
                            readOnly:
                              type: boolean
                              description: Refuse writes.
                          required:
                          - name
                          - mountPath
                          type: object
                        maxItems: 32
                        type: array
                      nodeSelector:
                        description: Run only on nodes with these labels.
                        maxProperties: 64
                        type: object
                        additionalProperties:
                          maxLength: 63
                          pattern: ^([A-Za-z0-9]([-A-Za-z0-9_.]{0,61}[A-Za-z0-9])?)?$
                          type: string
                      tolerations:
                        description: As in a pod.
                        items:
                          type: object
                          x-kubernetes-preserve-unknown-fields: true
                        maxItems: 32
                        type: array
                      affinity:
                        type: object
                        x-kubernetes-preserve-unknown-fields: true
                        description: As in a pod.
                      topologySpreadConstraints:
                        description: As in a pod.
                        items:
                          type: object
                          x-kubernetes-preserve-unknown-fields: true
                        maxItems: 8
                        type: array
                      priorityClassName:
                        maxLength: 253
                        pattern: ^[a-z0-9]([-a-z0-9]*[a-z0-9])?(\.[a-z0-9]([-a-z0-9]*[a-z0-9])?)*$
                        type: string
                        description: As in a pod, except for the `system-` classes.
                      imagePullSecrets:
                        description: Secrets with registry credentials.
                        items:
                          properties:
                            name:
                              description: The name of an object in the same namespace.
                              maxLength: 253
                              pattern: ^[a-z0-9]([-a-z0-9]*[a-z0-9])?(\.[a-z0-9]([-a-z0-9]*[a-z0-9])?)*$
                              type: string
                          required:
                          - name
                          type: object
                        maxItems: 16
                        type: array
                      imagePullPolicy:
                        enum:
                        - Always
                        - IfNotPresent
                        - Never
                        type: string
                        description: Of the main container.
                      labels:
                        description: Labels for the pods.
                        maxProperties: 64
                        type: object
                        additionalProperties:
                          maxLength: 63
                          pattern: ^([A-Za-z0-9]([-A-Za-z0-9_.]{0,61}[A-Za-z0-9])?)?$
                          type: string
                      annotations:
                        description: Annotations for the pods.
                        maxProperties: 64
                        type: object
                        additionalProperties:
                          maxLength: 4096
                          type: string
                      securityContext:
                        properties:
                          runAsUser:
                            maximum: 2147483647
                            minimum: 1
                            type: integer
                            description: 'Default: 185, the user of Apache''s Spark images.'
                          runAsGroup:
                            minimum: 0
                            type: integer
                            description: 'Default: 185.'
                          fsGroup:
                            minimum: 0
                            type: integer
                            description: 'The group that owns volumes. Default: 185.'
                        type: object
                        description: The user and groups that the pods run as.
                      terminationGracePeriodSeconds:
                        maximum: 3600
                        minimum: 0
                        type: integer
                        description: 'How long a process has between SIGTERM and SIGKILL. Default: 30.'
                    type: object
                    description: For the executors' pods alone, on top of `podTemplate`.
                  warm:
                    description: With `false`, it gets a Spark application of its own even under `keepWarm`.
                    type: boolean
                  notebook:
                    maxLength: 2048
                    pattern: ^((s3|gs|https)://[^/]+/.*[^/]|configmap://[a-z0-9.-]+/[-._a-zA-Z0-9]+(#.+)?|local:///.*[^/])$
                    type: string
                    description: The `.ipynb` file to run. Arguments arrive as the variables `TASK_key`.
                  contents:
                    maxLength: 500000
                    minLength: 1
                    type: string
                    description: The notebook itself, as the text of an `.ipynb` file.
                  outputUri:
                    maxLength: 1024
                    pattern: ^(s3|gs)://[^/]+(/.*)?$
                    type: string
                    description: 'The folder for executed notebooks. Default: `--output_location` in `TASK_ARGS`, or else `notebooks/` under the namespace''s `HEADRACE_OUTPUT_URI`.'
                  connection:
                    maxLength: 253
                    pattern: ^[a-z0-9]([-a-z0-9]*[a-z0-9])?(\.[a-z0-9]([-a-z0-9]*[a-z0-9])?)*$
                    type: string
                    description: 'The Secret of the lake, for `context` and for Spark. Default: the workflow''s, if any.'
                type: object
                x-kubernetes-validations:
                - message: set exactly one of notebook, contents
                  rule: '(has(self.notebook) ? 1 : 0) + (has(self.contents) ? 1 : 0) == 1'
                description: Run a notebook with papermill.
              container:
                properties:
                  fileUris:
                    description: Files to put in the working directory of every pod. `URI#NAME` renames one.
                    items:
                      maxLength: 2048
                      pattern: ^((s3|gs|https)://[^/]+/.*[^/]|configmap://[a-z0-9.-]+/[-._a-zA-Z0-9]+(#.+)?|local:///.*[^/])$
                      type: string
                    maxItems: 100
                    type: array
                  archiveUris:
                    description: Archives (.jar, .tar, .tar.gz, .tgz, .zip) to unpack into the working directory of every pod. `URI#NAME` unpacks into the folder NAME.
                    items:
                      maxLength: 2048
                      pattern: ^((s3|gs|https)://[^/]+/.*[^/]|configmap://[a-z0-9.-]+/[-._a-zA-Z0-9]+(#.+)?|local:///.*[^/])$
                      type: string
                    maxItems: 100
                    type: array
                  infrastructureSpec:
                    properties:
                      batch:
                        properties:
                          executorsCount:
                            maximum: 100
                            minimum: 2
                            type: integer
                            description: 'How many executors Spark starts with. Default: 2.'
                          maxExecutorsCount:
                            maximum: 1000
                            minimum: 2
                            type: integer
                            description: 'Above `executorsCount`, Spark adds executors up to this many while tasks wait. Default: 1000.'
                        type: object
                        x-kubernetes-validations:
                        - fieldPath: .maxExecutorsCount
                          message: must be at least executorsCount
                          rule: '!has(self.executorsCount) || !has(self.maxExecutorsCount) || self.maxExecutorsCount >= self.executorsCount'
                        description: The number of Spark executors.
                      containerImage:
                        properties:
                          image:
                            maxLength: 512
                            pattern: ^[A-Za-z0-9][-A-Za-z0-9._:/@]*$
                            type: string
                            description: 'Default: the chart''s spark image, or its runner image for `container`.'
                          javaJars:
                            description: Jars to add to the class path of the driver and executors.
                            items:
                              maxLength: 2048
                              pattern: ^((s3|gs|https)://[^/]+/.*[^/]|configmap://[a-z0-9.-]+/[-._a-zA-Z0-9]+(#.+)?|local:///.*[^/])$
                              type: string
                            maxItems: 100
                            type: array
                          pythonPackages:
                            description: 'What pip installs in every pod: URIs of wheels or source archives, or requirements such as `tabulate==0.9`.'
                            items:
                              maxLength: 1024
                              minLength: 1
                              type: string
                            maxItems: 100
                            type: array
                          packages:
                            description: Maven coordinates that Spark adds, with their dependencies, to the class path.
                            items:
                              maxLength: 512
                              pattern: ^[^:,\s]+:[^:,\s]+:[^:,\s]+$
                              type: string
                            maxItems: 100
                            type: array
                          properties:
                            type: object
                            maxProperties: 256
                            description: Spark properties, as `spark.NAME` or `spark:spark.NAME`. The prefixes `core:`, `hdfs:`, `hive:`, `mapred:` and `yarn:` set `spark.hadoop.NAME`.
                            additionalProperties:
                              maxLength: 32000
                              type: string
                        type: object
                        description: The image, and software to add to it.
                      vpcNetwork:
                        properties:
                          networkTags:
                            description: 'Each becomes the label `net.headrace.dev/TAG: "true"` on every pod, for NetworkPolicies to select.'
                            items:
                              maxLength: 63
                              pattern: ^[A-Za-z0-9]([-A-Za-z0-9_.]{0,61}[A-Za-z0-9])?$
                              type: string
                            maxItems: 64
                            type: array
                          network:
                            maxLength: 317
                            pattern: ^([a-z0-9]([-a-z0-9]*[a-z0-9])?/)?[a-z0-9]([-a-z0-9]*[a-z0-9])?(\.[a-z0-9]([-a-z0-9]*[a-z0-9])?)*$
                            type: string
                            description: A Multus network to attach every pod to.
                          subNetwork:
                            maxLength: 317
                            pattern: ^([a-z0-9]([-a-z0-9]*[a-z0-9])?/)?[a-z0-9]([-a-z0-9]*[a-z0-9])?(\.[a-z0-9]([-a-z0-9]*[a-z0-9])?)*$
                            type: string
                            description: The same as `network`.
                        type: object
                        x-kubernetes-validations:
                        - message: set at most one of network, subNetwork
                          rule: '(has(self.network) ? 1 : 0) + (has(self.subNetwork) ? 1 : 0) <= 1'
                        description: Network tags and attachments.
                    type: object
                    description: Executors, image, packages and network.
                  reads:
                    description: Tables that it reads without Headrace seeing it, each as `schema.name`. It waits for their writers.
                    items:
                      maxLength: 512
                      pattern: ^[^.]+(\.[^.]+)+$
                      type: string
                    maxItems: 100
                    type: array
                  writes:
                    description: Tables that it writes without Headrace seeing it. After each attempt, a probe finds their versions.
                    items:
                      maxLength: 512
                      pattern: ^[^.]+(\.[^.]+)+$
                      type: string
                    maxItems: 100
                    type: array
                  image:
                    maxLength: 512
                    pattern: ^[A-Za-z0-9][-A-Za-z0-9._:/@]*$
                    type: string
                    description: 'Any image. Default: the chart''s runner image, which has Python.'
                  command:
                    items:
                      maxLength: 32000
                      type: string
                    maxItems: 256
                    minItems: 1
                    type: array
                    description: Replaces the image's entry point. No shell reads it.
                  args:
                    description: Follow the command, and are followed by `TASK_ARGS`. Other arguments arrive as the variables `TASK_key`.
                    items:
                      maxLength: 32000
                      type: string
                    maxItems: 256
                    type: array
                  largeOutput:
                    description: Send an output of over 3 KB by storage. The image needs Python 3.11, and `command` must be set.
                    type: boolean
                  measureUsage:
                    description: Start `command` under the runner, which measures its memory and CPU. The image needs Python 3.9.
                    type: boolean
                  connection:
                    maxLength: 253
                    pattern: ^[a-z0-9]([-a-z0-9]*[a-z0-9])?(\.[a-z0-9]([-a-z0-9]*[a-z0-9])?)*$
                    type: string
                    description: 'The Secret of the lake of `reads` and `writes`. Its pod does not get it. Default: the workflow''s.'
                type: object
                x-kubernetes-validations:
                - message: set command, or an image that has its own
                  rule: has(self.command) || has(self.image) || has(self.infrastructureSpec)
                description: Run a container.
              script:
                properties:
                  fileUris:
                    description: Files to put in the working directory of every pod. `URI#NAME` renames one.
                    items:
                      maxLength: 2048
                      pattern: ^((s3|gs|https)://[^/]+/.*[^/]|configmap://[a-z0-9.-]+/[-._a-zA-Z0-9]+(#.+)?|local:///.*[^/])$
                      type: string
                    maxItems: 100
                    type: array
                  archiveUris:
                    description: Archives (.jar, .tar, .tar.gz, .tgz, .zip) to unpack into the working directory of every pod. `URI#NAME` unpacks into the folder NAME.
                    items:
                      maxLength: 2048
                      pattern: ^((s3|gs|https)://[^/]+/.*[^/]|configmap://[a-z0-9.-]+/[-._a-zA-Z0-9]+(#.+)?|local:///.*[^/])$
                      type: string
                    maxItems: 100
                    type: array
                  infrastructureSpec:
                    properties:
                      batch:
                        properties:
                          executorsCount:
                            maximum: 100
                            minimum: 2
                            type: integer
                            description: 'How many executors Spark starts with. Default: 2.'
                          maxExecutorsCount:
                            maximum: 1000
                            minimum: 2
                            type: integer
                            description: 'Above `executorsCount`, Spark adds executors up to this many while tasks wait. Default: 1000.'
                        type: object
                        x-kubernetes-validations:
                        - fieldPath: .maxExecutorsCount
                          message: must be at least executorsCount
                          rule: '!has(self.executorsCount) || !has(self.maxExecutorsCount) || self.maxExecutorsCount >= self.executorsCount'
                        description: The number of Spark executors.
                      containerImage:
                        properties:
                          image:
                            maxLength: 512
                            pattern: ^[A-Za-z0-9][-A-Za-z0-9._:/@]*$
                            type: string
                            description: 'Default: the chart''s spark image, or its runner image for `container`.'
                          javaJars:
                            description: Jars to add to the class path of the driver and executors.
                            items:
                              maxLength: 2048
                              pattern: ^((s3|gs|https)://[^/]+/.*[^/]|configmap://[a-z0-9.-]+/[-._a-zA-Z0-9]+(#.+)?|local:///.*[^/])$
                              type: string
                            maxItems: 100
                            type: array
                          pythonPackages:
                            description: 'What pip installs in every pod: URIs of wheels or source archives, or requirements such as `tabulate==0.9`.'
                            items:
                              maxLength: 1024
                              minLength: 1
                              type: string
                            maxItems: 100
                            type: array
                          packages:
                            description: Maven coordinates that Spark adds, with their dependencies, to the class path.
                            items:
                              maxLength: 512
                              pattern: ^[^:,\s]+:[^:,\s]+:[^:,\s]+$
                              type: string
                            maxItems: 100
                            type: array
                          properties:
                            type: object
                            maxProperties: 256
                            description: Spark properties, as `spark.NAME` or `spark:spark.NAME`. The prefixes `core:`, `hdfs:`, `hive:`, `mapred:` and `yarn:` set `spark.hadoop.NAME`.
                            additionalProperties:
                              maxLength: 32000
                              type: string
                        type: object
                        description: The image, and software to add to it.
                      vpcNetwork:
                        properties:
                          networkTags:
                            description: 'Each becomes the label `net.headrace.dev/TAG: "true"` on every pod, for NetworkPolicies to select.'
                            items:
                              maxLength: 63
                              pattern: ^[A-Za-z0-9]([-A-Za-z0-9_.]{0,61}[A-Za-z0-9])?$
                              type: string
                            maxItems: 64
                            type: array
                          network:
                            maxLength: 317
                            pattern: ^([a-z0-9]([-a-z0-9]*[a-z0-9])?/)?[a-z0-9]([-a-z0-9]*[a-z0-9])?(\.[a-z0-9]([-a-z0-9]*[a-z0-9])?)*$
                            type: string
                            description: A Multus network to attach every pod to.
                          subNetwork:
                            maxLength: 317
                            pattern: ^([a-z0-9]([-a-z0-9]*[a-z0-9])?/)?[a-z0-9]([-a-z0-9]*[a-z0-9])?(\.[a-z0-9]([-a-z0-9]*[a-z0-9])?)*$
                            type: string
                            description: The same as `network`.
                        type: object
                        x-kubernetes-validations:
                        - message: set at most one of network, subNetwork
                          rule: '(has(self.network) ? 1 : 0) + (has(self.subNetwork) ? 1 : 0) <= 1'
                        description: Network tags and attachments.
                    type: object
                    description: Executors, image, packages and network.
                  reads:
                    description: Tables that it reads without Headrace seeing it, each as `schema.name`. It waits for their writers.
                    items:
                      maxLength: 512
                      pattern: ^[^.]+(\.[^.]+)+$
                      type: string
                    maxItems: 100
                    type: array
                  writes:
                    description: Tables that it writes without Headrace seeing it. After each attempt, a probe finds their versions.
                    items:
                      maxLength: 512
                      pattern: ^[^.]+(\.[^.]+)+$
                      type: string
                    maxItems: 100
                    type: array
                  uri:
                    description: A `.py` file, or an archive of modules. pip installs an archive's `requirements.txt`.
                    maxLength: 2048
                    pattern: ^((s3|gs|https)://[^/]+/.*[^/]|configmap://[a-z0-9.-]+/[-._a-zA-Z0-9]+(#.+)?|local:///.*[^/])$
                    type: string
                  function:
                    maxLength: 512
                    pattern: ^[A-Za-z_][A-Za-z0-9_]*(\.[A-Za-z_][A-Za-z0-9_]*)+$
                    type: string
                    description: 'The `MODULE.FUNCTION` to call with `(input, context)`. Default: `main` in the file, or `main.main` in an archive.'
                  image:
                    maxLength: 512
                    pattern: ^[A-Za-z0-9][-A-Za-z0-9._:/@]*$
                    type: string
                    description: 'An image with Python 3.11. Default: the chart''s runner image.'
                  requirements:
                    description: What pip installs first, as in `pythonPackages`.
                    items:
                      maxLength: 1024
                      minLength: 1
                      type: string
                    maxItems: 100
                    type: array
                  connection:
                    maxLength: 253
                    pattern: ^[a-z0-9]([-a-z0-9]*[a-z0-9])?(\.[a-z0-9]([-a-z0-9]*[a-z0-9])?)*$
                    type: string
                    description: 'The Secret of the lake, for `context.sql` and `write_table`. Default: the workflow''s, if any.'
                required:
                - uri
                type: object
                description: Call a Python function.
              sql:
                properties:
                  type:
                    enum:
                    - TABLE
                    - VIEW
                    - INCREMENTAL
                    - OPERATIONS
                    - ASSERTION
                    - QUERY
                    type: string
                    description: What to make of the query. An ASSERTION fails on any row, and a QUERY prints its rows to the log.
                  query:
                    description: One query; for OPERATIONS, any statements.
                    maxLength: 1000000
                    minLength: 1
                    type: string
                  dialect:
                    enum:
                    - bigquery
                    - databricks
                    - duckdb
                    - postgres
                    - redshift
                    - snowflake
                    - spark
                    - trino
                    type: string
                    description: 'The dialect to translate from. Default: the engine''s own.'
                  connection:
                    maxLength: 253
                    pattern: ^[a-z0-9]([-a-z0-9]*[a-z0-9])?(\.[a-z0-9]([-a-z0-9]*[a-z0-9])?)*$
                    type: string
                    description: 'The Secret that chooses the engine. Default: the workflow''s, or headrace-sql.'
                  preOperations:
                    items:
                      maxLength: 1000000
                      minLength: 1
                      type: string
                    maxItems: 100
                    type: array
                    description: Statements to run first.
                  postOperations:
                    items:
                      maxLength: 1000000
                      minLength: 1
                      type: string
                    maxItems: 100
                    type: array
                    description: Statements to run last.
                  incremental:
                    properties:
                      query:
                        maxLength: 1000000
                        minLength: 1
                        type: string
                        description: 'The rows to add. Default: the action''s `query`.'
                      preOperations:
                        items:
                          maxLength: 1000000
                          minLength: 1
                          type: string
                        maxItems: 100
                        type: array
                        description: 'Default: the action''s.'
                      postOperations:
                        items:
                          maxLength: 1000000
                          minLength: 1
                          type: string
                        maxItems: 100
                        type: array
                        description: 'Default: the action''s.'
                    type: object
                    description: What differs once the table exists.
                  uniqueKey:
                    items:
                      maxLength: 1024
                      minLength: 1
                      type: string
                    maxItems: 100
                    minItems: 1
                    type: array
                    description: 'Merge on these columns, where NULL matches NULL. Default: append.'
                  strategy:
                    enum:
                    - MERGE
                    - DELETE_INSERT
                    - INSERT_OVERWRITE
                    - SCD2
                    type: string
                    description: MERGE, the default with a `uniqueKey`, updates matching rows. DELETE_INSERT replaces them, so a key may repeat. SCD2 keeps their history. INSERT_OVERWRITE replaces the partitions
                      in which the query has rows.
                  updatedAt:
                    maxLength: 1024
                    minLength: 1
                    type: string
                    description: 'For SCD2, the column that dates a change. Default: compare the columns, and use the run''s time.'
                  replaceWhere:
                    maxLength: 1000000
                    minLength: 1
                    type: string
                    description: In one commit, delete the rows that meet this condition and add the query's, which must all meet it.
                  mergeFilter:
                    maxLength: 1000000
                    minLength: 1
                    type: string
                    description: A further condition for a match, on `existing` and `incoming`.
                  protected:
                    type: boolean
                    description: A full refresh does not rebuild the table.
                  onSchemaChange:
                    enum:
                    - IGNORE
                    - FAIL
                    - EXTEND
                    - ACCUMULATE
                    - SYNCHRONIZE
                    type: string
                    description: 'What to do when the query''s columns change. Default: EXTEND.'
                  checks:
                    properties:
                      columns:
                        description: The query must give these columns and no others. A new table has them in this order.
                        items:
                          properties:
                            name:
                              description: The column's name.
                              maxLength: 1024
                              minLength: 1
                              type: string
                            type:
                              description: Its type, in the action's dialect.
                              maxLength: 1024
                              minLength: 1
                              type: string
                          required:
                          - name
                          - type
                          type: object
                        maxItems: 10000
                        type: array
                      notNull:
                        description: Columns that may not hold NULL.
                        items:
                          maxLength: 1024
                          minLength: 1
                          type: string
                        maxItems: 10000
                        type: array
                      unique:
                        description: Lists of columns whose values may not repeat. A row with NULL in one of them does not count.
                        items:
                          items:
                            maxLength: 1024
                            minLength: 1
                            type: string
                          maxItems: 100
                          minItems: 1
                          type: array
                        maxItems: 100
                        type: array
                      conditions:
                        description: SQL conditions that no row may make false.
                        items:
                          maxLength: 1024
                          minLength: 1
                          type: string
                        maxItems: 1000
                        type: array
                      minRows:
                        maximum: 9007199254740992
                        minimum: 1
                        type: integer
                        description: The fewest rows that the query may give.
                    type: object
                    description: What the table's columns and rows must be like. A failure leaves the table as it was.
                  partitionBy:
                    maxLength: 1024
                    minLength: 1
                    type: string
                    description: Divides the table's files, such as `day`, `month(sold_at)` or `region, bucket(16, id)`.
                  clusterBy:
                    items:
                      maxLength: 1024
                      minLength: 1
                      type: string
                    maxItems: 100
                    type: array
                    description: Columns to sort the rows by, so that a filter on them reads less.
                  warnOnly:
                    type: boolean
                    description: Report an assertion's rows, and succeed.
                  keepView:
                    type: boolean
                    description: Keep an assertion's query as a view.
                  maxRows:
                    maximum: 100000
                    minimum: 1
                    type: integer
                    description: 'How many rows a QUERY prints. Default: 1,000.'
                  archiveUris:
                    description: Archives to unpack into the working directory, for SQL that reads files by relative paths.
                    items:
                      maxLength: 2048
                      pattern: ^((s3|gs|https)://[^/]+/.*[^/]|configmap://[a-z0-9.-]+/[-._a-zA-Z0-9]+(#.+)?|local:///.*[^/])$
                      type: string
                    maxItems: 100
                    type: array
                  origin:
                    maxLength: 1024
                    minLength: 1
                    type: string
                    description: Where the query begins, as `FILE:LINE`, for error messages. `headrace build` sets it.
                required:
                - type
                - query
                type: object
                x-kubernetes-validations:
                - message: 'incremental, uniqueKey, protected, onSchemaChange: only for type INCREMENTAL'
                  rule: self.type == 'INCREMENTAL' || !(has(self.incremental) || has(self.uniqueKey) || has(self.protected) || has(self.onSchemaChange))
                - message: 'replaceWhere, strategy: only for type INCREMENTAL'
                  rule: self.type == 'INCREMENTAL' || !(has(self.replaceWhere) || has(self.strategy))
                - message: 'warnOnly, keepView: only for type ASSERTION'
                  rule: self.type == 'ASSERTION' || !(has(self.warnOnly) || has(self.keepView))
                - message: 'maxRows: only for type QUERY'
                  rule: self.type == 'QUERY' || !(has(self.maxRows))
                - fieldPath: .mergeFilter
                  message: needs uniqueKey
                  rule: '!has(self.mergeFilter) || has(self.uniqueKey)'
                - fieldPath: .strategy
                  message: needs uniqueKey
                  rule: '!has(self.strategy) || self.strategy == ''INSERT_OVERWRITE'' || has(self.uniqueKey)'
                - fieldPath: .strategy
                  message: INSERT_OVERWRITE needs partitionBy, and takes no uniqueKey
                  rule: '!has(self.strategy) || self.strategy != ''INSERT_OVERWRITE'' || has(self.partitionBy) && !has(self.uniqueKey)'
                - fieldPath: .strategy
                  message: SCD2 takes no mergeFilter
                  rule: '!has(self.strategy) || self.strategy != ''SCD2'' || !has(self.mergeFilter)'
                - fieldPath: .updatedAt
                  message: only for strategy SCD2
                  rule: '!has(self.updatedAt) || has(self.strategy) && self.strategy == ''SCD2'''
                - fieldPath: .replaceWhere
                  message: takes no uniqueKey or strategy; to keep a key unique, use checks.unique
                  rule: '!has(self.replaceWhere) || !has(self.uniqueKey) && !has(self.strategy)'
                - fieldPath: .checks
                  message: only for TABLE and INCREMENTAL; a VIEW takes only columns
                  rule: '!has(self.checks) || self.type in [''TABLE'', ''INCREMENTAL''] || self.type == ''VIEW'' && !(has(self.checks.notNull) || has(self.checks.unique) || has(self.checks.conditions) ||
                    has(self.checks.minRows))'
                description: Make a table or view, run statements, or check an assertion.
              dataPreparation:
                properties:
                  contentsSql:
                    properties:
                      query:
                        description: "BigQuery pipe SQL. `|> /* @@VALIDATION */ WHERE \u2026` rejects rows."
                        maxLength: 1000000
                        minLength: 1
                        type: string
                      errorTable:
                        properties:
                          target:
                            properties:
                              name:
                                description: The action's name.
                                maxLength: 1024
                                minLength: 1
                                type: string
                              schema:
                                maxLength: 1024
                                minLength: 1
                                type: string
                                description: The schema that it belongs to.
                              database:
                                maxLength: 1024
                                minLength: 1
                                type: string
                                description: The database that it belongs to.
                            required:
                            - name
                            type: object
                            description: The table. Its schema defaults to the action's.
                          retentionDays:
                            maximum: 100000
                            minimum: 1
                            type: integer
                            description: 'Each run deletes older rows. Default: keep them.'
                        required:
                        - target
                        type: object
                        description: Where rejected rows go. Without it, one fails the action.
                      loadConfig:
                        properties:
                          replace:
                            properties: {}
                            type: object
                            description: Replace the table.
                          append:
                            properties: {}
                            type: object
                            description: Add every row.
                          maximum:
                            properties:
                              column:
                                description: The column to compare.
                                maxLength: 1024
                                minLength: 1
                                type: string
                            required:
                            - column
                            type: object
                            description: Add rows whose value exceeds the table's maximum.
                          unique:
                            properties:
                              column:
                                description: The column to compare.
                                maxLength: 1024
                                minLength: 1
                                type: string
                            required:
                            - column
                            type: object
                            description: Add rows whose value is not yet in the table.
                        type: object
                        x-kubernetes-validations:
                        - message: set exactly one of replace, append, maximum, unique
                          rule: '(has(self.replace) ? 1 : 0) + (has(self.append) ? 1 : 0) + (has(self.maximum) ? 1 : 0) + (has(self.unique) ? 1 : 0) == 1'
                        description: 'Default: replace.'
                    required:
                    - query
                    type: object
                    description: The steps as SQL.
                  contentsYaml:
                    maxLength: 1000000
                    minLength: 1
                    type: string
                    description: The steps as a Dataform `.dp.yaml` file.
                  connection:
                    maxLength: 253
                    pattern: ^[a-z0-9]([-a-z0-9]*[a-z0-9])?(\.[a-z0-9]([-a-z0-9]*[a-z0-9])?)*$
                    type: string
                    description: 'The Secret that chooses the engine. Default: the workflow''s, or headrace-sql.'
                type: object
                x-kubernetes-validations:
                - message: set exactly one of contentsSql, contentsYaml
                  rule: '(has(self.contentsSql) ? 1 : 0) + (has(self.contentsYaml) ? 1 : 0) == 1'
                description: Clean rows and load them into a table.
              dbt:
                properties:
                  fileUris:
                    description: Files to put in the working directory of every pod. `URI#NAME` renames one.
                    items:
                      maxLength: 2048
                      pattern: ^((s3|gs|https)://[^/]+/.*[^/]|configmap://[a-z0-9.-]+/[-._a-zA-Z0-9]+(#.+)?|local:///.*[^/])$
                      type: string
                    maxItems: 100
                    type: array
                  archiveUris:
                    description: Archives (.jar, .tar, .tar.gz, .tgz, .zip) to unpack into the working directory of every pod. `URI#NAME` unpacks into the folder NAME.
                    items:
                      maxLength: 2048
                      pattern: ^((s3|gs|https)://[^/]+/.*[^/]|configmap://[a-z0-9.-]+/[-._a-zA-Z0-9]+(#.+)?|local:///.*[^/])$
                      type: string
                    maxItems: 100
                    type: array
                  infrastructureSpec:
                    properties:
                      batch:
                        properties:
                          executorsCount:
                            maximum: 100
                            minimum: 2
                            type: integer
                            description: 'How many executors Spark starts with. Default: 2.'
                          maxExecutorsCount:
                            maximum: 1000
                            minimum: 2
                            type: integer
                            description: 'Above `executorsCount`, Spark adds executors up to this many while tasks wait. Default: 1000.'
                        type: object
                        x-kubernetes-validations:
                        - fieldPath: .maxExecutorsCount
                          message: must be at least executorsCount
                          rule: '!has(self.executorsCount) || !has(self.maxExecutorsCount) || self.maxExecutorsCount >= self.executorsCount'
                        description: The number of Spark executors.
                      containerImage:
                        properties:
                          image:
                            maxLength: 512
                            pattern: ^[A-Za-z0-9][-A-Za-z0-9._:/@]*$
                            type: string
                            description: 'Default: the chart''s spark image, or its runner image for `container`.'
                          javaJars:
                            description: Jars to add to the class path of the driver and executors.
                            items:
                              maxLength: 2048
                              pattern: ^((s3|gs|https)://[^/]+/.*[^/]|configmap://[a-z0-9.-]+/[-._a-zA-Z0-9]+(#.+)?|local:///.*[^/])$
                              type: string
                            maxItems: 100
                            type: array
                          pythonPackages:
                            description: 'What pip installs in every pod: URIs of wheels or source archives, or requirements such as `tabulate==0.9`.'
                            items:
                              maxLength: 1024
                              minLength: 1
                              type: string
                            maxItems: 100
                            type: array
                          packages:
                            description: Maven coordinates that Spark adds, with their dependencies, to the class path.
                            items:
                              maxLength: 512
                              pattern: ^[^:,\s]+:[^:,\s]+:[^:,\s]+$
                              type: string
                            maxItems: 100
                            type: array
                          properties:
                            type: object
                            maxProperties: 256
                            description: Spark properties, as `spark.NAME` or `spark:spark.NAME`. The prefixes `core:`, `hdfs:`, `hive:`, `mapred:` and `yarn:` set `spark.hadoop.NAME`.
                            additionalProperties:
                              maxLength: 32000
                              type: string
                        type: object
                        description: The image, and software to add to it.
                      vpcNetwork:
                        properties:
                          networkTags:
                            description: 'Each becomes the label `net.headrace.dev/TAG: "true"` on every pod, for NetworkPolicies to select.'
                            items:
                              maxLength: 63
                              pattern: ^[A-Za-z0-9]([-A-Za-z0-9_.]{0,61}[A-Za-z0-9])?$
                              type: string
                            maxItems: 64
                            type: array
                          network:
                            maxLength: 317
                            pattern: ^([a-z0-9]([-a-z0-9]*[a-z0-9])?/)?[a-z0-9]([-a-z0-9]*[a-z0-9])?(\.[a-z0-9]([-a-z0-9]*[a-z0-9])?)*$
                            type: string
                            description: A Multus network to attach every pod to.
                          subNetwork:
                            maxLength: 317
                            pattern: ^([a-z0-9]([-a-z0-9]*[a-z0-9])?/)?[a-z0-9]([-a-z0-9]*[a-z0-9])?(\.[a-z0-9]([-a-z0-9]*[a-z0-9])?)*$
                            type: string
                            description: The same as `network`.
                        type: object
                        x-kubernetes-validations:
                        - message: set at most one of network, subNetwork
                          rule: '(has(self.network) ? 1 : 0) + (has(self.subNetwork) ? 1 : 0) <= 1'
                        description: Network tags and attachments.
                    type: object
                    description: Executors, image, packages and network.
                  image:
                    maxLength: 512
                    pattern: ^[A-Za-z0-9][-A-Za-z0-9._:/@]*$
                    type: string
                    description: An image with dbt and its adapter. Or install them with `pythonPackages`.
                  command:
                    enum:
                    - build
                    - run
                    - seed
                    - snapshot
                    - test
                    type: string
                    description: 'Default: build.'
                  projectDir:
                    maxLength: 1024
                    minLength: 1
                    type: string
                    description: 'The folder of dbt_project.yml. Default: the working directory.'
                  profilesDir:
                    maxLength: 1024
                    minLength: 1
                    type: string
                    description: 'The folder of profiles.yml. Default: the project''s, if it has one.'
                  target:
                    maxLength: 1024
                    minLength: 1
                    type: string
                    description: The profile's target.
                  select:
                    items:
                      maxLength: 1024
                      minLength: 1
                      type: string
                    maxItems: 100
                    type: array
                    description: dbt's selectors.
                  exclude:
                    items:
                      maxLength: 1024
                      minLength: 1
                      type: string
                    maxItems: 100
                    type: array
                    description: Selectors to leave out.
                  connection:
                    maxLength: 253
                    pattern: ^[a-z0-9]([-a-z0-9]*[a-z0-9])?(\.[a-z0-9]([-a-z0-9]*[a-z0-9])?)*$
                    type: string
                    description: A Secret whose keys become variables, for `env_var()`.
                type: object
                description: Run dbt.
              maintenance:
                properties:
                  tables:
                    items:
                      maxLength: 1024
                      minLength: 1
                      type: string
                    maxItems: 1000
                    minItems: 1
                    type: array
                    description: 'Each as `schema.name`. Default: the whole lake.'
                  compact:
                    description: Join small files, and write again those in which many rows are deleted.
                    type: boolean
                  expireSnapshotsAfter:
                    maxLength: 40
                    pattern: ^([0-9]{1,7}(\.[0-9]{1,9})?[dhms]){1,4}$
                    type: string
                    description: 'Forget the versions that were replaced longer ago than this, and delete their files. Default: never.'
                  removeOrphans:
                    description: Delete the files that killed or failed writes left behind.
                    type: boolean
                  connection:
                    maxLength: 253
                    pattern: ^[a-z0-9]([-a-z0-9]*[a-z0-9])?(\.[a-z0-9]([-a-z0-9]*[a-z0-9])?)*$
                    type: string
                    description: 'The Secret of the lake. Default: the workflow''s, or headrace-sql.'
                type: object
                x-kubernetes-validations:
                - message: needs compact, expireSnapshotsAfter or removeOrphans
                  rule: has(self.compact) && self.compact || has(self.expireSnapshotsAfter) || has(self.removeOrphans) && self.removeOrphans
                description: Compact a lake's files, and delete those that nothing needs.
              rollback:
                properties:
                  table:
                    description: As `schema.name`.
                    maxLength: 512
                    pattern: ^[^.]+(\.[^.]+)+$
                    type: string
                  to:
                    description: A version, as `headrace tables` shows it.
                    maxLength: 100
                    type: string
                  connection:
                    maxLength: 253
                    pattern: ^[a-z0-9]([-a-z0-9]*[a-z0-9])?(\.[a-z0-9]([-a-z0-9]*[a-z0-9])?)*$
                    type: string
                    description: 'The Secret of the lake. Default: the workflow''s, or headrace-sql.'
                required:
                - table
                - to
                type: object
                description: Give a table the rows of an earlier version.
              probe:
                properties:
                  tables:
                    description: The tables to ask about.
                    items:
                      properties:
                        name:
                          description: As `schema.name`.
                          maxLength: 512
                          pattern: ^[^.]+(\.[^.]+)+$
                          type: string
                        partitions:
                          description: List its partitions, unless Headrace knows them.
                          type: boolean
                        freshnessColumn:
                          maxLength: 1024
                          minLength: 1
                          type: string
                          description: Report this column's maximum.
                        since:
                          description: Also report what has changed since each of these versions.
                          items:
                            maxLength: 100
                            type: string
                          maxItems: 1000
                          type: array
                        appends:
                          description: Report whether the rows that these versions added are still there.
                          items:
                            maxLength: 100
                            type: string
                          maxItems: 1000
                          type: array
                      required:
                      - name
                      type: object
                    maxItems: 5000
                    minItems: 1
                    type: array
                  connection:
                    maxLength: 253
                    pattern: ^[a-z0-9]([-a-z0-9]*[a-z0-9])?(\.[a-z0-9]([-a-z0-9]*[a-z0-9])?)*$
                    type: string
                    description: 'The Secret of the lake. Default: the workflow''s, or headrace-sql.'
                required:
                - tables
                type: object
                description: Ask a catalog for its tables' new versions.
              freshness:
                maxLength: 40
                pattern: ^([0-9]{1,7}(\.[0-9]{1,9})?[dhms]){1,4}$
                type: string
                description: Alert if the newest data in its table is older than this.
              freshnessColumn:
                maxLength: 1024
                minLength: 1
                type: string
                description: 'The date or time column whose maximum is the newest data. Default: the time of the last change.'
              podTemplate:
                properties:
                  resources:
                    properties:
                      requests:
                        description: What the scheduler sets aside, such as `cpu` and `memory`.
                        maxProperties: 16
                        type: object
                        additionalProperties:
                          pattern: ^[0-9]{1,15}(\.[0-9]{1,9})?(m|k|[MGTP]|[KMGTP]i)?$
                          x-kubernetes-int-or-string: true
                      limits:
                        description: The most that the container may use.
                        maxProperties: 16
                        type: object
                        additionalProperties:
                          pattern: ^[0-9]{1,15}(\.[0-9]{1,9})?(m|k|[MGTP]|[KMGTP]i)?$
                          x-kubernetes-int-or-string: true
                    type: object
                    description: Of the main container. Naming a resource replaces both its default request and its default limit.
                  env:
                    description: Environment variables.
                    items:
                      properties:
                        name:
                          description: The variable's name.
                          maxLength: 253
                          pattern: ^[ -<>-~]+$
                          type: string
                        value:
                          maxLength: 32000
                          type: string
                          description: 'Reaches the process as written: `$(NAME)` is not expanded.'
                        valueFrom:
                          properties:
                            secretKeyRef:
                              properties:
                                name:
                                  description: The name of an object in the same namespace.
                                  maxLength: 253
                                  pattern: ^[a-z0-9]([-a-z0-9]*[a-z0-9])?(\.[a-z0-9]([-a-z0-9]*[a-z0-9])?)*$
                                  type: string
                                optional:
                                  type: boolean
                                  description: Start the pod even if it is missing.
                                key:
                                  description: The key to read.
                                  maxLength: 1024
                                  minLength: 1
                                  type: string
                              required:
                              - name
                              - key
                              type: object
                              description: A key of a Secret.
                            configMapKeyRef:
                              properties:
                                name:
                                  description: The name of an object in the same namespace.
                                  maxLength: 253
                                  pattern: ^[a-z0-9]([-a-z0-9]*[a-z0-9])?(\.[a-z0-9]([-a-z0-9]*[a-z0-9])?)*$
                                  type: string
                                optional:
                                  type: boolean
                                  description: Start the pod even if it is missing.
                                key:
                                  description: The key to read.
                                  maxLength: 1024
                                  minLength: 1
                                  type: string
                              required:
                              - name
                              - key
                              type: object
                              description: A key of a ConfigMap.
                            fieldRef:
                              type: object
                              x-kubernetes-preserve-unknown-fields: true
                              description: A field of the pod.
                            resourceFieldRef:
                              type: object
                              x-kubernetes-preserve-unknown-fields: true
                              description: A request or limit of the container.
                          type: object
                          x-kubernetes-validations:
                          - message: set exactly one of secretKeyRef, configMapKeyRef, fieldRef, resourceFieldRef
                            rule: '(has(self.secretKeyRef) ? 1 : 0) + (has(self.configMapKeyRef) ? 1 : 0) + (has(self.fieldRef) ? 1 : 0) + (has(self.resourceFieldRef) ? 1 : 0) == 1'
                          description: Where to read the value.
                      required:
                      - name
                      type: object
                      x-kubernetes-validations:
                      - message: set at most one of value, valueFrom
                        rule: '(has(self.value) ? 1 : 0) + (has(self.valueFrom) ? 1 : 0) <= 1'
                    maxItems: 128
                    type: array
                  envFrom:
                    description: Secrets and ConfigMaps to read variables from.
                    items:
                      properties:
                        secretRef:
                          properties:
                            name:
                              description: The name of an object in the same namespace.
                              maxLength: 253
                              pattern: ^[a-z0-9]([-a-z0-9]*[a-z0-9])?(\.[a-z0-9]([-a-z0-9]*[a-z0-9])?)*$
                              type: string
                            optional:
                              type: boolean
                              description: Start the pod even if it is missing.
                          required:
                          - name
                          type: object
                          description: A Secret whose keys become variables.
                        configMapRef:
                          properties:
                            name:
                              description: The name of an object in the same namespace.
                              maxLength: 253
                              pattern: ^[a-z0-9]([-a-z0-9]*[a-z0-9])?(\.[a-z0-9]([-a-z0-9]*[a-z0-9])?)*$
                              type: string
                            optional:
                              type: boolean
                              description: Start the pod even if it is missing.
                          required:
                          - name
                          type: object
                          description: A ConfigMap whose keys become variables.
                        prefix:
                          maxLength: 253
                          pattern: ^[ -<>-~]+$
                          type: string
                          description: Put before each variable's name.
                      type: object
                      x-kubernetes-validations:
                      - message: set exactly one of secretRef, configMapRef
                        rule: '(has(self.secretRef) ? 1 : 0) + (has(self.configMapRef) ? 1 : 0) == 1'
                    maxItems: 16
                    type: array
                  volumes:
                    description: Volumes, of the kinds that the `restricted` Pod Security Standard allows.
                    items:
                      properties:
                        name:
                          description: What `volumeMounts` calls it.
                          maxLength: 63
                          pattern: ^[a-z0-9]([-a-z0-9]*[a-z0-9])?$
                          type: string
                        configMap:
                          type: object
                          x-kubernetes-preserve-unknown-fields: true
                          description: As in a pod.
                        secret:
                          type: object
                          x-kubernetes-preserve-unknown-fields: true
                          description: As in a pod.
                        emptyDir:
                          type: object
                          x-kubernetes-preserve-unknown-fields: true
                          description: As in a pod.
                        persistentVolumeClaim:
                          type: object
                          x-kubernetes-preserve-unknown-fields: true
                          description: As in a pod.
                        ephemeral:
                          type: object
                          x-kubernetes-preserve-unknown-fields: true
                          description: As in a pod.
                        projected:
                          type: object
                          x-kubernetes-preserve-unknown-fields: true
                          description: As in a pod.
                        csi:
                          type: object
                          x-kubernetes-preserve-unknown-fields: true
                          description: As in a pod.
                      required:
                      - name
                      type: object
                      x-kubernetes-validations:
                      - message: set exactly one of configMap, secret, emptyDir, persistentVolumeClaim, ephemeral, projected, csi
                        rule: '(has(self.configMap) ? 1 : 0) + (has(self.secret) ? 1 : 0) + (has(self.emptyDir) ? 1 : 0) + (has(self.persistentVolumeClaim) ? 1 : 0) + (has(self.ephemeral) ? 1 : 0) + (has(self.projected)
                          ? 1 : 0) + (has(self.csi) ? 1 : 0) == 1'
                    maxItems: 32
                    type: array
                  volumeMounts:
                    description: Where the volumes appear.
                    items:
                      properties:
                        name:
                          description: One of `volumes`.
                          maxLength: 63
                          pattern: ^[a-z0-9]([-a-z0-9]*[a-z0-9])?$
                          type: string
                        mountPath:
                          description: Where it appears in the container.
                          maxLength: 1024
                          minLength: 1
                          type: string
                        subPath:
                          maxLength: 1024
                          minLength: 1
                          type: string
                          description: Mount only this part of the volume.
                        readOnly:
                          type: boolean
                          description: Refuse writes.
                      required:
                      - name
                      - mountPath
                      type: object
                    maxItems: 32
                    type: array
                  nodeSelector:
                    description: Run only on nodes with these labels.
                    maxProperties: 64
                    type: object
                    additionalProperties:
                      maxLength: 63
                      pattern: ^([A-Za-z0-9]([-A-Za-z0-9_.]{0,61}[A-Za-z0-9])?)?$
                      type: string
                  tolerations:
                    description: As in a pod.
                    items:
                      type: object
                      x-kubernetes-preserve-unknown-fields: true
                    maxItems: 32
                    type: array
                  affinity:
                    type: object
                    x-kubernetes-preserve-unknown-fields: true
                    description: As in a pod.
                  topologySpreadConstraints:
                    description: As in a pod.
                    items:
                      type: object
                      x-kubernetes-preserve-unknown-fields: true
                    maxItems: 8
                    type: array
                  priorityClassName:
                    maxLength: 253
                    pattern: ^[a-z0-9]([-a-z0-9]*[a-z0-9])?(\.[a-z0-9]([-a-z0-9]*[a-z0-9])?)*$
                    type: string
                    description: As in a pod, except for the `system-` classes.
                  imagePullSecrets:
                    description: Secrets with registry credentials.
                    items:
                      properties:
                        name:
                          description: The name of an object in the same namespace.
                          maxLength: 253
                          pattern: ^[a-z0-9]([-a-z0-9]*[a-z0-9])?(\.[a-z0-9]([-a-z0-9]*[a-z0-9])?)*$
                          type: string
                      required:
                      - name
                      type: object
                    maxItems: 16
                    type: array
                  imagePullPolicy:
                    enum:
                    - Always
                    - IfNotPresent
                    - Never
                    type: string
                    description: Of the main container.
                  labels:
                    description: Labels for the pods.
                    maxProperties: 64
                    type: object
                    additionalProperties:
                      maxLength: 63
                      pattern: ^([A-Za-z0-9]([-A-Za-z0-9_.]{0,61}[A-Za-z0-9])?)?$
                      type: string
                  annotations:
                    description: Annotations for the pods.
                    maxProperties: 64
                    type: object
                    additionalProperties:
                      maxLength: 4096
                      type: string
                  securityContext:
                    properties:
                      runAsUser:
                        maximum: 2147483647
                        minimum: 1
                        type: integer
                        description: 'Default: 185, the user of Apache''s Spark images.'
                      runAsGroup:
                        minimum: 0
                        type: integer
                        description: 'Default: 185.'
                      fsGroup:
                        minimum: 0
                        type: integer
                        description: 'The group that owns volumes. Default: 185.'
                    type: object
                    description: The user and groups that the pods run as.
                  terminationGracePeriodSeconds:
                    maximum: 3600
                    minimum: 0
                    type: integer
                    description: 'How long a process has between SIGTERM and SIGKILL. Default: 30.'
                type: object
                description: For every pod, on top of the defaults.
              workflow:
                properties:
                  actions:
                    items:
                      properties:
                        spark:
                          properties:
                            fileUris:
                              items:
                                maxLength: 2048
                                pattern: ^((s3|gs|https)://[^/]+/.*[^/]|configmap://[a-z0-9.-]+/[-._a-zA-Z0-9]+(#.+)?|local:///.*[^/])$
                                type: string
                              maxItems: 100
                              type: array
                            archiveUris:
                              items:
                                maxLength: 2048
                                pattern: ^((s3|gs|https)://[^/]+/.*[^/]|configmap://[a-z0-9.-]+/[-._a-zA-Z0-9]+(#.+)?|local:///.*[^/])$
                                type: string
                              maxItems: 100
                              type: array
                            infrastructureSpec:
                              properties:
                                batch:
                                  properties:
                                    executorsCount:
                                      maximum: 100
                                      minimum: 2
                                      type: integer
                                    maxExecutorsCount:
                                      maximum: 1000
                                      minimum: 2
                                      type: integer
                                  type: object
                                  x-kubernetes-validations:
                                  - fieldPath: .maxExecutorsCount
                                    message: must be at least executorsCount
                                    rule: '!has(self.executorsCount) || !has(self.maxExecutorsCount) || self.maxExecutorsCount >= self.executorsCount'
                                containerImage:
                                  properties:
                                    image:
                                      maxLength: 512
                                      pattern: ^[A-Za-z0-9][-A-Za-z0-9._:/@]*$
                                      type: string
                                    javaJars:
                                      items:
                                        maxLength: 2048
                                        pattern: ^((s3|gs|https)://[^/]+/.*[^/]|configmap://[a-z0-9.-]+/[-._a-zA-Z0-9]+(#.+)?|local:///.*[^/])$
                                        type: string
                                      maxItems: 100
                                      type: array
                                    pythonPackages:
                                      items:
                                        maxLength: 1024
                                        minLength: 1
                                        type: string
                                      maxItems: 100
                                      type: array
                                    packages:
                                      items:
                                        maxLength: 512
                                        pattern: ^[^:,\s]+:[^:,\s]+:[^:,\s]+$
                                        type: string
                                      maxItems: 100
                                      type: array
                                    properties:
                                      type: object
                                      maxProperties: 256
                                      additionalProperties:
                                        maxLength: 32000
                                        type: string
                                  type: object
                                vpcNetwork:
                                  properties:
                                    networkTags:
                                      items:
                                        maxLength: 63
                                        pattern: ^[A-Za-z0-9]([-A-Za-z0-9_.]{0,61}[A-Za-z0-9])?$
                                        type: string
                                      maxItems: 64
                                      type: array
                                    network:
                                      maxLength: 317
                                      pattern: ^([a-z0-9]([-a-z0-9]*[a-z0-9])?/)?[a-z0-9]([-a-z0-9]*[a-z0-9])?(\.[a-z0-9]([-a-z0-9]*[a-z0-9])?)*$
                                      type: string
                                    subNetwork:
                                      maxLength: 317
                                      pattern: ^([a-z0-9]([-a-z0-9]*[a-z0-9])?/)?[a-z0-9]([-a-z0-9]*[a-z0-9])?(\.[a-z0-9]([-a-z0-9]*[a-z0-9])?)*$
                                      type: string
                                  type: object
                                  x-kubernetes-validations:
                                  - message: set at most one of network, subNetwork
                                    rule: '(has(self.network) ? 1 : 0) + (has(self.subNetwork) ? 1 : 0) <= 1'
                              type: object
                            reads:
                              items:
                                maxLength: 512
                                pattern: ^[^.]+(\.[^.]+)+$
                                type: string
                              maxItems: 100
                              type: array
                            writes:
                              items:
                                maxLength: 512
                                pattern: ^[^.]+(\.[^.]+)+$
                                type: string
                              maxItems: 100
                              type: array
                            driver:
                              properties:
                                resources:
                                  properties:
                                    requests:
                                      maxProperties: 16
                                      type: object
                                      additionalProperties:
                                        pattern: ^[0-9]{1,15}(\.[0-9]{1,9})?(m|k|[MGTP]|[KMGTP]i)?$
                                        x-kubernetes-int-or-string: true
                                    limits:
                                      maxProperties: 16
                                      type: object
                                      additionalProperties:
                                        pattern: ^[0-9]{1,15}(\.[0-9]{1,9})?(m|k|[MGTP]|[KMGTP]i)?$
                                        x-kubernetes-int-or-string: true
                                  type: object
                                env:
                                  items:
                                    properties:
                                      name:
                                        maxLength: 253
                                        pattern: ^[ -<>-~]+$
                                        type: string
                                      value:
                                        maxLength: 32000
                                        type: string
                                      valueFrom:
                                        properties:
                                          secretKeyRef:
                                            properties:
                                              name:
                                                maxLength: 253
                                                pattern: ^[a-z0-9]([-a-z0-9]*[a-z0-9])?(\.[a-z0-9]([-a-z0-9]*[a-z0-9])?)*$
                                                type: string
                                              optional:
                                                type: boolean
                                              key:
                                                maxLength: 1024
                                                minLength: 1
                                                type: string
                                            required:
                                            - name
                                            - key
                                            type: object
                                          configMapKeyRef:
                                            properties:
                                              name:
                                                maxLength: 253
                                                pattern: ^[a-z0-9]([-a-z0-9]*[a-z0-9])?(\.[a-z0-9]([-a-z0-9]*[a-z0-9])?)*$
                                                type: string
                                              optional:
                                                type: boolean
                                              key:
                                                maxLength: 1024
                                                minLength: 1
                                                type: string
                                            required:
                                            - name
                                            - key
                                            type: object
                                          fieldRef:
                                            type: object
                                            x-kubernetes-preserve-unknown-fields: true
                                          resourceFieldRef:
                                            type: object
                                            x-kubernetes-preserve-unknown-fields: true
                                        type: object
                                        x-kubernetes-validations:
                                        - message: set exactly one of secretKeyRef, configMapKeyRef, fieldRef, resourceFieldRef
                                          rule: '(has(self.secretKeyRef) ? 1 : 0) + (has(self.configMapKeyRef) ? 1 : 0) + (has(self.fieldRef) ? 1 : 0) + (has(self.resourceFieldRef) ? 1 : 0) == 1'
                                    required:
                                    - name
                                    type: object
                                    x-kubernetes-validations:
                                    - message: set at most one of value, valueFrom
                                      rule: '(has(self.value) ? 1 : 0) + (has(self.valueFrom) ? 1 : 0) <= 1'
                                  maxItems: 128
                                  type: array
                                envFrom:
                                  items:
                                    properties:
                                      secretRef:
                                        properties:
                                          name:
                                            maxLength: 253
                                            pattern: ^[a-z0-9]([-a-z0-9]*[a-z0-9])?(\.[a-z0-9]([-a-z0-9]*[a-z0-9])?)*$
                                            type: string
                                          optional:
                                            type: boolean
                                        required:
                                        - name
                                        type: object
                                      configMapRef:
                                        properties:
                                          name:
                                            maxLength: 253
                                            pattern: ^[a-z0-9]([-a-z0-9]*[a-z0-9])?(\.[a-z0-9]([-a-z0-9]*[a-z0-9])?)*$
                                            type: string
                                          optional:
                                            type: boolean
                                        required:
                                        - name
                                        type: object
                                      prefix:
                                        maxLength: 253
                                        pattern: ^[ -<>-~]+$
                                        type: string
                                    type: object
                                    x-kubernetes-validations:
                                    - message: set exactly one of secretRef, configMapRef
                                      rule: '(has(self.secretRef) ? 1 : 0) + (has(self.configMapRef) ? 1 : 0) == 1'
                                  maxItems: 16
                                  type: array
                                volumes:
                                  items:
                                    properties:
                                      name:
                                        maxLength: 63
                                        pattern: ^[a-z0-9]([-a-z0-9]*[a-z0-9])?$
                                        type: string
                                      configMap:
                                        type: object
                                        x-kubernetes-preserve-unknown-fields: true
                                      secret:
                                        type: object
                                        x-kubernetes-preserve-unknown-fields: true
                                      emptyDir:
                                        type: object
                                        x-kubernetes-preserve-unknown-fields: true
                                      persistentVolumeClaim:
                                        type: object
                                        x-kubernetes-preserve-unknown-fields: true
                                      ephemeral:
                                        type: object
                                        x-kubernetes-preserve-unknown-fields: true
                                      projected:
                                        type: object
                                        x-kubernetes-preserve-unknown-fields: true
                                      csi:
                                        type: object
                                        x-kubernetes-preserve-unknown-fields: true
                                    required:
                                    - name
                                    type: object
                                    x-kubernetes-validations:
                                    - message: set exactly one of configMap, secret, emptyDir, persistentVolumeClaim, ephemeral, projected, csi
                                      rule: '(has(self.configMap) ? 1 : 0) + (has(self.secret) ? 1 : 0) + (has(self.emptyDir) ? 1 : 0) + (has(self.persistentVolumeClaim) ? 1 : 0) + (has(self.ephemeral)
                                        ? 1 : 0) + (has(self.projected) ? 1 : 0) + (has(self.csi) ? 1 : 0) == 1'
                                  maxItems: 32
                                  type: array
                                volumeMounts:
                                  items:
                                    properties:
                                      name:
                                        maxLength: 63
                                        pattern: ^[a-z0-9]([-a-z0-9]*[a-z0-9])?$
                                        type: string
                                      mountPath:
                                        maxLength: 1024
                                        minLength: 1
                                        type: string
                                      subPath:
                                        maxLength: 1024
                                        minLength: 1
                                        type: string
                                      readOnly:
                                        type: boolean
                                    required:
                                    - name
                                    - mountPath
                                    type: object
                                  maxItems: 32
                                  type: array
                                nodeSelector:
                                  maxProperties: 64
                                  type: object
                                  additionalProperties:
                                    maxLength: 63
                                    pattern: ^([A-Za-z0-9]([-A-Za-z0-9_.]{0,61}[A-Za-z0-9])?)?$
                                    type: string
                                tolerations:
                                  items:
                                    type: object
                                    x-kubernetes-preserve-unknown-fields: true
                                  maxItems: 32
                                  type: array
                                affinity:
                                  type: object
                                  x-kubernetes-preserve-unknown-fields: true
                                topologySpreadConstraints:
                                  items:
                                    type: object
                                    x-kubernetes-preserve-unknown-fields: true
                                  maxItems: 8
                                  type: array
                                priorityClassName:
                                  maxLength: 253
                                  pattern: ^[a-z0-9]([-a-z0-9]*[a-z0-9])?(\.[a-z0-9]([-a-z0-9]*[a-z0-9])?)*$
                                  type: string
                                imagePullSecrets:
                                  items:
                                    properties:
                                      name:
                                        maxLength: 253
                                        pattern: ^[a-z0-9]([-a-z0-9]*[a-z0-9])?(\.[a-z0-9]([-a-z0-9]*[a-z0-9])?)*$
                                        type: string
                                    required:
                                    - name
                                    type: object
                                  maxItems: 16
                                  type: array
                                imagePullPolicy:
                                  enum:
                                  - Always
                                  - IfNotPresent
                                  - Never
                                  type: string
                                labels:
                                  maxProperties: 64
                                  type: object
                                  additionalProperties:
                                    maxLength: 63
                                    pattern: ^([A-Za-z0-9]([-A-Za-z0-9_.]{0,61}[A-Za-z0-9])?)?$
                                    type: string
                                annotations:
                                  maxProperties: 64
                                  type: object
                                  additionalProperties:
                                    maxLength: 4096
                                    type: string
                                securityContext:
                                  properties:
                                    runAsUser:
                                      maximum: 2147483647
                                      minimum: 1
                                      type: integer
                                    runAsGroup:
                                      minimum: 0
                                      type: integer
                                    fsGroup:
                                      minimum: 0
                                      type: integer
                                  type: object
                                terminationGracePeriodSeconds:
                                  maximum: 3600
                                  minimum: 0
                                  type: integer
                              type: object
                            executor:
                              properties:
                                resources:
                                  properties:
                                    requests:
                                      maxProperties: 16
                                      type: object
                                      additionalProperties:
                                        pattern: ^[0-9]{1,15}(\.[0-9]{1,9})?(m|k|[MGTP]|[KMGTP]i)?$
                                        x-kubernetes-int-or-string: true
                                    limits:
                                      maxProperties: 16
                                      type: object
                                      additionalProperties:
                                        pattern: ^[0-9]{1,15}(\.[0-9]{1,9})?(m|k|[MGTP]|[KMGTP]i)?$
                                        x-kubernetes-int-or-string: true
                                  type: object
                                env:
                                  items:
                                    properties:
                                      name:
                                        maxLength: 253
                                        pattern: ^[ -<>-~]+$
                                        type: string
                                      value:
                                        maxLength: 32000
                                        type: string
                                      valueFrom:
                                        properties:
                                          secretKeyRef:
                                            properties:
                                              name:
                                                maxLength: 253
                                                pattern: ^[a-z0-9]([-a-z0-9]*[a-z0-9])?(\.[a-z0-9]([-a-z0-9]*[a-z0-9])?)*$
                                                type: string
                                              optional:
                                                type: boolean
                                              key:
                                                maxLength: 1024
                                                minLength: 1
                                                type: string
                                            required:
                                            - name
                                            - key
                                            type: object
                                          configMapKeyRef:
                                            properties:
                                              name:
                                                maxLength: 253
                                                pattern: ^[a-z0-9]([-a-z0-9]*[a-z0-9])?(\.[a-z0-9]([-a-z0-9]*[a-z0-9])?)*$
                                                type: string
                                              optional:
                                                type: boolean
                                              key:
                                                maxLength: 1024
                                                minLength: 1
                                                type: string
                                            required:
                                            - name
                                            - key
                                            type: object
                                          fieldRef:
                                            type: object
                                            x-kubernetes-preserve-unknown-fields: true
                                          resourceFieldRef:
                                            type: object
                                            x-kubernetes-preserve-unknown-fields: true
                                        type: object
                                        x-kubernetes-validations:
                                        - message: set exactly one of secretKeyRef, configMapKeyRef, fieldRef, resourceFieldRef
                                          rule: '(has(self.secretKeyRef) ? 1 : 0) + (has(self.configMapKeyRef) ? 1 : 0) + (has(self.fieldRef) ? 1 : 0) + (has(self.resourceFieldRef) ? 1 : 0) == 1'
                                    required:
                                    - name
                                    type: object
                                    x-kubernetes-validations:
                                    - message: set at most one of value, valueFrom
                                      rule: '(has(self.value) ? 1 : 0) + (has(self.valueFrom) ? 1 : 0) <= 1'
                                  maxItems: 128
                                  type: array
                                envFrom:
                                  items:
                                    properties:
                                      secretRef:
                                        properties:
                                          name:
                                            maxLength: 253
                                            pattern: ^[a-z0-9]([-a-z0-9]*[a-z0-9])?(\.[a-z0-9]([-a-z0-9]*[a-z0-9])?)*$
                                            type: string
                                          optional:
                                            type: boolean
                                        required:
                                        - name
                                        type: object
                                      configMapRef:
                                        properties:
                                          name:
                                            maxLength: 253
                                            pattern: ^[a-z0-9]([-a-z0-9]*[a-z0-9])?(\.[a-z0-9]([-a-z0-9]*[a-z0-9])?)*$
                                            type: string
                                          optional:
                                            type: boolean
                                        required:
                                        - name
                                        type: object
                                      prefix:
                                        maxLength: 253
                                        pattern: ^[ -<>-~]+$
                                        type: string
                                    type: object
                                    x-kubernetes-validations:
                                    - message: set exactly one of secretRef, configMapRef
                                      rule: '(has(self.secretRef) ? 1 : 0) + (has(self.configMapRef) ? 1 : 0) == 1'
                                  maxItems: 16
                                  type: array
                                volumes:
                                  items:
                                    properties:
                                      name:
                                        maxLength: 63
                                        pattern: ^[a-z0-9]([-a-z0-9]*[a-z0-9])?$
                                        type: string
                                      configMap:
                                        type: object
                                        x-kubernetes-preserve-unknown-fields: true
                                      secret:
                                        type: object
                                        x-kubernetes-preserve-unknown-fields: true
                                      emptyDir:
                                        type: object
                                        x-kubernetes-preserve-unknown-fields: true
                                      persistentVolumeClaim:
                                        type: object
                                        x-kubernetes-preserve-unknown-fields: true
                                      ephemeral:
                                        type: object
                                        x-kubernetes-preserve-unknown-fields: true
                                      projected:
                                        type: object
                                        x-kubernetes-preserve-unknown-fields: true
                                      csi:
                                        type: object
                                        x-kubernetes-preserve-unknown-fields: true
                                    required:
                                    - name
                                    type: object
                                    x-kubernetes-validations:
                                    - message: set exactly one of configMap, secret, emptyDir, persistentVolumeClaim, ephemeral, projected, csi
                                      rule: '(has(self.configMap) ? 1 : 0) + (has(self.secret) ? 1 : 0) + (has(self.emptyDir) ? 1 : 0) + (has(self.persistentVolumeClaim) ? 1 : 0) + (has(self.ephemeral)
                                        ? 1 : 0) + (has(self.projected) ? 1 : 0) + (has(self.csi) ? 1 : 0) == 1'
                                  maxItems: 32
                                  type: array
                                volumeMounts:
                                  items:
                                    properties:
                                      name:
                                        maxLength: 63
                                        pattern: ^[a-z0-9]([-a-z0-9]*[a-z0-9])?$
                                        type: string
                                      mountPath:
                                        maxLength: 1024
                                        minLength: 1
                                        type: string
                                      subPath:
                                        maxLength: 1024
                                        minLength: 1
                                        type: string
                                      readOnly:
                                        type: boolean
                                    required:
                                    - name
                                    - mountPath
                                    type: object
                                  maxItems: 32
                                  type: array
                                nodeSelector:
                                  maxProperties: 64
                                  type: object
                                  additionalProperties:
                                    maxLength: 63
                                    pattern: ^([A-Za-z0-9]([-A-Za-z0-9_.]{0,61}[A-Za-z0-9])?)?$
                                    type: string
                                tolerations:
                                  items:
                                    type: object
                                    x-kubernetes-preserve-unknown-fields: true
                                  maxItems: 32
                                  type: array
                                affinity:
                                  type: object
                                  x-kubernetes-preserve-unknown-fields: true
                                topologySpreadConstraints:
                                  items:
                                    type: object
                                    x-kubernetes-preserve-unknown-fields: true
                                  maxItems: 8
                                  type: array
                                priorityClassName:
                                  maxLength: 253
                                  pattern: ^[a-z0-9]([-a-z0-9]*[a-z0-9])?(\.[a-z0-9]([-a-z0-9]*[a-z0-9])?)*$
                                  type: string
                                imagePullSecrets:
                                  items:
                                    properties:
                                      name:
                                        maxLength: 253
                                        pattern: ^[a-z0-9]([-a-z0-9]*[a-z0-9])?(\.[a-z0-9]([-a-z0-9]*[a-z0-9])?)*$
                                        type: string
                                    required:
                                    - name
                                    type: object
                                  maxItems: 16
                                  type: array
                                imagePullPolicy:
                                  enum:
                                  - Always
                                  - IfNotPresent
                                  - Never
                                  type: string
                                labels:
                                  maxProperties: 64
                                  type: object
                                  additionalProperties:
                                    maxLength: 63
                                    pattern: ^([A-Za-z0-9]([-A-Za-z0-9_.]{0,61}[A-Za-z0-9])?)?$
                                    type: string
                                annotations:
                                  maxProperties: 64
                                  type: object
                                  additionalProperties:
                                    maxLength: 4096
                                    type: string
                                securityContext:
                                  properties:
                                    runAsUser:
                                      maximum: 2147483647
                                      minimum: 1
                                      type: integer
                                    runAsGroup:
                                      minimum: 0
                                      type: integer
                                    fsGroup:
                                      minimum: 0
                                      type: integer
                                  type: object
                                terminationGracePeriodSeconds:
                                  maximum: 3600
                                  minimum: 0
                                  type: integer
                              type: object
                            warm:
                              type: boolean
                            mainJarFileUri:
                              maxLength: 2048
                              pattern: ^((s3|gs|https)://[^/]+/.*[^/]|configmap://[a-z0-9.-]+/[-._a-zA-Z0-9]+(#.+)?|local:///.*[^/])$
                              type: string
                            mainClass:
                              maxLength: 512
                              minLength: 1
                              type: string
                            pythonScriptFile:
                              maxLength: 2048
                              pattern: ^((s3|gs|https)://[^/]+/.*[^/]|configmap://[a-z0-9.-]+/[-._a-zA-Z0-9]+(#.+)?|local:///.*[^/])$
                              type: string
                            sqlScriptFile:
                              maxLength: 2048
                              pattern: ^((s3|gs|https)://[^/]+/.*[^/]|configmap://[a-z0-9.-]+/[-._a-zA-Z0-9]+(#.+)?|local:///.*[^/])$
                              type: string
                            sqlScript:
                              maxLength: 500000
                              minLength: 1
                              type: string
                            connection:
                              maxLength: 253
                              pattern: ^[a-z0-9]([-a-z0-9]*[a-z0-9])?(\.[a-z0-9]([-a-z0-9]*[a-z0-9])?)*$
                              type: string
                          type: object
                          x-kubernetes-validations:
                          - message: set exactly one of mainJarFileUri, mainClass, pythonScriptFile, sqlScriptFile, sqlScript
                            rule: '(has(self.mainJarFileUri) ? 1 : 0) + (has(self.mainClass) ? 1 : 0) + (has(self.pythonScriptFile) ? 1 : 0) + (has(self.sqlScriptFile) ? 1 : 0) + (has(self.sqlScript) ?
                              1 : 0) == 1'
                        notebook:
                          properties:
                            fileUris:
                              items:
                                maxLength: 2048
                                pattern: ^((s3|gs|https)://[^/]+/.*[^/]|configmap://[a-z0-9.-]+/[-._a-zA-Z0-9]+(#.+)?|local:///.*[^/])$
                                type: string
                              maxItems: 100
                              type: array
                            archiveUris:
                              items:
                                maxLength: 2048
                                pattern: ^((s3|gs|https)://[^/]+/.*[^/]|configmap://[a-z0-9.-]+/[-._a-zA-Z0-9]+(#.+)?|local:///.*[^/])$
                                type: string
                              maxItems: 100
                              type: array
                            infrastructureSpec:
                              properties:
                                batch:
                                  properties:
                                    executorsCount:
                                      maximum: 100
                                      minimum: 2
                                      type: integer
                                    maxExecutorsCount:
                                      maximum: 1000
                                      minimum: 2
                                      type: integer
                                  type: object
                                  x-kubernetes-validations:
                                  - fieldPath: .maxExecutorsCount
                                    message: must be at least executorsCount
                                    rule: '!has(self.executorsCount) || !has(self.maxExecutorsCount) || self.maxExecutorsCount >= self.executorsCount'
                                containerImage:
                                  properties:
                                    image:
                                      maxLength: 512
                                      pattern: ^[A-Za-z0-9][-A-Za-z0-9._:/@]*$
                                      type: string
                                    javaJars:
                                      items:
                                        maxLength: 2048
                                        pattern: ^((s3|gs|https)://[^/]+/.*[^/]|configmap://[a-z0-9.-]+/[-._a-zA-Z0-9]+(#.+)?|local:///.*[^/])$
                                        type: string
                                      maxItems: 100
                                      type: array
                                    pythonPackages:
                                      items:
                                        maxLength: 1024
                                        minLength: 1
                                        type: string
                                      maxItems: 100
                                      type: array
                                    packages:
                                      items:
                                        maxLength: 512
                                        pattern: ^[^:,\s]+:[^:,\s]+:[^:,\s]+$
                                        type: string
                                      maxItems: 100
                                      type: array
                                    properties:
                                      type: object
                                      maxProperties: 256
                                      additionalProperties:
                                        maxLength: 32000
                                        type: string
                                  type: object
                                vpcNetwork:
                                  properties:
                                    networkTags:
                                      items:
                                        maxLength: 63
                                        pattern: ^[A-Za-z0-9]([-A-Za-z0-9_.]{0,61}[A-Za-z0-9])?$
                                        type: string
                                      maxItems: 64
                                      type: array
                                    network:
                                      maxLength: 317
                                      pattern: ^([a-z0-9]([-a-z0-9]*[a-z0-9])?/)?[a-z0-9]([-a-z0-9]*[a-z0-9])?(\.[a-z0-9]([-a-z0-9]*[a-z0-9])?)*$
                                      type: string
                                    subNetwork:
                                      maxLength: 317
                                      pattern: ^([a-z0-9]([-a-z0-9]*[a-z0-9])?/)?[a-z0-9]([-a-z0-9]*[a-z0-9])?(\.[a-z0-9]([-a-z0-9]*[a-z0-9])?)*$
                                      type: string
                                  type: object
                                  x-kubernetes-validations:
                                  - message: set at most one of network, subNetwork
                                    rule: '(has(self.network) ? 1 : 0) + (has(self.subNetwork) ? 1 : 0) <= 1'
                              type: object
                            reads:
                              items:
                                maxLength: 512
                                pattern: ^[^.]+(\.[^.]+)+$
                                type: string
                              maxItems: 100
                              type: array
                            writes:
                              items:
                                maxLength: 512
                                pattern: ^[^.]+(\.[^.]+)+$
                                type: string
                              maxItems: 100
                              type: array
                            driver:
                              properties:
                                resources:
                                  properties:
                                    requests:
                                      maxProperties: 16
                                      type: object
                                      additionalProperties:
                                        pattern: ^[0-9]{1,15}(\.[0-9]{1,9})?(m|k|[MGTP]|[KMGTP]i)?$
                                        x-kubernetes-int-or-string: true
                                    limits:
                                      maxProperties: 16
                                      type: object
                                      additionalProperties:
                                        pattern: ^[0-9]{1,15}(\.[0-9]{1,9})?(m|k|[MGTP]|[KMGTP]i)?$
                                        x-kubernetes-int-or-string: true
                                  type: object
                                env:
                                  items:
                                    properties:
                                      name:
                                        maxLength: 253
                                        pattern: ^[ -<>-~]+$
                                        type: string
                                      value:
                                        maxLength: 32000
                                        type: string
                                      valueFrom:
                                        properties:
                                          secretKeyRef:
                                            properties:
                                              name:
                                                maxLength: 253
                                                pattern: ^[a-z0-9]([-a-z0-9]*[a-z0-9])?(\.[a-z0-9]([-a-z0-9]*[a-z0-9])?)*$
                                                type: string
                                              optional:
                                                type: boolean
                                              key:
                                                maxLength: 1024
                                                minLength: 1
                                                type: string
                                            required:
                                            - name
                                            - key
                                            type: object
                                          configMapKeyRef:
                                            properties:
                                              name:
                                                maxLength: 253
                                                pattern: ^[a-z0-9]([-a-z0-9]*[a-z0-9])?(\.[a-z0-9]([-a-z0-9]*[a-z0-9])?)*$
                                                type: string
                                              optional:
                                                type: boolean
                                              key:
                                                maxLength: 1024
                                                minLength: 1
                                                type: string
                                            required:
                                            - name
                                            - key
                                            type: object
                                          fieldRef:
                                            type: object
                                            x-kubernetes-preserve-unknown-fields: true
                                          resourceFieldRef:
                                            type: object
                                            x-kubernetes-preserve-unknown-fields: true
                                        type: object
                                        x-kubernetes-validations:
                                        - message: set exactly one of secretKeyRef, configMapKeyRef, fieldRef, resourceFieldRef
                                          rule: '(has(self.secretKeyRef) ? 1 : 0) + (has(self.configMapKeyRef) ? 1 : 0) + (has(self.fieldRef) ? 1 : 0) + (has(self.resourceFieldRef) ? 1 : 0) == 1'
                                    required:
                                    - name
                                    type: object
                                    x-kubernetes-validations:
                                    - message: set at most one of value, valueFrom
                                      rule: '(has(self.value) ? 1 : 0) + (has(self.valueFrom) ? 1 : 0) <= 1'
                                  maxItems: 128
                                  type: array
                                envFrom:
                                  items:
                                    properties:
                                      secretRef:
                                        properties:
                                          name:
                                            maxLength: 253
                                            pattern: ^[a-z0-9]([-a-z0-9]*[a-z0-9])?(\.[a-z0-9]([-a-z0-9]*[a-z0-9])?)*$
                                            type: string
                                          optional:
                                            type: boolean
                                        required:
                                        - name
                                        type: object
                                      configMapRef:
                                        properties:
                                          name:
                                            maxLength: 253
                                            pattern: ^[a-z0-9]([-a-z0-9]*[a-z0-9])?(\.[a-z0-9]([-a-z0-9]*[a-z0-9])?)*$
                                            type: string
                                          optional:
                                            type: boolean
                                        required:
                                        - name
                                        type: object
                                      prefix:
                                        maxLength: 253
                                        pattern: ^[ -<>-~]+$
                                        type: string
                                    type: object
                                    x-kubernetes-validations:
                                    - message: set exactly one of secretRef, configMapRef
                                      rule: '(has(self.secretRef) ? 1 : 0) + (has(self.configMapRef) ? 1 : 0) == 1'
                                  maxItems: 16
                                  type: array
                                volumes:
                                  items:
                                    properties:
                                      name:
                                        maxLength: 63
                                        pattern: ^[a-z0-9]([-a-z0-9]*[a-z0-9])?$
                                        type: string
                                      configMap:
                                        type: object
                                        x-kubernetes-preserve-unknown-fields: true
                                      secret:
                                        type: object
                                        x-kubernetes-preserve-unknown-fields: true
                                      emptyDir:
                                        type: object
                                        x-kubernetes-preserve-unknown-fields: true
                                      persistentVolumeClaim:
                                        type: object
                                        x-kubernetes-preserve-unknown-fields: true
                                      ephemeral:
                                        type: object
                                        x-kubernetes-preserve-unknown-fields: true
                                      projected:
                                        type: object
                                        x-kubernetes-preserve-unknown-fields: true
                                      csi:
                                        type: object
                                        x-kubernetes-preserve-unknown-fields: true
                                    required:
                                    - name
                                    type: object
                                    x-kubernetes-validations:
                                    - message: set exactly one of configMap, secret, emptyDir, persistentVolumeClaim, ephemeral, projected, csi
                                      rule: '(has(self.configMap) ? 1 : 0) + (has(self.secret) ? 1 : 0) + (has(self.emptyDir) ? 1 : 0) + (has(self.persistentVolumeClaim) ? 1 : 0) + (has(self.ephemeral)
                                        ? 1 : 0) + (has(self.projected) ? 1 : 0) + (has(self.csi) ? 1 : 0) == 1'
                                  maxItems: 32
                                  type: array
                                volumeMounts:
                                  items:
                                    properties:
                                      name:
                                        maxLength: 63
                                        pattern: ^[a-z0-9]([-a-z0-9]*[a-z0-9])?$
                                        type: string
                                      mountPath:
                                        maxLength: 1024
                                        minLength: 1
                                        type: string
                                      subPath:
                                        maxLength: 1024
                                        minLength: 1
                                        type: string
                                      readOnly:
                                        type: boolean
                                    required:
                                    - name
                                    - mountPath
                                    type: object
                                  maxItems: 32
                                  type: array
                                nodeSelector:
                                  maxProperties: 64
                                  type: object
                                  additionalProperties:
                                    maxLength: 63
                                    pattern: ^([A-Za-z0-9]([-A-Za-z0-9_.]{0,61}[A-Za-z0-9])?)?$
                                    type: string
                                tolerations:
                                  items:
                                    type: object
                                    x-kubernetes-preserve-unknown-fields: true
                                  maxItems: 32
                                  type: array
                                affinity:
                                  type: object
                                  x-kubernetes-preserve-unknown-fields: true
                                topologySpreadConstraints:
                                  items:
                                    type: object
                                    x-kubernetes-preserve-unknown-fields: true
                                  maxItems: 8
                                  type: array
                                priorityClassName:
                                  maxLength: 253
                                  pattern: ^[a-z0-9]([-a-z0-9]*[a-z0-9])?(\.[a-z0-9]([-a-z0-9]*[a-z0-9])?)*$
                                  type: string
                                imagePullSecrets:
                                  items:
                                    properties:
                                      name:
                                        maxLength: 253
                                        pattern: ^[a-z0-9]([-a-z0-9]*[a-z0-9])?(\.[a-z0-9]([-a-z0-9]*[a-z0-9])?)*$
                                        type: string
                                    required:
                                    - name
                                    type: object
                                  maxItems: 16
                                  type: array
                                imagePullPolicy:
                                  enum:
                                  - Always
                                  - IfNotPresent
                                  - Never
                                  type: string
                                labels:
                                  maxProperties: 64
                                  type: object
                                  additionalProperties:
                                    maxLength: 63
                                    pattern: ^([A-Za-z0-9]([-A-Za-z0-9_.]{0,61}[A-Za-z0-9])?)?$
                                    type: string
                                annotations:
                                  maxProperties: 64
                                  type: object
                                  additionalProperties:
                                    maxLength: 4096
                                    type: string
                                securityContext:
                                  properties:
                                    runAsUser:
                                      maximum: 2147483647
                                      minimum: 1
                                      type: integer
                                    runAsGroup:
                                      minimum: 0
                                      type: integer
                                    fsGroup:
                                      minimum: 0
                                      type: integer
                                  type: object
                                terminationGracePeriodSeconds:
                                  maximum: 3600
                                  minimum: 0
                                  type: integer
                              type: object
                            executor:
                              properties:
                                resources:
                                  properties:
                                    requests:
                                      maxProperties: 16
                                      type: object
                                      additionalProperties:
                                        pattern: ^[0-9]{1,15}(\.[0-9]{1,9})?(m|k|[MGTP]|[KMGTP]i)?$
                                        x-kubernetes-int-or-string: true
                                    limits:
                                      maxProperties: 16
                                      type: object
                                      additionalProperties:
                                        pattern: ^[0-9]{1,15}(\.[0-9]{1,9})?(m|k|[MGTP]|[KMGTP]i)?$
                                        x-kubernetes-int-or-string: true
                                  type: object
                                env:
                                  items:
                                    properties:
                                      name:
                                        maxLength: 253
                                        pattern: ^[ -<>-~]+$
                                        type: string
                                      value:
                                        maxLength: 32000
                                        type: string
                                      valueFrom:
                                        properties:
                                          secretKeyRef:
                                            properties:
                                              name:
                                                maxLength: 253
                                                pattern: ^[a-z0-9]([-a-z0-9]*[a-z0-9])?(\.[a-z0-9]([-a-z0-9]*[a-z0-9])?)*$
                                                type: string
                                              optional:
                                                type: boolean
                                              key:
                                                maxLength: 1024
                                                minLength: 1
                                                type: string
                                            required:
                                            - name
                                            - key
                                            type: object
                                          configMapKeyRef:
                                            properties:
                                              name:
                                                maxLength: 253
                                                pattern: ^[a-z0-9]([-a-z0-9]*[a-z0-9])?(\.[a-z0-9]([-a-z0-9]*[a-z0-9])?)*$
                                                type: string
                                              optional:
                                                type: boolean
                                              key:
                                                maxLength: 1024
                                                minLength: 1
                                                type: string
                                            required:
                                            - name
                                            - key
                                            type: object
                                          fieldRef:
                                            type: object
                                            x-kubernetes-preserve-unknown-fields: true
                                          resourceFieldRef:
                                            type: object
                                            x-kubernetes-preserve-unknown-fields: true
                                        type: object
                                        x-kubernetes-validations:
                                        - message: set exactly one of secretKeyRef, configMapKeyRef, fieldRef, resourceFieldRef
                                          rule: '(has(self.secretKeyRef) ? 1 : 0) + (has(self.configMapKeyRef) ? 1 : 0) + (has(self.fieldRef) ? 1 : 0) + (has(self.resourceFieldRef) ? 1 : 0) == 1'
                                    required:
                                    - name
                                    type: object
                                    x-kubernetes-validations:
                                    - message: set at most one of value, valueFrom
                                      rule: '(has(self.value) ? 1 : 0) + (has(self.valueFrom) ? 1 : 0) <= 1'
                                  maxItems: 128
                                  type: array
                                envFrom:
                                  items:
                                    properties:
                                      secretRef:
                                        properties:
                                          name:
                                            maxLength: 253
                                            pattern: ^[a-z0-9]([-a-z0-9]*[a-z0-9])?(\.[a-z0-9]([-a-z0-9]*[a-z0-9])?)*$
                                            type: string
                                          optional:
                                            type: boolean
                                        required:
                                        - name
                                        type: object
                                      configMapRef:
                                        properties:
                                          name:
                                            maxLength: 253
                                            pattern: ^[a-z0-9]([-a-z0-9]*[a-z0-9])?(\.[a-z0-9]([-a-z0-9]*[a-z0-9])?)*$
                                            type: string
                                          optional:
                                            type: boolean
                                        required:
                                        - name
                                        type: object
                                      prefix:
                                        maxLength: 253
                                        pattern: ^[ -<>-~]+$
                                        type: string
                                    type: object
                                    x-kubernetes-validations:
                                    - message: set exactly one of secretRef, configMapRef
                                      rule: '(has(self.secretRef) ? 1 : 0) + (has(self.configMapRef) ? 1 : 0) == 1'
                                  maxItems: 16
                                  type: array
                                volumes:
                                  items:
                                    properties:
                                      name:
                                        maxLength: 63
                                        pattern: ^[a-z0-9]([-a-z0-9]*[a-z0-9])?$
                                        type: string
                                      configMap:
                                        type: object
                                        x-kubernetes-preserve-unknown-fields: true
                                      secret:
                                        type: object
                                        x-kubernetes-preserve-unknown-fields: true
                                      emptyDir:
                                        type: object
                                        x-kubernetes-preserve-unknown-fields: true
                                      persistentVolumeClaim:
                                        type: object
                                        x-kubernetes-preserve-unknown-fields: true
                                      ephemeral:
                                        type: object
                                        x-kubernetes-preserve-unknown-fields: true
                                      projected:
                                        type: object
                                        x-kubernetes-preserve-unknown-fields: true
                                      csi:
                                        type: object
                                        x-kubernetes-preserve-unknown-fields: true
                                    required:
                                    - name
                                    type: object
                                    x-kubernetes-validations:
                                    - message: set exactly one of configMap, secret, emptyDir, persistentVolumeClaim, ephemeral, projected, csi
                                      rule: '(has(self.configMap) ? 1 : 0) + (has(self.secret) ? 1 : 0) + (has(self.emptyDir) ? 1 : 0) + (has(self.persistentVolumeClaim) ? 1 : 0) + (has(self.ephemeral)
                                        ? 1 : 0) + (has(self.projected) ? 1 : 0) + (has(self.csi) ? 1 : 0) == 1'
                                  maxItems: 32
                                  type: array
                                volumeMounts:
                                  items:
                                    properties:
                                      name:
                                        maxLength: 63
                                        pattern: ^[a-z0-9]([-a-z0-9]*[a-z0-9])?$
                                        type: string
                                      mountPath:
                                        maxLength: 1024
                                        minLength: 1
                                        type: string
                                      subPath:
                                        maxLength: 1024
                                        minLength: 1
                                        type: string
                                      readOnly:
                                        type: boolean
                                    required:
                                    - name
                                    - mountPath
                                    type: object
                                  maxItems: 32
                                  type: array
                                nodeSelector:
                                  maxProperties: 64
                                  type: object
                                  additionalProperties:
                                    maxLength: 63
                                    pattern: ^([A-Za-z0-9]([-A-Za-z0-9_.]{0,61}[A-Za-z0-9])?)?$
                                    type: string
                                tolerations:
                                  items:
                                    type: object
                                    x-kubernetes-preserve-unknown-fields: true
                                  maxItems: 32
                                  type: array
                                affinity:
                                  type: object
                                  x-kubernetes-preserve-unknown-fields: true
                                topologySpreadConstraints:
                                  items:
                                    type: object
                                    x-kubernetes-preserve-unknown-fields: true
                                  maxItems: 8
                                  type: array
                                priorityClassName:
                                  maxLength: 253
                                  pattern: ^[a-z0-9]([-a-z0-9]*[a-z0-9])?(\.[a-z0-9]([-a-z0-9]*[a-z0-9])?)*$
                                  type: string
                                imagePullSecrets:
                                  items:
                                    properties:
                                      name:
                                        maxLength: 253
                                        pattern: ^[a-z0-9]([-a-z0-9]*[a-z0-9])?(\.[a-z0-9]([-a-z0-9]*[a-z0-9])?)*$
                                        type: string
                                    required:
                                    - name
                                    type: object
                                  maxItems: 16
                                  type: array
                                imagePullPolicy:
                                  enum:
                                  - Always
                                  - IfNotPresent
                                  - Never
                                  type: string
                                labels:
                                  maxProperties: 64
                                  type: object
                                  additionalProperties:
                                    maxLength: 63
                                    pattern: ^([A-Za-z0-9]([-A-Za-z0-9_.]{0,61}[A-Za-z0-9])?)?$
                                    type: string
                                annotations:
                                  maxProperties: 64
                                  type: object
                                  additionalProperties:
                                    maxLength: 4096
                                    type: string
                                securityContext:
                                  properties:
                                    runAsUser:
                                      maximum: 2147483647
                                      minimum: 1
                                      type: integer
                                    runAsGroup:
                                      minimum: 0
                                      type: integer
                                    fsGroup:
                                      minimum: 0
                                      type: integer
                                  type: object
                                terminationGracePeriodSeconds:
                                  maximum: 3600
                                  minimum: 0
                                  type: integer
                              type: object
                            warm:
                              type: boolean
                            notebook:
                              maxLength: 2048
                              pattern: ^((s3|gs|https)://[^/]+/.*[^/]|configmap://[a-z0-9.-]+/[-._a-zA-Z0-9]+(#.+)?|local:///.*[^/])$
                              type: string
                            contents:
                              maxLength: 500000
                              minLength: 1
                              type: string
                            outputUri:
                              maxLength: 1024
                              pattern: ^(s3|gs)://[^/]+(/.*)?$
                              type: string
                            connection:
                              maxLength: 253
                              pattern: ^[a-z0-9]([-a-z0-9]*[a-z0-9])?(\.[a-z0-9]([-a-z0-9]*[a-z0-9])?)*$
                              type: string
                          type: object
                          x-kubernetes-validations:
                          - message: set exactly one of notebook, contents
                            rule: '(has(self.notebook) ? 1 : 0) + (has(self.contents) ? 1 : 0) == 1'
                        container:
                          properties:
                            fileUris:
                              items:
                                maxLength: 2048
                                pattern: ^((s3|gs|https)://[^/]+/.*[^/]|configmap://[a-z0-9.-]+/[-._a-zA-Z0-9]+(#.+)?|local:///.*[^/])$
                                type: string
                              maxItems: 100
                              type: array
                            archiveUris:
                              items:
                                maxLength: 2048
                                pattern: ^((s3|gs|https)://[^/]+/.*[^/]|configmap://[a-z0-9.-]+/[-._a-zA-Z0-9]+(#.+)?|local:///.*[^/])$
                                type: string
                              maxItems: 100
                              type: array
                            infrastructureSpec:
                              properties:
                                batch:
                                  properties:
                                    executorsCount:
                                      maximum: 100
                                      minimum: 2
                                      type: integer
                                    maxExecutorsCount:
                                      maximum: 1000
                                      minimum: 2
                                      type: integer
                                  type: object
                                  x-kubernetes-validations:
                                  - fieldPath: .maxExecutorsCount
                                    message: must be at least executorsCount
                                    rule: '!has(self.executorsCount) || !has(self.maxExecutorsCount) || self.maxExecutorsCount >= self.executorsCount'
                                containerImage:
                                  properties:
                                    image:
                                      maxLength: 512
                                      pattern: ^[A-Za-z0-9][-A-Za-z0-9._:/@]*$
                                      type: string
                                    javaJars:
                                      items:
                                        maxLength: 2048
                                        pattern: ^((s3|gs|https)://[^/]+/.*[^/]|configmap://[a-z0-9.-]+/[-._a-zA-Z0-9]+(#.+)?|local:///.*[^/])$
                                        type: string
                                      maxItems: 100
                                      type: array
                                    pythonPackages:
                                      items:
                                        maxLength: 1024
                                        minLength: 1
                                        type: string
                                      maxItems: 100
                                      type: array
                                    packages:
                                      items:
                                        maxLength: 512
                                        pattern: ^[^:,\s]+:[^:,\s]+:[^:,\s]+$
                                        type: string
                                      maxItems: 100
                                      type: array
                                    properties:
                                      type: object
                                      maxProperties: 256
                                      additionalProperties:
                                        maxLength: 32000
                                        type: string
                                  type: object
                                vpcNetwork:
                                  properties:
                                    networkTags:
                                      items:
                                        maxLength: 63
                                        pattern: ^[A-Za-z0-9]([-A-Za-z0-9_.]{0,61}[A-Za-z0-9])?$
                                        type: string
                                      maxItems: 64
                                      type: array
                                    network:
                                      maxLength: 317
                                      pattern: ^([a-z0-9]([-a-z0-9]*[a-z0-9])?/)?[a-z0-9]([-a-z0-9]*[a-z0-9])?(\.[a-z0-9]([-a-z0-9]*[a-z0-9])?)*$
                                      type: string
                                    subNetwork:
                                      maxLength: 317
                                      pattern: ^([a-z0-9]([-a-z0-9]*[a-z0-9])?/)?[a-z0-9]([-a-z0-9]*[a-z0-9])?(\.[a-z0-9]([-a-z0-9]*[a-z0-9])?)*$
                                      type: string
                                  type: object
                                  x-kubernetes-validations:
                                  - message: set at most one of network, subNetwork
                                    rule: '(has(self.network) ? 1 : 0) + (has(self.subNetwork) ? 1 : 0) <= 1'
                              type: object
                            reads:
                              items:
                                maxLength: 512
                                pattern: ^[^.]+(\.[^.]+)+$
                                type: string
                              maxItems: 100
                              type: array
                            writes:
                              items:
                                maxLength: 512
                                pattern: ^[^.]+(\.[^.]+)+$
                                type: string
                              maxItems: 100
                              type: array
                            image:
                              maxLength: 512
                              pattern: ^[A-Za-z0-9][-A-Za-z0-9._:/@]*$
                              type: string
                            command:
                              items:
                                maxLength: 32000
                                type: string
                              maxItems: 256
                              minItems: 1
                              type: array
                            args:
                              items:
                                maxLength: 32000
                                type: string
                              maxItems: 256
                              type: array
                            largeOutput:
                              type: boolean
                            measureUsage:
                              type: boolean
                            connection:
                              maxLength: 253
                              pattern: ^[a-z0-9]([-a-z0-9]*[a-z0-9])?(\.[a-z0-9]([-a-z0-9]*[a-z0-9])?)*$
                              type: string
                          type: object
                          x-kubernetes-validations:
                          - message: set command, or an image that has its own
                            rule: has(self.command) || has(self.image) || has(self.infrastructureSpec)
                        script:
                          properties:
                            fileUris:
                              items:
                                maxLength: 2048
                                pattern: ^((s3|gs|https)://[^/]+/.*[^/]|configmap://[a-z0-9.-]+/[-._a-zA-Z0-9]+(#.+)?|local:///.*[^/])$
                                type: string
                              maxItems: 100
                              type: array
                            archiveUris:
                              items:
                                maxLength: 2048
                                pattern: ^((s3|gs|https)://[^/]+/.*[^/]|configmap://[a-z0-9.-]+/[-._a-zA-Z0-9]+(#.+)?|local:///.*[^/])$
                                type: string
                              maxItems: 100
                              type: array
                            infrastructureSpec:
                              properties:
                                batch:
                                  properties:
                                    executorsCount:
                                      maximum: 100
                                      minimum: 2
                                      type: integer
                                    maxExecutorsCount:
                                      maximum: 1000
                                      minimum: 2
                                      type: integer
                                  type: object
                                  x-kubernetes-validations:
                                  - fieldPath: .maxExecutorsCount
                                    message: must be at least executorsCount
                                    rule: '!has(self.executorsCount) || !has(self.maxExecutorsCount) || self.maxExecutorsCount >= self.executorsCount'
                                containerImage:
                                  properties:
                                    image:
                                      maxLength: 512
                                      pattern: ^[A-Za-z0-9][-A-Za-z0-9._:/@]*$
                                      type: string
                                    javaJars:
                                      items:
                                        maxLength: 2048
                                        pattern: ^((s3|gs|https)://[^/]+/.*[^/]|configmap://[a-z0-9.-]+/[-._a-zA-Z0-9]+(#.+)?|local:///.*[^/])$
                                        type: string
                                      maxItems: 100
                                      type: array
                                    pythonPackages:
                                      items:
                                        maxLength: 1024
                                        minLength: 1
                                        type: string
                                      maxItems: 100
                                      type: array
                                    packages:
                                      items:
                                        maxLength: 512
                                        pattern: ^[^:,\s]+:[^:,\s]+:[^:,\s]+$
                                        type: string
                                      maxItems: 100
                                      type: array
                                    properties:
                                      type: object
                                      maxProperties: 256
                                      additionalProperties:
                                        maxLength: 32000
                                        type: string
                                  type: object
                                vpcNetwork:
                                  properties:
                                    networkTags:
                                      items:
                                        maxLength: 63
                                        pattern: ^[A-Za-z0-9]([-A-Za-z0-9_.]{0,61}[A-Za-z0-9])?$
                                        type: string
                                      maxItems: 64
                                      type: array
                                    network:
                                      maxLength: 317
                                      pattern: ^([a-z0-9]([-a-z0-9]*[a-z0-9])?/)?[a-z0-9]([-a-z0-9]*[a-z0-9])?(\.[a-z0-9]([-a-z0-9]*[a-z0-9])?)*$
                                      type: string
                                    subNetwork:
                                      maxLength: 317
                                      pattern: ^([a-z0-9]([-a-z0-9]*[a-z0-9])?/)?[a-z0-9]([-a-z0-9]*[a-z0-9])?(\.[a-z0-9]([-a-z0-9]*[a-z0-9])?)*$
                                      type: string
                                  type: object
                                  x-kubernetes-validations:
                                  - message: set at most one of network, subNetwork
                                    rule: '(has(self.network) ? 1 : 0) + (has(self.subNetwork) ? 1 : 0) <= 1'
                              type: object
                            reads:
                              items:
                                maxLength: 512
                                pattern: ^[^.]+(\.[^.]+)+$
                                type: string
                              maxItems: 100
                              type: array
                            writes:
                              items:
                                maxLength: 512
                                pattern: ^[^.]+(\.[^.]+)+$
                                type: string
                              maxItems: 100
                              type: array
                            uri:
                              maxLength: 2048
                              pattern: ^((s3|gs|https)://[^/]+/.*[^/]|configmap://[a-z0-9.-]+/[-._a-zA-Z0-9]+(#.+)?|local:///.*[^/])$
                              type: string
                            function:
                              maxLength: 512
                              pattern: ^[A-Za-z_][A-Za-z0-9_]*(\.[A-Za-z_][A-Za-z0-9_]*)+$
                              type: string
                            image:
                              maxLength: 512
                              pattern: ^[A-Za-z0-9][-A-Za-z0-9._:/@]*$
                              type: string
                            requirements:
                              items:
                                maxLength: 1024
                                minLength: 1
                                type: string
                              maxItems: 100
                              type: array
                            connection:
                              maxLength: 253
                              pattern: ^[a-z0-9]([-a-z0-9]*[a-z0-9])?(\.[a-z0-9]([-a-z0-9]*[a-z0-9])?)*$
                              type: string
                          required:
                          - uri
                          type: object
                        sql:
                          properties:
                            type:
                              enum:
                              - TABLE
                              - VIEW
                              - INCREMENTAL
                              - OPERATIONS
                              - ASSERTION
                              - QUERY
                              type: string
                            query:
                              maxLength: 1000000
                              minLength: 1
                              type: string
                            dialect:
                              enum:
                              - bigquery
                              - databricks
                              - duckdb
                              - postgres
                              - redshift
                              - snowflake
                              - spark
                              - trino
                              type: string
                            connection:
                              maxLength: 253
                              pattern: ^[a-z0-9]([-a-z0-9]*[a-z0-9])?(\.[a-z0-9]([-a-z0-9]*[a-z0-9])?)*$
                              type: string
                            preOperations:
                              items:
                                maxLength: 1000000
                                minLength: 1
                                type: string
                              maxItems: 100
                              type: array
                            postOperations:
                              items:
                                maxLength: 1000000
                                minLength: 1
                                type: string
                              maxItems: 100
                              type: array
                            incremental:
                              properties:
                                query:
                                  maxLength: 1000000
                                  minLength: 1
                                  type: string
                                preOperations:
                                  items:
                                    maxLength: 1000000
                                    minLength: 1
                                    type: string
                                  maxItems: 100
                                  type: array
                                postOperations:
                                  items:
                                    maxLength: 1000000
                                    minLength: 1
                                    type: string
                                  maxItems: 100
                                  type: array
                              type: object
                            uniqueKey:
                              items:
                                maxLength: 1024
                                minLength: 1
                                type: string
                              maxItems: 100
                              minItems: 1
                              type: array
                            strategy:
                              enum:
                              - MERGE
                              - DELETE_INSERT
                              - INSERT_OVERWRITE
                              - SCD2
                              type: string
                            updatedAt:
                              maxLength: 1024
                              minLength: 1
                              type: string
                            replaceWhere:
                              maxLength: 1000000
                              minLength: 1
                              type: string
                            mergeFilter:
                              maxLength: 1000000
                              minLength: 1
                              type: string
                            protected:
                              type: boolean
                            onSchemaChange:
                              enum:
                              - IGNORE
                              - FAIL
                              - EXTEND
                              - ACCUMULATE
                              - SYNCHRONIZE
                              type: string
                            checks:
                              properties:
                                columns:
                                  items:
                                    properties:
                                      name:
                                        maxLength: 1024
                                        minLength: 1
                                        type: string
                                      type:
                                        maxLength: 1024
                                        minLength: 1
                                        type: string
                                    required:
                                    - name
                                    - type
                                    type: object
                                  maxItems: 10000
                                  type: array
                                notNull:
                                  items:
                                    maxLength: 1024
                                    minLength: 1
                                    type: string
                                  maxItems: 10000
                                  type: array
                                unique:
                                  items:
                                    items:
                                      maxLength: 1024
                                      minLength: 1
                                      type: string
                                    maxItems: 100
                                    minItems: 1
                                    type: array
                                  maxItems: 100
                                  type: array
                                conditions:
                                  items:
                                    maxLength: 1024
                                    minLength: 1
                                    type: string
                                  maxItems: 1000
                                  type: array
                                minRows:
                                  maximum: 9007199254740992
                                  minimum: 1
                                  type: integer
                              type: object
                            partitionBy:
                              maxLength: 1024
                              minLength: 1
                              type: string
                            clusterBy:
                              items:
                                maxLength: 1024
                                minLength: 1
                                type: string
                              maxItems: 100
                              type: array
                            warnOnly:
                              type: boolean
                            keepView:
                              type: boolean
                            maxRows:
                              maximum: 100000
                              minimum: 1
                              type: integer
                            archiveUris:
                              items:
                                maxLength: 2048
                                pattern: ^((s3|gs|https)://[^/]+/.*[^/]|configmap://[a-z0-9.-]+/[-._a-zA-Z0-9]+(#.+)?|local:///.*[^/])$
                                type: string
                              maxItems: 100
                              type: array
                            origin:
                              maxLength: 1024
                              minLength: 1
                              type: string
                          required:
                          - type
                          - query
                          type: object
                          x-kubernetes-validations:
                          - message: 'incremental, uniqueKey, protected, onSchemaChange: only for type INCREMENTAL'
                            rule: self.type == 'INCREMENTAL' || !(has(self.incremental) || has(self.uniqueKey) || has(self.protected) || has(self.onSchemaChange))
                          - message: 'replaceWhere, strategy: only for type INCREMENTAL'
                            rule: self.type == 'INCREMENTAL' || !(has(self.replaceWhere) || has(self.strategy))
                          - message: 'warnOnly, keepView: only for type ASSERTION'
                            rule: self.type == 'ASSERTION' || !(has(self.warnOnly) || has(self.keepView))
                          - message: 'maxRows: only for type QUERY'
                            rule: self.type == 'QUERY' || !(has(self.maxRows))
                          - fieldPath: .mergeFilter
                            message: needs uniqueKey
                            rule: '!has(self.mergeFilter) || has(self.uniqueKey)'
                          - fieldPath: .strategy
                            message: needs uniqueKey
                            rule: '!has(self.strategy) || self.strategy == ''INSERT_OVERWRITE'' || has(self.uniqueKey)'
                          - fieldPath: .strategy
                            message: INSERT_OVERWRITE needs partitionBy, and takes no uniqueKey
                            rule: '!has(self.strategy) || self.strategy != ''INSERT_OVERWRITE'' || has(self.partitionBy) && !has(self.uniqueKey)'
                          - fieldPath: .strategy
                            message: SCD2 takes no mergeFilter
                            rule: '!has(self.strategy) || self.strategy != ''SCD2'' || !has(self.mergeFilter)'
                          - fieldPath: .updatedAt
                            message: only for strategy SCD2
                            rule: '!has(self.updatedAt) || has(self.strategy) && self.strategy == ''SCD2'''
                          - fieldPath: .replaceWhere
                            message: takes no uniqueKey or strategy; to keep a key unique, use checks.unique
                            rule: '!has(self.replaceWhere) || !has(self.uniqueKey) && !has(self.strategy)'
                          - fieldPath: .checks
                            message: only for TABLE and INCREMENTAL; a VIEW takes only columns
                            rule: '!has(self.checks) || self.type in [''TABLE'', ''INCREMENTAL''] || self.type == ''VIEW'' && !(has(self.checks.notNull) || has(self.checks.unique) || has(self.checks.conditions)
                              || has(self.checks.minRows))'
                        dataPreparation:
                          properties:
                            contentsSql:
                              properties:
                                query:
                                  maxLength: 1000000
                                  minLength: 1
                                  type: string
                                errorTable:
                                  properties:
                                    target:
                                      properties:
                                        name:
                                          maxLength: 1024
                                          minLength: 1
                                          type: string
                                        schema:
                                          maxLength: 1024
                                          minLength: 1
                                          type: string
                                        database:
                                          maxLength: 1024
                                          minLength: 1
                                          type: string
                                      required:
                                      - name
                                      type: object
                                    retentionDays:
                                      maximum: 100000
                                      minimum: 1
                                      type: integer
                                  required:
                                  - target
                                  type: object
                                loadConfig:
                                  properties:
                                    replace:
                                      properties: {}
                                      type: object
                                    append:
                                      properties: {}
                                      type: object
                                    maximum:
                                      properties:
                                        column:
                                          maxLength: 1024
                                          minLength: 1
                                          type: string
                                      required:
                                      - column
                                      type: object
                                    unique:
                                      properties:
                                        column:
                                          maxLength: 1024
                                          minLength: 1
                                          type: string
                                      required:
                                      - column
                                      type: object
                                  type: object
                                  x-kubernetes-validations:
                                  - message: set exactly one of replace, append, maximum, unique
                                    rule: '(has(self.replace) ? 1 : 0) + (has(self.append) ? 1 : 0) + (has(self.maximum) ? 1 : 0) + (has(self.unique) ? 1 : 0) == 1'
                              required:
                              - query
                              type: object
                            contentsYaml:
                              maxLength: 1000000
                              minLength: 1
                              type: string
                            connection:
                              maxLength: 253
                              pattern: ^[a-z0-9]([-a-z0-9]*[a-z0-9])?(\.[a-z0-9]([-a-z0-9]*[a-z0-9])?)*$
                              type: string
                          type: object
                          x-kubernetes-validations:
                          - message: set exactly one of contentsSql, contentsYaml
                            rule: '(has(self.contentsSql) ? 1 : 0) + (has(self.contentsYaml) ? 1 : 0) == 1'
                        dbt:
                          properties:
                            fileUris:
                              items:
                                maxLength: 2048
                                pattern: ^((s3|gs|https)://[^/]+/.*[^/]|configmap://[a-z0-9.-]+/[-._a-zA-Z0-9]+(#.+)?|local:///.*[^/])$
                                type: string
                              maxItems: 100
                              type: array
                            archiveUris:
                              items:
                                maxLength: 2048
                                pattern: ^((s3|gs|https)://[^/]+/.*[^/]|configmap://[a-z0-9.-]+/[-._a-zA-Z0-9]+(#.+)?|local:///.*[^/])$
                                type: string
                              maxItems: 100
                              type: array
                            infrastructureSpec:
                              properties:
                                batch:
                                  properties:
                                    executorsCount:
                                      maximum: 100
                                      minimum: 2
                                      type: integer
                                    maxExecutorsCount:
                                      maximum: 1000
                                      minimum: 2
                                      type: integer
                                  type: object
                                  x-kubernetes-validations:
                                  - fieldPath: .maxExecutorsCount
                                    message: must be at least executorsCount
                                    rule: '!has(self.executorsCount) || !has(self.maxExecutorsCount) || self.maxExecutorsCount >= self.executorsCount'
                                containerImage:
                                  properties:
                                    image:
                                      maxLength: 512
                                      pattern: ^[A-Za-z0-9][-A-Za-z0-9._:/@]*$
                                      type: string
                                    javaJars:
                                      items:
                                        maxLength: 2048
                                        pattern: ^((s3|gs|https)://[^/]+/.*[^/]|configmap://[a-z0-9.-]+/[-._a-zA-Z0-9]+(#.+)?|local:///.*[^/])$
                                        type: string
                                      maxItems: 100
                                      type: array
                                    pythonPackages:
                                      items:
                                        maxLength: 1024
                                        minLength: 1
                                        type: string
                                      maxItems: 100
                                      type: array
                                    packages:
                                      items:
                                        maxLength: 512
                                        pattern: ^[^:,\s]+:[^:,\s]+:[^:,\s]+$
                                        type: string
                                      maxItems: 100
                                      type: array
                                    properties:
                                      type: object
                                      maxProperties: 256
                                      additionalProperties:
                                        maxLength: 32000
                                        type: string
                                  type: object
                                vpcNetwork:
                                  properties:
                                    networkTags:
                                      items:
                                        maxLength: 63
                                        pattern: ^[A-Za-z0-9]([-A-Za-z0-9_.]{0,61}[A-Za-z0-9])?$
                                        type: string
                                      maxItems: 64
                                      type: array
                                    network:
                                      maxLength: 317
                                      pattern: ^([a-z0-9]([-a-z0-9]*[a-z0-9])?/)?[a-z0-9]([-a-z0-9]*[a-z0-9])?(\.[a-z0-9]([-a-z0-9]*[a-z0-9])?)*$
                                      type: string
                                    subNetwork:
                                      maxLength: 317
                                      pattern: ^([a-z0-9]([-a-z0-9]*[a-z0-9])?/)?[a-z0-9]([-a-z0-9]*[a-z0-9])?(\.[a-z0-9]([-a-z0-9]*[a-z0-9])?)*$
                                      type: string
                                  type: object
                                  x-kubernetes-validations:
                                  - message: set at most one of network, subNetwork
                                    rule: '(has(self.network) ? 1 : 0) + (has(self.subNetwork) ? 1 : 0) <= 1'
                              type: object
                            image:
                              maxLength: 512
                              pattern: ^[A-Za-z0-9][-A-Za-z0-9._:/@]*$
                              type: string
                            command:
                              enum:
                              - build
                              - run
                              - seed
                              - snapshot
                              - test
                              type: string
                            projectDir:
                              maxLength: 1024
                              minLength: 1
                              type: string
                            profilesDir:
                              maxLength: 1024
                              minLength: 1
                              type: string
                            target:
                              maxLength: 1024
                              minLength: 1
                              type: string
                            select:
                              items:
                                maxLength: 1024
                                minLength: 1
                                type: string
                              maxItems: 100
                              type: array
                            exclude:
                              items:
                                maxLength: 1024
                                minLength: 1
                                type: string
                              maxItems: 100
                              type: array
                            connection:
                              maxLength: 253
                              pattern: ^[a-z0-9]([-a-z0-9]*[a-z0-9])?(\.[a-z0-9]([-a-z0-9]*[a-z0-9])?)*$
                              type: string
                          type: object
                        maintenance:
                          properties:
                            tables:
                              items:
                                maxLength: 1024
                                minLength: 1
                                type: string
                              maxItems: 1000
                              minItems: 1
                              type: array
                            compact:
                              type: boolean
                            expireSnapshotsAfter:
                              maxLength: 40
                              pattern: ^([0-9]{1,7}(\.[0-9]{1,9})?[dhms]){1,4}$
                              type: string
                            removeOrphans:
                              type: boolean
                            connection:
                              maxLength: 253
                              pattern: ^[a-z0-9]([-a-z0-9]*[a-z0-9])?(\.[a-z0-9]([-a-z0-9]*[a-z0-9])?)*$
                              type: string
                          type: object
                          x-kubernetes-validations:
                          - message: needs compact, expireSnapshotsAfter or removeOrphans
                            rule: has(self.compact) && self.compact || has(self.expireSnapshotsAfter) || has(self.removeOrphans) && self.removeOrphans
                        rollback:
                          properties:
                            table:
                              maxLength: 512
                              pattern: ^[^.]+(\.[^.]+)+$
                              type: string
                            to:
                              maxLength: 100
                              type: string
                            connection:
                              maxLength: 253
                              pattern: ^[a-z0-9]([-a-z0-9]*[a-z0-9])?(\.[a-z0-9]([-a-z0-9]*[a-z0-9])?)*$
                              type: string
                          required:
                          - table
                          - to
                          type: object
                        probe:
                          properties:
                            tables:
                              items:
                                properties:
                                  name:
                                    maxLength: 512
                                    pattern: ^[^.]+(\.[^.]+)+$
                                    type: string
                                  partitions:
                                    type: boolean
                                  freshnessColumn:
                                    maxLength: 1024
                                    minLength: 1
                                    type: string
                                  since:
                                    items:
                                      maxLength: 100
                                      type: string
                                    maxItems: 1000
                                    type: array
                                  appends:
                                    items:
                                      maxLength: 100
                                      type: string
                                    maxItems: 1000
                                    type: array
                                required:
                                - name
                                type: object
                              maxItems: 5000
                              minItems: 1
                              type: array
                            connection:
                              maxLength: 253
                              pattern: ^[a-z0-9]([-a-z0-9]*[a-z0-9])?(\.[a-z0-9]([-a-z0-9]*[a-z0-9])?)*$
                              type: string
                          required:
                          - tables
                          type: object
                        freshness:
                          maxLength: 40
                          pattern: ^([0-9]{1,7}(\.[0-9]{1,9})?[dhms]){1,4}$
                          type: string
                        freshnessColumn:
                          maxLength: 1024
                          minLength: 1
                          type: string
                        podTemplate:
                          properties:
                            resources:
                              properties:
                                requests:
                                  maxProperties: 16
                                  type: object
                                  additionalProperties:
                                    pattern: ^[0-9]{1,15}(\.[0-9]{1,9})?(m|k|[MGTP]|[KMGTP]i)?$
                                    x-kubernetes-int-or-string: true
                                limits:
                                  maxProperties: 16
                                  type: object
                                  additionalProperties:
                                    pattern: ^[0-9]{1,15}(\.[0-9]{1,9})?(m|k|[MGTP]|[KMGTP]i)?$
                                    x-kubernetes-int-or-string: true
                              type: object
                            env:
                              items:
                                properties:
                                  name:
                                    maxLength: 253
                                    pattern: ^[ -<>-~]+$
                                    type: string
                                  value:
                                    maxLength: 32000
                                    type: string
                                  valueFrom:
                                    properties:
                                      secretKeyRef:
                                        properties:
                                          name:
                                            maxLength: 253
                                            pattern: ^[a-z0-9]([-a-z0-9]*[a-z0-9])?(\.[a-z0-9]([-a-z0-9]*[a-z0-9])?)*$
                                            type: string
                                          optional:
                                            type: boolean
                                          key:
                                            maxLength: 1024
                                            minLength: 1
                                            type: string
                                        required:
                                        - name
                                        - key
                                        type: object
                                      configMapKeyRef:
                                        properties:
                                          name:
                                            maxLength: 253
                                            pattern: ^[a-z0-9]([-a-z0-9]*[a-z0-9])?(\.[a-z0-9]([-a-z0-9]*[a-z0-9])?)*$
                                            type: string
                                          optional:
                                            type: boolean
                                          key:
                                            maxLength: 1024
                                            minLength: 1
                                            type: string
                                        required:
                                        - name
                                        - key
                                        type: object
                                      fieldRef:
                                        type: object
                                        x-kubernetes-preserve-unknown-fields: true
                                      resourceFieldRef:
                                        type: object
                                        x-kubernetes-preserve-unknown-fields: true
                                    type: object
                                    x-kubernetes-validations:
                                    - message: set exactly one of secretKeyRef, configMapKeyRef, fieldRef, resourceFieldRef
                                      rule: '(has(self.secretKeyRef) ? 1 : 0) + (has(self.configMapKeyRef) ? 1 : 0) + (has(self.fieldRef) ? 1 : 0) + (has(self.resourceFieldRef) ? 1 : 0) == 1'
                                required:
                                - name
                                type: object
                                x-kubernetes-validations:
                                - message: set at most one of value, valueFrom
                                  rule: '(has(self.value) ? 1 : 0) + (has(self.valueFrom) ? 1 : 0) <= 1'
                              maxItems: 128
                              type: array
                            envFrom:
                              items:
                                properties:
                                  secretRef:
                                    properties:
                                      name:
                                        maxLength: 253
                                        pattern: ^[a-z0-9]([-a-z0-9]*[a-z0-9])?(\.[a-z0-9]([-a-z0-9]*[a-z0-9])?)*$
                                        type: string
                                      optional:
                                        type: boolean
                                    required:
                                    - name
                                    type: object
                                  configMapRef:
                                    properties:
                                      name:
                                        maxLength: 253
                                        pattern: ^[a-z0-9]([-a-z0-9]*[a-z0-9])?(\.[a-z0-9]([-a-z0-9]*[a-z0-9])?)*$
                                        type: string
                                      optional:
                                        type: boolean
                                    required:
                                    - name
                                    type: object
                                  prefix:
                                    maxLength: 253
                                    pattern: ^[ -<>-~]+$
                                    type: string
                                type: object
                                x-kubernetes-validations:
                                - message: set exactly one of secretRef, configMapRef
                                  rule: '(has(self.secretRef) ? 1 : 0) + (has(self.configMapRef) ? 1 : 0) == 1'
                              maxItems: 16
                              type: array
                            volumes:
                              items:
                                properties:
                                  name:
                                    maxLength: 63
                                    pattern: ^[a-z0-9]([-a-z0-9]*[a-z0-9])?$
                                    type: string
                                  configMap:
                                    type: object
                                    x-kubernetes-preserve-unknown-fields: true
                                  secret:
                                    type: object
                                    x-kubernetes-preserve-unknown-fields: true
                                  emptyDir:
                                    type: object
                                    x-kubernetes-preserve-unknown-fields: true
                                  persistentVolumeClaim:
                                    type: object
                                    x-kubernetes-preserve-unknown-fields: true
                                  ephemeral:
                                    type: object
                                    x-kubernetes-preserve-unknown-fields: true
                                  projected:
                                    type: object
                                    x-kubernetes-preserve-unknown-fields: true
                                  csi:
                                    type: object
                                    x-kubernetes-preserve-unknown-fields: true
                                required:
                                - name
                                type: object
                                x-kubernetes-validations:
                                - message: set exactly one of configMap, secret, emptyDir, persistentVolumeClaim, ephemeral, projected, csi
                                  rule: '(has(self.configMap) ? 1 : 0) + (has(self.secret) ? 1 : 0) + (has(self.emptyDir) ? 1 : 0) + (has(self.persistentVolumeClaim) ? 1 : 0) + (has(self.ephemeral) ? 1
                                    : 0) + (has(self.projected) ? 1 : 0) + (has(self.csi) ? 1 : 0) == 1'
                              maxItems: 32
                              type: array
                            volumeMounts:
                              items:
                                properties:
                                  name:
                                    maxLength: 63
                                    pattern: ^[a-z0-9]([-a-z0-9]*[a-z0-9])?$
                                    type: string
                                  mountPath:
                                    maxLength: 1024
                                    minLength: 1
                                    type: string
                                  subPath:
                                    maxLength: 1024
                                    minLength: 1
                                    type: string
                                  readOnly:
                                    type: boolean
                                required:
                                - name
                                - mountPath
                                type: object
                              maxItems: 32
                              type: array
                            nodeSelector:
                              maxProperties: 64
                              type: object
                              additionalProperties:
                                maxLength: 63
                                pattern: ^([A-Za-z0-9]([-A-Za-z0-9_.]{0,61}[A-Za-z0-9])?)?$
                                type: string
                            tolerations:
                              items:
                                type: object
                                x-kubernetes-preserve-unknown-fields: true
                              maxItems: 32
                              type: array
                            affinity:
                              type: object
                              x-kubernetes-preserve-unknown-fields: true
                            topologySpreadConstraints:
                              items:
                                type: object
                                x-kubernetes-preserve-unknown-fields: true
                              maxItems: 8
                              type: array
                            priorityClassName:
                              maxLength: 253
                              pattern: ^[a-z0-9]([-a-z0-9]*[a-z0-9])?(\.[a-z0-9]([-a-z0-9]*[a-z0-9])?)*$
                              type: string
                            imagePullSecrets:
                              items:
                                properties:
                                  name:
                                    maxLength: 253
                                    pattern: ^[a-z0-9]([-a-z0-9]*[a-z0-9])?(\.[a-z0-9]([-a-z0-9]*[a-z0-9])?)*$
                                    type: string
                                required:
                                - name
                                type: object
                              maxItems: 16
                              type: array
                            imagePullPolicy:
                              enum:
                              - Always
                              - IfNotPresent
                              - Never
                              type: string
                            labels:
                              maxProperties: 64
                              type: object
                              additionalProperties:
                                maxLength: 63
                                pattern: ^([A-Za-z0-9]([-A-Za-z0-9_.]{0,61}[A-Za-z0-9])?)?$
                                type: string
                            annotations:
                              maxProperties: 64
                              type: object
                              additionalProperties:
                                maxLength: 4096
                                type: string
                            securityContext:
                              properties:
                                runAsUser:
                                  maximum: 2147483647
                                  minimum: 1
                                  type: integer
                                runAsGroup:
                                  minimum: 0
                                  type: integer
                                fsGroup:
                                  minimum: 0
                                  type: integer
                              type: object
                            terminationGracePeriodSeconds:
                              maximum: 3600
                              minimum: 0
                              type: integer
                          type: object
                        if:
                          x-kubernetes-preserve-unknown-fields: true
                        forEach:
                          x-kubernetes-preserve-unknown-fields: true
                        maxParallel:
                          maximum: 10000
                          minimum: 1
                          type: integer
                        parallel:
                          properties:
                            range:
                              properties:
                                start:
                                  maximum: 4503599627370496
                                  minimum: -4503599627370496
                                  type: integer
                                end:
                                  maximum: 4503599627370496
                                  minimum: -4503599627370496
                                  type: integer
                              required:
                              - end
                              type: object
                              x-kubernetes-validations:
                              - fieldPath: .end
                                message: must not be below start
                                rule: '!has(self.start) ? self.end >= 0 : self.end >= self.start'
                            files:
                              maxLength: 1024
                              pattern: ^(s3|gs)://[^/]+(/.*)?$
                              type: string
                            bytes:
                              maxLength: 1024
                              pattern: ^(s3|gs)://[^/]+(/.*)?$
                              type: string
                            workers:
                              maximum: 1000
                              minimum: 0
                              type: integer
                          type: object
                          x-kubernetes-validations:
                          - message: set exactly one of range, files, bytes
                            rule: '(has(self.range) ? 1 : 0) + (has(self.files) ? 1 : 0) + (has(self.bytes) ? 1 : 0) == 1'
                        input:
                          type: object
                          x-kubernetes-preserve-unknown-fields: true
                        continueOnError:
                          type: boolean
                        serviceAccount:
                          maxLength: 253
                          pattern: ^[a-z0-9]([-a-z0-9]*[a-z0-9])?(\.[a-z0-9]([-a-z0-9]*[a-z0-9])?)*$
                          type: string
                        infrastructureSpec:
                          properties:
                            batch:
                              properties:
                                executorsCount:
                                  maximum: 100
                                  minimum: 2
                                  type: integer
                                maxExecutorsCount:
                                  maximum: 1000
                                  minimum: 2
                                  type: integer
                              type: object
                              x-kubernetes-validations:
                              - fieldPath: .maxExecutorsCount
                                message: must be at least executorsCount
                                rule: '!has(self.executorsCount) || !has(self.maxExecutorsCount) || self.maxExecutorsCount >= self.executorsCount'
                            containerImage:
                              properties:
                                image:
                                  maxLength: 512
                                  pattern: ^[A-Za-z0-9][-A-Za-z0-9._:/@]*$
                                  type: string
                                javaJars:
                                  items:
                                    maxLength: 2048
                                    pattern: ^((s3|gs|https)://[^/]+/.*[^/]|configmap://[a-z0-9.-]+/[-._a-zA-Z0-9]+(#.+)?|local:///.*[^/])$
                                    type: string
                                  maxItems: 100
                                  type: array
                                pythonPackages:
                                  items:
                                    maxLength: 1024
                                    minLength: 1
                                    type: string
                                  maxItems: 100
                                  type: array
                                packages:
                                  items:
                                    maxLength: 512
                                    pattern: ^[^:,\s]+:[^:,\s]+:[^:,\s]+$
                                    type: string
                                  maxItems: 100
                                  type: array
                                properties:
                                  type: object
                                  maxProperties: 256
                                  additionalProperties:
                                    maxLength: 32000
                                    type: string
                              type: object
                            vpcNetwork:
                              properties:
                                networkTags:
                                  items:
                                    maxLength: 63
                                    pattern: ^[A-Za-z0-9]([-A-Za-z0-9_.]{0,61}[A-Za-z0-9])?$
                                    type: string
                                  maxItems: 64
                                  type: array
                                network:
                                  maxLength: 317
                                  pattern: ^([a-z0-9]([-a-z0-9]*[a-z0-9])?/)?[a-z0-9]([-a-z0-9]*[a-z0-9])?(\.[a-z0-9]([-a-z0-9]*[a-z0-9])?)*$
                                  type: string
                                subNetwork:
                                  maxLength: 317
                                  pattern: ^([a-z0-9]([-a-z0-9]*[a-z0-9])?/)?[a-z0-9]([-a-z0-9]*[a-z0-9])?(\.[a-z0-9]([-a-z0-9]*[a-z0-9])?)*$
                                  type: string
                              type: object
                              x-kubernetes-validations:
                              - message: set at most one of network, subNetwork
                                rule: '(has(self.network) ? 1 : 0) + (has(self.subNetwork) ? 1 : 0) <= 1'
                          type: object
                        retry:
                          properties:
                            maxRetries:
                              maximum: 1000
                              minimum: 0
                              type: integer
                            backoff:
                              maxLength: 40
                              pattern: ^([0-9]{1,7}(\.[0-9]{1,9})?[dhms]){1,4}$
                              type: string
                            behavior:
                              enum:
                              - ALWAYS
                              - OOM_ONLY
                              - NEVER
                              type: string
                            doubleMemory:
                              type: boolean
                          type: object
                        concurrencyPool:
                          maxLength: 63
                          pattern: ^[a-z0-9]([-a-z0-9]*[a-z0-9])?$
                          type: string
                        memory:
                          pattern: ^[0-9]{1,15}(\.[0-9]{1,9})?(m|k|[MGTP]|[KMGTP]i)?$
                          x-kubernetes-int-or-string: true
                        timeout:
                          maxLength: 40
                          pattern: ^([0-9]{1,7}(\.[0-9]{1,9})?[dhms]){1,4}$
                          type: string
                        target:
                          properties:
                            name:
                              maxLength: 1024
                              minLength: 1
                              type: string
                            schema:
                              maxLength: 1024
                              minLength: 1
                              type: string
                            database:
                              maxLength: 1024
                              minLength: 1
                              type: string
                          required:
                          - name
                          type: object
                        table:
                          properties:
                            name:
                              maxLength: 1024
                              minLength: 1
                              type: string
                            schema:
                              maxLength: 1024
                              minLength: 1
                              type: string
                            database:
                              maxLength: 1024
                              minLength: 1
                              type: string
                          required:
                          - name
                          type: object
                        canonicalTarget:
                          properties:
                            name:
                              maxLength: 1024
                              minLength: 1
                              type: string
                            schema:
                              maxLength: 1024
                              minLength: 1
                              type: string
                            database:
                              maxLength: 1024
                              minLength: 1
                              type: string
                          required:
                          - name
                          type: object
                        dependsOn:
                          items:
                            maxLength: 3074
                            minLength: 1
                            type: string
                          maxItems: 20000
                          type: array
                        tags:
                          items:
                            maxLength: 1024
                            minLength: 1
                            type: string
                          maxItems: 64
                          type: array
                        disabled:
                          type: boolean
                      required:
                      - target
                      type: object
                      x-kubernetes-validations:
                      - message: set exactly one of spark, notebook, container, script, sql, dataPreparation, dbt, maintenance, rollback, probe
                        rule: '(has(self.spark) ? 1 : 0) + (has(self.notebook) ? 1 : 0) + (has(self.container) ? 1 : 0) + (has(self.script) ? 1 : 0) + (has(self.sql) ? 1 : 0) + (has(self.dataPreparation)
                          ? 1 : 0) + (has(self.dbt) ? 1 : 0) + (has(self.maintenance) ? 1 : 0) + (has(self.rollback) ? 1 : 0) + (has(self.probe) ? 1 : 0) == 1'
                      - fieldPath: .parallel
                        message: only a script can be split
                        rule: '!has(self.parallel) || has(self.script)'
                    maxItems: 1000
                    minItems: 1
                    type: array
                  graphUri:
                    maxLength: 2048
                    pattern: ^((s3|gs|https)://[^/]+/.*[^/]|configmap://[a-z0-9.-]+/[-._a-zA-Z0-9]+(#.+)?|local:///.*[^/])$
                    type: string
                  graphDigest:
                    maxLength: 71
                    pattern: ^sha256:[0-9a-f]{64}$
                    type: string
                  declarations:
                    items:
                      properties:
                        name:
                          maxLength: 1024
                          minLength: 1
                          type: string
                        schema:
                          maxLength: 1024
                          minLength: 1
                          type: string
                        database:
                          maxLength: 1024
                          minLength: 1
                          type: string
                      required:
                      - name
                      type: object
                    maxItems: 20000
                    type: array
                  finally:
                    items:
                      properties:
                        spark:
                          properties:
                            fileUris:
                              items:
                                maxLength: 2048
                                pattern: ^((s3|gs|https)://[^/]+/.*[^/]|configmap://[a-z0-9.-]+/[-._a-zA-Z0-9]+(#.+)?|local:///.*[^/])$
                                type: string
                              maxItems: 100
                              type: array
                            archiveUris:
                              items:
                                maxLength: 2048
                                pattern: ^((s3|gs|https)://[^/]+/.*[^/]|configmap://[a-z0-9.-]+/[-._a-zA-Z0-9]+(#.+)?|local:///.*[^/])$
                                type: string
                              maxItems: 100
                              type: array
                            infrastructureSpec:
                              properties:
                                batch:
                                  properties:
                                    executorsCount:
                                      maximum: 100
                                      minimum: 2
                                      type: integer
                                    maxExecutorsCount:
                                      maximum: 1000
                                      minimum: 2
                                      type: integer
                                  type: object
                                  x-kubernetes-validations:
                                  - fieldPath: .maxExecutorsCount
                                    message: must be at least executorsCount
                                    rule: '!has(self.executorsCount) || !has(self.maxExecutorsCount) || self.maxExecutorsCount >= self.executorsCount'
                                containerImage:
                                  properties:
                                    image:
                                      maxLength: 512
                                      pattern: ^[A-Za-z0-9][-A-Za-z0-9._:/@]*$
                                      type: string
                                    javaJars:
                                      items:
                                        maxLength: 2048
                                        pattern: ^((s3|gs|https)://[^/]+/.*[^/]|configmap://[a-z0-9.-]+/[-._a-zA-Z0-9]+(#.+)?|local:///.*[^/])$
                                        type: string
                                      maxItems: 100
                                      type: array
                                    pythonPackages:
                                      items:
                                        maxLength: 1024
                                        minLength: 1
                                        type: string
                                      maxItems: 100
                                      type: array
                                    packages:
                                      items:
                                        maxLength: 512
                                        pattern: ^[^:,\s]+:[^:,\s]+:[^:,\s]+$
                                        type: string
                                      maxItems: 100
                                      type: array
                                    properties:
                                      type: object
                                      maxProperties: 256
                                      additionalProperties:
                                        maxLength: 32000
                                        type: string
                                  type: object
                                vpcNetwork:
                                  properties:
                                    networkTags:
                                      items:
                                        maxLength: 63
                                        pattern: ^[A-Za-z0-9]([-A-Za-z0-9_.]{0,61}[A-Za-z0-9])?$
                                        type: string
                                      maxItems: 64
                                      type: array
                                    network:
                                      maxLength: 317
                                      pattern: ^([a-z0-9]([-a-z0-9]*[a-z0-9])?/)?[a-z0-9]([-a-z0-9]*[a-z0-9])?(\.[a-z0-9]([-a-z0-9]*[a-z0-9])?)*$
                                      type: string
                                    subNetwork:
                                      maxLength: 317
                                      pattern: ^([a-z0-9]([-a-z0-9]*[a-z0-9])?/)?[a-z0-9]([-a-z0-9]*[a-z0-9])?(\.[a-z0-9]([-a-z0-9]*[a-z0-9])?)*$
                                      type: string
                                  type: object
                                  x-kubernetes-validations:
                                  - message: set at most one of network, subNetwork
                                    rule: '(has(self.network) ? 1 : 0) + (has(self.subNetwork) ? 1 : 0) <= 1'
                              type: object
                            reads:
                              items:
                                maxLength: 512
                                pattern: ^[^.]+(\.[^.]+)+$
                                type: string
                              maxItems: 100
                              type: array
                            writes:
                              items:
                                maxLength: 512
                                pattern: ^[^.]+(\.[^.]+)+$
                                type: string
                              maxItems: 100
                              type: array
                            driver:
                              properties:
                                resources:
                                  properties:
                                    requests:
                                      maxProperties: 16
                                      type: object
                                      additionalProperties:
                                        pattern: ^[0-9]{1,15}(\.[0-9]{1,9})?(m|k|[MGTP]|[KMGTP]i)?$
                                        x-kubernetes-int-or-string: true
                                    limits:
                                      maxProperties: 16
                                      type: object
                                      additionalProperties:
                                        pattern: ^[0-9]{1,15}(\.[0-9]{1,9})?(m|k|[MGTP]|[KMGTP]i)?$
                                        x-kubernetes-int-or-string: true
                                  type: object
                                env:
                                  items:
                                    properties:
                                      name:
                                        maxLength: 253
                                        pattern: ^[ -<>-~]+$
                                        type: string
                                      value:
                                        maxLength: 32000
                                        type: string
                                      valueFrom:
                                        properties:
                                          secretKeyRef:
                                            properties:
                                              name:
                                                maxLength: 253
                                                pattern: ^[a-z0-9]([-a-z0-9]*[a-z0-9])?(\.[a-z0-9]([-a-z0-9]*[a-z0-9])?)*$
                                                type: string
                                              optional:
                                                type: boolean
                                              key:
                                                maxLength: 1024
                                                minLength: 1
                                                type: string
                                            required:
                                            - name
                                            - key
                                            type: object
                                          configMapKeyRef:
                                            properties:
                                              name:
                                                maxLength: 253
                                                pattern: ^[a-z0-9]([-a-z0-9]*[a-z0-9])?(\.[a-z0-9]([-a-z0-9]*[a-z0-9])?)*$
                                                type: string
                                              optional:
                                                type: boolean
                                              key:
                                                maxLength: 1024
                                                minLength: 1
                                                type: string
                                            required:
                                            - name
                                            - key
                                            type: object
                                          fieldRef:
                                            type: object
                                            x-kubernetes-preserve-unknown-fields: true
                                          resourceFieldRef:
                                            type: object
                                            x-kubernetes-preserve-unknown-fields: true
                                        type: object
                                        x-kubernetes-validations:
                                        - message: set exactly one of secretKeyRef, configMapKeyRef, fieldRef, resourceFieldRef
                                          rule: '(has(self.secretKeyRef) ? 1 : 0) + (has(self.configMapKeyRef) ? 1 : 0) + (has(self.fieldRef) ? 1 : 0) + (has(self.resourceFieldRef) ? 1 : 0) == 1'
                                    required:
                                    - name
                                    type: object
                                    x-kubernetes-validations:
                                    - message: set at most one of value, valueFrom
                                      rule: '(has(self.value) ? 1 : 0) + (has(self.valueFrom) ? 1 : 0) <= 1'
                                  maxItems: 128
                                  type: array
                                envFrom:
                                  items:
                                    properties:
                                      secretRef:
                                        properties:
                                          name:
                                            maxLength: 253
                                            pattern: ^[a-z0-9]([-a-z0-9]*[a-z0-9])?(\.[a-z0-9]([-a-z0-9]*[a-z0-9])?)*$
                                            type: string
                                          optional:
                                            type: boolean
                                        required:
                                        - name
                                        type: object
                                      configMapRef:
                                        properties:
                                          name:
                                            maxLength: 253
                                            pattern: ^[a-z0-9]([-a-z0-9]*[a-z0-9])?(\.[a-z0-9]([-a-z0-9]*[a-z0-9])?)*$
                                            type: string
                                          optional:
                                            type: boolean
                                        required:
                                        - name
                                        type: object
                                      prefix:
                                        maxLength: 253
                                        pattern: ^[ -<>-~]+$
                                        type: string
                                    type: object
                                    x-kubernetes-validations:
                                    - message: set exactly one of secretRef, configMapRef
                                      rule: '(has(self.secretRef) ? 1 : 0) + (has(self.configMapRef) ? 1 : 0) == 1'
                                  maxItems: 16
                                  type: array
                                volumes:
                                  items:
                                    properties:
                                      name:
                                        maxLength: 63
                                        pattern: ^[a-z0-9]([-a-z0-9]*[a-z0-9])?$
                                        type: string
                                      configMap:
                                        type: object
                                        x-kubernetes-preserve-unknown-fields: true
                                      secret:
                                        type: object
                                        x-kubernetes-preserve-unknown-fields: true
                                      emptyDir:
                                        type: object
                                        x-kubernetes-preserve-unknown-fields: true
                                      persistentVolumeClaim:
                                        type: object
                                        x-kubernetes-preserve-unknown-fields: true
                                      ephemeral:
                                        type: object
                                        x-kubernetes-preserve-unknown-fields: true
                                      projected:
                                        type: object
                                        x-kubernetes-preserve-unknown-fields: true
                                      csi:
                                        type: object
                                        x-kubernetes-preserve-unknown-fields: true
                                    required:
                                    - name
                                    type: object
                                    x-kubernetes-validations:
                                    - message: set exactly one of configMap, secret, emptyDir, persistentVolumeClaim, ephemeral, projected, csi
                                      rule: '(has(self.configMap) ? 1 : 0) + (has(self.secret) ? 1 : 0) + (has(self.emptyDir) ? 1 : 0) + (has(self.persistentVolumeClaim) ? 1 : 0) + (has(self.ephemeral)
                                        ? 1 : 0) + (has(self.projected) ? 1 : 0) + (has(self.csi) ? 1 : 0) == 1'
                                  maxItems: 32
                                  type: array
                                volumeMounts:
                                  items:
                                    properties:
                                      name:
                                        maxLength: 63
                                        pattern: ^[a-z0-9]([-a-z0-9]*[a-z0-9])?$
                                        type: string
                                      mountPath:
                                        maxLength: 1024
                                        minLength: 1
                                        type: string
                                      subPath:
                                        maxLength: 1024
                                        minLength: 1
                                        type: string
                                      readOnly:
                                        type: boolean
                                    required:
                                    - name
                                    - mountPath
                                    type: object
                                  maxItems: 32
                                  type: array
                                nodeSelector:
                                  maxProperties: 64
                                  type: object
                                  additionalProperties:
                                    maxLength: 63
                                    pattern: ^([A-Za-z0-9]([-A-Za-z0-9_.]{0,61}[A-Za-z0-9])?)?$
                                    type: string
                                tolerations:
                                  items:
                                    type: object
                                    x-kubernetes-preserve-unknown-fields: true
                                  maxItems: 32
                                  type: array
                                affinity:
                                  type: object
                                  x-kubernetes-preserve-unknown-fields: true
                                topologySpreadConstraints:
                                  items:
                                    type: object
                                    x-kubernetes-preserve-unknown-fields: true
                                  maxItems: 8
                                  type: array
                                priorityClassName:
                                  maxLength: 253
                                  pattern: ^[a-z0-9]([-a-z0-9]*[a-z0-9])?(\.[a-z0-9]([-a-z0-9]*[a-z0-9])?)*$
                                  type: string
                                imagePullSecrets:
                                  items:
                                    properties:
                                      name:
                                        maxLength: 253
                                        pattern: ^[a-z0-9]([-a-z0-9]*[a-z0-9])?(\.[a-z0-9]([-a-z0-9]*[a-z0-9])?)*$
                                        type: string
                                    required:
                                    - name
                                    type: object
                                  maxItems: 16
                                  type: array
                                imagePullPolicy:
                                  enum:
                                  - Always
                                  - IfNotPresent
                                  - Never
                                  type: string
                                labels:
                                  maxProperties: 64
                                  type: object
                                  additionalProperties:
                                    maxLength: 63
                                    pattern: ^([A-Za-z0-9]([-A-Za-z0-9_.]{0,61}[A-Za-z0-9])?)?$
                                    type: string
                                annotations:
                                  maxProperties: 64
                                  type: object
                                  additionalProperties:
                                    maxLength: 4096
                                    type: string
                                securityContext:
                                  properties:
                                    runAsUser:
                                      maximum: 2147483647
                                      minimum: 1
                                      type: integer
                                    runAsGroup:
                                      minimum: 0
                                      type: integer
                                    fsGroup:
                                      minimum: 0
                                      type: integer
                                  type: object
                                terminationGracePeriodSeconds:
                                  maximum: 3600
                                  minimum: 0
                                  type: integer
                              type: object
                            executor:
                              properties:
                                resources:
                                  properties:
                                    requests:
                                      maxProperties: 16
                                      type: object
                                      additionalProperties:
                                        pattern: ^[0-9]{1,15}(\.[0-9]{1,9})?(m|k|[MGTP]|[KMGTP]i)?$
                                        x-kubernetes-int-or-string: true
                                    limits:
                                      maxProperties: 16
                                      type: object
                                      additionalProperties:
                                        pattern: ^[0-9]{1,15}(\.[0-9]{1,9})?(m|k|[MGTP]|[KMGTP]i)?$
                                        x-kubernetes-int-or-string: true
                                  type: object
                                env:
                                  items:
                                    properties:
                                      name:
                                        maxLength: 253
                                        pattern: ^[ -<>-~]+$
                                        type: string
                                      value:
                                        maxLength: 32000
                                        type: string
                                      valueFrom:
                                        properties:
                                          secretKeyRef:
                                            properties:
                                              name:
                                                maxLength: 253
                                                pattern: ^[a-z0-9]([-a-z0-9]*[a-z0-9])?(\.[a-z0-9]([-a-z0-9]*[a-z0-9])?)*$
                                                type: string
                                              optional:
                                                type: boolean
                                              key:
                                                maxLength: 1024
                                                minLength: 1
                                                type: string
                                            required:
                                            - name
                                            - key
                                            type: object
                                          configMapKeyRef:
                                            properties:
                                              name:
                                                maxLength: 253
                                                pattern: ^[a-z0-9]([-a-z0-9]*[a-z0-9])?(\.[a-z0-9]([-a-z0-9]*[a-z0-9])?)*$
                                                type: string
                                              optional:
                                                type: boolean
                                              key:
                                                maxLength: 1024
                                                minLength: 1
                                                type: string
                                            required:
                                            - name
                                            - key
                                            type: object
                                          fieldRef:
                                            type: object
                                            x-kubernetes-preserve-unknown-fields: true
                                          resourceFieldRef:
                                            type: object
                                            x-kubernetes-preserve-unknown-fields: true
                                        type: object
                                        x-kubernetes-validations:
                                        - message: set exactly one of secretKeyRef, configMapKeyRef, fieldRef, resourceFieldRef
                                          rule: '(has(self.secretKeyRef) ? 1 : 0) + (has(self.configMapKeyRef) ? 1 : 0) + (has(self.fieldRef) ? 1 : 0) + (has(self.resourceFieldRef) ? 1 : 0) == 1'
                                    required:
                                    - name
                                    type: object
                                    x-kubernetes-validations:
                                    - message: set at most one of value, valueFrom
                                      rule: '(has(self.value) ? 1 : 0) + (has(self.valueFrom) ? 1 : 0) <= 1'
                                  maxItems: 128
                                  type: array
                                envFrom:
                                  items:
                                    properties:
                                      secretRef:
                                        properties:
                                          name:
                                            maxLength: 253
                                            pattern: ^[a-z0-9]([-a-z0-9]*[a-z0-9])?(\.[a-z0-9]([-a-z0-9]*[a-z0-9])?)*$
                                            type: string
                                          optional:
                                            type: boolean
                                        required:
                                        - name
                                        type: object
                                      configMapRef:
                                        properties:
                                          name:
                                            maxLength: 253
                                            pattern: ^[a-z0-9]([-a-z0-9]*[a-z0-9])?(\.[a-z0-9]([-a-z0-9]*[a-z0-9])?)*$
                                            type: string
                                          optional:
                                            type: boolean
                                        required:
                                        - name
                                        type: object
                                      prefix:
                                        maxLength: 253
                                        pattern: ^[ -<>-~]+$
                                        type: string
                                    type: object
                                    x-kubernetes-validations:
                                    - message: set exactly one of secretRef, configMapRef
                                      rule: '(has(self.secretRef) ? 1 : 0) + (has(self.configMapRef) ? 1 : 0) == 1'
                                  maxItems: 16
                                  type: array
                                volumes:
                                  items:
                                    properties:
                                      name:
                                        maxLength: 63
                                        pattern: ^[a-z0-9]([-a-z0-9]*[a-z0-9])?$
                                        type: string
                                      configMap:
                                        type: object
                                        x-kubernetes-preserve-unknown-fields: true
                                      secret:
                                        type: object
                                        x-kubernetes-preserve-unknown-fields: true
                                      emptyDir:
                                        type: object
                                        x-kubernetes-preserve-unknown-fields: true
                                      persistentVolumeClaim:
                                        type: object
                                        x-kubernetes-preserve-unknown-fields: true
                                      ephemeral:
                                        type: object
                                        x-kubernetes-preserve-unknown-fields: true
                                      projected:
                                        type: object
                                        x-kubernetes-preserve-unknown-fields: true
                                      csi:
                                        type: object
                                        x-kubernetes-preserve-unknown-fields: true
                                    required:
                                    - name
                                    type: object
                                    x-kubernetes-validations:
                                    - message: set exactly one of configMap, secret, emptyDir, persistentVolumeClaim, ephemeral, projected, csi
                                      rule: '(has(self.configMap) ? 1 : 0) + (has(self.secret) ? 1 : 0) + (has(self.emptyDir) ? 1 : 0) + (has(self.persistentVolumeClaim) ? 1 : 0) + (has(self.ephemeral)
                                        ? 1 : 0) + (has(self.projected) ? 1 : 0) + (has(self.csi) ? 1 : 0) == 1'
                                  maxItems: 32
                                  type: array
                                volumeMounts:
                                  items:
                                    properties:
                                      name:
                                        maxLength: 63
                                        pattern: ^[a-z0-9]([-a-z0-9]*[a-z0-9])?$
                                        type: string
                                      mountPath:
                                        maxLength: 1024
                                        minLength: 1
                                        type: string
                                      subPath:
                                        maxLength: 1024
                                        minLength: 1
                                        type: string
                                      readOnly:
                                        type: boolean
                                    required:
                                    - name
                                    - mountPath
                                    type: object
                                  maxItems: 32
                                  type: array
                                nodeSelector:
                                  maxProperties: 64
                                  type: object
                                  additionalProperties:
                                    maxLength: 63
                                    pattern: ^([A-Za-z0-9]([-A-Za-z0-9_.]{0,61}[A-Za-z0-9])?)?$
                                    type: string
                                tolerations:
                                  items:
                                    type: object
                                    x-kubernetes-preserve-unknown-fields: true
                                  maxItems: 32
                                  type: array
                                affinity:
                                  type: object
                                  x-kubernetes-preserve-unknown-fields: true
                                topologySpreadConstraints:
                                  items:
                                    type: object
                                    x-kubernetes-preserve-unknown-fields: true
                                  maxItems: 8
                                  type: array
                                priorityClassName:
                                  maxLength: 253
                                  pattern: ^[a-z0-9]([-a-z0-9]*[a-z0-9])?(\.[a-z0-9]([-a-z0-9]*[a-z0-9])?)*$
                                  type: string
                                imagePullSecrets:
                                  items:
                                    properties:
                                      name:
                                        maxLength: 253
                                        pattern: ^[a-z0-9]([-a-z0-9]*[a-z0-9])?(\.[a-z0-9]([-a-z0-9]*[a-z0-9])?)*$
                                        type: string
                                    required:
                                    - name
                                    type: object
                                  maxItems: 16
                                  type: array
                                imagePullPolicy:
                                  enum:
                                  - Always
                                  - IfNotPresent
                                  - Never
                                  type: string
                                labels:
                                  maxProperties: 64
                                  type: object
                                  additionalProperties:
                                    maxLength: 63
                                    pattern: ^([A-Za-z0-9]([-A-Za-z0-9_.]{0,61}[A-Za-z0-9])?)?$
                                    type: string
                                annotations:
                                  maxProperties: 64
                                  type: object
                                  additionalProperties:
                                    maxLength: 4096
                                    type: string
                                securityContext:
                                  properties:
                                    runAsUser:
                                      maximum: 2147483647
                                      minimum: 1
                                      type: integer
                                    runAsGroup:
                                      minimum: 0
                                      type: integer
                                    fsGroup:
                                      minimum: 0
                                      type: integer
                                  type: object
                                terminationGracePeriodSeconds:
                                  maximum: 3600
                                  minimum: 0
                                  type: integer
                              type: object
                            warm:
                              type: boolean
                            mainJarFileUri:
                              maxLength: 2048
                              pattern: ^((s3|gs|https)://[^/]+/.*[^/]|configmap://[a-z0-9.-]+/[-._a-zA-Z0-9]+(#.+)?|local:///.*[^/])$
                              type: string
                            mainClass:
                              maxLength: 512
                              minLength: 1
                              type: string
                            pythonScriptFile:
                              maxLength: 2048
                              pattern: ^((s3|gs|https)://[^/]+/.*[^/]|configmap://[a-z0-9.-]+/[-._a-zA-Z0-9]+(#.+)?|local:///.*[^/])$
                              type: string
                            sqlScriptFile:
                              maxLength: 2048
                              pattern: ^((s3|gs|https)://[^/]+/.*[^/]|configmap://[a-z0-9.-]+/[-._a-zA-Z0-9]+(#.+)?|local:///.*[^/])$
                              type: string
                            sqlScript:
                              maxLength: 500000
                              minLength: 1
                              type: string
                            connection:
                              maxLength: 253
                              pattern: ^[a-z0-9]([-a-z0-9]*[a-z0-9])?(\.[a-z0-9]([-a-z0-9]*[a-z0-9])?)*$
                              type: string
                          type: object
                          x-kubernetes-validations:
                          - message: set exactly one of mainJarFileUri, mainClass, pythonScriptFile, sqlScriptFile, sqlScript
                            rule: '(has(self.mainJarFileUri) ? 1 : 0) + (has(self.mainClass) ? 1 : 0) + (has(self.pythonScriptFile) ? 1 : 0) + (has(self.sqlScriptFile) ? 1 : 0) + (has(self.sqlScript) ?
                              1 : 0) == 1'
                        notebook:
                          properties:
                            fileUris:
                              items:
                                maxLength: 2048
                                pattern: ^((s3|gs|https)://[^/]+/.*[^/]|configmap://[a-z0-9.-]+/[-._a-zA-Z0-9]+(#.+)?|local:///.*[^/])$
                                type: string
                              maxItems: 100
                              type: array
                            archiveUris:
                              items:
                                maxLength: 2048
                                pattern: ^((s3|gs|https)://[^/]+/.*[^/]|configmap://[a-z0-9.-]+/[-._a-zA-Z0-9]+(#.+)?|local:///.*[^/])$
                                type: string
                              maxItems: 100
                              type: array
                            infrastructureSpec:
                              properties:
                                batch:
                                  properties:
                                    executorsCount:
                                      maximum: 100
                                      minimum: 2
                                      type: integer
                                    maxExecutorsCount:
                                      maximum: 1000
                                      minimum: 2
                                      type: integer
                                  type: object
                                  x-kubernetes-validations:
                                  - fieldPath: .maxExecutorsCount
                                    message: must be at least executorsCount
                                    rule: '!has(self.executorsCount) || !has(self.maxExecutorsCount) || self.maxExecutorsCount >= self.executorsCount'
                                containerImage:
                                  properties:
                                    image:
                                      maxLength: 512
                                      pattern: ^[A-Za-z0-9][-A-Za-z0-9._:/@]*$
                                      type: string
                                    javaJars:
                                      items:
                                        maxLength: 2048
                                        pattern: ^((s3|gs|https)://[^/]+/.*[^/]|configmap://[a-z0-9.-]+/[-._a-zA-Z0-9]+(#.+)?|local:///.*[^/])$
                                        type: string
                                      maxItems: 100
                                      type: array
                                    pythonPackages:
                                      items:
                                        maxLength: 1024
                                        minLength: 1
                                        type: string
                                      maxItems: 100
                                      type: array
                                    packages:
                                      items:
                                        maxLength: 512
                                        pattern: ^[^:,\s]+:[^:,\s]+:[^:,\s]+$
                                        type: string
                                      maxItems: 100
                                      type: array
                                    properties:
                                      type: object
                                      maxProperties: 256
                                      additionalProperties:
                                        maxLength: 32000
                                        type: string
                                  type: object
                                vpcNetwork:
                                  properties:
                                    networkTags:
                                      items:
                                        maxLength: 63
                                        pattern: ^[A-Za-z0-9]([-A-Za-z0-9_.]{0,61}[A-Za-z0-9])?$
                                        type: string
                                      maxItems: 64
                                      type: array
                                    network:
                                      maxLength: 317
                                      pattern: ^([a-z0-9]([-a-z0-9]*[a-z0-9])?/)?[a-z0-9]([-a-z0-9]*[a-z0-9])?(\.[a-z0-9]([-a-z0-9]*[a-z0-9])?)*$
                                      type: string
                                    subNetwork:
                                      maxLength: 317
                                      pattern: ^([a-z0-9]([-a-z0-9]*[a-z0-9])?/)?[a-z0-9]([-a-z0-9]*[a-z0-9])?(\.[a-z0-9]([-a-z0-9]*[a-z0-9])?)*$
                                      type: string
                                  type: object
                                  x-kubernetes-validations:
                                  - message: set at most one of network, subNetwork
                                    rule: '(has(self.network) ? 1 : 0) + (has(self.subNetwork) ? 1 : 0) <= 1'
                              type: object
                            reads:
                              items:
                                maxLength: 512
                                pattern: ^[^.]+(\.[^.]+)+$
                                type: string
                              maxItems: 100
                              type: array
                            writes:
                              items:
                                maxLength: 512
                                pattern: ^[^.]+(\.[^.]+)+$
                                type: string
                              maxItems: 100
                              type: array
                            driver:
                              properties:
                                resources:
                                  properties:
                                    requests:
                                      maxProperties: 16
                                      type: object
                                      additionalProperties:
                                        pattern: ^[0-9]{1,15}(\.[0-9]{1,9})?(m|k|[MGTP]|[KMGTP]i)?$
                                        x-kubernetes-int-or-string: true
                                    limits:
                                      maxProperties: 16
                                      type: object
                                      additionalProperties:
                                        pattern: ^[0-9]{1,15}(\.[0-9]{1,9})?(m|k|[MGTP]|[KMGTP]i)?$
                                        x-kubernetes-int-or-string: true
                                  type: object
                                env:
                                  items:
                                    properties:
                                      name:
                                        maxLength: 253
                                        pattern: ^[ -<>-~]+$
                                        type: string
                                      value:
                                        maxLength: 32000
                                        type: string
                                      valueFrom:
                                        properties:
                                          secretKeyRef:
                                            properties:
                                              name:
                                                maxLength: 253
                                                pattern: ^[a-z0-9]([-a-z0-9]*[a-z0-9])?(\.[a-z0-9]([-a-z0-9]*[a-z0-9])?)*$
                                                type: string
                                              optional:
                                                type: boolean
                                              key:
                                                maxLength: 1024
                                                minLength: 1
                                                type: string
                                            required:
                                            - name
                                            - key
                                            type: object
                                          configMapKeyRef:
                                            properties:
                                              name:
                                                maxLength: 253
                                                pattern: ^[a-z0-9]([-a-z0-9]*[a-z0-9])?(\.[a-z0-9]([-a-z0-9]*[a-z0-9])?)*$
                                                type: string
                                              optional:
                                                type: boolean
                                              key:
                                                maxLength: 1024
                                                minLength: 1
                                                type: string
                                            required:
                                            - name
                                            - key
                                            type: object
                                          fieldRef:
                                            type: object
                                            x-kubernetes-preserve-unknown-fields: true
                                          resourceFieldRef:
                                            type: object
                                            x-kubernetes-preserve-unknown-fields: true
                                        type: object
                                        x-kubernetes-validations:
                                        - message: set exactly one of secretKeyRef, configMapKeyRef, fieldRef, resourceFieldRef
                                          rule: '(has(self.secretKeyRef) ? 1 : 0) + (has(self.configMapKeyRef) ? 1 : 0) + (has(self.fieldRef) ? 1 : 0) + (has(self.resourceFieldRef) ? 1 : 0) == 1'
                                    required:
                                    - name
                                    type: object
                                    x-kubernetes-validations:
                                    - message: set at most one of value, valueFrom
                                      rule: '(has(self.value) ? 1 : 0) + (has(self.valueFrom) ? 1 : 0) <= 1'
                                  maxItems: 128
                                  type: array
                                envFrom:
                                  items:
                                    properties:
                                      secretRef:
                                        properties:
                                          name:
                                            maxLength: 253
                                            pattern: ^[a-z0-9]([-a-z0-9]*[a-z0-9])?(\.[a-z0-9]([-a-z0-9]*[a-z0-9])?)*$
                                            type: string
                                          optional:
                                            type: boolean
                                        required:
                                        - name
                                        type: object
                                      configMapRef:
                                        properties:
                                          name:
                                            maxLength: 253
                                            pattern: ^[a-z0-9]([-a-z0-9]*[a-z0-9])?(\.[a-z0-9]([-a-z0-9]*[a-z0-9])?)*$
                                            type: string
                                          optional:
                                            type: boolean
                                        required:
                                        - name
                                        type: object
                                      prefix:
                                        maxLength: 253
                                        pattern: ^[ -<>-~]+$
                                        type: string
                                    type: object
                                    x-kubernetes-validations:
                                    - message: set exactly one of secretRef, configMapRef
                                      rule: '(has(self.secretRef) ? 1 : 0) + (has(self.configMapRef) ? 1 : 0) == 1'
                                  maxItems: 16
                                  type: array
                                volumes:
                                  items:
                                    properties:
                                      name:
                                        maxLength: 63
                                        pattern: ^[a-z0-9]([-a-z0-9]*[a-z0-9])?$
                                        type: string
                                      configMap:
                                        type: object
                                        x-kubernetes-preserve-unknown-fields: true
                                      secret:
                                        type: object
                                        x-kubernetes-preserve-unknown-fields: true
                                      emptyDir:
                                        type: object
                                        x-kubernetes-preserve-unknown-fields: true
                                      persistentVolumeClaim:
                                        type: object
                                        x-kubernetes-preserve-unknown-fields: true
                                      ephemeral:
                                        type: object
                                        x-kubernetes-preserve-unknown-fields: true
                                      projected:
                                        type: object
                                        x-kubernetes-preserve-unknown-fields: true
                                      csi:
                                        type: object
                                        x-kubernetes-preserve-unknown-fields: true
                                    required:
                                    - name
                                    type: object
                                    x-kubernetes-validations:
                                    - message: set exactly one of configMap, secret, emptyDir, persistentVolumeClaim, ephemeral, projected, csi
                                      rule: '(has(self.configMap) ? 1 : 0) + (has(self.secret) ? 1 : 0) + (has(self.emptyDir) ? 1 : 0) + (has(self.persistentVolumeClaim) ? 1 : 0) + (has(self.ephemeral)
                                        ? 1 : 0) + (has(self.projected) ? 1 : 0) + (has(self.csi) ? 1 : 0) == 1'
                                  maxItems: 32
                                  type: array
                                volumeMounts:
                                  items:
                                    properties:
                                      name:
                                        maxLength: 63
                                        pattern: ^[a-z0-9]([-a-z0-9]*[a-z0-9])?$
                                        type: string
                                      mountPath:
                                        maxLength: 1024
                                        minLength: 1
                                        type: string
                                      subPath:
                                        maxLength: 1024
                                        minLength: 1
                                        type: string
                                      readOnly:
                                        type: boolean
                                    required:
                                    - name
                                    - mountPath
                                    type: object
                                  maxItems: 32
                                  type: array
                                nodeSelector:
                                  maxProperties: 64
                                  type: object
                                  additionalProperties:
                                    maxLength: 63
                                    pattern: ^([A-Za-z0-9]([-A-Za-z0-9_.]{0,61}[A-Za-z0-9])?)?$
                                    type: string
                                tolerations:
                                  items:
                                    type: object
                                    x-kubernetes-preserve-unknown-fields: true
                                  maxItems: 32
                                  type: array
                                affinity:
                                  type: object
                                  x-kubernetes-preserve-unknown-fields: true
                                topologySpreadConstraints:
                                  items:
                                    type: object
                                    x-kubernetes-preserve-unknown-fields: true
                                  maxItems: 8
                                  type: array
                                priorityClassName:
                                  maxLength: 253
                                  pattern: ^[a-z0-9]([-a-z0-9]*[a-z0-9])?(\.[a-z0-9]([-a-z0-9]*[a-z0-9])?)*$
                                  type: string
                                imagePullSecrets:
                                  items:
                                    properties:
                                      name:
                                        maxLength: 253
                                        pattern: ^[a-z0-9]([-a-z0-9]*[a-z0-9])?(\.[a-z0-9]([-a-z0-9]*[a-z0-9])?)*$
                                        type: string
                                    required:
                                    - name
                                    type: object
                                  maxItems: 16
                                  type: array
                                imagePullPolicy:
                                  enum:
                                  - Always
                                  - IfNotPresent
                                  - Never
                                  type: string
                                labels:
                                  maxProperties: 64
                                  type: object
                                  additionalProperties:
                                    maxLength: 63
                                    pattern: ^([A-Za-z0-9]([-A-Za-z0-9_.]{0,61}[A-Za-z0-9])?)?$
                                    type: string
                                annotations:
                                  maxProperties: 64
                                  type: object
                                  additionalProperties:
                                    maxLength: 4096
                                    type: string
                                securityContext:
                                  properties:
                                    runAsUser:
                                      maximum: 2147483647
                                      minimum: 1
                                      type: integer
                                    runAsGroup:
                                      minimum: 0
                                      type: integer
                                    fsGroup:
                                      minimum: 0
                                      type: integer
                                  type: object
                                terminationGracePeriodSeconds:
                                  maximum: 3600
                                  minimum: 0
                                  type: integer
                              type: object
                            executor:
                              properties:
                                resources:
                                  properties:
                                    requests:
                                      maxProperties: 16
                                      type: object
                                      additionalProperties:
                                        pattern: ^[0-9]{1,15}(\.[0-9]{1,9})?(m|k|[MGTP]|[KMGTP]i)?$
                                        x-kubernetes-int-or-string: true
                                    limits:
                                      maxProperties: 16
                                      type: object
                                      additionalProperties:
                                        pattern: ^[0-9]{1,15}(\.[0-9]{1,9})?(m|k|[MGTP]|[KMGTP]i)?$
                                        x-kubernetes-int-or-string: true
                                  type: object
                                env:
                                  items:
                                    properties:
                                      name:
                                        maxLength: 253
                                        pattern: ^[ -<>-~]+$
                                        type: string
                                      value:
                                        maxLength: 32000
                                        type: string
                                      valueFrom:
                                        properties:
                                          secretKeyRef:
                                            properties:
                                              name:
                                                maxLength: 253
                                                pattern: ^[a-z0-9]([-a-z0-9]*[a-z0-9])?(\.[a-z0-9]([-a-z0-9]*[a-z0-9])?)*$
                                                type: string
                                              optional:
                                                type: boolean
                                              key:
                                                maxLength: 1024
                                                minLength: 1
                                                type: string
                                            required:
                                            - name
                                            - key
                                            type: object
                                          configMapKeyRef:
                                            properties:
                                              name:
                                                maxLength: 253
                                                pattern: ^[a-z0-9]([-a-z0-9]*[a-z0-9])?(\.[a-z0-9]([-a-z0-9]*[a-z0-9])?)*$
                                                type: string
                                              optional:
                                                type: boolean
                                              key:
                                                maxLength: 1024
                                                minLength: 1
                                                type: string
                                            required:
                                            - name
                                            - key
                                            type: object
                                          fieldRef:
                                            type: object
                                            x-kubernetes-preserve-unknown-fields: true
                                          resourceFieldRef:
                                            type: object
                                            x-kubernetes-preserve-unknown-fields: true
                                        type: object
                                        x-kubernetes-validations:
                                        - message: set exactly one of secretKeyRef, configMapKeyRef, fieldRef, resourceFieldRef
                                          rule: '(has(self.secretKeyRef) ? 1 : 0) + (has(self.configMapKeyRef) ? 1 : 0) + (has(self.fieldRef) ? 1 : 0) + (has(self.resourceFieldRef) ? 1 : 0) == 1'
                                    required:
                                    - name
                                    type: object
                                    x-kubernetes-validations:
                                    - message: set at most one of value, valueFrom
                                      rule: '(has(self.value) ? 1 : 0) + (has(self.valueFrom) ? 1 : 0) <= 1'
                                  maxItems: 128
                                  type: array
                                envFrom:
                                  items:
                                    properties:
                                      secretRef:
                                        properties:
                                          name:
                                            maxLength: 253
                                            pattern: ^[a-z0-9]([-a-z0-9]*[a-z0-9])?(\.[a-z0-9]([-a-z0-9]*[a-z0-9])?)*$
                                            type: string
                                          optional:
                                            type: boolean
                                        required:
                                        - name
                                        type: object
                                      configMapRef:
                                        properties:
                                          name:
                                            maxLength: 253
                                            pattern: ^[a-z0-9]([-a-z0-9]*[a-z0-9])?(\.[a-z0-9]([-a-z0-9]*[a-z0-9])?)*$
                                            type: string
                                          optional:
                                            type: boolean
                                        required:
                                        - name
                                        type: object
                                      prefix:
                                        maxLength: 253
                                        pattern: ^[ -<>-~]+$
                                        type: string
                                    type: object
                                    x-kubernetes-validations:
                                    - message: set exactly one of secretRef, configMapRef
                                      rule: '(has(self.secretRef) ? 1 : 0) + (has(self.configMapRef) ? 1 : 0) == 1'
                                  maxItems: 16
                                  type: array
                                volumes:
                                  items:
                                    properties:
                                      name:
                                        maxLength: 63
                                        pattern: ^[a-z0-9]([-a-z0-9]*[a-z0-9])?$
                                        type: string
                                      configMap:
                                        type: object
                                        x-kubernetes-preserve-unknown-fields: true
                                      secret:
                                        type: object
                                        x-kubernetes-preserve-unknown-fields: true
                                      emptyDir:
                                        type: object
                                        x-kubernetes-preserve-unknown-fields: true
                                      persistentVolumeClaim:
                                        type: object
                                        x-kubernetes-preserve-unknown-fields: true
                                      ephemeral:
                                        type: object
                                        x-kubernetes-preserve-unknown-fields: true
                                      projected:
                                        type: object
                                        x-kubernetes-preserve-unknown-fields: true
                                      csi:
                                        type: object
                                        x-kubernetes-preserve-unknown-fields: true
                                    required:
                                    - name
                                    type: object
                                    x-kubernetes-validations:
                                    - message: set exactly one of configMap, secret, emptyDir, persistentVolumeClaim, ephemeral, projected, csi
                                      rule: '(has(self.configMap) ? 1 : 0) + (has(self.secret) ? 1 : 0) + (has(self.emptyDir) ? 1 : 0) + (has(self.persistentVolumeClaim) ? 1 : 0) + (has(self.ephemeral)
                                        ? 1 : 0) + (has(self.projected) ? 1 : 0) + (has(self.csi) ? 1 : 0) == 1'
                                  maxItems: 32
                                  type: array
                                volumeMounts:
                                  items:
                                    properties:
                                      name:
                                        maxLength: 63
                                        pattern: ^[a-z0-9]([-a-z0-9]*[a-z0-9])?$
                                        type: string
                                      mountPath:
                                        maxLength: 1024
                                        minLength: 1
                                        type: string
                                      subPath:
                                        maxLength: 1024
                                        minLength: 1
                                        type: string
                                      readOnly:
                                        type: boolean
                                    required:
                                    - name
                                    - mountPath
                                    type: object
                                  maxItems: 32
                                  type: array
                                nodeSelector:
                                  maxProperties: 64
                                  type: object
                                  additionalProperties:
                                    maxLength: 63
                                    pattern: ^([A-Za-z0-9]([-A-Za-z0-9_.]{0,61}[A-Za-z0-9])?)?$
                                    type: string
                                tolerations:
                                  items:
                                    type: object
                                    x-kubernetes-preserve-unknown-fields: true
                                  maxItems: 32
                                  type: array
                                affinity:
                                  type: object
                                  x-kubernetes-preserve-unknown-fields: true
                                topologySpreadConstraints:
                                  items:
                                    type: object
                                    x-kubernetes-preserve-unknown-fields: true
                                  maxItems: 8
                                  type: array
                                priorityClassName:
                                  maxLength: 253
                                  pattern: ^[a-z0-9]([-a-z0-9]*[a-z0-9])?(\.[a-z0-9]([-a-z0-9]*[a-z0-9])?)*$
                                  type: string
                                imagePullSecrets:
                                  items:
                                    properties:
                                      name:
                                        maxLength: 253
                                        pattern: ^[a-z0-9]([-a-z0-9]*[a-z0-9])?(\.[a-z0-9]([-a-z0-9]*[a-z0-9])?)*$
                                        type: string
                                    required:
                                    - name
                                    type: object
                                  maxItems: 16
                                  type: array
                                imagePullPolicy:
                                  enum:
                                  - Always
                                  - IfNotPresent
                                  - Never
                                  type: string
                                labels:
                                  maxProperties: 64
                                  type: object
                                  additionalProperties:
                                    maxLength: 63
                                    pattern: ^([A-Za-z0-9]([-A-Za-z0-9_.]{0,61}[A-Za-z0-9])?)?$
                                    type: string
                                annotations:
                                  maxProperties: 64
                                  type: object
                                  additionalProperties:
                                    maxLength: 4096
                                    type: string
                                securityContext:
                                  properties:
                                    runAsUser:
                                      maximum: 2147483647
                                      minimum: 1
                                      type: integer
                                    runAsGroup:
                                      minimum: 0
                                      type: integer
                                    fsGroup:
                                      minimum: 0
                                      type: integer
                                  type: object
                                terminationGracePeriodSeconds:
                                  maximum: 3600
                                  minimum: 0
                                  type: integer
                              type: object
                            warm:
                              type: boolean
                            notebook:
                              maxLength: 2048
                              pattern: ^((s3|gs|https)://[^/]+/.*[^/]|configmap://[a-z0-9.-]+/[-._a-zA-Z0-9]+(#.+)?|local:///.*[^/])$
                              type: string
                            contents:
                              maxLength: 500000
                              minLength: 1
                              type: string
                            outputUri:
                              maxLength: 1024
                              pattern: ^(s3|gs)://[^/]+(/.*)?$
                              type: string
                            connection:
                              maxLength: 253
                              pattern: ^[a-z0-9]([-a-z0-9]*[a-z0-9])?(\.[a-z0-9]([-a-z0-9]*[a-z0-9])?)*$
                              type: string
                          type: object
                          x-kubernetes-validations:
                          - message: set exactly one of notebook, contents
                            rule: '(has(self.notebook) ? 1 : 0) + (has(self.contents) ? 1 : 0) == 1'
                        container:
                          properties:
                            fileUris:
                              items:
                                maxLength: 2048
                                pattern: ^((s3|gs|https)://[^/]+/.*[^/]|configmap://[a-z0-9.-]+/[-._a-zA-Z0-9]+(#.+)?|local:///.*[^/])$
                                type: string
                              maxItems: 100
                              type: array
                            archiveUris:
                              items:
                                maxLength: 2048
                                pattern: ^((s3|gs|https)://[^/]+/.*[^/]|configmap://[a-z0-9.-]+/[-._a-zA-Z0-9]+(#.+)?|local:///.*[^/])$
                                type: string
                              maxItems: 100
                              type: array
                            infrastructureSpec:
                              properties:
                                batch:
                                  properties:
                                    executorsCount:
                                      maximum: 100
                                      minimum: 2
                                      type: integer
                                    maxExecutorsCount:
                                      maximum: 1000
                                      minimum: 2
                                      type: integer
                                  type: object
                                  x-kubernetes-validations:
                                  - fieldPath: .maxExecutorsCount
                                    message: must be at least executorsCount
                                    rule: '!has(self.executorsCount) || !has(self.maxExecutorsCount) || self.maxExecutorsCount >= self.executorsCount'
                                containerImage:
                                  properties:
                                    image:
                                      maxLength: 512
                                      pattern: ^[A-Za-z0-9][-A-Za-z0-9._:/@]*$
                                      type: string
                                    javaJars:
                                      items:
                                        maxLength: 2048
                                        pattern: ^((s3|gs|https)://[^/]+/.*[^/]|configmap://[a-z0-9.-]+/[-._a-zA-Z0-9]+(#.+)?|local:///.*[^/])$
                                        type: string
                                      maxItems: 100
                                      type: array
                                    pythonPackages:
                                      items:
                                        maxLength: 1024
                                        minLength: 1
                                        type: string
                                      maxItems: 100
                                      type: array
                                    packages:
                                      items:
                                        maxLength: 512
                                        pattern: ^[^:,\s]+:[^:,\s]+:[^:,\s]+$
                                        type: string
                                      maxItems: 100
                                      type: array
                                    properties:
                                      type: object
                                      maxProperties: 256
                                      additionalProperties:
                                        maxLength: 32000
                                        type: string
                                  type: object
                                vpcNetwork:
                                  properties:
                                    networkTags:
                                      items:
                                        maxLength: 63
                                        pattern: ^[A-Za-z0-9]([-A-Za-z0-9_.]{0,61}[A-Za-z0-9])?$
                                        type: string
                                      maxItems: 64
                                      type: array
                                    network:
                                      maxLength: 317
                                      pattern: ^([a-z0-9]([-a-z0-9]*[a-z0-9])?/)?[a-z0-9]([-a-z0-9]*[a-z0-9])?(\.[a-z0-9]([-a-z0-9]*[a-z0-9])?)*$
                                      type: string
                                    subNetwork:
                                      maxLength: 317
                                      pattern: ^([a-z0-9]([-a-z0-9]*[a-z0-9])?/)?[a-z0-9]([-a-z0-9]*[a-z0-9])?(\.[a-z0-9]([-a-z0-9]*[a-z0-9])?)*$
                                      type: string
                                  type: object
                                  x-kubernetes-validations:
                                  - message: set at most one of network, subNetwork
                                    rule: '(has(self.network) ? 1 : 0) + (has(self.subNetwork) ? 1 : 0) <= 1'
                              type: object
                            reads:
                              items:
                                maxLength: 512
                                pattern: ^[^.]+(\.[^.]+)+$
                                type: string
                              maxItems: 100
                              type: array
                            writes:
                              items:
                                maxLength: 512
                                pattern: ^[^.]+(\.[^.]+)+$
                                type: string
                              maxItems: 100
                              type: array
                            image:
                              maxLength: 512
                              pattern: ^[A-Za-z0-9][-A-Za-z0-9._:/@]*$
                              type: string
                            command:
                              items:
                                maxLength: 32000
                                type: string
                              maxItems: 256
                              minItems: 1
                              type: array
                            args:
                              items:
                                maxLength: 32000
                                type: string
                              maxItems: 256
                              type: array
                            largeOutput:
                              type: boolean
                            measureUsage:
                              type: boolean
                            connection:
                              maxLength: 253
                              pattern: ^[a-z0-9]([-a-z0-9]*[a-z0-9])?(\.[a-z0-9]([-a-z0-9]*[a-z0-9])?)*$
                              type: string
                          type: object
                          x-kubernetes-validations:
                          - message: set command, or an image that has its own
                            rule: has(self.command) || has(self.image) || has(self.infrastructureSpec)
                        script:
                          properties:
                            fileUris:
                              items:
                                maxLength: 2048
                                pattern: ^((s3|gs|https)://[^/]+/.*[^/]|configmap://[a-z0-9.-]+/[-._a-zA-Z0-9]+(#.+)?|local:///.*[^/])$
                                type: string
                              maxItems: 100
                              type: array
                            archiveUris:
                              items:
                                maxLength: 2048
                                pattern: ^((s3|gs|https)://[^/]+/.*[^/]|configmap://[a-z0-9.-]+/[-._a-zA-Z0-9]+(#.+)?|local:///.*[^/])$
                                type: string
                              maxItems: 100
                              type: array
                            infrastructureSpec:
                              properties:
                                batch:
                                  properties:
                                    executorsCount:
                                      maximum: 100
                                      minimum: 2
                                      type: integer
                                    maxExecutorsCount:
                                      maximum: 1000
                                      minimum: 2
                                      type: integer
                                  type: object
                                  x-kubernetes-validations:
                                  - fieldPath: .maxExecutorsCount
                                    message: must be at least executorsCount
                                    rule: '!has(self.executorsCount) || !has(self.maxExecutorsCount) || self.maxExecutorsCount >= self.executorsCount'
                                containerImage:
                                  properties:
                                    image:
                                      maxLength: 512
                                      pattern: ^[A-Za-z0-9][-A-Za-z0-9._:/@]*$
                                      type: string
                                    javaJars:
                                      items:
                                        maxLength: 2048
                                        pattern: ^((s3|gs|https)://[^/]+/.*[^/]|configmap://[a-z0-9.-]+/[-._a-zA-Z0-9]+(#.+)?|local:///.*[^/])$
                                        type: string
                                      maxItems: 100
                                      type: array
                                    pythonPackages:
                                      items:
                                        maxLength: 1024
                                        minLength: 1
                                        type: string
                                      maxItems: 100
                                      type: array
                                    packages:
                                      items:
                                        maxLength: 512
                                        pattern: ^[^:,\s]+:[^:,\s]+:[^:,\s]+$
                                        type: string
                                      maxItems: 100
                                      type: array
                                    properties:
                                      type: object
                                      maxProperties: 256
                                      additionalProperties:
                                        maxLength: 32000
                                        type: string
                                  type: object
                                vpcNetwork:
                                  properties:
                                    networkTags:
                                      items:
                                        maxLength: 63
                                        pattern: ^[A-Za-z0-9]([-A-Za-z0-9_.]{0,61}[A-Za-z0-9])?$
                                        type: string
                                      maxItems: 64
                                      type: array
                                    network:
                                      maxLength: 317
                                      pattern: ^([a-z0-9]([-a-z0-9]*[a-z0-9])?/)?[a-z0-9]([-a-z0-9]*[a-z0-9])?(\.[a-z0-9]([-a-z0-9]*[a-z0-9])?)*$
                                      type: string
                                    subNetwork:
                                      maxLength: 317
                                      pattern: ^([a-z0-9]([-a-z0-9]*[a-z0-9])?/)?[a-z0-9]([-a-z0-9]*[a-z0-9])?(\.[a-z0-9]([-a-z0-9]*[a-z0-9])?)*$
                                      type: string
                                  type: object
                                  x-kubernetes-validations:
                                  - message: set at most one of network, subNetwork
                                    rule: '(has(self.network) ? 1 : 0) + (has(self.subNetwork) ? 1 : 0) <= 1'
                              type: object
                            reads:
                              items:
                                maxLength: 512
                                pattern: ^[^.]+(\.[^.]+)+$
                                type: string
                              maxItems: 100
                              type: array
                            writes:
                              items:
                                maxLength: 512
                                pattern: ^[^.]+(\.[^.]+)+$
                                type: string
                              maxItems: 100
                              type: array
                            uri:
                              maxLength: 2048
                              pattern: ^((s3|gs|https)://[^/]+/.*[^/]|configmap://[a-z0-9.-]+/[-._a-zA-Z0-9]+(#.+)?|local:///.*[^/])$
                              type: string
                            function:
                              maxLength: 512
                              pattern: ^[A-Za-z_][A-Za-z0-9_]*(\.[A-Za-z_][A-Za-z0-9_]*)+$
                              type: string
                            image:
                              maxLength: 512
                              pattern: ^[A-Za-z0-9][-A-Za-z0-9._:/@]*$
                              type: string
                            requirements:
                              items:
                                maxLength: 1024
                                minLength: 1
                                type: string
                              maxItems: 100
                              type: array
                            connection:
                              maxLength: 253
                              pattern: ^[a-z0-9]([-a-z0-9]*[a-z0-9])?(\.[a-z0-9]([-a-z0-9]*[a-z0-9])?)*$
                              type: string
                          required:
                          - uri
                          type: object
                        sql:
                          properties:
                            type:
                              enum:
                              - TABLE
                              - VIEW
                              - INCREMENTAL
                              - OPERATIONS
                              - ASSERTION
                              - QUERY
                              type: string
                            query:
                              maxLength: 1000000
                              minLength: 1
                              type: string
                            dialect:
                              enum:
                              - bigquery
                              - databricks
                              - duckdb
                              - postgres
                              - redshift
                              - snowflake
                              - spark
                              - trino
                              type: string
                            connection:
                              maxLength: 253
                              pattern: ^[a-z0-9]([-a-z0-9]*[a-z0-9])?(\.[a-z0-9]([-a-z0-9]*[a-z0-9])?)*$
                              type: string
                            preOperations:
                              items:
                                maxLength: 1000000
                                minLength: 1
                                type: string
                              maxItems: 100
                              type: array
                            postOperations:
                              items:
                                maxLength: 1000000
                                minLength: 1
                                type: string
                              maxItems: 100
                              type: array
                            incremental:
                              properties:
                                query:
                                  maxLength: 1000000
                                  minLength: 1
                                  type: string
                                preOperations:
                                  items:
                                    maxLength: 1000000
                                    minLength: 1
                                    type: string
                                  maxItems: 100
                                  type: array
                                postOperations:
                                  items:
                                    maxLength: 1000000
                                    minLength: 1
                                    type: string
                                  maxItems: 100
                                  type: array
                              type: object
                            uniqueKey:
                              items:
                                maxLength: 1024
                                minLength: 1
                                type: string
                              maxItems: 100
                              minItems: 1
                              type: array
                            strategy:
                              enum:
                              - MERGE
                              - DELETE_INSERT
                              - INSERT_OVERWRITE
                              - SCD2
                              type: string
                            updatedAt:
                              maxLength: 1024
                              minLength: 1
                              type: string
                            replaceWhere:
                              maxLength: 1000000
                              minLength: 1
                              type: string
                            mergeFilter:
                              maxLength: 1000000
                              minLength: 1
                              type: string
                            protected:
                              type: boolean
                            onSchemaChange:
                              enum:
                              - IGNORE
                              - FAIL
                              - EXTEND
                              - ACCUMULATE
                              - SYNCHRONIZE
                              type: string
                            checks:
                              properties:
                                columns:
                                  items:
                                    properties:
                                      name:
                                        maxLength: 1024
                                        minLength: 1
                                        type: string
                                      type:
                                        maxLength: 1024
                                        minLength: 1
                                        type: string
                                    required:
                                    - name
                                    - type
                                    type: object
                                  maxItems: 10000
                                  type: array
                                notNull:
                                  items:
                                    maxLength: 1024
                                    minLength: 1
                                    type: string
                                  maxItems: 10000
                                  type: array
                                unique:
                                  items:
                                    items:
                                      maxLength: 1024
                                      minLength: 1
                                      type: string
                                    maxItems: 100
                                    minItems: 1
                                    type: array
                                  maxItems: 100
                                  type: array
                                conditions:
                                  items:
                                    maxLength: 1024
                                    minLength: 1
                                    type: string
                                  maxItems: 1000
                                  type: array
                                minRows:
                                  maximum: 9007199254740992
                                  minimum: 1
                                  type: integer
                              type: object
                            partitionBy:
                              maxLength: 1024
                              minLength: 1
                              type: string
                            clusterBy:
                              items:
                                maxLength: 1024
                                minLength: 1
                                type: string
                              maxItems: 100
                              type: array
                            warnOnly:
                              type: boolean
                            keepView:
                              type: boolean
                            maxRows:
                              maximum: 100000
                              minimum: 1
                              type: integer
                            archiveUris:
                              items:
                                maxLength: 2048
                                pattern: ^((s3|gs|https)://[^/]+/.*[^/]|configmap://[a-z0-9.-]+/[-._a-zA-Z0-9]+(#.+)?|local:///.*[^/])$
                                type: string
                              maxItems: 100
                              type: array
                            origin:
                              maxLength: 1024
                              minLength: 1
                              type: string
                          required:
                          - type
                          - query
                          type: object
                          x-kubernetes-validations:
                          - message: 'incremental, uniqueKey, protected, onSchemaChange: only for type INCREMENTAL'
                            rule: self.type == 'INCREMENTAL' || !(has(self.incremental) || has(self.uniqueKey) || has(self.protected) || has(self.onSchemaChange))
                          - message: 'replaceWhere, strategy: only for type INCREMENTAL'
                            rule: self.type == 'INCREMENTAL' || !(has(self.replaceWhere) || has(self.strategy))
                          - message: 'warnOnly, keepView: only for type ASSERTION'
                            rule: self.type == 'ASSERTION' || !(has(self.warnOnly) || has(self.keepView))
                          - message: 'maxRows: only for type QUERY'
                            rule: self.type == 'QUERY' || !(has(self.maxRows))
                          - fieldPath: .mergeFilter
                            message: needs uniqueKey
                            rule: '!has(self.mergeFilter) || has(self.uniqueKey)'
                          - fieldPath: .strategy
                            message: needs uniqueKey
                            rule: '!has(self.strategy) || self.strategy == ''INSERT_OVERWRITE'' || has(self.uniqueKey)'
                          - fieldPath: .strategy
                            message: INSERT_OVERWRITE needs partitionBy, and takes no uniqueKey
                            rule: '!has(self.strategy) || self.strategy != ''INSERT_OVERWRITE'' || has(self.partitionBy) && !has(self.uniqueKey)'
                          - fieldPath: .strategy
                            message: SCD2 takes no mergeFilter
                            rule: '!has(self.strategy) || self.strategy != ''SCD2'' || !has(self.mergeFilter)'
                          - fieldPath: .updatedAt
                            message: only for strategy SCD2
                            rule: '!has(self.updatedAt) || has(self.strategy) && self.strategy == ''SCD2'''
                          - fieldPath: .replaceWhere
                            message: takes no uniqueKey or strategy; to keep a key unique, use checks.unique
                            rule: '!has(self.replaceWhere) || !has(self.uniqueKey) && !has(self.strategy)'
                          - fieldPath: .checks
                            message: only for TABLE and INCREMENTAL; a VIEW takes only columns
                            rule: '!has(self.checks) || self.type in [''TABLE'', ''INCREMENTAL''] || self.type == ''VIEW'' && !(has(self.checks.notNull) || has(self.checks.unique) || has(self.checks.conditions)
                              || has(self.checks.minRows))'
                        dataPreparation:
                          properties:
                            contentsSql:
                              properties:
                                query:
                                  maxLength: 1000000
                                  minLength: 1
                                  type: string
                                errorTable:
                                  properties:
                                    target:
                                      properties:
                                        name:
                                          maxLength: 1024
                                          minLength: 1
                                          type: string
                                        schema:
                                          maxLength: 1024
                                          minLength: 1
                                          type: string
                                        database:
                                          maxLength: 1024
                                          minLength: 1
                                          type: string
                                      required:
                                      - name
                                      type: object
                                    retentionDays:
                                      maximum: 100000
                                      minimum: 1
                                      type: integer
                                  required:
                                  - target
                                  type: object
                                loadConfig:
                                  properties:
                                    replace:
                                      properties: {}
                                      type: object
                                    append:
                                      properties: {}
                                      type: object
                                    maximum:
                                      properties:
                                        column:
                                          maxLength: 1024
                                          minLength: 1
                                          type: string
                                      required:
                                      - column
                                      type: object
                                    unique:
                                      properties:
                                        column:
                                          maxLength: 1024
                                          minLength: 1
                                          type: string
                                      required:
                                      - column
                                      type: object
                                  type: object
                                  x-kubernetes-validations:
                                  - message: set exactly one of replace, append, maximum, unique
                                    rule: '(has(self.replace) ? 1 : 0) + (has(self.append) ? 1 : 0) + (has(self.maximum) ? 1 : 0) + (has(self.unique) ? 1 : 0) == 1'
                              required:
                              - query
                              type: object
                            contentsYaml:
                              maxLength: 1000000
                              minLength: 1
                              type: string
                            connection:
                              maxLength: 253
                              pattern: ^[a-z0-9]([-a-z0-9]*[a-z0-9])?(\.[a-z0-9]([-a-z0-9]*[a-z0-9])?)*$
                              type: string
                          type: object
                          x-kubernetes-validations:
                          - message: set exactly one of contentsSql, contentsYaml
                            rule: '(has(self.contentsSql) ? 1 : 0) + (has(self.contentsYaml) ? 1 : 0) == 1'
                        dbt:
                          properties:
                            fileUris:
                              items:
                                maxLength: 2048
                                pattern: ^((s3|gs|https)://[^/]+/.*[^/]|configmap://[a-z0-9.-]+/[-._a-zA-Z0-9]+(#.+)?|local:///.*[^/])$
                                type: string
                              maxItems: 100
                              type: array
                            archiveUris:
                              items:
                                maxLength: 2048
                                pattern: ^((s3|gs|https)://[^/]+/.*[^/]|configmap://[a-z0-9.-]+/[-._a-zA-Z0-9]+(#.+)?|local:///.*[^/])$
                                type: string
                              maxItems: 100
                              type: array
                            infrastructureSpec:
                              properties:
                                batch:
                                  properties:
                                    executorsCount:
                                      maximum: 100
                                      minimum: 2
                                      type: integer
                                    maxExecutorsCount:
                                      maximum: 1000
                                      minimum: 2
                                      type: integer
                                  type: object
                                  x-kubernetes-validations:
                                  - fieldPath: .maxExecutorsCount
                                    message: must be at least executorsCount
                                    rule: '!has(self.executorsCount) || !has(self.maxExecutorsCount) || self.maxExecutorsCount >= self.executorsCount'
                                containerImage:
                                  properties:
                                    image:
                                      maxLength: 512
                                      pattern: ^[A-Za-z0-9][-A-Za-z0-9._:/@]*$
                                      type: string
                                    javaJars:
                                      items:
                                        maxLength: 2048
                                        pattern: ^((s3|gs|https)://[^/]+/.*[^/]|configmap://[a-z0-9.-]+/[-._a-zA-Z0-9]+(#.+)?|local:///.*[^/])$
                                        type: string
                                      maxItems: 100
                                      type: array
                                    pythonPackages:
                                      items:
                                        maxLength: 1024
                                        minLength: 1
                                        type: string
                                      maxItems: 100
                                      type: array
                                    packages:
                                      items:
                                        maxLength: 512
                                        pattern: ^[^:,\s]+:[^:,\s]+:[^:,\s]+$
                                        type: string
                                      maxItems: 100
                                      type: array
                                    properties:
                                      type: object
                                      maxProperties: 256
                                      additionalProperties:
                                        maxLength: 32000
                                        type: string
                                  type: object
                                vpcNetwork:
                                  properties:
                                    networkTags:
                                      items:
                                        maxLength: 63
                                        pattern: ^[A-Za-z0-9]([-A-Za-z0-9_.]{0,61}[A-Za-z0-9])?$
                                        type: string
                                      maxItems: 64
                                      type: array
                                    network:
                                      maxLength: 317
                                      pattern: ^([a-z0-9]([-a-z0-9]*[a-z0-9])?/)?[a-z0-9]([-a-z0-9]*[a-z0-9])?(\.[a-z0-9]([-a-z0-9]*[a-z0-9])?)*$
                                      type: string
                                    subNetwork:
                                      maxLength: 317
                                      pattern: ^([a-z0-9]([-a-z0-9]*[a-z0-9])?/)?[a-z0-9]([-a-z0-9]*[a-z0-9])?(\.[a-z0-9]([-a-z0-9]*[a-z0-9])?)*$
                                      type: string
                                  type: object
                                  x-kubernetes-validations:
                                  - message: set at most one of network, subNetwork
                                    rule: '(has(self.network) ? 1 : 0) + (has(self.subNetwork) ? 1 : 0) <= 1'
                              type: object
                            image:
                              maxLength: 512
                              pattern: ^[A-Za-z0-9][-A-Za-z0-9._:/@]*$
                              type: string
                            command:
                              enum:
                              - build
                              - run
                              - seed
                              - snapshot
                              - test
                              type: string
                            projectDir:
                              maxLength: 1024
                              minLength: 1
                              type: string
                            profilesDir:
                              maxLength: 1024
                              minLength: 1
                              type: string
                            target:
                              maxLength: 1024
                              minLength: 1
                              type: string
                            select:
                              items:
                                maxLength: 1024
                                minLength: 1
                                type: string
                              maxItems: 100
                              type: array
                            exclude:
                              items:
                                maxLength: 1024
                                minLength: 1
                                type: string
                              maxItems: 100
                              type: array
                            connection:
                              maxLength: 253
                              pattern: ^[a-z0-9]([-a-z0-9]*[a-z0-9])?(\.[a-z0-9]([-a-z0-9]*[a-z0-9])?)*$
                              type: string
                          type: object
                        maintenance:
                          properties:
                            tables:
                              items:
                                maxLength: 1024
                                minLength: 1
                                type: string
                              maxItems: 1000
                              minItems: 1
                              type: array
                            compact:
                              type: boolean
                            expireSnapshotsAfter:
                              maxLength: 40
                              pattern: ^([0-9]{1,7}(\.[0-9]{1,9})?[dhms]){1,4}$
                              type: string
                            removeOrphans:
                              type: boolean
                            connection:
                              maxLength: 253
                              pattern: ^[a-z0-9]([-a-z0-9]*[a-z0-9])?(\.[a-z0-9]([-a-z0-9]*[a-z0-9])?)*$
                              type: string
                          type: object
                          x-kubernetes-validations:
                          - message: needs compact, expireSnapshotsAfter or removeOrphans
                            rule: has(self.compact) && self.compact || has(self.expireSnapshotsAfter) || has(self.removeOrphans) && self.removeOrphans
                        rollback:
                          properties:
                            table:
                              maxLength: 512
                              pattern: ^[^.]+(\.[^.]+)+$
                              type: string
                            to:
                              maxLength: 100
                              type: string
                            connection:
                              maxLength: 253
                              pattern: ^[a-z0-9]([-a-z0-9]*[a-z0-9])?(\.[a-z0-9]([-a-z0-9]*[a-z0-9])?)*$
                              type: string
                          required:
                          - table
                          - to
                          type: object
                        probe:
                          properties:
                            tables:
                              items:
                                properties:
                                  name:
                                    maxLength: 512
                                    pattern: ^[^.]+(\.[^.]+)+$
                                    type: string
                                  partitions:
                                    type: boolean
                                  freshnessColumn:
                                    maxLength: 1024
                                    minLength: 1
                                    type: string
                                  since:
                                    items:
                                      maxLength: 100
                                      type: string
                                    maxItems: 1000
                                    type: array
                                  appends:
                                    items:
                                      maxLength: 100
                                      type: string
                                    maxItems: 1000
                                    type: array
                                required:
                                - name
                                type: object
                              maxItems: 5000
                              minItems: 1
                              type: array
                            connection:
                              maxLength: 253
                              pattern: ^[a-z0-9]([-a-z0-9]*[a-z0-9])?(\.[a-z0-9]([-a-z0-9]*[a-z0-9])?)*$
                              type: string
                          required:
                          - tables
                          type: object
                        freshness:
                          maxLength: 40
                          pattern: ^([0-9]{1,7}(\.[0-9]{1,9})?[dhms]){1,4}$
                          type: string
                        freshnessColumn:
                          maxLength: 1024
                          minLength: 1
                          type: string
                        podTemplate:
                          properties:
                            resources:
                              properties:
                                requests:
                                  maxProperties: 16
                                  type: object
                                  additionalProperties:
                                    pattern: ^[0-9]{1,15}(\.[0-9]{1,9})?(m|k|[MGTP]|[KMGTP]i)?$
                                    x-kubernetes-int-or-string: true
                                limits:
                                  maxProperties: 16
                                  type: object
                                  additionalProperties:
                                    pattern: ^[0-9]{1,15}(\.[0-9]{1,9})?(m|k|[MGTP]|[KMGTP]i)?$
                                    x-kubernetes-int-or-string: true
                              type: object
                            env:
                              items:
                                properties:
                                  name:
                                    maxLength: 253
                                    pattern: ^[ -<>-~]+$
                                    type: string
                                  value:
                                    maxLength: 32000
                                    type: string
                                  valueFrom:
                                    properties:
                                      secretKeyRef:
                                        properties:
                                          name:
                                            maxLength: 253
                                            pattern: ^[a-z0-9]([-a-z0-9]*[a-z0-9])?(\.[a-z0-9]([-a-z0-9]*[a-z0-9])?)*$
                                            type: string
                                          optional:
                                            type: boolean
                                          key:
                                            maxLength: 1024
                                            minLength: 1
                                            type: string
                                        required:
                                        - name
                                        - key
                                        type: object
                                      configMapKeyRef:
                                        properties:
                                          name:
                                            maxLength: 253
                                            pattern: ^[a-z0-9]([-a-z0-9]*[a-z0-9])?(\.[a-z0-9]([-a-z0-9]*[a-z0-9])?)*$
                                            type: string
                                          optional:
                                            type: boolean
                                          key:
                                            maxLength: 1024
                                            minLength: 1
                                            type: string
                                        required:
                                        - name
                                        - key
                                        type: object
                                      fieldRef:
                                        type: object
                                        x-kubernetes-preserve-unknown-fields: true
                                      resourceFieldRef:
                                        type: object
                                        x-kubernetes-preserve-unknown-fields: true
                                    type: object
                                    x-kubernetes-validations:
                                    - message: set exactly one of secretKeyRef, configMapKeyRef, fieldRef, resourceFieldRef
                                      rule: '(has(self.secretKeyRef) ? 1 : 0) + (has(self.configMapKeyRef) ? 1 : 0) + (has(self.fieldRef) ? 1 : 0) + (has(self.resourceFieldRef) ? 1 : 0) == 1'
                                required:
                                - name
                                type: object
                                x-kubernetes-validations:
                                - message: set at most one of value, valueFrom
                                  rule: '(has(self.value) ? 1 : 0) + (has(self.valueFrom) ? 1 : 0) <= 1'
                              maxItems: 128
                              type: array
                            envFrom:
                              items:
                                properties:
                                  secretRef:
                                    properties:
                                      name:
                                        maxLength: 253
                                        pattern: ^[a-z0-9]([-a-z0-9]*[a-z0-9])?(\.[a-z0-9]([-a-z0-9]*[a-z0-9])?)*$
                                        type: string
                                      optional:
                                        type: boolean
                                    required:
                                    - name
                                    type: object
                                  configMapRef:
                                    properties:
                                      name:
                                        maxLength: 253
                                        pattern: ^[a-z0-9]([-a-z0-9]*[a-z0-9])?(\.[a-z0-9]([-a-z0-9]*[a-z0-9])?)*$
                                        type: string
                                      optional:
                                        type: boolean
                                    required:
                                    - name
                                    type: object
                                  prefix:
                                    maxLength: 253
                                    pattern: ^[ -<>-~]+$
                                    type: string
                                type: object
                                x-kubernetes-validations:
                                - message: set exactly one of secretRef, configMapRef
                                  rule: '(has(self.secretRef) ? 1 : 0) + (has(self.configMapRef) ? 1 : 0) == 1'
                              maxItems: 16
                              type: array
                            volumes:
                              items:
                                properties:
                                  name:
                                    maxLength: 63
                                    pattern: ^[a-z0-9]([-a-z0-9]*[a-z0-9])?$
                                    type: string
                                  configMap:
                                    type: object
                                    x-kubernetes-preserve-unknown-fields: true
                                  secret:
                                    type: object
                                    x-kubernetes-preserve-unknown-fields: true
                                  emptyDir:
                                    type: object
                                    x-kubernetes-preserve-unknown-fields: true
                                  persistentVolumeClaim:
                                    type: object
                                    x-kubernetes-preserve-unknown-fields: true
                                  ephemeral:
                                    type: object
                                    x-kubernetes-preserve-unknown-fields: true
                                  projected:
                                    type: object
                                    x-kubernetes-preserve-unknown-fields: true
                                  csi:
                                    type: object
                                    x-kubernetes-preserve-unknown-fields: true
                                required:
                                - name
                                type: object
                                x-kubernetes-validations:
                                - message: set exactly one of configMap, secret, emptyDir, persistentVolumeClaim, ephemeral, projected, csi
                                  rule: '(has(self.configMap) ? 1 : 0) + (has(self.secret) ? 1 : 0) + (has(self.emptyDir) ? 1 : 0) + (has(self.persistentVolumeClaim) ? 1 : 0) + (has(self.ephemeral) ? 1
                                    : 0) + (has(self.projected) ? 1 : 0) + (has(self.csi) ? 1 : 0) == 1'
                              maxItems: 32
                              type: array
                            volumeMounts:
                              items:
                                properties:
                                  name:
                                    maxLength: 63
                                    pattern: ^[a-z0-9]([-a-z0-9]*[a-z0-9])?$
                                    type: string
                                  mountPath:
                                    maxLength: 1024
                                    minLength: 1
                                    type: string
                                  subPath:
                                    maxLength: 1024
                                    minLength: 1
                                    type: string
                                  readOnly:
                                    type: boolean
                                required:
                                - name
                                - mountPath
                                type: object
                              maxItems: 32
                              type: array
                            nodeSelector:
                              maxProperties: 64
                              type: object
                              additionalProperties:
                                maxLength: 63
                                pattern: ^([A-Za-z0-9]([-A-Za-z0-9_.]{0,61}[A-Za-z0-9])?)?$
                                type: string
                            tolerations:
                              items:
                                type: object
                                x-kubernetes-preserve-unknown-fields: true
                              maxItems: 32
                              type: array
                            affinity:
                              type: object
                              x-kubernetes-preserve-unknown-fields: true
                            topologySpreadConstraints:
                              items:
                                type: object
                                x-kubernetes-preserve-unknown-fields: true
                              maxItems: 8
                              type: array
                            priorityClassName:
                              maxLength: 253
                              pattern: ^[a-z0-9]([-a-z0-9]*[a-z0-9])?(\.[a-z0-9]([-a-z0-9]*[a-z0-9])?)*$
                              type: string
                            imagePullSecrets:
                              items:
                                properties:
                                  name:
                                    maxLength: 253
                                    pattern: ^[a-z0-9]([-a-z0-9]*[a-z0-9])?(\.[a-z0-9]([-a-z0-9]*[a-z0-9])?)*$
                                    type: string
                                required:
                                - name
                                type: object
                              maxItems: 16
                              type: array
                            imagePullPolicy:
                              enum:
                              - Always
                              - IfNotPresent
                              - Never
                              type: string
                            labels:
                              maxProperties: 64
                              type: object
                              additionalProperties:
                                maxLength: 63
                                pattern: ^([A-Za-z0-9]([-A-Za-z0-9_.]{0,61}[A-Za-z0-9])?)?$
                                type: string
                            annotations:
                              maxProperties: 64
                              type: object
                              additionalProperties:
                                maxLength: 4096
                                type: string
                            securityContext:
                              properties:
                                runAsUser:
                                  maximum: 2147483647
                                  minimum: 1
                                  type: integer
                                runAsGroup:
                                  minimum: 0
                                  type: integer
                                fsGroup:
                                  minimum: 0
                                  type: integer
                              type: object
                            terminationGracePeriodSeconds:
                              maximum: 3600
                              minimum: 0
                              type: integer
                          type: object
                        if:
                          x-kubernetes-preserve-unknown-fields: true
                        forEach:
                          x-kubernetes-preserve-unknown-fields: true
                        maxParallel:
                          maximum: 10000
                          minimum: 1
                          type: integer
                        parallel:
                          properties:
                            range:
                              properties:
                                start:
                                  maximum: 4503599627370496
                                  minimum: -4503599627370496
                                  type: integer
                                end:
                                  maximum: 4503599627370496
                                  minimum: -4503599627370496
                                  type: integer
                              required:
                              - end
                              type: object
                              x-kubernetes-validations:
                              - fieldPath: .end
                                message: must not be below start
                                rule: '!has(self.start) ? self.end >= 0 : self.end >= self.start'
                            files:
                              maxLength: 1024
                              pattern: ^(s3|gs)://[^/]+(/.*)?$
                              type: string
                            bytes:
                              maxLength: 1024
                              pattern: ^(s3|gs)://[^/]+(/.*)?$
                              type: string
                            workers:
                              maximum: 1000
                              minimum: 0
                              type: integer
                          type: object
                          x-kubernetes-validations:
                          - message: set exactly one of range, files, bytes
                            rule: '(has(self.range) ? 1 : 0) + (has(self.files) ? 1 : 0) + (has(self.bytes) ? 1 : 0) == 1'
                        input:
                          type: object
                          x-kubernetes-preserve-unknown-fields: true
                        continueOnError:
                          type: boolean
                        serviceAccount:
                          maxLength: 253
                          pattern: ^[a-z0-9]([-a-z0-9]*[a-z0-9])?(\.[a-z0-9]([-a-z0-9]*[a-z0-9])?)*$
                          type: string
                        infrastructureSpec:
                          properties:
                            batch:
                              properties:
                                executorsCount:
                                  maximum: 100
                                  minimum: 2
                                  type: integer
                                maxExecutorsCount:
                                  maximum: 1000
                                  minimum: 2
                                  type: integer
                              type: object
                              x-kubernetes-validations:
                              - fieldPath: .maxExecutorsCount
                                message: must be at least executorsCount
                                rule: '!has(self.executorsCount) || !has(self.maxExecutorsCount) || self.maxExecutorsCount >= self.executorsCount'
                            containerImage:
                              properties:
                                image:
                                  maxLength: 512
                                  pattern: ^[A-Za-z0-9][-A-Za-z0-9._:/@]*$
                                  type: string
                                javaJars:
                                  items:
                                    maxLength: 2048
                                    pattern: ^((s3|gs|https)://[^/]+/.*[^/]|configmap://[a-z0-9.-]+/[-._a-zA-Z0-9]+(#.+)?|local:///.*[^/])$
                                    type: string
                                  maxItems: 100
                                  type: array
                                pythonPackages:
                                  items:
                                    maxLength: 1024
                                    minLength: 1
                                    type: string
                                  maxItems: 100
                                  type: array
                                packages:
                                  items:
                                    maxLength: 512
                                    pattern: ^[^:,\s]+:[^:,\s]+:[^:,\s]+$
                                    type: string
                                  maxItems: 100
                                  type: array
                                properties:
                                  type: object
                                  maxProperties: 256
                                  additionalProperties:
                                    maxLength: 32000
                                    type: string
                              type: object
                            vpcNetwork:
                              properties:
                                networkTags:
                                  items:
                                    maxLength: 63
                                    pattern: ^[A-Za-z0-9]([-A-Za-z0-9_.]{0,61}[A-Za-z0-9])?$
                                    type: string
                                  maxItems: 64
                                  type: array
                                network:
                                  maxLength: 317
                                  pattern: ^([a-z0-9]([-a-z0-9]*[a-z0-9])?/)?[a-z0-9]([-a-z0-9]*[a-z0-9])?(\.[a-z0-9]([-a-z0-9]*[a-z0-9])?)*$
                                  type: string
                                subNetwork:
                                  maxLength: 317
                                  pattern: ^([a-z0-9]([-a-z0-9]*[a-z0-9])?/)?[a-z0-9]([-a-z0-9]*[a-z0-9])?(\.[a-z0-9]([-a-z0-9]*[a-z0-9])?)*$
                                  type: string
                              type: object
                              x-kubernetes-validations:
                              - message: set at most one of network, subNetwork
                                rule: '(has(self.network) ? 1 : 0) + (has(self.subNetwork) ? 1 : 0) <= 1'
                          type: object
                        retry:
                          properties:
                            maxRetries:
                              maximum: 1000
                              minimum: 0
                              type: integer
                            backoff:
                              maxLength: 40
                              pattern: ^([0-9]{1,7}(\.[0-9]{1,9})?[dhms]){1,4}$
                              type: string
                            behavior:
                              enum:
                              - ALWAYS
                              - OOM_ONLY
                              - NEVER
                              type: string
                            doubleMemory:
                              type: boolean
                          type: object
                        concurrencyPool:
                          maxLength: 63
                          pattern: ^[a-z0-9]([-a-z0-9]*[a-z0-9])?$
                          type: string
                        memory:
                          pattern: ^[0-9]{1,15}(\.[0-9]{1,9})?(m|k|[MGTP]|[KMGTP]i)?$
                          x-kubernetes-int-or-string: true
                        timeout:
                          maxLength: 40
                          pattern: ^([0-9]{1,7}(\.[0-9]{1,9})?[dhms]){1,4}$
                          type: string
                        target:
                          properties:
                            name:
                              maxLength: 1024
                              minLength: 1
                              type: string
                            schema:
                              maxLength: 1024
                              minLength: 1
                              type: string
                            database:
                              maxLength: 1024
                              minLength: 1
                              type: string
                          required:
                          - name
                          type: object
                        table:
                          properties:
                            name:
                              maxLength: 1024
                              minLength: 1
                              type: string
                            schema:
                              maxLength: 1024
                              minLength: 1
                              type: string
                            database:
                              maxLength: 1024
                              minLength: 1
                              type: string
                          required:
                          - name
                          type: object
                        canonicalTarget:
                          properties:
                            name:
                              maxLength: 1024
                              minLength: 1
                              type: string
                            schema:
                              maxLength: 1024
                              minLength: 1
                              type: string
                            database:
                              maxLength: 1024
                              minLength: 1
                              type: string
                          required:
                          - name
                          type: object
                        dependsOn:
                          items:
                            maxLength: 3074
                            minLength: 1
                            type: string
                          maxItems: 20000
                          type: array
                        tags:
                          items:
                            maxLength: 1024
                            minLength: 1
                            type: string
                          maxItems: 64
                          type: array
                        disabled:
                          type: boolean
                      required:
                      - target
                      type: object
                      x-kubernetes-validations:
                      - message: set exactly one of spark, notebook, container, script, sql, dataPreparation, dbt, maintenance, rollback, probe
                        rule: '(has(self.spark) ? 1 : 0) + (has(self.notebook) ? 1 : 0) + (has(self.container) ? 1 : 0) + (has(self.script) ? 1 : 0) + (has(self.sql) ? 1 : 0) + (has(self.dataPreparation)
                          ? 1 : 0) + (has(self.dbt) ? 1 : 0) + (has(self.maintenance) ? 1 : 0) + (has(self.rollback) ? 1 : 0) + (has(self.probe) ? 1 : 0) == 1'
                      - fieldPath: .parallel
                        message: only a script can be split
                        rule: '!has(self.parallel) || has(self.script)'
                    maxItems: 50
                    type: array
                  invocationConfig:
                    properties:
                      includedTargets:
                        items:
                          properties:
                            name:
                              maxLength: 1024
                              minLength: 1
                              type: string
                            schema:
                              maxLength: 1024
                              minLength: 1
                              type: string
                            database:
                              maxLength: 1024
                              minLength: 1
                              type: string
                          required:
                          - name
                          type: object
                        maxItems: 1000
                        type: array
                      includedTags:
                        items:
                          maxLength: 1024
                          minLength: 1
                          type: string
                        maxItems: 256
                        type: array
                      transitiveDependenciesIncluded:
                        type: boolean
                      transitiveDependentsIncluded:
                        type: boolean
                      fullyRefreshIncrementalTablesEnabled:
                        type: boolean
                      select:
                        items:
                          maxLength: 1024
                          minLength: 1
                          type: string
                        maxItems: 256
                        type: array
                      exclude:
                        items:
                          maxLength: 1024
                          minLength: 1
                          type: string
                        maxItems: 256
                        type: array
                      schemaSuffix:
                        maxLength: 64
                        pattern: ^[A-Za-z0-9_]+$
                        type: string
                      concurrentActionsLimit:
                        maximum: 10000
                        minimum: 1
                        type: integer
                    type: object
                  execution:
                    properties:
                      mode:
                        enum:
                        - JOB
                        - WORKERS
                        type: string
                      workers:
                        maximum: 1000
                        minimum: 0
                        type: integer
                      keepWarm:
                        maxLength: 40
                        pattern: ^([0-9]{1,7}(\.[0-9]{1,9})?[dhms]){1,4}$
                        type: string
                    type: object
                  timeout:
                    maxLength: 40
                    pattern: ^([0-9]{1,7}(\.[0-9]{1,9})?[dhms]){1,4}$
                    type: string
                  finallyTimeout:
                    maxLength: 40
                    pattern: ^([0-9]{1,7}(\.[0-9]{1,9})?[dhms]){1,4}$
                    type: string
                  connection:
                    maxLength: 253
                    pattern: ^[a-z0-9]([-a-z0-9]*[a-z0-9])?(\.[a-z0-9]([-a-z0-9]*[a-z0-9])?)*$
                    type: string
                  skipUnchanged:
                    type: boolean
                  retry:
                    properties:
                      maxRetries:
                        maximum: 1000
                        minimum: 0
                        type: integer
                      backoff:
                        maxLength: 40
                        pattern: ^([0-9]{1,7}(\.[0-9]{1,9})?[dhms]){1,4}$
                        type: string
                      behavior:
                        enum:
                        - ALWAYS
                        - OOM_ONLY
                        - NEVER
                        type: string
                      doubleMemory:
                        type: boolean
                    type: object
                  concurrencyPool:
                    maxLength: 63
                    pattern: ^[a-z0-9]([-a-z0-9]*[a-z0-9])?$
                    type: string
                  notificationsConfig:
                    properties:
                      sendOnSuccessful:
                        type: boolean
                      sendOnFailed:
                        type: boolean
                      notificationEmailAddresses:
                        items:
                          maxLength: 254
                          pattern: ^[-A-Za-z0-9.!#$%&'*+/=?^_`{|}~]+@[-A-Za-z0-9.]+$
                          type: string
                        maxItems: 50
                        type: array
                      webhooks:
                        items:
                          properties:
                            url:
                              maxLength: 2048
                              pattern: ^https?://([-A-Za-z0-9._]+|\[[0-9A-Fa-f:.]+\])(:[0-9]+)?(/[!-~]*)?$
                              type: string
                            urlKey:
                              maxLength: 1024
                              minLength: 1
                              type: string
                            format:
                              enum:
                              - JSON
                              - SLACK
                              - TEAMS
                              - PAGERDUTY
                              type: string
                            routingKeyFrom:
                              maxLength: 1024
                              minLength: 1
                              type: string
                          type: object
                          x-kubernetes-validations:
                          - message: set exactly one of url, urlKey
                            rule: '(has(self.url) ? 1 : 0) + (has(self.urlKey) ? 1 : 0) == 1'
                          - fieldPath: .routingKeyFrom
                            message: the format PAGERDUTY needs routingKeyFrom, and no other format takes it
                            rule: (has(self.format) && self.format == 'PAGERDUTY') == has(self.routingKeyFrom)
                        maxItems: 10
                        type: array
                    type: object
                  args:
                    maxProperties: 256
                    type: object
                    additionalProperties:
                      maxLength: 32000
                      type: string
                  serviceAccount:
                    maxLength: 253
                    pattern: ^[a-z0-9]([-a-z0-9]*[a-z0-9])?(\.[a-z0-9]([-a-z0-9]*[a-z0-9])?)*$
                    type: string
                  infrastructureSpec:
                    properties:
                      batch:
                        properties:
                          executorsCount:
                            maximum: 100
                            minimum: 2
                            type: integer
                          maxExecutorsCount:
                            maximum: 1000
                            minimum: 2
                            type: integer
                        type: object
                        x-kubernetes-validations:
                        - fieldPath: .maxExecutorsCount
                          message: must be at least executorsCount
                          rule: '!has(self.executorsCount) || !has(self.maxExecutorsCount) || self.maxExecutorsCount >= self.executorsCount'
                      containerImage:
                        properties:
                          image:
                            maxLength: 512
                            pattern: ^[A-Za-z0-9][-A-Za-z0-9._:/@]*$
                            type: string
                          javaJars:
                            items:
                              maxLength: 2048
                              pattern: ^((s3|gs|https)://[^/]+/.*[^/]|configmap://[a-z0-9.-]+/[-._a-zA-Z0-9]+(#.+)?|local:///.*[^/])$
                              type: string
                            maxItems: 100
                            type: array
                          pythonPackages:
                            items:
                              maxLength: 1024
                              minLength: 1
                              type: string
                            maxItems: 100
                            type: array
                          packages:
                            items:
                              maxLength: 512
                              pattern: ^[^:,\s]+:[^:,\s]+:[^:,\s]+$
                              type: string
                            maxItems: 100
                            type: array
                          properties:
                            type: object
                            maxProperties: 256
                            additionalProperties:
                              maxLength: 32000
                              type: string
                        type: object
                      vpcNetwork:
                        properties:
                          networkTags:
                            items:
                              maxLength: 63
                              pattern: ^[A-Za-z0-9]([-A-Za-z0-9_.]{0,61}[A-Za-z0-9])?$
                              type: string
                            maxItems: 64
                            type: array
                          network:
                            maxLength: 317
                            pattern: ^([a-z0-9]([-a-z0-9]*[a-z0-9])?/)?[a-z0-9]([-a-z0-9]*[a-z0-9])?(\.[a-z0-9]([-a-z0-9]*[a-z0-9])?)*$
                            type: string
                          subNetwork:
                            maxLength: 317
                            pattern: ^([a-z0-9]([-a-z0-9]*[a-z0-9])?/)?[a-z0-9]([-a-z0-9]*[a-z0-9])?(\.[a-z0-9]([-a-z0-9]*[a-z0-9])?)*$
                            type: string
                        type: object
                        x-kubernetes-validations:
                        - message: set at most one of network, subNetwork
                          rule: '(has(self.network) ? 1 : 0) + (has(self.subNetwork) ? 1 : 0) <= 1'
                    type: object
                  podTemplate:
                    properties:
                      resources:
                        properties:
                          requests:
                            maxProperties: 16
                            type: object
                            additionalProperties:
                              pattern: ^[0-9]{1,15}(\.[0-9]{1,9})?(m|k|[MGTP]|[KMGTP]i)?$
                              x-kubernetes-int-or-string: true
                          limits:
                            maxProperties: 16
                            type: object
                            additionalProperties:
                              pattern: ^[0-9]{1,15}(\.[0-9]{1,9})?(m|k|[MGTP]|[KMGTP]i)?$
                              x-kubernetes-int-or-string: true
                        type: object
                      env:
                        items:
                          properties:
                            name:
                              maxLength: 253
                              pattern: ^[ -<>-~]+$
                              type: string
                            value:
                              maxLength: 32000
                              type: string
                            valueFrom:
                              properties:
                                secretKeyRef:
                                  properties:
                                    name:
                                      maxLength: 253
                                      pattern: ^[a-z0-9]([-a-z0-9]*[a-z0-9])?(\.[a-z0-9]([-a-z0-9]*[a-z0-9])?)*$
                                      type: string
                                    optional:
                                      type: boolean
                                    key:
                                      maxLength: 1024
                                      minLength: 1
                                      type: string
                                  required:
                                  - name
                                  - key
                                  type: object
                                configMapKeyRef:
                                  properties:
                                    name:
                                      maxLength: 253
                                      pattern: ^[a-z0-9]([-a-z0-9]*[a-z0-9])?(\.[a-z0-9]([-a-z0-9]*[a-z0-9])?)*$
                                      type: string
                                    optional:
                                      type: boolean
                                    key:
                                      maxLength: 1024
                                      minLength: 1
                                      type: string
                                  required:
                                  - name
                                  - key
                                  type: object
                                fieldRef:
                                  type: object
                                  x-kubernetes-preserve-unknown-fields: true
                                resourceFieldRef:
                                  type: object
                                  x-kubernetes-preserve-unknown-fields: true
                              type: object
                              x-kubernetes-validations:
                              - message: set exactly one of secretKeyRef, configMapKeyRef, fieldRef, resourceFieldRef
                                rule: '(has(self.secretKeyRef) ? 1 : 0) + (has(self.configMapKeyRef) ? 1 : 0) + (has(self.fieldRef) ? 1 : 0) + (has(self.resourceFieldRef) ? 1 : 0) == 1'
                          required:
                          - name
                          type: object
                          x-kubernetes-validations:
                          - message: set at most one of value, valueFrom
                            rule: '(has(self.value) ? 1 : 0) + (has(self.valueFrom) ? 1 : 0) <= 1'
                        maxItems: 128
                        type: array
                      envFrom:
                        items:
                          properties:
                            secretRef:
                              properties:
                                name:
                                  maxLength: 253
                                  pattern: ^[a-z0-9]([-a-z0-9]*[a-z0-9])?(\.[a-z0-9]([-a-z0-9]*[a-z0-9])?)*$
                                  type: string
                                optional:
                                  type: boolean
                              required:
                              - name
                              type: object
                            configMapRef:
                              properties:
                                name:
                                  maxLength: 253
                                  pattern: ^[a-z0-9]([-a-z0-9]*[a-z0-9])?(\.[a-z0-9]([-a-z0-9]*[a-z0-9])?)*$
                                  type: string
                                optional:
                                  type: boolean
                              required:
                              - name
                              type: object
                            prefix:
                              maxLength: 253
                              pattern: ^[ -<>-~]+$
                              type: string
                          type: object
                          x-kubernetes-validations:
                          - message: set exactly one of secretRef, configMapRef
                            rule: '(has(self.secretRef) ? 1 : 0) + (has(self.configMapRef) ? 1 : 0) == 1'
                        maxItems: 16
                        type: array
                      volumes:
                        items:
                          properties:
                            name:
                              maxLength: 63
                              pattern: ^[a-z0-9]([-a-z0-9]*[a-z0-9])?$
                              type: string
                            configMap:
                              type: object
                              x-kubernetes-preserve-unknown-fields: true
                            secret:
                              type: object
                              x-kubernetes-preserve-unknown-fields: true
                            emptyDir:
                              type: object
                              x-kubernetes-preserve-unknown-fields: true
                            persistentVolumeClaim:
                              type: object
                              x-kubernetes-preserve-unknown-fields: true
                            ephemeral:
                              type: object
                              x-kubernetes-preserve-unknown-fields: true
                            projected:
                              type: object
                              x-kubernetes-preserve-unknown-fields: true
                            csi:
                              type: object
                              x-kubernetes-preserve-unknown-fields: true
                          required:
                          - name
                          type: object
                          x-kubernetes-validations:
                          - message: set exactly one of configMap, secret, emptyDir, persistentVolumeClaim, ephemeral, projected, csi
                            rule: '(has(self.configMap) ? 1 : 0) + (has(self.secret) ? 1 : 0) + (has(self.emptyDir) ? 1 : 0) + (has(self.persistentVolumeClaim) ? 1 : 0) + (has(self.ephemeral) ? 1 : 0) +
                              (has(self.projected) ? 1 : 0) + (has(self.csi) ? 1 : 0) == 1'
                        maxItems: 32
                        type: array
                      volumeMounts:
                        items:
                          properties:
                            name:
                              maxLength: 63
                              pattern: ^[a-z0-9]([-a-z0-9]*[a-z0-9])?$
                              type: string
                            mountPath:
                              maxLength: 1024
                              minLength: 1
                              type: string
                            subPath:
                              maxLength: 1024
                              minLength: 1
                              type: string
                            readOnly:
                              type: boolean
                          required:
                          - name
                          - mountPath
                          type: object
                        maxItems: 32
                        type: array
                      nodeSelector:
                        maxProperties: 64
                        type: object
                        additionalProperties:
                          maxLength: 63
                          pattern: ^([A-Za-z0-9]([-A-Za-z0-9_.]{0,61}[A-Za-z0-9])?)?$
                          type: string
                      tolerations:
                        items:
                          type: object
                          x-kubernetes-preserve-unknown-fields: true
                        maxItems: 32
                        type: array
                      affinity:
                        type: object
                        x-kubernetes-preserve-unknown-fields: true
                      topologySpreadConstraints:
                        items:
                          type: object
                          x-kubernetes-preserve-unknown-fields: true
                        maxItems: 8
                        type: array
                      priorityClassName:
                        maxLength: 253
                        pattern: ^[a-z0-9]([-a-z0-9]*[a-z0-9])?(\.[a-z0-9]([-a-z0-9]*[a-z0-9])?)*$
                        type: string
                      imagePullSecrets:
                        items:
                          properties:
                            name:
                              maxLength: 253
                              pattern: ^[a-z0-9]([-a-z0-9]*[a-z0-9])?(\.[a-z0-9]([-a-z0-9]*[a-z0-9])?)*$
                              type: string
                          required:
                          - name
                          type: object
                        maxItems: 16
                        type: array
                      imagePullPolicy:
                        enum:
                        - Always
                        - IfNotPresent
                        - Never
                        type: string
                      labels:
                        maxProperties: 64
                        type: object
                        additionalProperties:
                          maxLength: 63
                          pattern: ^([A-Za-z0-9]([-A-Za-z0-9_.]{0,61}[A-Za-z0-9])?)?$
                          type: string
                      annotations:
                        maxProperties: 64
                        type: object
                        additionalProperties:
                          maxLength: 4096
                          type: string
                      securityContext:
                        properties:
                          runAsUser:
                            maximum: 2147483647
                            minimum: 1
                            type: integer
                          runAsGroup:
                            minimum: 0
                            type: integer
                          fsGroup:
                            minimum: 0
                            type: integer
                        type: object
                      terminationGracePeriodSeconds:
                        maximum: 3600
                        minimum: 0
                        type: integer
                    type: object
                  configMaps:
                    items:
                      properties:
                        alias:
                          maxLength: 253
                          pattern: ^[a-z0-9]([-a-z0-9]*[a-z0-9])?(\.[a-z0-9]([-a-z0-9]*[a-z0-9])?)*$
                          type: string
                        name:
                          maxLength: 253
                          pattern: ^[a-z0-9]([-a-z0-9]*[a-z0-9])?(\.[a-z0-9]([-a-z0-9]*[a-z0-9])?)*$
                          type: string
                      required:
                      - alias
                      - name
                      type: object
                    maxItems: 32
                    type: array
                type: object
                x-kubernetes-validations:
                - message: set exactly one of actions, graphUri
                  rule: '(has(self.actions) ? 1 : 0) + (has(self.graphUri) ? 1 : 0) == 1'
                - fieldPath: .graphDigest
                  message: needs graphUri
                  rule: '!has(self.graphDigest) || has(self.graphUri)'
                description: Run a graph of actions. Its fields are those of a WorkflowInvocation's spec.
              description:
                maxLength: 4096
                type: string
                description: What the task is for.
              displayName:
                maxLength: 256
                type: string
                description: A name for people to read.
              triggerSpec:
                properties:
                  type:
                    enum:
                    - ON_DEMAND
                    - RECURRING
                    - ON_CHANGE
                    type: string
                    description: '`ON_DEMAND` runs once after it is created; `RECURRING` runs on its schedule; `ON_CHANGE` runs when its `tables` change. Immutable.'
                  schedule:
                    maxLength: 512
                    minLength: 1
                    type: string
                    description: Five cron fields or a macro such as `@daily` or `@every 90m`, in UTC unless `CRON_TZ=ZONE` or `TZ=ZONE` comes first.
                  tables:
                    items:
                      properties:
                        name:
                          description: As `schema.name`.
                          maxLength: 512
                          pattern: ^[^.]+(\.[^.]+)+$
                          type: string
                        connection:
                          maxLength: 253
                          pattern: ^[a-z0-9]([-a-z0-9]*[a-z0-9])?(\.[a-z0-9]([-a-z0-9]*[a-z0-9])?)*$
                          type: string
                          description: 'The Secret of its lake. Default: the workflow''s, or that of the first action that has one.'
                        window:
                          maxLength: 40
                          pattern: ^([0-9]{1,7}(\.[0-9]{1,9})?[dhms]){1,4}$
                          type: string
                          description: A change to one partition also runs the later ones that begin less than this long after it.
                        optional:
                          description: Do not wait for this table, or for its partitions.
                          type: boolean
                        ignoreRemovals:
                          description: Run nothing when a partition loses all its rows, as when old days are deleted.
                          type: boolean
                        pollInterval:
                          maxLength: 40
                          pattern: ^([0-9]{1,7}(\.[0-9]{1,9})?[dhms]){1,4}$
                          type: string
                          description: 'Ask the catalog this often, to see writers outside the namespace. Default: never.'
                      required:
                      - name
                      type: object
                    maxItems: 64
                    minItems: 1
                    type: array
                    description: The tables that an `ON_CHANGE` task follows.
                  eachPartition:
                    description: Make one run for each changed partition, whose value is `${partition}`.
                    type: boolean
                  partitionGrain:
                    enum:
                    - DAY
                    - WEEK
                    - MONTH
                    - YEAR
                    type: string
                    description: Merge the changes of a period into one run. `${partition}` is its first day, for a week a Monday.
                  onDefinitionChange:
                    description: After an edit that can change rows, `REBUILD` (the default) runs the outdated partitions again.
                    enum:
                    - REBUILD
                    - KEEP
                    type: string
                  maxParallel:
                    maximum: 100
                    minimum: 1
                    type: integer
                    description: 'How many runs of an `ON_CHANGE` task may be unfinished. Default: 1, or 4 with `overlap: ALLOW`.'
                  startTime:
                    format: date-time
                    type: string
                    description: The first run comes after this time.
                  disabled:
                    description: Start no runs. Those under way go on.
                    type: boolean
                  maxRetries:
                    description: 'How often a failed attempt is tried again. Default: 0.'
                    maximum: 1000
                    minimum: 0
                    type: integer
                  retryBackoff:
                    maxLength: 40
                    pattern: ^([0-9]{1,7}(\.[0-9]{1,9})?[dhms]){1,4}$
                    type: string
                    description: 'The wait before the first retry. It doubles each time, up to ten minutes. Default: the chart''s, 10s.'
                  missedRuns:
                    enum:
                    - LATEST
                    - ALL
                    - SKIP
                    type: string
                    description: 'Which slots run after the operator was down or the task was stalled. Default: `ALL` if an argument uses the slot''s time or interval, and otherwise `LATEST`.'
                  overlap:
                    enum:
                    - QUEUE
                    - SKIP
                    - REPLACE
                    - ALLOW
                    type: string
                    description: 'What a slot does while an earlier run is unfinished. Default: `QUEUE`.'
                  after:
                    description: A slot waits until these tasks have succeeded for each of their slots since its previous one.
                    items:
                      properties:
                        task:
                          description: A `RECURRING` task in this namespace.
                          maxLength: 253
                          pattern: ^[a-z0-9]([-a-z0-9]*[a-z0-9])?(\.[a-z0-9]([-a-z0-9]*[a-z0-9])?)*$
                          type: string
                        allowFailure:
                          description: Wait only until its runs have ended, however they did.
                          type: boolean
                      required:
                      - task
                      type: object
                    maxItems: 32
                    type: array
                  afterTimeout:
                    maxLength: 40
                    pattern: ^([0-9]{1,7}(\.[0-9]{1,9})?[dhms]){1,4}$
                    type: string
                    description: 'A slot that still waits for them this long after its time is skipped. Default: never.'
                  lateAfter:
                    maxLength: 40
                    pattern: ^([0-9]{1,7}(\.[0-9]{1,9})?[dhms]){1,4}$
                    type: string
                    description: Alert if a slot's run has not started this long after it.
                  deadline:
                    maxLength: 40
                    pattern: ^([0-9]{1,7}(\.[0-9]{1,9})?[dhms]){1,4}$
                    type: string
                    description: Alert if a slot's run has not succeeded this long after it. The run goes on.
                  historyLimit:
                    description: 'How many finished invocations to keep. Default: 20.'
                    maximum: 1000
                    minimum: 0
                    type: integer
                  failedHistoryLimit:
                    description: 'Keep this many of the latest failed invocations even past `historyLimit`. Default: 0.'
                    maximum: 1000
                    minimum: 0
                    type: integer
                required:
                - type
                type: object
                x-kubernetes-validations:
                - fieldPath: .type
                  message: type is immutable; delete the task and create it again
                  rule: self.type == oldSelf.type
                - fieldPath: .schedule
                  message: a RECURRING task needs a schedule, such as '0 2 * * *'
                  rule: self.type != 'RECURRING' || has(self.schedule)
                - fieldPath: .schedule
                  message: an ON_DEMAND task has no schedule; remove it, or use the type RECURRING
                  rule: self.type != 'ON_DEMAND' || !has(self.schedule)
                - fieldPath: .schedule
                  message: an ON_CHANGE task has no schedule; remove it, or use the type RECURRING
                  rule: self.type != 'ON_CHANGE' || !has(self.schedule)
                - fieldPath: .tables
                  message: an ON_CHANGE task needs tables, and no other type has them
                  rule: (self.type == 'ON_CHANGE') == has(self.tables)
                - fieldPath: .overlap
                  message: SKIP and REPLACE would drop a change; an ON_CHANGE task takes QUEUE or ALLOW
                  rule: self.type != 'ON_CHANGE' || !has(self.overlap) || self.overlap in ['QUEUE', 'ALLOW']
                - message: eachPartition and maxParallel need the type ON_CHANGE
                  rule: self.type == 'ON_CHANGE' || !(has(self.eachPartition) || has(self.maxParallel))
                - message: 'partitionGrain and onDefinitionChange need eachPartition: true'
                  rule: has(self.eachPartition) && self.eachPartition || !(has(self.partitionGrain) || has(self.onDefinitionChange))
                - message: after, lateAfter and deadline need the type RECURRING
                  rule: self.type == 'RECURRING' || !(has(self.after) || has(self.lateAfter) || has(self.deadline))
                description: When it runs.
              executionSpec:
                properties:
                  args:
                    description: Arguments. `${task_id}`, `${job_time}`, `${job_date}`, `${interval_start}`, `${interval_start_date}` and `${partition}` expand in keys and values. `TASK_ARGS` lists positional
                      ones, with commas.
                    maxProperties: 256
                    type: object
                    additionalProperties:
                      maxLength: 32000
                      type: string
                  serviceAccount:
                    maxLength: 253
                    pattern: ^[a-z0-9]([-a-z0-9]*[a-z0-9])?(\.[a-z0-9]([-a-z0-9]*[a-z0-9])?)*$
                    type: string
                    description: 'The ServiceAccount that pods run as. It needs the label `headrace.dev/usable: "true"`. Default: `headrace-runner`.'
                  maxJobExecutionLifetime:
                    maxLength: 40
                    pattern: ^([0-9]{1,7}(\.[0-9]{1,9})?[dhms]){1,4}$
                    type: string
                    description: 'The longest that one attempt may take (default: the chart''s, 24h) or, for a `workflow`, the run.'
                  concurrencyPool:
                    maxLength: 63
                    pattern: ^[a-z0-9]([-a-z0-9]*[a-z0-9])?$
                    type: string
                    description: One of the chart's `concurrencyPools`, in which each attempt needs a place.
                type: object
                description: Its arguments, identity and time limit.
              keepWarm:
                maxLength: 40
                pattern: ^([0-9]{1,7}(\.[0-9]{1,9})?[dhms]){1,4}$
                type: string
                description: Keep its workers and its Spark application up for this long after their last use, also between runs. Spark SQL, PySpark programs and notebooks then run through Spark Connect.
              notificationsConfig:
                properties:
                  sendOnSuccessful:
                    description: Tell of a run that succeeded.
                    type: boolean
                  sendOnFailed:
                    description: 'Tell of a run that failed. Default: true.'
                    type: boolean
                  notificationEmailAddresses:
                    description: Whom to write to, through the chart's SMTP server.
                    items:
                      maxLength: 254
                      pattern: ^[-A-Za-z0-9.!#$%&'*+/=?^_`{|}~]+@[-A-Za-z0-9.]+$
                      type: string
                    maxItems: 50
                    type: array
                  webhooks:
                    description: Where to post.
                    items:
                      properties:
                        url:
                          maxLength: 2048
                          pattern: ^https?://([-A-Za-z0-9._]+|\[[0-9A-Fa-f:.]+\])(:[0-9]+)?(/[!-~]*)?$
                          type: string
                          description: Where to post. The chart's `allowedHosts` must have its host.
                        urlKey:
                          maxLength: 1024
                          minLength: 1
                          type: string
                          description: 'For a URL that is a credential: the key of the Secret `headrace-notifications` that holds it.'
                        format:
                          description: '`JSON` (the default) is the run''s outcome. The others are what that service''s webhook takes.'
                          enum:
                          - JSON
                          - SLACK
                          - TEAMS
                          - PAGERDUTY
                          type: string
                        routingKeyFrom:
                          maxLength: 1024
                          minLength: 1
                          type: string
                          description: 'For `PAGERDUTY`: the key of the Secret `headrace-notifications` that holds the integration key.'
                      type: object
                      x-kubernetes-validations:
                      - message: set exactly one of url, urlKey
                        rule: '(has(self.url) ? 1 : 0) + (has(self.urlKey) ? 1 : 0) == 1'
                      - fieldPath: .routingKeyFrom
                        message: the format PAGERDUTY needs routingKeyFrom, and no other format takes it
                        rule: (has(self.format) && self.format == 'PAGERDUTY') == has(self.routingKeyFrom)
                    maxItems: 10
                    type: array
                type: object
                description: Whom to tell when a run ends.
              configMaps:
                description: Other names for ConfigMaps, for use in `configmap://` URIs.
                items:
                  properties:
                    alias:
                      description: The NAME in `configmap://NAME/KEY`.
                      maxLength: 253
                      pattern: ^[a-z0-9]([-a-z0-9]*[a-z0-9])?(\.[a-z0-9]([-a-z0-9]*[a-z0-9])?)*$
                      type: string
                    name:
                      description: The ConfigMap that it stands for. kustomize can rewrite this field to a hashed name.
                      maxLength: 253
                      pattern: ^[a-z0-9]([-a-z0-9]*[a-z0-9])?(\.[a-z0-9]([-a-z0-9]*[a-z0-9])?)*$
                      type: string
                  required:
                  - alias
                  - name
                  type: object
                maxItems: 32
                type: array
            required:
            - triggerSpec
            type: object
            x-kubernetes-validations:
            - message: set exactly one of spark, notebook, container, script, sql, dataPreparation, dbt, maintenance, rollback, probe, workflow
              rule: '(has(self.spark) ? 1 : 0) + (has(self.notebook) ? 1 : 0) + (has(self.container) ? 1 : 0) + (has(self.script) ? 1 : 0) + (has(self.sql) ? 1 : 0) + (has(self.dataPreparation) ? 1 : 0)
                + (has(self.dbt) ? 1 : 0) + (has(self.maintenance) ? 1 : 0) + (has(self.rollback) ? 1 : 0) + (has(self.probe) ? 1 : 0) + (has(self.workflow) ? 1 : 0) == 1'
            description: What to run, and when.
          status:
            properties:
              observedGeneration:
                type: integer
                description: The generation that this status describes.
              conditions:
                description: As kstatus reads them.
                items:
                  properties:
                    type:
                      description: '`Ready`, `Reconciling`, `Stalled` or, on an invocation, `Succeeded`.'
                      type: string
                    status:
                      description: Whether it holds.
                      enum:
                      - 'True'
                      - 'False'
                      - Unknown
                      type: string
                    reason:
                      description: Why, in one word.
                      type: string
                    message:
                      description: Why, and what to do.
                      maxLength: 1500
                      type: string
                    lastTransitionTime:
                      description: When `status` last changed.
                      format: date-time
                      type: string
                  required:
                  - type
                  - status
                  - reason
                  - lastTransitionTime
                  type: object
                maxItems: 8
                type: array
              events:
                description: The latest events, oldest first.
                items:
                  properties:
                    at:
                      description: When it happened.
                      format: date-time
                      type: string
                    status:
                      description: What happened, in one word.
                      type: string
                    message:
                      description: What happened.
                      maxLength: 1500
                      type: string
                  required:
                  - at
                  - status
                  - message
                  type: object
                maxItems: 20
                type: array
              repair:
                properties:
                  cause:
                    description: What is wrong.
                    maxLength: 1500
                    type: string
                  command:
                    description: The command that mends it.
                    type: string
                required:
                - cause
                - command
                type: object
                description: Set while it is stalled by something that one command mends.
              state:
                description: '`ACTION_REQUIRED` while the task is `Stalled`.'
                enum:
                - ACTIVE
                - ACTION_REQUIRED
                type: string
              message:
                maxLength: 1500
                type: string
                description: Why the task is stalled, or else the message of its latest run.
              nextRunTime:
                format: date-time
                type: string
                description: The next slot, or the time of an `ON_DEMAND` task's run.
              executionStatus:
                properties:
                  updateTime:
                    description: When `latestJob` last changed.
                    format: date-time
                    type: string
                  latestJob:
                    properties:
                      name:
                        description: The name of the WorkflowInvocation.
                        type: string
                      uid:
                        description: Its UID.
                        type: string
                      state:
                        enum:
                        - PENDING
                        - RUNNING
                        - CANCELING
                        - SUCCEEDED
                        - FAILED
                        - CANCELLED
                        type: string
                        description: Its state.
                      trigger:
                        enum:
                        - TASK_CONFIG
                        - RUN_REQUEST
                        - FILE
                        - BACKFILL
                        - CHANGE
                        type: string
                        description: What started it.
                      retryCount:
                        description: Its retries so far.
                        type: integer
                      createTime:
                        description: When it was created.
                        format: date-time
                        type: string
                      causeTime:
                        format: date-time
                        type: string
                        description: Its slot, or when it was asked for.
                      startTime:
                        format: date-time
                        type: string
                        description: When it started.
                      endTime:
                        format: date-time
                        type: string
                        description: When it ended.
                      message:
                        maxLength: 1500
                        type: string
                        description: What it is waiting for, or why it failed.
                      sparkHistoryUrl:
                        type: string
                        description: Its application on the Spark history server.
                      executedNotebookUri:
                        type: string
                        description: Where it left its notebook.
                    required:
                    - name
                    - uid
                    - state
                    - trigger
                    - createTime
                    type: object
                    description: The run that was created last.
                required:
                - updateTime
                - latestJob
                type: object
                description: The latest run.
              skippedSlots:
                description: Slots that got no run of their own, by `missedRuns`, `overlap`, `afterTimeout` or an edit.
                type: integer
              schedule:
                properties:
                  expression:
                    description: The schedule that the other fields refer to.
                    type: string
                  disabled:
                    description: Whether the task was disabled.
                    type: boolean
                  startTime:
                    format: date-time
                    type: string
                    description: The task's `startTime`.
                  decidedThrough:
                    description: Every slot up to this time has run, is queued or was skipped.
                    format: date-time
                    type: string
                  queued:
                    description: Slots that wait for an earlier run to end, or for the tasks in `after`.
                    items:
                      format: date-time
                      type: string
                    maxItems: 50
                    type: array
                  intervalStarts:
                    description: 'For each queued slot: where its interval starts.'
                    type: object
                    additionalProperties:
                      format: date-time
                      type: string
                  coveredThrough:
                    format: date-time
                    type: string
                    description: Where the interval of the next slot will start.
                  since:
                    format: date-time
                    type: string
                    description: When `expression` took effect.
                  checkedThrough:
                    description: 'For each kind of alert: the last slot that has been looked at.'
                    type: object
                    additionalProperties:
                      format: date-time
                      type: string
                required:
                - expression
                - decidedThrough
                type: object
                description: How far a `RECURRING` task has come.
              changes:
                properties:
                  sequence:
                    description: Rises with each decision.
                    type: integer
                  cursors:
                    description: How far each table is covered.
                    items:
                      properties:
                        name:
                          description: The table.
                          type: string
                        connection:
                          description: The connection through which it is followed.
                          type: string
                        lake:
                          description: That connection's lake.
                          type: string
                        version:
                          description: Each change up to this version has a run, or is queued.
                          type: string
                        number:
                          type: integer
                          description: The store's number for that version.
                        partitioning:
                          type: string
                          description: What names the table's partitions. It is absent while the table is.
                      required:
                      - name
                      - connection
                      - lake
                      - version
                      type: object
                    maxItems: 64
                    type: array
                  queued:
                    description: Changed partitions that wait for a run. Here and below, `FIRST..LAST` is a range.
                    items:
                      type: string
                    type: array
                  active:
                    description: Unfinished runs.
                    items:
                      properties:
                        name:
                          description: The invocation.
                          type: string
                        partition:
                          description: Its partition, or `*`.
                          type: string
                        time:
                          description: When it was decided.
                          format: date-time
                          type: string
                        reason:
                          description: Why it runs.
                          enum:
                          - CHANGED
                          - OUTDATED
                          - BACKFILL
                          - BY_HAND
                          type: string
                        created:
                          description: Whether the invocation has been seen to exist.
                          type: boolean
                      required:
                      - name
                      - partition
                      - time
                      - reason
                      type: object
                    type: array
                  failed:
                    description: Partitions whose latest run failed or was cancelled.
                    items:
                      type: string
                    type: array
                  stopped:
                    description: Those of `failed` that are there only because a backfill was stopped while they ran.
                    items:
                      type: string
                    type: array
                  outdated:
                    description: Partitions that an earlier definition wrote.
                    items:
                      properties:
                        definition:
                          description: The digest of the definition that wrote them.
                          type: string
                        partitions:
                          description: The partitions.
                          items:
                            type: string
                          type: array
                      required:
                      - definition
                      - partitions
                      type: object
                    type: array
                  waiting:
                    description: Partitions that wait for another table.
                    items:
                      properties:
                        table:
                          description: The table that lacks them.
                          type: string
                        count:
                          description: How many partitions wait for it.
                          type: integer
                        partitions:
                          description: The latest of them.
                          items:
                            type: string
                          type: array
                      required:
                      - table
                      - count
                      type: object
                    type: array
                  absent:
                    description: Tables that do not exist. Nothing runs until they do.
                    items:
                      type: string
                    type: array
                  message:
                    maxLength: 1500
                    type: string
                    description: What holds up its next run.
                  definition:
                    description: The digest of all in the task that can change rows.
                    type: string
                  shape:
                    description: '`eachPartition` and `partitionGrain`, as the lists above assume them.'
                    type: string
                  generation:
                    description: The generation that `definition` is of.
                    type: integer
                  writes:
                    description: The tables that the task writes, by which cycles are found.
                    items:
                      properties:
                        name:
                          description: As `schema.name`.
                          type: string
                        connection:
                          description: The connection through which it is written.
                          type: string
                        lake:
                          type: string
                          description: That connection's lake, once it is known.
                      required:
                      - name
                      - connection
                      type: object
                    maxItems: 200
                    type: array
                  counted:
                    description: Finished runs that were started by hand, and whose outcome the lists above hold.
                    items:
                      type: string
                    type: array
                type: object
                description: How far an `ON_CHANGE` task has come.
              triggered:
                type: boolean
                description: Whether an `ON_DEMAND` task has made its run.
              handledRunRequests:
                description: The ids of the latest run requests and, after `backfill:`, of backfills.
                items:
                  type: string
                maxItems: 50
                type: array
              waiting:
                maxLength: 1500
                type: string
                description: What a slot waits for, by `after`.
              awaitedTask:
                type: string
                description: The task that `waiting` names.
              alert:
                properties:
                  kind:
                    description: '`Late` is for `lateAfter`, `Overdue` for `deadline`, and `Stale` for an action''s `freshness`.'
                    enum:
                    - Late
                    - Overdue
                    - Stale
                    type: string
                  slot:
                    description: The latest slot that it is about or, for `Stale`, the time of the table's newest data.
                    format: date-time
                    type: string
                  at:
                    description: When it was raised.
                    format: date-time
                    type: string
                  message:
                    description: What is wrong.
                    maxLength: 1500
                    type: string
                required:
                - kind
                - slot
                - at
                - message
                type: object
                description: The latest alert, until a later slot is on time or the table is fresh.
              backfill:
                properties:
                  id:
                    description: The id of its request.
                    type: string
                  from:
                    format: date-time
                    type: string
                    description: The start of its range.
                  to:
                    format: date-time
                    type: string
                    description: The end of its range, which is never in the future.
                  partitions:
                    items:
                      type: string
                    type: array
                    description: 'For a task with `eachPartition`: those that it has not started yet.'
                  maxParallel:
                    description: How many of its runs may be unfinished.
                    type: integer
                  reprocess:
                    description: Which slots that have a run get another.
                    enum:
                    - none
                    - failed
                    - all
                    type: string
                  state:
                    description: '`DONE` once all of its runs have ended, however they did. `CANCELLED` if it was stopped.'
                    enum:
                    - RUNNING
                    - DONE
                    - CANCELLED
                    type: string
                  next:
                    format: date-time
                    type: string
                    description: The first slot that it has not decided yet.
                  total:
                    description: The slots or partitions in its range.
                    type: integer
                  skipped:
                    description: Those that needed no run.
                    type: integer
                  succeeded:
                    description: Its runs that succeeded.
                    type: integer
                  failed:
                    description: Its runs that failed, or were cancelled or deleted while it went on.
                    type: integer
                  stopped:
                    description: Its runs that were cancelled because it was stopped.
                    type: integer
                  active:
                    description: Its unfinished runs.
                    items:
                      type: string
                    maxItems: 100
                    type: array
                  message:
                    maxLength: 1500
                    type: string
                    description: What it is waiting for.
                required:
                - id
                - maxParallel
                - reprocess
                - total
                type: object
                description: The latest backfill.
            type: object
            description: The task's state and its latest run.
            default:
              observedGeneration: -1
            x-kubernetes-map-type: atomic
        required:
        - spec
        type: object
