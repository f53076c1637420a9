"""Sets what an attempt used against what it asked for, in rows for the web UI."""

from headrace.api.base import Json
from headrace.api.usage import PodUsage, Usage
from headrace.core.views.usage import cpu_text, mean_cores, memory_text, size


def gauges(usage: Usage | None) -> list[Json]:
    """Return a row for each figure. `share` is its part of the request, if both are known."""
    if not usage:
        return []
    rows = [_memory("Peak memory", usage), _processor("Processor time", usage)]
    if executors := usage.executors:
        rows.append(_memory("Peak memory of an executor", executors))
        rows.append(_processor("Processor time of all executors", executors))
    return rows


def _memory(label: str, usage: PodUsage) -> Json:
    request, limit = usage.requested_memory_bytes, usage.memory_limit_bytes
    asked = f"{size(request)} requested" if request else "No request"
    share = (usage.peak_memory_bytes or 0) / request if request and usage.measure else None
    return {
        "label": label,
        "used": memory_text(usage),
        "asked": f"{asked}, limit {size(limit)}" if limit else asked,
        "share": share,
    }


def _processor(label: str, usage: PodUsage) -> Json:
    request, mean = usage.requested_cores, mean_cores(usage) if usage.measure else None
    return {
        "label": label,
        "used": cpu_text(usage) + (f", {mean:.2g} CPU on average" if mean is not None else ""),
        "asked": f"{request:g} CPU requested" if request else "No request",
        "share": mean / request if request and mean is not None else None,
    }
