"""A run's page."""

import json
import re

import pytest
from playwright.sync_api import expect

from tests.operator.kubelet import now
from tests.operator.worker import Worker
from tests.support.browser import assert_accessible
from tests.support.manifests import action, config_map, invocation, table
from tests.support.waiting import eventually

pytestmark = pytest.mark.slow

RUNS = "workflowinvocations"
WORKERS = {"mode": "WORKERS", "workers": 1}  # they send their logs, which no kubelet serves here
LONG = 2**63 - 25  # a double has no such value


def panel(page):
    return page.get_by_role("region", name="Action", exact=True)


def open_tab(page, name):
    page.get_by_role("navigation", name="Details").get_by_role("link", name=name).click()
    expect(page.locator(".tabs [aria-current=true]")).to_have_text(name)
    return page.locator(".tab")


def test_an_action_shows_its_tables_its_usage_and_the_rows_that_failed_its_check(
    api, site, visitor, signed_in
):
    rows = f"FROM (VALUES ({LONG}, 0.0004::DOUBLE, 'a  b'), (2, 1, NULL)) AS v(id, n, name)"
    checks = {"notNull": ["name"], "conditions": ["n >= 1"]}
    site.run(
        table("raw.t", sql={"type": "TABLE", "query": rows}),
        table("clean.t", sql={"type": "TABLE", "query": "FROM raw.t"}),
        table("gold.t", sql={"type": "TABLE", "query": "FROM clean.t", "checks": checks}),
        table("report", "gold.t"),
        name="run",
        state="FAILED",
        execution=WORKERS,
        podTemplate={"resources": {"requests": {"memory": "1Gi", "cpu": "200m"}}},
    )
    page = visitor.visit("invocations/run")
    expect(page.locator(".box .name")).to_have_text(["raw.t", "clean.t", "gold.t", "report"])
    groups = page.locator(".rows")
    expect(groups.get_by_role("heading")).to_have_text(
        ["notNull name fails for 1 row", "condition n >= 1 fails for 1 row"]
    )
    assert groups.get_by_role("cell").all_text_contents() == ["2", "1.0", "NULL", str(LONG), "0.0004", "a  b"]
    assert_accessible(page)

    visitor.visit("invocations/run", action="clean.t")
    expect(panel(page).get_by_role("heading")).to_have_text(["clean.t"])
    tables = open_tab(page, "Tables")
    expect(tables.get_by_role("row").filter(has_text="clean.t")).to_contain_text("2 rows added")
    address = f"#/{api.namespace}/tables/raw.t?connection=headrace-sql"
    expect(tables.get_by_role("link", name="raw.t")).to_have_attribute("href", address)
    assert_accessible(page)
    expect(open_tab(page, "Usage")).to_contain_text(
        re.compile(r"Peak memory\d+Mi.*1Gi requested.*Processor time.*0.2 CPU requested")
    )
    assert_accessible(page)

    viewer = signed_in(api.holding("headrace-viewer")).visit("invocations/run", tab="rows")
    expect(viewer.locator(".tab")).to_contain_text("For those who may read logs")
    job = api.ended()["actions"][2]["jobId"]
    token = viewer.evaluate("sessionStorage.getItem('headrace-token')")
    url = f"{visitor.root}api/namespaces/{api.namespace}/logs/{job}/rows"
    assert viewer.request.get(url, headers={"Authorization": f"Bearer {token}"}).status == 403


def test_a_skipped_action_says_why(api, site, visitor):
    copy = table("raw.t", sql={"type": "TABLE", "query": "SELECT 1 AS n"})
    site.run(copy, name="first", skipUnchanged=True)
    broken = table("raw.bad", sql={"type": "TABLE", "query": "FROM raw.absent"})
    others = [action("maybe", **{"if": "$( 1 > 2 )"}), action("off", disabled=True), table("late", "raw.bad")]
    site.run(copy, broken, *others, name="run", skipUnchanged=True, state="FAILED")
    for name, words in {
        "raw.t": "as they were at its last write, in first.",
        "maybe": "Its condition was false: $( 1 > 2 )",
        "off": "It is disabled",
        "late": "An action that it depends on failed.✕raw.bad",
    }.items():
        page = visitor.visit("invocations/run", action=name)
        expect(panel(page).locator(".notice")).to_contain_text(words)
    assert_accessible(page)


def test_a_retry_from_an_action_lists_what_will_run_before_it_is_confirmed(api, kubelet, through_command):
    api.create(invocation(table("t3"), table("t30", "t3"), table("t300", "t30"), table("t3000")))
    for name in ("t3", "t3000", "t30", "t300"):
        kubelet.end(kubelet.pod_of(name))
    api.ended()
    page = through_command().visit("invocations/run")
    page.get_by_label("Find an action").fill("T30")
    page.keyboard.press("Enter")
    expect(panel(page).get_by_role("heading")).to_have_text("t30")
    page.get_by_role("button", name="Run again from here").click()
    form = page.get_by_role("dialog")
    expect(form.locator(".plan b")).to_have_text(["t30", "t300"])
    expect(form).to_contain_text("2 actions are kept.")
    assert_accessible(page)
    assert api.names(RUNS) == ["run"]
    form.get_by_role("button", name="Retry").click()
    expect(page.get_by_role("heading", level=1)).to_contain_text("run-retry-")
    retry = api.get(RUNS, page.get_by_role("heading", level=1).inner_text())
    assert retry["spec"]["restartOf"]["from"] == ["t30"]


