"""Decides which of a retry's kept actions must run again, because their rows have been overwritten since."""

from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass

from headrace.api.problems import Invalid, Problem
from headrace.api.progress import ActionStatus, ItemStatus, UnitStatus
from headrace.api.table_reports import Move, Probed
from headrace.api.tables import ProbedTable, TableWrite
from headrace.core.graphs.graph import Graph, Node
from headrace.core.graphs.selection import reachable
from headrace.core.reporting import clip
from headrace.sql import ranges
from headrace.sql.model import MOST_EXAMINED

_REPEATABLE = ("REPLACE", "OVERWRITE")


@dataclass(frozen=True)
class KeptWrite:
    node: Node
    unit: UnitStatus
    write: TableWrite

    @property
    def question(self) -> ProbedTable:
        versions = [self.write.version or ""]
        return ProbedTable(
            name=self.write.name, since=versions, appends=[] if self.write.how in _REPEATABLE else versions
        )


def kept_writes(graph: Graph, statuses: Sequence[ActionStatus]) -> Iterator[KeptWrite]:
    """Yield the writes of the kept actions and items. A history of rows only grows, so it is left out."""
    for node, status in zip(graph.nodes, statuses, strict=True):
        for unit in (status, *(status.items or [])):
            if unit.resumed_from and unit.tables and unit.state == "SUCCEEDED":
                yield from (KeptWrite(node, unit, it) for it in unit.tables.wrote if it.how != "HISTORY")


def redo(graph: Graph, statuses: list[ActionStatus], checked: Sequence[tuple[KeptWrite, Probed]]) -> set[int]:
    """Reset the statuses of what must run again, and return those actions. Raises Invalid if none may."""
    ours = {
        (it.resumed_from, str(action.target)) for action in statuses for it in (action, *(action.items or []))
    }
    causes: dict[int, str] = {}  # by the id of a unit's status
    intact, replaced = dict[int, KeptWrite](), dict[tuple[int, str], str]()
    for kept, found in checked:
        write, position = kept.write, kept.node.position
        move = _overwriting(write, found.since.get(write.version or "", []), ours)
        fate = (
            "ALL"
            if not move
            else "NONE"
            if write.how in _REPEATABLE
            else found.fates.get(write.version or "", "UNKNOWN")
        )
        culprit = (
            f"{move.by.run if move and move.by else 'another writer'} has since changed what it wrote to"
            f" {write.name}"
        )
        if fate == "NONE":
            causes[id(kept.unit)] = culprit
            replaced |= {(position, write.name): culprit} if write.how == "REPLACE" else {}
        elif fate != "ALL" and _is_needed(graph, statuses, position):
            raise _refusal(kept.node, f"{culprit}, and not all of its rows are gone")
        elif write.how not in _REPEATABLE and write.added:
            intact[id(kept.unit)] = kept
    wiped = _wiped(graph, [kept for kept, _ in checked], replaced)
    for key in (causes.keys() & intact.keys()) - wiped.keys():
        raise _refusal(
            intact[key].node, f"{causes[key]}, but its rows in {intact[key].write.name} are still there"
        )
    return _reset(graph, statuses, wiped | causes)


def _overwriting(write: TableWrite, later: Sequence[Move], ours: set[tuple[str | None, str]]) -> Move | None:
    """Return the first later version that may have changed a write's rows. The chain's own are expected."""
    own = ranges.unpack(write.partitions or [])
    for move in later:
        if not move.changed or (move.by and (move.by.run, move.by.action) in ours):
            continue
        if write.how == "REPLACE" or move.everything or move.kind != "TABLE":
            return move
        if move.removed and (not own or not move.partitions or own & ranges.unpack(move.partitions)):
            return move
    return later[-1] if len(later) == MOST_EXAMINED else None


def _wiped(
    graph: Graph, writes: Sequence[KeptWrite], replaced: Mapping[tuple[int, str], str]
) -> dict[int, str]:
    """Return the later writes to a table that is to be replaced. They must follow it again."""
    found: dict[int, str] = {}
    for (position, name), cause in replaced.items():
        others = [it for it in writes if it.write.name == name and it.node.position != position]
        later = reachable([position], graph.dependents) if others else set()
        found |= {id(it.unit): cause for it in others if it.node.position in later}
    return found


def _is_needed(graph: Graph, statuses: Sequence[ActionStatus], position: int) -> bool:
    return any(not statuses[it].state.finished for it in reachable([position], graph.dependents) - {position})


def _refusal(node: Node, cause: str) -> Invalid:
    message = (
        f"{node.action.target} can neither be kept nor run again: {cause}; check the table,"
        " and start a new run"
    )
    return Invalid([Problem("spec.restartOf", message)])


def _reset(graph: Graph, statuses: list[ActionStatus], causes: Mapping[int, str]) -> set[int]:
    positions = set()
    for position, status in enumerate(statuses):
        units = [it for it in (status, *(status.items or [])) if id(it) in causes]
        if not units:
            continue
        hows = {write.how for it in units for write in (it.tables.wrote if it.tables else [])}
        if not (status.state.finished or hows <= set(_REPEATABLE)):  # its failed items may have committed
            raise _refusal(graph.nodes[position], causes[id(units[0])])
        items = status.items and [
            ItemStatus(index=it.index) if id(it) in causes else it for it in status.items
        ]
        statuses[position] = ActionStatus(
            target=status.target, items=items, why_run=clip(causes[id(units[0])])
        )
        positions.add(position)
    return positions
