"""Keeps two runs for one partition from overlapping, whatever started them."""

from collections.abc import Container

from headrace.api.base import Json
from headrace.api.invocation import state_of
from headrace.kube.cache import Key, controller_of, key_of
from headrace.kube.resources import INVOCATIONS
from headrace.operator.cluster.view import Cluster


def siblings(cluster: Cluster, invocation: Json) -> list[Json]:
    """Return the other unfinished runs of the same task and partition."""
    partition, owner = invocation["spec"].get("cause", {}).get("partition"), controller_of(invocation)
    if partition is None or not owner:
        return []
    return [
        it
        for it in cluster.caches[INVOCATIONS].find(invocation["metadata"]["namespace"], owner["uid"])
        if it["spec"].get("cause", {}).get("partition") == partition
        and key_of(it) != key_of(invocation)
        and not state_of(it).finished
    ]


def ahead_of(cluster: Cluster, invocation: Json, admitted: Container[Key]) -> str | None:
    """Return the run that has the partition, if another has. `admitted` holds those that were let in."""

    def rank(it: Json) -> tuple[bool, str, str]:
        metadata = it["metadata"]
        has_begun = (
            key_of(it) in admitted
            or it.get("status", {}).get("counts")
            or cluster.jobs.find(metadata["namespace"], metadata["uid"])
        )
        return not has_begun, metadata["creationTimestamp"], metadata["name"]

    first = min(siblings(cluster, invocation), key=rank, default=None)
    own = rank(invocation)
    return first["metadata"]["name"] if first and own[0] and rank(first) < own else None
