"""Decides which of a task's runs may be deleted from the cluster."""

from collections.abc import Sequence

from headrace.api.invocation import InvocationState, Trigger
from headrace.api.meta import RUN_ANNOTATION, Metadata
from headrace.api.task import LakeTask, TriggerType
from headrace.core.tasks import slots
from headrace.core.tasks.new_runs import id_of_request
from headrace.core.tasks.slot_outcomes import Run


def prunable(task: LakeTask, runs: Sequence[Run]) -> list[Metadata]:
    """Return the archived runs that are past the history limits.

    A run stays until the task's stored status has reported it, and rules out making it again.
    """
    trigger = task.spec.trigger_spec
    finished = sorted(
        (run for run in runs if run.status.state.finished), key=lambda run: run.order, reverse=True
    )
    failed = [run for run in finished if run.status.state == InvocationState.FAILED]
    kept = {
        run.metadata.uid for run in finished[: trigger.history_limit] + failed[: trigger.failed_history_limit]
    }
    return [
        run.metadata
        for run in finished
        if run.metadata.uid not in kept
        and run.status.archived
        and _cannot_recur(task, run)
        and _was_reported(task, run)
    ]


def _cannot_recur(task: LakeTask, run: Run) -> bool:
    cause = run.cause
    if task.spec.trigger_spec.type == TriggerType.ON_CHANGE:
        state, name = task.status.changes, run.metadata.name
        if not state or any(it.name == name for it in state.active):
            return False
        if cause.trigger != Trigger.RUN_REQUEST or name not in state.counted:
            return cause.trigger != Trigger.RUN_REQUEST
    if cause.trigger == Trigger.BACKFILL:
        # A backfill is in stored status before it makes a run, so one that is not there has been replaced.
        backfill = task.status.backfill
        if backfill is None or backfill.id != cause.request_id:
            return True
        return (
            backfill.next is None or cause.time < backfill.next
        ) and run.metadata.name not in backfill.active
    if cause.trigger == Trigger.RUN_REQUEST:
        pending = id_of_request(task.metadata.annotations.get(RUN_ANNOTATION, ""))
        return cause.request_id in task.status.handled_run_requests or cause.request_id != pending
    if task.spec.trigger_spec.type == TriggerType.ON_DEMAND:
        return bool(task.status.triggered)
    return slots.is_settled(task.status.schedule, cause.time)


def _was_reported(task: LakeTask, run: Run) -> bool:
    if not task.status.execution_status:
        return False
    latest = task.status.execution_status.latest_job
    if latest.uid == run.metadata.uid:
        return latest.state.finished
    return not run.is_after(latest)
