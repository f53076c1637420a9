"""Reconciling a LakeTask."""

from datetime import UTC, datetime, timedelta

from headrace.api.base import Json
from headrace.api.invocation import Cause, InvocationStatus
from headrace.api.meta import CANCEL_ANNOTATION, DEFAULT_ACCOUNT, Metadata
from headrace.api.problems import Invalid, Problem, parse
from headrace.api.task import LakeTask, TaskStatus
from headrace.core import files
from headrace.core.graph import listed_actions
from headrace.core.history import Run
from headrace.core.runs import workflow_of
from headrace.core.task import TaskPlan, plan_task, plan_unreadable
from headrace.core.validation import check_task
from headrace.kube.cache import Key
from headrace.kube.client import ApiError
from headrace.kube.resources import CONFIG_MAPS, INVOCATIONS, TASKS
from headrace.operator import prerequisites
from headrace.operator.cluster import Cluster

_ACCOUNT_FIELD = "spec.executionSpec.serviceAccount"
_RECHECK = timedelta(seconds=5)  # ConfigMaps and rights are not watched


async def reconcile(cluster: Cluster, key: Key) -> datetime | None:
    current = cluster.caches[TASKS].get(*key)
    if current is None or "deletionTimestamp" in current["metadata"]:
        return None
    try:
        task = parse(LakeTask, current)
    except Invalid as error:
        metadata, status = parse(Metadata, current["metadata"]), parse(TaskStatus, current.get("status", {}))
        plan = plan_unreadable(metadata, status, _runs(cluster, metadata), error, datetime.now(UTC))
    else:
        plan = await _decide(cluster, task)
        if plan.create or plan.cancel:
            # Another operator, or a newer spec, may have moved on: act only on the latest version.
            latest = await cluster.refresh(TASKS, *key)
            if (
                latest is None
                or latest["metadata"]["resourceVersion"] != current["metadata"]["resourceVersion"]
            ):
                return plan.now
            plan = await _start_runs(cluster, task, plan)
    await cluster.write_status(TASKS, current, plan.status.to_json(), plan.events)
    for run in plan.prune:
        if old := cluster.caches[INVOCATIONS].get(run.namespace, run.name):
            await cluster.client.delete(INVOCATIONS, old)
            cluster.lost(INVOCATIONS, old)
    return plan.wake_at


async def _decide(cluster: Cluster, task: LakeTask) -> TaskPlan:
    workflow = workflow_of(task)
    account = workflow.service_account or DEFAULT_ACCOUNT
    unchecked = task.status.observed_generation != task.metadata.generation or task.status.holding("Stalled")
    problems = check_task(task) if unchecked else []
    if not problems and not (workflow.actions and all(it.service_account for it in workflow.actions)):
        problems = prerequisites.unusable_account(cluster, task.metadata.namespace, account, _ACCOUNT_FIELD)
    plan = plan_task(task, _runs(cluster, task.metadata), problems, datetime.now(UTC))
    # A run's copy of the task cannot be corrected, so none is made while something is missing.
    needed = plan.create or (unchecked and plan.status.next_run_time)
    if not problems and needed and (missing := await _missing(cluster, task, account)):
        return _stalled(cluster, task, missing)
    return plan


def _stalled(cluster: Cluster, task: LakeTask, problems: list[Problem]) -> TaskPlan:
    plan = plan_task(task, _runs(cluster, task.metadata), problems, datetime.now(UTC))
    plan.wake_at = plan.now + _RECHECK
    return plan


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


async def _start_runs(cluster: Cluster, task: LakeTask, plan: TaskPlan) -> TaskPlan:
    for name in plan.cancel:
        changes = {"metadata": {"annotations": {CANCEL_ANNOTATION: "replaced by a later slot"}}}
        target = {"metadata": {"namespace": task.metadata.namespace, "name": name}}
        cluster.saw(INVOCATIONS, await cluster.client.patch(INVOCATIONS, target, changes))
    try:
        for invocation in plan.create:
            cluster.saw(INVOCATIONS, await cluster.client.ensure(INVOCATIONS, invocation))
    except ApiError as error:
        if error.code not in (400, 403, 413, 422):
            raise
        return _stalled(cluster, task, [Problem("", f"cannot create its invocation: {error}", "Refused")])
    return plan


def _runs(cluster: Cluster, task: Metadata) -> list[Run]:
    """Only what the task made: an invocation that a user declared has no such owner, and no cause."""
    owned: list[Json] = cluster.caches[INVOCATIONS].find(task.namespace, task.uid)
    return [
        Run(
            parse(Metadata, it["metadata"]),
            parse(Cause, cause),
            _outline(it.get("status", {})),
        )
        for it in owned
        if (cause := it["spec"].get("cause"))
    ]


def _outline(status: Json) -> InvocationStatus:
    """A task looks at a run's actions only if there is just one."""
    return parse(
        InvocationStatus, status | {"actions": None} if len(status.get("actions", [])) > 1 else status
    )
