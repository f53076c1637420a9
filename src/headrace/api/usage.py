"""Defines what an attempt used, beside what it asked for."""

from enum import StrEnum

from headrace.api.base import Status


class Measure(StrEnum):
    FULL = "FULL"  # the kernel's own counts for the attempt's processes
    SAMPLED = "SAMPLED"  # only some moments, or some items, were seen, so it may have used more
    SHARED = "SHARED"  # its process also served other attempts, so it may have needed less
    CLIENT = "CLIENT"  # without the warm Spark application, which did its queries


class PodUsage(Status):
    measure: Measure | None = None
    """How far the figures can be trusted. Without it, nothing was measured."""
    peak_memory_bytes: int | None = None
    """The most that it held at once, without the page cache."""
    cpu_seconds: float | None = None
    """Its processor time."""
    wall_seconds: float | None = None
    """The time in which that was spent."""
    requested_memory_bytes: int | None = None
    """Its container's request."""
    memory_limit_bytes: int | None = None
    """Its container's limit."""
    requested_cores: float | None = None
    """Its container's request."""


class Usage(PodUsage):
    container_peak_bytes: int | None = None
    """Its container's peak, with the page cache and a worker's earlier items."""
    shared_by: int | None = None
    """The actions in its commit. Each has an equal part of the times."""
    executors: PodUsage | None = None
    """Spark's executors: the largest peak, the sums of the times, and the size of one."""
