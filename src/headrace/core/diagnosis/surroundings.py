"""Judges how the operator and its pods fit their surroundings: mail, a proxy, authorities and nodes."""

import re
from collections.abc import Iterator, Mapping, Sequence

from headrace.api.base import Json
from headrace.api.pod import PodTemplate
from headrace.api.settings import Smtp
from headrace.core.diagnosis.findings import Finding

# The first pattern that an error matches gives the remedy.
_MAIL_REMEDIES = {
    "CERTIFICATE_VERIFY_FAILED.*mismatch": "Set smtp.host to a name that the server's certificate has",
    "CERTIFICATE_VERIFY_FAILED": "Add the server's authority to the bundle in the chart's trustedCa",
    "WRONG_VERSION_NUMBER|RECORD_LAYER|STARTTLS|AUTH extension|Disconnected": (
        "Check smtp.tls against smtp.port: TLS usually goes with 465, and STARTTLS with 587"
    ),
    "SMTPAuthenticationError": "Correct the user and the password in the Secret that smtp.secret names",
    "(?i)helo": "Set smtp.ehloName to a domain name that the server accepts",
    "SMTPSenderRefused": "Set smtp.from to an address that the server accepts, and smtp.secret if need be",
}
_UNREACHED = "Check smtp.host and smtp.port, and that the operator's network allows them"


def of_mail(smtp: Smtp, error: str | None) -> Finding:
    """`error` is what stopped a rehearsal of sending, with the name of its class."""
    if not smtp.host:
        return Finding("ok", "The chart names no SMTP server, so only webhooks are sent")
    if error:
        remedies = (remedy for pattern, remedy in _MAIL_REMEDIES.items() if re.search(pattern, error))
        return Finding("problem", f"{smtp.host} takes no mail: {error}", next(remedies, _UNREACHED))
    if smtp.secret and smtp.tls == "NONE":
        return Finding(
            "warning", f"The password goes to {smtp.host} in the clear", "Set smtp.tls to STARTTLS"
        )
    return Finding("ok", f"{smtp.host} accepts the operator as a sender")


def of_proxies(errors: Mapping[str, str | None]) -> Finding:
    """`errors` has each proxy's host, and what stopped the operator from connecting to it."""
    for host, error in errors.items():
        if error:
            remedy = "Correct the chart's proxy, and check that the operator's network allows it"
            return Finding("problem", f"The operator cannot reach the proxy {host}: {error}", remedy)
    return Finding(
        "ok", f"The operator reaches the proxy {' and '.join(errors)}" if errors else "None is set"
    )


def mounted_keys(template: PodTemplate) -> Iterator[tuple[str, str | None]]:
    """Yield each ConfigMap without which no pod of this template starts, with each key that it must have."""
    for source in (it.config_map for it in template.volumes if it.config_map):
        if not source.get("optional"):
            for item in source.get("items") or [{}]:
                yield source["name"], item.get("key")


def of_mounts(template: PodTemplate, config_maps: Mapping[str, Json | None], namespace: str) -> Finding:
    """Judge whether a namespace has what the chart mounts in every pod, such as the bundle of authorities."""
    for name, key in mounted_keys(template):
        found = config_maps[name]
        if found is None:
            detail = f"The chart mounts the ConfigMap {name} in every pod, and {namespace} has none"
            return Finding(
                "problem", detail, "Copy it there, or have trust-manager keep it in every namespace"
            )
        if key and key not in found.get("data", {}) | found.get("binaryData", {}):
            detail = f"The ConfigMap {name} in {namespace} lacks the key {key}, so no pod can start"
            return Finding("problem", detail, "Add the key, or correct it in the chart's values")
    names = ", ".join(config_maps)
    return Finding("ok", f"{namespace} has {names}" if names else "The chart mounts no ConfigMap in pods")


def of_platform(architecture: str, nodes: Sequence[Json], template: PodTemplate) -> Finding:
    """Judge whether a pod with the chart's defaults could get a node on which the images do not run."""
    subject = f"The operator runs on linux/{architecture}"
    if template.affinity:
        return Finding("ok", f"{subject}, and an affinity chooses pods' nodes")
    for node in (it for it in nodes if _is_open(it, template)):
        labels = node["metadata"].get("labels", {})
        system, own = labels.get("kubernetes.io/os", "linux"), labels.get("kubernetes.io/arch", architecture)
        if (system, own) != ("linux", architecture):
            detail = f"{subject}, and pods may get {node['metadata']['name']}, which is {system}/{own}"
            remedy = (
                f"Unless your images are for both, put kubernetes.io/arch: {architecture} and"
                " kubernetes.io/os: linux in the chart's operator.nodeSelector and"
                " defaults.podTemplate.nodeSelector"
            )
            return Finding("warning", detail, remedy)
    return Finding("ok", f"{subject}, and no other platform is open to pods")


def _is_open(node: Json, template: PodTemplate) -> bool:
    """A tainted node counts as closed, since a toleration is given on purpose."""
    is_tainted = any(it["effect"] != "PreferNoSchedule" for it in node.get("spec", {}).get("taints", []))
    return not is_tainted and node["metadata"].get("labels", {}).items() >= template.node_selector.items()


def of_refused_pod(deployment: Json) -> Finding | None:
    """Return the finding for a Deployment whose pod the cluster refuses to create."""
    for condition in deployment.get("status", {}).get("conditions", []):
        if (condition["type"], condition["status"]) == ("ReplicaFailure", "True"):
            message = condition.get("message", "")
            remedy = "Change the quota or the policy that it names, or the chart's values under operator"
            if "security context constraint" in message:
                message = message.partition(": [")[0]  # the rest has a line for each constraint
                remedy = "Upgrade the chart with openShift=true, so that the cluster assigns the user"
            return Finding("problem", f"The cluster refuses its pod: {message}", remedy)
    return None
