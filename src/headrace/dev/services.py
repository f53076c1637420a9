"""What the local cluster runs beside the operator: SeaweedFS for S3, and the ways in from the host."""

from headrace.api.base import Json
from headrace.api.meta import STORAGE_SECRET
from headrace.dev.layout import S3, SERVER, Relay

NAMESPACE = "headrace-system"
BUCKET = "lake"
# They guard nothing: the server is reachable only from this host.
CREDENTIALS = {
    "AWS_ACCESS_KEY_ID": "headrace",
    "AWS_SECRET_ACCESS_KEY": "headrace-dev",
    "AWS_REGION": "us-east-1",
}
_S3_PORT = 8333


def _object(api_version: str, kind: str, name: str, **rest: object) -> Json:
    return {
        "apiVersion": api_version,
        "kind": kind,
        "metadata": {"name": name, "namespace": NAMESPACE},
        **rest,
    }


def _service(name: str, selector: dict[str, str], port: int, relay: Relay) -> Json:
    spec = {"type": "NodePort", "selector": selector, "ports": [{"port": port, "nodePort": relay.node_port}]}
    return _object("v1", "Service", name, spec=spec)


def storage_secret(namespace: str) -> Json:
    values = CREDENTIALS | {
        "AWS_ENDPOINT_URL": f"http://s3.{NAMESPACE}.svc:{_S3_PORT}",
        "HEADRACE_OUTPUT_URI": f"s3://{BUCKET}/output/{namespace}",
    }
    metadata = {"name": STORAGE_SECRET, "namespace": namespace}
    return {"apiVersion": "v1", "kind": "Secret", "metadata": metadata, "stringData": values}


def manifests(image: str) -> list[Json]:
    labels = {"app.kubernetes.io/name": "seaweedfs"}
    server = {
        "name": "seaweedfs",
        "image": image,
        "command": [
            *("weed", "-logtostderr", "server", "-dir=/data", "-ip=127.0.0.1", "-ip.bind=0.0.0.0"),
            *("-master.volumeSizeLimitMB=1024", "-master.electionTimeout=1s", "-volume.max=200"),
            *("-master.telemetry=false", "-volume.preStopSeconds=0", "-s3", f"-s3.port={_S3_PORT}"),
        ],
        "env": [{"name": name, "value": value} for name, value in CREDENTIALS.items()],
        "volumeMounts": [{"name": "data", "mountPath": "/data"}, {"name": "tmp", "mountPath": "/tmp"}],
        "readinessProbe": {"tcpSocket": {"port": _S3_PORT}, "periodSeconds": 1},
        "resources": {"requests": {"cpu": "50m", "memory": "128Mi"}},
    }
    pod = {
        "containers": [server],
        "securityContext": {"runAsUser": 185, "runAsGroup": 185, "fsGroup": 185},
        "enableServiceLinks": False,
        "terminationGracePeriodSeconds": 10,
        "volumes": [
            {"name": "data", "persistentVolumeClaim": {"claimName": "s3"}},
            {"name": "tmp", "emptyDir": {}},
        ],
    }
    deployment = {
        "strategy": {"type": "Recreate"},
        "selector": {"matchLabels": labels},
        "template": {"metadata": {"labels": labels}, "spec": pod},
    }
    claim = {"accessModes": ["ReadWriteOnce"], "resources": {"requests": {"storage": "10Gi"}}}
    return [
        {"apiVersion": "v1", "kind": "Namespace", "metadata": {"name": NAMESPACE}},
        _object("v1", "PersistentVolumeClaim", "s3", spec=claim),
        _object("apps/v1", "Deployment", "s3", spec=deployment),
        _service("s3", labels, _S3_PORT, S3),
        _service("headrace-dev", {"app.kubernetes.io/name": "headrace"}, 8080, SERVER),
        storage_secret("default"),
        _object("v1", "ServiceAccount", "developer"),
        {
            "apiVersion": "rbac.authorization.k8s.io/v1",
            "kind": "ClusterRoleBinding",
            "metadata": {"name": "headrace-developer"},
            "roleRef": {
                "apiGroup": "rbac.authorization.k8s.io",
                "kind": "ClusterRole",
                "name": "headrace-editor",
            },
            "subjects": [{"kind": "ServiceAccount", "name": "developer", "namespace": NAMESPACE}],
        },
    ]
