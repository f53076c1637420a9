"""Parsing users' YAML and JSON as kubectl does."""

import json
from collections.abc import Iterator
from typing import Any

import yaml

from headrace.api.base import Json

MAX_DEPTH = 64
MAX_VALUES = 1_000_000  # with aliases expanded


class Unreadable(Exception):
    pass


class _Loader(yaml.CSafeLoader):
    def construct_mapping(self, node: yaml.MappingNode, deep: bool = False) -> dict[Any, Any]:
        _unique(
            [
                (key.value, None)
                for key, _ in node.value
                if isinstance(key, yaml.ScalarNode) and key.value != "<<"
            ]
        )
        return {
            str(key).lower() if isinstance(key, bool) else str(key): value
            for key, value in super().construct_mapping(node, deep).items()
        }


def _as_written(_: _Loader, node: yaml.ScalarNode) -> Any:
    return node.value


def _number_or_clock_time(loader: _Loader, node: yaml.ScalarNode) -> Any:
    return node.value if ":" in node.value else loader.construct_yaml_int(node)


# To Kubernetes, a bare 2030-01-31, 12:30 or = is text.
_Loader.add_constructor("tag:yaml.org,2002:timestamp", _as_written)
_Loader.add_constructor("tag:yaml.org,2002:value", _as_written)
_Loader.add_constructor("tag:yaml.org,2002:int", _number_or_clock_time)


def _unique(pairs: list[tuple[str, Any]]) -> Json:
    mapping: Json = {}
    for key, value in pairs:
        if key in mapping:
            raise Unreadable(f"the key {key} is given twice; keep one")
        mapping[key] = value
    return mapping


def parse_documents(data: bytes) -> list[Json]:
    """The objects in a file. Lists are flattened, and empty documents skipped."""
    try:
        documents = _parse(data)
    except (yaml.YAMLError, ValueError) as error:
        detail = " ".join(str(error).split()).replace('in "<byte string>", ', "at ")
        raise Unreadable(f"is not valid YAML or JSON: {detail}") from None
    _check_size(documents)
    objects = list(_objects(documents))
    if not objects:
        raise Unreadable("holds no objects")
    return objects


def _parse(data: bytes) -> list[Any]:
    try:
        return [json.loads(data, object_pairs_hook=_unique)]
    except RecursionError:
        raise Unreadable(f"is nested more than {MAX_DEPTH} deep") from None
    except ValueError:
        _check_events(data)
        return list(yaml.load_all(data, _Loader))


def _check_events(data: bytes) -> None:
    """Before anything is built: the loader recurses in C, and merges copy what aliases stand for."""
    open_nodes: list[tuple[str | None, int]] = []
    sizes: dict[str | None, int] = {}
    count = 0
    for event in yaml.parse(data, _Loader):
        count += sizes.get(event.anchor, 1) if isinstance(event, yaml.AliasEvent) else 1
        if isinstance(event, yaml.CollectionStartEvent):
            open_nodes.append((event.anchor, count))
        elif isinstance(event, yaml.CollectionEndEvent):
            anchor, start = open_nodes.pop()
            sizes[anchor] = count - start
        _enforce(len(open_nodes), count)


def _check_size(documents: list[Any]) -> None:
    level, depth, count = documents, 0, 0
    while level:
        depth, count = depth + 1, count + len(level)
        _enforce(depth, count)
        level = [
            child
            for node in level
            if isinstance(node, dict | list)
            for child in (node.values() if isinstance(node, dict) else node)
        ]


def _enforce(depth: int, count: int) -> None:
    if depth > MAX_DEPTH:
        raise Unreadable(f"is nested more than {MAX_DEPTH} deep")
    if count > MAX_VALUES:
        raise Unreadable(f"holds more than {MAX_VALUES:,} values")


def _objects(documents: list[Any]) -> Iterator[Json]:
    for document in documents:
        if isinstance(document, list):
            yield from _objects(document)
        elif (
            isinstance(document, dict) and str(document.get("kind")).endswith("List") and "items" in document
        ):
            yield from _objects([document["items"]])
        elif isinstance(document, dict):
            yield from [document] if document else []
        elif document is not None:
            raise Unreadable(f"holds {str(document)[:40]!r} where an object with fields belongs")
