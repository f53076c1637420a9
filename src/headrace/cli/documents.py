"""Reads users' files, and prints objects as YAML or JSON."""

import json
from collections.abc import Sequence
from typing import Any

import click
import yaml

from headrace.api.base import Json
from headrace.core.documents.parsing import MAX_TEXT, Unreadable, parse_documents

MAX_BYTES = MAX_TEXT  # enough for the largest graph, encoded as base64 in its ConfigMaps


def read_bytes(path: str, limit: int = MAX_BYTES) -> bytes:
    """Return the content of a file, or of standard input if the path is `-`."""
    try:
        with click.open_file(path, "rb") as file:
            data: bytes = file.read(limit + 1)
    except OSError as error:
        raise Unreadable(error.strerror or str(error)) from None
    if len(data) > limit:
        raise Unreadable(f"is larger than {limit // 2**20} MiB; split it")
    return data


def read_documents(path: str, *, manifest: bool = True) -> list[Json]:
    return parse_documents(read_bytes(path), manifest=manifest)


class _Dumper(yaml.SafeDumper):
    def ignore_aliases(self, data: Any) -> bool:
        return True

    def represent_str(self, data: str) -> yaml.ScalarNode:
        # Kubernetes reads more bare words as numbers or booleans than PyYAML does.
        risky = data.lower() in ("y", "n") or data[:1] in tuple("0123456789+-.")
        style = '"' if any(mark in data for mark in "\x85\u2028\u2029") else "|" if "\n" in data else None
        return self.represent_scalar("tag:yaml.org,2002:str", data, style or ("'" if risky else None))


_Dumper.add_representer(str, _Dumper.represent_str)


def print_objects(objects: Sequence[Json], output: str) -> None:
    """Print objects as YAML documents or as JSON. In JSON, several objects are wrapped in a `List`."""
    if output == "json":
        whole = objects[0] if len(objects) == 1 else as_list(objects)
        click.echo(json.dumps(whole, indent=2, ensure_ascii=False))
    else:
        click.echo(as_yaml(objects), nl=False)


def as_yaml(objects: Sequence[Json]) -> str:
    return yaml.dump_all(objects, Dumper=_Dumper, sort_keys=False, allow_unicode=True, width=1000)


def as_list(objects: Sequence[Json]) -> Json:
    return {"apiVersion": "v1", "kind": "List", "items": list(objects)}
