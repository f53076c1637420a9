"""What makes a namespace ready for runs. The chart's `runNamespaces` makes the same."""

from headrace.api.base import Json
from headrace.api.meta import USABLE_LABEL
from headrace.kube.resources import ACCOUNTS, ROLE_BINDINGS, Resource

DRIVER_ROLE = "headrace-spark-driver"


def account_objects(namespace: str, account: str) -> list[tuple[Resource, Json]]:
    def manifest(resource: Resource, metadata: Json, **rest: object) -> tuple[Resource, Json]:
        head = {"apiVersion": resource.api_version, "kind": resource.kind}
        return resource, head | {"metadata": metadata | {"namespace": namespace}} | rest

    return [
        manifest(ACCOUNTS, {"name": account, "labels": {USABLE_LABEL: "true"}}),
        manifest(
            ROLE_BINDINGS,
            {"name": f"{account}-spark-driver"},
            roleRef={"apiGroup": "rbac.authorization.k8s.io", "kind": "ClusterRole", "name": DRIVER_ROLE},
            subjects=[{"kind": "ServiceAccount", "name": account, "namespace": namespace}],
        ),
    ]
