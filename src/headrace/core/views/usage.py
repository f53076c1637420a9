"""Puts usage into words. A figure that is not the attempt's own, or not whole, says so."""

import math

from headrace.api.progress import ActionStatus
from headrace.api.usage import Measure, PodUsage, Usage
from headrace.core.attempts.usage import combined
from headrace.core.views.snapshot import span

NOT_MEASURED = "not measured"
_REMARKS = {Measure.SAMPLED: " (sampled)", Measure.SHARED: " (shared)", Measure.CLIENT: " (without Spark)"}


def size(count: int) -> str:
    """Write bytes as a quantity that a manifest takes. It is rounded up."""
    mebibytes = math.ceil(count / 2**20)
    return f"{mebibytes}Mi" if mebibytes < 1024 else f"{math.ceil(mebibytes / 10.24 - 1e-9) / 100:g}Gi"


def mean_cores(usage: PodUsage) -> float | None:
    return (usage.cpu_seconds or 0) / usage.wall_seconds if usage.wall_seconds else None


def qualified(figure: str, measure: Measure) -> str:
    return ("at least " if measure == Measure.SAMPLED else "") + figure + _REMARKS.get(measure, "")


def memory_text(usage: PodUsage) -> str:
    return qualified(size(usage.peak_memory_bytes or 0), usage.measure) if usage.measure else NOT_MEASURED


def cpu_text(usage: PodUsage) -> str:
    seconds = usage.cpu_seconds or 0
    figure = f"{seconds:.2f}s" if seconds < 60 else span(seconds)
    return qualified(figure, usage.measure) if usage.measure else NOT_MEASURED


def requests_text(cores: float | None, memory: int | None) -> str:
    return ", ".join(filter(None, [size(memory) if memory else "", f"{cores:g} CPU" if cores else ""]))


def of_action(action: ActionStatus) -> Usage | None:
    """Return the usage of an action's latest attempt or, with `forEach`, of the items that have ended."""
    if not (items := [it.usage for it in action.items or [] if it.usage]):
        return action.usage
    whole, executors = combined(items), [it.executors for it in items if it.executors]
    whole.executors = combined(executors) if executors else None
    return whole
