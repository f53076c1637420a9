"""Decides whether `skipUnchanged` skips an action. In doubt, it runs."""

from collections.abc import Mapping

from headrace.api.invocation import WorkflowInvocation
from headrace.api.sql import SqlType
from headrace.core.graphs.graph import Node
from headrace.core.tables import definitions
from headrace.core.tables.builds import Build
from headrace.core.tables.index import Changes


def is_candidate(invocation: WorkflowInvocation, node: Node) -> bool:
    action = node.action
    return invocation.spec.skip_unchanged and bool(action.sql or action.data_preparation) and not node.final


def reason_to_run(
    invocation: WorkflowInvocation, node: Node, build: Build | None, arguments: str
) -> str | None:
    """Return why an action must run whatever its tables are like, if it must."""
    action = node.action
    if invocation.spec.invocation_config.fully_refresh_incremental_tables_enabled:
        return "this is a full refresh"
    if action.for_each is not None:
        return "it has forEach"
    if action.sql and action.sql.type == SqlType.QUERY:
        return "it prints rows"
    if not build:
        return "no earlier write of it is on record"
    if build.definition != definitions.of_action(action):
        return f"its definition has changed since {build.run}"
    if build.arguments != arguments:
        return f"its arguments are not those of {build.run}"
    return build.doubt


def versions_of(build: Build) -> dict[str, str | None]:
    """Return the tables as the action left them."""
    return build.reads | build.wrote


def changed_table(build: Build, since: Mapping[str, Changes | None]) -> str | None:
    """Say which table is not as it was. `since` has None where its versions are not known."""
    found = {name: since.get(name) for name in versions_of(build)}
    if changed := next((name for name, it in found.items() if it and it.is_known and it.changed), None):
        return f"{changed} has changed since {build.run}"
    unknown = next((name for name, it in found.items() if not (it and it.is_known)), None)
    return unknown and f"it is not known whether {unknown} has changed since {build.run}"
