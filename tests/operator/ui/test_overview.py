"""The overview: what it leads with, what it finds, and what it says when it does not know."""

import re

import pytest
from playwright.sync_api import expect

from tests.support.browser import assert_accessible
from tests.support.manifests import invocation, table, task
from tests.support.processes import free_port
from tests.support.waiting import eventually

pytestmark = pytest.mark.slow

RUNS = "workflowinvocations"
YEARLY = {"schedule": "@yearly"}


def urgent(page):
    return page.locator(".card", has=page.get_by_role("heading", name="Needs attention"))


def names_in(card):
    return card.get_by_role("rowheader").get_by_role("link")


def tile(page, label):
    return page.locator(".tile", has_text=label).locator("b")


def fail(api, kubelet, name):
    api.create(invocation(name=name))
    kubelet.end(kubelet.next_pod(), 1)
    api.ended(name)


def cancel_retry(api, kubelet, name):
    retry = api.headrace("retry", name).stdout.strip()
    kubelet.next_pod(bind=False)
    api.headrace("cancel", retry)


def test_a_failure_outlasts_a_namesakes_retry_a_cancelled_retry_and_later_slots(api, kubelet, visitor):
    fail(api, kubelet, "reused")
    retry = api.headrace("retry", "reused").stdout.strip()
    kubelet.end(kubelet.next_pod())
    api.ended(retry)
    api.delete(RUNS, "reused")
    fail(api, kubelet, "reused")
    fail(api, kubelet, "lone")
    cancel_retry(api, kubelet, "lone")

    api.create(task(trigger=YEARLY | {"historyLimit": 0}, args={"year": "${job_date}"}))
    api.headrace("backfill", "job", "--from=2020-01-01", "--to=2020-01-01")
    kubelet.end(kubelet.next_pod(), 1)
    eventually(lambda: not api.list(RUNS, "headrace.dev/task=job"))
    cancel_retry(api, kubelet, "job")
    api.headrace("backfill", "job", "--from=2021-01-01", "--to=2021-01-01")
    kubelet.end(kubelet.next_pod())
    eventually(lambda: not api.list(RUNS, "headrace.dev/task=job"))

    page = visitor.visit()
    expect(tile(page, "Running")).to_have_text("0")
    expect(names_in(urgent(page))).to_have_text(["job", "lone", "reused"])
    expect(urgent(page)).to_contain_text("1 slot failed")
    assert_accessible(page)
    api.headrace("backfill", "job", "--from=2020-01-01", "--to=2021-01-01", "--reprocess=failed")
    kubelet.end(kubelet.next_pod())
    expect(names_in(urgent(page))).to_have_text(["lone", "reused"])


def test_enter_opens_the_task_or_the_run_that_has_the_name(api, kubelet, through_command):
    api.create(task("sales-eu", trigger=YEARLY, displayName="Übersicht"))
    api.create(task("sales", trigger=YEARLY | {"historyLimit": 0}))
    pruned = api.headrace("run", "sales").stdout.strip()
    kubelet.end(kubelet.next_pod())
    eventually(lambda: not api.list(RUNS))
    live, visitor = api.headrace("run", "sales").stdout.strip(), through_command()
    for text, name in (("sales", "sales"), ("ÜBERS", "sales-eu"), (pruned, pruned), (live[-10:], live)):
        page = visitor.visit(show="failing")
        page.get_by_role("searchbox", name="Search").fill(text)
        page.keyboard.press("Enter")
        expect(page.get_by_role("heading", level=1)).to_have_text(name)


def test_a_stale_table_leads_and_any_table_is_found(site, visitor):
    old = {"type": "TABLE", "query": "SELECT DATE '2020-01-01' AS seen"}
    actions = [table("s.old", sql=old, freshness="26h", freshnessColumn="seen"), table("s.größe", sql=old)]
    site.api.create(task(trigger=YEARLY, workflow={"actions": actions}))
    site.api.headrace("run", "job", "--wait", "--no-logs")
    page = visitor.visit()
    expect(urgent(page)).to_contain_text("s.old is stale: its latest seen is 2020-01-01")
    expect(tile(page, "Stale tables")).to_have_text("1")
    target = f"#/{site.api.namespace}/tables/s.old?connection=headrace-sql"
    expect(names_in(urgent(page))).to_have_attribute("href", target)
    assert_accessible(page)
    page.get_by_role("searchbox", name="Search").fill("S.GRÖßE")
    page.keyboard.press("Enter")
    expect(page).to_have_url(re.compile(r"/tables/s\.gr%C3%B6%C3%9Fe\?connection=headrace-sql$"))


def test_a_page_that_is_slow_or_fails_shows_no_zero(api, kubelet, visitor):
    fail(api, kubelet, "run")
    api.create(task(trigger=YEARLY))
    page, held = visitor.visit("tasks/absent"), []
    page.route(data := re.compile(r"/api/.*/(overview|tasks/job)"), lambda route: held.append(route))
    visitor.visit("tasks/job")
    expect(page.get_by_role("main")).to_have_text("Loading…")
    visitor.visit()
    expect(page.locator(".tile b")).to_have_text(["…"] * 5)
    expect(page.get_by_role("status")).to_have_text("Loading…")
    assert_accessible(page)
    held[-1].abort()
    expect(page.locator(".tile b")).to_have_text(["?"] * 5)
    expect(page.get_by_role("alert")).to_contain_text(f"Nothing can be shown in {api.namespace}")
    expect(page.get_by_role("main")).not_to_contain_text("Nothing here yet")
    page.unroute(data)
    expect(tile(page, "Failing")).to_have_text("1")


def test_while_the_store_is_down_the_pages_work_and_say_what_they_lack(api, kubelet, operator, visitor):
    fail(api, kubelet, "run")
    api.create(task(trigger=YEARLY))
    with operator.configured(store=f"postgresql://nobody@127.0.0.1:{free_port()}/none"):
        page = visitor.visit()
        expect(page.get_by_role("status")).to_contain_text(
            "Tables, pruned runs and their failures are not shown"
        )
        expect(page.locator(".tile b")).to_have_text(["1+", "?", "0", "0", "1"])
        expect(names_in(urgent(page))).to_have_text(["run"])
        visitor.visit("tasks/job")
        expect(page.get_by_role("status")).to_contain_text("The store is unavailable")
        expect(page.get_by_role("main")).not_to_contain_text("No runs yet")
