"""E-mail through a real SMTP server, and webhooks."""

import email
import email.policy
from contextlib import contextmanager

import pytest
import requests
from aiosmtpd.controller import Controller

from tests.support.api import Refused
from tests.support.manifests import invocation, task
from tests.support.processes import free_port
from tests.support.waiting import eventually


@contextmanager
def mail_server(port):
    received = []

    class Handler:
        async def handle_DATA(self, server, session, envelope):
            received.append(email.message_from_bytes(envelope.content, policy=email.policy.default))
            return "250 OK"

    server = Controller(Handler(), hostname="127.0.0.1", port=port)
    server.start()
    try:
        yield received
    finally:
        server.stop()


def not_sent(api):
    return [it["message"] for it in api.list("events") if it["reason"] == "NotSent"]


@pytest.mark.slow
def test_a_dead_mail_server_delays_no_run_and_the_mail_comes_later_once(api, kubelet, operator):
    smtp = {"host": "127.0.0.1", "port": (port := free_port()), "tls": "NONE"}
    config = {"notificationEmailAddresses": ["team@example.com"]}
    with operator.configured(smtp=smtp):
        for name, code, more in (("bad", 1, {}), ("quiet", 0, {}), ("good", 0, {"sendOnSuccessful": True})):
            api.create(task(name, notificationsConfig=config | more, trigger={"historyLimit": 0}))
            kubelet.end(kubelet.next_pod(), code, message="Bcc: é@example.com" if code else "")
            api.latest_ended(name)
        eventually(lambda: not api.list("workflowinvocations") and len(not_sent(api)) == 2)
    with mail_server(port) as received, operator.configured(smtp=smtp):
        eventually(lambda: len(received) >= 2)
    bad, good = sorted(received, key=lambda mail: mail["Subject"])
    assert [bad["Subject"], good["Subject"]] == [
        f"[Headrace] {api.namespace}/{it}" for it in ("bad failed", "good succeeded")
    ]
    assert (bad["To"], bad["Bcc"]) == ("team@example.com", None)
    assert "message: Bcc: é@example.com (exit code 1)" in bad.get_content()


def test_webhooks_are_retried_and_go_only_to_allowed_hosts(api, kubelet, operator, hook):
    url = f"http://127.0.0.1:{hook.server_port}"
    api.create(
        {
            "kind": "Secret",
            "metadata": {"name": "headrace-notifications"},
            "stringData": {"slack": f"{url}/hidden"},
        }
    )
    hooks = [
        {"url": f"{url}/plain"},
        {"urlKey": "slack", "format": "SLACK"},
        {"url": f"http://localhost:{hook.server_port}/other"},
    ]
    api.create(invocation(notificationsConfig={"webhooks": hooks}))
    kubelet.end(kubelet.next_pod(), 1, message="<!channel>")
    eventually(lambda: [len(hook.posts.get(it, [])) for it in ("/plain", "/hidden")] == [2, 2])
    assert {"invocation": "run", "state": "FAILED"}.items() <= hook.posts["/plain"][1].items()
    assert "&lt;!channel&gt;" in hook.posts["/hidden"][1]["text"]
    eventually(lambda: any("may not call localhost" in it for it in not_sent(api)))
    assert "/other" not in hook.posts
    assert "hidden" not in operator.log.read_text() + str(api.list("events"))


def test_an_odd_address_holds_up_no_other(api, kubelet, operator):
    smtp = {"host": "127.0.0.1", "port": (port := free_port()), "tls": "NONE"}
    addresses = ["a@.", ".@..", "=?utf-8?q?=0A?=@x", "team@example.com"]
    with mail_server(port) as received, operator.configured(smtp=smtp):
        api.create(invocation(notificationsConfig={"notificationEmailAddresses": addresses}))
        kubelet.end(kubelet.next_pod(), 1)
        eventually(lambda: "team@example.com" in [mail["To"] for mail in received] and not_sent(api))
        assert requests.get(f"{operator.url}/readyz").ok


@pytest.mark.slow
def test_teams_gets_its_signed_url_as_written_and_pager_duty_its_key(api, kubelet, hook):
    url, signed = f"http://127.0.0.1:{hook.server_port}", "/invoke?sp=%2Ftriggers%2Fmanual%2Frun&sig=a-b_c"
    keys = {"teams": url + signed, "pager": "R0UT1NG\n"}
    api.create({"kind": "Secret", "metadata": {"name": "headrace-notifications"}, "stringData": keys})
    pager = {"url": f"{url}/v2/enqueue", "format": "PAGERDUTY"}
    with pytest.raises(Refused, match="needs routingKeyFrom"):
        api.create(invocation(notificationsConfig={"webhooks": [pager]}))
    hooks = [{"urlKey": "teams", "format": "TEAMS"}, pager | {"routingKeyFrom": "pager"}]
    api.create(invocation(notificationsConfig={"webhooks": hooks}))
    kubelet.end(kubelet.next_pod(), 1)
    eventually(lambda: hook.posts.keys() == {signed, "/v2/enqueue"}, describe=lambda: hook.posts)
    assert hook.posts[signed][0]["attachments"][0]["content"]["type"] == "AdaptiveCard"
    assert {"routing_key": "R0UT1NG", "event_action": "trigger"}.items() <= hook.posts["/v2/enqueue"][
        0
    ].items()
