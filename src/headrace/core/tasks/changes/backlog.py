"""Holds the partitions that an `ON_CHANGE` task still has to run, or whose last run failed."""

import json
from collections.abc import Set

from headrace.api.changes import ChangesStatus, Outdated
from headrace.sql import ranges

_MOST_DEFINITIONS = 5  # older ones are merged, so going back to one of them rebuilds its partitions
_MAX_BYTES = 500_000


class Backlog:
    """The lists of a task's status, as sets."""

    def __init__(self, state: ChangesStatus) -> None:
        self.queued, self.failed = ranges.unpack(state.queued), ranges.unpack(state.failed)
        self.stopped = ranges.unpack(state.stopped)
        self._outdated = {it.definition: ranges.unpack(it.partitions) for it in state.outdated}

    @property
    def outdated(self) -> set[str]:
        return set().union(*self._outdated.values())

    def mark_ended(self, partition: str, *, succeeded: bool, is_stopped: bool) -> None:
        """A run that was stopped may be half done, so its partition needs another, as a failed one does."""
        has_failed_before = partition in self.failed and partition not in self.stopped
        (self.stopped.add if is_stopped and not has_failed_before else self.stopped.discard)(partition)
        (self.failed.discard if succeeded else self.failed.add)(partition)

    def mark_current(self, partition: str) -> None:
        for partitions in self._outdated.values():
            partitions.discard(partition)

    def mark_outdated(self, definition: str, partitions: Set[str]) -> None:
        """Note that this definition wrote these partitions, apart from those that an earlier one did."""
        self._outdated[definition] = self._outdated.get(definition, set()) | (partitions - self.outdated)

    def revert_to(self, definition: str) -> None:
        self._outdated.pop(definition, None)

    def keep_outdated(self, existing: Set[str]) -> None:
        for partitions in self._outdated.values():
            partitions.intersection_update(existing)

    def write_to(self, state: ChangesStatus) -> bool:
        """Put the sets into a status. If they do not fit, return False and leave it as it is."""
        groups = [(definition, it) for definition, it in self._outdated.items() if it]
        if len(groups) > _MOST_DEFINITIONS:
            groups[:2] = [("earlier", groups[0][1] | groups[1][1])]
        if any(len(it) > ranges.MAX_PARTITIONS for it in (self.queued, self.failed, *dict(groups).values())):
            return False
        queued, failed = ranges.pack(self.queued), ranges.pack(self.failed)
        outdated = [Outdated(definition=definition, partitions=ranges.pack(it)) for definition, it in groups]
        if len(json.dumps([queued, failed, [it.partitions for it in outdated]])) > _MAX_BYTES:
            return False
        state.queued, state.failed, state.outdated = queued, failed, outdated
        state.stopped = ranges.pack(self.stopped & self.failed)
        return True


def failed_partitions(state: ChangesStatus) -> set[str]:
    """Return the partitions whose latest run failed, apart from those that a backfill's stop cut short."""
    return ranges.unpack(state.failed) - ranges.unpack(state.stopped)
