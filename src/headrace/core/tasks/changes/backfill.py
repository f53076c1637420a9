"""Takes a request to run a range of an `ON_CHANGE` task's partitions again."""

from headrace.api.backfill import BackfillRequest, BackfillStatus
from headrace.api.changes import ChangesStatus
from headrace.api.problems import Invalid, Problem
from headrace.api.task import LakeTask
from headrace.core.reporting import amount
from headrace.core.tables.joins import Join, start_of
from headrace.core.tasks import backfill as slot_backfill
from headrace.core.tasks.plan import TaskPlan
from headrace.sql import ranges


def within(span: str, join: Join) -> set[str]:
    """Return the existing partitions in `FIRST..LAST`, or the one that is named.

    A date includes its hours.
    """
    first, dots, last = (it.strip() for it in span.partition(".."))
    if span in join.complete:
        return {span}
    first, last = join.key(first), join.key(last if dots else first)
    if start_of(first) and start_of(last):
        return {it for it in join.complete if first <= it and it[: len(last)] <= last and start_of(it)}
    low, high = ranges.order(first), ranges.order(last)
    return {it for it in join.complete if low[0] == high[0] and low <= ranges.order(it) <= high}


def take_request(plan: TaskPlan, task: LakeTask, state: ChangesStatus, join: Join | None) -> None:
    """`join` is None for a task that has no `eachPartition`."""
    slot_backfill.take_request(plan, task, lambda request: _accept(plan, request, state, join))


def _accept(plan: TaskPlan, request: BackfillRequest, state: ChangesStatus, join: Join | None) -> None:
    current = plan.status.backfill
    running = current if current and current.state == "RUNNING" else None
    if request.cancel and running:
        running.state, running.partitions, running.message = "CANCELLED", None, None
        own = [it for it in state.active if it.reason == "BACKFILL"]
        state.active = [it for it in state.active if it.created or it not in own]
        running.active = [it.name for it in own if it.created]
        plan.cancel |= dict.fromkeys(running.active, "its backfill was cancelled")
        plan.note("Stopped", f"Stopped the backfill {running.id}")
        return
    if request.cancel or running:
        why = (
            f"{running.id} is under way; wait for it, or cancel it" if running else "no backfill is under way"
        )
        raise Invalid([Problem("", why)])
    if not (join and request.partitions):
        why = "give partitions, as FIRST..LAST" if join else "the task has no eachPartition; use headrace run"
        raise Invalid([Problem("", why)])
    if not (existing := within(request.partitions, join)):
        raise Invalid([Problem("", f"its tables have no partition in {request.partitions}")])
    chosen = existing & ranges.unpack(state.failed) if request.reprocess == "failed" else existing
    plan.status.backfill = BackfillStatus(
        **request.model_dump(include={"id", "max_parallel", "reprocess"}),
        partitions=ranges.pack(chosen),
        total=len(existing),
        skipped=len(existing) - len(chosen),
    )
    size = amount(len(chosen), "partition")
    plan.note("Backfilling", f"Began the backfill {request.id}, of {size}")


def conclude(plan: TaskPlan, state: ChangesStatus) -> None:
    if not (backfill := plan.status.backfill) or backfill.state != "RUNNING":
        return
    backfill.message = state.message if backfill.partitions and not backfill.active else None
    if not (backfill.partitions or backfill.active):
        backfill.state = "DONE"
        counts = f"{backfill.succeeded} succeeded, {backfill.failed} failed, {backfill.skipped} skipped"
        plan.note("Backfilled", f"The backfill {backfill.id} has ended: {counts}")
