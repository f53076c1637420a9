"""DuckLake on one machine, with no server. Its extensions come from the installed wheels."""

from __future__ import annotations

from pathlib import Path

from headrace.sql import extensions
from headrace.sql.engines.ducklake.catalogs import Catalog
from headrace.sql.engines.ducklake.engine import DuckLake
from headrace.sql.engines.ducklake.file_catalog import FileCatalog, file_lock


class LocalLake(DuckLake):
    extension_names = ("httpfs", "ducklake")

    @classmethod
    def extension_file(cls, name: str) -> Path:
        return extensions.in_wheel(name)

    def _catalog_at(self, uri: str) -> Catalog:
        self._lock = file_lock(uri)
        return FileCatalog(uri, self.db, self.literal)

    def _set_up(self) -> None:
        self._instance.held.enter_context(self._lock)
        super()._set_up()
