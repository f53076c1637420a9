# Written by `make generate`; do not edit.
apiVersion: apiextensions.k8s.io/v1
kind: CustomResourceDefinition
metadata:
  name: pipelines.headrace.dev
  annotations:
    helm.sh/resource-policy: keep
spec:
  group: headrace.dev
  scope: Namespaced
  names:
    kind: Pipeline
    plural: pipelines
    singular: pipeline
    shortNames:
    - hpl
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
    - name: Backlog
      type: integer
      jsonPath: .status.backlog
    - name: Running
      type: integer
      jsonPath: .status.counts.running
    - name: Succeeded
      type: integer
      jsonPath: .status.counts.succeeded
    - name: Failed
      type: integer
      jsonPath: .status.counts.failed
    - name: Polled
      type: date
      jsonPath: .status.lastPollTime
    - name: File
      type: string
      jsonPath: .status.lastFile.uri
      priority: 1
    - name: Invocation
      type: string
      jsonPath: .status.latestInvocation.name
      priority: 1
    - name: Age
      type: date
      jsonPath: .metadata.creationTimestamp
    - name: Message
      type: string
      jsonPath: .status.message
    schema:
      openAPIV3Schema:
        description: A protocol that runs once on each version of each file that matches.
        properties:
          apiVersion:
            type: string
          kind:
            type: string
          metadata:
            type: object
          spec:
            properties:
              displayName:
                maxLength: 1024
                minLength: 1
                type: string
                description: A name for people to read.
              description:
                maxLength: 4096
                type: string
                description: What the pipeline is for.
              sources:
                description: Folders to poll. A pipeline that has some takes no file from anywhere else.
                items:
                  properties:
                    id:
                      description: The `sourceId` of its files.
                      maxLength: 128
                      pattern: ^[A-Za-z0-9][-A-Za-z0-9_.]*$
                      type: string
                    uri:
                      description: A folder, with all that lies below it.
                      maxLength: 1024
                      pattern: ^(s3|gs)://[^/]+(/.*)?$
                      type: string
                    exclude:
                      description: Globs of files and folders below `uri` to leave out, such as `*.tmp` or `scratch/`.
                      items:
                        maxLength: 1024
                        minLength: 1
                        type: string
                      maxItems: 64
                      type: array
                    queue:
                      maxLength: 1024
                      minLength: 1
                      type: string
                      description: 'Where the folder''s file events arrive: the URL of an SQS queue, or a Pub/Sub subscription as `projects/PROJECT/subscriptions/NAME`. The operator deletes the messages
                        that it has read.'
                    pollInterval:
                      maxLength: 40
                      pattern: ^([0-9]{1,7}(\.[0-9]{1,9})?[dhms]){1,4}$
                      type: string
                      description: 'The wait between two listings, at least 1s. Default: 30s, or 1h with a `queue`.'
                    name:
                      maxLength: 1024
                      minLength: 1
                      type: string
                      description: 'The `sourceName` of its files. Default: `id`.'
                    type:
                      maxLength: 1024
                      minLength: 1
                      type: string
                      description: 'The `sourceType` of its files. Default: `s3` or `gcs`.'
                  required:
                  - id
                  - uri
                  type: object
                maxItems: 16
                type: array
              triggerType:
                maxLength: 1024
                minLength: 1
                type: string
                description: Ignored.
              triggerCondition:
                properties:
                  groupOperator:
                    description: Whether all its groups must hold (the default), or any.
                    enum:
                    - AND
                    - OR
                    type: string
                  groups:
                    description: The groups of rules.
                    items:
                      properties:
                        groupOperator:
                          description: Whether all its rules must hold (the default), or any.
                          enum:
                          - AND
                          - OR
                          type: string
                        groups:
                          description: The rules.
                          items:
                            properties:
                              key:
                                description: '`sourceId`, `sourceType`, `sourceName`, `category`, `filePath`, `tags`, `pipeline`, `metadata.NAME` or `labels.NAME`.'
                                maxLength: 256
                                pattern: ^(sourceId|sourceType|sourceName|category|filePath|tags|pipeline|(metadata|labels)\..+)$
                                type: string
                              operator:
                                enum:
                                - is
                                - is not
                                - contains
                                - does not contain
                                - begins with
                                - ends with
                                - matches
                                - exists
                                - does not exist
                                - has a tag that is
                                - does not have a tag that is
                                type: string
                                description: How to compare. `matches` takes a glob.
                              value:
                                maxLength: 1024
                                type: string
                                description: What to compare with.
                              groupLevel:
                                maximum: 3
                                minimum: 1
                                type: integer
                                description: Ignored.
                            required:
                            - key
                            - operator
                            type: object
                            x-kubernetes-validations:
                            - fieldPath: .value
                              message: is required, except with exists and does not exist
                              rule: has(self.value) || self.operator in ['exists', 'does not exist']
                          maxItems: 64
                          minItems: 1
                          type: array
                        groupLevel:
                          maximum: 3
                          minimum: 1
                          type: integer
                          description: Ignored.
                      required:
                      - groups
                      type: object
                    maxItems: 64
                    minItems: 1
                    type: array
                  groupLevel:
                    maximum: 3
                    minimum: 1
                    type: integer
                    description: Ignored.
                required:
                - groups
                type: object
                description: 'Which files to run on. Default: all of its sources''.'
              protocol:
                properties:
                  name:
                    maxLength: 1024
                    minLength: 1
                    type: string
                    description: A name for people to read.
                  description:
                    maxLength: 4096
                    type: string
                    description: What it does.
                  config:
                    description: The parameters that `pipelineConfig` fills, for expressions to read as `config`.
                    maxProperties: 100
                    type: object
                    additionalProperties:
                      properties:
                        type:
                          description: 'Default: `string`. An `object` may also be a list.'
                          enum:
                          - string
                          - number
                          - boolean
                          - object
                          - array
                          - secret
                          type: string
                        secret:
                          description: 'The same as the type `secret`: its value is `{secretKeyRef: {name, key}}`.'
                          type: boolean
                        required:
                          description: A pipeline must give it, unless it has a default.
                          type: boolean
                        default:
                          x-kubernetes-preserve-unknown-fields: true
                          description: Its value where a pipeline gives none.
                        description:
                          maxLength: 4096
                          type: string
                          description: What it means.
                      type: object
                  constants:
                    description: Values for expressions to read as `constants`.
                    type: object
                    x-kubernetes-preserve-unknown-fields: true
                  connection:
                    maxLength: 253
                    pattern: ^[a-z0-9]([-a-z0-9]*[a-z0-9])?(\.[a-z0-9]([-a-z0-9]*[a-z0-9])?)*$
                    type: string
                    description: The Secret of the lake, for the steps that can have a `connection` and name none.
                  steps:
                    description: They run in order, unless they say `dependsOn`.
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
                                      rule: '(has(self.configMap) ? 1 : 0) + (has(self.secret) ? 1 : 0) + (has(self.emptyDir) ? 1 : 0) + (has(self.persistentVolumeClaim) ? 1 : 0) + (has(self.ephemeral)
                                        ? 1 : 0) + (has(self.projected) ? 1 : 0) + (has(self.csi) ? 1 : 0) == 1'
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
                                      rule: '(has(self.configMap) ? 1 : 0) + (has(self.secret) ? 1 : 0) + (has(self.emptyDir) ? 1 : 0) + (has(self.persistentVolumeClaim) ? 1 : 0) + (has(self.ephemeral)
                                        ? 1 : 0) + (has(self.projected) ? 1 : 0) + (has(self.csi) ? 1 : 0) == 1'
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
                            rule: '(has(self.mainJarFileUri) ? 1 : 0) + (has(self.mainClass) ? 1 : 0) + (has(self.pythonScriptFile) ? 1 : 0) + (has(self.sqlScriptFile) ? 1 : 0) + (has(self.sqlScript) ?
                              1 : 0) == 1'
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
                                      rule: '(has(self.configMap) ? 1 : 0) + (has(self.secret) ? 1 : 0) + (has(self.emptyDir) ? 1 : 0) + (has(self.persistentVolumeClaim) ? 1 : 0) + (has(self.ephemeral)
                                        ? 1 : 0) + (has(self.projected) ? 1 : 0) + (has(self.csi) ? 1 : 0) == 1'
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
                                      rule: '(has(self.configMap) ? 1 : 0) + (has(self.secret) ? 1 : 0) + (has(self.emptyDir) ? 1 : 0) + (has(self.persistentVolumeClaim) ? 1 : 0) + (has(self.ephemeral)
                                        ? 1 : 0) + (has(self.projected) ? 1 : 0) + (has(self.csi) ? 1 : 0) == 1'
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
                        id:
                          description: What `dependsOn` and `steps['ID']` call it.
                          maxLength: 1024
                          minLength: 1
                          type: string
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
                          description: 'The table that its SQL writes. Default: its `id`, read as `name` or `schema.name`.'
                        description:
                          maxLength: 4096
                          type: string
                          description: What it does.
                        dependsOn:
                          items:
                            maxLength: 1024
                            minLength: 1
                            type: string
                          maxItems: 100
                          type: array
                          description: 'The steps to wait for. Default: the one before.'
                      required:
                      - id
                      type: object
                      x-kubernetes-validations:
                      - message: set exactly one of spark, notebook, container, script, sql, dataPreparation, dbt, maintenance, rollback, probe
                        rule: '(has(self.spark) ? 1 : 0) + (has(self.notebook) ? 1 : 0) + (has(self.container) ? 1 : 0) + (has(self.script) ? 1 : 0) + (has(self.sql) ? 1 : 0) + (has(self.dataPreparation)
                          ? 1 : 0) + (has(self.dbt) ? 1 : 0) + (has(self.maintenance) ? 1 : 0) + (has(self.rollback) ? 1 : 0) + (has(self.probe) ? 1 : 0) == 1'
                      - fieldPath: .parallel
                        message: only a script can be split
                        rule: '!has(self.parallel) || has(self.script)'
                    maxItems: 100
                    minItems: 1
                    type: array
                required:
                - steps
                type: object
                description: The steps, inline.
              protocolSlug:
                maxLength: 1024
                minLength: 1
                type: string
                description: The slug of a Protocol in this namespace.
              protocolVersion:
                maxLength: 40
                pattern: ^v[0-9]+\.[0-9]+\.[0-9]+$
                type: string
                description: Its version.
              pipelineConfig:
                description: Values for the protocol's `config`. It may also hold `notificationsConfig`.
                type: object
                x-kubernetes-preserve-unknown-fields: true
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
              retryBehavior:
                enum:
                - ALWAYS
                - OOM_ONLY
                - NEVER
                type: string
                description: 'Which failures of a step get three retries, each with twice the memory. Default: `ALWAYS`.'
              taskScriptTimeoutMins:
                maximum: 525600
                minimum: 1
                type: integer
                description: 'The longest that one attempt of a step may take. Default: the chart''s, 24h.'
              maxSlotLimit:
                maximum: 100000
                minimum: 1
                type: integer
                description: 'How many of its invocations run at once. Default: as many as the chart''s cap allows.'
              priority:
                description: 'At the chart''s cap, a higher one goes first within its namespace. Default: 5.'
                maximum: 10
                minimum: 1
                type: integer
              standby:
                description: 'Keep this many warm workers for its steps. Default: 0, so that each step starts a pod.'
                maximum: 5
                minimum: 0
                type: integer
              disabled:
                description: Start no runs. Files that arrive meanwhile wait for `headrace reprocess`.
                type: boolean
              historyLimit:
                description: 'How many finished invocations to keep. Default: 20.'
                maximum: 1000
                minimum: 0
                type: integer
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
                description: Defaults for the steps.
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
                description: Defaults for the steps, on top of the chart's.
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
            type: object
            x-kubernetes-validations:
            - message: set exactly one of protocol, protocolSlug
              rule: '(has(self.protocol) ? 1 : 0) + (has(self.protocolSlug) ? 1 : 0) == 1'
            - message: protocolSlug and protocolVersion go together
              rule: has(self.protocolSlug) == has(self.protocolVersion)
            - message: set sources or triggerCondition, or both
              rule: has(self.sources) || has(self.triggerCondition)
            description: Which files, and what to run.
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
                description: '`STARTING` until each source has been listed, and `ACTION_REQUIRED` while it is `Stalled`.'
                enum:
                - STARTING
                - ACTIVE
                - DISABLED
                - ACTION_REQUIRED
                type: string
              message:
                maxLength: 1500
                type: string
                description: Why it is stalled, or else the message of its latest run.
              counts:
                description: 'File versions by state: `running`, `succeeded`, `failed` and `cancelled`, or without a run `unprocessed`, `unmatched`, `superseded`, `withheld` and `unreadable`. A version
                  that failed counts as `replaced` or `deleted` once that has happened to it.'
                type: object
                additionalProperties:
                  type: integer
              backlog:
                description: File versions that wait to be matched, for the run that writes them, or for their turn.
                type: integer
              lastFile:
                properties:
                  uri:
                    description: Which file.
                    type: string
                  at:
                    description: When it matched.
                    format: date-time
                    type: string
                required:
                - uri
                - at
                type: object
                description: The file that matched last.
              lastPollTime:
                format: date-time
                type: string
                description: The latest of the sources'.
              latestInvocation:
                properties:
                  name:
                    description: Its name.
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
                  file:
                    description: The URI of its file.
                    type: string
                  createTime:
                    description: When it was created.
                    format: date-time
                    type: string
                  message:
                    maxLength: 1500
                    type: string
                    description: What it is waiting for, or why it failed.
                required:
                - name
                - state
                - file
                - createTime
                type: object
                description: The run that was created last.
              latestFailure:
                type: string
                description: The run of the newest file that counts as `failed`.
              sources:
                description: How polling goes.
                items:
                  properties:
                    id:
                      description: Which source this is.
                      type: string
                    uri:
                      description: Its folder.
                      type: string
                    since:
                      description: Files from before this time wait for `headrace reprocess`.
                      format: date-time
                      type: string
                    lastPollTime:
                      format: date-time
                      type: string
                      description: When a listing last began that went well. It is renewed once a minute.
                    message:
                      maxLength: 1500
                      type: string
                      description: Why it cannot be listed.
                  required:
                  - id
                  - uri
                  - since
                  type: object
                maxItems: 16
                type: array
              protocol:
                properties:
                  slug:
                    description: The protocol's slug.
                    type: string
                  version:
                    description: Its version.
                    type: string
                  digest:
                    description: The digest of its spec when the pipeline first used it.
                    type: string
                required:
                - slug
                - version
                - digest
                type: object
                description: The Protocol in use.
            type: object
            description: Its sources, backlog and latest run.
            default:
              observedGeneration: -1
            x-kubernetes-map-type: atomic
        required:
        - spec
        type: object
