"""The notifications that a finished run sends."""

import html

from headrace.api.base import Json
from headrace.api.meta import PIPELINE_LABEL, TASK_LABEL
from headrace.api.notifications import NotificationsConfig
from headrace.api.problems import Invalid, parse


def messages_for(invocation: Json) -> list[Json]:
    """One for each recipient, so that a bad one holds up no other."""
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
    lines = [f"{key}: {value}" for key, value in facts.items()]
    text = "\n".join([*lines, "", f"headrace query {metadata['name']} -n {metadata['namespace']}"])
    slack = {"text": html.escape(f"{subject}\n{text}", quote=False), "mrkdwn": False}
    return [
        *(
            {"to": to, "subject": f"[Headrace] {subject}", "text": text}
            for to in dict.fromkeys(config.notification_email_addresses)
        ),
        *(
            {"url": hook.url, "urlKey": hook.url_key, "body": slack if hook.format == "SLACK" else facts}
            for hook in config.webhooks
        ),
    ]
