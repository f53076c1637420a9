"""Works out how much memory an attempt gets."""

from dataclasses import replace
from decimal import Decimal

from headrace.api.pod import PodTemplate, Resources
from headrace.core.programs.resolve import Resolution, layered

STARTING_MEMORY = "512Mi"
_MIB = 2**20
_UNITS = {
    **{unit: Decimal(1000) ** power for power, unit in enumerate([*"num", "", *"kMGTPE"], -3)},
    **{f"{letter}i": Decimal(1024) ** power for power, letter in enumerate("KMGTPE", 1)},
}


def amount(quantity: str) -> Decimal:
    number = quantity.rstrip("numkKMGTPEi")
    return Decimal(number) * _UNITS[quantity[len(number) :]]


def mebibytes(quantity: str) -> int:
    return int(amount(quantity) / _MIB)


def memory_of(pod: PodTemplate) -> str | None:
    return pod.resources.limits.get("memory") or pod.resources.requests.get("memory")


def for_attempt(resolution: Resolution, retries: int) -> Resolution:
    """Return the resolution with the memory that an attempt gets after this many retries.

    Doubling stops at the chart's cap, but the result is never less than the action asked for.
    """
    memory = resolution.action.memory
    if resolution.retry.double_memory and retries:
        first = mebibytes(memory or memory_of(resolution.pod) or STARTING_MEMORY)
        cap = mebibytes(resolution.settings.caps.max_retry_memory)
        memory = f"{max(first, min(first * 2 ** min(retries, 40), cap))}Mi"
    if not memory:
        return resolution
    own = PodTemplate(resources=Resources(requests={"memory": memory}, limits={"memory": memory}))
    return replace(resolution, pod=layered(resolution.pod, own))
