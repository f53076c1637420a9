"""Links tables to what they are made from and to their readers, across tasks and pipelines."""

import re
from collections import defaultdict
from collections.abc import Collection, Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass

from headrace.api.base import Json
from headrace.core.tables.builds import MOST_FILES, Build
from headrace.core.tables.writers import Writer

_FILE_ARGUMENT = re.compile(r"[$:@]`?file\b", re.IGNORECASE)


def by_table(writers: Iterable[Writer]) -> dict[tuple[str, str], list[Writer]]:
    """Return each table's writers, by lake and name. A table that has none left keeps its last."""
    every = defaultdict(list)
    for writer in writers:
        for name in writer.build.made:
            every[writer.build.lake, name].append(writer)
    return {
        key: [it for it in found if it.exists] or [max(found, key=lambda it: it.build.time)]
        for key, found in every.items()
    }


@dataclass(frozen=True)
class Reader:
    """An action that reads tables and writes none, or a task that only its trigger ties to them."""

    owner: str
    action: str | None
    run: str | None  # its last that succeeded
    tables: Sequence[str]


class Lineage:
    """The tables of one lake. `owners` has the tasks and pipelines that exist."""

    def __init__(self, lake: str, writers: Iterable[Writer], owners: Mapping[str, Json]) -> None:
        own = [it for it in writers if it.build.lake == lake]
        self.writers = {name: found for (_, name), found in sorted(by_table(own).items())}
        self.readers = [*_reading_actions(own), *_following_tasks(lake, own, owners)]
        self.edges: list[Json] = [
            {"from": source, "to": name, "owner": it.build.owner or None, "action": it.build.action}
            for name, found in self.writers.items()
            for it in found
            for source in sorted(it.build.reads.keys() - {name})
        ]

    def builds_of(self, name: str) -> list[Build]:
        return [it.build for it in self.writers.get(name, ())]

    def loaders_of(self, name: str) -> list[Build]:
        """Return the steps of pipelines that load their runs' files into a table."""
        return [it for it in self.builds_of(name) if it.owner.startswith("pipeline/") and _loads(it, name)]

    def readings(self) -> list[Json]:
        return [
            {"from": table, "owner": it.owner or None, "action": it.action}
            for it in self.readers
            for table in it.tables
        ]

    def queries_of(self, names: Iterable[str]) -> list[Json]:
        """Return what the lineage of these tables' columns is worked out from."""
        return [
            {"table": name, "query": it.query if it.table == name else None, "reads": list(it.reads)}
            | {"dialect": it.dialect, "owner": it.owner, "action": it.action}
            for name in names
            for it in self.builds_of(name)
        ]


def gaps_in(build: Build) -> list[str]:
    """Return the reasons why an action's record may lack some of what it read."""
    return ["UNREPORTED_READS"] * build.reads_unknown + ["LONG_QUERY"] * (len(build.files) >= MOST_FILES)


def _loads(build: Build, name: str) -> bool:
    """A later step's query may only copy an earlier step's table."""
    return not (build.query and build.reads.keys() - {name}) or bool(_FILE_ARGUMENT.search(build.query or ""))


def _reading_actions(writers: Sequence[Writer]) -> Iterator[Reader]:
    """An action that wrote nothing this time is still a writer, until its definition changes."""
    writing = {(it.build.owner, it.build.action, it.build.definition) for it in writers if it.build.made}
    latest = {(it.build.owner, it.build.action): it for it in sorted(writers, key=lambda it: it.build.time)}
    for (owner, action), writer in sorted(latest.items()):
        build = writer.build
        if build.reads and (writer.exists or not owner) and (owner, action, build.definition) not in writing:
            yield Reader(owner, action, build.run, sorted(build.reads))


def _following_tasks(lake: str, writers: Sequence[Writer], owners: Mapping[str, Json]) -> Iterator[Reader]:
    read = {(it.build.owner, name) for it in writers if it.exists for name in it.build.reads}
    for owner, item in sorted(owners.items()):
        cursors = item.get("status", {}).get("changes", {}).get("cursors", [])
        if tables := {it["name"] for it in cursors if it["lake"] == lake and (owner, it["name"]) not in read}:
            yield Reader(owner, None, None, sorted(tables))


def around(name: str, edges: Collection[Json], readings: Iterable[Json]) -> Json:
    """Return all that lies upstream and downstream of a table, nearest first."""
    downstream = list(_walk(name, edges, "from", "to"))
    depths = {it["to"]: it["depth"] for it in reversed(downstream)} | {name: 0}
    readers = [it | {"depth": depths[it["from"]] + 1} for it in readings if it["from"] in depths]
    return {
        "upstream": list(_walk(name, edges, "to", "from")),
        "downstream": downstream,
        "readers": sorted(readers, key=lambda it: it["depth"]),
    }


def _walk(start: str, edges: Iterable[Json], near_end: str, far_end: str) -> Iterator[Json]:
    """Yield each edge that can be reached, with its distance."""
    onward = defaultdict(list)
    for edge in edges:
        onward[edge[near_end]].append(edge)
    depths, waiting = {start: 0}, [start]
    for name in waiting:  # it grows while it is read
        for edge in onward[name]:
            yield edge | {"depth": depths[name] + 1}
            if edge[far_end] not in depths:
                depths[edge[far_end]] = depths[name] + 1
                waiting.append(edge[far_end])
