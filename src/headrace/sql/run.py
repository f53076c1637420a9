"""Runs one SQL action, data preparation or maintenance, in its pod."""

from __future__ import annotations

import json
from collections.abc import Mapping
from datetime import date, datetime
from decimal import Decimal
from typing import Any

from headrace.pod.plan import RunnerError
from headrace.sql import faults, origins
from headrace.sql.actions.action import SqlAction
from headrace.sql.connection import engine_of, is_local, is_rest
from headrace.sql.engine import Engine
from headrace.sql.model import DIALECTS, Json, Result, SqlFailed
from headrace.sql.preparations.loading import PreparationAction
from headrace.sql.sharing import only_queries
from headrace.sql.steps import Step, Work
from headrace.sql.tokens import arguments_in
from headrace.sql.versions.probe import probe
from headrace.sql.versions.rollback import Rollback
from headrace.sql.versions.tracking import Tracker
from headrace.sql.writes.databases import refuse_namesake
from headrace.sql.writes.marks import run_keys

_SCALARS = (str, int, float, bool, bytes, Decimal, date, datetime)


_ACTIONS: dict[str, type[SqlAction | PreparationAction | Rollback]] = {
    "sql": SqlAction,
    "dataPreparation": PreparationAction,
    "rollback": Rollback,
}
_PURPOSES = {"maintenance": "maintenance", "probe": "following a table", "rollback": "a rollback"}


def uses_file(request: Json, connection: Mapping[str, str]) -> bool:
    """Return whether an action's SQL names the argument `file`. Only DuckDB can read a file in the pod."""
    if request["kind"] != "sql" or DIALECTS[engine_of(connection)] != "duckdb":
        return False
    body = request["body"]
    parts = (body, body.get("incremental", {}))
    texts = [it for part in parts for key in ("preOperations", "postOperations") for it in part.get(key, [])]
    texts += [part.get("query", "") for part in parts]
    return any("file" in arguments_in(it, body.get("dialect") or "duckdb") for it in texts)


def run(request: Json, connection: Mapping[str, str], *, hands_on: bool = False) -> Result:
    """Run an action. It raises RunnerError, or SqlFailed with the result so far once there is an engine.

    With `hands_on`, the lake may stay attached for this process's next action.
    """
    if (kind := request["kind"]) in _PURPOSES:
        connection = without_spark(connection, request.get("connection", ""), _PURPOSES[kind])
    engine, result = engine_for(connection, request), Result()
    try:
        (_perform if kind in _ACTIONS else _look_after)(engine, request, result)
    except Exception as error:  # the engines' errors share no base class
        message, hands_on = engine.describe_error(error), False
        cause = faults.cause(error, message, request.get("connection", ""))
        raise SqlFailed(_place(request, message) + cause, result) from None
    finally:
        result.job_id, result.script = engine.job_id, as_script(engine.script)
        (engine.hand_on if hands_on and only_queries(request) else engine.close)()
    return judged(request, result)


def as_script(statements: list[str]) -> str:
    return "".join(f"{it}\n;\n" for it in statements)


def judged(request: Json, result: Result) -> Result:
    """Return the result of an action that has run to its end, or raise if it is a failed assertion's."""
    if (count := result.output.get("failingRows")) and not request["body"].get("warnOnly"):
        rows = "1 row, which the log shows" if count == 1 else f"{count} rows, and the log shows some"
        raise SqlFailed(f"{_place(request, '')}the assertion found {rows}", result)
    return result


def _place(request: Json, message: str) -> str:
    return origins.located(request["body"].get("origin"), request["body"].get("query", ""), message)


class Action:
    """Readies an action on an open engine. Its schemas exist afterwards."""

    def __init__(self, engine: Engine, request: Json) -> None:
        self._engine, self._request = engine, request
        work = _ACTIONS[request["kind"]](engine, request)
        for table in work.schemas():
            engine.create_schema(table)
        history = engine.history() if "tracking" in request else None
        self.tracker = Tracker(engine, history, request, work.table) if history else None
        self.step = Step(work.table, run_keys(request), self._start, request.get("tracking", {}).get("by"))

    def new_work(self) -> Work:
        work = _ACTIONS[self._request["kind"]](self._engine, self._request)
        for table in work.schemas():
            refuse_namesake(self._engine, table)
        return work

    def _start(self) -> Work:
        return self.tracker.guard(self.new_work()) if self.tracker else self.new_work()


def _perform(engine: Engine, request: Json, result: Result) -> None:
    _ACTIONS[request["kind"]](engine, request)  # a fault in the request is reported before one of the lake
    engine.open()
    engine.start_action(only_queries=only_queries(request))
    action = Action(engine, request)
    result.output = engine.perform(action.step)
    if action.tracker:
        with engine.reading():
            result.tables = action.tracker.of_action(action.step, result.output)


def _look_after(engine: Engine, request: Json, result: Result) -> None:
    engine.open()
    history = engine.history()
    assert history
    if request["kind"] == "probe":
        result.tables = probe(engine, history, request["body"], request.get("tracking", {}).get("index", {}))
    else:
        result.tables = {"lake": history.lake, "incomplete": True}  # a compaction is a version too
        result.output = engine.maintain(request)


def _bindable(value: Any) -> Any:
    """Return a scalar, or a list of one kind of scalar, as it is, and any other value as JSON text."""
    if isinstance(value, list) and len(kinds := set(map(type, value))) <= 1 and kinds <= set(_SCALARS):
        return value
    return value if value is None or isinstance(value, _SCALARS) else json.dumps(value, ensure_ascii=False)


def without_spark(connection: Mapping[str, str], name: str, purpose: str) -> Mapping[str, str]:
    """Return a connection on which DuckDB reaches the same tables."""
    if DIALECTS[engine_of(connection)] == "duckdb":
        return connection
    if is_rest(connection):
        return {**connection, "engine": "iceberg"}
    sentence = f"{purpose} needs a DuckLake or an Iceberg REST catalog; name a connection to one"
    raise RunnerError(faults.of_connection(name, sentence))


def arguments_of(request: Json) -> Json:
    return {name: _bindable(value) for name, value in request.get("variables", {}).items()}


def engine_for(connection: Mapping[str, str], request: Json) -> Engine:
    try:
        return _engine(connection, arguments_of(request))
    except RunnerError as error:
        raise RunnerError(faults.of_connection(request.get("connection", ""), str(error))) from None


def _engine(connection: Mapping[str, str], arguments: Json) -> Engine:
    name = engine_of(connection)
    try:
        if name == "spark":
            from headrace.sql.engines.spark.engine import Spark

            return Spark(connection, arguments)
        if name == "bigquery":
            from headrace.sql.engines.bigquery.engine import BigQuery

            return BigQuery(connection, arguments)
        if name == "iceberg":
            from headrace.sql.engines.iceberg.engine import Iceberg

            return Iceberg(connection, arguments)
        if is_local(connection):
            from headrace.sql.engines.ducklake.local import LocalLake

            return LocalLake(connection, arguments)
        from headrace.sql.engines.ducklake.engine import DuckLake

        return DuckLake(connection, arguments)
    except ImportError as error:
        raise RunnerError(
            f"the {name} engine needs the Python module {error.name}, which the image lacks"
        ) from None
