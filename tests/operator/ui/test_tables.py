"""The pages for tables. Rebuilds, restores and previews really run, on a DuckLake."""

import re
import time
from contextlib import closing
from urllib.parse import quote

import pytest
from playwright.sync_api import expect

from headrace.api.table_reports import Author, TablesReport, Write
from headrace.core.tables.builds import Ending
from headrace.core.tables.probes import Place
from headrace.store.database import Database
from headrace.store.tables import recording
from tests.operator.tables.site import by_day, copier
from tests.support.browser import assert_accessible
from tests.support.manifests import table, task
from tests.support.versions import record_write
from tests.support.waiting import dig, eventually

pytestmark = pytest.mark.slow


def card(page, title):
    return page.locator("section.card").filter(has=page.get_by_role("heading", name=title, exact=True))


def button(within, name):
    return within.get_by_role("button", name=name, exact=True)


def partition(page, name):
    return page.get_by_role("button", name=re.compile(f"^{re.escape(name)}: "))


def expect_days(page, *states):
    """Wait until the calendar has the first days of January in these states, and no others."""
    wanted = [f"2030-01-{day:02}: {it}" for day, it in enumerate(states, 1)]

    def labels():
        return page.locator(".partition").evaluate_all("all => all.map((it) => it.ariaLabel)")

    eventually(lambda: labels() == wanted, 90, lambda: str(labels()))


def lose_one_reply(page, pattern):
    """The server gets the next such request, and the page never gets its reply."""
    page.route(pattern, lambda route: (route.fetch(), route.abort()), times=1)


def named(api, prefix):
    return [it for it in api.names("workflowinvocations") if it.startswith(prefix)]


@pytest.fixture
def index(api, operator, visitor):
    """Gives a function that writes to the operator's index of tables, without a lake."""
    expect(visitor.visit("tables").get_by_text("No tables yet")).to_be_visible()
    with closing(Database(operator.store)) as database:
        yield database.transact


@pytest.fixture
def pod_logs(proxy, tmp_path, monkeypatch):
    """With no kubelet the API server has no logs, so the proxy serves those of the site's node."""
    monkeypatch.setattr(proxy, "pod_log", lambda pod: (tmp_path / pod / "log").read_bytes())


def record_partitions(connection, namespace, name, partitioning, partitions, lake="lake"):
    fields = {"version": "1", "changed": True, "everything": True, "rows": 1, "time": 1e9}
    write = Write(name=name, partitioning=partitioning, partitions=partitions, **fields)
    report = TablesReport(lake=lake, writes=[write])
    by = Author(run="run", action=name)
    recording.record(connection, Ending(Place(namespace, lake, "{}"), by, report, 0, 1, None))


def test_the_calendar_shows_each_state_and_a_range_is_rebuilt_once(site, visitor):
    def joining(factor):
        query = f"SELECT day, t.n * {factor} AS n FROM raw.t AS t JOIN raw.w USING (day)"
        checks = {"conditions": ["n > 0"], "notNull": ["day"]}
        action = by_day("clean.sums", f"{query} WHERE day = CAST($day AS DATE)", sql={"checks": checks})
        trigger = {"tables": [{"name": "raw.t"}, {"name": "raw.w"}], "eachPartition": True}
        trigger |= {"onDefinitionChange": "KEEP"}
        return task("sums", trigger=trigger, args={"day": "${partition}"}, workflow={"actions": [action]})

    site.write((1, 1), (2, 2), (3, 3), (4, -4), (5, 5))
    site.write((1, 0), (2, 0), (3, 0), (4, 0), name="raw.w")
    site.api.create(joining(1))
    site.settled("sums", runs=4, seconds=180)
    page = visitor.visit("tables", show="failed")
    expect(page.locator("tbody tr")).to_have_text([re.compile(r"clean\.sums.*3.*sums.*1 failed.*1 waiting")])
    page.get_by_role("link", name="clean.sums").click()
    expect_days(page, "Fresh", "Fresh", "Fresh", "Failed", "Waiting")
    expect(card(page, "Checks").get_by_role("listitem")).to_have_text(
        [
            re.compile("FailedCondition n > 0Fails for 1 row, in .*, for 2030-01-04"),
            re.compile("PassedNot null day"),
        ]
    )
    expect(card(page, "Columns").locator("tbody tr")).to_have_text(["dayDATE", "nINTEGER"])
    expect(
        card(page, "Rows over time").get_by_role("img", name=re.compile("1 row .* to 3 rows"))
    ).to_be_visible()
    partition(page, "2030-01-05").click()
    expect(page.locator(".chosen")).to_contain_text("It waits for raw.w")
    partition(page, "2030-01-04").click()
    expect(page.locator(".chosen")).to_contain_text(re.compile("Last run: sums-20300104.*n > 0 fails"))
    assert_accessible(page)

    site.api.patch("laketasks", "sums", {"spec": joining(10)["spec"]})
    expect_days(page, "Outdated", "Outdated", "Outdated", "Failed", "Waiting")
    partition(page, "2030-01-02").press("Enter")
    page.keyboard.press("ArrowRight")
    page.keyboard.press("Shift+Enter")
    expect(page.locator(".chosen")).to_have_text("2030-01-02 to 2030-01-03")
    button(page, "Rebuild").click()
    dialog = page.get_by_role("dialog")
    expect(dialog).to_contain_text("2030-01-02 to 2030-01-03")
    lose_one_reply(page, "**/backfill")
    button(dialog, "Run 2 partitions").click()
    expect(dialog).to_contain_text("does not answer")
    button(dialog, "Run 2 partitions").dblclick()
    expect(page.get_by_role("button", name=re.compile(": Being rebuilt"))).to_be_visible()
    expect_days(page, "Outdated", "Fresh", "Fresh", "Failed", "Waiting")
    expect(card(page, "Partitions")).to_contain_text("2 of 2 partitions rebuilt")
    assert site.rows("clean.sums") == [(1, 1), (2, 20), (3, 30)]
    assert site.runs("sums") == [1, 2, 3, 4, 2, 3]

    site.api.patch("laketasks", "sums", {"spec": {"triggerSpec": {"disabled": True}}})
    expect(card(page, "Partitions")).to_contain_text("The task is disabled")
    button(page, "Rebuild the failed").click()
    expect(dialog).to_contain_text("sums is disabled")


