"""Builds the values that an action's expressions see, and the variables that carry its input."""

import json
import re
from typing import Any

from headrace.api.base import Json
from headrace.api.invocation import WorkflowInvocation
from headrace.api.problems import quote
from headrace.api.progress import ActionState, ActionStatus, SkipReason
from headrace.api.scalars import VARIABLE
from headrace.api.workflow import MAX_ITEMS
from headrace.core.graphs.expressions import ExpressionError
from headrace.core.graphs.graph import FEWER_ITEMS, Node
from headrace.core.invocations import outcomes
from headrace.core.invocations.execution import Execution
from headrace.core.invocations.status import main_verdict
from headrace.core.schedules.arguments import as_text

MAX_INPUT_BYTES = 900_000  # it travels in a ConfigMap
INPUT_TOO_LARGE = f"is over {MAX_INPUT_BYTES:,} bytes; pass the URI of a file instead"
_MAX_VARIABLE_BYTES = 8192
_MAX_VARIABLES_BYTES = 65_536
_MAX_FAILURES = 100


def action_view(status: ActionStatus | None, output: Any) -> Json:
    """Return an action as expressions see it. A declared or unselected action has no status."""
    state = status.state if status else ActionState.SKIPPED
    is_unchanged = status is not None and status.skip_reason == SkipReason.UNCHANGED
    return {
        "status": state.value,
        "output": output,
        "error": status and status.failure_reason,
        "isSuccess": state == ActionState.SUCCEEDED or is_unchanged,
        "isFailed": state == ActionState.FAILED,
        "isSkipped": state in (ActionState.SKIPPED, ActionState.DISABLED),
    }


def workflow_view(invocation: WorkflowInvocation, execution: Execution, node: Node) -> Json:
    """Return the value of `workflow` in a node's expressions.

    Only `finally` sees the run's outcome, so an expression gives the same result whenever it is evaluated.
    """
    view: Json = {"name": invocation.metadata.name, "namespace": invocation.metadata.namespace}
    if run := invocation.spec.file:
        view |= {"id": invocation.metadata.uid, "inputFile": run.input_file, "pipelineName": run.pipeline}
        view |= {"protocolSlug": run.protocol_slug, "protocolVersion": run.protocol_version}
    if not node.final:
        return view | {"state": "RUNNING", "failures": []}
    failures = [
        {"action": str(status.target), "error": status.failure_reason or status.race}
        for other, status in execution.pairs()
        if not other.final
        and (status.failure_reason or status.race)
        and outcomes.fails_the_run(other, status)
    ]
    return view | {"state": main_verdict(execution).value, "failures": failures[:_MAX_FAILURES]}


def checked_condition(value: Any) -> bool:
    if not isinstance(value, bool):
        raise ExpressionError(f"if: expected true or false, not {quote(value)}")
    return value


def checked_items(value: Any) -> list[Any]:
    if not isinstance(value, list):
        raise ExpressionError(f"forEach: expected a list, not {quote(value)}")
    if len(value) > MAX_ITEMS:
        raise ExpressionError(
            f"forEach: {len(value):,} items are more than the limit of {MAX_ITEMS:,}; {FEWER_ITEMS}"
        )
    return value


def checked_input(value: Json) -> Json:
    if len(json.dumps(value)) > MAX_INPUT_BYTES:
        raise ExpressionError(f"input: {INPUT_TOO_LARGE}")
    return value


def environment(values: Json) -> dict[str, str]:
    """Return values as environment variables.

    Those that are too long, or that no variable can hold, are left out.
    """
    variables, room = {}, _MAX_VARIABLES_BYTES
    for name, value in sorted(values.items()):
        text = as_text(value)
        size = len(f"{name}={text}".encode(errors="replace"))
        if size <= min(room, _MAX_VARIABLE_BYTES) and "\0" not in text and re.fullmatch(VARIABLE, name):
            variables[name], room = text, room - size
    return variables
