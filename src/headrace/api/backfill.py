"""Running a task's past slots, or its partitions."""

from typing import Annotated, Literal

from pydantic import Field, StrictInt, StringConstraints

from headrace.api.base import Model, Rule, Status
from headrace.api.meta import Message
from headrace.api.scalars import Flag, Line, Time

MAX_PARALLEL = 100
MAX_SLOTS = 100_000
Reprocess = Literal["none", "failed", "all"]


class BackfillRequest(Model):
    """The value of the backfill annotation."""

    rules = (
        Rule(
            "set from and to, or partitions, or cancel",
            "",
            lambda it: it.cancel or bool(it.partitions or (it.from_ and it.to)),
        ),
        Rule("must not be before from", "", lambda it: not (it.from_ and it.to) or it.from_ <= it.to, "to"),
    )

    id: Annotated[Line, StringConstraints(max_length=128)]
    from_: Time | None = Field(None, alias="from")
    to: Time | None = None
    partitions: Line | None = None
    max_parallel: Annotated[StrictInt, Field(ge=1, le=MAX_PARALLEL)] = 1
    reprocess: Reprocess = "none"
    cancel: Flag = False


class BackfillStatus(Status):
    id: str
    """The id of its request."""
    from_: Time | None = Field(None, alias="from")
    """The start of its range."""
    to: Time | None = None
    """The end of its range, which is never in the future."""
    partitions: list[str] | None = None
    """For a task with `eachPartition`: those that it has not started yet."""
    max_parallel: int
    """How many of its runs may be unfinished."""
    reprocess: Reprocess
    """Which slots that have a run get another."""
    state: Literal["RUNNING", "DONE", "CANCELLED"] = "RUNNING"
    """`DONE` once all of its runs have ended, however they did. `CANCELLED` if it was stopped."""
    next: Time | None = None
    """The first slot that it has not decided yet."""
    total: int
    """The slots or partitions in its range."""
    skipped: int = 0
    """Those that needed no run."""
    succeeded: int = 0
    """Its runs that succeeded."""
    failed: int = 0
    """Its runs that failed, or were cancelled or deleted while it went on."""
    stopped: int = 0
    """Its runs that were cancelled because it was stopped."""
    active: list[str] = Field([], max_length=MAX_PARALLEL)
    """Its unfinished runs."""
    message: Message | None = None
    """What it is waiting for."""
