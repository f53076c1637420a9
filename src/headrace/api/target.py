"""What an action, or a table, is called."""

from pydantic import Field

from headrace.api.base import Model
from headrace.api.scalars import Line


class Target(Model):
    name: Line
    """The action's name."""
    schema_: Line | None = Field(None, alias="schema")
    """The schema that it belongs to."""
    database: Line | None = None
    """The database that it belongs to."""

    def __str__(self) -> str:
        return ".".join(part for part in (self.database, self.schema_, self.name) if part)
