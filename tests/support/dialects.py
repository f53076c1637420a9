"""Engines that hold the cases' table, and the comparison of a translation's rows with its own engine's."""

import json
import math
import os
import re
import shutil
import struct
import subprocess
import sys
import tempfile
from collections import defaultdict
from contextlib import contextmanager
from datetime import UTC, date, datetime
from decimal import Context, Decimal
from functools import cache, cached_property
from pathlib import Path
from unittest import mock

import duckdb
import psycopg
import pytest
from sqlglot import exp

from headrace.sql.dialects import foreign
from headrace.sql.dialects.catalog import Catalog
from headrace.sql.dialects.statements import Statements
from headrace.sql.model import Refused
from tests.support.dialect_cases import COLUMNS, ROWS

TRINO_VERSION = "483"
ALL_ROWS = tuple(range(ROWS))
_TYPE_NAMES = {
    "postgres": {"double": "float8"},
    "spark": {"text": "string", "timestamp": "timestamp_ntz", "timestamptz": "timestamp"},
    "trino": {"text": "varchar", "timestamp": "timestamp(6)", "timestamptz": "timestamp(6) with time zone"},
}


def table(dialect):
    """Return a query for the cases' table."""

    def cell(type_, values, row):
        value = values[row % len(values)] if row < ROWS - 1 else None
        text = {"nan": "NaN", "inf": "Infinity"}.get(str(value), str(value))
        written = "NULL" if value is None else exp.Literal.string(text).sql(dialect)
        return f"CAST({written} AS {_TYPE_NAMES.get(dialect, {}).get(type_, type_)})"

    rows = (f"({row}, {', '.join(cell(*column, row) for column in COLUMNS.values())})" for row in ALL_ROWS)
    return f"SELECT * FROM (VALUES {', '.join(rows)}) AS v(id, {', '.join(COLUMNS)})"


class Failed(Exception):
    """An engine's error."""


class _Engine:
    """It has what the translator asks of a live engine, and runs queries."""

    table_format = ""

    def columns(self, query):
        if query not in self.described:
            self.described[query] = self.describe(query)
        return self.described[query]

    @cached_property
    def catalog(self):
        """The table never changes, so its types are read once."""
        catalog = Catalog(self)
        catalog.query = cache(catalog.query)
        return catalog

    def translate(self, sql, source, used=None):
        tree = foreign.parse(sql, source)
        context = foreign.context_for(tree, source, self.dialect)
        translated = Statements(context, self.catalog).statement(tree)
        if used is not None:
            used.update((form, context.source, self.dialect) for form in context.used)
        return translated

    def translated(self, source):
        return lambda sql: self.run(self.translate(sql, source))


class Duck(_Engine):
    """DuckDB without a lake, which computes the same."""

    dialect = "duckdb"

    def __init__(self):
        self.db, self.described = duckdb.connect(config={"threads": 1}), {}
        self.db.execute(f"SET TimeZone = 'UTC'; CREATE TABLE t AS {table('duckdb')}")

    def describe(self, query):
        return {name: type_ for name, type_, *_ in self.run(f"DESCRIBE {query}")}

    def run(self, sql):
        try:
            return self.db.execute(sql).fetchall()
        except duckdb.Error as error:
            raise Failed(str(error)) from None


class TypesOnly(_Engine):
    """The table as another engine would describe it, for translating without that engine."""

    def __init__(self, dialect):
        self.dialect = dialect

    def columns(self, _):
        own = {"double": "float64", "text": "string", "timestamp": "datetime", "timestamptz": "timestamp"}
        names = _TYPE_NAMES.get(self.dialect, own)
        return {"id": "int"} | {name: names.get(type_, type_) for name, (type_, _) in COLUMNS.items()}


class LocalSpark(_Engine):
    dialect = "spark"

    def __init__(self, session):
        self.session, self.described = session, {}
        session.sql(f"CREATE OR REPLACE TEMP VIEW t AS {table('spark')}")

    def describe(self, query):
        return {field.name: field.dataType.simpleString() for field in self.session.sql(query).schema}

    def run(self, sql):
        try:
            frame = self.session.sql(sql)
            zoned = [field.dataType.simpleString() == "timestamp" for field in frame.schema]
            rows = frame.collect()
        except Exception as error:
            raise Failed(str(error)[:400]) from None
        return [
            tuple(it.astimezone(UTC) if it and zone else it for it, zone in zip(row, zoned, strict=True))
            for row in rows
        ]


