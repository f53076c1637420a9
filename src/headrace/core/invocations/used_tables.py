"""Notes the tables that a run's actions have read and written, and finds the races among them."""

from collections import defaultdict
from collections.abc import Iterator
from dataclasses import dataclass
from datetime import datetime

from headrace.api.base import Json
from headrace.api.invocation import InvocationStatus, WorkflowInvocation
from headrace.api.progress import ActionState, Timing, UnitStatus
from headrace.api.table_reports import TablesReport
from headrace.api.tables import MAX_LISTED_TABLES, TableRead, TableWrite, UsedTables, WrittenTable
from headrace.api.workflow import Action
from headrace.core.graphs.selection import reachable
from headrace.core.invocations.execution import WHOLE, Execution, Unit
from headrace.core.reporting import clip
from headrace.core.tables import definitions

_SHOWN_RANGES = 5
_MOST_EXPECTED = 50


def with_declared(action: Action, report: TablesReport | None) -> TablesReport:
    """Return an attempt's report with the tables that its action declares.

    An attempt that has a connection and left no report may have written any table.
    """
    report, (reads, writes) = report or TablesReport(incomplete=bool(action.connection)), action.declared
    seen = {it.name for it in report.reads}
    report.reads += [TableRead(name=it) for it in reads if it not in seen]
    report.named += [it for it in writes if it not in report.named]
    return report


def note(status: UnitStatus, report: TablesReport) -> None:
    """Add an attempt's tables to those of the unit's earlier attempts."""
    if not (report.reads or report.writes or report.named):
        return
    tables = status.tables = status.tables or UsedTables()
    shown = ("name", "version", "order", "how", "rows", "added", "removed")
    writes = [
        TableWrite(
            **{name: getattr(it, name) for name in shown},
            changed=bool(it.changed),
            partitions=it.partitions if 0 < len(it.partitions) <= _SHOWN_RANGES else None,
        )
        for it in report.writes
    ]
    writes += [TableWrite(name=it) for it in report.named]
    tables.lake, tables.read = report.lake or tables.lake, (report.reads or tables.read)[:MAX_LISTED_TABLES]
    tables.wrote = list({(it.name, it.version): it for it in (*tables.wrote, *writes)}.values())[
        :MAX_LISTED_TABLES
    ]


def _units(execution: Execution) -> Iterator[tuple[Unit, UsedTables]]:
    for position in range(len(execution.statuses)):
        for unit in execution.units(position):
            if tables := execution.status(unit).tables:
                yield unit, tables


def summarise(status: InvocationStatus, execution: Execution) -> None:
    """List in a finished run's status the tables that it wrote, and the lakes that the store is behind on."""
    written, unrecorded = {}, set()
    for (position, _), tables in _units(execution):
        connection = execution.graph.nodes[position].action.lake_connection or ""
        unrecorded |= {connection} if tables.unrecorded else set()
        for it in tables.wrote:
            written[it.name, connection] = WrittenTable(name=it.name, connection=connection, lake=tables.lake)
    status.wrote_tables = list(written.values())[:MAX_LISTED_TABLES] or None
    status.unrecorded_connections = sorted(unrecorded) or None


@dataclass(frozen=True)
class _Use:
    unit: Unit
    table: TableRead
    lakes: frozenset[str]  # its connection, and its lake if that is known
    start: datetime | None
    end: datetime | None


class RunTables:
    """Indexes the finished units of one run by their tables."""

    def __init__(self, invocation: WorkflowInvocation, execution: Execution) -> None:
        self._invocation, self._execution = invocation, execution
        self._readers, self._writers = defaultdict[str, list[_Use]](list), defaultdict[str, list[_Use]](list)
        self._staged: defaultdict[str | None, dict[str, Json]] = defaultdict(dict)  # by connection
        for unit, _ in _units(execution):
            if execution.status(unit).state.finished:
                self._index(unit)

    def expects(self, action: Action) -> dict[str, Json]:
        """Return the tables that this run has filled for its own arguments, and that the action may read."""
        staged = self._staged[action.connection]
        if len(staged) <= _MOST_EXPECTED:
            return dict(staged)
        text = action.body.model_dump_json().lower()
        return {name: it for name, it in staged.items() if name.rpartition(".")[2] in text}

    def add(self, unit: Unit) -> list[int]:
        """Take in a unit that has ended. Return the actions that are now known to have lost a race."""
        reads, writes = self._index(unit)
        pairs = [(it, writer) for it in reads for writer in self._writers[it.table.name]]
        pairs += [(reader, it) for it in writes for reader in self._readers[it.table.name]]
        lost = []
        for reader, writer in pairs:
            status = self._execution.statuses[reader.unit[0]]
            if not status.race and _came_first(reader, writer) and not self._are_ordered(reader, writer):
                other = self._execution.statuses[writer.unit[0]].target
                status.race = clip(
                    f"It read {reader.table.name} before {other} wrote it, and nothing orders the two; name"
                    f" {other} in its dependsOn, or the other way round"
                )
                lost.append(reader.unit[0])
        return lost

    def _index(self, unit: Unit) -> tuple[list[_Use], list[_Use]]:
        status, action = self._execution.status(unit), self._execution.graph.nodes[unit[0]].action
        if not (tables := status.tables):
            return [], []
        timing, own = status.invocation_timing or Timing(), {it.name for it in tables.wrote}
        lakes = frozenset(filter(None, (tables.lake, f"connection/{action.lake_connection}")))
        start = status.program_start_time or timing.start_time
        has_result = status.state != ActionState.FAILED
        reads = [
            _Use(unit, it, lakes, start, timing.end_time)
            for it in tables.read
            if has_result and it.name not in own
        ]
        writes = [_Use(unit, it, lakes, start, timing.end_time) for it in tables.wrote if it.changed]
        for uses, index in ((reads, self._readers), (writes, self._writers)):
            for use in uses:
                index[use.table.name].append(use)
        spec, replaced = self._invocation.spec, [it for it in tables.wrote if it.how == "REPLACE"]
        if (
            replaced
            and unit[1] == WHOLE
            and (action.input or spec.file or definitions.used_arguments(action, spec.args))
        ):
            self._staged[action.connection] |= {
                it.name: {"version": it.version, "action": str(action.target)} for it in replaced
            }
        return reads, writes

    def _are_ordered(self, reader: _Use, writer: _Use) -> bool:
        graph = self._execution.graph
        one, other = graph.nodes[reader.unit[0]], graph.nodes[writer.unit[0]]
        if one is other or one.final != other.final:
            return True
        return any(
            last.position in reachable([first.position], graph.dependents)
            for first, last in ((one, other), (other, one))
        )


def _came_first(reader: _Use, writer: _Use) -> bool:
    """Return whether a read missed a write. Where a version's place is not known, the times decide."""
    read, write = reader.table, writer.table
    if not reader.lakes & writer.lakes:
        return False
    if read.order is not None and write.order is not None:
        return read.order < write.order
    if read.version and read.version.partition("@")[0] == (write.version or "").partition("@")[0]:
        return False
    return bool(reader.start and writer.end and reader.start < writer.end)
