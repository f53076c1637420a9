"""Requests, cancels and retries runs in the cluster."""

from __future__ import annotations

import sys
from datetime import UTC, datetime
from typing import TYPE_CHECKING

import click

from headrace.api.base import Json
from headrace.api.invocation import InvocationSpec
from headrace.api.meta import CANCEL_ANNOTATION, RUN_ANNOTATION, Metadata
from headrace.api.problems import Invalid, parse
from headrace.api.task import LakeTask
from headrace.cli.client.lookup import (
    OWNERS,
    invocations_named,
    is_finished,
    latest_named,
    require,
    server_for,
    state_of,
)
from headrace.cli.client.polling import ticks
from headrace.cli.commands.completion import any_names
from headrace.cli.documents import print_objects
from headrace.cli.follow.ending import exit_with_result
from headrace.cli.follow.waiting import wait_for
from headrace.cli.options import BadInput, connected, output_option, wait_options
from headrace.cli.terminal import note
from headrace.core import names
from headrace.core.graphs.targets import TargetIndex, UnknownTarget
from headrace.core.tasks.new_runs import (
    id_of_request,
    invocation_for,
    latest_spec,
    read_request,
    requested_cause,
    workflow_of,
)
from headrace.core.views.snapshot import Snapshot
from headrace.kube.cache import controller_of
from headrace.kube.resources import INVOCATIONS, TASKS

if TYPE_CHECKING:
    from headrace.kube.client import Client


async def request_run(
    client: Client, task: str, request: str, wait: bool, logs: bool, output: str | None
) -> None:
    metadata = await _submit(client, task, request)
    await _show(client, await _await_invocation(client, metadata, id_of_request(request)), wait, logs, output)


async def _show(client: Client, invocation: Json, wait: bool, logs: bool, output: str | None) -> None:
    if not output:
        click.echo(invocation["metadata"]["name"])
    ended = None
    if wait:
        ended = await wait_for(client, invocation, (sys.stderr if output else sys.stdout) if logs else None)
    if output:
        print_objects([ended.invocation if ended else invocation], output)
    if ended:
        exit_with_result(ended, cause=False)


async def _submit(client: Client, name: str, request: str) -> Metadata:
    """Annotate the task with a run request, and return its metadata.

    The annotation holds one request at a time, so this waits until the operator has taken the one before.
    """
    from headrace.kube.client import ApiError

    async for _ in ticks("an earlier run request is still waiting, so this one was not made"):
        current = await require(client, TASKS, name)
        task = _runnable(current, request)
        earlier = task.metadata.annotations.get(RUN_ANNOTATION)
        if earlier == request:  # the reply to our own write was lost
            break
        if earlier and id_of_request(earlier) not in task.status.handled_run_requests:
            continue
        unchanged = {"resourceVersion": current["metadata"]["resourceVersion"]}
        try:
            await client.patch(
                TASKS, current, {"metadata": unchanged | {"annotations": {RUN_ANNOTATION: request}}}
            )
            break
        except ApiError as error:
            if error.code != 409:
                raise
    return task.metadata


def _runnable(current: Json, request: str) -> LakeTask:
    try:
        task = parse(LakeTask, current)
        cause = requested_cause(task, read_request(request), datetime.now(UTC))
        if cause.invocation_config and not workflow_of(task).graph_uri:
            from headrace.compiler.graphs import compile_graph

            compile_graph(parse(InvocationSpec, invocation_for(task, cause)["spec"]), path="spec.workflow")
    except Invalid as error:
        raise BadInput(str(error)) from None
    if task.spec.trigger_spec.disabled:
        raise click.ClickException(
            f"{task.metadata.name} is disabled; set spec.triggerSpec.disabled to false"
        )
    stalled = task.status.holding("Stalled")
    if stalled and task.status.observed_generation == task.metadata.generation:
        raise click.ClickException(f"{task.metadata.name} is stalled: {stalled.message}")
    return task


async def _await_invocation(client: Client, task: Metadata, request_id: str) -> Json:
    name = names.requested_name(task, request_id)
    async for _ in ticks(f"the request stands, but {name} has not been created yet"):
        status = (await require(client, TASKS, task.name)).get("status", {})
        if invocation := await client.get(INVOCATIONS, task.namespace, name):
            break
        if request_id in status.get("handledRunRequests", []):
            about = [event["message"] for event in status["events"] if request_id in event["message"]]
            raise click.ClickException(about[-1] if about else f"{name} is already gone")
        if status.get("state") == "ACTION_REQUIRED" and status["observedGeneration"] >= task.generation:
            raise click.ClickException(f"the request stands, but the task is stalled: {status['message']}")
    return invocation or {}


