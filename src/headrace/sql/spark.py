"""Spark SQL on an Iceberg or Delta catalog. A write is one commit, which records the run that made it."""

from __future__ import annotations

import re
from collections.abc import Callable, Mapping
from typing import Any

from pyspark.sql import SparkSession

from headrace.sql.connection import setting, spark_format
from headrace.sql.engine import Columns, Engine, Kind
from headrace.sql.model import Json, Table

_MARK_PROPERTY = {
    "iceberg": "spark.sql.iceberg.snapshot-property.headrace-run",
    "delta": "spark.databricks.delta.commitInfo.userMetadata",
}
# Both formats retry a commit that another overtook. These are the conflicts that they leave to the caller.
_CONFLICT = re.compile(r"CommitFailedException|Found conflicting|Found new conflicting|DELTA_CONCURRENT_")
_TRIES = 5


class Spark(Engine):
    dialect = "spark"

    def __init__(self, connection: Mapping[str, str], arguments: Json) -> None:
        super().__init__(arguments)
        self.format, self.default_schema = spark_format(connection), setting(connection, "schema", "default")
        self.table_format = f" USING {self.format}"

    def open(self) -> None:
        self.spark: Any = SparkSession.builder.getOrCreate().newSession()
        self.spark.conf.set("spark.sql.variable.substitute", "false")  # ${…} in a string is text
        # Otherwise Spark 4.1 binds arguments in its own parser, which Delta's replaces.
        self.spark.conf.set("spark.sql.legacy.parameterSubstitution.constantsOnly", "true")
        self.job_id = self.spark.sparkContext.applicationId

    def perform(self, table: Table, run_key: str, work: Callable[[], Json]) -> Json:
        self.default_schema = table.schema or self.default_schema
        if self.spark.catalog.databaseExists(schema := self.quote(self.default_schema)):
            self.spark.sql(f"USE NAMESPACE {schema}")
        return work()

    def _send(self, sql: str) -> Any:
        return self.spark.sql(sql, args=self.arguments or None)

    def rows(self, sql: str) -> list[Json]:
        return [row.asDict(recursive=True) for row in self._send(sql).collect()]

    def execute(self, sql: str) -> None:
        self.script.append(sql)
        for remaining in reversed(range(_TRIES)):
            try:
                result = self._send(sql)
                if re.match(r"SELECT\b", sql, re.IGNORECASE):  # unlike a command, it waits to be read
                    result.write.format("noop").mode("append").save()
            except Exception as error:  # a Java exception arrives as one of several classes
                if not remaining or not _CONFLICT.search(str(error)):
                    raise
            else:
                return

    def write(self, sql: str, mark: str) -> None:
        self.spark.conf.set(_MARK_PROPERTY[self.format], mark)
        try:
            self.execute(sql)
        finally:
            self.spark.conf.unset(_MARK_PROPERTY[self.format])

    def wrote(self, table: Table, mark: str) -> bool:
        if self.format == "delta":
            marks = self.spark.sql(f"DESCRIBE HISTORY {self.name(table)}").select("userMetadata")
        else:
            marks = self.spark.sql(f"SELECT summary['headrace-run'] FROM {self.name(table)}.snapshots")
        return any(row[0] == mark for row in marks.collect())

    def name(self, table: Table) -> str:
        return self.quote(table.schema or self.default_schema, table.name)

    def kind(self, table: Table) -> Kind | None:
        if not self.spark.catalog.databaseExists(schema := self.quote(table.schema or self.default_schema)):
            return None
        if table.name.lower() in self._views(schema):
            return "VIEW"
        return "TABLE" if self.spark.catalog.tableExists(self.name(table)) else None

    def _views(self, schema: str) -> list[str]:
        try:
            return [row.viewName.lower() for row in self.spark.sql(f"SHOW VIEWS IN {schema}").collect()]
        except Exception as error:
            if "MISSING_CATALOG_ABILITY" not in str(error):
                raise
            return []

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
        return re.split(r"\n\s*(at |JVM stacktrace|== SQL)|;\n", str(error))[0]
