"""Matching a document's keys to a model's fields, however they are spelled."""

import re
from collections.abc import Callable
from enum import Enum
from typing import Any, get_args, get_origin

from pydantic import BaseModel

from headrace.api.base import Json
from headrace.api.problems import Invalid, Problem, models_in


def fold(key: object) -> str:
    """`trigger_spec`, `triggerSpec` and `Trigger-Spec` are one key, as are `type` and `type_`."""
    return re.sub(r"[-_\s]", "", str(key)).lower()


def folded(document: Json, path: str = "") -> dict[str, tuple[str, Any]]:
    """Folded key: the key as written, and its value. Protobuf's empty values stand for absent ones."""
    fields: dict[str, tuple[str, Any]] = {}
    for key, value in document.items():
        if value is None or value in ("", [], {}):
            continue
        written, earlier = fields.setdefault(fold(key), (key, value))
        if earlier != value:
            raise Invalid([Problem(f"{path}.{key}".lstrip("."), f"is also given as {written}; keep one")])
    return fields


def respell(value: Any, model: type[BaseModel], path: str, unknown: Callable[[str, Any], None]) -> Any:
    """The value with the model's spellings. Keys that the model lacks go to `unknown`."""
    if isinstance(value, list) and len(value) == 1:  # Terraform writes a block as a list of one
        value = value[0]
    if not isinstance(value, dict):
        return value
    fields = {fold(field.alias): field for field in model.model_fields.values()}
    result = {}
    for key, (written, item) in folded(value, path).items():
        if not (field := fields.get(key)):
            unknown(f"{path}.{written}", item)
        elif (inner := next(models_in(field.annotation), None)) and get_origin(field.annotation) is not list:
            result[field.alias] = respell(item, inner, f"{path}.{field.alias}", unknown)
        else:
            result[field.alias] = _scalar(item, field.annotation)
    return result


def _scalar(value: Any, annotation: Any) -> Any:
    if isinstance(annotation, type) and issubclass(annotation, Enum):
        members = list(annotation)
        if type(value) is int and 1 <= value <= len(members):  # protobuf's number for it
            return members[value - 1].value
        return next((member.value for member in members if fold(member.value) == fold(value)), value)
    if isinstance(value, str) and _mentions(annotation, int) and re.fullmatch(r"\s*-?[0-9]{1,10}\s*", value):
        return int(value)
    if isinstance(value, str) and _mentions(annotation, bool) and fold(value) in ("true", "false"):
        return fold(value) == "true"
    if isinstance(value, dict) and get_origin(annotation) is dict:
        return {str(key): as_text(item) for key, item in value.items()}
    return value


def as_text(value: Any) -> Any:
    """Whole numbers and booleans have one spelling as text. `1.10` does not, and is left to be refused."""
    return str(value).lower() if isinstance(value, int) else value


def _mentions(annotation: Any, wanted: type) -> bool:
    return annotation is wanted or any(_mentions(argument, wanted) for argument in get_args(annotation))
