"""Actions that work on tables: SQL, data preparations and dbt."""

from enum import StrEnum
from typing import Annotated, Literal

from pydantic import Field, StrictInt, StringConstraints
from pydantic.alias_generators import to_snake

from headrace.api.actions import Program
from headrace.api.base import Model, Rule, exactly_one
from headrace.api.checks import Checks
from headrace.api.scalars import Duration, Flag, Image, Line, Name, Uri
from headrace.api.target import Target

MAX_PRINTED_ROWS = 100_000

Text = Annotated[str, StringConstraints(min_length=1, max_length=1_000_000)]
Operations = Annotated[list[Text], Field(max_length=100)]
Lines = Annotated[list[Line], Field(max_length=100)]
Dialect = Literal["bigquery", "databricks", "duckdb", "postgres", "redshift", "snowflake", "spark", "trino"]


class SqlType(StrEnum):
    TABLE = "TABLE"
    VIEW = "VIEW"
    INCREMENTAL = "INCREMENTAL"
    OPERATIONS = "OPERATIONS"
    ASSERTION = "ASSERTION"
    QUERY = "QUERY"


class OnSchemaChange(StrEnum):
    IGNORE = "IGNORE"
    FAIL = "FAIL"
    EXTEND = "EXTEND"
    ACCUMULATE = "ACCUMULATE"
    SYNCHRONIZE = "SYNCHRONIZE"


class Strategy(StrEnum):
    MERGE = "MERGE"
    DELETE_INSERT = "DELETE_INSERT"
    INSERT_OVERWRITE = "INSERT_OVERWRITE"
    SCD2 = "SCD2"


def _only_for(type_: SqlType, *fields: str) -> Rule:
    return Rule(
        f"{', '.join(fields)}: only for type {type_}",
        f"self.type == '{type_}' || !({' || '.join(f'has(self.{field})' for field in fields)})",
        lambda sql: sql.type == type_ or sql.model_fields_set.isdisjoint(map(to_snake, fields)),
    )


class Incremental(Model):
    query: Text | None = None
    """The rows to add. Default: the action's `query`."""
    pre_operations: Operations | None = None
    """Default: the action's."""
    post_operations: Operations | None = None
    """Default: the action's."""


class Sql(Model):
    rules = (
        _only_for(SqlType.INCREMENTAL, "incremental", "uniqueKey", "protected", "onSchemaChange"),
        _only_for(SqlType.INCREMENTAL, "replaceWhere", "strategy"),
        _only_for(SqlType.ASSERTION, "warnOnly", "keepView"),
        _only_for(SqlType.QUERY, "maxRows"),
        Rule(
            "needs uniqueKey",
            "!has(self.mergeFilter) || has(self.uniqueKey)",
            lambda sql: not sql.merge_filter or bool(sql.unique_key),
            field="mergeFilter",
        ),
        Rule(
            "needs uniqueKey",
            "!has(self.strategy) || self.strategy == 'INSERT_OVERWRITE' || has(self.uniqueKey)",
            lambda sql: sql.strategy in (None, "INSERT_OVERWRITE") or bool(sql.unique_key),
            field="strategy",
        ),
        Rule(
            "INSERT_OVERWRITE needs partitionBy, and takes no uniqueKey",
            "!has(self.strategy) || self.strategy != 'INSERT_OVERWRITE'"
            " || has(self.partitionBy) && !has(self.uniqueKey)",
            lambda sql: sql.strategy != "INSERT_OVERWRITE" or bool(sql.partition_by and not sql.unique_key),
            field="strategy",
        ),
        Rule(
            "SCD2 takes no mergeFilter",
            "!has(self.strategy) || self.strategy != 'SCD2' || !has(self.mergeFilter)",
            lambda sql: sql.strategy != "SCD2" or not sql.merge_filter,
            field="strategy",
        ),
        Rule(
            "only for strategy SCD2",
            "!has(self.updatedAt) || has(self.strategy) && self.strategy == 'SCD2'",
            lambda sql: not sql.updated_at or sql.strategy == "SCD2",
            field="updatedAt",
        ),
        Rule(
            "takes no uniqueKey or strategy; to keep a key unique, use checks.unique",
            "!has(self.replaceWhere) || !has(self.uniqueKey) && !has(self.strategy)",
            lambda sql: not (sql.replace_where and (sql.unique_key or sql.strategy)),
            field="replaceWhere",
        ),
        Rule(
            "only for TABLE and INCREMENTAL; a VIEW takes only columns",
            "!has(self.checks) || self.type in ['TABLE', 'INCREMENTAL'] || self.type == 'VIEW'"
            " && !(has(self.checks.notNull) || has(self.checks.unique) || has(self.checks.conditions)"
            " || has(self.checks.minRows))",
            lambda sql: (
                not sql.checks
                or sql.type in ("TABLE", "INCREMENTAL")
                or (sql.type == "VIEW" and sql.checks.model_fields_set <= {"columns"})
            ),
            field="checks",
        ),
    )

    type: SqlType
    """What to make of the query. An ASSERTION fails on any row, and a QUERY prints its rows to the log."""
    query: Text
    """One query; for OPERATIONS, any statements."""
    dialect: Dialect | None = None
    """The dialect to translate from. Default: the engine's own."""
    connection: Name | None = None
    """The Secret that chooses the engine. Default: the workflow's, or headrace-sql."""
    pre_operations: Operations | None = None
    """Statements to run first."""
    post_operations: Operations | None = None
    """Statements to run last."""
    incremental: Incremental | None = None
    """What differs once the table exists."""
    unique_key: Annotated[Lines, Field(min_length=1)] | None = None
    """Merge on these columns, where NULL matches NULL. Default: append."""
    strategy: Strategy | None = None
    """MERGE, the default with a `uniqueKey`, updates matching rows. DELETE_INSERT replaces them, so a key may
    repeat. SCD2 keeps their history. INSERT_OVERWRITE replaces the partitions in which the query has rows."""
    updated_at: Line | None = None
    """For SCD2, the column that dates a change. Default: compare the columns, and use the run's time."""
    replace_where: Text | None = None
    """In one commit, delete the rows that meet this condition and add the query's, which must all meet it."""
    merge_filter: Text | None = None
    """A further condition for a match, on `existing` and `incoming`."""
    protected: Flag | None = None
    """A full refresh does not rebuild the table."""
    on_schema_change: OnSchemaChange | None = None
    """What to do when the query's columns change. Default: EXTEND."""
    checks: Checks | None = None
    """What the table's columns and rows must be like. A failure leaves the table as it was."""
    partition_by: Line | None = None
    """Divides the table's files, such as `day`, `month(sold_at)` or `region, bucket(16, id)`."""
    cluster_by: Lines | None = None
    """Columns to sort the rows by, so that a filter on them reads less."""
    warn_only: Flag | None = None
    """Report an assertion's rows, and succeed."""
    keep_view: Flag | None = None
    """Keep an assertion's query as a view."""
    max_rows: Annotated[StrictInt, Field(ge=1, le=MAX_PRINTED_ROWS)] | None = None
    """How many rows a QUERY prints. Default: 1,000."""
    archive_uris: list[Uri] = Field([], max_length=100)
    """Archives to unpack into the working directory, for SQL that reads files by relative paths."""
    origin: Line | None = None
    """Where the query begins, as `FILE:LINE`, for error messages. `headrace build` sets it."""


