"""Moves rows between a program and a lake, in Arrow's form."""

from __future__ import annotations

import itertools
import tempfile
from collections.abc import Callable, Iterable, Iterator, Mapping
from contextlib import closing, contextmanager
from pathlib import Path
from typing import Any

import duckdb
import pyarrow as pa
from pyarrow import parquet

from headrace.pod.plan import RunnerError
from headrace.sql import faults
from headrace.sql.actions.session import Session
from headrace.sql.connection import is_local
from headrace.sql.engines.duckdb.engine import DuckDb
from headrace.sql.model import Json, Table
from headrace.sql.run import engine_for
from headrace.sql.versions.tracking import Tracker

_CHUNK_ROWS = 50_000
_EXPECTED = (
    "a pyarrow table or stream, a data frame, a list of dicts, a dict of lists, or an iterator of those"
)


@contextmanager
def reading(
    connection: Mapping[str, str], request: Json, query: str, note: Callable[[Json], None]
) -> Iterator[pa.RecordBatchReader]:
    """`note` gets the versions that the query reads, if the request asks for them."""
    with closing(engine_for(connection, request)) as engine:
        assert isinstance(engine, DuckDb)
        try:
            engine.open()
            query = Session(engine, engine.dialect, Table("query")).query(query)
            if "tracking" in request and (history := engine.history()):
                note(Tracker(engine, history, request, Table("query")).of_query(query))
            if not is_local(connection):
                yield engine.batches(query)
                return
            with tempfile.TemporaryFile() as file:  # its reader may want to write meanwhile
                with pa.ipc.new_stream(file, (rows := engine.batches(query)).schema) as writer:
                    for batch in rows:
                        writer.write_batch(batch)
                engine.close()
                file.seek(0)
                yield pa.ipc.open_stream(file)
        except (duckdb.Error, RunnerError, OSError) as error:
            message = engine.describe_error(error)
            raise RunnerError(faults.cause(error, message, request.get("connection", ""))) from None


def at_least_one(reader: pa.RecordBatchReader) -> Iterator[pa.RecordBatch]:
    """Yield a stream's batches, or an empty one if it has none, so that its columns are known."""
    yield next(reader, pa.RecordBatch.from_pylist([], reader.schema))
    yield from reader


def spool(data: Any, folder: Path) -> list[str]:
    """Write rows to Parquet files, so that they can be read again and need not fit in memory."""
    paths: list[str] = []
    for schema, parts in itertools.groupby(_tables(data), key=lambda it: it.schema):
        _refuse_changed_types(schema)
        paths.append(str(folder / f"{len(paths)}.parquet"))
        with parquet.ParquetWriter(paths[-1], schema, coerce_timestamps="us") as writer:
            for part in parts:
                try:
                    writer.write_table(part, row_group_size=_CHUNK_ROWS)
                except pa.ArrowInvalid:
                    raise ValueError(
                        "data: a timestamp has nanoseconds, which a table cannot hold; round it"
                    ) from None
    if not paths:
        raise ValueError(
            "data: it has no columns; to write no rows, give an empty pyarrow table with a schema"
        )
    return paths


def digest(paths: list[str]) -> str:
    """Return a digest of the files' rows, whatever their order."""
    with duckdb.connect(config={"autoinstall_known_extensions": False, "threads": 1}) as db:
        rows = "read_parquet(?, union_by_name = true) AS headrace_row"
        query = f"SELECT count(*), sum(hash(headrace_row)) FROM {rows}"
        return "/".join(map(str, db.execute(query, [paths]).fetchall()[0]))


def _tables(data: Any) -> Iterator[pa.Table]:
    if type(data).__module__.startswith("pandas"):
        yield pa.Table.from_pandas(data, preserve_index=any(data.index.names))
    elif isinstance(data, pa.Table | pa.RecordBatch | Mapping):
        yield pa.table(data)
    elif hasattr(data, "__arrow_c_stream__"):
        reader = pa.RecordBatchReader.from_stream(data)
        yield reader.schema.empty_table()
        yield from map(pa.table, reader)
    elif isinstance(data, Iterable) and not isinstance(data, str | bytes):
        for are_rows, items in itertools.groupby(data, key=lambda it: isinstance(it, Mapping)):
            yield from (_of_rows if are_rows else _of_parts)(items)
    else:
        raise TypeError(f"data: expected {_EXPECTED}, not {type(data).__name__}")


def _of_parts(parts: Iterator[Any]) -> Iterator[pa.Table]:
    for part in parts:
        yield from _tables(part)


def _of_rows(rows: Iterator[Mapping[str, Any]]) -> Iterator[pa.Table]:
    """pyarrow would take the columns from the first row alone."""
    while chunk := list(itertools.islice(rows, _CHUNK_ROWS)):
        names = dict.fromkeys(name for row in chunk for name in row)
        yield pa.table({name: [row.get(name) for row in chunk] for name in names})


def _refuse_changed_types(schema: pa.Schema) -> None:
    if len({it.lower() for it in schema.names}) < len(schema.names):
        raise ValueError("data: two columns have the same name, if case is ignored; rename one")
    for column in schema:
        for type_ in _types_in(column.type):
            if pa.types.is_duration(type_) or (pa.types.is_decimal(type_) and type_.precision > 38):
                raise ValueError(
                    f"data: a table cannot hold {column.name}, of type {type_}; make it a number or text"
                )


def _types_in(type_: pa.DataType) -> Iterator[pa.DataType]:
    yield type_
    for index in range(type_.num_fields):
        yield from _types_in(type_.field(index).type)
