"""A lake's catalog in a DuckDB file, for runs on one machine. One process at a time has it open."""

from __future__ import annotations

from collections.abc import Iterable
from contextlib import AbstractContextManager, nullcontext
from pathlib import Path
from typing import Any

from filelock import FileLock

from headrace.sql.engines.duckdb.engine import IGNORE_BOUNDS, LAKE
from headrace.sql.engines.ducklake.catalogs import ATTACHED, Catalog


def file_lock(uri: str) -> FileLock:
    """Return the lock to hold while the catalog is attached. DuckDB would fail where this waits."""
    return FileLock(f"{path_of(uri)}.lock", thread_local=False)


def path_of(uri: str) -> Path:
    return Path(uri.partition(":")[2])


class FileCatalog(Catalog):
    def attach(self, data: str) -> None:
        """The folder may have been moved. No trigger can keep the files' bounds right, so none is used."""
        options = f"DATA_PATH {self._literal(data)}, OVERRIDE_DATA_PATH true, DATA_INLINING_ROW_LIMIT 0"
        address = self._literal(f"ducklake:{path_of(self._uri)}")
        self._db.execute(f"ATTACH {address} AS {LAKE} ({options}); {IGNORE_BOUNDS}")

    def lock(self, names: Iterable[str]) -> AbstractContextManager[None]:
        return nullcontext()

    def ask(self, query: str) -> list[Any]:
        with self._db.cursor() as cursor:
            return cursor.execute(
                query.replace(" public.ducklake_", f" {ATTACHED}.main.ducklake_")
            ).fetchall()
