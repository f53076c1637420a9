"""Spark SQL on an Iceberg or Delta catalog. A write is one commit, which carries its action's mark."""

from __future__ import annotations

import hashlib
import random
import re
import time
from collections.abc import Callable, Mapping
from functools import partial
from typing import Any

from headrace.pod import host_link
from headrace.pod.plan import RunnerError
from headrace.sql.connection import setting, spark_format
from headrace.sql.engine import STAGED, Columns, Engine, Kind
from headrace.sql.engines.spark import binding, overwrites, session
from headrace.sql.engines.spark.commits import Delta, Iceberg
from headrace.sql.layout import Layout, Partition
from headrace.sql.model import Json, Table
from headrace.sql.steps import Step
from headrace.sql.types import Type, of_spark
from headrace.sql.writes import arranging
from headrace.sql.writes.changes import Change, Overtaken, change_of, may_create
from headrace.sql.writes.journal import Journal

# Both formats retry a commit that another overtook. These are the conflicts that they leave to the caller.
_CONFLICT = re.compile(
    r"CommitFailedException|Found conflicting|Found new conflicting|DELTA_CONCURRENT_"
    r"|DuplicateWAPCommitException|CherrypickAncestorCommitException|Cannot cherry-pick"
)
_EXISTS = re.compile(r"ALREADY_EXISTS|AlreadyExistsException|already exists|DELTA_PROTOCOL_CHANGED")
_VARIABLE = re.compile(r"DECLARE\s+(?:OR\s+REPLACE\s+)?(?:VAR(?:IABLE)?\s+)?(`[^`]+`|[\w.]+)", re.IGNORECASE)
_CAUSE = re.compile(r"^Caused by: [\w.$]+: (.+)", re.MULTILINE)
_DELTA_PARTITIONS = ("DATE", "BOOLEAN", "TINYINT", "SMALLINT", "INT", "BIGINT")
_EXACT_JSON = "MAP('timestampFormat', 'yyyyMMddHHmmssSSSSSS', 'timestampNTZFormat', 'yyyyMMddHHmmssSSSSSS')"
_TRIES = 12
_DATABASE = "headrace.database"  # a property of tables and views


