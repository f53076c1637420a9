"""The catalog as one try of an action sees it: each table as it was first read, with the action's changes.

Nothing here changes the catalog, so an action that fails or is killed leaves it as it was.
"""

from __future__ import annotations

import time
from dataclasses import dataclass, field

from headrace.pod.plan import RunnerError
from headrace.sql.engines.iceberg import marks, storage
from headrace.sql.engines.iceberg.metadata import Version
from headrace.sql.engines.iceberg.rest import Catalog, Collection, Conflict, Rejected
from headrace.sql.model import Json, Table

Key = tuple[str, str]
DATABASE = "headrace.database"  # a property of tables and views
# Some catalogs cannot stage a table. One that has this property and no snapshot counts as absent.
_UNSTAGED = "headrace.unstaged"
_CREDENTIALS_SECONDS = 300  # a catalog's credentials for a table are asked for again after this long


def key_of(table: Table) -> Key:
    return (table.schema or "").lower(), table.name.lower()


def is_shown(version: Version) -> bool:
    return bool(version.snapshot) or _UNSTAGED not in version.properties


@dataclass
class View:
    name: Table
    version: Json  # its representations and default namespace
    schema: Json
    properties: dict[str, str] = field(default_factory=dict)
    base: Json | None = None  # the catalog's metadata for it


