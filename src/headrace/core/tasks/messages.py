"""Builds the notifications that a finished run or an alert sends."""

from headrace.api.base import Json
from headrace.api.meta import PIPELINE_LABEL, TASK_LABEL
from headrace.api.notifications import NotificationsConfig
from headrace.api.problems import Invalid, parse
from headrace.api.scalars import format_time
from headrace.api.task import Alert, LakeTask
from headrace.core.tasks.new_runs import workflow_of
from headrace.core.tasks.webhooks import Notice, body_for


def messages_for(invocation: Json) -> list[Json]:
    metadata, spec, status = invocation["metadata"], invocation["spec"], invocation["status"]
    try:
        config = parse(NotificationsConfig, spec.get("notificationsConfig", {}))
    except Invalid:
        return []
    if not {"SUCCEEDED": config.send_on_successful, "FAILED": config.send_on_failed}.get(status["state"]):
        return []
    labels = metadata.get("labels", {})
    facts = {
        "namespace": metadata["namespace"],
        "invocation": metadata["name"],
        "task": labels.get(TASK_LABEL),
        "pipeline": labels.get(PIPELINE_LABEL),
        "file": spec.get("file", {}).get("uri"),
        "state": status["state"],
        "message": status.get("message"),
        **status.get("invocationTiming", {}),
    }
    facts = {key: value for key, value in facts.items() if value}
    owner = facts.get("pipeline") or facts.get("task") or metadata["name"]
    subject = f"{metadata['namespace']}/{owner} {status['state'].lower()}"
    return _addressed(config, subject, facts, f"headrace query {metadata['name']} -n {metadata['namespace']}")


def alert_messages(task: LakeTask, alert: Alert) -> list[Json]:
    namespace, name = task.metadata.namespace, task.metadata.name
    facts = {"namespace": namespace, "task": name, "alert": alert.kind, "slot": format_time(alert.slot)}
    return _addressed(
        workflow_of(task).notifications_config or NotificationsConfig(),
        f"{namespace}/{name} is {alert.kind.lower()}",
        facts | {"message": alert.message},
        f"headrace why task/{name} -n {namespace}",
    )


def stale_messages(owner: Json, table: str, alert: Alert) -> list[Json]:
    """Return the messages for a stale table that a task or a pipeline writes."""
    metadata, spec = owner["metadata"], owner["spec"]
    places = (spec.get("workflow", {}), spec, spec.get("pipelineConfig", {}))
    try:
        config = parse(
            NotificationsConfig, next(filter(None, (it.get("notificationsConfig") for it in places)), {})
        )
    except Invalid:
        return []
    namespace, kind = metadata["namespace"], "task" if "triggerSpec" in spec else "pipeline"
    facts = {
        "namespace": namespace,
        kind: metadata["name"],
        "alert": alert.kind,
        "table": table,
        "message": alert.message,
    }
    messages = _addressed(
        config, f"{namespace}/{table} is stale", facts, f"headrace why table/{table} -n {namespace}"
    )
    return [it | {"ofPipeline": kind == "pipeline"} for it in messages]


def _addressed(config: NotificationsConfig, subject: str, facts: Json, command: str) -> list[Json]:
    """Return one message for each recipient, so that a recipient that fails holds up no other."""
    notice = Notice(subject, facts, command)
    return [
        *(
            {"to": to, "subject": f"[Headrace] {subject}", "text": notice.text}
            for to in dict.fromkeys(config.notification_email_addresses)
        ),
        *(
            {"url": hook.url, "urlKey": hook.url_key, "routingKeyFrom": hook.routing_key_from, "body": body}
            for hook in config.webhooks
            if (body := body_for(hook, notice))
        ),
    ]
