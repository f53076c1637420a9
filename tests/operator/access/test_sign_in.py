"""Single sign-on: oauth2-proxy in front of an operator with TLS and PostgreSQL, with the manual's options."""

import os
import re
import secrets
from contextlib import ExitStack, contextmanager

import pytest
import requests
from playwright.sync_api import expect

from headrace.dev.tools import tool
from tests.support.browser import chromium, new_context
from tests.support.certificates import certify
from tests.support.control_plane import operator_token
from tests.support.identity_provider import CLIENT, identity_provider
from tests.support.manifests import REPOSITORY, invocation
from tests.support.operator import Operator
from tests.support.processes import free_port, listening, running
from tests.support.waiting import eventually

pytestmark = pytest.mark.slow
OPTIONS = re.findall(r"^(--\S+)", (REPOSITORY / "docs/sign-in.md").read_text(), re.MULTILINE)


class Site:
    def __init__(self, folder, provider, operator):
        self.folder, self.provider, self.operator = folder, provider, operator

    @contextmanager
    def proxy(self, *more):
        """Give the proxy's address. Of the manual's options, only those that name a place are changed."""
        url, log = f"https://127.0.0.1:{(port := free_port())}", self.folder / "proxy.log"
        places = {
            "--oidc-issuer-url": self.provider.url,
            "--upstream": self.operator.url,
            "--redirect-url": f"{url}/oauth2/callback",
            "--https-address": f"127.0.0.1:{port}",
            "--tls-cert-file": self.folder / "tls.crt",
            "--tls-key-file": self.folder / "tls.key",
        }
        options = dict(it.partition("=")[::2] for it in OPTIONS)
        assert places.keys() <= options.keys()
        argv = [f"{key}={value}" if value else key for key, value in (options | places).items()]
        env = os.environ | {"SSL_CERT_FILE": str(self.folder / "ca.crt")}
        env |= {f"OAUTH2_PROXY_{it}_SECRET": secrets.token_hex(16) for it in ("CLIENT", "COOKIE")}
        with running([tool("oauth2-proxy"), *argv, "--http-address=", *more], log, env=env):
            eventually(lambda: listening(port), describe=log.read_text)
            yield url

    def session(self):
        session = requests.Session()
        session.trust_env, session.verify = False, str(self.folder / "ca.crt")
        return session

    def signed_in(self, url):
        session = self.session()
        assert session.get(url).url == f"{url}/ui/"
        return session


@pytest.fixture(scope="module")
def shared_site(admin, operator, control_plane, postgres, tmp_path_factory):
    certify(folder := tmp_path_factory.mktemp("sign-in"), "headrace.headrace-system.svc")
    with identity_provider(folder) as provider, operator.down(), ExitStack() as stack:
        oidc = {"issuer-url": provider.url, "client-id": CLIENT, "ca-file": folder / "ca.crt"}
        oidc |= {"username-claim": "email", "groups-claim": "groups"}
        stack.callback(control_plane.restart_api_server)
        control_plane.restart_api_server(*(f"--oidc-{key}={value}" for key, value in oidc.items()))
        eventually(lambda: admin.kubectl("auth", "whoami", "--token", provider.token(), expect=None).stdout)
        store, token = postgres.new_database(), operator_token(admin)
        own = Operator(folder / "operator", control_plane, token, store, tlsFolder=str(folder))
        own.url, own.authority = own.url.replace("http", "https"), str(folder / "ca.crt")
        stack.callback(own.kill)
        yield Site(folder, provider, own.start())


@pytest.fixture
def site(shared_site, api):
    """A run is under way. The group `editors` may change it, and `viewers` may look."""
    for role in ("editor", "viewer"):
        api.kubectl("create", "rolebinding", role, f"--clusterrole=headrace-{role}", f"--group={role}s")
    api.create(invocation())
    api.until("workflowinvocations", "run", "status.state", "RUNNING")
    shared_site.provider.groups = ["editors"]
    return shared_site


def is_cancelled(api):
    return "headrace.dev/cancel" in api.get("workflowinvocations", "run")["metadata"].get("annotations", {})


def test_a_person_signs_in_with_no_token_cancels_a_run_and_signs_in_again(site, api):
    with site.proxy() as url, chromium() as browser:
        page = (context := new_context(browser, ignore_https_errors=True)).new_page()
        page.goto(f"{url}/ui/#/{api.namespace}/invocations/run")
        expect(page.locator(".user")).to_have_text("ada@example.com")
        context.clear_cookies()
        page.get_by_role("button", name="Sign in again").click()
        page.get_by_role("button", name="Cancel", exact=True).click()
        page.get_by_role("button", name="Cancel the run").click()
        eventually(lambda: is_cancelled(api))
        page.goto(f"{site.operator.url}/ui/")
        expect(page.get_by_label("Token")).to_be_visible()


@pytest.mark.parametrize("options", [(), ("--pass-authorization-header=false", "--pass-access-token")])
def test_each_person_has_the_rights_of_their_groups(site, api, options):
    with site.proxy(*options) as url:
        run, found = f"{url}/ui/api/namespaces/{api.namespace}/invocations/run", {}
        for group in ("strangers", "viewers", "editors"):
            site.provider.groups = [group]
            session = site.signed_in(url)
            replies = session.get(run), session.post(f"{run}/cancel", json={})
            found[group] = *(it.status_code for it in replies), is_cancelled(api)
    assert found == {
        "strangers": (403, 403, False),
        "viewers": (200, 403, False),
        "editors": (200, 200, True),
    }


def test_a_person_in_many_groups_reads_the_history_from_postgresql(site, api, kubelet):
    kubelet.end(kubelet.next_pod())
    api.until("workflowinvocations", "run", "status.archived")
    api.delete("workflowinvocations", "run")
    site.provider.groups = ["viewers", *(secrets.token_hex(18) for _ in range(200))]
    with site.proxy() as url:
        reply = site.signed_in(url).get(f"{url}/v1/namespaces/{api.namespace}/invocations/run")
    assert len(reply.request.headers["Cookie"]) > 8190  # aiohttp's own limit
    assert reply.json()["status"]["state"] == "SUCCEEDED"


def test_a_page_of_another_site_cannot_use_a_persons_session(site, api):
    with site.proxy() as url:
        cancel = f"{url}/ui/api/namespaces/{api.namespace}/invocations/run/cancel"
        headers = {"Origin": "https://wiki.example.com", "Content-Type": "text/plain"}
        assert site.signed_in(url).post(cancel, "{}", headers=headers).status_code == 403
    assert not is_cancelled(api)


def test_the_server_believes_only_what_the_api_server_confirms(site, api):
    def status(token):
        headers = {"X-Forwarded-Email": site.provider.user, "X-Forwarded-Groups": "editors"}
        route = f"{site.operator.url}/v1/namespaces/{api.namespace}/invocations"
        return site.session().get(route, headers=headers | {"X-Forwarded-Access-Token": token}).status_code

    bad = ["", site.provider.token(exp=1), site.provider.token(aud="wiki"), site.provider.token()[:-9]]
    assert [*map(status, bad), status(site.provider.token())] == [401] * 4 + [200]
