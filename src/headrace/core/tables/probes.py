"""Builds the invocation with which Headrace asks a catalog about its tables."""

import json
from collections.abc import Iterable
from dataclasses import dataclass, field

from headrace.api.base import API_VERSION, Json
from headrace.api.meta import PROBE_LABEL, SHARD_LABEL
from headrace.api.table_reports import Probed
from headrace.api.tables import MAX_PROBED, ProbedTable
from headrace.api.workflow import Action, Workflow
from headrace.core.programs.resolve import layered
from headrace.core.tables.index import TableState

_TIMEOUT = "30m"


@dataclass(frozen=True)
class Place:
    """Where a probe runs, and as whom. Questions for one place share a probe."""

    namespace: str
    connection: str
    pod: str  # JSON: the account, the pod's template and its network

    @classmethod
    def of(cls, namespace: str, connection: str, workflow: Workflow, action: Action | None) -> "Place":
        """A probe gets what lets the action reach the lake, but neither its image nor its resources."""
        templates, software = [workflow.pod_template], [workflow.infrastructure_spec]
        if action:
            templates.append(action.pod_template)
            software += [action.infrastructure_spec, action.program.infrastructure_spec]
        fields = {
            "serviceAccount": (action and action.service_account) or workflow.service_account,
            "podTemplate": {
                key: it for key, it in layered(*templates).to_json().items() if key != "resources"
            },
            "infrastructureSpec": {
                key: it for key, it in layered(*software).to_json().items() if key == "vpcNetwork"
            },
        }
        return cls(
            namespace, connection, json.dumps({key: it for key, it in fields.items() if it}, sort_keys=True)
        )


@dataclass(frozen=True)
class Answer:
    lake: str | None = None
    tables: dict[str, Probed] = field(default_factory=dict)
    problem: str | None = None  # why the probe failed


class Waiting(Exception):
    """A probe has not answered yet. The message says what it is doing."""


def merged(questions: Iterable[ProbedTable]) -> list[ProbedTable]:
    found: dict[str, ProbedTable] = {}
    for it in questions:
        known = found.get(it.name, it)
        since, appends = (
            sorted({*known.since, *it.since})[:1000],
            sorted({*known.appends, *it.appends})[:1000],
        )
        partitions, column = known.partitions or it.partitions, it.freshness_column or known.freshness_column
        found[it.name] = ProbedTable(
            name=it.name, partitions=partitions, freshness_column=column, since=since, appends=appends
        )
    return list(found.values())[:MAX_PROBED]


def invocation_for(place: Place, name: str, tables: list[ProbedTable], label: str, shard: str) -> Json:
    listed = [it.model_dump(by_alias=True, exclude_defaults=True) for it in tables]
    action = {"target": {"name": "probe"}, "probe": {"connection": place.connection, "tables": listed}}
    labels = {PROBE_LABEL: label} | ({SHARD_LABEL: shard} if shard else {})
    return {
        "apiVersion": API_VERSION,
        "kind": "WorkflowInvocation",
        "metadata": {"namespace": place.namespace, "name": name, "labels": labels},
        "spec": json.loads(place.pod) | {"actions": [action], "timeout": _TIMEOUT},
    }


def known_of(table: TableState) -> Json:
    """Return what a probe is told of a table that the store has."""
    return {
        "known": table.version,
        "rows": table.rows,
        "freshnessColumn": table.freshness_column,
        "isPresentUnknown": table.present is None,
        "isUndescribed": table.described != table.number,
    }
