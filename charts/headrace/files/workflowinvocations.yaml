# Written by `make generate`; do not edit.
apiVersion: apiextensions.k8s.io/v1
kind: CustomResourceDefinition
metadata:
  name: workflowinvocations.headrace.dev
  annotations:
    helm.sh/resource-policy: keep
spec:
  group: headrace.dev
  scope: Namespaced
  names:
    kind: WorkflowInvocation
    plural: workflowinvocations
    singular: workflowinvocation
    shortNames:
    - wfi
    categories:
    - headrace
  versions:
  - name: v1
    served: true
    storage: true
    subresources:
      status: {}
    additionalPrinterColumns:
    - name: State
      type: string
      jsonPath: .status.state
    - name: Trigger
      type: string
      jsonPath: .spec.cause.trigger
      priority: 1
    - name: Succeeded
      type: integer
      jsonPath: .status.counts.succeeded
    - name: Failed
      type: integer
      jsonPath: .status.counts.failed
    - name: Started
      type: date
      jsonPath: .status.invocationTiming.startTime
    - name: Ended
      type: date
      jsonPath: .status.invocationTiming.endTime
    - name: Age
      type: date
      jsonPath: .metadata.creationTimestamp
    - name: Message
      type: string
      jsonPath: .status.message
    schema:
      openAPIV3Schema:
        description: One run of a graph of actions. Tasks create these, and so can you.
        properties:
          apiVersion:
            type: string
          kind:
            type: string
          metadata:
            type: object
          spec:
            properties:
              actions:
                items:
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
                                  rule: '(has(self.configMap) ? 1 : 0) + (has(self.secret) ? 1 : 0) + (has(self.emptyDir) ? 1 : 0) + (has(self.persistentVolumeClaim) ? 1 : 0) + (has(self.ephemeral) ? 1
                                    : 0) + (has(self.projected) ? 1 : 0) + (has(self.csi) ? 1 : 0) == 1'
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
                                  rule: '(has(self.configMap) ? 1 : 0) + (has(self.secret) ? 1 : 0) + (has(self.emptyDir) ? 1 : 0) + (has(self.persistentVolumeClaim) ? 1 : 0) + (has(self.ephemeral) ? 1
                                    : 0) + (has(self.projected) ? 1 : 0) + (has(self.csi) ? 1 : 0) == 1'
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
                        rule: '(has(self.mainJarFileUri) ? 1 : 0) + (has(self.mainClass) ? 1 : 0) + (has(self.pythonScriptFile) ? 1 : 0) + (has(self.sqlScriptFile) ? 1 : 0) + (has(self.sqlScript) ? 1 :
                          0) == 1'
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
                                  rule: '(has(self.configMap) ? 1 : 0) + (has(self.secret) ? 1 : 0) + (has(self.emptyDir) ? 1 : 0) + (has(self.persistentVolumeClaim) ? 1 : 0) + (has(self.ephemeral) ? 1
                                    : 0) + (has(self.projected) ? 1 : 0) + (has(self.csi) ? 1 : 0) == 1'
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
                                  rule: '(has(self.configMap) ? 1 : 0) + (has(self.secret) ? 1 : 0) + (has(self.emptyDir) ? 1 : 0) + (has(self.persistentVolumeClaim) ? 1 : 0) + (has(self.ephemeral) ? 1
                                    : 0) + (has(self.projected) ? 1 : 0) + (has(self.csi) ? 1 : 0) == 1'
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
                          description: MERGE, the default with a `uniqueKey`, updates matching rows. DELETE_INSERT replaces them, so a key may repeat. SCD2 keeps their history. INSERT_OVERWRITE replaces
                            the partitions in which the query has rows.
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
                        rule: '!has(self.checks) || self.type in [''TABLE'', ''INCREMENTAL''] || self.type == ''VIEW'' && !(has(self.checks.notNull) || has(self.checks.unique) || has(self.checks.conditions)
                          || has(self.checks.minRows))'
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
                              rule: '(has(self.configMap) ? 1 : 0) + (has(self.secret) ? 1 : 0) + (has(self.emptyDir) ? 1 : 0) + (has(self.persistentVolumeClaim) ? 1 : 0) + (has(self.ephemeral) ? 1 : 0)
                                + (has(self.projected) ? 1 : 0) + (has(self.csi) ? 1 : 0) == 1'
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
                    if:
                      description: "A boolean or a `$( \u2026 )` expression. If it is false the action is skipped, and its dependents run."
                      x-kubernetes-preserve-unknown-fields: true
                    forEach:
                      description: "A list or a `$( \u2026 )` expression. The action runs once for each item, and its output is the list of theirs."
                      x-kubernetes-preserve-unknown-fields: true
                    maxParallel:
                      maximum: 10000
                      minimum: 1
                      type: integer
                      description: 'How many items run at once. Default: as many as `concurrentActionsLimit` allows.'
                    parallel:
                      properties:
                        range:
                          properties:
                            start:
                              description: 'The first number. Default: 0.'
                              maximum: 4503599627370496
                              minimum: -4503599627370496
                              type: integer
                            end:
                              description: The number after the last.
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
                          description: The records are these whole numbers.
                        files:
                          maxLength: 1024
                          pattern: ^(s3|gs)://[^/]+(/.*)?$
                          type: string
                          description: The records are the URIs of the files below this folder.
                        bytes:
                          maxLength: 1024
                          pattern: ^(s3|gs)://[^/]+(/.*)?$
                          type: string
                          description: The records are the lines of this UTF-8 file.
                        workers:
                          description: 'How many workers share it. Default: 4.'
                          maximum: 1000
                          minimum: 0
                          type: integer
                      type: object
                      x-kubernetes-validations:
                      - message: set exactly one of range, files, bytes
                        rule: '(has(self.range) ? 1 : 0) + (has(self.files) ? 1 : 0) + (has(self.bytes) ? 1 : 0) == 1'
                      description: Share a script's input between workers, and split it further while they run.
                    input:
                      type: object
                      x-kubernetes-preserve-unknown-fields: true
                      description: "JSON for the program. A value that is wholly `$( \u2026 )` is an expression."
                    continueOnError:
                      description: Its failure neither skips its dependents nor fails the invocation.
                      type: boolean
                    serviceAccount:
                      maxLength: 253
                      pattern: ^[a-z0-9]([-a-z0-9]*[a-z0-9])?(\.[a-z0-9]([-a-z0-9]*[a-z0-9])?)*$
                      type: string
                      description: 'The account that its pods run as. Default: the invocation''s.'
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
                      description: On top of the invocation's, and below the program's own.
                    retry:
                      properties:
                        maxRetries:
                          description: 'How often a failed attempt is tried again. Default: 0.'
                          maximum: 1000
                          minimum: 0
                          type: integer
                        backoff:
                          maxLength: 40
                          pattern: ^([0-9]{1,7}(\.[0-9]{1,9})?[dhms]){1,4}$
                          type: string
                          description: 'The wait before the first retry. It doubles each time, up to ten minutes. Default: the chart''s, 10s.'
                        behavior:
                          enum:
                          - ALWAYS
                          - OOM_ONLY
                          - NEVER
                          type: string
                          description: 'Which failures are retried: any (the default), running out of memory, or none.'
                        doubleMemory:
                          description: Each retry has twice the memory, up to the chart's cap, 30Gi.
                          type: boolean
                      type: object
                      description: 'What follows a failure. Default: the invocation''s.'
                    concurrencyPool:
                      maxLength: 63
                      pattern: ^[a-z0-9]([-a-z0-9]*[a-z0-9])?$
                      type: string
                      description: 'One of the chart''s `concurrencyPools`, where each attempt needs a place. Default: the invocation''s.'
                    memory:
                      pattern: ^[0-9]{1,15}(\.[0-9]{1,9})?(m|k|[MGTP]|[KMGTP]i)?$
                      x-kubernetes-int-or-string: true
                      description: 'The main container''s memory request and limit. Default: `podTemplate`''s, or 512Mi in a pipeline.'
                    timeout:
                      maxLength: 40
                      pattern: ^([0-9]{1,7}(\.[0-9]{1,9})?[dhms]){1,4}$
                      type: string
                      description: 'The longest that one attempt may take. Default: the chart''s, 24h.'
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
                      description: What the action is called. No other action may have the same.
                    table:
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
                      description: 'The table that its SQL writes, where several actions write one table. Default: `target`.'
                    canonicalTarget:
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
                      description: 'Its target before the project''s overrides, for the query API. Default: `target`.'
                    dependsOn:
                      description: The actions to wait for, each as `name`, `schema.name` or `database.schema.name`.
                      items:
                        maxLength: 3074
                        minLength: 1
                        type: string
                      maxItems: 20000
                      type: array
                    tags:
                      description: What `includedTags` selects by.
                      items:
                        maxLength: 1024
                        minLength: 1
                        type: string
                      maxItems: 64
                      type: array
                    disabled:
                      description: Do not run it. Its dependents run.
                      type: boolean
                  required:
                  - target
                  type: object
                  x-kubernetes-validations:
                  - message: set exactly one of spark, notebook, container, script, sql, dataPreparation, dbt, maintenance, rollback, probe
                    rule: '(has(self.spark) ? 1 : 0) + (has(self.notebook) ? 1 : 0) + (has(self.container) ? 1 : 0) + (has(self.script) ? 1 : 0) + (has(self.sql) ? 1 : 0) + (has(self.dataPreparation) ?
                      1 : 0) + (has(self.dbt) ? 1 : 0) + (has(self.maintenance) ? 1 : 0) + (has(self.rollback) ? 1 : 0) + (has(self.probe) ? 1 : 0) == 1'
                  - fieldPath: .parallel
                    message: only a script can be split
                    rule: '!has(self.parallel) || has(self.script)'
                maxItems: 1000
                minItems: 1
                type: array
                description: The graph, of up to 1,000 actions.
              graphUri:
                maxLength: 2048
                pattern: ^((s3|gs|https)://[^/]+/.*[^/]|configmap://[a-z0-9.-]+/[-._a-zA-Z0-9]+(#.+)?|local:///.*[^/])$
                type: string
                description: A JSON or YAML file with `actions`, up to 20,000, and `declarations`. It is read once, when the run starts.
              graphDigest:
                maxLength: 71
                pattern: ^sha256:[0-9a-f]{64}$
                type: string
                description: The digest that the file must have.
              declarations:
                description: Targets that are made elsewhere. A dependency on one is satisfied.
                items:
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
                maxItems: 20000
                type: array
              finally:
                description: Actions that run once the rest have ended, whether by success, failure, timeout or cancelling.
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
                        rule: '(has(self.mainJarFileUri) ? 1 : 0) + (has(self.mainClass) ? 1 : 0) + (has(self.pythonScriptFile) ? 1 : 0) + (has(self.sqlScriptFile) ? 1 : 0) + (has(self.sqlScript) ? 1 :
                          0) == 1'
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
                              rule: '(has(self.configMap) ? 1 : 0) + (has(self.secret) ? 1 : 0) + (has(self.emptyDir) ? 1 : 0) + (has(self.persistentVolumeClaim) ? 1 : 0) + (has(self.ephemeral) ? 1 : 0)
                                + (has(self.projected) ? 1 : 0) + (has(self.csi) ? 1 : 0) == 1'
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
                    rule: '(has(self.spark) ? 1 : 0) + (has(self.notebook) ? 1 : 0) + (has(self.container) ? 1 : 0) + (has(self.script) ? 1 : 0) + (has(self.sql) ? 1 : 0) + (has(self.dataPreparation) ?
                      1 : 0) + (has(self.dbt) ? 1 : 0) + (has(self.maintenance) ? 1 : 0) + (has(self.rollback) ? 1 : 0) + (has(self.probe) ? 1 : 0) == 1'
                  - fieldPath: .parallel
                    message: only a script can be split
                    rule: '!has(self.parallel) || has(self.script)'
                maxItems: 50
                type: array
              invocationConfig:
                properties:
                  includedTargets:
                    description: Run these actions, and those of `includedTags`. A part that is left out matches any. With neither list and no `select`, all actions run.
                    items:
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
                    maxItems: 1000
                    type: array
                  includedTags:
                    description: Run the actions that have any of these tags.
                    items:
                      maxLength: 1024
                      minLength: 1
                      type: string
                    maxItems: 256
                    type: array
                  transitiveDependenciesIncluded:
                    description: Add all that the included actions depend on.
                    type: boolean
                  transitiveDependentsIncluded:
                    description: Then add all that depends on any of those.
                    type: boolean
                  fullyRefreshIncrementalTablesEnabled:
                    description: Rebuild incremental tables. Programs see `HEADRACE_FULL_REFRESH=true`.
                    type: boolean
                  select:
                    description: Also run the actions that these selectors match, such as `+gold.daily` or `tag:nightly`.
                    items:
                      maxLength: 1024
                      minLength: 1
                      type: string
                    maxItems: 256
                    type: array
                  exclude:
                    description: Leave out the actions that these selectors match.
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
                    description: Write to schemas whose names have this at their end. Tables that no selected action writes are read from their own schemas.
                  concurrentActionsLimit:
                    maximum: 10000
                    minimum: 1
                    type: integer
                    description: 'How many actions and items run at once. Default: the chart''s, 50.'
                type: object
                description: Which actions run, and how many at once.
              execution:
                properties:
                  mode:
                    enum:
                    - JOB
                    - WORKERS
                    type: string
                    description: 'Whether each attempt is a Job, or runs on a warm worker where it can. Default: `WORKERS` with `workers` or `keepWarm`, or with two or more SQL actions.'
                  workers:
                    maximum: 1000
                    minimum: 0
                    type: integer
                    description: 'The size of each pool. Default: as many as the graph can use, up to 4.'
                  keepWarm:
                    maxLength: 40
                    pattern: ^([0-9]{1,7}(\.[0-9]{1,9})?[dhms]){1,4}$
                    type: string
                    description: Keep the workers and the Spark application up for this long after their last use, also between a task's runs. Spark SQL, PySpark programs and notebooks then run through
                      Spark Connect.
                type: object
                description: How attempts run.
              timeout:
                maxLength: 40
                pattern: ^([0-9]{1,7}(\.[0-9]{1,9})?[dhms]){1,4}$
                type: string
                description: 'How long after its creation the run''s actions are stopped. Default: never.'
              finallyTimeout:
                description: 'The longest that the `finally` actions may take together. Default: 1h.'
                maxLength: 40
                pattern: ^([0-9]{1,7}(\.[0-9]{1,9})?[dhms]){1,4}$
                type: string
              connection:
                maxLength: 253
                pattern: ^[a-z0-9]([-a-z0-9]*[a-z0-9])?(\.[a-z0-9]([-a-z0-9]*[a-z0-9])?)*$
                type: string
                description: The Secret of the lake, for the actions that can have a `connection` and name none, apart from dbt.
              skipUnchanged:
                description: Skip a SQL action if its definition, its arguments, all that it reads and its own table are as they were at its last write.
                type: boolean
              retry:
                properties:
                  maxRetries:
                    description: 'How often a failed attempt is tried again. Default: 0.'
                    maximum: 1000
                    minimum: 0
                    type: integer
                  backoff:
                    maxLength: 40
                    pattern: ^([0-9]{1,7}(\.[0-9]{1,9})?[dhms]){1,4}$
                    type: string
                    description: 'The wait before the first retry. It doubles each time, up to ten minutes. Default: the chart''s, 10s.'
                  behavior:
                    enum:
                    - ALWAYS
                    - OOM_ONLY
                    - NEVER
                    type: string
                    description: 'Which failures are retried: any (the default), running out of memory, or none.'
                  doubleMemory:
                    description: Each retry has twice the memory, up to the chart's cap, 30Gi.
                    type: boolean
                type: object
                description: For actions that have none.
              concurrencyPool:
                maxLength: 63
                pattern: ^[a-z0-9]([-a-z0-9]*[a-z0-9])?$
                type: string
                description: For actions that name none.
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
                description: Whom to tell when the run ends.
              args:
                description: Arguments for every action, passed as a task's are.
                maxProperties: 256
                type: object
                additionalProperties:
                  maxLength: 32000
                  type: string
              serviceAccount:
                maxLength: 253
                pattern: ^[a-z0-9]([-a-z0-9]*[a-z0-9])?(\.[a-z0-9]([-a-z0-9]*[a-z0-9])?)*$
                type: string
                description: 'The account that pods run as. Default: `headrace-runner`.'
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
                description: Defaults for the actions.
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
                description: Defaults for the actions, on top of the chart's.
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
              cause:
                properties:
                  trigger:
                    enum:
                    - TASK_CONFIG
                    - RUN_REQUEST
                    - FILE
                    - BACKFILL
                    - CHANGE
                    type: string
                    description: The task's own trigger (`TASK_CONFIG`), a request, a pipeline's file, a backfill, or a change to a table or to the task (`CHANGE`).
                  time:
                    description: The slot, or when the run was asked for.
                    format: date-time
                    type: string
                  requestId:
                    maxLength: 1024
                    minLength: 1
                    type: string
                    description: The id of the run request, or of the backfill.
                  retriedSlot:
                    format: date-time
                    type: string
                    description: 'For a retry of a slot''s run: that slot.'
                  retriedTime:
                    format: date-time
                    type: string
                    description: 'For a retry: the `time` of the first run in its chain.'
                  intervalStart:
                    format: date-time
                    type: string
                    description: 'For a slot''s run whose arguments use `${interval_start}` or its date: where its interval starts.'
                  partition:
                    maxLength: 200
                    type: string
                    description: 'For a task with `eachPartition`: the value of `${partition}`.'
                  definition:
                    maxLength: 1024
                    minLength: 1
                    type: string
                    description: 'For an `ON_CHANGE` task: the digest of all in it that can change rows.'
                  args:
                    maxProperties: 256
                    type: object
                    description: The arguments that its run request set.
                    additionalProperties:
                      maxLength: 32000
                      type: string
                  invocationConfig:
                    properties:
                      includedTargets:
                        description: Run these actions, and those of `includedTags`. A part that is left out matches any. With neither list and no `select`, all actions run.
                        items:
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
                        maxItems: 1000
                        type: array
                      includedTags:
                        description: Run the actions that have any of these tags.
                        items:
                          maxLength: 1024
                          minLength: 1
                          type: string
                        maxItems: 256
                        type: array
                      transitiveDependenciesIncluded:
                        description: Add all that the included actions depend on.
                        type: boolean
                      transitiveDependentsIncluded:
                        description: Then add all that depends on any of those.
                        type: boolean
                      fullyRefreshIncrementalTablesEnabled:
                        description: Rebuild incremental tables. Programs see `HEADRACE_FULL_REFRESH=true`.
                        type: boolean
                      select:
                        description: Also run the actions that these selectors match, such as `+gold.daily` or `tag:nightly`.
                        items:
                          maxLength: 1024
                          minLength: 1
                          type: string
                        maxItems: 256
                        type: array
                      exclude:
                        description: Leave out the actions that these selectors match.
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
                        description: Write to schemas whose names have this at their end. Tables that no selected action writes are read from their own schemas.
                      concurrentActionsLimit:
                        maximum: 10000
                        minimum: 1
                        type: integer
                        description: 'How many actions and items run at once. Default: the chart''s, 50.'
                    type: object
                    description: The selection and the options that its run request set.
                required:
                - trigger
                - time
                type: object
                description: Why a task or a pipeline made this invocation.
              file:
                properties:
                  pipeline:
                    description: The pipeline's name.
                    maxLength: 253
                    pattern: ^[a-z0-9]([-a-z0-9]*[a-z0-9])?(\.[a-z0-9]([-a-z0-9]*[a-z0-9])?)*$
                    type: string
                  uri:
                    description: The file.
                    maxLength: 2048
                    type: string
                  version:
                    description: Its version key.
                    maxLength: 2048
                    type: string
                  round:
                    description: How often this version has been reprocessed.
                    minimum: 0
                    type: integer
                  inputFile:
                    description: '`workflow.inputFile` in expressions.'
                    type: object
                    x-kubernetes-preserve-unknown-fields: true
                  config:
                    description: '`config` in expressions.'
                    type: object
                    x-kubernetes-preserve-unknown-fields: true
                  constants:
                    description: '`constants` in expressions.'
                    type: object
                    x-kubernetes-preserve-unknown-fields: true
                  secrets:
                    description: Where the secret parameters are.
                    maxProperties: 100
                    type: object
                    additionalProperties:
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
                  poolRevision:
                    maxLength: 1024
                    minLength: 1
                    type: string
                    description: Set if it uses its pipeline's workers. It changes with the protocol.
                  protocolSlug:
                    maxLength: 1024
                    minLength: 1
                    type: string
                    description: The Protocol's slug.
                  protocolVersion:
                    maxLength: 1024
                    minLength: 1
                    type: string
                    description: Its version.
                  protocolName:
                    maxLength: 1024
                    minLength: 1
                    type: string
                    description: Its name.
                  protocolDescription:
                    maxLength: 4096
                    type: string
                    description: Its description.
                required:
                - pipeline
                - uri
                - version
                - inputFile
                type: object
                description: What a pipeline made it for.
              restartOf:
                properties:
                  name:
                    description: The name of a finished invocation in this namespace. It may have been pruned.
                    maxLength: 253
                    pattern: ^[a-z0-9]([-a-z0-9]*[a-z0-9])?(\.[a-z0-9]([-a-z0-9]*[a-z0-9])?)*$
                    type: string
                  uid:
                    maxLength: 1024
                    minLength: 1
                    type: string
                    description: 'Its UID. Default: the latest invocation of that name.'
                  from:
                    description: Actions to run again with their dependents, even if they succeeded.
                    items:
                      maxLength: 1024
                      minLength: 1
                      type: string
                    maxItems: 256
                    type: array
                required:
                - name
                type: object
                description: Take over what succeeded in an earlier invocation, as `headrace retry` does.
            type: object
            x-kubernetes-validations:
            - message: set exactly one of actions, graphUri
              rule: '(has(self.actions) ? 1 : 0) + (has(self.graphUri) ? 1 : 0) == 1'
            - fieldPath: .graphDigest
              message: needs graphUri
              rule: '!has(self.graphDigest) || has(self.graphUri)'
            - message: an invocation's spec never changes; create a new one
              rule: self == oldSelf
            description: What to run. It never changes.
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
                enum:
                - PENDING
                - RUNNING
                - CANCELING
                - SUCCEEDED
                - FAILED
                - CANCELLED
                type: string
                description: '`PENDING` until its first Job exists.'
              message:
                maxLength: 1500
                type: string
                description: What it is waiting for, or why it failed.
              reason:
                enum:
                - QuotaFull
                - ConcurrencyPoolFull
                - NoNode
                - ImageUnavailable
                - PodInputMissing
                - PodRefused
                - HotKey
                - Stopping
                - Retrying
                - LostTooOften
                - Deleted
                type: string
                description: A code for what it is waiting for.
              blamedAction:
                type: string
                description: The action that fails the run. If several do, it is the one that `message` names.
              invocationTiming:
                properties:
                  startTime:
                    format: date-time
                    type: string
                    description: When it started.
                  endTime:
                    format: date-time
                    type: string
                    description: When it ended.
                type: object
                description: When it ran.
              counts:
                description: The number of actions in each state, such as `succeeded`.
                type: object
                additionalProperties:
                  type: integer
              retryCount:
                description: The retries of all actions together.
                type: integer
              actions:
                items:
                  properties:
                    exactJson:
                      type: string
                      description: '`output`, `input` and `item` as JSON text, if they hold a number such as 5.0, which Kubernetes stores as 5.'
                    state:
                      enum:
                      - PENDING
                      - RUNNING
                      - SKIPPED
                      - DISABLED
                      - SUCCEEDED
                      - CANCELLED
                      - FAILED
                      type: string
                      description: '`RUNNING` from its first Job to its last, waits included.'
                    message:
                      maxLength: 1500
                      type: string
                      description: What it is waiting for, or a remark on its result.
                    failureReason:
                      maxLength: 4500
                      type: string
                      description: The cause, if and only if it failed.
                    reason:
                      enum:
                      - QuotaFull
                      - ConcurrencyPoolFull
                      - NoNode
                      - ImageUnavailable
                      - PodInputMissing
                      - PodRefused
                      - HotKey
                      - Stopping
                      - Retrying
                      - LostTooOften
                      - Deleted
                      type: string
                      description: A code for what it is waiting for or, once it has failed, for what `outcome` alone does not tell.
                    skipReason:
                      enum:
                      - CONDITION_FALSE
                      - UNCHANGED
                      - UPSTREAM_FAILED
                      - CANCELLED
                      - TIMED_OUT
                      type: string
                      description: Why it was skipped. Only `CONDITION_FALSE` and `UNCHANGED` let its dependents run.
                    output:
                      description: The JSON that it wrote to `HEADRACE_OUTPUT`, up to 3 KB.
                      x-kubernetes-preserve-unknown-fields: true
                    input:
                      description: 'In a pipeline: the latest attempt''s input, if it has up to 3 KB.'
                      x-kubernetes-preserve-unknown-fields: true
                    memory:
                      type: string
                      description: The memory of the latest attempt's main container.
                    usage:
                      properties:
                        measure:
                          enum:
                          - FULL
                          - SAMPLED
                          - SHARED
                          - CLIENT
                          type: string
                          description: How far the figures can be trusted. Without it, nothing was measured.
                        peakMemoryBytes:
                          type: integer
                          description: The most that it held at once, without the page cache.
                        cpuSeconds:
                          type: number
                          description: Its processor time.
                        wallSeconds:
                          type: number
                          description: The time in which that was spent.
                        requestedMemoryBytes:
                          type: integer
                          description: Its container's request.
                        memoryLimitBytes:
                          type: integer
                          description: Its container's limit.
                        requestedCores:
                          type: number
                          description: Its container's request.
                        containerPeakBytes:
                          type: integer
                          description: Its container's peak, with the page cache and a worker's earlier items.
                        sharedBy:
                          type: integer
                          description: The actions in its commit. Each has an equal part of the times.
                        executors:
                          properties:
                            measure:
                              enum:
                              - FULL
                              - SAMPLED
                              - SHARED
                              - CLIENT
                              type: string
                              description: How far the figures can be trusted. Without it, nothing was measured.
                            peakMemoryBytes:
                              type: integer
                              description: The most that it held at once, without the page cache.
                            cpuSeconds:
                              type: number
                              description: Its processor time.
                            wallSeconds:
                              type: number
                              description: The time in which that was spent.
                            requestedMemoryBytes:
                              type: integer
                              description: Its container's request.
                            memoryLimitBytes:
                              type: integer
                              description: Its container's limit.
                            requestedCores:
                              type: number
                              description: Its container's request.
                          type: object
                          description: 'Spark''s executors: the largest peak, the sums of the times, and the size of one.'
                      type: object
                      description: What the latest attempt used and asked for, once it has ended.
                    outputUri:
                      type: string
                      description: Where a larger output is.
                    outputDigest:
                      type: string
                      description: The digest of that file.
                    outputLost:
                      type: boolean
                      description: Set if its output could not be read.
                    tables:
                      properties:
                        lake:
                          type: string
                          description: The lake. All connections to one catalog have the same.
                        read:
                          description: The first 100 tables and views that it read.
                          items:
                            properties:
                              name:
                                description: As `schema.name`, in lower case.
                                maxLength: 512
                                pattern: ^[^.]+(\.[^.]+)+$
                                type: string
                              version:
                                maxLength: 100
                                type: string
                                description: The version that it read.
                              order:
                                type: integer
                                description: That version's place among the table's commits.
                            required:
                            - name
                            type: object
                          maxItems: 100
                          type: array
                        wrote:
                          description: Its first 100 writes.
                          items:
                            properties:
                              name:
                                description: As `schema.name`, in lower case.
                                maxLength: 512
                                pattern: ^[^.]+(\.[^.]+)+$
                                type: string
                              version:
                                maxLength: 100
                                type: string
                                description: The version that it made. A probe finds those of Spark and of containers.
                              order:
                                type: integer
                                description: That version's place among the table's commits.
                              how:
                                description: What it does to the rows that were there.
                                enum:
                                - REPLACE
                                - OVERWRITE
                                - APPEND
                                - HISTORY
                                - UNKNOWN
                                type: string
                              changed:
                                description: False if it wrote the same rows again.
                                type: boolean
                              partitions:
                                items:
                                  type: string
                                type: array
                                description: The partitions that changed, if they are few.
                              rows:
                                type: integer
                                description: The table's rows afterwards.
                              added:
                                type: integer
                                description: The rows that it wrote.
                              removed:
                                type: integer
                                description: The rows that it deleted or replaced.
                            required:
                            - name
                            type: object
                          maxItems: 100
                          type: array
                        unrecorded:
                          type: boolean
                          description: Set if the store was down when it ended, so that a probe must find its writes.
                      type: object
                      description: The tables that it read and wrote.
                    race:
                      maxLength: 1500
                      type: string
                      description: Set if it read a table that an action in no order with it wrote later. That fails the run.
                    resumedFrom:
                      type: string
                      description: The earlier invocation in which it ran.
                    outcome:
                      enum:
                      - Succeeded
                      - Failed
                      - OutOfMemory
                      - TimedOut
                      - NotStarted
                      - Disrupted
                      - Cancelled
                      - DeadlineExceeded
                      type: string
                      description: How its last attempt ended, once it has finished.
                    invocationTiming:
                      properties:
                        startTime:
                          format: date-time
                          type: string
                          description: When it started.
                        endTime:
                          format: date-time
                          type: string
                          description: When it ended.
                      type: object
                      description: When it ran.
                    programStartTime:
                      format: date-time
                      type: string
                      description: When the latest attempt's main container started, or a worker took it.
                    jobId:
                      type: string
                      description: The name of the latest attempt's Job.
                    engineJobId:
                      type: string
                      description: BigQuery's id for the latest attempt's last statement.
                    movedToSpark:
                      type: boolean
                      description: Set if an attempt found that its connection is Spark's. The next one runs there, at no retry's cost.
                    retryCount:
                      description: Retries after failures.
                      type: integer
                    disruptionCount:
                      description: New attempts after a lost pod or Job.
                      type: integer
                    attempt:
                      properties:
                        jobUid:
                          description: The UID of its Job.
                          type: string
                        startTime:
                          description: When its Job was created.
                          format: date-time
                          type: string
                        pool:
                          type: string
                          description: The pool's Job, if it runs on workers. It then has no Job of its own.
                        running:
                          description: Whether its main container has started.
                          type: boolean
                        stop:
                          properties:
                            outcome:
                              enum:
                              - Succeeded
                              - Failed
                              - OutOfMemory
                              - TimedOut
                              - NotStarted
                              - Disrupted
                              - Cancelled
                              - DeadlineExceeded
                              type: string
                              description: What the attempt will count as.
                            message:
                              description: Why it is being stopped.
                              maxLength: 1500
                              type: string
                            reason:
                              enum:
                              - QuotaFull
                              - ConcurrencyPoolFull
                              - NoNode
                              - ImageUnavailable
                              - PodInputMissing
                              - PodRefused
                              - HotKey
                              - Stopping
                              - Retrying
                              - LostTooOften
                              - Deleted
                              type: string
                              description: A code for what it was waiting for when its time ran out.
                            at:
                              description: Since when.
                              format: date-time
                              type: string
                          required:
                          - outcome
                          - message
                          - at
                          type: object
                          description: Set while the operator is stopping it.
                      required:
                      - jobUid
                      - startTime
                      type: object
                      description: The attempt under way.
                    nextAttemptTime:
                      format: date-time
                      type: string
                      description: When the next attempt is due.
                    progress:
                      properties:
                        percent:
                          description: How much of the input has been read.
                          type: integer
                        secondsLeft:
                          type: integer
                          description: An estimate.
                        items:
                          description: The ranges that the input is now in.
                          type: integer
                        itemsDone:
                          description: Those that were accepted.
                          type: integer
                        itemsRunning:
                          description: Those that workers hold.
                          type: integer
                        splits:
                          description: How often a running item was split.
                          type: integer
                        counters:
                          description: As many as fit in 3 KB. They are tentative until it succeeds.
                          type: object
                          x-kubernetes-preserve-unknown-fields: true
                      required:
                      - percent
                      - items
                      - itemsDone
                      - itemsRunning
                      - splits
                      type: object
                      description: 'With `parallel`: how far the latest attempt has come.'
                    resolved:
                      properties:
                        image:
                          description: The image of the main container.
                          type: string
                        serviceAccount:
                          description: The account that the pods run as.
                          type: string
                        timeout:
                          description: The longest that one attempt may take.
                          type: string
                        executorsCount:
                          type: integer
                          description: The executors that Spark starts with.
                        maxExecutorsCount:
                          type: integer
                          description: The most executors that Spark may have.
                      required:
                      - image
                      - serviceAccount
                      - timeout
                      type: object
                      description: What applies, after defaults and caps.
                    sparkHistoryUrl:
                      type: string
                      description: The latest attempt on the Spark history server.
                    executedNotebookUri:
                      type: string
                      description: Where the latest attempt left its notebook.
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
                    supersededAttempts:
                      description: The last ten attempts that another one followed.
                      items:
                        properties:
                          jobId:
                            description: The name of its Job.
                            type: string
                          outcome:
                            enum:
                            - Succeeded
                            - Failed
                            - OutOfMemory
                            - TimedOut
                            - NotStarted
                            - Disrupted
                            - Cancelled
                            - DeadlineExceeded
                            type: string
                            description: How it ended.
                          message:
                            description: The cause.
                            maxLength: 1500
                            type: string
                          reason:
                            enum:
                            - QuotaFull
                            - ConcurrencyPoolFull
                            - NoNode
                            - ImageUnavailable
                            - PodInputMissing
                            - PodRefused
                            - HotKey
                            - Stopping
                            - Retrying
                            - LostTooOften
                            - Deleted
                            type: string
                            description: A code for the cause, where `outcome` alone does not tell it.
                          invocationTiming:
                            properties:
                              startTime:
                                format: date-time
                                type: string
                                description: When it started.
                              endTime:
                                format: date-time
                                type: string
                                description: When it ended.
                            type: object
                            description: When it ran.
                          programStartTime:
                            format: date-time
                            type: string
                            description: When its main container started, or a worker took it.
                          retryCount:
                            description: The retries before it.
                            type: integer
                          memory:
                            type: string
                            description: Its main container's memory.
                          usage:
                            properties:
                              measure:
                                enum:
                                - FULL
                                - SAMPLED
                                - SHARED
                                - CLIENT
                                type: string
                                description: How far the figures can be trusted. Without it, nothing was measured.
                              peakMemoryBytes:
                                type: integer
                                description: The most that it held at once, without the page cache.
                              cpuSeconds:
                                type: number
                                description: Its processor time.
                              wallSeconds:
                                type: number
                                description: The time in which that was spent.
                              requestedMemoryBytes:
                                type: integer
                                description: Its container's request.
                              memoryLimitBytes:
                                type: integer
                                description: Its container's limit.
                              requestedCores:
                                type: number
                                description: Its container's request.
                              containerPeakBytes:
                                type: integer
                                description: Its container's peak, with the page cache and a worker's earlier items.
                              sharedBy:
                                type: integer
                                description: The actions in its commit. Each has an equal part of the times.
                              executors:
                                properties:
                                  measure:
                                    enum:
                                    - FULL
                                    - SAMPLED
                                    - SHARED
                                    - CLIENT
                                    type: string
                                    description: How far the figures can be trusted. Without it, nothing was measured.
                                  peakMemoryBytes:
                                    type: integer
                                    description: The most that it held at once, without the page cache.
                                  cpuSeconds:
                                    type: number
                                    description: Its processor time.
                                  wallSeconds:
                                    type: number
                                    description: The time in which that was spent.
                                  requestedMemoryBytes:
                                    type: integer
                                    description: Its container's request.
                                  memoryLimitBytes:
                                    type: integer
                                    description: Its container's limit.
                                  requestedCores:
                                    type: number
                                    description: Its container's request.
                                type: object
                                description: 'Spark''s executors: the largest peak, the sums of the times, and the size of one.'
                            type: object
                            description: What it used and asked for.
                          output:
                            description: 'A script''s error, as `{type: error, result: {message}}`.'
                            x-kubernetes-preserve-unknown-fields: true
                          events:
                            description: Its last events.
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
                          logUrl:
                            type: string
                            description: The server's route to its log.
                        required:
                        - jobId
                        - outcome
                        - message
                        - invocationTiming
                        type: object
                      maxItems: 10
                      type: array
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
                      description: Which action this is.
                    failedUpstream:
                      type: string
                      description: 'With `UPSTREAM_FAILED`: the action whose failure caused it to be skipped.'
                    writeOrigins:
                      items:
                        type: string
                      type: array
                      description: 'For a SQL action of a retry: the UIDs of the runs under whose marks its write counts as made.'
                    whyRun:
                      maxLength: 1500
                      type: string
                      description: Why `skipUnchanged` did not skip it, or why a retry did not keep it.
                    unchangedSince:
                      type: string
                      description: 'With `UNCHANGED`: the run that made its last write.'
                    attemptsLost:
                      type: boolean
                      description: Set if the store lost the record of its attempts while it ran.
                    itemCounts:
                      type: object
                      description: 'With `forEach`: the number of items in each state.'
                      additionalProperties:
                        type: integer
                    items:
                      items:
                        properties:
                          exactJson:
                            type: string
                            description: '`output`, `input` and `item` as JSON text, if they hold a number such as 5.0, which Kubernetes stores as 5.'
                          state:
                            enum:
                            - PENDING
                            - RUNNING
                            - SKIPPED
                            - DISABLED
                            - SUCCEEDED
                            - CANCELLED
                            - FAILED
                            type: string
                            description: '`RUNNING` from its first Job to its last, waits included.'
                          message:
                            maxLength: 1500
                            type: string
                            description: What it is waiting for, or a remark on its result.
                          failureReason:
                            maxLength: 4500
                            type: string
                            description: The cause, if and only if it failed.
                          reason:
                            enum:
                            - QuotaFull
                            - ConcurrencyPoolFull
                            - NoNode
                            - ImageUnavailable
                            - PodInputMissing
                            - PodRefused
                            - HotKey
                            - Stopping
                            - Retrying
                            - LostTooOften
                            - Deleted
                            type: string
                            description: A code for what it is waiting for or, once it has failed, for what `outcome` alone does not tell.
                          skipReason:
                            enum:
                            - CONDITION_FALSE
                            - UNCHANGED
                            - UPSTREAM_FAILED
                            - CANCELLED
                            - TIMED_OUT
                            type: string
                            description: Why it was skipped. Only `CONDITION_FALSE` and `UNCHANGED` let its dependents run.
                          output:
                            description: The JSON that it wrote to `HEADRACE_OUTPUT`, up to 3 KB.
                            x-kubernetes-preserve-unknown-fields: true
                          input:
                            description: 'In a pipeline: the latest attempt''s input, if it has up to 3 KB.'
                            x-kubernetes-preserve-unknown-fields: true
                          memory:
                            type: string
                            description: The memory of the latest attempt's main container.
                          usage:
                            properties:
                              measure:
                                enum:
                                - FULL
                                - SAMPLED
                                - SHARED
                                - CLIENT
                                type: string
                                description: How far the figures can be trusted. Without it, nothing was measured.
                              peakMemoryBytes:
                                type: integer
                                description: The most that it held at once, without the page cache.
                              cpuSeconds:
                                type: number
                                description: Its processor time.
                              wallSeconds:
                                type: number
                                description: The time in which that was spent.
                              requestedMemoryBytes:
                                type: integer
                                description: Its container's request.
                              memoryLimitBytes:
                                type: integer
                                description: Its container's limit.
                              requestedCores:
                                type: number
                                description: Its container's request.
                              containerPeakBytes:
                                type: integer
                                description: Its container's peak, with the page cache and a worker's earlier items.
                              sharedBy:
                                type: integer
                                description: The actions in its commit. Each has an equal part of the times.
                              executors:
                                properties:
                                  measure:
                                    enum:
                                    - FULL
                                    - SAMPLED
                                    - SHARED
                                    - CLIENT
                                    type: string
                                    description: How far the figures can be trusted. Without it, nothing was measured.
                                  peakMemoryBytes:
                                    type: integer
                                    description: The most that it held at once, without the page cache.
                                  cpuSeconds:
                                    type: number
                                    description: Its processor time.
                                  wallSeconds:
                                    type: number
                                    description: The time in which that was spent.
                                  requestedMemoryBytes:
                                    type: integer
                                    description: Its container's request.
                                  memoryLimitBytes:
                                    type: integer
                                    description: Its container's limit.
                                  requestedCores:
                                    type: number
                                    description: Its container's request.
                                type: object
                                description: 'Spark''s executors: the largest peak, the sums of the times, and the size of one.'
                            type: object
                            description: What the latest attempt used and asked for, once it has ended.
                          outputUri:
                            type: string
                            description: Where a larger output is.
                          outputDigest:
                            type: string
                            description: The digest of that file.
                          outputLost:
                            type: boolean
                            description: Set if its output could not be read.
                          tables:
                            properties:
                              lake:
                                type: string
                                description: The lake. All connections to one catalog have the same.
                              read:
                                description: The first 100 tables and views that it read.
                                items:
                                  properties:
                                    name:
                                      description: As `schema.name`, in lower case.
                                      maxLength: 512
                                      pattern: ^[^.]+(\.[^.]+)+$
                                      type: string
                                    version:
                                      maxLength: 100
                                      type: string
                                      description: The version that it read.
                                    order:
                                      type: integer
                                      description: That version's place among the table's commits.
                                  required:
                                  - name
                                  type: object
                                maxItems: 100
                                type: array
                              wrote:
                                description: Its first 100 writes.
                                items:
                                  properties:
                                    name:
                                      description: As `schema.name`, in lower case.
                                      maxLength: 512
                                      pattern: ^[^.]+(\.[^.]+)+$
                                      type: string
                                    version:
                                      maxLength: 100
                                      type: string
                                      description: The version that it made. A probe finds those of Spark and of containers.
                                    order:
                                      type: integer
                                      description: That version's place among the table's commits.
                                    how:
                                      description: What it does to the rows that were there.
                                      enum:
                                      - REPLACE
                                      - OVERWRITE
                                      - APPEND
                                      - HISTORY
                                      - UNKNOWN
                                      type: string
                                    changed:
                                      description: False if it wrote the same rows again.
                                      type: boolean
                                    partitions:
                                      items:
                                        type: string
                                      type: array
                                      description: The partitions that changed, if they are few.
                                    rows:
                                      type: integer
                                      description: The table's rows afterwards.
                                    added:
                                      type: integer
                                      description: The rows that it wrote.
                                    removed:
                                      type: integer
                                      description: The rows that it deleted or replaced.
                                  required:
                                  - name
                                  type: object
                                maxItems: 100
                                type: array
                              unrecorded:
                                type: boolean
                                description: Set if the store was down when it ended, so that a probe must find its writes.
                            type: object
                            description: The tables that it read and wrote.
                          race:
                            maxLength: 1500
                            type: string
                            description: Set if it read a table that an action in no order with it wrote later. That fails the run.
                          resumedFrom:
                            type: string
                            description: The earlier invocation in which it ran.
                          outcome:
                            enum:
                            - Succeeded
                            - Failed
                            - OutOfMemory
                            - TimedOut
                            - NotStarted
                            - Disrupted
                            - Cancelled
                            - DeadlineExceeded
                            type: string
                            description: How its last attempt ended, once it has finished.
                          invocationTiming:
                            properties:
                              startTime:
                                format: date-time
                                type: string
                                description: When it started.
                              endTime:
                                format: date-time
                                type: string
                                description: When it ended.
                            type: object
                            description: When it ran.
                          programStartTime:
                            format: date-time
                            type: string
                            description: When the latest attempt's main container started, or a worker took it.
                          jobId:
                            type: string
                            description: The name of the latest attempt's Job.
                          engineJobId:
                            type: string
                            description: BigQuery's id for the latest attempt's last statement.
                          movedToSpark:
                            type: boolean
                            description: Set if an attempt found that its connection is Spark's. The next one runs there, at no retry's cost.
                          retryCount:
                            description: Retries after failures.
                            type: integer
                          disruptionCount:
                            description: New attempts after a lost pod or Job.
                            type: integer
                          attempt:
                            properties:
                              jobUid:
                                description: The UID of its Job.
                                type: string
                              startTime:
                                description: When its Job was created.
                                format: date-time
                                type: string
                              pool:
                                type: string
                                description: The pool's Job, if it runs on workers. It then has no Job of its own.
                              running:
                                description: Whether its main container has started.
                                type: boolean
                              stop:
                                properties:
                                  outcome:
                                    enum:
                                    - Succeeded
                                    - Failed
                                    - OutOfMemory
                                    - TimedOut
                                    - NotStarted
                                    - Disrupted
                                    - Cancelled
                                    - DeadlineExceeded
                                    type: string
                                    description: What the attempt will count as.
                                  message:
                                    description: Why it is being stopped.
                                    maxLength: 1500
                                    type: string
                                  reason:
                                    enum:
                                    - QuotaFull
                                    - ConcurrencyPoolFull
                                    - NoNode
                                    - ImageUnavailable
                                    - PodInputMissing
                                    - PodRefused
                                    - HotKey
                                    - Stopping
                                    - Retrying
                                    - LostTooOften
                                    - Deleted
                                    type: string
                                    description: A code for what it was waiting for when its time ran out.
                                  at:
                                    description: Since when.
                                    format: date-time
                                    type: string
                                required:
                                - outcome
                                - message
                                - at
                                type: object
                                description: Set while the operator is stopping it.
                            required:
                            - jobUid
                            - startTime
                            type: object
                            description: The attempt under way.
                          nextAttemptTime:
                            format: date-time
                            type: string
                            description: When the next attempt is due.
                          progress:
                            properties:
                              percent:
                                description: How much of the input has been read.
                                type: integer
                              secondsLeft:
                                type: integer
                                description: An estimate.
                              items:
                                description: The ranges that the input is now in.
                                type: integer
                              itemsDone:
                                description: Those that were accepted.
                                type: integer
                              itemsRunning:
                                description: Those that workers hold.
                                type: integer
                              splits:
                                description: How often a running item was split.
                                type: integer
                              counters:
                                description: As many as fit in 3 KB. They are tentative until it succeeds.
                                type: object
                                x-kubernetes-preserve-unknown-fields: true
                            required:
                            - percent
                            - items
                            - itemsDone
                            - itemsRunning
                            - splits
                            type: object
                            description: 'With `parallel`: how far the latest attempt has come.'
                          resolved:
                            properties:
                              image:
                                description: The image of the main container.
                                type: string
                              serviceAccount:
                                description: The account that the pods run as.
                                type: string
                              timeout:
                                description: The longest that one attempt may take.
                                type: string
                              executorsCount:
                                type: integer
                                description: The executors that Spark starts with.
                              maxExecutorsCount:
                                type: integer
                                description: The most executors that Spark may have.
                            required:
                            - image
                            - serviceAccount
                            - timeout
                            type: object
                            description: What applies, after defaults and caps.
                          sparkHistoryUrl:
                            type: string
                            description: The latest attempt on the Spark history server.
                          executedNotebookUri:
                            type: string
                            description: Where the latest attempt left its notebook.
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
                          supersededAttempts:
                            description: The last ten attempts that another one followed.
                            items:
                              properties:
                                jobId:
                                  description: The name of its Job.
                                  type: string
                                outcome:
                                  enum:
                                  - Succeeded
                                  - Failed
                                  - OutOfMemory
                                  - TimedOut
                                  - NotStarted
                                  - Disrupted
                                  - Cancelled
                                  - DeadlineExceeded
                                  type: string
                                  description: How it ended.
                                message:
                                  description: The cause.
                                  maxLength: 1500
                                  type: string
                                reason:
                                  enum:
                                  - QuotaFull
                                  - ConcurrencyPoolFull
                                  - NoNode
                                  - ImageUnavailable
                                  - PodInputMissing
                                  - PodRefused
                                  - HotKey
                                  - Stopping
                                  - Retrying
                                  - LostTooOften
                                  - Deleted
                                  type: string
                                  description: A code for the cause, where `outcome` alone does not tell it.
                                invocationTiming:
                                  properties:
                                    startTime:
                                      format: date-time
                                      type: string
                                      description: When it started.
                                    endTime:
                                      format: date-time
                                      type: string
                                      description: When it ended.
                                  type: object
                                  description: When it ran.
                                programStartTime:
                                  format: date-time
                                  type: string
                                  description: When its main container started, or a worker took it.
                                retryCount:
                                  description: The retries before it.
                                  type: integer
                                memory:
                                  type: string
                                  description: Its main container's memory.
                                usage:
                                  properties:
                                    measure:
                                      enum:
                                      - FULL
                                      - SAMPLED
                                      - SHARED
                                      - CLIENT
                                      type: string
                                      description: How far the figures can be trusted. Without it, nothing was measured.
                                    peakMemoryBytes:
                                      type: integer
                                      description: The most that it held at once, without the page cache.
                                    cpuSeconds:
                                      type: number
                                      description: Its processor time.
                                    wallSeconds:
                                      type: number
                                      description: The time in which that was spent.
                                    requestedMemoryBytes:
                                      type: integer
                                      description: Its container's request.
                                    memoryLimitBytes:
                                      type: integer
                                      description: Its container's limit.
                                    requestedCores:
                                      type: number
                                      description: Its container's request.
                                    containerPeakBytes:
                                      type: integer
                                      description: Its container's peak, with the page cache and a worker's earlier items.
                                    sharedBy:
                                      type: integer
                                      description: The actions in its commit. Each has an equal part of the times.
                                    executors:
                                      properties:
                                        measure:
                                          enum:
                                          - FULL
                                          - SAMPLED
                                          - SHARED
                                          - CLIENT
                                          type: string
                                          description: How far the figures can be trusted. Without it, nothing was measured.
                                        peakMemoryBytes:
                                          type: integer
                                          description: The most that it held at once, without the page cache.
                                        cpuSeconds:
                                          type: number
                                          description: Its processor time.
                                        wallSeconds:
                                          type: number
                                          description: The time in which that was spent.
                                        requestedMemoryBytes:
                                          type: integer
                                          description: Its container's request.
                                        memoryLimitBytes:
                                          type: integer
                                          description: Its container's limit.
                                        requestedCores:
                                          type: number
                                          description: Its container's request.
                                      type: object
                                      description: 'Spark''s executors: the largest peak, the sums of the times, and the size of one.'
                                  type: object
                                  description: What it used and asked for.
                                output:
                                  description: 'A script''s error, as `{type: error, result: {message}}`.'
                                  x-kubernetes-preserve-unknown-fields: true
                                events:
                                  description: Its last events.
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
                                logUrl:
                                  type: string
                                  description: The server's route to its log.
                              required:
                              - jobId
                              - outcome
                              - message
                              - invocationTiming
                              type: object
                            maxItems: 10
                            type: array
                          index:
                            description: Its place in the list, from 0.
                            type: integer
                          item:
                            description: The item, if it is short.
                            x-kubernetes-preserve-unknown-fields: true
                        required:
                        - index
                        type: object
                      type: array
                      description: 'With `forEach`: each item''s progress.'
                  required:
                  - target
                  type: object
                maxItems: 200
                type: array
                description: Each selected action's progress. Past 200 actions and items, or 256 KB, only the query API has it.
              failures:
                items:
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
                      description: Which action failed.
                    failureReason:
                      description: The cause.
                      maxLength: 1500
                      type: string
                  required:
                  - target
                  - failureReason
                  type: object
                maxItems: 10
                type: array
                description: 'In place of `actions`: the first failures.'
              compactState:
                type: string
                description: 'In place of `actions`: a letter for each action''s state, deflated and in base64.'
              graphDigest:
                type: string
                description: The digest of the file at `graphUri`, as the run read it.
              orderedByTables:
                type: boolean
                description: Whether its actions wait for those that write the tables which they read. Runs that an earlier release started do not.
              finallyStartTime:
                format: date-time
                type: string
                description: When the `finally` actions became due.
              restarted:
                type: boolean
                description: Whether it resumes an earlier invocation.
              restartedFrom:
                type: string
                description: The name of that invocation.
              wroteTables:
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
                maxItems: 100
                type: array
                description: 'Once it has ended: the first 100 tables that it wrote.'
              unrecordedConnections:
                items:
                  type: string
                type: array
                description: The connections through which it may have written while the store was down.
              archived:
                type: boolean
                description: Whether the store holds the finished run and its logs.
              settings:
                type: object
                x-kubernetes-preserve-unknown-fields: true
                description: The chart's images, defaults and caps as they were when the run started.
            type: object
            description: How the run is going.
            default:
              observedGeneration: -1
            x-kubernetes-map-type: atomic
        required:
        - spec
        type: object
