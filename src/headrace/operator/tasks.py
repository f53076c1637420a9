"""Reconciling a LakeTask."""

from collections.abc import Callable
from datetime import UTC, datetime, timedelta

from headrace.api.invocation import Cause, Trigger
from headrace.api.meta import CANCEL_ANNOTATION, DEFAULT_ACCOUNT, Metadata
from headrace.api.problems import Invalid, Problem, parse
from headrace.api.task import Alert, LakeTask, TaskStatus
from headrace.core import files
from headrace.core.graph import listed_actions
from headrace.core.messages import alert_messages
from headrace.core.runs import workflow_of
from headrace.core.task import plan_task, plan_unreadable
from headrace.core.task_plan import TaskPlan
from headrace.core.validation import check_task
from headrace.kube.cache import Key, key_of
from headrace.kube.client import ApiError
from headrace.kube.resources import CONFIG_MAPS, INVOCATIONS, TASKS
from headrace.operator import metrics, prerequisites, restoring
from headrace.operator.cluster import Cluster
from headrace.operator.queue import WorkQueue
from headrace.operator.task_runs import past_of, runs_of
from headrace.store import outbox
from headrace.store.database import Database, StoreError
from headrace.store.runs import slot_records

_ACCOUNT_FIELD = "spec.executionSpec.serviceAccount"
_WORKERS = 24
_RECHECK = timedelta(seconds=5)  # ConfigMaps and rights are not watched


class Tasks:
    def __init__(
        self, cluster: Cluster, database: Database, on_post: Callable[[], None], invocations: WorkQueue
    ) -> None:
        self.cluster, self.database, self.on_post = cluster, database, on_post
        self.queue, self._invocations = WorkQueue("LakeTask", self.reconcile, _WORKERS), invocations

    async def reconcile(self, key: Key) -> datetime | None:
        cluster = self.cluster
        current = cluster.caches[TASKS].get(*key)
        if current is None or "deletionTimestamp" in current["metadata"] or restoring.is_held(current):
            return None
        try:
            task = parse(LakeTask, current)
        except Invalid as error:
            metadata, status = (
                parse(Metadata, current["metadata"]),
                parse(TaskStatus, current.get("status", {})),
            )
            plan = plan_unreadable(metadata, status, runs_of(cluster, metadata), error, datetime.now(UTC))
        else:
            plan = await self._decide(task)
            if plan.create or plan.cancel:
                # Another operator, or a newer spec, may have moved on: act only on the latest version.
                latest = await cluster.refresh(TASKS, *key)
                if (
                    not latest
                    or latest["metadata"]["resourceVersion"] != current["metadata"]["resourceVersion"]
                ):
                    return plan.now
                # When many slots fall due at once, each gets its invocation before any is recorded or run.
                with self._invocations.holding(map(key_of, plan.create)):
                    plan = await self._start_runs(task, plan)
                    await self.queue.give_way(key)
            await self._alert(task, plan.alerts)
        await cluster.write_status(TASKS, current, plan.status.to_json(), plan.events)
        for run in plan.prune:
            if old := cluster.caches[INVOCATIONS].get(run.namespace, run.name):
                await cluster.client.delete(INVOCATIONS, old)
                cluster.lost(INVOCATIONS, old)
        return plan.wake_at

    async def _decide(self, task: LakeTask) -> TaskPlan:
        workflow, namespace = workflow_of(task), task.metadata.namespace
        account = workflow.service_account or DEFAULT_ACCOUNT
        unchecked = task.status.observed_generation != task.metadata.generation or task.status.holding(
            "Stalled"
        )
        problems = check_task(task) if unchecked else []
        if not problems and not (workflow.actions and all(it.service_account for it in workflow.actions)):
            problems = prerequisites.unusable_account(self.cluster, namespace, account, _ACCOUNT_FIELD)
        plan = await self._plan(task, problems)
        # A run's copy of the task cannot be corrected, so none is made while something is missing.
        needed = plan.create or (unchecked and plan.status.next_run_time)
        if not problems and needed and (missing := await _missing(self.cluster, task, account)):
            return await self._stalled(task, missing)
        return plan

    async def _plan(self, task: LakeTask, problems: list[Problem]) -> TaskPlan:
        """While the store is down, only what depends on pruned runs waits."""
        runs, now = runs_of(self.cluster, task.metadata), datetime.now(UTC)
        past = past_of(self.cluster, task, runs)
        while True:
            plan = plan_task(task, runs, problems, now, past)
            if not past.wanted:
                return plan
            try:
                while past.wanted:
                    window = past.wanted.pop()
                    past.stored[window] = await self.database.run(
                        slot_records, task.metadata.namespace, *window
                    )
            except StoreError:
                plan.wake(now + _RECHECK)
                return plan

    async def _stalled(self, task: LakeTask, problems: list[Problem]) -> TaskPlan:
        plan = await self._plan(task, problems)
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
                    _note_lag(parse(Cause, invocation["spec"]["cause"]))
        except ApiError as error:
            if error.code not in (400, 403, 413, 422):
                raise
            return await self._stalled(
                task, [Problem("", f"cannot create its invocation: {error}", "Refused")]
            )
        return plan

    async def _alert(self, task: LakeTask, alerts: list[Alert]) -> None:
        for alert in alerts:
            uid = f"{task.metadata.uid}{outbox.ALERT}{alert.kind}.{alert.slot:%Y%m%d%H%M}"
            if messages := alert_messages(task, alert):
                await self.database.run(outbox.post, task.metadata.to_json() | {"uid": uid}, messages)
                self.on_post()
            metrics.ALERTS.labels(alert.kind).inc()


def _note_lag(cause: Cause) -> None:
    if cause.trigger == Trigger.TASK_CONFIG:
        metrics.SCHEDULE_LAG.observe((datetime.now(UTC) - cause.time).total_seconds())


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
