"""Modules that stand in for `ts_sdk`, made at run time so that no installed package bears its name."""

from __future__ import annotations

import sys
from importlib.machinery import ModuleSpec
from importlib.util import module_from_spec
from typing import Any

from headrace.sdk import log, model
from headrace.sdk.context import Context

_VERSION = "2.8.0"  # the release whose interface this follows


def _named(*names: str) -> dict[str, Any]:
    return {name: getattr(model, name) for name in names}


_TYPES = _named("AnyLabel", "File", "FileCategory", "Label", "LabelDict", "ReadResult")
_ERRORS = _named("ConcurrentModificationError", "FatalError")
_MODULES: dict[str, dict[str, Any]] = {
    "ts_sdk": {"__version__": _VERSION},
    "ts_sdk.task": {"Context": Context, **_TYPES, **_ERRORS},
    "ts_sdk.task.__task_script_runner": {"Context": Context, **_TYPES, **_ERRORS},
    "ts_sdk.task.__exceptions": _ERRORS,
    "ts_sdk.task.__util_log": {"Log": log.Logger},
    "ts_sdk.task.data_model": _TYPES,
    "ts_sdk.task.types": _TYPES,
    "ts_sdk.task.log_codes": {},
    "ts_sdk.task.log_codes.log_code": {"LogCode": log.LogCode},
    "ts_sdk.task.log_codes.log_code_collection": {
        "LogCode": log.LogCode,
        "LogCodeCollection": log.LogCodeCollection,
    },
    "ts_sdk.task.log_codes.log_code_collection_meta": {"LogCodeCollectionMeta": type},
}


def provide_ts_sdk() -> None:
    """Make `import ts_sdk…` give Headrace's classes, even where the real package is installed."""
    for name, members in _MODULES.items():
        sys.modules[name] = module = module_from_spec(ModuleSpec(name, None, is_package=True))
        vars(module).update(members)
        parent, _, child = name.rpartition(".")
        if parent:
            setattr(sys.modules[parent], child, module)
