"""Makes an action wait for those that write the tables which it reads.

Sets of actions are integers with a bit for each position, so that asking whether one action comes before
another costs next to nothing in a graph of any size.
"""

import graphlib
from collections import defaultdict
from collections.abc import Callable, Collection, Iterator, Mapping, Sequence
from itertools import pairwise

from headrace.core.graphs.table_use import TableIndex, Users
from headrace.sql.scanning.names import TableName, TableUse

MAX_EDGES = 500_000

Edges = dict[int, dict[int, TableName]]  # maps an action to each writer that it awaits, and the table


class TooManyEdges(Exception):
    pass


class Circle(Exception):
    """Each of these actions would wait for the next, and the last is the first again."""

    def __init__(self, ring: list[int], edges: Edges) -> None:
        super().__init__()
        self.ring, self.edges = ring, edges


class TableOrder:
    """Orders one group of actions: the main ones, or those of `finally`.

    `needs` is what their author wrote. It has no cycle, and nothing is added against it. `idle` actions are
    disabled: they write nothing, but a view of theirs may still stand from an earlier run.
    """

    def __init__(
        self, needs: Mapping[int, Sequence[int]], uses: Mapping[int, TableUse], idle: Collection[int]
    ) -> None:
        self._written, self._uses, self._idle = needs, uses, idle
        self._index = TableIndex(uses)
        self._written_later = _later(needs, _sorted(needs))
        self._behind: dict[Users, int] = {}

    def certain_edges(self) -> Edges:
        """Return the edges for reads whose names leave no doubt. Selecting follows only these."""
        order = _Order(self._written, self._written.keys(), self._idle)
        self._add_certain(order)
        return order.edges

    def edges(self, chosen: Collection[int]) -> Edges:
        """Return all edges among the chosen actions. Raises Circle or TooManyEdges."""
        order = _Order(self._written, chosen, self._idle)
        self._add_certain(order)
        self._add_giving_way(order, self._likely_writers)
        self._add_giving_way(order, self._writers_behind_views)
        self._chain_rewriters(order)
        return order.edges

    def _add_certain(self, order: "_Order") -> None:
        earlier = _earlier(order.needs, order.sorted())
        for position in order.busy:
            use, ordered = self._uses[position], earlier[position] | self._written_later[position]
            for table in sorted(use.reads):
                for users in self._index.certain(table):
                    writers = _awaited(users, position) & self._index.on_connection[use.connection]
                    order.add(position, writers & ~ordered, table)

    def _add_giving_way(
        self, order: "_Order", find: Callable[[int], Iterator[tuple[TableName, int]]]
    ) -> None:
        """Add the writers that `find` gives for each action, unless the edges so far put them after it."""
        sequence = order.sorted()
        earlier, later = _earlier(order.needs, sequence), _later(order.needs, sequence)
        for position in order.busy:
            ordered = earlier[position] | later[position] | self._written_later[position]
            for table, writers in find(position):
                order.add(position, writers & ~ordered, table)

    def _likely_writers(self, position: int) -> Iterator[tuple[TableName, int]]:
        """Find writers under doubtful names, and those that create a table which the action changes."""
        use = self._uses[position]
        for table in sorted(use.reads | (use.changes - use.creates)):
            for users in self._index.likely(table):
                writers = (
                    _awaited(users, position) | users.namesakes if table in use.reads else users.creators
                )
                yield table, writers & self._index.on_connection[use.connection] or writers

    def _writers_behind_views(self, position: int) -> Iterator[tuple[TableName, int]]:
        for table in sorted(self._uses[position].reads):
            yield from ((table, self._behind_view(it)) for it in self._index.likely(table) if it.sources)

    def _chain_rewriters(self, order: "_Order") -> None:
        """Actions that all read and write one table would wait for each other, so they take turns."""
        sequence, turns = order.sorted(), defaultdict(list)
        earlier = _earlier(order.needs, sequence)
        for position in (it for it in sequence if it not in self._idle):
            use = self._uses[position]
            for table in sorted(use.reads & (use.creates | use.changes)):
                turns[use.connection, table].append(position)
        for (_, table), positions in turns.items():
            for first, second in pairwise(positions):
                order.add(second, (1 << first) & ~earlier[second] & ~self._written_later[second], table)

    def _behind_view(self, view: Users) -> int:
        """Return the writers of all that a view reads, through any number of other views."""
        behind = self._behind
        waiting = [] if view in behind else [view]
        while waiting:
            sources = [users for table in waiting[-1].sources for users in self._index.likely(table)]
            if waiting[-1] not in behind:
                behind[waiting[-1]] = 0
                waiting += {it: None for it in sources if it.sources and it not in behind}
                continue
            done = waiting.pop()
            for it in sources:
                behind[done] |= it.writers | it.namesakes | behind.get(it, 0)
        return behind[view]


def _awaited(users: Users, position: int) -> int:
    """Return the writers that a reader waits for. If it writes the table too, those are the ones that come
    first: creating goes before changing, and plain writing before writing that reads."""
    if users.creators >> position & 1:
        return users.creators & ~users.readers
    if users.changers >> position & 1:
        return users.creators | users.changers & ~users.readers
    return users.writers


class _Order:
    """Holds the dependencies of the chosen actions while edges are added to them."""

    def __init__(
        self, needs: Mapping[int, Sequence[int]], chosen: Collection[int], idle: Collection[int]
    ) -> None:
        self.needs = {it: [other for other in needs[it] if other in chosen] for it in needs if it in chosen}
        self.busy = [it for it in self.needs if it not in idle]
        self.edges: Edges = defaultdict(dict)
        self._busy, self._count = sum(1 << it for it in self.busy), 0

    def add(self, position: int, writers: int, table: TableName) -> None:
        for writer in _members(writers & self._busy):
            if writer != position and writer not in self.edges[position]:
                self.edges[position][writer] = table
                self.needs[position].append(writer)
                self._count += 1
        if self._count > MAX_EDGES:
            raise TooManyEdges(str(table))

    def sorted(self) -> list[int]:
        try:
            return _sorted(self.needs)
        except graphlib.CycleError as error:
            raise Circle(error.args[1][::-1], self.edges) from None


def _members(actions: int) -> Iterator[int]:
    while actions:
        yield (position := actions.bit_length() - 1)
        actions ^= 1 << position


def _sorted(needs: Mapping[int, Sequence[int]]) -> list[int]:
    """Return the actions with dependencies first, and otherwise as written."""
    sorter, sequence = graphlib.TopologicalSorter(needs), []
    sorter.prepare()
    while ready := sorted(sorter.get_ready()):
        sequence += ready
        sorter.done(*ready)
    return sequence


def _earlier(needs: Mapping[int, Sequence[int]], sequence: list[int]) -> dict[int, int]:
    found = dict.fromkeys(sequence, 0)
    for position in sequence:
        for other in needs[position]:
            found[position] |= found[other] | 1 << other
    return found


def _later(needs: Mapping[int, Sequence[int]], sequence: list[int]) -> dict[int, int]:
    found = dict.fromkeys(sequence, 0)
    for position in reversed(sequence):
        for other in needs[position]:
            found[other] |= found[position] | 1 << position
    return found
