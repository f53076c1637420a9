"""A script's or a notebook's way to the tables of its connection."""

from __future__ import annotations

import hashlib
import json
import tempfile
import uuid
from collections import defaultdict
from collections.abc import Iterator, Mapping
from contextlib import contextmanager
from dataclasses import dataclass
from pathlib import Path
from typing import TYPE_CHECKING, Any

from headrace.pod import table_notes
from headrace.pod.plan import Plan, RunnerError
from headrace.sdk import table_options
from headrace.sdk.model import TableError
from headrace.sql.model import Table

if TYPE_CHECKING:
    import pyarrow

_ROWS = "headrace_rows"  # the argument that names the files of the rows to write


@dataclass
class _Writes:
    """What this attempt has done to one table."""

    count: int = 0
    since: str = ""  # changes whenever the table is replaced, so that the writes after that are made again
    differs: bool = False  # an earlier attempt had written other rows at one of these calls


class Tables:
    def __init__(self, connection: Mapping[str, str] | None, request: Mapping[str, Any]) -> None:
        self._connection, self._request = connection, dict(request)
        self._writes: defaultdict[str, _Writes] = defaultdict(_Writes)

    @classmethod
    def of_this_pod(cls) -> Tables:
        if not (request := Plan.load().request):
            return cls(None, {})
        from headrace.sql.connection import mounted

        return cls(mounted(), request)

    def sql(self, query: str, /, **arguments: Any) -> pyarrow.Table:
        """Run a query in DuckDB's dialect, where `$name` is one of these arguments or one of the run's."""
        with self._lake("context.sql") as connection:
            from headrace.sql import frames

            with frames.reading(connection, self._with(arguments), query, table_notes.note) as reader:
                return reader.read_all()

    def sql_batches(self, query: str, /, **arguments: Any) -> Iterator[pyarrow.RecordBatch]:
        """Like `sql`, but yield the rows a batch at a time, so that they need not fit in memory."""
        with self._lake("context.sql_batches") as connection:
            from headrace.sql import frames

            with frames.reading(connection, self._with(arguments), query, table_notes.note) as reader:
                yield from frames.at_least_one(reader)

    def write_table(
        self, name: str, data: Any, *, arguments: Mapping[str, Any] | None = None, **options: Any
    ) -> dict[str, Any]:
        """Write rows to `SCHEMA.NAME` in one commit. The options are the fields of a SQL action.

        It replaces the table, unless an option says how to add to it. A retry writes nothing twice.
        """
        body, table = table_options.body_of(options), Table.of({"name": name})
        writes = self._writes[str(table).lower()]
        if body["type"] == "TABLE" and writes.count and "type" not in options:
            raise ValueError(
                f'this would erase what was just written to {name}; pass type="INCREMENTAL" or "TABLE"'
            )
        if self._request.get("is_split") and (body["type"] == "TABLE" or table_options.appends(body)):
            raise ValueError(
                "a part of a parallel action may run twice; write with unique_key or replace_where"
            )
        with self._lake("context.write_table") as connection, tempfile.TemporaryDirectory() as folder:
            from headrace.sql import frames

            paths = frames.spool(data, Path(folder))
            request = self._with({**(arguments or {}), _ROWS: paths})
            request |= {
                "kind": "sql",
                "target": {"name": table.name, "schema": table.schema, "database": table.database},
                "body": body | {"query": f"SELECT * FROM read_parquet(${_ROWS}, hive_partitioning = false)"},
                "digest": _digest(frames.digest(paths), body, arguments),
            }
            output = self._write_once(connection, request, writes)
        return {key: value for key, value in output.items() if key != "digest"}

    def _write_once(
        self, connection: Mapping[str, str], request: dict[str, Any], writes: _Writes
    ) -> dict[str, Any]:
        """A write is known to a retry by its place among the attempt's writes to that table."""
        body, name = request["body"], Table.of(request["target"])
        afresh: dict[str, Any] = request | {"run_key": uuid.uuid4().hex, "earlier_keys": []}
        if body["type"] == "TABLE" or request.get("is_split"):
            output = _run(afresh, connection)
            writes.since, writes.differs = afresh["run_key"], False
            writes.count += 1
            return output
        key, *earlier = (
            f"{it}/{writes.since}{writes.count}" for it in (request["run_key"], *request["earlier_keys"])
        )
        output = _run(request | {"run_key": key, "earlier_keys": earlier}, connection)
        writes.count += 1
        if output.get("alreadyWritten") and writes.differs:
            raise _cannot_tell(name)
        if output.get("alreadyWritten") and output.get("digest") != request["digest"]:
            if table_options.appends(body):
                raise _cannot_tell(name)
            writes.differs = True
            return _run(afresh, connection)
        return output

    def _with(self, arguments: Mapping[str, Any]) -> dict[str, Any]:
        return self._request | {"variables": {**self._request.get("variables", {}), **arguments}}

    @contextmanager
    def _lake(self, purpose: str) -> Iterator[Mapping[str, str]]:
        if self._connection is None:
            raise TableError(f"{purpose} needs a lake; set `connection` on this action, or on its workflow")
        try:
            from headrace.sql.run import without_spark

            yield without_spark(self._connection, self._request.get("connection", ""), purpose)
        except RunnerError as error:
            raise TableError(str(error)) from None
        except ModuleNotFoundError as error:
            if error.name not in ("duckdb", "pyarrow", "sqlglot"):
                raise
            raise TableError(
                f"{purpose} needs {error.name}; build your image from the runner image"
            ) from None


def _run(request: dict[str, Any], connection: Mapping[str, str]) -> dict[str, Any]:
    from headrace.sql.run import run

    result = run(request, connection)
    table_notes.note(result.tables)
    return result.output


def _digest(*parts: Any) -> str:
    return hashlib.sha256(json.dumps(parts, sort_keys=True, default=str).encode()).hexdigest()[:16]


def _cannot_tell(table: Table) -> RunnerError:
    return RunnerError(
        f"an earlier attempt wrote other rows to {table}, so it is unknown which are missing; check the table"
        " and start a new run. One write_table with replace_where or unique_key can always be retried"
    )
