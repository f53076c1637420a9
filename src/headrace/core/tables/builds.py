"""Records an action's last write, from which skipping, freshness and lineage are worked out."""

from collections.abc import Mapping
from dataclasses import dataclass
from typing import Any

from headrace.api.base import Json, Status
from headrace.api.invocation import WorkflowInvocation
from headrace.api.meta import PIPELINE_LABEL, TASK_LABEL
from headrace.api.progress import UnitStatus
from headrace.api.table_reports import Author, TablesReport
from headrace.api.workflow import Action
from headrace.core.tables import definitions
from headrace.core.tables.probes import Place

_MOST_SQL = 200_000  # a longer query has no column lineage
MOST_FILES = 20
_MODELS = ("TABLE", "VIEW", "INCREMENTAL")


class Build(Status):
    owner: str  # task/NAME, pipeline/NAME, or empty for an invocation that has neither
    action: str
    connection: str
    lake: str  # empty until a probe has shown the connection's
    run: str
    time: float
    definition: str
    arguments: str  # a digest
    reads: dict[str, str | None]  # each table's version
    wrote: dict[str, str | None]
    files: list[str] = []
    doubt: str | None = None
    output: Any = None
    table: str | None = None  # the action's own
    query: str | None = None
    dialect: str | None = None
    freshness: str | None = None
    freshness_column: str | None = None
    pod: str = "{}"  # as a probe's `Place` has it
    reads_unknown: bool = False  # as when a retry found that a lost attempt had made the write
    only_reads: bool = False  # it is kept for lineage alone, and does not replace the action's last write

    @property
    def made(self) -> list[str]:
        """Return the tables that it makes. A query that found no new rows has committed nothing."""
        return list(self.wrote) or ([self.table] if self.query and self.table else [])


@dataclass(frozen=True)
class Ending:
    """What the index learns when an attempt ends."""

    place: Place
    by: Author
    report: TablesReport
    start: float
    end: float
    build: Build | None  # if the action has succeeded
    is_probe: bool = False


def owner_of(labels: Mapping[str, str]) -> str:
    kinds = (("task", TASK_LABEL), ("pipeline", PIPELINE_LABEL))
    return next((f"{kind}/{labels[label]}" for kind, label in kinds if label in labels), "")


def author_of(invocation: WorkflowInvocation, action: Action) -> Author:
    metadata, file = invocation.metadata, invocation.spec.file
    owner = owner_of(metadata.labels)
    return Author(
        run=metadata.name, action=str(action.target)[:2048], owner=owner, file=file.uri if file else ""
    )


def arguments_of(invocation: WorkflowInvocation, action: Action, given: Json | None) -> str:
    """Return a digest of the arguments that an action uses. `given` is its input."""
    file = invocation.spec.file
    return definitions.digest(
        definitions.used_arguments(action, invocation.spec.args), given, file and file.version
    )


def build_of(
    invocation: WorkflowInvocation,
    action: Action,
    status: UnitStatus,
    report: TablesReport,
    arguments: str,
    now: float,
) -> Build | None:
    """Return the record of an action that has succeeded, unless nothing will ask for it."""
    wrote = dict.fromkeys(report.named) | {it.name: it.version for it in report.writes}
    if not action.lake_connection or action.probe or action.maintenance or action.rollback:
        return None
    owner = owner_of(invocation.metadata.labels)
    only_reads = not (wrote or action.freshness or (invocation.spec.skip_unchanged and action.runs_sql))
    if only_reads and not (report.reads and _may_be_reader(action, owner)):
        return None
    sql, own = action.sql, str(action.own_table).lower()
    has_query = sql and sql.type in _MODELS and len(sql.query) <= _MOST_SQL
    alike = [it for it in wrote if it == own or it.endswith(f".{own}")] or list(wrote) * (len(wrote) == 1)
    build = Build(
        owner=owner,
        action=str(action.target),
        connection=action.lake_connection,
        lake=report.lake or "",
        run=invocation.metadata.name,
        time=now,
        definition=definitions.of_action(action),
        arguments=arguments,
        reads={it.name: it.version for it in report.reads},
        reads_unknown=report.incomplete and not report.reads,
        wrote=wrote,
        files=list(dict.fromkeys(report.files))[:MOST_FILES],
        doubt=report.doubt or ("its output is in storage" if status.output_uri else None),
        output=status.output,
        table=report.target if report.target in wrote or not alike else alike[0],
        query=sql.query if sql and has_query else None,
        dialect=sql.dialect if sql else None,
        freshness=action.freshness,
        freshness_column=action.freshness_column,
    )
    if only_reads:
        build.only_reads, build.table, build.output = True, None, None
        build.doubt = "no earlier write of it is on record"
    return build


def _may_be_reader(action: Action, owner: str) -> bool:
    """A model is a writer even with nothing to write, and a query such as `headrace sql`'s runs once."""
    type_ = action.sql and action.sql.type
    return type_ not in _MODELS and (type_ != "QUERY" or bool(owner))
