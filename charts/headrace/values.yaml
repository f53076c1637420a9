# No image is published: `make push REGISTRY=…` builds yours and prints these three values.
images:
  operator: localhost/headrace/operator:0.1.0
  runner: localhost/headrace/runner:0.1.0
  spark: localhost/headrace/spark:0.1.0

# Watch only these namespaces, with Roles in place of a ClusterRole. Empty: all namespaces.
watchNamespaces: []

# More than one needs store.postgresqlSecret. One leads, and all serve the API.
replicas: 1
# With PostgreSQL: how long after a leader's death another takes over.
leaseSeconds: 15

# Take only the objects whose label headrace.dev/shard has this value. Empty: those without the label.
shard: ""

# Existing namespaces to make ready for runs, as `headrace init namespace` does.
runNamespaces: []

# Hosts, other than Amazon's and Google's, that a namespace may make the operator call: its S3 server, a
# webhook, and the host of an https:// graph. `*` matches any text.
allowedHosts: []

# Private certificate authorities, for the operator and for every pod.
trustedCa:
  # A ConfigMap in this namespace and in each that has runs. Its bundle replaces the images' own, so it needs
  # the public authorities too.
  configMap: ""
  key: ca-bundle.crt
  # For Spark: a key that holds the same authorities as a Java trust store.
  javaKey: ""

# A proxy for the operator and for every pod, such as http://proxy.example.com:3128.
proxy:
  https: ""
  http: ""
  # Hosts and domains to call directly, besides loopback, .svc, .cluster.local and the clouds' credential addresses.
  noProxy: []

# Whether the cluster assigns the user, as OpenShift does: true, false, or auto to ask the cluster.
openShift: auto

# Limits that actions share through `concurrencyPool`, such as
#   warehouse: {limit: 5, namespaces: ["sales-*"]}
concurrencyPools: {}

server:
  # Turn this off only where a service mesh encrypts the pods' traffic: callers send tokens.
  tls: true
  # A Secret with tls.crt, tls.key and ca.crt, for the host RELEASE.NAMESPACE.svc. Without one, the operator
  # makes a certificate and renews it.
  tlsSecret: ""

networkPolicy:
  # In runNamespaces, let only runs' pods call a run's pods.
  runs: true
  # Let only workers, the other replicas and `from` call the server.
  enabled: false
  # NetworkPolicy peers: the API server's addresses (for the command), Prometheus, and senders of file events.
  from: []
  # NetworkPolicy egress rules for the operator, besides DNS and its replicas. Empty: no limit.
  egress: []

# For the Prometheus operator, and Grafana's dashboard sidecar.
monitoring:
  podMonitor: false
  rules: false
  dashboard: false
  labels: {}

# History, logs and the progress of large runs.
store:
  retentionDays: 90
  # A Secret whose key `url` holds postgresql://USER:PASSWORD@HOST/DATABASE. Without one, SQLite on the volume.
  postgresqlSecret: ""
  # For the one upgrade that moves to PostgreSQL: copy SQLite's file into the empty database first.
  copyFromVolume: false
  # For one upgrade: go on with a store although it lacks some or all of what the operator wrote.
  acceptLoss: false
  volume:
    # Without it, SQLite's file goes with the operator's pod.
    enabled: true
    size: 10Gi
    storageClassName: ""

# For e-mail from notificationsConfig.
smtp:
  host: ""
  port: 587
  # STARTTLS, TLS or NONE
  tls: STARTTLS
  # Most servers want a domain of yours here.
  from: headrace@localhost
  # The full domain name that the operator greets the server with. Empty: its own, RELEASE.NAMESPACE.svc.
  ehloName: ""
  # A Secret with the keys `username` and `password`.
  secret: ""
  allowedRecipients: ["*"]

# Sends OpenLineage events for the actions that use a lake.
openLineage:
  # The endpoint, such as http://marquez.lineage.svc:5000/api/v1/lineage
  url: ""
  # A Secret whose key `apiKey` is sent as a bearer token.
  secret: ""

# The CRDs are templates, so `helm upgrade` upgrades them. `helm uninstall` leaves them, and your objects.
crds:
  install: true

# The users' and Spark drivers' ClusterRoles, with the admission policies that confine them.
# Turn this and crds.install off in all but one release of a cluster.
sharedRoles:
  install: true

# What a run gets where it says nothing. A run records these when it starts.
defaults:
  timeout: 24h
  startDeadline: 10m
  retryBackoff: 10s
  maxDisruptions: 5
  concurrentActionsLimit: 50
  podTemplate:
    resources:
      requests: {cpu: 100m, memory: 256Mi}
  spark:
    properties: {}
    driver:
      resources:
        requests: {cpu: "1", memory: 2Gi}
    executor:
      resources:
        requests: {cpu: "1", memory: 2Gi}
    # eventLogDir: s3://lake/spark-events
    # historyServerUrl: https://spark-history.example.com

# What no run may exceed.
caps:
  maxExecutors: 1000
  maxConcurrentActions: 500
  maxWorkers: 100
  maxPipelineRuns: 100
  maxPipelineRunsPerNamespace: 75
  maxChangeRunsPerNamespace: 75
  maxRetryMemory: 30Gi
  maxTimeout: 30d

operator:
  resources:
    requests: {cpu: 100m, memory: 256Mi}
    limits: {memory: 1Gi}
  imagePullSecrets: []
  nodeSelector: {}
  tolerations: []
  affinity: {}
  priorityClassName: ""
  podAnnotations: {}
  # More variables, as in a pod's `env`. For actions' pods, use defaults.podTemplate.env.
  extraEnv: []