def test_a_restore_says_what_it_will_do_and_happens_once(site, through_command):
    good = dig(site.write((1, 1)), "actions.0.tables.wrote.0.version")
    site.write((1, 7))
    site.api.create(copier())
    site.settled(runs=1)
    page = through_command().visit("tables/raw.t")
    button(page, f"Restore version {good}").click()
    dialog = page.get_by_role("dialog")
    expect(dialog).to_contain_text("from 1 row to 1 row. That undoes 1 later version,")
    expect(dialog).to_contain_text("The change triggers copy.")
    assert_accessible(page)

    site.covered("copy", site.write((2, 2)))
    button(dialog, "Restore").click()
    expect(dialog).to_contain_text("has been written since")
    expect(dialog).to_contain_text("from 2 rows to 1 row. That undoes 2 later versions,")
    assert not named(site.api, "rollback-")

    lose_one_reply(page, "**/table/restore")
    button(dialog, "Restore").click()
    expect(dialog).to_contain_text("does not answer")
    site.api.ended(*named(site.api, "rollback-"), 90)
    button(dialog, "Restore").dblclick()
    expect(page.get_by_text("Restored", exact=True)).to_be_visible()
    site.settled(runs=4)
    assert site.rows("raw.t") == site.rows("clean.copy") == [(1, 1)]
    (run,) = named(site.api, "rollback-")
    expect(card(page, "Versions").locator("tbody tr").first).to_contain_text(re.compile(f"Current.*{run}"))


@pytest.mark.usefixtures("pod_logs")
def test_a_preview_keeps_digits_and_tells_null_from_text_for_those_who_may_query(site, visitor, signed_in):
    name = 'zürich "1" 50%/$x'
    query = (
        "SELECT 9007199254740993 AS big, 0.00040::DECIMAL(6, 5) AS small, NULL::VARCHAR AS missing,"
        " '' AS blank, 'NULL' AS word, '<b>x</b>' AS markup, [1.50, NULL] AS nested FROM range(101)"
    )
    site.run(table("step", sql={"type": "TABLE", "query": query}, table={"schema": "odd", "name": name}))
    page = visitor.visit("tables", q="ZÜRICH")
    page.get_by_role("link", name=f"odd.{name}").click()
    button(page, "Preview rows").click()
    lose_one_reply(page, "**/previews")
    button(page, "Run the query").click()
    expect(page.get_by_role("dialog")).to_contain_text("does not answer")
    button(page, "Run the query").dblclick()
    expect(card(page, "Preview")).to_contain_text("The first 100 rows", timeout=90_000)
    row = card(page, "Preview").locator("tbody tr").first
    expect(row.locator("td")).to_have_text(
        ["9007199254740993", "0.00040", "NULL", "empty text", "NULL", "<b>x</b>", "[1.50, null]"]
    )
    expect(row.locator("td:nth-child(3) .nothing, td:nth-child(4) .nothing")).to_have_count(2)
    expect(row.locator(".nothing")).to_have_count(2)
    assert_accessible(page)
    eventually(lambda: not named(site.api, "sql-"))

    button(page, "Preview rows").click()
    page.get_by_label("Service account").fill("nobody")
    button(page, "Run the query").click()
    expect(card(page, "Preview")).to_contain_text("nobody")
    button(page, "Close the preview").click()
    expect(card(page, "Preview")).to_have_count(0)
    eventually(lambda: page.wait_for_timeout(0) or not named(site.api, "sql-"))

    viewer = site.api.holding("headrace-viewer")
    other = signed_in(viewer)
    with other.page.expect_response("**/rights"):
        page = other.visit(f"tables/{quote(f'odd.{name}', safe='')}")
    expect(card(page, "Versions")).to_contain_text("Current")
    expect(page.locator("main").get_by_role("button")).to_have_count(0)
    body = {"id": "1", "table": "odd.t", "connection": "headrace-sql"}
    for path, more in (("previews", {}), ("table/restore", {"version": "1"})):
        url = f"{other.root}api/namespaces/{site.api.namespace}/{path}"
        assert (
            page.request.post(url, data=body | more, headers={"Authorization": viewer.authorization}).status
            == 403
        )


