"""The pages as a company serves them: from PostgreSQL, below a path prefix, behind a proxy that ends TLS."""

import re
from contextlib import ExitStack

import pytest
from playwright.sync_api import expect

from tests.support.browser import assert_accessible
from tests.support.certificates import certify
from tests.support.control_plane import operator_token
from tests.support.ingress import ingress
from tests.support.manifests import table, task
from tests.support.operator import Operator
from tests.support.waiting import eventually

pytestmark = pytest.mark.slow
SERVICE = "headrace.headrace-system.svc"


@pytest.fixture
def url(admin, operator, control_plane, postgres, tmp_path_factory):
    certify(folder := tmp_path_factory.mktemp("ingress"), SERVICE)
    store, token = postgres.new_database(), operator_token(admin)
    with operator.down(), ExitStack() as stack:
        own = Operator(folder / "operator", control_plane, token, store, tlsFolder=str(folder))
        own.url, own.authority = own.url.replace("http", "https"), str(folder / "ca.crt")
        stack.callback(own.kill)
        yield stack.enter_context(ingress(folder, own.start().url, SERVICE, "/data/headrace"))
    assert "Traceback" not in own.log.read_text()


def test_a_task_is_run_and_its_history_and_table_are_read_below_a_prefix(api, url, site, tabs):
    orders = table("shop.orders", sql={"type": "TABLE", "query": "SELECT * FROM range(3) AS t(id)"})
    trigger = {"schedule": "0 0 1 1 *", "historyLimit": 0}
    api.create(task("nightly", trigger=trigger, workflow={"actions": [orders]}))
    page, strays = tabs(ignore_https_errors=True), []
    page.on("request", lambda it: it.url.startswith(url) or strays.append(it.url))
    page.goto(url)
    expect(page).to_have_url(f"{url}/ui/")
    expect(page.get_by_label("Token")).to_be_visible()
    assert_accessible(page)
    page.get_by_label("Token").fill(api.holding("cluster-admin").authorization.removeprefix("Bearer "))
    page.keyboard.press("Enter")

    page.get_by_role("link", name="nightly", exact=True).click()
    page.get_by_role("button", name="Run now").click()
    page.get_by_role("dialog").get_by_role("button", name="Run", exact=True).click()
    expect(page.get_by_role("heading", level=1)).to_contain_text("nightly-run-")
    assert api.latest_ended("nightly", 120)["state"] == "SUCCEEDED"
    eventually(lambda: not api.list("workflowinvocations", "headrace.dev/task=nightly"))
    page.reload()  # the run is now in the store alone
    expect(page.locator("main .badge").first).to_contain_text("Succeeded")

    page.goto(f"{url}/ui/#/{api.namespace}/tables")
    expect(page.get_by_role("row", name=re.compile("shop.orders"))).to_contain_text("3")
    page.get_by_role("link", name="shop.orders", exact=True).click()
    expect(page.get_by_role("link", name=re.compile("nightly-run-")).first).to_be_visible()
    page.goto(f"{url}/ui/#/{api.namespace}/lineage?table=shop.orders")
    expect(page.locator(".graph")).to_contain_text("orders")
    page.goto(f"{url}/ui/#/?q=nightly-run")
    expect(page.locator("main")).to_contain_text("nightly-run-")
    assert site.lake.rows("SELECT count(*) FROM shop.orders") == [(3,)]
    assert not strays
