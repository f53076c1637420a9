"""Fetches the reports that were too large for a termination message, or for its share of the pod's."""

from dataclasses import replace

from headrace.api.progress import Outcome
from headrace.core.attempts.jobs import Ended, Observation, with_cause
from headrace.core.documents.graph_file import digest_of
from headrace.driver.surroundings import OutputUnavailable, Surroundings
from headrace.runners.report import MAX_BYTES, Report


async def with_whole_report(surroundings: Surroundings, namespace: str, found: Observation) -> Observation:
    """Return an observation whose report has all its fields, or a remark that says why it has not.

    The outcome is in the termination message, so it never waits for storage.
    """
    if not (isinstance(ended := found.seen, Ended) and (report := ended.report) and report.whole_uri):
        return found
    whole = await _read(surroundings, namespace, report)
    if report.is_cut and not whole.is_cut:
        whole = await _read(surroundings, namespace, whole) if whole.whole_uri else whole
        if ended.outcome == Outcome.FAILED and whole.error:
            ended = replace(ended, message=with_cause(ended.message, whole.error))
    return replace(found, seen=replace(ended, report=whole))


async def _read(surroundings: Surroundings, namespace: str, report: Report) -> Report:
    assert report.whole_uri
    try:
        data = await surroundings.read_output(namespace, report.whole_uri, MAX_BYTES)
        if digest_of(data) != report.whole_digest:
            raise ValueError("is not what the action wrote")
        return Report.parse(data.decode(errors="replace"))
    except OutputUnavailable as error:
        return replace(report, remark=f"Part of its report is missing: {error}")
    except ValueError as error:
        return replace(report, remark=f"Part of its report is missing: {report.whole_uri} {error}")
