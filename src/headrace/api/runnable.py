"""Defines the choice of program, which a task and an action share."""

from typing import Self

from pydantic.alias_generators import to_snake

from headrace.api.actions import Container, Notebook, Program, Script, Spark, TableProgram
from headrace.api.base import Model
from headrace.api.meta import SQL_SECRET
from headrace.api.pod import PodTemplate
from headrace.api.scalars import Duration, Line
from headrace.api.sql import DataPreparation, Dbt, Maintenance, Sql
from headrace.api.tables import Probe, Rollback

PROGRAMS = (
    "spark",
    "notebook",
    "container",
    "script",
    "sql",
    "dataPreparation",
    "dbt",
    "maintenance",
    "rollback",
    "probe",
)


_FIELDS = {kind: to_snake(kind) for kind in PROGRAMS}

ForEngine = Sql | DataPreparation | Maintenance | Rollback | Probe


class Runnable(Model):
    spark: Spark | None = None
    """Run a Spark application."""
    notebook: Notebook | None = None
    """Run a notebook with papermill."""
    container: Container | None = None
    """Run a container."""
    script: Script | None = None
    """Call a Python function."""
    sql: Sql | None = None
    """Make a table or view, run statements, or check an assertion."""
    data_preparation: DataPreparation | None = None
    """Clean rows and load them into a table."""
    dbt: Dbt | None = None
    """Run dbt."""
    maintenance: Maintenance | None = None
    """Compact a lake's files, and delete those that nothing needs."""
    rollback: Rollback | None = None
    """Give a table the rows of an earlier version."""
    probe: Probe | None = None
    """Ask a catalog for its tables' new versions."""
    freshness: Duration | None = None
    """Alert if the newest data in its table is older than this."""
    freshness_column: Line | None = None
    """The date or time column whose maximum is the newest data. Default: the time of the last change."""
    pod_template: PodTemplate = PodTemplate()
    """For every pod, on top of the defaults."""

    @property
    def kind(self) -> str:
        return next(kind for kind, field in _FIELDS.items() if getattr(self, field))

    @property
    def body(self) -> Model:
        """Return the value of the field that chooses its kind."""
        body: Model = getattr(self, _FIELDS[self.kind])
        return body

    @property
    def program(self) -> Program:
        """Return the part of the action that names its files and software. SQL has none of its own."""
        return body if isinstance(body := self.body, Program) else Program()

    @property
    def for_engine(self) -> ForEngine | None:
        """Return its body, if one of Headrace's SQL engines performs it, as none does Spark SQL or dbt."""
        return self.sql or self.data_preparation or self.maintenance or self.rollback or self.probe

    @property
    def runs_sql(self) -> bool:
        return bool(self.for_engine)

    @property
    def _on_lake(self) -> ForEngine | Spark | Notebook | Script | None:
        return self.for_engine or self.spark or self.notebook or self.script

    @property
    def marks_writes(self) -> bool:
        """Return whether it commits a mark with each write, by which a later attempt finds the write made."""
        return self.runs_sql

    @property
    def needs_write_keys(self) -> bool:
        """Return whether it marks any writes. A script or a notebook marks those that `context` makes."""
        return self.marks_writes or bool(self.connection and not self.spark)

    @property
    def connection(self) -> str | None:
        """Return the name of the Secret that describes its lake. Its pods mount that Secret."""
        body = self._on_lake
        return (body and body.connection) or (SQL_SECRET if self.runs_sql else None)

    @property
    def declared(self) -> tuple[list[str], list[str]]:
        """Return the tables in its `reads`, and those in its `writes`, in lower case."""
        if not isinstance(body := self.body, TableProgram):
            return [], []
        return [it.lower() for it in body.reads], [it.lower() for it in body.writes]

    @property
    def lake_connection(self) -> str | None:
        """Return the connection of the tables that it uses, whether or not its pods get that Secret."""
        if not any(self.declared):
            return self.connection
        return self.connection or (self.container and self.container.connection) or SQL_SECRET

    @property
    def placeless(self) -> Self:
        """Return it without its SQL's `origin`, so that moving a query in its file is no change."""
        if not (self.sql and self.sql.origin):
            return self
        return self.model_copy(update={"sql": self.sql.model_copy(update={"origin": None})})

    def with_default_connection(self, name: str | None) -> Self:
        """Return a copy that has its owner's connection, unless it names one or can have none."""
        body = self._on_lake or (self.container if name and any(self.declared) else None)
        if not (name and body and not body.connection):
            return self
        return self.model_copy(update={_FIELDS[self.kind]: body.model_copy(update={"connection": name})})
