"""Brings a draft's changes into the catalog, in one commit for each table.

The first commit decides: if another writer came before it, nothing has changed, and the action starts over.
Each commit records the calls that are to follow it, so a retry makes those instead of running the action.
"""

from __future__ import annotations

import copy
import time
from collections.abc import Iterator

from headrace.pod.plan import RunnerError
from headrace.sql.engines.iceberg import marks, storage
from headrace.sql.engines.iceberg.draft import Draft, View, is_shown, key_of
from headrace.sql.engines.iceberg.metadata import Version, is_same_schema, requirements
from headrace.sql.engines.iceberg.rest import Catalog, Collection, Conflict
from headrace.sql.model import Json, Table
from headrace.sql.writes.changes import cannot_resume

LONGEST_SECONDS = 2 * 24 * 3600  # from a draft's start to its last commit; maintenance relies on it
_TRIES = 100


def calls_of(draft: Draft, own: Table) -> list[Json]:
    """Return what the catalog must do, as JSON.

    The action's own table comes first, since its checks hold only for the rows that were read. Appends to
    other tables follow the other commits, as they cannot conflict.
    """
    present = [it for it in draft.tables.values() if it]
    kept = {version.origin: name for name, version in present if version.base}
    # A renamed table gets a commit too, so that a retry finds the mark under its new name.
    changed = [(name, it) for name, it in present if it.updates or name != it.origin]
    calls = [_commit(draft, name, version) for name, version in changed]
    calls.sort(key=lambda it: (key_of(_table(it)) != key_of(own), _only_appends(it)))
    for found in filter(None, draft.found.values()):
        identity = _named(found.origin) | {"uuid": found.metadata["table-uuid"]}
        if found.origin not in kept and is_shown(found):
            calls.append({"do": "drop", "collection": "tables"} | identity)
        elif kept.get(found.origin, found.origin) != found.origin:
            calls.append({"do": "rename", "to": _named(kept[found.origin])} | identity)
    calls += _view_calls(draft)
    calls += [{"do": "drop-schema", "schema": it} for it in draft.dropped_schemas]
    return [it | {"until": draft.started + LONGEST_SECONDS} for it in calls]


def _view_calls(draft: Draft) -> Iterator[Json]:
    for key, view in draft.views.items():
        found = draft.found_views[key]
        if view and view is not found:
            yield _view_call(view, found)
        elif found and not view and not draft.tables.get(key):
            yield _dropping(found)


def _dropping(view: View) -> Json:
    return {"do": "drop", "collection": "views", "uuid": (view.base or {})["view-uuid"]} | _named(view.name)


def _named(table: Table) -> Json:
    return {"schema": table.schema, "name": table.name}


def _table(call: Json) -> Table:
    return Table(call["name"], call["schema"])


def _commit(draft: Draft, name: Table, version: Version) -> Json:
    updates = version.updates
    if not version.snapshot or all(it["action"] != "add-snapshot" for it in updates):
        storage.add_unchanged_snapshot(version)
    main = (version.base or {}).get("refs", {}).get("main", {"type": "branch"})
    return _named(version.origin if version.base else name) | {
        "do": "commit",
        "requirements": requirements(version.base),
        "updates": [it for it in updates if it["action"] != "remove-snapshot-ref"],
        "main": main,
        "replaces": _dropping(view) if (view := draft.found_views.get(key_of(name))) else None,
    }


def _only_appends(call: Json) -> bool:
    return all(
        it["action"] == "add-snapshot"
        and it["snapshot"]["summary"]["operation"] == "append"
        and it["snapshot"].get("parent-snapshot-id") is not None
        for it in call["updates"]
    )


def _view_call(view: View, found: View | None) -> Json:
    body = {"schema": view.schema, "view-version": view.version, "properties": view.properties}
    was = (found.base or {})["current-version-id"] if found else None
    return _named(found.name if found else view.name) | {"do": "view", "body": body, "was": was}


