"""The bodies for Teams and PagerDuty."""

import pytest

from headrace.api.notifications import Webhook
from headrace.api.problems import Invalid, parse
from headrace.api.task import Alert
from headrace.core.tasks.messages import messages_for, stale_messages

TEAMS = {"urlKey": "teams", "format": "TEAMS"}
PAGER = {"url": "https://events.pagerduty.com/v2/enqueue", "format": "PAGERDUTY", "routingKeyFrom": "pager"}


def bodies(hook, state="FAILED", message="no rows", name="run", **owner):
    labels = {f"headrace.dev/{kind}": it for kind, it in owner.items()}
    run = {
        "metadata": {"namespace": "etl", "name": name, "labels": labels},
        "spec": {"notificationsConfig": {"webhooks": [hook], "sendOnSuccessful": True}},
        "status": {"state": state, "message": message},
    }
    return [it["body"] for it in messages_for(run)]


def test_a_teams_card_holds_users_text_only_where_markdown_is_not_read():
    (body,) = bodies(TEAMS, message=(text := "[pay here](https://example.com) <at>all</at>"), task="daily")
    (attachment,) = body["attachments"]
    assert (body["type"], attachment["contentType"]) == ("message", "application/vnd.microsoft.card.adaptive")
    blocks = attachment["content"]["body"]
    assert {(it["type"], run["type"]) for it in blocks for run in it["inlines"]} == {
        ("RichTextBlock", "TextRun")
    }
    lines = ["".join(run["text"] for run in it["inlines"]) for it in blocks]
    assert [lines[0], *lines[-2:]] == ["etl/daily failed", f"message: {text}", "headrace query run -n etl"]


def test_a_tasks_failures_share_an_incident_which_its_success_resolves():
    first, second = (bodies(PAGER, name=it, task="daily")[0] for it in ("daily-1", "daily-2"))
    assert first["event_action"] == "trigger"
    assert {key: first["payload"][key] for key in ("summary", "source", "severity")} == {
        "summary": "etl/daily failed: no rows",
        "source": "etl/task/daily",
        "severity": "error",
    }
    assert first["dedup_key"] == second["dedup_key"] != bodies(PAGER, pipeline="daily")[0]["dedup_key"]
    resolved = {"event_action": "resolve", "dedup_key": first["dedup_key"]}
    assert bodies(PAGER, "SUCCEEDED", task="daily") == [resolved]


def test_one_files_success_neither_pages_nor_resolves():
    assert bodies(PAGER, "SUCCEEDED", pipeline="plates") == []


def test_each_stale_table_is_a_warning_of_its_own():
    spec = {"triggerSpec": {}, "notificationsConfig": {"webhooks": [PAGER]}}
    owner = {"metadata": {"namespace": "etl", "name": "daily"}, "spec": spec}
    alert = Alert.model_construct(kind="STALE", message="it is two days old")
    events = [stale_messages(owner, table, alert)[0]["body"] for table in ("shop.a", "shop.b")]
    assert {it["payload"]["severity"] for it in events} == {"warning"}
    assert len({it["dedup_key"] for it in (*events, *bodies(PAGER, task="daily"))}) == 3


def test_long_names_and_messages_fit_pager_dutys_limits():
    first, second = (bodies(PAGER, message="x\n" * 2000, name="n" * 252 + it)[0] for it in "ab")
    assert len(first["payload"]["summary"]) <= 1024
    assert len(first["dedup_key"]) <= 255
    assert first["dedup_key"] != second["dedup_key"]


@pytest.mark.parametrize("hook", [PAGER | {"routingKeyFrom": None}, TEAMS | {"routingKeyFrom": "pager"}])
def test_a_routing_key_goes_with_pager_duty_alone(hook):
    with pytest.raises(Invalid, match="routingKeyFrom"):
        parse(Webhook, hook)
