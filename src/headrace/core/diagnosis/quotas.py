"""Works out whether pods fit a namespace's ResourceQuotas together.

A dry run cannot tell, since it counts each pod alone. A driver that fits while its executor does not would
wait for that executor, and hold the room that it needs.
"""

from collections import Counter
from collections.abc import Iterator, Sequence
from dataclasses import dataclass

from headrace.api.base import Json
from headrace.core.programs.memory import amount

_SHORT_NAMES = {"count/pods": "pods"} | {
    it: f"requests.{it}" for it in ("cpu", "memory", "ephemeral-storage")
}


@dataclass(frozen=True)
class Shortage:
    quota: str
    resource: str
    limit: str
    is_lasting: bool  # the pods would not fit even if nothing else ran


def shortage(quotas: Sequence[Json], pods: Sequence[Json]) -> Shortage | None:
    """Return a limit that keeps the pods from running at once. A lasting one comes first."""
    return max(_shortages(quotas, pods), key=lambda it: it.is_lasting, default=None)


def _shortages(quotas: Sequence[Json], pods: Sequence[Json]) -> Iterator[Shortage]:
    for quota in quotas:
        counted = [_demand(it["spec"]) for it in pods if _is_in_scope(it["spec"], quota["spec"])]
        for resource, limit in quota["spec"].get("hard", {}).items():
            needed = sum(it[_SHORT_NAMES.get(resource, resource)] for it in counted)
            used = _thousandths(quota.get("status", {}).get("used", {}).get(resource, "0"))
            if needed and needed + used > (most := _thousandths(limit)):
                yield Shortage(quota["metadata"]["name"], resource, limit, needed > most)


def _demand(spec: Json) -> Counter[str]:
    """Count as Kubernetes does, in thousandths: an init container runs alone, but for sidecars before it."""
    sidecars, peak = Counter[str](), Counter[str]()
    for container in spec.get("initContainers", []):
        peak |= sidecars + _of_container(container)
        sidecars += _of_container(container) if container.get("restartPolicy") else Counter()
    return (peak | sum(map(_of_container, spec["containers"]), sidecars)) + Counter(pods=1000)


def _of_container(container: Json) -> Counter[str]:
    resources = container.get("resources", {})
    limits = resources.get("limits", {})
    kinds = {"limits": limits, "requests": limits | resources.get("requests", {})}
    return Counter({f"{kind}.{name}": _thousandths(it) for kind in kinds for name, it in kinds[kind].items()})


def _thousandths(quantity: str) -> int:
    return int(amount(quantity) * 1000)


def _is_in_scope(pod: Json, quota: Json) -> bool:
    has_deadline = "activeDeadlineSeconds" in pod
    asks = any(it.endswith((".cpu", ".memory")) for it in _demand(pod))
    scopes = {"Terminating": has_deadline, "NotTerminating": not has_deadline}
    scopes |= {"BestEffort": not asks, "NotBestEffort": asks}
    rules = [{"scopeName": it} for it in quota.get("scopes", [])]
    rules += quota.get("scopeSelector", {}).get("matchExpressions", [])
    return all(
        _has_priority(pod, it) if it["scopeName"] == "PriorityClass" else scopes.get(it["scopeName"])
        for it in rules
    )


def _has_priority(pod: Json, rule: Json) -> bool:
    name, operator = pod.get("priorityClassName"), rule.get("operator", "Exists")
    matches = name in rule.get("values", []) if operator in ("In", "NotIn") else bool(name)
    return matches == (operator in ("In", "Exists"))