class Publisher:
    def __init__(self, catalog: Catalog, own_marks: list[str], output: Json, by: Json | None = None) -> None:
        self._catalog, self._marks, self._output, self._by = catalog, own_marks, output, by
        self.committed: Json | None = None  # a table's metadata after the last commit

    def publish(self, calls: list[Json]) -> None:
        """Make the calls. If it raises Conflict, the action must start over."""
        if not calls:
            return
        if time.time() > calls[0]["until"]:
            raise RunnerError("an action on Iceberg must commit within two days; divide its work")
        for call in calls[1:]:  # a conflict is harmless only before the first commit
            if call["do"] == "commit" and not _only_appends(call) and not self._is_as_required(call):
                raise Conflict(f"{_table(call)} has changed")
        self._make(calls[0], calls[1:])
        self._make_pending(calls[1:])

    def finish(self, calls: list[Json]) -> None:
        """Make the calls that an earlier attempt left. A view that has been defined since stays as it is."""
        self._make_pending([it for it in calls if it["do"] != "view" or self._is_as_found(it)])

    def _is_as_found(self, call: Json) -> bool:
        metadata = (self._load(call, "views") or {}).get("metadata", {})
        return bool(metadata.get("current-version-id") == call["was"])

    def _make_pending(self, calls: list[Json]) -> None:
        """Make those of the calls after the first that have not been made."""
        for at, call in enumerate(calls):
            for number in range(1, _TRIES + 1):
                try:
                    if pending := self._pending(call):
                        self._make(pending, calls[at + 1 :])
                    break
                except Conflict as conflict:
                    if number == _TRIES:
                        raise cannot_resume(f"the catalog refuses the next one ({conflict})") from None

    def _load(self, call: Json, collection: Collection = "tables") -> Json | None:
        return self._catalog.call("GET", self._catalog.path_of(_table(call), collection))

    def _is_as_required(self, call: Json) -> bool:
        answer = self._load(call)
        return bool(requirements(answer["metadata"] if answer else None) == call["requirements"])

    def _pending(self, call: Json) -> Json | None:
        """Return the call in a form that fits the catalog as it is now, or None if it has been made."""
        if call["do"] != "commit":
            return call
        answer = self._load(call)
        if answer and marks.find(answer["metadata"], self._marks):
            return None
        if time.time() > call["until"]:
            raise cannot_resume("the files of the others are over two days old")
        now = requirements(answer["metadata"] if answer else None)
        if now == call["requirements"]:
            return call
        if (
            answer
            and _only_appends(call)
            and _without_snapshot(now) == _without_snapshot(call["requirements"])
        ):
            return self._appended_again(call, answer)
        raise cannot_resume(f"another writer has changed {_table(call)} since")

    def _appended_again(self, call: Json, answer: Json) -> Json:
        """Return a commit that adds the same files to the table's present snapshot."""
        version = storage.loaded(self._catalog, _table(call), answer)
        io = storage.files_of(version)
        for snapshot in (it["snapshot"] for it in call["updates"]):
            own = [
                it
                for it in storage.manifests_of(io, snapshot)
                if it.added_snapshot_id == snapshot["snapshot-id"]
            ]
            id_ = storage.new_snapshot_id()
            added = storage.write_manifests(version, id_, added=storage.entries_of(io, own))
            summary = {key: it for key, it in snapshot["summary"].items() if not key.startswith("total-")}
            storage.add_snapshot(version, id_, added + storage.manifests_of(io, version.snapshot), summary)
        return call | {"requirements": requirements(version.base), "updates": version.updates}

    def _make(self, call: Json, following: list[Json]) -> None:
        catalog = self._catalog
        match call["do"]:
            case "commit":
                self._commit(call, following)
            case "view":
                self._write_view(call)
            case "drop-schema":
                catalog.call("DELETE", catalog.path(call["schema"]))
            case "drop" if self._is_the_same(call):
                catalog.call("DELETE", catalog.path_of(_table(call), call["collection"]))
            case "rename" if self._is_the_same(call):
                ends = {"source": _identifier(call), "destination": _identifier(call["to"])}
                catalog.call("POST", "tables/rename", ends)

    def _is_the_same(self, call: Json) -> bool:
        metadata = (self._load(call, call.get("collection", "tables")) or {}).get("metadata", {})
        return bool(call["uuid"] == (metadata.get("table-uuid") or metadata.get("view-uuid")))

    def _commit(self, call: Json, following: list[Json]) -> None:
        updates = copy.deepcopy(call["updates"])
        last = [it["snapshot"] for it in updates if it["action"] == "add-snapshot"][-1]
        if self._marks:  # maintenance has none, as it is safe to repeat
            last["summary"] |= marks.stamp(self._marks[0], self._output, following, self._by)
        main = call["main"] | {"ref-name": "main", "snapshot-id": last["snapshot-id"]}
        body = {"identifier": _identifier(call), "requirements": call["requirements"]}
        body["updates"] = [*updates, {"action": "set-snapshot-ref"} | main]
        if view := call.get("replaces"):  # a table and a view cannot have one name
            self._make(view, [])
        if (answer := self._catalog.call("POST", self._catalog.path_of(_table(call)), body)) is None:
            raise Conflict(f"{_table(call)} was dropped")
        self.committed = answer.get("metadata")

    def _write_view(self, call: Json) -> None:
        catalog, body = self._catalog, call["body"]
        if not (answer := self._load(call, "views")):
            made = catalog.call("POST", catalog.path(call["schema"], "views"), body | {"name": call["name"]})
        else:
            updates = list(_view_updates(answer["metadata"], body))
            same = [{"type": "assert-view-uuid", "uuid": answer["metadata"]["view-uuid"]}]
            request = {"identifier": _identifier(call), "requirements": same, "updates": updates}
            made = catalog.call("POST", catalog.path_of(_table(call), "views"), request)
        if made is None:
            raise Conflict(f"{_table(call)} or its schema was dropped")


def _view_updates(metadata: Json, body: Json) -> Iterator[Json]:
    """A schema or a version that the view has had is named by its id. Adding it again would be refused."""
    schema = next((it for it in metadata["schemas"] if is_same_schema(it, body["schema"])), None)
    wanted = body["view-version"] | {"schema-id": schema["schema-id"] if schema else -1}
    parts = ("schema-id", "summary", "default-namespace", "representations")
    version = next((it for it in metadata["versions"] if all(it[key] == wanted[key] for key in parts)), None)
    if not schema:
        yield {"action": "add-schema", "schema": body["schema"]}
    if not version:
        yield {"action": "add-view-version", "view-version": wanted}
    yield {"action": "set-current-view-version", "view-version-id": version["version-id"] if version else -1}
    yield {"action": "set-properties", "updates": body["properties"]}


def _identifier(call: Json) -> Json:
    return {"namespace": call["schema"].split("."), "name": call["name"]}


def _without_snapshot(conditions: list[Json]) -> list[Json]:
    return [it for it in conditions if it["type"] != "assert-ref-snapshot-id"]