def test_each_item_of_a_large_fan_out_can_be_reached_and_linked_to(api, kubelet, visitor):
    each = table("each", "first", forEach=[f"v{it}" for it in range(350)], maxParallel=1)
    api.create(invocation(action("first"), each, table("last", "each")))
    page = visitor.visit("invocations/run", action="each", item=349)
    expect(panel(page)).to_contain_text("It waits for what it depends on")
    kubelet.end(kubelet.pod_of("first"))
    expect(panel(page).locator(".facts")).to_contain_text('Item 349"v349"')
    kubelet.end(kubelet.pod_of("each"), 1)

    items, reached = page.get_by_role("navigation", name="Items", exact=True).get_by_role("link"), []
    for first in range(0, 350, 100):
        page.get_by_label("Page of items").select_option(index=first // 100)
        expect(items.first).to_have_accessible_name(re.compile(f"Item {first}:"))
        reached += [int(it[1:]) for it in items.all_text_contents()]
    assert reached == list(range(350))
    assert_accessible(page)
    page.get_by_role("link", name="1 failed").click()
    expect(items).to_have_count(1)

    visitor.visit("invocations/run")
    page.get_by_role("link", name="Item 5:").click()
    assert "action=each" in page.url
    visitor.visit("invocations/run", action="each", item=350)
    expect(panel(page)).to_contain_text("each has no item 350")
    page.get_by_role("link", name="Show each").click()
    expect(items).to_have_count(100)


def test_outputs_definitions_counters_and_ranges_keep_their_digits(api, operator, kubelet, visitor):
    bounds = {"start": 2**52 - 100, "end": 2**52}
    split = action("split", script={"uri": "local:///a.py"}, parallel={"range": bounds, "workers": 0})
    api.create(invocation(action("plain", input={"id": LONG}), split))
    kubelet.end(kubelet.pod_of("plain"), message=json.dumps([0.0004, LONG]))
    worker = Worker(api, operator, token=api.holding("headrace-editor").authorization.removeprefix("Bearer "))
    counters = [
        {"nameAndKind": {"name": "small", "kind": "SUM"}, "floatingPoint": 0.0004},
        {
            "nameAndKind": {"name": "long", "kind": "SUM"},
            "integer": {"highBits": LONG >> 32, "lowBits": LONG % 2**32},
        },
    ]
    worker.report(worker.lease("300s"), counterUpdates=counters)

    page = visitor.visit("invocations/run", action="plain", tab="output")
    expect(page.locator(".tab")).to_have_text(f"[ 0.0004, {LONG} ]")
    visitor.visit("invocations/run", action="plain", tab="definition")
    expect(page.locator(".tab")).to_contain_text(f'"id": {LONG}')
    visitor.visit("invocations/run", action="split")
    page.get_by_role("link", name="Ranges and counters").click()
    extent = "{start:,} to {end:,}".format(**bounds)
    expect(page.locator(".facts", has_text=extent)).to_be_visible()
    expect(page.get_by_role("rowheader", name=extent)).to_be_visible()
    expect(page.locator(".counter")).to_have_text([f"{LONG:,}", "0.0004"])
    assert_accessible(page)


def test_during_finally_the_page_says_why_it_offers_no_cancel(api, kubelet, visitor):
    api.create(invocation(action("a"), **{"finally": [action("z")]}))
    page = visitor.visit("invocations/run")
    expect(page.get_by_role("button", name="Cancel")).to_be_visible()
    kubelet.end(kubelet.pod_of("a"))
    expect(page.get_by_text("Only its finally actions are left")).to_be_visible()
    expect(page.get_by_role("button", name="Cancel")).to_have_count(0)


def test_the_timeline_is_the_same_once_the_pods_are_gone(api, kubelet, visitor):
    api.create(invocation(action("a"), table("b", "a")))
    pod = kubelet.pod_of("a")
    created = api.until(RUNS, "run", "status.actions.0.attempt")["status"]["actions"][0]["attempt"][
        "startTime"
    ]
    eventually(lambda: now() > created)
    kubelet.run(pod)
    api.until(RUNS, "run", "status.actions.0.programStartTime")
    kubelet.end(pod)
    kubelet.wait(kubelet.pod_of("b"), "ImagePullBackOff", "no such image")
    api.until(RUNS, "run", "status.actions.1.reason")
    api.annotate(RUNS, "run", "cancel", "true")
    api.ended()

    def bars():
        page = visitor.visit("invocations/run", view="timeline")
        page.reload()
        expect(page.locator("a.lane")).to_have_count(2)
        return page.locator("a.lane .span").evaluate_all("(all) => all.map((it) => it.title)")

    before = bars()
    phases = [it.partition(":")[0] for it in before]
    assert (phases.count("Running"), "Starting" in phases) == (1, True)
    api.delete("jobs", "")
    api.delete("pods", "", gracePeriodSeconds=0)
    eventually(lambda: not api.list("pods"))
    assert bars() == before
    assert_accessible(visitor.page)


def test_a_progress_bar_is_shown_as_it_ended(api, site, visitor):
    api.create(config_map("code", {"main.py": r"def main(*_): print('10%\r20%\r100%\r\ndone')"}))
    site.run(action(script={"uri": "configmap://code/main.py"}), name="run", execution=WORKERS)
    page = visitor.visit("invocations/run")
    expect(page.get_by_label("Log", exact=True)).to_contain_text("done")
    assert page.get_by_label("Log", exact=True).text_content().startswith("100%\ndone")
