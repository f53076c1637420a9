"""Puts together what an attempt used and what it asked for."""

from collections.abc import Sequence

from headrace.api.base import Json
from headrace.api.usage import Measure, PodUsage, Usage
from headrace.core.attempts.jobs import Observation
from headrace.core.programs import memory
from headrace.core.programs.resolve import Resolution
from headrace.runners.report import Report

# A program can write a report of its own, so each figure has a limit that the API server can store.
_FIGURES = {"peakMemoryBytes": 2**50, "cpuSeconds": 1e12, "wallSeconds": 1e12}
_OPTIONAL = {"containerPeakBytes": 2**50, "sharedBy": 2**20}
_LEAST_CERTAIN_FIRST = (Measure.CLIENT, Measure.SAMPLED, Measure.SHARED, Measure.FULL)


def reported(report: Report | None) -> Usage | None:
    """Return the runner's figures, unless it gave none or they make no sense."""
    if not (report and isinstance(given := report.usage, dict) and _FIGURES.keys() <= given.keys()):
        return None
    limits = {key: it for key, it in (_FIGURES | _OPTIONAL).items() if key in given}
    try:
        if not all(0 <= given[key] <= limit for key, limit in limits.items()):
            return None
        return Usage(measure=Measure(given.get("measure", "")), **{key: given[key] for key in limits})
    except (TypeError, ValueError):
        return None


def note_requests(usage: PodUsage, resources: Json) -> None:
    """Add a container's `resources`. As in Kubernetes, a limit stands for a request that is missing."""
    limits = resources.get("limits", {})
    requests = limits | resources.get("requests", {})
    usage.requested_memory_bytes = _bytes(requests.get("memory"))
    usage.memory_limit_bytes = _bytes(limits.get("memory"))
    usage.requested_cores = float(memory.amount(requests["cpu"])) if "cpu" in requests else None


def _bytes(quantity: str | None) -> int | None:
    return None if quantity is None else min(int(memory.amount(quantity)), 2**62)


def of_attempt(resolution: Resolution, retries: int, found: Observation, report: Report | None) -> Usage:
    """Return the usage of an attempt that has ended. The runner's figures are better than samples."""
    sampled = found.sampled or Usage()
    usage = reported(report) or sampled.model_copy()
    resources = found.resources
    if resources is None:
        resources = memory.for_attempt(resolution, retries).pod.resources.to_json()
    note_requests(usage, resources)
    is_in_a_pod = found.resources is not None  # a local run's Spark has no executors apart from its driver
    if sampled.executors or (resolution.executor and is_in_a_pod and usage.measure != Measure.CLIENT):
        usage.executors = sampled.executors or PodUsage()
    return usage


def combined(parts: Sequence[PodUsage | None]) -> Usage:
    """Return the usage of parts that each had a container: the highest peak, and the sums of the times.

    If a part was not measured, the whole may have used more than the others show.
    """
    known = [it for it in parts if it and it.measure]
    if not known:
        return Usage.model_validate(vars(next(filter(None, parts), PodUsage())))
    whole = Usage.model_validate(vars(max(known, key=lambda it: it.peak_memory_bytes or 0)))
    measures = {it.measure if it and it.measure else Measure.SAMPLED for it in parts}
    whole.measure, whole.shared_by = min(measures, key=_LEAST_CERTAIN_FIRST.index), None
    whole.cpu_seconds = round(sum(it.cpu_seconds or 0 for it in known), 3)
    whole.wall_seconds = round(sum(it.wall_seconds or 0 for it in known), 3)
    ceilings = [(it.container_peak_bytes or 0) if isinstance(it, Usage) else 0 for it in parts]
    whole.container_peak_bytes = max(ceilings) if all(ceilings) else None
    return whole
