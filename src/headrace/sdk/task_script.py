"""A script's folder: which function to call, and what its config.json says of it."""

from __future__ import annotations

import importlib
import importlib.util
import json
import sys
from collections.abc import Callable
from importlib.machinery import SourceFileLoader
from pathlib import Path
from types import ModuleType
from typing import Any


def declared(folder: Path, function: str) -> dict[str, Any]:
    """Its entry in a ts-sdk config.json. `main.raw_to_ids` also stands for the slug `raw-to-ids`."""
    try:
        entries = list(json.loads((folder / "config.json").read_bytes())["functions"])
        by_slug = {f"main.{it['slug'].replace('-', '_')}": it for it in entries}
        by_name = {it["function"]: it for it in entries}
    except (OSError, ValueError, LookupError, TypeError, AttributeError):
        return {}  # there is none, or it is the script's own business
    entry: dict[str, Any] = (by_name | by_slug).get(function, {})
    return entry


def allowed_ids(entry: dict[str, Any]) -> list[str] | None:
    if "allowedIds" not in entry:
        return None
    allowed = entry["allowedIds"] or []
    listed = allowed if isinstance(allowed, list) else [allowed]
    return [f"{it['namespace']}/{it['slug']}:{it['version']}" for it in listed]


def load(folder: Path, file: Path | None, function: str) -> Callable[..., Any]:
    """`file` is the script, if it is a single file."""
    module_name, _, name = function.rpartition(".")
    if file:
        sys.path.append(str(folder))  # last, so that a script named csv.py can import csv
        module = _from_file(file)
    else:
        sys.path.insert(0, str(folder))
        module = importlib.import_module(module_name)
    if not callable(found := getattr(module, name, None)):
        where = file.name if file else f"the module {module_name}"
        raise AttributeError(f"{where} has no function {name}; define it, or set script.function")
    return found  # type: ignore[no-any-return]


def _from_file(file: Path) -> ModuleType:
    name = file.stem.replace(".", "_")
    other = importlib.util.find_spec(name) if name not in sys.modules else None
    if name in sys.modules or (other and other.origin != str(file)):
        name = f"script_{name}"
    loader = SourceFileLoader(name, str(file))
    spec = importlib.util.spec_from_file_location(name, file, loader=loader)
    assert spec  # it is None only without a loader
    sys.modules[name] = module = importlib.util.module_from_spec(spec)  # for dataclasses and pickle
    loader.exec_module(module)
    return module
