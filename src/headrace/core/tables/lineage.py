"""Links tables to the tables and files that they are made from, across tasks and pipelines."""

from collections import defaultdict
from collections.abc import Iterable, Iterator

from headrace.api.base import Json
from headrace.core.tables.writers import Writer


def by_table(writers: Iterable[Writer]) -> dict[tuple[str, str], list[Writer]]:
    """Return each table's writers, by lake and name. A table that has none left keeps its last."""
    every = defaultdict(list)
    for writer in writers:
        for name in writer.build.wrote:
            every[writer.build.lake, name].append(writer)
    return {
        key: [it for it in found if it.exists] or [max(found, key=lambda it: it.build.time)]
        for key, found in every.items()
    }


class Lineage:
    """The tables of one lake."""

    def __init__(self, lake: str, writers: Iterable[Writer]) -> None:
        self.writers = {name: found for (own, name), found in by_table(writers).items() if own == lake}
        self._into, self._out_of = defaultdict[str, list[Json]](list), defaultdict[str, list[Json]](list)
        for name, found in sorted(self.writers.items()):
            for build in (it.build for it in found):
                for source in sorted(build.reads.keys() - {name}):
                    edge = {"from": source, "to": name, "owner": build.owner or None, "action": build.action}
                    self._into[name].append(edge)
                    self._out_of[source].append(edge)

    def upstream(self, name: str) -> list[Json]:
        return list(walk(name, self._into, "from"))

    def downstream(self, name: str) -> list[Json]:
        return list(walk(name, self._out_of, "to"))


def walk(start: str, edges: dict[str, list[Json]], far_end: str) -> Iterator[Json]:
    """Yield each edge that can be reached, nearest first, with its distance."""
    depths, waiting = {start: 0}, [start]
    for name in waiting:  # it grows while it is read
        for edge in edges.get(name, ()):
            yield edge | {"depth": depths[name] + 1}
            if edge[far_end] not in depths:
                depths[edge[far_end]] = depths[name] + 1
                waiting.append(edge[far_end])
