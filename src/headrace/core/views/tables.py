"""Shapes tables and their versions for `headrace tables` and its route."""

from collections.abc import Mapping, Sequence
from datetime import datetime

from headrace.api.base import Json
from headrace.api.scalars import format_time
from headrace.api.table_reports import Author
from headrace.core.tables.index import TableState, Version
from headrace.core.tables.writers import Age, Writer, moment
from headrace.sql import ranges

_SHOWN_RANGES = 100


def time_view(seconds: float | None) -> str | None:
    return None if seconds is None else format_time(moment(seconds))


def _without_nothing(fields: Json) -> Json:
    return {key: it for key, it in fields.items() if it not in (None, "", [])}


def _author(by: Author | None) -> Json:
    return _without_nothing(by.to_json()) if by else {}


def summary(table: TableState, writers: Sequence[Writer], owners: Mapping[str, Json], now: datetime) -> Json:
    view = {
        "name": table.name,
        "kind": table.kind,
        "lake": table.lake,
        "connection": table.connection,
        "version": table.version,
        "rows": table.rows,
        "lastWrite": {"time": time_view(table.written_at), **_author(table.by)} if table.written_at else None,
        "lastChange": time_view(table.changed_at),
        "freshness": freshness(table, writers, now),
        "hasWriter": any(it.exists for it in writers),
        "writers": [_writer(it, owners.get(it.build.owner, {})) for it in writers],
        "partitioning": table.partitioning,
        "problem": table.problem,
        "isBehind": table.probe_due is not None or None,
    }
    return _without_nothing(view)


def freshness(table: TableState, writers: Sequence[Writer], now: datetime) -> Json | None:
    if not (writer := next((it for it in writers if it.freshness and it.build.table == table.name), None)):
        return None
    age = Age(table, writer.freshness or "", writer.freshness_column)
    is_stale = age.expires <= now.timestamp()
    fields = {"limit": age.limit, "column": age.column, "newest": time_view(age.newest), "isStale": is_stale}
    return _without_nothing(fields | {"message": str(age) if is_stale else None})


def _writer(writer: Writer, owner: Json) -> Json:
    """Describe a writer, with the partitions that its task has not brought up to date."""
    build, changes = writer.build, owner.get("status", {}).get("changes", {}) if writer.exists else {}
    view = {"owner": build.owner, "action": build.action, "exists": writer.exists, "lastRun": build.run}
    outdated = ranges.unpack(it for group in changes.get("outdated", []) for it in group["partitions"])
    partitions = {
        "failed": changes.get("failed"),
        "outdated": ranges.pack(outdated),
        "queued": changes.get("queued"),
        "running": [it["partition"] for it in changes.get("active", [])],
        "waiting": changes.get("waiting"),
    }
    return _without_nothing(view | partitions)


def detail(table: TableState, versions: Sequence[Version]) -> Json:
    columns = [{"name": name, "type": type_} for name, type_ in table.columns or []]
    return _without_nothing({"columns": columns, "partitions": table.present}) | {
        "versions": list(map(version_view, versions))
    }


def version_view(version: Version) -> Json:
    fields = version.model_dump(include={"version", "number", "kind", "rows", "added", "removed"})
    fields |= {
        "time": time_view(version.time),
        "changed": None if version.is_first_sight else version.changed,
    }
    fields |= {"partitions": version.partitions[-_SHOWN_RANGES:], "emptied": version.emptied[-_SHOWN_RANGES:]}
    return _without_nothing(fields) | _author(version.by)
