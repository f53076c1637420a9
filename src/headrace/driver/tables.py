"""Follows the tables of one run: tells attempts what to report, records that, and decides on skipping."""

import logging
from collections import defaultdict
from dataclasses import replace
from datetime import datetime

from headrace.api.base import Json
from headrace.api.invocation import WorkflowInvocation
from headrace.api.progress import ActionState, ActionStatus, Timing
from headrace.api.table_reports import TablesReport
from headrace.api.tables import MAX_LISTED_TABLES, ProbedTable, TableRead, UsedTables
from headrace.core.attempts.jobs import Ended, Observation
from headrace.core.graphs.graph import Node
from headrace.core.invocations import used_tables
from headrace.core.invocations.execution import WHOLE, Execution, Unit
from headrace.core.programs.resolve import Resolution
from headrace.core.reporting import clip
from headrace.core.tables import builds, skipping
from headrace.core.tables.builds import Build, Ending
from headrace.core.tables.probes import Answer, Place
from headrace.driver.surroundings import Lakes
from headrace.runners.report import unpack

log = logging.getLogger(__name__)


def _report_in(found: Observation) -> TablesReport | None:
    details = found.seen.report.details if isinstance(found.seen, Ended) and found.seen.report else None
    try:
        return None if details is None else TablesReport.model_validate(unpack(details))
    except ValueError as error:
        log.warning("an attempt's report of its tables cannot be read: %s", str(error).partition("\n")[0])
        return None


class Tables:
    def __init__(self, lakes: Lakes, invocation: WorkflowInvocation, execution: Execution) -> None:
        self._lakes, self._invocation, self._execution = lakes, invocation, execution
        self._namespace, self._used = (
            invocation.metadata.namespace,
            used_tables.RunTables(invocation, execution),
        )
        self._builds: dict[tuple[str, str | None], Build] | None = None
        self._questions: defaultdict[Place, dict[str, ProbedTable]] = defaultdict(dict)
        self._answers: dict[Place, Answer] = {}
        execution.may_skip = lambda node: skipping.is_candidate(invocation, node)

    def _place(self, node: Node) -> Place:
        return Place.of(
            self._namespace, node.action.lake_connection or "", self._invocation.spec, node.action
        )

    async def for_attempt(self, resolution: Resolution) -> Resolution:
        if not (action := resolution.action).connection:
            return resolution
        tracking: Json = {
            "by": builds.author_of(self._invocation, action).to_json(),
            "table": action.own_table.to_json(),
        }
        tracking |= {"freshnessColumn": action.freshness_column, "expects": self._used.expects(action)}
        if action.probe or action.maintenance:
            tracking |= await self._lakes.index_for(self._namespace, action)
        return replace(resolution, tracking={key: it for key, it in tracking.items() if it})

    async def attempt_ended(
        self, unit: Unit, found: Observation, start: datetime, given: Json | None, now: datetime
    ) -> None:
        """Record an attempt whose outcome the unit's status has just taken. `given` is the unit's input."""
        node, status = self._execution.graph.nodes[unit[0]], self._execution.status(unit)
        if not (action := node.action).lake_connection:
            return
        report = used_tables.with_declared(action, _report_in(found))
        used_tables.note(status, report)
        build, place = None, self._place(node)
        if status.state == ActionState.SUCCEEDED:
            arguments = builds.arguments_of(self._invocation, action, given)
            build = builds.build_of(self._invocation, action, status, report, arguments, now.timestamp())
        if build:
            build.pod = place.pod
        by = builds.author_of(self._invocation, action)
        ending = Ending(place, by, report, start.timestamp(), now.timestamp(), build, bool(action.probe))
        if not await self._lakes.record(ending):
            status.tables = (status.tables or UsedTables()).model_copy(update={"unrecorded": True})
            self._builds, self._answers = None, {}

    def unit_ended(self, unit: Unit) -> None:
        """Look for races. After a program whose writes are not all known, skipping needs a new probe."""
        self._execution.changed.update((it, WHOLE) for it in self._used.add(unit))
        action, status = self._execution.graph.nodes[unit[0]].action, self._execution.status(unit)
        is_known = (
            status.tables and all(it.version for it in status.tables.wrote) and status.attempt_number == 1
        )
        is_plain = bool(action.sql and action.sql.type in ("ASSERTION", "QUERY")) or is_known
        if status.job_id and not (action.runs_sql and is_plain):
            self._answers.clear()

    async def is_unchanged(self, node: Node, given: Json | None, now: datetime) -> bool:
        """Decide whether an action is skipped, and say in its status why not. It may raise Waiting."""
        status = self._execution.statuses[node.position]
        build = (await self._last_builds()).get((str(node.action.target), node.action.connection))
        arguments = builds.arguments_of(self._invocation, node.action, given)
        why = status.why_run or skipping.reason_to_run(self._invocation, node, build, arguments)
        if build and not why:
            why = await self._changed_table(node, build)
        if why or not build:
            status.why_run = why and clip(why)
            return False
        _mark_skipped(status, build, now)
        return True

    async def _last_builds(self) -> dict[tuple[str, str | None], Build]:
        if self._builds is None:
            found = await self._lakes.builds(
                self._namespace, builds.owner_of(self._invocation.metadata.labels)
            )
            self._builds = {(it.action, it.connection): it for it in found}
            for node in filter(self._execution.may_skip, self._execution.graph.nodes):
                if (
                    build := self._builds.get((str(node.action.target), node.action.connection))
                ) and not build.doubt:
                    names = skipping.versions_of(build)
                    self._questions[self._place(node)] |= {it: ProbedTable(name=it) for it in names}
        return self._builds

    async def _changed_table(self, node: Node, build: Build) -> str | None:
        """Ask the index, which one probe for all of the run's tables has brought up to date."""
        versions, place = skipping.versions_of(build), self._place(node)
        if not versions:
            return None
        if place not in self._answers:
            known = {name: (it or "", it or "") for name, it in versions.items()}
            since = await self._lakes.changes(self._namespace, build.lake, known)
            if any(it and it.changed for it in since.values()):  # no probe can undo that
                return skipping.changed_table(build, since)
            run = self._namespace, self._invocation.metadata.name
            self._answers[place] = self._lakes.look(run, place, list(self._questions[place].values()))
        answer = self._answers[place]
        if answer.problem or answer.lake != build.lake:
            return (
                f"its lake cannot be compared with that of {build.run}:"
                f" {answer.problem or 'it is another one'}"
            )
        seen = {name: it.version for name, it in answer.tables.items() if not (it.problem or it.more)}
        pairs = {name: (it, seen[name]) for name, it in versions.items() if it and name in seen}
        return skipping.changed_table(build, await self._lakes.changes(self._namespace, build.lake, pairs))


def _mark_skipped(status: ActionStatus, build: Build, now: datetime) -> None:
    reads = [TableRead(name=name, version=it) for name, it in build.reads.items() if name not in build.wrote]
    moment = now.replace(microsecond=0)
    status.output, status.unchanged_since = build.output, build.run
    status.tables = UsedTables(lake=build.lake, read=reads[:MAX_LISTED_TABLES]) if reads else None
    status.invocation_timing = Timing(start_time=moment, end_time=moment)