class Draft:
    """Names ignore case here, as they do in DuckDB."""

    def __init__(self, catalog: Catalog, own_marks: list[str]) -> None:
        self.catalog, self._marks, self.started = catalog, own_marks, time.time()
        self.found: dict[Key, Version | None] = {}  # as the catalog had them
        self.tables: dict[Key, tuple[Table, Version] | None] = {}  # by their present names
        self.found_views: dict[Key, View | None] = {}
        self.views: dict[Key, View | None] = {}
        self.dropped_schemas: list[str] = []
        self.marked: set[Key] = set()  # the tables in which an earlier attempt's commit was found
        self._listed: dict[tuple[str, Collection], list[str]] = {}
        self.schemas: dict[str, str] = {}  # the catalog's spelling of those that have been found
        self._storage_at: dict[Key, float] = {}

    def schema_named(self, name: str) -> str | None:
        """Return the catalog's own spelling of a schema's name, or None if it has no such schema."""
        if name.lower() not in self.schemas:
            if self.catalog.call("GET", self.catalog.path(name)) is not None:
                self.schemas[name.lower()] = name
            elif "." not in name:
                self.schemas = {it.lower(): it for it in self.catalog.schemas()} | self.schemas
        return self.schemas.get(name.lower())

    def create_schema(self, name: str) -> None:
        self.dropped_schemas = [it for it in self.dropped_schemas if it.lower() != name.lower()]
        if not self.schema_named(name):
            try:
                self.catalog.call("POST", "namespaces", {"namespace": name.split("."), "properties": {}})
            except (Conflict, Rejected):
                if not self.schema_named(name):  # or else another action has just created it
                    raise

    def drop_schema(self, name: str) -> None:
        if self.names(name, "tables") or self.names(name, "views"):
            raise RunnerError(f"the schema {name} is not empty; drop its tables and views first")
        self.dropped_schemas.append(name)

    def names(self, schema: str, collection: Collection) -> list[str]:
        names = {it.lower(): it for it in self._stored_names(schema, collection)}
        tables = {key: it and it[0] for key, it in self.tables.items()}
        views = {key: it and it.name for key, it in self.views.items()}
        for (within, name), present in (tables if collection == "tables" else views).items():
            if within == schema.lower() and isinstance(present, Table):
                names[name] = present.name
            elif within == schema.lower():
                names.pop(name, None)
        return list(names.values())

    def table(self, name: Table) -> Version | None:
        if (key := key_of(name)) not in self.tables:
            self.found[key] = version = self._load(name)
            self.tables[key] = (version.origin, version.copy()) if version and is_shown(version) else None
        if not (present := self.tables[key]):
            return None
        self._renew_credentials(present[1])
        return present[1]

    def adopt(self, version: Version) -> None:
        """Take a table as the catalog has just described it, in place of asking again."""
        self.found[key := key_of(version.origin)] = version
        self.tables[key] = version.origin, version.copy()

    def view(self, name: Table) -> View | None:
        if (key := key_of(name)) not in self.views:
            stored = self._stored_name(name, "views")
            answer = stored and self.catalog.call("GET", self.catalog.path_of(stored, "views"))
            view = _view(stored, answer["metadata"]) if stored and answer else None
            self.views[key] = self.found_views[key] = view
        return self.views[key]

    def successor(self, name: Table, request: Json) -> Version:
        """Return the table that a request to create one gives. If the catalog has that name, it stays."""
        schema, partitions = request["schema"], request.get("partition-spec", {}).get("fields", [])
        properties = dict(request.get("properties") or {})
        if properties.pop("format-version", "2") != "2":
            raise RunnerError("Headrace writes Iceberg's format version 2; leave format-version out")
        earlier = self.table(name) or self.found[key_of(name)]
        if earlier and earlier.base and self._has_moved(earlier):
            raise _cannot_swap(name)
        if not earlier:
            return self._stage(name, request)
        version = earlier.copy()
        version.start_afresh(schema, partitions)
        version.set_properties(properties)
        return version

    def rename(self, old: Table, new: Table) -> None:
        version = self.table(old)
        assert version
        self.table(new)
        if self.found[key_of(new)] or self.view(new) or self.found_views[key_of(new)]:
            raise _cannot_swap(new)
        new = Table(new.name, self.schema_named(new.schema or "") or new.schema)
        self.tables[key_of(old)], self.tables[key_of(new)] = None, (new, version)

    def _has_moved(self, version: Version) -> bool:
        return any(it and it[1].origin == version.origin != it[0] for it in self.tables.values())

    def _stored_names(self, schema: str, collection: Collection) -> list[str]:
        if (key := (schema.lower(), collection)) not in self._listed:
            stored = self.schema_named(schema)
            self._listed[key] = self.catalog.names(stored, collection) if stored else []
        return self._listed[key]

    def _stored_name(self, name: Table, collection: Collection) -> Table | None:
        names = self._stored_names(name.schema or "", collection)
        alike = [name.name] if name.name in names else [it for it in names if it.lower() == name.name.lower()]
        return Table(alike[0], self.schema_named(name.schema or "")) if alike else None

    def _load(self, name: Table) -> Version | None:
        stored: Table | None = Table(name.name, name.schema)
        answer = self.catalog.call("GET", self.catalog.path_of(name))
        if not answer and (stored := self._stored_name(name, "tables")):
            answer = self.catalog.call("GET", self.catalog.path_of(stored))
        if not (stored and answer):
            return None
        if committed := marks.find(answer["metadata"], self._marks):
            self.marked.add(key_of(stored))
            raise committed
        self._storage_at[key_of(stored)] = time.monotonic()
        return storage.loaded(self.catalog, stored, answer)

    def _renew_credentials(self, version: Version) -> None:
        key, now = key_of(version.origin), time.monotonic()
        if version.base and now - self._storage_at.get(key, now) > _CREDENTIALS_SECONDS:
            self._storage_at[key] = now
            if answer := self.catalog.call("GET", self.catalog.path_of(version.origin)):
                version.storage = storage.settings(self.catalog, answer)

    def _stage(self, name: Table, request: Json) -> Version:
        """Ask the catalog where a new table's files go. No reader sees a table that is only staged."""
        if not (schema := self.schema_named(name.schema or "")):
            raise RunnerError(f"the catalog has no schema {name.schema}; run CREATE SCHEMA first")
        name, path = Table(name.name, schema), self.catalog.path(schema, "tables")
        self.view(name)
        is_taken = self.found_views[key_of(name)]  # until the commit, by a view that it will replace
        request = request | {"name": f"{name.name}_table" if is_taken else name.name}
        try:
            answer = self.catalog.call("POST", path, request | {"stage-create": True})
        except Rejected:
            if is_taken:
                raise
            properties = (request.get("properties") or {}) | {_UNSTAGED: "true"}
            if not (answer := self.catalog.call("POST", path, request | {"properties": properties})):
                raise
            self.found[key_of(name)] = storage.loaded(self.catalog, name, answer)
            return self.successor(name, request)
        if not answer:
            raise Conflict(f"the schema {schema} was dropped")
        return Version.staged(name, answer["metadata"], storage.settings(self.catalog, answer))


def _view(name: Table, metadata: Json) -> View:
    version = next(it for it in metadata["versions"] if it["version-id"] == metadata["current-version-id"])
    schema = next(it for it in metadata["schemas"] if it["schema-id"] == version["schema-id"])
    return View(name, version, schema, metadata.get("properties", {}), metadata)


def _cannot_swap(name: Table) -> RunnerError:
    return RunnerError(
        f"an Iceberg catalog cannot give the name {name} to another table in one step, so readers would find"
        f" none; use CREATE OR REPLACE TABLE {name} AS SELECT … instead"
    )
