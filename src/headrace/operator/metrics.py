"""Defines what /metrics shows. Anyone can read it, so no label names a namespace or an object."""

import collections
import re
from collections.abc import Iterator, Mapping
from dataclasses import dataclass
from typing import Any

import prometheus_client
from prometheus_client import Counter, Gauge, Histogram
from prometheus_client.core import GaugeMetricFamily
from prometheus_client.registry import Collector

from headrace.api.base import Json
from headrace.api.invocation import InvocationState, Trigger
from headrace.api.progress import Outcome
from headrace.api.usage import Measure, Usage
from headrace.kube.cache import Cache
from headrace.kube.resources import INVOCATIONS, PIPELINES, TASKS, Resource
from headrace.sql import ranges

prometheus_client.disable_created_metrics()  # type: ignore[no-untyped-call]

_WAITS = (0.1, 0.25, 0.5, 1, 2.5, 5, 10, 30, 60, 120, 300, 900, 3600)
_PLURAL = re.compile(r"/(?:api/v1|apis/[^/]+/[^/]+)(?:/namespaces/[^/]+(?=/))?/([^/]+)(?:/[^/]+(/[^/]+))?")

LEADER = Gauge("headrace_leader", "1 on the replica that writes")
QUEUE_DEPTH = Gauge("headrace_queue_depth", "Objects that wait to be reconciled", ["queue"])
RECONCILE_SECONDS = Histogram("headrace_reconcile_seconds", "The time of one reconcile", ["queue"])
RECONCILE_ERRORS = Counter("headrace_reconcile_errors", "Reconciles that will be tried again", ["queue"])
SCHEDULE_LAG = Histogram("headrace_schedule_lag_seconds", "From a slot to its invocation", buckets=_WAITS)
START_LATENCY = Histogram(
    "headrace_start_latency_seconds", "From an invocation's creation until an attempt runs", buckets=_WAITS
)
INVOCATIONS_FINISHED = Counter("headrace_invocations_finished", "Runs that ended", ["state", "trigger"])
ATTEMPTS_FINISHED = Counter("headrace_attempts_finished", "Attempts that ended", ["outcome"])
_USE = ["pod", "measure"]
_PEAK = Histogram(
    "headrace_attempt_peak_memory_bytes",
    "The peak of each attempt that was measured",
    _USE,
    buckets=[2**it for it in range(26, 37)],
)
_SHARE = Histogram(
    "headrace_attempt_memory_request_ratio",
    "An attempt's peak, divided by its request",
    _USE,
    buckets=(0.1, 0.25, 0.5, 0.75, 1, 1.5, 2),
)
_CPU = Counter("headrace_attempt_cpu_seconds", "The processor time that attempts used", _USE)
_CPU_ASKED = Counter("headrace_attempt_requested_cpu_seconds", "What the same attempts had requested", _USE)
_UNMEASURED = Counter("headrace_attempts_unmeasured", "Attempts that ended without figures", ["pod"])
SKIPPED_SLOTS = Counter("headrace_skipped_slots", "Slots that will never run")
ALERTS = Counter("headrace_alerts", "Alerts for late or overdue runs, and for stale tables", ["kind"])
VERSIONS = Counter("headrace_table_writes", "Writes to tables that attempts reported")
PROBES = Counter("headrace_probes", "Probes of catalogs", ["outcome"])
_FRESHNESS = Gauge("headrace_watched_tables", "Tables that have freshness", ["state"])
STORE_ERRORS = Counter("headrace_store_errors", "Transactions that failed")
POOL_SLOTS = Gauge("headrace_concurrency_pool_slots", "The use of each concurrency pool", ["pool", "use"])
_API_REQUESTS = Counter("headrace_api_requests", "Calls to the API server", ["verb", "resource", "code"])
_API_SECONDS = Histogram("headrace_api_request_seconds", "The time to the API server's answer", ["verb"])

# A series that starts at 1 shows no increase.
for _kind in ("Late", "Overdue", "Stale"):
    ALERTS.labels(_kind)
for _kind in ("Succeeded", "Failed"):
    PROBES.labels(_kind)
