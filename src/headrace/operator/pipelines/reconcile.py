"""Reconciles a Pipeline or a Protocol."""

import time
from collections.abc import Callable
from dataclasses import dataclass, field
from datetime import datetime, timedelta

from headrace.api.base import Json
from headrace.api.meta import DEFAULT_ACCOUNT, Event, Metadata
from headrace.api.pipeline import Pipeline, PipelineStatus, SourceStatus
from headrace.api.problems import Invalid, Problem, parse
from headrace.api.protocol import Protocol, ProtocolStatus
from headrace.core.pipelines import protocols
from headrace.core.pipelines import status as rules
from headrace.core.reporting import clip, record, set_conditions
from headrace.kube.cache import Key
from headrace.kube.client import ApiError
from headrace.kube.pools import standby_pools
from headrace.kube.resources import PIPELINES, PROTOCOLS
from headrace.operator.cluster import prerequisites
from headrace.operator.cluster.view import Cluster
from headrace.operator.pipelines.outcomes import Outcomes, states_of, unreported
from headrace.operator.pipelines.registry import Active, Registry
from headrace.operator.pipelines.writers import file_state
from headrace.operator.storage import restoring
from headrace.operator.workers.pools import Pools
from headrace.store.database import StoreError
from headrace.store.ledger import BACKLOG, State

_RECHECK = timedelta(seconds=5)
_REPORT_SECONDS = 0.4  # a burst of files then shares one status write, and its runs start first


@dataclass
class Pipelines:
    cluster: Cluster
    registry: Registry
    outcomes: Outcomes
    poll: Callable[[Key], None]
    tidy: Callable[[Key], None]
    pools: Pools
    _report_at: dict[Key, float] = field(default_factory=dict)

    async def reconcile(self, key: Key) -> datetime | None:
        current = self.cluster.caches[PIPELINES].get(*key)
        if current is None or "deletionTimestamp" in current["metadata"] or restoring.is_held(current):
            self.registry.remove(key, current)
            self._report_at.pop(key, None)
            return None
        now, status = self.cluster.clock(), parse(PipelineStatus, current.get("status", {}))
        try:
            active = self._register(key, current, status, now)
        except Invalid as error:
            self.registry.remove(key, current)
            events = rules.conclude(status, parse(Metadata, current["metadata"]), error.problems, False, now)
            await self.cluster.write_status(PIPELINES, current, status.to_json(), events)
            return None
        problems = self._prepare(active, status)
        if (
            wait := self._report_at.setdefault(key, time.monotonic() + _REPORT_SECONDS) - time.monotonic()
        ) > 0:
            return now + timedelta(seconds=wait)
        del self._report_at[key]
        problems += await self._keep_warm(active, current)
        reported = active.reported
        try:
            runs = await self.outcomes.record(active)
            events, reported = _note_runs(active, runs, status, now), states_of(runs)
        except StoreError as error:
            runs, events = self.outcomes.runs_of(active), []
            problems.append(Problem("", str(error), "StoreUnavailable"))
        warnings = len(active.warnings)
        events += [record(status.events, now, "Skipped", it) for it in active.warnings]
        rules.note_latest(status, runs)
        rules.note_sources(status, [it.model_copy() for it in active.sources.values()])
        problems += active.troubles.values()
        events += rules.conclude(
            status, active.pipeline.metadata, problems, active.pipeline.spec.disabled, now
        )
        await self.cluster.write_status(PIPELINES, current, status.to_json(), events)
        active.reported, active.warnings = reported, active.warnings[warnings:]
        self.tidy(key)
        if not (active.is_counted or problems):
            return now + timedelta(seconds=active.count_after - time.monotonic())
        return now + _RECHECK if problems else None

    def _register(self, key: Key, current: Json, status: PipelineStatus, now: datetime) -> Active:
        known = self.registry.get(key)
        if known and self.registry.has_read(current):
            return known
        pipeline = parse(Pipeline, current)
        same = known and known.pipeline.metadata.uid == pipeline.metadata.uid
        active = known if known and same else Active(pipeline, sources={it.uri: it for it in status.sources})
        # A source that an edit adds starts now. The others start from the pipeline's creation.
        first = pipeline.metadata.generation == 1 or (not same and not status.sources and not status.counts)
        since = pipeline.metadata.creation_timestamp if first else now.replace(microsecond=0)
        active.sources = {
            it.folder: active.sources.get(it.folder) or SourceStatus(id=it.id, uri=it.folder, since=since)
            for it in pipeline.spec.sources
        }
        for source in pipeline.spec.sources:
            active.sources[source.folder].id = source.id
            self.poll((key[0], source.folder))
        active.pipeline, active.template, active.basis = pipeline, None, None
        self.registry.put(active)
        self.registry.on_found(key)
        return active

    def _prepare(self, active: Active, status: PipelineStatus) -> list[Problem]:
        """Work out the template of the pipeline's runs, unless nothing that it depends on has changed."""
        pipeline, cache = active.pipeline, self.cluster.caches[PROTOCOLS]
        namespace, account = active.key[0], pipeline.spec.service_account or DEFAULT_ACCOUNT
        candidates = [it for key in cache.keys_in(namespace) if (it := cache.get(*key))]
        unusable = prerequisites.unusable_account(self.cluster, namespace, account, "spec.serviceAccount")
        basis = (frozenset(it["metadata"]["uid"] for it in candidates), bool(unusable))
        if active.basis != basis:
            active.basis, active.template, active.problems, active.pools = basis, None, [], []
            try:
                if problems := protocols.check_pipeline(pipeline):
                    raise Invalid(problems)
                steps = pipeline.spec.protocol
                if steps is None:
                    protocol, pipeline.status.protocol = rules.chosen_protocol(pipeline, candidates)
                    steps = protocol.spec
                template = protocols.template(pipeline, steps)
                active.template, active.problems = None if unusable else template, unusable
                if active.template and pipeline.spec.standby and not pipeline.spec.disabled:
                    run = protocols.sample_run(pipeline, template)
                    active.pools = standby_pools(run, self.cluster.settings)
                self.registry.on_waiting(active.key)
            except Invalid as error:
                active.problems = error.problems
        status.protocol = pipeline.status.protocol if pipeline.spec.protocol_slug else None
        return list(active.problems)

    async def _keep_warm(self, active: Active, current: Json) -> list[Problem]:
        self.pools.saw(current)
        try:
            for pool in active.pools:
                await self.pools.ensure(pool, active.pipeline.spec.standby)
        except ApiError as error:
            if not error.judges_request:
                raise
            return [Problem("spec.standby", f"cannot create its workers: {error}", "Refused")]
        return []


