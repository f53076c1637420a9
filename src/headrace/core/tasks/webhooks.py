"""Builds the bodies that other services' webhooks take. Users' text stays plain text in each of them."""

import hashlib
import html
from dataclasses import dataclass

from headrace.api.base import Json
from headrace.api.notifications import Webhook
from headrace.core.reporting import clip

# PagerDuty's limits, in characters.
_LONGEST_SUMMARY = 1024
_LONGEST_KEY = 255


@dataclass(frozen=True)
class Notice:
    subject: str
    facts: Json
    command: str  # it tells more

    @property
    def text(self) -> str:
        return "\n".join([*(f"{key}: {value}" for key, value in self.facts.items()), "", self.command])


def body_for(hook: Webhook, notice: Notice) -> Json | None:
    """Return the body to post, or None if this kind of webhook has no use for the notice."""
    match hook.format:
        case "JSON":
            return notice.facts
        case "SLACK":
            return {"text": html.escape(f"{notice.subject}\n{notice.text}", quote=False), "mrkdwn": False}
        case "TEAMS":
            return _teams(notice)
        case "PAGERDUTY":
            return _pager_duty(notice)


def _teams(notice: Notice) -> Json:
    """Return an Adaptive Card. It has only TextRuns, because a TextBlock or a FactSet would read Markdown."""

    def run(text: str, **style: str) -> Json:
        return {"type": "TextRun", "text": text, **style}

    colour = {"SUCCEEDED": "Good", "FAILED": "Attention"}.get(notice.facts.get("state", ""), "Warning")
    lines = [
        [run(notice.subject, weight="Bolder", size="Medium", color=colour)],
        *([run(f"{key}: ", weight="Bolder"), run(str(value))] for key, value in notice.facts.items()),
        [run(notice.command, fontType="Monospace")],
    ]
    body = [{"type": "RichTextBlock", "spacing": "Small", "inlines": it} for it in lines]
    card = {"type": "AdaptiveCard", "version": "1.4", "body": body}
    return {
        "type": "message",
        "attachments": [{"contentType": "application/vnd.microsoft.card.adaptive", "content": card}],
    }


def _pager_duty(notice: Notice) -> Json | None:
    """Return an event of the Events API v2, without the routing key, which is added as it is sent.

    The failures of one task or pipeline share an incident, so a thousand bad files page once. A task's
    success resolves it. A pipeline's does not, since one file's success says nothing of another file.
    """
    facts = notice.facts
    kind = next(it for it in ("pipeline", "task", "invocation") if it in facts)
    source = f"{facts['namespace']}/{kind}/{facts[kind]}"
    key = "/".join(filter(None, ["headrace", source, facts.get("alert"), facts.get("table")]))
    if len(key.encode()) > _LONGEST_KEY:
        key = f"headrace/{hashlib.sha256(key.encode()).hexdigest()}"
    if facts.get("state") == "SUCCEEDED":
        return {"event_action": "resolve", "dedup_key": key} if kind == "task" else None
    summary = " ".join(": ".join(filter(None, [notice.subject, facts.get("message")])).split())
    payload = {
        "summary": clip(summary, _LONGEST_SUMMARY),
        "source": source,
        "severity": "warning" if "alert" in facts else "error",
        "custom_details": facts | {"command": notice.command},
    }
    return {"event_action": "trigger", "dedup_key": key, "client": "Headrace", "payload": payload}
