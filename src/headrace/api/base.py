"""The base of every model, and rules that hold both in the API server and offline."""

from collections.abc import Callable
from dataclasses import dataclass
from typing import Any, ClassVar, Self

from pydantic import BaseModel, ConfigDict, GetJsonSchemaHandler, model_validator
from pydantic.alias_generators import to_camel, to_snake
from pydantic_core import PydanticCustomError

from headrace.api import descriptions

GROUP = "headrace.dev"
API_VERSION = f"{GROUP}/v1"

Json = dict[str, Any]


@dataclass(frozen=True)
class Rule:
    """One constraint on an object, as CEL for the CRD and as Python for `headrace validate`."""

    message: str
    cel: str
    holds: Callable[[Any], bool] | None = None  # None: about an update, which only the API server sees
    field: str = ""


def _count_rule(message: str, comparison: str, allowed: set[int], fields: tuple[str, ...]) -> Rule:
    attributes = list(map(to_snake, fields))
    return Rule(
        f"{message} of {', '.join(fields)}",
        " + ".join(f"(has(self.{field}) ? 1 : 0)" for field in fields) + comparison,
        lambda model: sum(getattr(model, name) is not None for name in attributes) in allowed,
    )


def exactly_one(*fields: str) -> Rule:
    return _count_rule("set exactly one", " == 1", {1}, fields)


def at_most_one(*fields: str) -> Rule:
    return _count_rule("set at most one", " <= 1", {0, 1}, fields)


class Model(BaseModel):
    model_config = ConfigDict(
        alias_generator=to_camel,
        validate_by_name=True,
        extra="forbid",
        frozen=True,
        defer_build=True,
    )

    rules: ClassVar[tuple[Rule, ...]] = ()

    @model_validator(mode="before")
    @classmethod
    def _drop_nulls(cls, value: Any) -> Any:
        """The API server reads `field:` with no value as an absent field."""
        return (
            {key: item for key, item in value.items() if item is not None} if type(value) is dict else value
        )

    @model_validator(mode="after")
    def _check_rules(self) -> Self:
        for rule in self.rules:
            if rule.holds and not rule.holds(self):
                raise PydanticCustomError("rule", "{message}", {"message": rule.message, "field": rule.field})
        return self

    @classmethod
    def __get_pydantic_json_schema__(cls, core_schema: Any, handler: GetJsonSchemaHandler) -> Json:
        schema = handler(core_schema)
        properties = handler.resolve_ref_schema(schema).get("properties", {})
        for own in (it for it in reversed(cls.__mro__) if issubclass(it, Model)):
            for name, text in descriptions.of_fields(own).items():
                properties[cls.model_fields[name].alias or name]["description"] = text
        if cls.rules:
            handler.resolve_ref_schema(schema)["x-kubernetes-validations"] = [
                {"rule": rule.cel, "message": rule.message}
                | ({"fieldPath": f".{rule.field}"} if rule.field else {})
                for rule in cls.rules
            ]
        return schema

    def __deepcopy__(self, memo: dict[int, Any] | None = None) -> Self:
        """pydantic copies a field's default for each object. An empty, frozen model can be shared, which
        saves two thirds of a graph's memory."""
        is_shared = memo is not None and self.model_config.get("frozen") and not self.model_fields_set
        return self if is_shared else super().__deepcopy__(memo)

    def to_json(self) -> Json:
        """As a user would write it: only what was set."""
        return self.model_dump(mode="json", by_alias=True, exclude_unset=True, exclude_none=True)


class Status(Model):
    """Written by the operator. The core changes a copy in place."""

    model_config = ConfigDict(frozen=False, extra="ignore")

    def to_json(self) -> Json:
        return self.model_dump(mode="json", by_alias=True, exclude_none=True)