def _note_runs(active: Active, runs: list[Json], status: PipelineStatus, now: datetime) -> list[Event]:
    """Put the ledger's counts in status, and return events for the last runs that have just ended."""
    events = []
    for run in [it for it in unreported(active, runs) if file_state(it) != State.RUNNING][-5:]:
        about = f"{run['metadata']['name']} on {run['spec']['file']['uri']}"
        message = f"{about}: {run['status'].get('message', 'done')}"
        events.append(record(status.events, now, run["status"]["state"].capitalize(), message))
    status.backlog = sum(active.counts.get(state, 0) for state in BACKLOG)
    status.counts = {
        it.value: count for it, count in active.counts.items() if it not in (*BACKLOG, State.IGNORED)
    }
    status.latest_failure = active.latest_failure
    status.last_file = active.last_file or status.last_file
    return events


async def reconcile_protocol(cluster: Cluster, key: Key) -> None:
    if (current := cluster.caches[PROTOCOLS].get(*key)) is None:
        return
    try:
        problems = protocols.check_protocol(parse(Protocol, current))
    except Invalid as error:
        problems = error.problems
    status = parse(ProtocolStatus, current.get("status", {}))
    status.observed_generation = current["metadata"]["generation"]
    status.message = clip("; ".join(map(str, problems))) or None
    reason, now = problems[0].reason if problems else "Valid", cluster.clock()
    set_conditions(
        status,
        now,
        reason,
        status.message or "",
        Ready=not problems,
        Reconciling=False,
        Stalled=bool(problems),
    )
    await cluster.write_status(PROTOCOLS, current, status.to_json(), [])