_tables: dict[str, tuple[int, int]] = {}  # the watched and the stale ones of each namespace
_FRESHNESS.labels("fresh").set_function(lambda: sum(watched - stale for watched, stale in _tables.values()))
_FRESHNESS.labels("stale").set_function(lambda: sum(stale for _, stale in _tables.values()))
for _pod, _measure in (*(("main", it) for it in Measure), ("executors", Measure.SAMPLED)):
    _UNMEASURED.labels(_pod)
    for _metric in (_PEAK, _SHARE, _CPU, _CPU_ASKED):
        _metric.labels(_pod, _measure)
for _outcome in Outcome:
    ATTEMPTS_FINISHED.labels(_outcome)
for _state in filter(lambda it: it.finished, InvocationState):
    for _trigger in (*Trigger, "NONE"):
        INVOCATIONS_FINISHED.labels(_state, _trigger)


def note_reply(method: str, path: str, code: int, seconds: float) -> None:
    parts = _PLURAL.match(path)
    _API_REQUESTS.labels(method, "".join(parts.groups("")) if parts else "other", code).inc()
    _API_SECONDS.labels(method).observe(seconds)


def note_freshness(namespace: str, watched: int, stale: int) -> None:
    _tables[namespace] = watched, stale


def note_usage(usage: Usage) -> None:
    for pod, it in (("main", usage), ("executors", usage.executors)):
        if it and not it.measure:
            _UNMEASURED.labels(pod).inc()
        elif it:
            _PEAK.labels(pod, it.measure).observe(peak := it.peak_memory_bytes or 0)
            _CPU.labels(pod, it.measure).inc(it.cpu_seconds or 0)
            _CPU_ASKED.labels(pod, it.measure).inc((it.requested_cores or 0) * (it.wall_seconds or 0))
            if it.requested_memory_bytes:
                _SHARE.labels(pod, it.measure).observe(peak / it.requested_memory_bytes)


def note_status(current: Json, status: Json) -> None:
    """Count the changes from the status of `current` to `status`. Call it once, after the write."""
    before: Any = current.get("status", {})
    if (skipped := status.get("skippedSlots", 0) - before.get("skippedSlots", 0)) > 0:
        SKIPPED_SLOTS.inc(skipped)
    if "endTime" in status.get("invocationTiming", {}) and "endTime" not in before.get(
        "invocationTiming", {}
    ):
        INVOCATIONS_FINISHED.labels(
            status["state"], current["spec"].get("cause", {}).get("trigger", "NONE")
        ).inc()


@dataclass(frozen=True, eq=False)
class Census(Collector):
    caches: Mapping[Resource, Cache[Json]]

    def collect(self) -> Iterator[GaugeMetricFamily]:
        objects = GaugeMetricFamily("headrace_objects", "Objects by state", labels=["kind", "state"])
        stalled = GaugeMetricFamily("headrace_stalled", "Objects that need someone to act", labels=["kind"])
        backlog = 0
        for resource in (TASKS, INVOCATIONS, PIPELINES):
            statuses = [it.get("status", {}) for it in self.caches[resource].values()]
            for state, count in collections.Counter(it.get("state", "PENDING") for it in statuses).items():
                objects.add_metric([resource.kind, state], count)
            stalled.add_metric([resource.kind], sum(map(_is_stalled, statuses)))
            backlog += sum(it.get("backlog", 0) for it in statuses)
        partitions = GaugeMetricFamily(
            "headrace_partitions", "Partitions of ON_CHANGE tasks", labels=["state"]
        )
        changes = [
            found for it in self.caches[TASKS].values() if (found := it.get("status", {}).get("changes"))
        ]
        for state in ("queued", "failed"):
            partitions.add_metric([state], sum(len(ranges.unpack(it.get(state, []))) for it in changes))
        yield from (objects, stalled, partitions)
        yield GaugeMetricFamily("headrace_pipeline_backlog", "Files that wait for a run", backlog)


def _is_stalled(status: Json) -> bool:
    """Return whether an object waits for someone to act. A failed run is `Stalled` too, but does not wait."""
    holds = any(it["type"] == "Stalled" and it["status"] == "True" for it in status.get("conditions", []))
    return holds and "endTime" not in status.get("invocationTiming", {})
