"""Saying what is wrong with an object, where, and what to do."""

import difflib
import json
from collections.abc import Iterable, Iterator
from dataclasses import dataclass
from typing import Any, TypeVar, get_args

from pydantic import BaseModel, ValidationError
from pydantic_core import ErrorDetails

from headrace.api.scalars import EXPECTED

M = TypeVar("M", bound=BaseModel)


@dataclass(frozen=True)
class Problem:
    field: str
    message: str
    reason: str = "InvalidSpec"
    location: tuple[int | str, ...] = ()

    def __str__(self) -> str:
        return f"{self.field}: {self.message}" if self.field else self.message


class Invalid(Exception):
    def __init__(self, problems: Iterable[Problem]) -> None:
        self.problems = list(problems)
        super().__init__("; ".join(map(str, self.problems)))


def parse(model: type[M], value: Any) -> M:
    """Read a model as the API server would: by its camelCase names alone."""
    try:
        return model.model_validate(value, by_name=False)
    except ValidationError as error:
        raise Invalid(_problem(model, details) for details in error.errors()) from None


def quote(value: object) -> str:
    text = json.dumps(value, ensure_ascii=False, default=str)
    return text if len(text) <= 120 else f"{text[:119]}…"


def models_in(annotation: Any) -> Iterator[type[BaseModel]]:
    if isinstance(annotation, type) and issubclass(annotation, BaseModel):
        yield annotation
    for argument in get_args(annotation):
        yield from models_in(argument)


def _problem(model: type[BaseModel], error: ErrorDetails) -> Problem:
    context = error.get("ctx", {})
    path = [part for part in (*error["loc"], context.get("field", "")) if part not in ("", "[key]")]
    field = "".join(f"[{part}]" if isinstance(part, int) else f".{part}" for part in path).lstrip(".")
    value = quote(error["input"])
    match error["type"]:
        case "missing":
            message = "is required"
        case "extra_forbidden":
            message = "unknown field" + _suggestion(model, error["loc"])
        case "string_pattern_mismatch":
            message = f"{value} is not {EXPECTED[context['pattern']]}"
        case "string_type" if isinstance(error["input"], int | float):
            message = f"{value} must be text; put it in quotes"
        case "model_type":
            message = f"expected an object with fields, not {value}"
        case "rule" | "nul" | "too_long" | "string_too_long":
            message = error["msg"]
        case _:
            message = f"{error['msg'].removeprefix('Input ')} (got {value})"
    return Problem(field, message, location=error["loc"])


def _suggestion(model: type[BaseModel], location: tuple[int | str, ...]) -> str:
    *parents, unknown = (part for part in location if isinstance(part, str))
    for parent in parents:
        field = next(field for field in model.model_fields.values() if field.alias == parent)
        model = next(models_in(field.annotation))
    known = {str(field.alias).lower(): field.alias for field in model.model_fields.values()}
    close = difflib.get_close_matches(unknown.lower().replace("_", ""), known, n=1, cutoff=0.7)
    return f"; did you mean {known[close[0]]}?" if close else ""
