"""The kinds of object that Headrace reads and writes."""

from dataclasses import dataclass
from urllib.parse import quote

from headrace.api.base import API_VERSION
from headrace.api.meta import INVOCATION_LABEL, SHARD_LABEL, USABLE_LABEL


@dataclass(frozen=True)
class Resource:
    api_version: str
    plural: str
    kind: str

    def path(self, namespace: str | None, name: str = "", subresource: str = "") -> str:
        root = f"/apis/{self.api_version}" if "/" in self.api_version else f"/api/{self.api_version}"
        parts = [*(("namespaces", namespace) if namespace else ()), self.plural, name, subresource]
        return "/".join([root, *(quote(part, safe="") for part in parts if part)])


TASKS = Resource(API_VERSION, "laketasks", "LakeTask")
INVOCATIONS = Resource(API_VERSION, "workflowinvocations", "WorkflowInvocation")
PIPELINES = Resource(API_VERSION, "pipelines", "Pipeline")
PROTOCOLS = Resource(API_VERSION, "protocols", "Protocol")
JOBS = Resource("batch/v1", "jobs", "Job")
PODS = Resource("v1", "pods", "Pod")
ACCOUNTS = Resource("v1", "serviceaccounts", "ServiceAccount")
CONFIG_MAPS = Resource("v1", "configmaps", "ConfigMap")
SECRETS = Resource("v1", "secrets", "Secret")
SERVICES = Resource("v1", "services", "Service")
EVENTS = Resource("v1", "events", "Event")
NAMESPACES = Resource("v1", "namespaces", "Namespace")
ROLE_BINDINGS = Resource("rbac.authorization.k8s.io/v1", "rolebindings", "RoleBinding")
CLUSTER_ROLES = Resource("rbac.authorization.k8s.io/v1", "clusterroles", "ClusterRole")
NETWORK_POLICIES = Resource("networking.k8s.io/v1", "networkpolicies", "NetworkPolicy")
TOKEN_REVIEWS = Resource("authentication.k8s.io/v1", "tokenreviews", "TokenReview")
CALLER_REVIEWS = Resource("authorization.k8s.io/v1", "subjectaccessreviews", "SubjectAccessReview")
OWN_REVIEWS = Resource("authorization.k8s.io/v1", "selfsubjectaccessreviews", "SelfSubjectAccessReview")
ACCESS_REVIEWS = Resource("authorization.k8s.io/v1", "localsubjectaccessreviews", "LocalSubjectAccessReview")
LEASES = Resource("coordination.k8s.io/v1", "leases", "Lease")


def watched(shard: str) -> dict[Resource, str]:
    """What the operator watches, with the label selector that keeps it to its own objects."""
    ours = f"{SHARD_LABEL}={shard}" if shard else f"!{SHARD_LABEL}"
    return {
        **dict.fromkeys((TASKS, INVOCATIONS, PIPELINES), ours),
        PROTOCOLS: "",
        **dict.fromkeys((JOBS, PODS), f"{INVOCATION_LABEL},{ours}"),
        ACCOUNTS: f"{USABLE_LABEL}=true",
    }
