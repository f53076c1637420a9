"""Adds up the samples that the cluster's metrics API gives of an attempt's pods."""

from dataclasses import dataclass, field
from datetime import datetime

from headrace.api.base import Json
from headrace.api.observed import Pod
from headrace.api.scalars import parse_duration
from headrace.api.usage import Measure, PodUsage, Usage
from headrace.core.attempts import jobs, usage
from headrace.core.programs.memory import amount


@dataclass
class _Series:
    is_executor: bool
    until: datetime  # the time up to which its processor time has been counted
    used: PodUsage


@dataclass
class Samples:
    _pods: dict[str, _Series] = field(default_factory=dict)

    def add(self, pod: Pod, sample: Json) -> None:
        """Count a PodMetrics object. It has a rate over a window, which may have been counted before."""
        main = next((it["usage"] for it in sample["containers"] if it["name"] == jobs.MAIN), None)
        if main is None or not (started := jobs.running_since(pod)):
            return
        at, held, cores = (
            datetime.fromisoformat(sample["timestamp"]),
            *map(amount, (main["memory"], main["cpu"])),
        )
        is_executor = jobs.JOB_UID_LABEL not in pod["metadata"]["labels"]
        series = self._pods.get(pod["metadata"]["uid"]) or _Series(is_executor, started, PodUsage())
        seconds, used = min(parse_duration(sample["window"]), at - series.until).total_seconds(), series.used
        if seconds <= 0:
            return
        self._pods[pod["metadata"]["uid"]], series.until, used.measure = series, at, Measure.SAMPLED
        used.peak_memory_bytes = max(used.peak_memory_bytes or 0, int(held))
        used.cpu_seconds = (used.cpu_seconds or 0) + float(cores) * seconds
        used.wall_seconds = (used.wall_seconds or 0) + seconds
        usage.note_requests(used, jobs.main_resources(pod["spec"]))

    def total(self) -> Usage:
        whole = usage.combined([it.used for it in self._pods.values() if not it.is_executor])
        if executors := [it.used for it in self._pods.values() if it.is_executor]:
            whole.executors = PodUsage.model_validate(vars(usage.combined(executors)))
        return whole
