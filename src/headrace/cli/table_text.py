"""Prints tables, their versions and their lineage for people to read."""

from collections.abc import Iterable, Sequence

import click

from headrace.api.base import Json
from headrace.cli.terminal import print_table, printable

_SHOWN = 5  # ranges of partitions, or files
_GAPS = {
    "EARLIER_VERSIONS": "the files of its earlier versions, which --all-files lists",
    "PRUNED_VERSIONS": "the files of versions no longer kept; `headrace ui` lists them under {owner}",
    "LONG_QUERY": "any further files that the SQL of {action} names",
    "UNREPORTED_READS": "whatever {action} read, which its last run did not report; its next run will",
}


def _some(entries: Sequence[str]) -> str:
    return ", ".join([*["…"] * (len(entries) > _SHOWN), *entries[-_SHOWN:]])


def _number(value: int | None) -> str:
    return "" if value is None else f"{value:,}"


def _freshness(table: Json) -> str:
    if not (found := table.get("freshness")):
        return ""
    return f"{'STALE' if found['isStale'] else 'fresh'} ({found['limit']})"


def _writers(table: Json) -> str:
    living = dict.fromkeys(it["owner"] for it in table.get("writers", []) if it["exists"])
    return ", ".join(living) or "none"


def _troubles(table: Json) -> Iterable[str]:
    for writer in table.get("writers", []):
        for state in (it for it in ("failed", "outdated", "running", "queued") if it in writer):
            yield state if writer[state] == ["*"] else f"{state}: {_some(writer[state])}"
        yield from (
            f"waiting for {it['table']}: {_some(it['partitions'])}" for it in writer.get("waiting", [])
        )
    yield from [table["problem"]] if "problem" in table else []
    yield from ["it may have later versions"] * ("isBehind" in table)


def print_tables(tables: Sequence[Json]) -> None:
    print_table(
        ("NAME", "CONNECTION", "ROWS", "LAST WRITE", "FRESHNESS", "WRITER", "NOTES"),
        (
            (
                it["name"],
                it.get("connection", ""),
                "view" if it["kind"] == "VIEW" else _number(it.get("rows")),
                it.get("lastWrite", {}).get("time", ""),
                _freshness(it),
                _writers(it),
                "; ".join(_troubles(it)),
            )
            for it in tables
        ),
    )


def print_one(table: Json) -> None:
    facts = {
        "Name": table["name"] + {"VIEW": " (a view)", "ABSENT": " (dropped)"}.get(table["kind"], ""),
        "Connection": table.get("connection"),
        "Rows": _number(table.get("rows")),
        "Last write": table.get("lastWrite", {}).get("time"),
        "Last change": table.get("lastChange"),
        "Freshness": table.get("freshness", {}).get("message") or _freshness(table),
        "Writer": _writers(table),
        "Partitions": table.get("partitioning")
        and f"{table['partitioning']}: {_some(table.get('partitions', []))}",
        "Columns": ", ".join(f"{it['name']} {it['type']}" for it in table.get("columns", [])),
        "Notes": "; ".join(_troubles(table)),
    }
    for name, value in facts.items():
        if value:
            click.echo(f"{name + ':':<13}{printable(value)}")
    click.echo()
    print_table(("VERSION", "TIME", "ROWS", "CHANGED", "RUN", "ACTION"), map(_version_row, table["versions"]))


def _version_row(version: Json) -> Sequence[str]:
    changed = {None: "unknown", False: "nothing", True: _some(version.get("partitions", [])) or "yes"}[
        version.get("changed")
    ]
    what = "dropped" if version["kind"] == "ABSENT" else changed
    return (
        version["version"],
        version.get("time", ""),
        _number(version.get("rows")),
        what,
        version.get("run", ""),
        version.get("action", ""),
    )


def print_lineage(found: Json, *, all_files: bool) -> None:
    readers = [_reader_line(it) for it in found["readers"]]
    if "edges" in found:  # of a whole project
        edges = (*found["files"], *found["edges"])
        for line in (
            *(_edge_line(it.get("from") or it["uri"], "->", it["to"], it) for it in edges),
            *readers,
        ):
            click.echo(printable(line))
        return
    click.echo(printable(found["name"]))
    upstream = [_edge_line(it["to"], "<-", it["from"], it) for it in found["upstream"]]
    upstream += _file_lines(found, all_files)
    downstream = [_edge_line(it["from"], "->", it["to"], it) for it in found["downstream"]]
    for title, lines in (("Upstream", upstream), ("Downstream", downstream + readers)):
        click.echo(f"{title}:")
        for line in lines or ["nothing"]:
            click.echo(f"  {printable(line)}")


def _file_lines(found: Json, all_files: bool) -> Iterable[str]:
    files: dict[tuple[str, str | None], list[str]] = {}
    for it in found["files"]:
        files.setdefault((it["to"], it["owner"]), []).append(it["uri"])
    for (table, owner), uris in files.items():
        shown = uris if all_files else uris[-_SHOWN:]
        yield from (_edge_line(table, "<-", uri, {"owner": owner}) for uri in shown)
        if left := len(uris) - len(shown):
            yield f"{table} <- {left:,} more files, which --all-files lists"
    for it in found["gaps"]:
        yield f"{it['to']} <- {_GAPS[it['reason']].format(**it)}"


def _reader_line(reader: Json) -> str:
    what = f"the action {reader['action']}" if reader["action"] else "a trigger"
    return _edge_line(reader["from"], "->", what, reader)


def _edge_line(near: str, arrow: str, far: str, edge: Json) -> str:
    notes = [*filter(None, [edge.get("owner")]), *["which may use it"] * ("isAssumed" in edge)]
    return f"{near} {arrow} {far}" + (f"  ({', '.join(notes)})" if notes else "")
