"""Lists the pipelines that can take files, as their last reconcile understood them."""

import asyncio
from collections import defaultdict
from dataclasses import dataclass, field
from datetime import datetime

from headrace.api.base import Json
from headrace.api.pipeline import LastFile, Pipeline, SourceStatus
from headrace.api.problems import Problem
from headrace.kube.cache import Key, key_of
from headrace.kube.pools import Pool
from headrace.operator.pipelines.queues import PipelineQueues
from headrace.operator.queue import Clock
from headrace.store.ledger import State


@dataclass
class Active:
    pipeline: Pipeline
    template: Json | None = None  # None while it cannot start runs; its files wait
    problems: list[Problem] = field(default_factory=list)  # why there is no template
    pools: list[Pool] = field(default_factory=list)  # the pools of workers that it keeps warm
    basis: object = None  # what the three fields above were worked out from
    sources: dict[str, SourceStatus] = field(default_factory=dict)  # by folder
    troubles: dict[str, Problem] = field(default_factory=dict)  # by the part that met them
    last_file: LastFile | None = None
    warnings: list[str] = field(default_factory=list)  # still to be posted as events
    counts: dict[State, int] = field(default_factory=dict)  # the number of its ledger's entries in each state
    latest_failure: str | None = None  # the run of the newest file that `counts` has as failed
    is_counted: bool = False  # whether `counts` is up to date
    count_after: float = 0  # on the monotonic clock
    swept: int = 0  # the id of the last failed entry that was looked up in storage
    sweep_at: datetime | None = None  # when the next ones are
    reported: dict[str, State] = field(default_factory=dict)  # each run's state as last recorded
    # This is held from reading a ledger entry to starting its run, and while runs are recorded.
    starting: asyncio.Lock = field(default_factory=asyncio.Lock)

    @property
    def key(self) -> Key:
        return self.pipeline.metadata.namespace, self.pipeline.metadata.name


class Registry:
    def __init__(self, queues: PipelineQueues, clock: Clock) -> None:
        self.clock = clock
        self._by_namespace: defaultdict[str, dict[str, Active]] = defaultdict(dict)
        self._read: dict[Key, tuple[str, int]] = {}  # the UID and generation, also of one that is not valid
        self.on_change = queues.pipelines.add  # for a pipeline whose status is out of date
        self.on_found = queues.matches.add  # for one that has files to match
        self.on_failed = queues.sweeps.add  # for one that has failed files
        self.on_waiting = queues.backlog.add  # for one that has files to start

    def get(self, key: Key) -> Active | None:
        return self._by_namespace.get(key[0], {}).get(key[1])

    def put(self, active: Active) -> None:
        self._by_namespace[active.key[0]][active.key[1]] = active
        self._read[active.key] = active.pipeline.metadata.uid, active.pipeline.metadata.generation

    def has_read(self, current: Json) -> bool:
        return self._read.get(key_of(current)) == (
            current["metadata"]["uid"],
            current["metadata"]["generation"],
        )

    def remove(self, key: Key, current: Json | None) -> None:
        self._by_namespace.get(key[0], {}).pop(key[1], None)
        self._read.pop(key, None)
        if current:
            self._read[key] = current["metadata"]["uid"], current["metadata"]["generation"]

    def standby(self, key: Key) -> tuple[list[Pool], int] | None:
        active = self.get(key)
        return (active.pools, active.pipeline.spec.standby) if active and active.basis else None

    def in_namespace(self, namespace: str) -> list[Active]:
        return list(self._by_namespace.get(namespace, {}).values())

    def ledger_changed(self, active: Active) -> None:
        active.is_counted = False
        self.on_change(active.key)

    def report(self, active: Active, who: str, problem: Problem | None) -> None:
        before = active.troubles.pop(who, None)
        active.troubles |= {who: problem} if problem else {}
        if before != problem:
            self.on_change(active.key)
