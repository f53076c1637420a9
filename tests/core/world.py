"""A task and its runs with no cluster. Pruned runs stay in a list, as they would in the store."""

import json
from datetime import datetime, timedelta

from headrace.api.invocation import Cause, InvocationState, InvocationStatus
from headrace.api.meta import BACKFILL_ANNOTATION, CANCEL_ANNOTATION, Metadata
from headrace.api.problems import parse
from headrace.api.scalars import format_time
from headrace.api.task import LakeTask
from headrace.core.tasks.decisions import plan_task
from headrace.core.tasks.slot_outcomes import PAGE, Past, Run, Timeline, records_of
from tests.support.manifests import task

START = datetime.fromisoformat("2026-06-01T00:30:00Z")


class World:
    def __init__(self, args=None, *, name="job", upstream=(), **trigger):
        metadata = {"uid": "u", "creationTimestamp": format_time(START)}
        self.manifest = task(name, trigger={"schedule": "0 * * * *", **trigger}, args=args, metadata=metadata)
        self.name, self.upstream, self.store_is_up, self.problems = name, upstream, True, []
        self.now, self.runs, self.made, self.pruned, self.alerts = START, {}, [], [], []
        self.reconcile()

    def reconcile(self, minutes=0, *, write_is_lost=False):
        self.now += timedelta(minutes=minutes)
        plan = self._plan()
        for name, why in plan.cancel.items():
            self.runs[name].metadata.annotations[CANCEL_ANNOTATION] = why
            self.runs[name].status.state, self.runs[name].status.archived = InvocationState.CANCELLED, True
        for body in plan.create:
            if (name := body["metadata"]["name"]) not in self.runs:
                metadata = Metadata(name=name, uid=name, creation_timestamp=self.now)
                self.runs[name] = Run(metadata, parse(Cause, body["spec"]["cause"]), InvocationStatus())
                self.made.append(body)
        self.alerts += plan.alerts
        if not write_is_lost:
            self.manifest["status"] = plan.status.to_json()
            self.pruned += [self.runs.pop(run.name) for run in plan.prune]
        return plan

    def _plan(self):
        worlds = {it.name: it for it in (self, *self.upstream)}
        past = Past(
            {it.name: parse(LakeTask, it.manifest) for it in self.upstream},
            {name: records_of(it.runs.values()) for name, it in worlds.items()},
        )
        while True:
            runs = list(self.runs.values())
            plan = plan_task(parse(LakeTask, self.manifest), runs, self.problems, self.now, past)
            if not (past.wanted and self.store_is_up):
                return plan
            past.stored |= {window: worlds[window[0]].stored(*window[1:]) for window in past.wanted}
            past.wanted.clear()

    def stored(self, first, last):
        """Return what the store would for a window."""
        records = Timeline(records_of(self.pruned)).records
        earlier, later = [it for it in records if it.slot < first], [it for it in records if it.slot >= first]
        return earlier[-1:] + later[: min(PAGE, sum(it.slot <= last for it in later)) + 1]

    def edit(self, **trigger):
        self.manifest["spec"]["triggerSpec"] |= trigger

    def backfill(self, first, last, id="b", **options):
        """Of the slots between two hours, counted from START's midnight."""
        times = (format_time(START.replace(minute=0) + timedelta(hours=it)) for it in (first, last))
        request = {"id": id, **dict(zip(("from", "to"), times, strict=True)), **options}
        self.manifest["metadata"]["annotations"] = {BACKFILL_ANNOTATION: json.dumps(request)}
        return self.reconcile()

    @property
    def status(self):
        return self.manifest["status"]

    def active(self):
        return [run for run in self.runs.values() if not run.status.state.finished]

    def finish(self, state=InvocationState.SUCCEEDED):
        for run in self.active():
            run.status.state, run.status.archived = state, True

    def drain(self):
        while (plan := self.reconcile()).wake_at == self.now or self.active() or plan.create:
            self.finish()

    def hours(self):
        return [int(body["spec"]["cause"]["time"][11:13]) for body in self.made]
