"""Gives a table the rows of an earlier version, as a new version."""

from headrace.pod.plan import RunnerError
from headrace.sql.engine import Engine
from headrace.sql.layout import Layout
from headrace.sql.model import Json, Table
from headrace.sql.steps import Work
from headrace.sql.versions.history import History
from headrace.sql.writes import tables


class Rollback(Work):
    def __init__(self, engine: Engine, request: Json) -> None:
        self._engine, self._version, self._mark = engine, request["body"]["to"], request["run_key"]
        self.table = Table.of({"name": request["body"]["table"]})

    def schemas(self) -> list[Table]:
        return []

    def commit(self) -> None:
        engine, history, name = self._engine, self._history(), str(self.table).lower()
        found = history.around(name, self._version)
        if not found or found[1].kind != "TABLE":
            raise RunnerError(
                f"the catalog has no version {self._version} of the table {name}; it may have expired."
                f" `headrace tables {name}` lists the versions"
            )
        rows, own = engine.freeze(history.rows_at(name, found[1])), engine.name(self.table)
        columns = engine.columns(rows)
        if engine.kind(self.table) == "TABLE" and list(engine.columns(f"FROM {own}").items()) == list(
            columns.items()
        ):
            engine.replace_rows(self.table, rows, list(columns), "TRUE", self._mark)  # its defaults stay
            return
        partitions = ", ".join(
            it.spelled(engine.quote(it.column)) for it in history.partitions(name, found[1])
        )
        tables.replace_table(engine, self.table, rows, Layout(partitions or None), self._mark)

    def _history(self) -> History:
        history = self._engine.history()
        assert history, "a rollback runs only where there are versions"
        return history

    def report(self) -> Json:
        return {"restored": self._version}