class Spark(Engine):
    dialect = "spark"

    def __init__(self, connection: Mapping[str, str], arguments: Json) -> None:
        super().__init__(arguments)
        self.format, self.default_schema = spark_format(connection), setting(connection, "schema", "default")
        self.table_format = f" USING {self.format}"
        self.can_repartition, self._operating = self.format == "iceberg", False

    def open(self) -> None:
        self.spark: Any = session.new_session()
        self.spark.conf.set("spark.sql.variable.substitute", "false")  # ${…} in a string is text
        # Otherwise Spark 4.1 binds arguments in its own parser, which Delta's replaces.
        self.spark.conf.set("spark.sql.legacy.parameterSubstitution.constantsOnly", "true")
        # Translated SQL names an operand with transform(). Spark errs only on a subquery inside the lambda.
        self.spark.conf.set(
            "spark.sql.analyzer.allowSubqueryExpressionsInLambdasOrHigherOrderFunctions", "true"
        )
        self.job_id = session.application_id(self.spark)
        self._commits = (Delta if self.format == "delta" else Iceberg)(self.spark)
        self._variables: dict[str, None] = {}
        self._is_new = False

    def perform(self, step: Step) -> Json:
        self._table, self.default_schema = step.table, step.table.schema or self.default_schema
        for _ in range(_TRIES):
            if self.spark.catalog.databaseExists(schema := self.quote(self.default_schema)):
                self.spark.sql(f"USE NAMESPACE {schema}")
            self._journal = Journal(self, step.run_keys[0], self._commits.has)
            self._journal.load()
            try:
                return step.run()
            except Overtaken:
                print("Starting over: another writer came first")
                self.open()
        raise RunnerError(f"gave up after {_TRIES} conflicts with other writers")

    def run_operations(self, part: str, run: Callable[[], None]) -> bool:
        self._operating = True
        try:
            return self._journal.run(part, run)
        finally:
            self._operating = False

    def _send(self, sql: str) -> Any:
        if host_link.current:
            return self.spark.sql(binding.bound(sql, self.arguments))
        return self.spark.sql(sql, args=self.arguments or None)

    def rows(self, sql: str) -> list[Json]:
        return [row.asDict(recursive=True) for row in self._send(sql).collect()]

    def head(self, query: str, limit: int) -> list[Json]:
        if len(self._send(query).columns) > len(self.types(query)):
            raise RunnerError("two of the query's columns have the same name; give one an alias")
        return super().head(query, limit)

    def execute(self, sql: str) -> None:
        if self._operating and (change := change_of(sql, self.dialect)):
            self._is_new = self._is_new and not may_create(sql, self._table)
            target = change.table and self._qualified(change.table)
            if mark := self._journal.begin(self._fingerprint(sql), change, target):
                self._commit(sql, target, mark, change)
            return
        if declared := _VARIABLE.match(sql):
            self._variables[declared[1]] = None
        self.script.append(sql)
        self._despite_conflicts(partial(self._run, sql))

    def write(self, sql: str, mark: str) -> None:
        name = self.name(self._table)
        try:
            self._commit(sql, name, mark, Change(repeatable=False, replaces=sql.startswith("CREATE")))
        except Exception as error:
            if self._is_new and _EXISTS.search(str(error)):
                raise Overtaken from error
            raise

    def wrote(self, table: Table, mark: str) -> bool:
        return bool(self._commits.has(self.name(table), mark))

    def expect_new_table(self) -> None:
        self._is_new = True

    def create_table(self, table: Table, query: str, layout: Layout) -> str:
        partitions = arranging.partitions(self, layout, query)
        if self.format == "delta" and partitions and len(partitions) == len(self.types(query)):
            self.warn("partitionBy has no effect, since Delta needs a column that is no partition")
            partitions = []
        listed = ", ".join(it.spelled(self.quote(it.column)) for it in partitions)
        what = f"TABLE {self.name(table)}{self.table_format}" + f" PARTITIONED BY ({listed})" * bool(listed)
        return self._create(what, table, arranging.ordered(self, layout, query))

    def can_partition(self, partition: Partition, type_: str) -> bool:
        if self.format == "delta":  # it has no transforms, and turns a partition's empty text into NULL
            return partition.transform == "identity" and type_ in _DELTA_PARTITIONS
        return partition.suits(type_) and not (partition.buckets and type_ == "BOOLEAN")

    def repartition(self, table: Table, partitions: list[Partition]) -> None:
        assert isinstance(self._commits, Iceberg)
        self._despite_conflicts(partial(self._commits.repartition, self.name(table), partitions))

    def freeze(self, query: str) -> str:
        """Keep the rows on the executors. If one is lost, the action fails, as other rows might come."""
        self.script.append(f"CACHE TABLE {STAGED} AS\n{query}")
        self._send(query).localCheckpoint().createOrReplaceTempView(STAGED)
        return f"SELECT * FROM {STAGED}"

    def replace_rows(self, table: Table, query: str, columns: list[str], condition: str, mark: str) -> None:
        """Drop whole files where the condition allows it. A merge is always right, but writes more files."""
        if statement := overwrites.replace_where(self, table, query, columns, condition):
            try:
                self.write(statement, mark)
            except Exception as error:  # a Java exception arrives as one of several classes
                if not overwrites.NEEDS_A_MERGE.search(str(error)):
                    raise
                self.script.pop()
            else:
                return
        super().replace_rows(table, query, columns, condition, mark)

    def comparable(self, value: str, type_: Type) -> str:
        if not re.search(r"\b(MAP<|VARIANT)", type_.sql):
            return value
        if type_.shape == "map":  # the order of its entries means nothing
            return f"ARRAY_SORT(TRANSFORM(MAP_ENTRIES({value}), entry -> TO_JSON(entry, {_EXACT_JSON})))"
        return f"TO_JSON(STRUCT({value} AS v), {_EXACT_JSON})"

    def create_view(self, table: Table, query: str) -> str:
        return self._create(f"VIEW {self.name(table)}", table, query)

    def _create(self, what: str, table: Table, query: str) -> str:
        return f"CREATE{'' if self._is_new else ' OR REPLACE'} {what}{self._properties(table)} AS\n{query}"

    def _properties(self, table: Table) -> str:
        return f" TBLPROPERTIES ('{_DATABASE}' = {self.literal(table.database)})" if table.database else ""

    def database_of(self, table: Table) -> str | None:
        """The action's own table is claimed for its database, so that a namesake cannot come between."""
        kind, name, is_own = self.kind(table), self.name(table), table == self._table
        if not kind:
            self._is_new = self._is_new or is_own
            return None
        owner: str | None = dict(self.spark.sql(f"SHOW TBLPROPERTIES {name}").collect()).get(_DATABASE)
        if is_own and not owner:
            self._despite_conflicts(partial(self._run, f"ALTER {kind} {name} SET{self._properties(table)}"))
        return owner

    def _commit(self, sql: str, table: str | None, mark: str, change: Change) -> None:
        self.script.append(sql)
        statement = partial(self._run, sql)
        if table and not change.repeatable and change.replaces:
            statement = partial(self._commits.marked, mark, statement)
        elif table and not change.repeatable:
            statement = partial(self._commits.once, table, mark, statement, self._journal.check_turn)
        # A block may have committed some of its statements before the one that met a conflict.
        self._despite_conflicts(statement, _TRIES if change.traceable else 1)

    def _run(self, sql: str) -> None:
        result = self._send(sql)
        if re.match(r"SELECT\b", sql, re.IGNORECASE):  # unlike a command, it waits to be read
            result.write.format("noop").mode("append").save()

    def _despite_conflicts(self, statement: Callable[[], None], tries: int = _TRIES) -> None:
        for number in range(1, tries + 1):
            self._journal.check_turn()  # the conflict may have been with this attempt's retry
            try:
                statement()
            except Exception as error:  # a Java exception arrives as one of several classes
                if number == tries or not _CONFLICT.search(str(error)):
                    raise
                time.sleep(random.uniform(0, min(0.1 * 2**number, 10)))
            else:
                return

    def _qualified(self, table: str) -> str:
        """Return a name that still means this table after a USE statement."""
        catalog = self.spark.catalog
        if "." in table:
            return table
        return f"{self.quote(catalog.currentCatalog())}.{catalog.currentDatabase()}.{table}"

    def _fingerprint(self, sql: str) -> str:
        """Return a digest of a statement and of the variables' values, which it or a later one may use."""
        values = self.rows(f"SELECT {', '.join(self._variables)}") if self._variables else []
        return hashlib.sha256(repr((sql, values)).encode()).hexdigest()[:32]

    def name(self, table: Table) -> str:
        return self.quote(table.schema or self.default_schema, table.name)

    def kind(self, table: Table) -> Kind | None:
        if not self.spark.catalog.databaseExists(schema := self.quote(table.schema or self.default_schema)):
            return None
        if table.name.lower() in self.views(schema):
            return "VIEW"
        return "TABLE" if self.spark.catalog.tableExists(self.name(table)) else None

    def views(self, schema: str) -> list[str]:
        try:
            return [row.viewName.lower() for row in self.spark.sql(f"SHOW VIEWS IN {schema}").collect()]
        except Exception as error:
            if "MISSING_CATALOG_ABILITY" not in str(error):
                raise
            return []

    def types(self, query: str) -> dict[str, Type]:
        return {field.name: of_spark(field.dataType) for field in self._send(query).schema}

    def columns(self, query: str) -> Columns:
        return {field.name: field.dataType.simpleString() for field in self._send(query).schema}

    def create_schema(self, table: Table) -> None:
        schema = self.quote(table.schema or self.default_schema)
        try:
            self.spark.sql(f"CREATE NAMESPACE IF NOT EXISTS {schema}")
        except Exception:
            if not self.spark.catalog.databaseExists(schema):
                raise

    def set_variable(self, name: str, value: str, *, declare: bool) -> None:
        if declare:
            self.execute(f"DECLARE OR REPLACE VARIABLE {self.quote(name)} {self.columns(value)['v']}")
        self.execute(f"SET VARIABLE {self.quote(name)} = ({value})")

    def row_as_json(self, alias: str) -> str:
        return f"TO_JSON(STRUCT({alias}.*), MAP('ignoreNullFields', 'false'))"

    def describe_error(self, error: Exception) -> str:
        text = str(error)
        if cause := getattr(error, "java_exception", None):  # pyspark has no class of its own for this one
            while not cause.getClass().getName().endswith("RESTException") and (deeper := cause.getCause()):
                cause = deeper
            text = cause.getMessage() or cause.getClass().getSimpleName()
        elif text.startswith("[TASK_WRITE_FAILED]") and hasattr(error, "getStackTrace"):
            # Through Spark Connect, only the stack trace has what made the write fail.
            text = [text, *_CAUSE.findall(error.getStackTrace() or "")][-1]
        return re.split(r"\n\s*(at |JVM stacktrace|== SQL)|;\n", text)[0]