def test_the_checks_of_a_task_that_has_never_passed_them_show_as_failed(site, visitor):
    site.write((1, 1), name="clean.copy")
    site.write((2, -2))
    site.api.create(copier(sql={"checks": {"conditions": ["n > 0"]}}))
    page = visitor.visit("tables/clean.copy")
    expect_days(page, "Written", "Failed")
    expect(card(page, "Checks")).to_contain_text("FailedCondition n > 0Fails for 1 row")


def test_a_stale_table_is_marked_with_its_reason(site, visitor):
    sql = {"type": "TABLE", "query": "SELECT DATE '2020-01-02' AS day"}
    old, new = (table(f"s.{it}", sql=sql, freshness="24h") for it in ("old", "new"))
    found = table("s.found", sql={"type": "ASSERTION", "query": "FROM s.old", "warnOnly": True})
    site.run(old | {"freshnessColumn": "day"}, new, found)
    page = visitor.visit("tables")
    expect(page.locator("tbody tr")).to_have_text(
        [re.compile(r"s\.new.*Fresh"), re.compile(r"s\.old.*Stale")]
    )
    assert_accessible(page)
    page.get_by_role("link", name="Stale 1").click()
    page.get_by_role("link", name="s.old").click()
    expect(page.get_by_text("its latest day is 2020-01-02")).to_be_visible()
    expect(card(page, "Checks")).to_contain_text("WarnedAssertion s.foundFinds 1 row")


def test_one_of_2000_tables_is_found_without_another_request(api, visitor, index):
    def fill(connection):
        for number in range(2000):
            record_write(connection, f"s.t{number}", 1, namespace=api.namespace)

    index(fill)
    page = visitor.page
    with page.expect_response("**/tables") as reply:
        page.reload()
    expect(page.get_by_text("1 to 100 of 2,000")).to_be_visible()
    assert reply.value.request.timing["responseEnd"] < 5000
    page.get_by_role("link", name="Next").click()
    expect(page.get_by_text("101 to 200 of 2,000")).to_be_visible()
    page.route("**/tables", lambda route: route.abort())
    page.keyboard.press("/")
    page.keyboard.type("t19")
    expect(page.get_by_role("heading", name="111 tables")).to_be_visible()
    page.keyboard.press("Enter")
    expect(page.get_by_role("heading", level=1)).to_have_text("s.t19")


FORMS = {
    "day": (["2020-01-01..2029-12-28", "null"], "2029-12-28", 362, "3,651 written"),
    "hour(at)": (["2030-01-30T05:00:00Z..2030-02-03T07:00:00Z"], "2030-02-03T07:00:00Z", 56, "99 written"),
    "month(at)": (["2028-11-01", "2030-02-01"], "2028-11-01", 2, "2 written"),
    "region": (["", "<b>north</b>", "=a..b", "Zürich/1"], "a..b", 4, "4 written"),
    "n": (["1..5000"], "200", 200, "5,000 written"),
}


def test_ten_years_of_days_and_every_other_kind_of_partition_have_a_form(api, visitor, index):
    for number, (by, (partitions, one, shown, total)) in enumerate(FORMS.items()):
        index(record_partitions, api.namespace, f"s.t{number}", by, partitions)
        began, page = time.monotonic(), visitor.visit(f"tables/s.t{number}")
        partition(page, one).click()
        assert time.monotonic() - began < 10
        expect(page.locator(".partition")).to_have_count(shown)
        expect(page.locator(".totals")).to_contain_text(total)
        expect(button(page, "Rebuild")).to_have_count(0)
        assert_accessible(page)
    page.get_by_label("Page of partitions").select_option(label="4801 – 5000")
    expect(partition(page, "5000")).to_be_visible()
    visitor.visit("tables/s.t0").get_by_role("link", name="2024", exact=True).click()
    partition(page, "2024-02-29").press("ArrowDown")
    expect(partition(page, "2024-03-29")).to_be_focused()


def test_tables_of_one_name_in_two_lakes_are_told_apart(api, visitor, index):
    for lake, day in (("one", "2030-01-01"), ("two", "2030-01-02")):
        index(record_partitions, api.namespace, "s.t", "day", [day], lake)
    page = visitor.visit("tables/s.t")
    expect(page.get_by_text("several lakes have a table s.t")).to_be_visible()
    page.get_by_role("link", name="Look for it").click()
    page.get_by_role("row").filter(has_text="two").get_by_role("link").click()
    expect(page.locator(".partition")).to_have_accessible_name("2030-01-02: Written")
    expect(page.locator("main").get_by_role("link", name="Lineage")).to_have_attribute(
        "href", f"#/{api.namespace}/lineage?table=s.t&connection=two"
    )
    expect(visitor.visit("tables/s.100%").get_by_text("no run has used a table s.100%")).to_be_visible()
