"""Reports the versions that an action read and wrote, and refuses one that another run has replaced."""

from collections.abc import Callable

from headrace.pod.plan import RunnerError
from headrace.sql.engine import Engine
from headrace.sql.model import Json, Table, brief
from headrace.sql.steps import Step, Work
from headrace.sql.versions import comparing
from headrace.sql.versions.history import History, Point
from headrace.sql.versions.reading import Reads, reads_of
from headrace.sql.versions.survey import Survey


class Guarded(Work):
    """Fails an action before its commit if it has read a staging table that another run has since
    replaced."""

    def __init__(self, work: Work, check: Callable[[], None]) -> None:
        self._work, self._check = work, check

    def prepare(self) -> None:
        self._work.prepare()

    def check(self) -> None:
        self._work.check()

    def commit(self) -> None:
        self._work.commit()
        self._check()

    def report(self) -> Json:
        return self._work.report()


class Tracker:
    """Follows one action. `request["tracking"]` is what `driver/tables.py` makes."""

    def __init__(self, engine: Engine, history: History, request: Json, table: Table) -> None:
        self._engine, self._history, self._request = engine, history, request
        self._tracking: Json = request["tracking"]
        self._schema = table.schema or engine.default_schema
        self._own = f"{self._schema}.{table.name}".lower()
        # The action's `freshness` is about this table. A script may write others too.
        target = Table.of(self._tracking["table"])
        self._target = f"{target.schema or engine.default_schema}.{target.name}".lower()

    def guard(self, work: Work) -> Work:
        return Guarded(work, self.refuse_replaced) if self._tracking.get("expects") else work

    def reads(self) -> Reads:
        return reads_of(self._history, self._engine.script, self._schema)

    def refuse_replaced(self) -> None:
        if not (expected := self._tracking.get("expects")):
            return
        for name, read in self.reads().tables.items():
            if name not in expected or expected[name]["version"] == read.version:
                continue
            ours, *later = self._history.after(name, expected[name]["version"]) or [read]
            authors = (it.by for it in later if it.by and it.order <= read.order)
            other = next((it["run"] for it in authors if it["action"] == expected[name]["action"]), None)
            if other and not self._are_alike(name, ours, read):
                raise RunnerError(
                    f"{other} has replaced {name} since this run wrote it; retry this run, which writes it"
                    " again, and let the runs that share that table take turns"
                )

    def _are_alike(self, name: str, *points: Point) -> bool:
        queries = (self._history.rows_at(name, it) for it in points)
        one, other = (
            self._engine.rows(
                f"SELECT count(*) AS n, {comparing.digest_of(self._engine, it)} AS d FROM ({it})"
            )
            for it in queries
        )
        return one == other

    def of_query(self, query: str) -> Json:
        """Return the report of a query that wrote nothing."""
        return {"lake": self._history.lake} | reads_of(self._history, [query], self._schema).to_json()

    def of_action(self, step: Step, output: Json) -> Json:
        """Return the report of an action that has committed.

        No fault here may fail it, as its work is done.
        """
        report: Json = {}
        try:
            report["lake"] = self._history.lake
            if output.get("alreadyWritten"):
                report |= {"doubt": "an earlier attempt made its write", "incomplete": True}
            else:
                report |= self.reads().to_json()
            writes = []
            for name, before, after in self._history.written(step.marks):
                survey = Survey(self._engine, self._history, name)
                column = self._tracking.get("freshnessColumn") if name == self._target else None
                state, how = survey.state(after, column), self._how() if name == self._own else "UNKNOWN"
                writes.append(survey.move(before, after) | state | {"name": name, "how": how})
            return report | {"writes": writes, "target": self._target}
        except Exception as error:  # the engines' errors share no base class
            print(f"Its versions are left to a probe: {brief(self._engine.describe_error(error), 300)}")
            return report | {"named": [self._own], "incomplete": True, "doubt": "its reads are not known"}

    def _how(self) -> str:
        """Say what running the action again would do to its own table."""
        body = self._request["body"]
        if self._request["kind"] != "sql":
            load = body.get("contentsSql", {}).get("loadConfig", {"replace": {}})
            return "REPLACE" if "contentsSql" in body and "replace" in load else "UNKNOWN"
        if body["type"] != "INCREMENTAL":
            return "UNKNOWN" if body["type"] == "OPERATIONS" else "REPLACE"
        if body.get("strategy") == "SCD2":
            return "HISTORY"
        return "OVERWRITE" if body.keys() & {"replaceWhere", "uniqueKey", "strategy"} else "APPEND"
