"""The client's credentials, with a real exec plugin and a small TLS server in place of the API server."""

import asyncio
import json
import shutil
import ssl
from contextlib import asynccontextmanager

import pytest
from aiohttp import web
from kubernetes.aio.config import incluster_config

from headrace.kube import login
from headrace.kube.client import ApiError, connect
from headrace.kube.resources import PODS
from headrace.pod.trust import trusting
from tests.support.certificates import certify
from tests.support.exec_plugin import Plugin
from tests.support.processes import free_port


class Site:
    """It lets in the one token, or the one certificate's name, that is `accepted`."""

    def __init__(self, folder):
        self.folder, self.port, self.plugin = folder, free_port(), Plugin(folder)
        self.accepted, self.seen, self.kubeconfig = "one", [], folder / "kubeconfig"
        certify(folder, "api", for_strict_clients=False)
        self.plugin.gives(token="one")
        self.configure()

    def configure(self, current="work", user=None, host="127.0.0.1"):
        cluster = {"server": f"https://{host}:{self.port}", "certificate-authority": "ca.crt"}
        users = {"work": user or self.plugin.user, "home": {"token": "private"}}
        config = {
            "current-context": current,
            "clusters": [{"name": "it", "cluster": cluster}],
            "users": [{"name": name, "user": it} for name, it in users.items()],
            "contexts": [{"name": it, "context": {"cluster": "it", "user": it}} for it in users],
        }
        self.kubeconfig.write_text(json.dumps(config))

    async def _answer(self, request):
        peer = request.get_extra_info("peercert")
        self.seen.append(peer["subject"][0][0][1] if peer else request.headers["Authorization"].split()[1])
        return web.json_response({"kind": "Pod"}, status=200 if self.seen[-1] == self.accepted else 401)

    @asynccontextmanager
    async def client(self):
        tls = ssl.SSLContext(ssl.PROTOCOL_TLS_SERVER)
        tls.load_cert_chain(self.folder / "tls.crt", self.folder / "tls.key")
        tls.load_verify_locations(self.folder / "ca.crt")
        tls.verify_mode = ssl.CERT_OPTIONAL
        await (runner := web.ServerRunner(web.Server(self._answer))).setup()
        for address in ("127.0.0.1", "::1"):
            await web.TCPSite(runner, address, self.port, ssl_context=tls).start()
        try:
            async with connect(str(self.kubeconfig)) as client:
                yield client
        finally:
            await runner.cleanup()

    def calls(self, meanwhile=lambda: None, at_once=1):
        """Connect, let `meanwhile` happen, and call the server. Return the credentials that it saw."""

        async def call():
            async with self.client() as client:
                meanwhile()
                await asyncio.gather(*(client.get(PODS, "default", "it") for _ in range(at_once)))

        asyncio.run(call())
        return self.seen

    def rotate(self):
        self.accepted = "two"
        self.plugin.gives(token="two")


@pytest.fixture
def site(tmp_path):
    return Site(tmp_path)


@pytest.fixture
def strict_python(monkeypatch):
    """Give any Python the defaults of 3.13."""
    create = ssl.create_default_context

    def strictly(*arguments, **options):
        context = create(*arguments, **options)
        context.verify_flags |= ssl.VERIFY_X509_STRICT
        return context

    monkeypatch.setattr(ssl, "create_default_context", strictly)


def test_a_token_that_is_still_good_runs_the_plugin_once(site):
    site.plugin.gives(token="one", expirationTimestamp="2999-01-01T00:00:00Z")
    assert (site.calls(at_once=3), site.plugin.runs) == (["one"] * 3, 1)


def test_an_expired_token_is_renewed_before_it_is_sent(site):
    site.plugin.gives(token="one", expirationTimestamp="2001-01-01T00:00:00Z")
    assert site.calls(site.rotate) == ["two"]


def test_calls_that_are_refused_together_share_one_renewal(site):
    assert (sorted(site.calls(site.rotate, at_once=5)), site.plugin.runs) == (["one"] * 5 + ["two"] * 5, 2)


def test_a_plugins_new_certificate_is_used(site):
    def issue(name):
        site.accepted, folder = name, site.folder / name
        shutil.copytree(site.folder, folder, ignore=lambda _, names: {*names} - {"ca.crt", "ca.key"})
        issued = certify(folder, name)
        site.plugin.gives(clientCertificateData=issued["tls.crt"], clientKeyData=issued["tls.key"])

    issue("one")
    assert site.calls(lambda: issue("two")) == ["one", "two"]


def test_a_token_file_is_read_again(site):
    (file := site.folder / "token").write_text("old")
    site.configure(user={"tokenFile": str(file)})
    assert site.calls(lambda: file.write_text("one")) == ["old", "one"]


def test_a_renewal_keeps_to_the_context_that_the_command_began_with(site):
    assert site.calls(lambda: (site.rotate(), site.configure("home"))) == ["one", "two"]


@pytest.mark.parametrize("mishap", ["nothing", "the plugin fails", "the kubeconfig goes", "the server moves"])
def test_with_no_better_credentials_the_refusal_is_reported(site, mishap):
    site.accepted = "none"
    mishaps = {
        "nothing": lambda: None,
        "the plugin fails": site.plugin.output.unlink,
        "the kubeconfig goes": site.kubeconfig.unlink,
        "the server moves": lambda: site.configure(user={"token": "for-another"}, host="[::1]"),
    }
    with pytest.raises(ApiError) as refusal:
        site.calls(mishaps[mishap])
    assert (refusal.value.code, site.seen) == (401, ["one", "one"])


def test_a_pod_reads_its_new_token_and_reaches_an_ipv6_api_server_without_the_proxy(site, monkeypatch):
    (token := site.folder / "token").write_text("old")
    (namespace := site.folder / "namespace").write_text("etl")
    monkeypatch.setattr(incluster_config, "SERVICE_TOKEN_FILENAME", str(token))
    monkeypatch.setattr(incluster_config, "SERVICE_CERT_FILENAME", str(site.folder / "ca.crt"))
    monkeypatch.setattr(login, "_POD_NAMESPACE", str(namespace))
    env = {"KUBERNETES_SERVICE_HOST": "::1", "KUBERNETES_SERVICE_PORT": str(site.port), "KUBECONFIG": ""}
    env |= dict.fromkeys(("HTTPS_PROXY", "https_proxy"), f"http://127.0.0.1:{free_port()}")
    for name, value in (env | {"HOME": str(site.folder), "NO_PROXY": "", "no_proxy": ""}).items():
        monkeypatch.setenv(name, value)
    site.kubeconfig = ""
    assert site.calls(lambda: token.write_text("one")) == ["old", "one"]


def test_an_api_server_may_have_an_ipv6_address(site):
    site.configure(host="[::1]")
    assert site.calls() == ["one"]


def test_an_authority_that_kubectl_accepts_is_accepted_on_a_strict_python(site, strict_python):
    async def greet(context, name="api"):
        async with site.client():
            _, writer = await asyncio.open_connection(
                "127.0.0.1", site.port, ssl=context, server_hostname=name
            )
            writer.close()

    authority = site.folder / "ca.crt"
    with pytest.raises(ssl.SSLCertVerificationError, match="key usage"):
        asyncio.run(greet(ssl.create_default_context(cafile=authority)))
    asyncio.run(greet(trusting(authority)))
    assert site.calls() == ["one"]
    for context, name in ((trusting(authority), "another"), (trusting(), "api")):
        with pytest.raises(ssl.SSLCertVerificationError):
            asyncio.run(greet(context, name))