class Maintenance(Model):
    rules = (
        Rule(
            "needs compact, expireSnapshotsAfter or removeOrphans",
            "has(self.compact) && self.compact || has(self.expireSnapshotsAfter)"
            " || has(self.removeOrphans) && self.removeOrphans",
            lambda it: bool(it.compact or it.expire_snapshots_after or it.remove_orphans),
        ),
    )

    tables: Annotated[list[Line], Field(min_length=1, max_length=1000)] | None = None
    """Each as `schema.name`. Default: the whole lake."""
    compact: Flag = False
    """Join small files, and write again those in which many rows are deleted."""
    expire_snapshots_after: Duration | None = None
    """Forget the versions that were replaced longer ago than this, and delete their files. Default: never."""
    remove_orphans: Flag = False
    """Delete the files that killed or failed writes left behind."""
    connection: Name | None = None
    """The Secret of the lake. Default: the workflow's, or headrace-sql."""


class SimpleLoad(Model):
    pass


class ColumnLoad(Model):
    column: Line
    """The column to compare."""


class LoadConfig(Model):
    rules = (exactly_one("replace", "append", "maximum", "unique"),)

    replace: SimpleLoad | None = None
    """Replace the table."""
    append: SimpleLoad | None = None
    """Add every row."""
    maximum: ColumnLoad | None = None
    """Add rows whose value exceeds the table's maximum."""
    unique: ColumnLoad | None = None
    """Add rows whose value is not yet in the table."""


class ErrorTable(Model):
    target: Target
    """The table. Its schema defaults to the action's."""
    retention_days: Annotated[StrictInt, Field(ge=1, le=100_000)] | None = None
    """Each run deletes older rows. Default: keep them."""


class SqlDefinition(Model):
    query: Text
    """BigQuery pipe SQL. `|> /* @@VALIDATION */ WHERE …` rejects rows."""
    error_table: ErrorTable | None = None
    """Where rejected rows go. Without it, one fails the action."""
    load_config: LoadConfig | None = None
    """Default: replace."""


class DataPreparation(Model):
    rules = (exactly_one("contentsSql", "contentsYaml"),)

    contents_sql: SqlDefinition | None = None
    """The steps as SQL."""
    contents_yaml: Text | None = None
    """The steps as a Dataform `.dp.yaml` file."""
    connection: Name | None = None
    """The Secret that chooses the engine. Default: the workflow's, or headrace-sql."""


class Dbt(Program):
    image: Image | None = None
    """An image with dbt and its adapter. Or install them with `pythonPackages`."""
    command: Literal["build", "run", "seed", "snapshot", "test"] | None = None
    """Default: build."""
    project_dir: Line | None = None
    """The folder of dbt_project.yml. Default: the working directory."""
    profiles_dir: Line | None = None
    """The folder of profiles.yml. Default: the project's, if it has one."""
    target: Line | None = None
    """The profile's target."""
    select: Lines | None = None
    """dbt's selectors."""
    exclude: Lines | None = None
    """Selectors to leave out."""
    connection: Name | None = None
    """A Secret whose keys become variables, for `env_var()`."""
