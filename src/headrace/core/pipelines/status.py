"""Keeps a pipeline's status up to date, and chooses the Protocol that it uses."""

from collections.abc import Sequence
from datetime import datetime, timedelta

from headrace.api.base import Json
from headrace.api.invocation import state_of
from headrace.api.meta import Event, Metadata
from headrace.api.pipeline import LatestInvocation, Pipeline, PipelineStatus, ProtocolPin, SourceStatus
from headrace.api.problems import Invalid, Problem, parse
from headrace.api.protocol import Protocol
from headrace.core.pipelines.protocols import protocol_digest
from headrace.core.reporting import clip, record, repair_for, set_conditions

_POLL_TIME_STEP = timedelta(minutes=1)


def chosen_protocol(pipeline: Pipeline, candidates: Sequence[Json]) -> tuple[Protocol, ProtocolPin]:
    """Return the Protocol that a pipeline names, and the pin for its status. Raise Invalid if none fits.

    The pin ties a slug and version to one content, even if the Protocol is deleted and created again.
    """
    slug, version = pipeline.spec.protocol_slug or "", pipeline.spec.protocol_version or ""

    def refusal(message: str) -> Invalid:
        return Invalid([Problem("spec.protocolSlug", f"{slug} {version}: {message}", "ProtocolUnusable")])

    named = [
        it
        for it in candidates
        if (it["spec"].get("slug", it["metadata"]["name"]), it["spec"]["version"]) == (slug, version)
    ]
    try:
        found = {protocol_digest(protocol := parse(Protocol, it)): protocol for it in named}
    except Invalid as error:
        raise refusal(str(error)) from None
    if not found:
        raise refusal("there is no such Protocol; create it in this namespace")
    pin = pipeline.status.protocol
    if pin and (pin.slug, pin.version) == (slug, version):
        if pin.digest not in found:
            raise refusal("its steps have changed; give the new ones a new version")
        return found[pin.digest], pin
    if len(found) > 1:
        raise refusal(
            f"{' and '.join(it.metadata.name for it in found.values())} differ; give one a new version"
        )
    ((digest, protocol),) = found.items()
    return protocol, ProtocolPin(slug=slug, version=version, digest=digest)


def creation_order(invocation: Json) -> tuple[str, str]:
    return invocation["metadata"]["creationTimestamp"], invocation["spec"].get("cause", {}).get("time", "")


def note_sources(status: PipelineStatus, sources: list[SourceStatus]) -> None:
    """Record the state of the sources.

    A poll's time moves only once a minute, so that a poll that finds nothing seldom causes a write.
    """
    before = {(it.id, it.uri, it.message): it.last_poll_time for it in status.sources}
    for source in sources:
        shown = before.get((source.id, source.uri, source.message))
        if shown and source.last_poll_time and source.last_poll_time - shown < _POLL_TIME_STEP:
            source.last_poll_time = shown
    status.sources = sources
    status.last_poll_time = max(filter(None, (it.last_poll_time for it in sources)), default=None)


def note_latest(status: PipelineStatus, invocations: Sequence[Json]) -> None:
    if newest := max(invocations, key=creation_order, default=None):
        latest = LatestInvocation(
            name=newest["metadata"]["name"],
            state=state_of(newest),
            file=newest["spec"]["file"]["uri"],
            create_time=newest["metadata"]["creationTimestamp"],
            message=newest.get("status", {}).get("message"),
        )
        if not status.latest_invocation or status.latest_invocation.create_time <= latest.create_time:
            status.latest_invocation = latest


def conclude(
    status: PipelineStatus, metadata: Metadata, problems: Sequence[Problem], disabled: bool, now: datetime
) -> list[Event]:
    problems = [
        *problems,
        *(
            Problem(f"spec.sources[{index}]", it.message, "SourceUnavailable")
            for index, it in enumerate(status.sources)
            if it.message
        ),
    ]
    listed = all(it.last_poll_time for it in status.sources)
    before = status.state, status.message
    if problems:
        status.state, status.message = "ACTION_REQUIRED", clip("; ".join(map(str, problems)))
    else:
        status.state = "STARTING" if not listed else "DISABLED" if disabled else "ACTIVE"
        status.message = status.latest_invocation.message if status.latest_invocation else None
    status.observed_generation, status.repair = metadata.generation, repair_for(problems)
    set_conditions(
        status,
        now,
        problems[0].reason if problems else status.state.capitalize(),
        status.message or "" if problems else "",
        Ready=listed and not problems,
        Reconciling=not listed and not problems,
        Stalled=bool(problems),
    )
    if problems and before != (status.state, status.message):
        return [record(status.events, now, "Stalled", status.message or "")]
    if before[0] != status.state:
        return [
            record(status.events, now, status.state.capitalize(), f"The pipeline is {status.state.lower()}")
        ]
    return []
