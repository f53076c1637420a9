"""A lake's catalog in a DuckDB file, for runs on one machine. One process at a time has it open."""

from __future__ import annotations

from collections.abc import Iterable
from contextlib import AbstractContextManager, nullcontext
from pathlib import Path
from typing import Any

from filelock import FileLock

from headrace.sql.engines.duckdb.engine import LAKE
from headrace.sql.engines.ducklake.catalogs import ATTACHED, Catalog

_HAS_BOUNDS = "coalesce(min_value, max_value) IS NOT NULL"
_FORGET_BOUNDS = f"""
BEGIN;
UPDATE public.ducklake_table_column_stats SET min_value = NULL, max_value = NULL WHERE {_HAS_BOUNDS};
UPDATE public.ducklake_file_column_stats SET min_value = NULL, max_value = NULL WHERE {_HAS_BOUNDS} AND (
  contains_nan IS NOT NULL OR (table_id, column_id) IN (
    SELECT (table_id, column_id) FROM public.ducklake_column WHERE column_type LIKE 'float%'
  )
);
COMMIT
"""


def file_lock(uri: str) -> FileLock:
    """Return the lock to hold while the catalog is attached. DuckDB would fail where this waits."""
    return FileLock(f"{path_of(uri)}.lock", thread_local=False)


def path_of(uri: str) -> Path:
    return Path(uri.partition(":")[2])


class FileCatalog(Catalog):
    def attach(self, data: str) -> None:
        """The folder may have been moved, and the last process may have died just after a commit."""
        options = f"DATA_PATH {self._literal(data)}, OVERRIDE_DATA_PATH true, DATA_INLINING_ROW_LIMIT 0"
        self._db.execute(f"ATTACH {self._literal(f'ducklake:{path_of(self._uri)}')} AS {LAKE} ({options})")
        self.after_commit()

    def after_commit(self) -> None:
        """Do what `catalog.py`'s triggers do. No reader can come in between, since none has the file."""
        self.ask(_FORGET_BOUNDS)

    def lock(self, names: Iterable[str]) -> AbstractContextManager[None]:
        return nullcontext()

    def ask(self, query: str) -> list[Any]:
        with self._db.cursor() as cursor:
            return cursor.execute(
                query.replace(" public.ducklake_", f" {ATTACHED}.main.ducklake_")
            ).fetchall()
