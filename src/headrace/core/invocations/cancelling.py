"""Says when cancelling a run would stop nothing."""

from headrace.api.base import Json
from headrace.api.invocation import InvocationSpec, state_of


def finally_goes_on(timeout: str) -> str:
    return f"only its finally actions are left, and nothing but finallyTimeout ({timeout}) stops them"


def why_not_cancel(invocation: Json) -> str | None:
    """Return why a run cannot be cancelled, or None if it can."""
    if state_of(invocation).finished:
        return "it has already ended"
    if "finallyStartTime" not in invocation.get("status", {}):
        return None
    default = InvocationSpec.model_fields["finally_timeout"].default
    return finally_goes_on(invocation["spec"].get("finallyTimeout", default))