@contextmanager
def local_spark():
    from pyspark.sql import SparkSession

    settings = {
        "spark.master": "local[1]",
        "spark.driver.host": "127.0.0.1",
        "spark.ui.enabled": "false",
        "spark.sql.shuffle.partitions": "1",
        "spark.sql.session.timeZone": "UTC",
        "spark.sql.variable.substitute": "false",
        "spark.python.sql.dataFrameDebugging.enabled": "false",
    }
    environment = {"SPARK_LOCAL_IP": "127.0.0.1", "PYSPARK_PYTHON": sys.executable}
    with mock.patch.dict(os.environ, environment), tempfile.TemporaryDirectory() as folder:
        session = SparkSession.builder.config(
            map=settings | {"spark.sql.warehouse.dir": folder}
        ).getOrCreate()
        session.sparkContext.setLogLevel("OFF")
        try:
            yield LocalSpark(session)
        finally:
            session.stop()


class Postgres:
    def __init__(self, connection):
        self.connection = connection
        connection.execute(f"SET TimeZone = 'UTC'; CREATE TABLE t AS {table('postgres')}")

    def run(self, sql):
        try:
            result = self.connection.execute(sql, binary=True)  # as text, a real would lose digits
            return result.fetchall() if result.description else []
        except psycopg.Error as error:
            raise Failed(str(error)) from None


@contextmanager
def postgres_oracle(server):
    """Its database sorts text by code points, as the engines do."""
    name = f"oracle_{os.urandom(4).hex()}"
    with psycopg.connect(server.url(), autocommit=True) as first:
        first.execute(f"CREATE DATABASE {name} TEMPLATE template0 LOCALE_PROVIDER builtin LOCALE 'C.UTF-8'")
    with psycopg.connect(server.url(name), autocommit=True) as connection:
        yield Postgres(connection)


class Trino:
    _READERS = {  # noqa: RUF012
        **dict.fromkeys(("Byte", "Short", "Integer", "Long"), int),
        "Double": float,
        "Float": lambda text: struct.unpack("f", struct.pack("f", float(text)))[0],
        "SqlDecimal": Decimal,
        "Boolean": "true".__eq__,
        "SqlDate": date.fromisoformat,
        "SqlTimestamp": datetime.fromisoformat,
        "SqlTimestampWithTimeZone": lambda text: datetime.fromisoformat(
            text.replace(" UTC", "Z").replace(" +", "+")
        ),
    }

    def __init__(self, process):
        self.process = process

    def _read(self, tagged):
        if tagged is None:
            return None
        kind, value = tagged
        return [self._read(it) for it in value] if kind == "List" else self._READERS.get(kind, str)(value)

    def run(self, sql):
        start = re.match(r"WITH (RECURSIVE )?", sql)
        own = f"t AS ({table('trino')})"
        if start and start[1]:
            own = f"t (id, {', '.join(COLUMNS)}) AS ({table('trino')})"
        whole = f"{start[0]}{own}, {sql[start.end() :]}" if start else f"WITH {own} {sql}"
        print(json.dumps(whole), file=self.process.stdin, flush=True)
        line = next(it for it in self.process.stdout if it.startswith("answer "))
        answer = json.loads(line.removeprefix("answer "))
        if "error" in answer:
            raise Failed(answer["error"])
        return [tuple(self._read(row)) for row in answer["rows"]]


