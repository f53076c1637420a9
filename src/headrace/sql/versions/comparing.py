"""Finds the partitions whose rows differ between two versions.

Rows are counted first. Only where the counts are equal are the rows read, and compared by a digest.
"""

from dataclasses import dataclass

from headrace.pod.plan import RunnerError
from headrace.sql import ranges
from headrace.sql.engine import Engine
from headrace.sql.versions.history import Delta
from headrace.sql.versions.scheme import WHOLE, Scheme

# Rows are compared while that costs about as much as writing them did. Past that, they count as changed.
_ALWAYS_COMPARED, _PER_ADDED_ROW, _MOST_COMPARED = 5_000_000, 4, 200_000_000


@dataclass
class Difference:
    changed: set[str]
    emptied: set[str]
    added: int
    removed: int


def counts(scheme: Scheme, query: str | None, within: set[str] | None = None) -> dict[str, int]:
    """Return the number of a query's rows in each partition that has any."""
    return _by_partition(scheme, query, within, "count(*)")


def _by_partition(scheme: Scheme, query: str | None, within: set[str] | None, total: str) -> dict[str, int]:
    if query is None or within == set():
        return {}
    found = scheme.engine.rows(
        f"SELECT {scheme.value} AS p, {total} AS n FROM ({query}) AS existing WHERE {scheme.among(within)}"
        f" GROUP BY 1 LIMIT {ranges.MAX_PARTITIONS + 1}"
    )
    if len(found) > ranges.MAX_PARTITIONS or any(len(it["p"]) > ranges.MAX_LENGTH for it in found):
        raise RunnerError(
            f"it has over {ranges.MAX_PARTITIONS:,} partitions, or one whose value is over"
            f" {ranges.MAX_LENGTH} characters long; make its partitionBy coarser"
        )
    return {it["p"]: it["n"] for it in found if within is None or it["p"] in within}


def digest_of(engine: Engine, query: str) -> str:
    """Return an aggregate that digests a query's rows, in any order.

    Nested values are hashed as text, because an empty list and NULL have the same hash.
    """
    columns = (
        engine.quote(name) if type_.shape == "scalar" else f"CAST({engine.quote(name)} AS VARCHAR)"
        for name, type_ in engine.types(query).items()
    )
    return f"sum(hash(hash({', '.join(columns)})))"


def compare(scheme: Scheme, delta: Delta, rows_after: str) -> Difference:
    gained, lost = (
        {WHOLE: size} if size else counts(scheme, query, delta.within)
        for query, size in zip((delta.gained, delta.lost), delta.sizes, strict=True)
    )
    added = sum(gained.values()) if delta.added is None else delta.added
    removed = sum(lost.values()) if delta.removed is None else delta.removed
    alike = {it for it, count in gained.items() if lost.get(it) == count}
    affordable = min(max(_ALWAYS_COMPARED, _PER_ADDED_ROW * added), _MOST_COMPARED)
    same: set[str] = set()
    if alike and delta.gained and sum(gained[it] for it in alike) <= affordable:
        digest = digest_of(scheme.engine, delta.gained)
        new, old = (_by_partition(scheme, it, alike, digest) for it in (delta.gained, delta.lost))
        same = {it for it in alike if new[it] == old[it]}
    emptied = lost.keys() - gained.keys() if scheme.fields else set()
    if not delta.is_whole:
        emptied -= counts(scheme, rows_after, emptied).keys()
    return Difference((gained.keys() | lost.keys()) - same | delta.grown, emptied, added, removed)