@click.command()
@click.argument("name", shell_complete=any_names)
@connected
async def cancel(client: Client, name: str) -> None:
    """Cancel an invocation, or all the unfinished runs of a task."""
    active = [it for it in await invocations_named(client, name) if not is_finished(it)]
    if not active:
        raise click.ClickException(f"{name} has no unfinished run")
    for invocation in active:
        await client.patch(
            INVOCATIONS, invocation, {"metadata": {"annotations": {CANCEL_ANNOTATION: "true"}}}
        )
        click.echo(f"Cancelling {invocation['metadata']['name']}")


@click.command()
@click.argument("name", shell_complete=any_names)
@click.option(
    "--latest", is_flag=True, help="Use the task's present definition, not the one that the run had."
)
@click.option(
    "--from", "again", multiple=True, metavar="ACTION", help="Also run this action and its dependents again."
)
@wait_options
@output_option()
@connected
async def retry(
    client: Client,
    name: str,
    latest: bool,
    again: tuple[str, ...],
    wait: bool,
    logs: bool,
    output: str | None,
) -> None:
    """Resume a failed or cancelled invocation, or a task's latest run, and print the new one's name."""
    from headrace.core.invocations.restart import restart_of

    old = await latest_named(client, name)
    while later := await _successor(client, old):
        old = later
    if is_finished(old) and (again or state_of(old) != "SUCCEEDED"):
        _check_actions(old, again)
        owner = await _living_owner(client, old)
        references = list(filter(None, [owner and controller_of(old)]))
        new = await client.ensure(
            INVOCATIONS,
            restart_of(old, references, datetime.now(UTC), _edited_spec(old, owner, latest), again),
        )
    elif (
        not is_finished(old)
        and "restartOf" in old["spec"]
        and old["spec"]["restartOf"].get("from", []) == list(again)
    ):
        new = old  # someone else has just retried it, so that retry is shown
    else:
        raise click.ClickException(f"{old['metadata']['name']} is {state_of(old)}; there is nothing to retry")
    await _show(client, new, wait, logs, output)


def _check_actions(old: Json, names: tuple[str, ...]) -> None:
    """A large run's status lists no actions, so there the operator finds a wrong name."""
    targets = [it.target for it in Snapshot(old).actions.values()]
    try:
        for name in names if targets else ():
            TargetIndex(targets).find(name)
    except UnknownTarget as error:
        raise BadInput(f"--from: {error}") from None


def _edited_spec(old: Json, owner: Json | None, is_wanted: bool) -> Json | None:
    """Return the spec that the run's task would give it now, if that is wanted.

    If it is not, say that it differs.
    """
    name = old["metadata"]["name"]
    if not (owner and owner["kind"] == "LakeTask" and "cause" in old["spec"]):
        if is_wanted:
            remedy = "; for a pipeline's present protocol, use `headrace reprocess`" * ("file" in old["spec"])
            raise BadInput(f"--latest needs a task's run, and {name} has no task{remedy}")
        return None
    try:
        spec = latest_spec(parse(LakeTask, owner), parse(InvocationSpec, old["spec"]))
    except Invalid as error:
        if is_wanted:
            raise BadInput(str(error)) from None
        return None
    ignored = {"cause": None, "restartOf": None, "graphDigest": spec.get("graphDigest")}
    if not is_wanted and spec | ignored != old["spec"] | ignored:
        note(
            f"warning: the task {owner['metadata']['name']} has changed since {name} began,"
            " and this retry has the"
            " earlier definition; `headrace retry --latest` takes the present one"
        )
    return spec if is_wanted else None


async def _living_owner(client: Client, invocation: Json) -> Json | None:
    """Return the invocation's owner, if it still exists.

    Kubernetes would delete a run whose owner is gone.
    """
    reference = controller_of(invocation) or {}
    resource = next((it for it in OWNERS if it.kind == reference.get("kind")), None)
    owner = resource and await client.get(resource, client.namespace, reference["name"])
    return owner if owner and owner["metadata"]["uid"] == reference["uid"] else None


async def _successor(client: Client, invocation: Json) -> Json | None:
    """Return the invocation's retry, if it has one.

    Retrying the older run again would repeat the actions that succeeded in that retry.
    """
    metadata = invocation["metadata"]
    name = names.restart_name(metadata["name"], metadata["uid"])
    return await client.get(INVOCATIONS, client.namespace, name) or await server_for(client).invocation(name)
