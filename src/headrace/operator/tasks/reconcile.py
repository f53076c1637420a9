"""Reconciles a LakeTask."""

import asyncio
import time
from collections.abc import Callable
from datetime import datetime, timedelta

from headrace.api.base import Json
from headrace.api.invocation import Cause, Trigger
from headrace.api.meta import CANCEL_ANNOTATION, DEFAULT_ACCOUNT, Metadata
from headrace.api.problems import Invalid, Problem, parse
from headrace.api.task import Alert, LakeTask, TaskStatus
from headrace.core.graphs.graph import listed_actions
from headrace.core.programs import files
from headrace.core.tasks.changes.deciding import AT_THE_CAP
from headrace.core.tasks.decisions import plan_task, plan_unreadable
from headrace.core.tasks.messages import alert_messages
from headrace.core.tasks.new_runs import workflow_of
from headrace.core.tasks.plan import TaskPlan
from headrace.core.tasks.slot_outcomes import Past, Window
from headrace.core.validation.specs import check_task
from headrace.kube.cache import Key, key_of
from headrace.kube.client import ApiError
from headrace.kube.resources import CONFIG_MAPS, INVOCATIONS, TASKS
from headrace.operator import metrics
from headrace.operator.cluster import prerequisites
from headrace.operator.cluster.view import Cluster
from headrace.operator.storage import restoring
from headrace.operator.tables.freshness import Freshness
from headrace.operator.tasks.changes import Followers
from headrace.operator.tasks.task_runs import past_of, runs_of
from headrace.store import outbox, slots
from headrace.store.database import Database, StoreError

_ACCOUNT_FIELD = "spec.executionSpec.serviceAccount"
_REST_PER_WORK = 4  # a search through many pages of slots takes at most a fifth of the processor
_RECHECK = timedelta(seconds=5)  # ConfigMaps and rights are not watched


