"""What an engine would refuse in a manifest's SQL. The operator leaves this slow check to the pods."""

from collections.abc import Iterator

from headrace.api.base import Json
from headrace.api.problems import Problem
from headrace.sql import check
from headrace.sql.model import DEFAULT_ENGINE

_LISTS = ("actions", "finally", "steps")


def sql_problems(node: Json, engine: str | None, path: str = "spec") -> Iterator[Problem]:
    """`node` is the spec of a manifest that is otherwise valid.

    Without `engine`, the default connection is taken to be DuckLake's, and SQL for any other is only parsed.
    """
    for kind in ("sql", "dataPreparation"):
        if body := node.get(kind):
            request = {
                "kind": kind,
                "target": node.get("target") or {"name": node.get("id", "task")},
                "body": body,
            }
            for field, message in check.problems(
                request, engine or (None if "connection" in body else DEFAULT_ENGINE)
            ):
                yield Problem(f"{path}.{kind}.{field}", message)
    for key in ("workflow", "protocol"):
        yield from sql_problems(node[key], engine, f"{path}.{key}") if node.get(key) else ()
    for key in _LISTS:
        for index, inner in enumerate(node.get(key) or []):
            yield from sql_problems(inner, engine, f"{path}.{key}[{index}]")
