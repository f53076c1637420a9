"""Which files a pipeline takes."""

from enum import StrEnum
from typing import Annotated, Literal

from pydantic import Field, StrictInt, StringConstraints

from headrace.api.base import Model, Rule
from headrace.api.scalars import TRIGGER_KEY

_Level = Annotated[StrictInt, Field(ge=1, le=3)]
_Key = Annotated[str, StringConstraints(pattern=TRIGGER_KEY, max_length=256)]
_Text = Annotated[str, StringConstraints(max_length=1024)]


class Operator(StrEnum):
    IS = "is"
    IS_NOT = "is not"
    CONTAINS = "contains"
    DOES_NOT_CONTAIN = "does not contain"
    BEGINS_WITH = "begins with"
    ENDS_WITH = "ends with"
    MATCHES = "matches"
    EXISTS = "exists"
    DOES_NOT_EXIST = "does not exist"
    HAS_TAG = "has a tag that is"
    LACKS_TAG = "does not have a tag that is"


class TriggerRule(Model):
    rules = (
        Rule(
            "is required, except with exists and does not exist",
            "has(self.value) || self.operator in ['exists', 'does not exist']",
            lambda it: it.value is not None or it.operator in (Operator.EXISTS, Operator.DOES_NOT_EXIST),
            field="value",
        ),
    )

    key: _Key
    """`sourceId`, `sourceType`, `sourceName`, `category`, `filePath`, `tags`, `pipeline`, `metadata.NAME` or
    `labels.NAME`."""
    operator: Operator
    """How to compare. `matches` takes a glob."""
    value: _Text | None = None
    """What to compare with."""
    group_level: _Level | None = None
    """Ignored."""


class TriggerGroup(Model):
    group_operator: Literal["AND", "OR"] = "AND"
    """Whether all its rules must hold (the default), or any."""
    groups: list[TriggerRule] = Field(min_length=1, max_length=64)
    """The rules."""
    group_level: _Level | None = None
    """Ignored."""


class TriggerCondition(Model):
    group_operator: Literal["AND", "OR"] = "AND"
    """Whether all its groups must hold (the default), or any."""
    groups: list[TriggerGroup] = Field(min_length=1, max_length=64)
    """The groups of rules."""
    group_level: _Level | None = None
    """Ignored."""
