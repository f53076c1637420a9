"""The operator behind a proxy, on IPv6 and as an assigned user, and what `doctor` says of it."""

import pytest
import requests

from tests.operator.invocations.test_notifications import mail_server
from tests.operator.test_commands import checks
from tests.support.manifests import config_map, invocation
from tests.support.processes import free_port
from tests.support.waiting import eventually
from tests.support.web_proxy import web_proxy

pytestmark = pytest.mark.slow


def test_it_runs_as_a_user_with_no_name_and_no_home(api, kubelet, operator, monkeypatch):
    user = ("unshare", "--user", "--map-user=1000680000", "--map-group=0")
    with operator.down(), monkeypatch.context() as patch:
        patch.setattr(operator, "wrapper", (*user, "env", "-uUSER", "-uLOGNAME", "-uUSERNAME", "HOME=/"))
        try:
            operator.start()
            api.create(invocation())
            kubelet.end(kubelet.next_pod())
            assert api.ended()["state"] == "SUCCEEDED"
        finally:
            operator.kill()


def test_it_serves_both_families_and_calls_an_ipv6_webhook(api, kubelet, operator, monkeypatch):
    with operator.configured(address="::", allowedHosts=["::1"]):
        assert requests.get(f"http://127.0.0.1:{operator.port}/readyz").ok
        monkeypatch.setenv("HEADRACE_URL", url := f"http://[::1]:{operator.port}")
        assert checks(api)["server"].startswith("ok")
        # Its own server stands in for the webhook. The refusal shows that the request arrived.
        api.create(invocation(notificationsConfig={"webhooks": [{"url": f"{url}/healthz"}]}))
        kubelet.end(kubelet.next_pod(), 1)
        eventually(lambda: "a webhook: HTTP 405" in str(api.list("events")))


def test_webhooks_go_through_the_proxy(api, kubelet, operator, hook, tmp_path, monkeypatch):
    with web_proxy(tmp_path) as proxy, monkeypatch.context() as patch:
        patch.setattr(operator, "wrapper", ("env", f"http_proxy={proxy.url}", "no_proxy=.svc"))
        with operator.configured():
            hooks = [{"url": f"http://127.0.0.1:{hook.server_port}/it"}]
            api.create(invocation(notificationsConfig={"webhooks": hooks}))
            kubelet.end(kubelet.next_pod(), 1)
            eventually(lambda: len(hook.posts.get("/it", [])) == 2)
            assert checks(api)["proxy"].startswith("ok: The operator reaches the proxy 127.0.0.1")
            patch.undo()
        assert proxy.ports == {hook.server_port}


def test_doctor_names_a_dead_proxy_a_wrong_mail_setting_and_a_missing_bundle(api, operator, monkeypatch):
    smtp = {"host": "127.0.0.1", "port": (port := free_port())}
    volume = {"name": "ca", "configMap": {"name": "company", "items": [{"key": "ca.crt", "path": "ca"}]}}
    run = {"defaults": {"podTemplate": {"volumes": [volume]}}}
    with mail_server(port) as received, monkeypatch.context() as patch:
        patch.setattr(operator, "wrapper", ("env", f"http_proxy=http://me:secret@127.0.0.1:{free_port()}"))
        with operator.configured(smtp=smtp, run=run):
            patch.undo()
            found = checks(api, expect=1)
        assert found["proxy"].startswith("problem: The operator cannot reach the proxy 127.0.0.1")
        assert "secret" not in found["proxy"]
        assert "Check smtp.tls" in found["mail"]
        assert f"the ConfigMap company in every pod, and {api.namespace} has none" in found["mounts"]
        api.create(config_map("company", {"ca.crt": "…"}))
        with operator.configured(smtp=smtp | {"tls": "NONE"}, run=run):
            found = checks(api)
        assert [found[it].partition(":")[0] for it in ("proxy", "mail", "mounts")] == ["ok"] * 3
    assert not received
    assert requests.get(f"{operator.url}/v1/namespaces/{api.namespace}/checks").status_code == 401
