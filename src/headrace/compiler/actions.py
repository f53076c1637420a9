"""Finds the tables that each kind of action reads and writes."""

from collections.abc import Callable
from contextlib import suppress

from headrace.api.sql import Incremental, Sql, SqlType
from headrace.api.workflow import Action
from headrace.sql.scanning.names import TableName, TableUse


def has_sql(action: Action) -> bool:
    return bool(action.runs_sql or any(action.declared) or (action.spark and action.spark.sql_script))


def tables_of(action: Action, named: Callable[[str], TableName] = TableName.of) -> TableUse:
    # sqlglot takes a while to import, and a graph with no SQL never gets here.
    from headrace.sql.scanning.statements import add_tables

    use, own = TableUse(action.lake_connection), named(str(action.own_table))
    if sql := action.sql:
        add_tables(use, _texts(sql), sql.dialect, named)
        if sql.type == SqlType.OPERATIONS:
            use.may_write = None if own in use.creates | use.changes else own
        elif sql.type not in (SqlType.ASSERTION, SqlType.QUERY) or sql.keep_view:
            use.creates.add(own)
        if sql.type == SqlType.VIEW or sql.keep_view:
            use.views[own] = use.reads - {own}
    elif action.data_preparation:
        use.creates.add(own)
        query, error_table = _preparation(action)
        add_tables(use, [query], "bigquery", named)
        use.creates |= {named(error_table)} if error_table else set()
    elif action.rollback:
        use.creates.add(named(action.rollback.table))
    elif not action.runs_sql:
        reads, writes = action.declared
        use.reads, use.changes = set(map(named, reads)), set(map(named, writes))
        use.may_write = own
        add_tables(
            use, [action.spark.sql_script] if action.spark and action.spark.sql_script else [], "spark", named
        )
    return use


def statements_of(sql: Sql) -> list[str]:
    """Return the statements of a first run and then those of a later one, since either may be due."""
    parts = (sql, sql.incremental or Incremental())
    return [
        it
        for part in parts
        for it in (*(part.pre_operations or []), part.query, *(part.post_operations or []))
        if it
    ]


def _texts(sql: Sql) -> list[str]:
    conditions = (sql.merge_filter, sql.replace_where, *(sql.checks.conditions if sql.checks else ()))
    return [*statements_of(sql), *filter(None, conditions)]


def _preparation(action: Action) -> tuple[str, str | None]:
    """Return a data preparation's query and its error table. One that cannot be read fails when it runs."""
    from headrace.sql.model import Refused, Table
    from headrace.sql.preparations import reading

    with suppress(Refused):
        if action.data_preparation:
            found = reading.read(action.data_preparation.to_json(), Table.of(action.own_table.to_json()))
            return found.query, str(found.error_table) if found.error_table else None
    return "", None
