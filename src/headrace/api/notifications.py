"""Whom to tell when a run ends."""

from typing import Annotated, Literal

from pydantic import Field, StringConstraints

from headrace.api.base import Model, Rule, exactly_one
from headrace.api.scalars import EMAIL, WEB_URL, Flag, Line


class Webhook(Model):
    rules = (
        exactly_one("url", "urlKey"),
        Rule(
            "the format PAGERDUTY needs routingKeyFrom, and no other format takes it",
            "(has(self.format) && self.format == 'PAGERDUTY') == has(self.routingKeyFrom)",
            lambda it: (it.format == "PAGERDUTY") == (it.routing_key_from is not None),
            field="routingKeyFrom",
        ),
    )

    url: Annotated[str, StringConstraints(pattern=WEB_URL, max_length=2048)] | None = None
    """Where to post. The chart's `allowedHosts` must have its host."""
    url_key: Line | None = None
    """For a URL that is a credential: the key of the Secret `headrace-notifications` that holds it."""
    format: Literal["JSON", "SLACK", "TEAMS", "PAGERDUTY"] = "JSON"
    """`JSON` (the default) is the run's outcome. The others are what that service's webhook takes."""
    routing_key_from: Line | None = None
    """For `PAGERDUTY`: the key of the Secret `headrace-notifications` that holds the integration key."""


class NotificationsConfig(Model):
    send_on_successful: Flag = False
    """Tell of a run that succeeded."""
    send_on_failed: Flag = True
    """Tell of a run that failed. Default: true."""
    notification_email_addresses: list[Annotated[str, StringConstraints(pattern=EMAIL, max_length=254)]] = (
        Field([], max_length=50)
    )
    """Whom to write to, through the chart's SMTP server."""
    webhooks: list[Webhook] = Field([], max_length=10)
    """Where to post."""
