"""Copies a whole store, even while it is in use.

Run it as `python -m headrace.store.copy FROM_URL TO_URL`.
"""

import sys
from contextlib import closing
from pathlib import Path

from sqlalchemy import Connection, func, insert, select, text

from headrace.store.database import Database, StoreError
from headrace.store.schema import LEDGER, METADATA, WORK

_BATCH = 200


def copy(source: Database, target: Database) -> int | None:
    """Copy all rows as of one moment, in one transaction.

    Return their number, or None if the target is not empty and so nothing was copied.
    """
    return source.transact(lambda reading: target.transact(_fill, reading))


def is_empty(connection: Connection) -> bool:
    tables = METADATA.sorted_tables
    return not any(connection.execute(select(1).select_from(table).limit(1)).first() for table in tables)


def _fill(writing: Connection, reading: Connection) -> int | None:
    if reading.dialect.name == "postgresql":
        reading.execute(text("SET TRANSACTION ISOLATION LEVEL REPEATABLE READ"))
    if not is_empty(writing):
        return None
    count = 0
    for table in METADATA.sorted_tables:
        for rows in (
            reading.execute(select(table).execution_options(yield_per=_BATCH)).mappings().partitions()
        ):
            writing.execute(insert(table), [dict(row) for row in rows])
            count += len(rows)
    for table in (LEDGER, WORK) if writing.dialect.name == "postgresql" else ():
        if last := writing.scalar(select(func.max(table.c.id))):
            writing.execute(select(func.setval(func.pg_get_serial_sequence(table.name, "id"), last)))
    return count


def main(source: str, target: str, *options: str) -> None:
    if source.startswith("sqlite:///") and not Path(source.removeprefix("sqlite:///")).exists():
        sys.exit(f"there is no store at {source}")
    try:
        with closing(Database(source, only_reads=True)) as old, closing(Database(target)) as new:
            count = copy(old, new)
    except (StoreError, ValueError) as error:
        sys.exit(str(error))
    if count is None and "--if-empty" not in options:
        sys.exit("the target is not empty; nothing was copied")
    print("The target is in use, so nothing was copied." if count is None else f"Copied {count} rows.")


if __name__ == "__main__":
    if len(sys.argv) < 3 or set(sys.argv[3:]) - {"--if-empty"}:
        sys.exit("usage: python -m headrace.store.copy FROM_URL TO_URL [--if-empty]")
    main(*sys.argv[1:])
