"""The latest known version of each watched object."""

import time
from collections import OrderedDict, defaultdict
from collections.abc import Callable, Iterable

from headrace.api.base import Json

Key = tuple[str, str]  # namespace, and a name or an index value

_REMEMBER_DELETED_SECONDS = 600  # by then etcd has compacted the versions that could still arrive


def key_of(item: Json) -> Key:
    return item["metadata"]["namespace"], item["metadata"]["name"]


def controller_of(item: Json) -> Json | None:
    return next(
        (owner for owner in item["metadata"].get("ownerReferences", []) if owner.get("controller")), None
    )


def _version(item: Json) -> int:
    return int(item["metadata"]["resourceVersion"])


class Cache:
    """Watches, listings and the replies to our own writes all feed it, in any order. It never goes back."""

    def __init__(self, index_by: Callable[[Json], Iterable[str]] = lambda _: ()) -> None:
        self._index_by = index_by
        self._items: dict[Key, Json] = {}
        self._index: defaultdict[Key, set[Key]] = defaultdict(set)
        self._deleted = OrderedDict[str, tuple[int, float]]()  # UID: its last version, and when it went

    def get(self, namespace: str, name: str) -> Json | None:
        return self._items.get((namespace, name))

    def find(self, namespace: str, value: str) -> list[Json]:
        return [self._items[key] for key in self._index.get((namespace, value), ())]

    def values(self) -> list[Json]:
        return list(self._items.values())

    def keys_in(self, namespace: str) -> list[Key]:
        return [key for key in self._items if key[0] == namespace]

    def put(self, item: Json) -> bool:
        """Returns whether this was news."""
        known = self._items.get(key_of(item))
        last_version, _ = self._deleted.get(item["metadata"]["uid"], (0, 0))
        if _version(item) <= max(last_version, _version(known) if known else 0):
            return False
        if known:
            self._drop(known)
        self._items[key_of(item)] = item
        for value in self._index_by(item):
            self._index[item["metadata"]["namespace"], value].add(key_of(item))
        return True

    def remove(self, item: Json) -> bool:
        """It was deleted, or no longer has the labels that are watched."""
        known = self._items.get(key_of(item))
        uid, now = item["metadata"]["uid"], time.monotonic()
        self._deleted[uid] = (max(_version(item), self._deleted.pop(uid, (0, 0))[0]), now)
        while next(iter(self._deleted.values()))[1] < now - _REMEMBER_DELETED_SECONDS:
            self._deleted.popitem(last=False)
        if known is None or known["metadata"]["uid"] != uid or _version(known) > _version(item):
            return False
        self._drop(known)
        return True

    def retain(self, namespace: str | None, listed: set[Key], version: int) -> list[Json]:
        """Remove, and return, what a listing at this version should have held but did not."""
        gone = [
            item
            for key, item in self._items.items()
            if key not in listed and namespace in (None, key[0]) and _version(item) <= version
        ]
        return [item for item in gone if self.remove(item)]

    def _drop(self, item: Json) -> None:
        key = key_of(item)
        del self._items[key]
        for value in self._index_by(item):
            self._index[key[0], value].discard(key)
            if not self._index[key[0], value]:
                del self._index[key[0], value]