@contextmanager
def trino_oracle():
    """Trino's engine comes from Maven Central, and needs Java 25."""
    java = next(Path("/usr/lib/jvm").glob("*-25-*/bin/java"), None)
    if not java or not shutil.which("mvn"):
        pytest.skip("Trino needs Maven and Java 25")
    folder = Path(tempfile.gettempdir(), f"headrace-tools-{os.getuid()}", f"trino-{TRINO_VERSION}")
    if not (folder / "complete").exists():
        folder.mkdir(parents=True, exist_ok=True)
        names = "<groupId>{}</groupId><artifactId>{}</artifactId><version>{}</version>".format
        engine = names("io.trino", "trino-main", TRINO_VERSION)
        needs = f"<dependencies><dependency>{engine}</dependency></dependencies>"
        (folder / "pom.xml").write_text(
            f"<project><modelVersion>4.0.0</modelVersion>{names('test', 'oracle', 1)}{needs}</project>"
        )
        own = f"-Dmaven.repo.local={folder}/maven"  # POMs without jars in ~/.m2 break Spark's downloads
        subprocess.run(
            ["mvn", "-q", "-B", own, "dependency:copy-dependencies", "-DoutputDirectory=lib"],
            cwd=folder,
            check=True,
        )
        (folder / "complete").touch()
    options = ["-XX:TieredStopAtLevel=1", "-XX:+UseSerialGC", "--add-modules=jdk.incubator.vector"]
    argv = [java, *options, "-cp", f"{folder}/lib/*", Path(__file__).with_name("TrinoOracle.java")]
    pipes = {"stdin": subprocess.PIPE, "stdout": subprocess.PIPE, "stderr": subprocess.DEVNULL}
    with subprocess.Popen(argv, encoding="utf-8", **pipes) as process:
        try:
            yield Trino(process)
        finally:
            process.kill()


def same(got, right, *, typed=True):
    """Without `typed`, only the values must be equal, as when another dialect's engine is asked."""
    if isinstance(got, list | tuple) and isinstance(right, list | tuple):
        return len(got) == len(right) and all(same(*it, typed=typed) for it in zip(got, right, strict=True))
    if got is None or right is None or (typed and type(got) is not type(right)):
        return got is right
    if isinstance(got, float) or isinstance(right, float):
        return math.isclose(got, right, rel_tol=1e-14) or (math.isnan(got) and math.isnan(right))
    if isinstance(got, Decimal) and isinstance(right, Decimal) and got.as_tuple().exponent == -20:
        return got == right.quantize(got, "ROUND_HALF_UP", Context(prec=99))  # the stated limit of NUMERIC
    if isinstance(got, date) and not typed:
        got, right = (
            datetime(*it.timetuple()[:6], getattr(it, "microsecond", 0), tzinfo=UTC) for it in (got, right)
        )
    return got == right


def in_order(rows):
    def rank(value):
        return (0, 0) if value is None else (1, float(value)) if isinstance(value, Decimal) else (1, value)

    return sorted(rows, key=lambda row: [rank(it) for it in row if not isinstance(it, list)])


def select(expressions, rows):
    listed = ", ".join(f"{it} AS c{at}" for at, it in enumerate(expressions))
    return f"SELECT id, {listed} FROM t WHERE id IN ({', '.join(map(str, rows))})"


def by_row(engine, source, expression):
    """Return each row's value in the translation, or its error. One row's error hides no other row."""
    sql, results = engine.translate(select([expression], [-1]), source), {}

    def attempt(rows):
        try:
            results.update(engine.run(sql.replace("IN ((-1))", f"IN ({', '.join(map(str, rows))})")))
        except Failed as error:
            if len(rows) == 1:
                results[rows[0]] = error
            for half in (rows[: len(rows) // 2], rows[len(rows) // 2 :]) if len(rows) > 1 else ():
                attempt(half)

    attempt(ALL_ROWS)
    return results


def values(results):
    return {row: value for row, value in results.items() if not isinstance(value, Failed)}


def differences(run, expected, *, typed=True, excused=lambda error: False):
    """Run expressions on the rows that have an expected value, many to a query, and describe what differs."""
    found, groups = [], defaultdict(list)

    def attempt(expressions, rows):
        try:
            got = run(select(expressions, rows))
        except (Failed, Refused) as error:
            if len(expressions) > 1:
                attempt(expressions[: len(expressions) // 2], rows)
                attempt(expressions[len(expressions) // 2 :], rows)
            elif not excused(error):
                found.append(f"{expressions[0]} fails on one of the rows {rows}: {str(error)[:200]}")
            return
        for at, expression in enumerate(expressions, 1):
            wrong = [
                f"row {row[0]} has {row[at]!r} here and {expected[expression][row[0]]!r} on DuckDB"
                for row in got
                if not same(expected[expression][row[0]], row[at], typed=typed)
            ]
            found.extend([f"{expression}: {'; '.join(wrong[:2])}"] if wrong else [])

    for expression, results in expected.items():
        groups[tuple(sorted(results))].append(expression)
    for rows, expressions in groups.items():
        for at in range(0, len(expressions) if rows else 0, 30):
            attempt(expressions[at : at + 30], rows)
    return found
