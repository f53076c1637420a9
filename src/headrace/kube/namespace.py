"""What makes a namespace ready for runs. The chart's `runNamespaces` makes the same."""

from headrace.api.base import Json
from headrace.api.meta import USABLE_LABEL
from headrace.kube.resources import ACCOUNTS, ROLE_BINDINGS, Resource

DRIVER_ROLE = "headrace-spark-driver"
# Each is an account and its ClusterRole. A user who has no token of their own borrows one for the server.
_LENDERS = VIEWER, LOG_VIEWER, FILE_SENDER = "headrace-viewer", "headrace-log-viewer", "headrace-file-sender"


def account_objects(namespace: str, account: str) -> list[tuple[Resource, Json]]:
    def manifest(resource: Resource, metadata: Json, **rest: object) -> tuple[Resource, Json]:
        head = {"apiVersion": resource.api_version, "kind": resource.kind}
        return resource, head | {"metadata": metadata | {"namespace": namespace}} | rest

    def binding(name: str, role: str, subject: str) -> tuple[Resource, Json]:
        return manifest(
            ROLE_BINDINGS,
            {"name": name},
            roleRef={"apiGroup": "rbac.authorization.k8s.io", "kind": "ClusterRole", "name": role},
            subjects=[{"kind": "ServiceAccount", "name": subject, "namespace": namespace}],
        )

    return [
        manifest(ACCOUNTS, {"name": account, "labels": {USABLE_LABEL: "true"}}),
        binding(f"{account}-spark-driver", DRIVER_ROLE, account),
        *(manifest(ACCOUNTS, {"name": name}) for name in _LENDERS),
        *(binding(f"{name}-account", name, name) for name in _LENDERS),
    ]
