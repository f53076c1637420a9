"""What an attempt reports of its tables. `sql/versions` writes it, in a pod, so every field is checked."""

from typing import Annotated, Literal

from pydantic import AfterValidator, Field, StringConstraints

from headrace.api.base import Status
from headrace.api.scalars import TableName
from headrace.api.tables import How, TableRead, VersionId
from headrace.sql import ranges


def _checked(entries: list[str]) -> list[str]:
    if any(len(it) > ranges.MAX_LENGTH for it in ranges.unpack(entries)):
        raise ValueError("a partition's value is too long")
    return entries


Ranges = Annotated[list[str], AfterValidator(_checked)]
Kind = Literal["TABLE", "VIEW", "ABSENT"]
Fate = Literal["ALL", "SOME", "NONE", "UNKNOWN"]  # how many of an append's rows are still there
_Text = Annotated[str, StringConstraints(max_length=2048, pattern=r"^[^\x00]*$")]
_Moment = Annotated[float, Field(ge=0, le=2e11)]


class Author(Status):
    run: _Text
    action: _Text
    owner: _Text = ""  # task/NAME or pipeline/NAME
    file: _Text = ""  # the file of a pipeline's run


class Move(Status):
    """A table's step from one version to the next."""

    version: VersionId
    parent: VersionId | None = None
    kind: Kind = "TABLE"
    order: int = 0
    time: _Moment | None = None
    by: Author | None = None
    changed: bool | None = None  # None if its rows were not looked at
    everything: bool = False  # `partitions` are all that it has, and all of them count as changed
    is_first_sight: bool = False  # so what it changed is not known
    partitioning: _Text = ""
    partitions: Ranges = []
    emptied: Ranges = []
    rows: int | None = None
    added: int | None = None
    removed: int | None = None


class Description(Status):
    columns: list[tuple[str, str]] | None = None
    freshness_column: _Text | None = None
    newest: float | None = None  # the maximum of that column, in Unix time


class Write(Move, Description):
    name: TableName
    how: How = "UNKNOWN"


class Probed(Description):
    name: TableName
    problem: _Text | None = None
    version: VersionId = ""  # the last one that the probe saw
    moves: list[Move] = []  # those after the last one that the store had
    more: bool = False  # it stopped before the latest version
    since: dict[str, list[Move]] = {}
    fates: dict[str, Fate] = {}
    kind: Kind = "TABLE"
    partitioning: _Text = ""
    present: Ranges | None = None


class TablesReport(Status):
    lake: Annotated[str, StringConstraints(pattern=r"^[-a-z0-9]{1,40}$")] | None = None
    reads: list[TableRead] = []
    files: list[_Text] = []
    doubt: _Text | None = None  # why the same versions may give another result
    writes: list[Write] = []
    named: list[TableName] = []  # written too, but a probe must find the versions
    incomplete: bool = False  # it may have written any other table
    target: TableName | None = None  # the action's own table
    probed: list[Probed] = []
    asked: float = 0  # when a probe was launched, by the operator's clock
