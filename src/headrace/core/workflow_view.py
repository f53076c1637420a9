"""A run as TetraScience's workflow object."""

import json

from headrace.api.base import Json
from headrace.api.workflow import RetryBehavior
from headrace.core.memory import mebibytes

_STATUSES = {"RUNNING": "in-progress", "CANCELING": "in-progress", "SUCCEEDED": "completed"}
_RETRY_BEHAVIORS = {RetryBehavior.OOM_ONLY: "oom_only", RetryBehavior.NEVER: "off"}


def workflow_view(invocation: Json, queried: list[Json]) -> Json:
    """`queried` are its actions, as `:query` gives them."""
    metadata, spec, status = invocation["metadata"], invocation["spec"], invocation.get("status", {})
    run, definitions = spec.get("file", {}), {it["target"]["name"]: it for it in spec.get("actions", [])}
    tasks, superseded = [], []
    for action in queried:
        fields = json.loads(action["internalMetadata"]) | action
        definition = definitions.get(action["target"]["name"], {})
        earlier = fields.get("supersededAttempts", [])
        for attempt in earlier:
            ended = attempt | {"state": "FAILED", "failureReason": attempt["message"]}
            superseded.append(_task(metadata, definition, fields | {"output": None} | ended))
        tasks.append(_task(metadata, definition, fields))
    state, events = status.get("state", "PENDING"), _events(status)
    last = next((it["output"] for it in reversed(tasks) if it["status"] == "completed"), None)
    steps = [{"slug": it["slug"], "script": it["script"], "functionSlug": it["functionSlug"]} for it in tasks]
    return {
        "id": metadata["uid"],
        "orgSlug": metadata["namespace"],
        "pipelineId": next((it["uid"] for it in metadata.get("ownerReferences", [])), None),
        "masterScriptNamespace": metadata["namespace"],
        "masterScriptSlug": run.get("protocolSlug"),
        "masterScriptVersion": run.get("protocolVersion"),
        "protocolSlug": run.get("protocolSlug"),
        "protocolVersion": run.get("protocolVersion"),
        "protocol": {
            "protocolSchema": "v3",
            "name": run.get("protocolName"),
            "description": run.get("protocolDescription"),
            "steps": steps,
            "config": list(run.get("config", {})),
        },
        "pipelineConfig": run.get("config", {})
        | {"notificationsConfig": spec.get("notificationsConfig", {}), "pipelineName": run.get("pipeline")},
        "inputFile": run.get("inputFile"),
        "tasks": tasks,
        "supersededTasks": superseded,
        "status": _status(state),
        "events": events[1:] if len(events) > 1 else events,
        "createdAt": metadata["creationTimestamp"],
        "lastUpdatedAt": events[-1]["at"] if events else metadata["creationTimestamp"],
        "restarted": status.get("restarted", False),
        "masterScriptLogs": [],
        "retryBehavior": _RETRY_BEHAVIORS.get(spec.get("retry", {}).get("behavior")),
        "orchestratorId": None,
        "output": last
        if state == "SUCCEEDED"
        else _error(status.get("message"))
        if state == "FAILED"
        else None,
    }


def _task(invocation: Json, definition: Json, fields: Json) -> Json:
    script, events, job = definition.get("script"), _events(fields), fields.get("jobId")
    succeeded = {"type": "success", "result": fields.get("output")}
    if "outputUri" in fields:
        succeeded["resultUri"] = fields["outputUri"]
    return {
        "slug": fields["target"]["name"],
        "input": fields.get("input"),
        "retry": fields.get("retryCount", 0),
        "events": events,
        "output": {"SUCCEEDED": succeeded, "FAILED": _error(fields.get("failureReason"))}.get(
            fields["state"]
        ),
        "script": script
        and {**script, "language": "python", "docker": {"image": fields.get("resolved", {}).get("image")}},
        "status": _status(fields["state"]),
        "taskId": job,
        "options": {},
        "createdAt": events[0]["at"] if events else None,
        "containerId": job,
        "functionSlug": script and script.get("function", "main").rpartition(".")[2],
        "lastUpdatedAt": events[-1]["at"] if events else None,
        "taskMemoryInMB": mebibytes(fields["memory"]) if "memory" in fields else None,
        "cloudWatchUrl": job and f"/v1/namespaces/{invocation['namespace']}/jobs/{job}/log",
    }


def _events(fields: Json) -> list[Json]:
    timing = fields.get("invocationTiming", {})
    moments = (
        ("startTime", "pending"),
        ("startTime", "in-progress"),
        ("endTime", _status(fields.get("state", ""))),
    )
    return [{"at": timing[key], "status": word} for key, word in moments if key in timing]


def _status(state: str) -> str:
    return _STATUSES.get(state, state.lower())


def _error(message: str | None) -> Json:
    return {"type": "error", "result": {"message": message}}
