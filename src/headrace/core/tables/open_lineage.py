"""Describes an action's start and its end as OpenLineage's run events."""

import uuid
from collections.abc import Mapping

from headrace import __version__
from headrace.api.base import Json
from headrace.api.progress import ActionState, ActionStatus
from headrace.api.scalars import format_time
from headrace.api.tables import TableRead, TableWrite
from headrace.core.tables.builds import owner_of

Columns = Mapping[str, list[tuple[str, str]]]  # by table
Sources = Mapping[str, list[tuple[str, str]]]  # for each column of a table, the tables and columns behind it

_PRODUCER = f"https://headrace.dev/{__version__}"
_SPEC = "https://openlineage.io/spec"
_FACET_VERSIONS = {
    "SchemaDatasetFacet": "1-2-0",
    "DatasetVersionDatasetFacet": "1-0-1",
    "ColumnLineageDatasetFacet": "1-2-0",
    "OutputStatisticsOutputDatasetFacet": "1-0-2",
    "ErrorMessageRunFacet": "1-0-1",
}
ENDINGS = {ActionState.SUCCEEDED: "COMPLETE", ActionState.FAILED: "FAIL", ActionState.CANCELLED: "ABORT"}


def _facet(name: str, **fields: object) -> Json:
    url = f"{_SPEC}/facets/{_FACET_VERSIONS[name]}/{name}.json#/$defs/{name}"
    return {"_producer": _PRODUCER, "_schemaURL": url, **fields}


def _event(invocation: Json, status: ActionStatus, type_: str) -> Json:
    metadata, timing = invocation["metadata"], status.invocation_timing
    time = timing and (timing.start_time if type_ == "START" else timing.end_time)
    assert time, "the action has started"
    owner = owner_of(metadata.get("labels", {})).partition("/")[2] or metadata["name"]
    return {
        "eventType": type_,
        "eventTime": format_time(time),
        "producer": _PRODUCER,
        "schemaURL": f"{_SPEC}/2-0-2/OpenLineage.json#/$defs/RunEvent",
        "run": {"runId": str(uuid.uuid5(uuid.NAMESPACE_URL, f"{metadata['uid']}/{status.target}"))},
        "job": {"namespace": metadata["namespace"], "name": f"{owner}.{status.target}"},
    }


def start_event(invocation: Json, status: ActionStatus) -> Json:
    return _event(invocation, status, "START")


def tables_of(status: ActionStatus) -> tuple[str | None, list[TableRead], list[TableWrite]]:
    """Return an action's lake, and the last version of each table that it or its items read and wrote."""
    used = [it.tables for it in (status, *(status.items or [])) if it.tables]
    reads = {table.name: table for it in used for table in it.read}
    writes = {table.name: table for it in used for table in it.wrote}
    return next((it.lake for it in used if it.lake), None), list(reads.values()), list(writes.values())


def end_event(
    invocation: Json, status: ActionStatus, lake: str, columns: Columns, sources: Mapping[str, Sources]
) -> Json:
    event, namespace = _event(invocation, status, ENDINGS[status.state]), f"headrace://{lake}"
    _, reads, writes = tables_of(status)

    def dataset(table: TableRead) -> Json:
        facets = (
            {"version": _facet("DatasetVersionDatasetFacet", datasetVersion=table.version)}
            if table.version
            else {}
        )
        if fields := [{"name": name, "type": type_} for name, type_ in columns.get(table.name, [])]:
            facets["schema"] = _facet("SchemaDatasetFacet", fields=fields)
        return {"namespace": namespace, "name": table.name, "facets": facets}

    event["inputs"], event["outputs"] = list(map(dataset, reads)), list(map(dataset, writes))
    if uri := invocation["spec"].get("file", {}).get("uri"):
        scheme, _, bucket, key = uri.split("/", 3)
        event["inputs"] += [{"namespace": f"{scheme}//{bucket}", "name": key}] * bool(writes)
    for write, output in zip(writes, event["outputs"], strict=True):
        if write.added is not None:
            output["outputFacets"] = {
                "outputStatistics": _facet("OutputStatisticsOutputDatasetFacet", rowCount=write.added)
            }
        fields = {
            column: {
                "inputFields": [{"namespace": namespace, "name": table, "field": it} for table, it in behind]
            }
            for column, behind in sources.get(write.name, {}).items()
            if behind
        }
        output["facets"] |= (
            {"columnLineage": _facet("ColumnLineageDatasetFacet", fields=fields)} if fields else {}
        )
    if status.failure_reason:
        event["run"]["facets"] = {
            "errorMessage": _facet(
                "ErrorMessageRunFacet", message=status.failure_reason, programmingLanguage="unknown"
            )
        }
    return event