class Tasks:
    def __init__(
        self,
        cluster: Cluster,
        database: Database,
        on_post: Callable[[], None],
        followers: Followers,
        freshness: Freshness,
    ) -> None:
        self.cluster, self.database, self.on_post = cluster, database, on_post
        self._followers, self._freshness = followers, freshness
        self._unrecorded: dict[Key, tuple[Json, TaskPlan]] = {}  # each plan, and the version it was made for
        self._stops: dict[Key, dict[Window, datetime]] = {}  # where each wait by `after` was last held up

    async def reconcile(self, key: Key) -> datetime | None:
        """Plan a task and act on the plan.

        A plan that creates runs is recorded on the task's next turn. When many slots fall due at once, each
        therefore gets its run before any status is written.
        """
        cluster = self.cluster
        if started := self._unrecorded.pop(key, None):
            await self._record(*started)
        current, now = cluster.caches[TASKS].get(*key), cluster.clock()
        if current is None or "deletionTimestamp" in current["metadata"] or restoring.is_held(current):
            self._stops.pop(key, None)
            self._followers.forget(key)
            return None
        try:
            task = parse(LakeTask, current)
        except Invalid as error:
            metadata, status = (
                parse(Metadata, current["metadata"]),
                parse(TaskStatus, current.get("status", {})),
            )
            plan = plan_unreadable(metadata, status, runs_of(cluster, metadata), error, now)
        else:
            plan = await self._decide(task, now)
            if not await self._may_act(current, plan):
                return now
            plan = await self._start_runs(task, plan)
            await self._alert(task, plan.alerts)
            if plan.create:
                self._unrecorded[key] = current, plan
                return now
        await self._record(current, plan)
        return plan.wake_at

    async def _record(self, current: Json, plan: TaskPlan) -> None:
        """Write a plan's status, and then prune. The write is refused if the task has changed since."""
        cluster = self.cluster
        await cluster.write_status(TASKS, current, plan.status.to_json(), plan.events)
        for run in plan.prune:
            if old := cluster.caches[INVOCATIONS].get(run.namespace, run.name):
                await cluster.client.delete(INVOCATIONS, old)
                cluster.lost(INVOCATIONS, old)

    async def _may_act(self, current: Json, plan: TaskPlan) -> bool:
        """Return whether the plan rests on the task's latest version. Another writer may have changed it."""
        if not (plan.create or plan.cancel):
            return True
        latest = await self.cluster.refresh(TASKS, *key_of(current)) or {"metadata": {}}
        return bool(latest["metadata"].get("resourceVersion") == current["metadata"]["resourceVersion"])

    async def _decide(self, task: LakeTask, now: datetime) -> TaskPlan:
        workflow, namespace = workflow_of(task), task.metadata.namespace
        account = workflow.service_account or DEFAULT_ACCOUNT
        unchecked = task.status.observed_generation != task.metadata.generation or task.status.holding(
            "Stalled"
        )
        problems = check_task(task) if unchecked else []
        if not problems and not (workflow.actions and all(it.service_account for it in workflow.actions)):
            problems = prerequisites.unusable_account(self.cluster, namespace, account, _ACCOUNT_FIELD)
        plan = await self._plan(task, problems, now)
        # A run's copy of the task cannot be corrected, so none is made while something is missing.
        needed = plan.create or (unchecked and (plan.status.next_run_time or plan.status.changes))
        if not problems and needed and (missing := await _missing(self.cluster, task, account)):
            return await self._stalled(task, missing, now)
        return plan

    async def _plan(self, task: LakeTask, problems: list[Problem], now: datetime) -> TaskPlan:
        """Plan a task, reading pruned runs from the store.

        If the store is down, only what needs them waits.
        """
        runs = runs_of(self.cluster, task.metadata)
        past, key = past_of(self.cluster, task, runs), (task.metadata.namespace, task.metadata.name)
        past.earlier_stops, self._stops[key] = self._stops.get(key, {}), past.stops
        past.stale = self._freshness.alerts_for(key)
        if task.spec.trigger_spec.tables:
            return await self._plan_changes(task, problems, past)
        while True:
            began = time.process_time()
            plan = plan_task(task, runs, problems, now, past)
            if not past.wanted:
                return plan
            try:
                while past.wanted:
                    window = past.wanted.pop()
                    past.stored[window] = await self.database.run(
                        slots.around, task.metadata.namespace, *window
                    )
            except StoreError:
                plan.wake(now + _RECHECK)
                return plan
            if past.searched:
                await asyncio.sleep(min((time.process_time() - began) * _REST_PER_WORK, 1))

    async def _plan_changes(self, task: LakeTask, problems: list[Problem], past: Past) -> TaskPlan:
        metadata, may_probe = task.metadata, not (problems or task.spec.trigger_spec.disabled)
        runs = runs_of(self.cluster, metadata)
        lake, wake_at = await self._followers.lake_of(task, runs, may_probe=may_probe)
        # Nothing waits from here on, so no other task takes the same room.
        lake.room = self._followers.room(metadata, sum(not it.status.state.finished for it in runs))
        plan = plan_task(task, runs, problems, self.cluster.clock(), past, lake)
        assert plan.status.changes
        self._followers.note_planned((metadata.namespace, metadata.name), len(plan.status.changes.active))
        if wake_at:
            plan.wake(wake_at)
        if lake.waiting or plan.status.changes.message == AT_THE_CAP:
            plan.wake(plan.now + _RECHECK)
        return plan

    async def _stalled(self, task: LakeTask, problems: list[Problem], now: datetime) -> TaskPlan:
        plan = await self._plan(task, problems, now)
        plan.wake(plan.now + _RECHECK)
        return plan

    async def _start_runs(self, task: LakeTask, plan: TaskPlan) -> TaskPlan:
        cluster = self.cluster
        for name, why in plan.cancel.items():
            changes = {"metadata": {"annotations": {CANCEL_ANNOTATION: why}}}
            target = {"metadata": {"namespace": task.metadata.namespace, "name": name}}
            cluster.saw(INVOCATIONS, await cluster.client.patch(INVOCATIONS, target, changes))
        try:
            for invocation in plan.create:
                if not await restoring.has_run(self.database, task.metadata, invocation["metadata"]["name"]):
                    cluster.saw(INVOCATIONS, await cluster.client.ensure(INVOCATIONS, invocation))
                    _note_lag(parse(Cause, invocation["spec"]["cause"]), cluster.clock())
        except ApiError as error:
            if error.code not in (400, 403, 413, 422):
                raise
            problem = Problem("", f"cannot create its invocation: {error}", "Refused")
            return await self._stalled(task, [problem], plan.now)
        return plan

    async def _alert(self, task: LakeTask, alerts: list[Alert]) -> None:
        for alert in alerts:
            uid = f"{task.metadata.uid}{outbox.ALERT}{alert.kind}.{alert.slot:%Y%m%d%H%M}"
            if messages := alert_messages(task, alert):
                await self.database.run(outbox.post, task.metadata.to_json() | {"uid": uid}, messages)
                self.on_post()
            metrics.ALERTS.labels(alert.kind).inc()


def _note_lag(cause: Cause, now: datetime) -> None:
    if cause.trigger == Trigger.TASK_CONFIG:
        metrics.SCHEDULE_LAG.observe((now - cause.time).total_seconds())


async def _missing(cluster: Cluster, task: LakeTask, account: str) -> list[Problem]:
    spec, namespace = task.spec, task.metadata.namespace
    if spec.workflow:
        listed = listed_actions(spec.workflow, None, "spec.workflow")
        problems, needed = [], files.workflow_files("spec.workflow", spec.workflow, (it[:2] for it in listed))
    else:
        problems = await prerequisites.missing_driver_rights(
            cluster, namespace, account, _ACCOUNT_FIELD, spec
        )
        needed = files.runnable_files("spec", spec)
    for name, keys in files.config_map_keys(needed, workflow_of(task).config_maps).items():
        config_map = await cluster.client.get(CONFIG_MAPS, namespace, name)
        problems += prerequisites.missing_keys(name, config_map, keys)
    return problems
