"""Compares a run that is to be retried with its task's present definition."""

from headrace.api.base import Json
from headrace.api.invocation import InvocationSpec
from headrace.api.problems import Invalid, parse
from headrace.api.task import LakeTask
from headrace.core.tasks.new_runs import latest_spec


def present_spec(old: Json, owner: Json | None) -> Json | None:
    """Return the spec that the run's task would give it now, or None if it has no task. Raises Invalid."""
    if not (owner and owner["kind"] == "LakeTask" and "cause" in old["spec"]):
        return None
    return latest_spec(parse(LakeTask, owner), parse(InvocationSpec, old["spec"]))


def edit_warning(old: Json, owner: Json | None) -> str | None:
    """Say so if the run's task has changed since, because a retry has the run's own definition."""
    try:
        spec = present_spec(old, owner)
    except Invalid:
        return None
    if not (spec and owner):
        return None
    ignored = {"cause": None, "restartOf": None, "graphDigest": spec.get("graphDigest")}
    if spec | ignored == old["spec"] | ignored:
        return None
    return (
        f"the task {owner['metadata']['name']} has changed since {old['metadata']['name']} began, and this"
        " retry has the earlier definition; `headrace retry --latest` takes the present one"
    )
