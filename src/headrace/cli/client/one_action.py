"""Builds the invocation for a command that runs one action."""

from headrace.api.base import Json
from headrace.api.problems import Invalid
from headrace.cli.options import BadInput
from headrace.core.invocations import one_action


def invocation_of(namespace: str, kind: str, body: Json, account: str | None) -> Json:
    """Return an invocation with a new name. What it cannot hold is the user's bad input."""
    try:
        return one_action.invocation_of(namespace, kind, body, account)
    except Invalid as error:
        raise BadInput(str(error)) from None
