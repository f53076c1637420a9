"""A task's page: its backfills, its requests and its grid."""

import re

import pytest
from playwright.sync_api import expect

from tests.operator.tables.site import copier
from tests.support.browser import assert_accessible
from tests.support.manifests import task
from tests.support.waiting import dig, eventually

pytestmark = pytest.mark.slow

RUNS = "workflowinvocations"
NIGHTLY = {"schedule": "CRON_TZ=America/Denver 0 20 * 12 *"}


def nightly(api, trigger=None, **options):
    api.create(task(trigger=NIGHTLY | (trigger or {}), args={"day": "${job_date}"}, **options))
    api.until("laketasks", "job", "status.observedGeneration")


def ask_backfill(page, first, last):
    page.get_by_role("button", name="Backfill").click()
    page.get_by_label("From").fill(first)
    page.get_by_label("To", exact=True).fill(last)
    return page.get_by_role("dialog")


def card(page, title):
    return page.locator(".card", has=page.get_by_role("heading", name=title, exact=True))


def days_run(api):
    return sorted(it["spec"]["args"]["day"] for it in api.list(RUNS))


def lose_next_reply(page, path):
    def lose(route):
        route.fetch()
        route.abort()

    page.route(f"**/{path}", lose, times=1)


@pytest.mark.parametrize("zone", ["Asia/Tokyo", "Pacific/Honolulu"])
def test_a_backfill_lists_its_slots_in_the_tasks_zone_and_runs_just_those(api, through_command, zone):
    nightly(api)
    page = through_command(timezone_id=zone).visit("tasks/job")
    dialog = ask_backfill(page, "2020-12-07", "2020-12-01")
    expect(dialog).to_contain_text("must not be before from")
    page.get_by_label("From").fill("2020-12-01")
    page.get_by_label("To", exact=True).fill("2020-12-07")
    page.get_by_label("Runs at once").fill("7")
    expect(dialog.get_by_role("listitem")).to_have_text(
        [re.compile(f" {it} Dec 2020, 20:00$") for it in range(1, 8)]
    )
    expect(dialog).to_contain_text("In the task's zone, America/Denver")
    assert_accessible(page)
    page.get_by_role("button", name="Run 7 slots").click()
    expect(card(page, "Backfill")).to_contain_text(
        "From1 Dec 2020, 20:00To7 Dec 2020, 20:00ZoneAmerica/Denver"
    )
    eventually(lambda: days_run(api) == [f"2020-12-0{it}" for it in range(1, 8)])


def test_a_backfill_of_slots_from_before_an_edit_of_the_schedule_is_refused(api, visitor):
    nightly(api)
    dialog = ask_backfill(visitor.visit("tasks/job"), "2020-12-01", "2020-12-02")
    expect(dialog).to_contain_text("2 of 2 slots will run")
    api.patch("laketasks", "job", {"spec": {"triggerSpec": {"schedule": "0 * * 12 *"}}})
    dialog.get_by_role("button", name="Run 2 slots").click()
    expect(dialog).to_contain_text("schedule has changed since its slots were listed")
    expect(dialog.get_by_role("button", name="Run 48 slots")).to_be_visible()
    assert api.list(RUNS) == []


@pytest.mark.parametrize(
    ("options", "reason"),
    [
        ({"execution": {"serviceAccount": "absent"}}, "job is stalled: spec.executionSpec.serviceAccount"),
        ({"trigger": {"disabled": True}}, "job is disabled"),
    ],
)
def test_a_backfill_that_would_run_nothing_gives_the_reason(api, visitor, options, reason):
    nightly(api, **options)
    dialog = ask_backfill(page := visitor.visit("tasks/job"), "2020-12-01", "2020-12-07")
    expect(dialog.get_by_role("alert")).to_contain_text(f"Nothing would run{reason}")
    expect(dialog.get_by_role("button")).to_have_text(["Close"])
    reply = page.request.post(
        f"{visitor.root}api/namespaces/{api.namespace}/tasks/job/backfill",
        data={"from": "2020-12-01", "to": "2020-12-07"},
        headers={"Authorization": api.holding("cluster-admin").authorization},
    )
    assert (reply.status, reason in reply.json()["error"]["message"]) == (409, True)


def test_a_backfill_that_is_stopped_has_not_failed(api, kubelet, visitor):
    nightly(api)
    api.headrace("backfill", "job", "--from=2020-12-01", "--to=2020-12-07")
    pod = kubelet.run(kubelet.next_pod())
    page = visitor.visit("tasks/job")
    page.get_by_role("button", name="Stop", exact=True).click()
    page.get_by_role("button", name="Stop it").click()
    expect(card(page, "Backfill").locator(".badge")).to_contain_text("Stopping")
    kubelet.obey_stop(pod)
    expect(card(page, "Backfill").locator(".badge")).to_contain_text("Stopped")
    expect(card(page, "Backfill")).to_contain_text("Succeeded0Stopped1Not started6")
    expect(page.get_by_role("main")).not_to_contain_text(re.compile("Fail"))
    expect(visitor.visit().get_by_role("link", name="0 Failing")).to_be_visible()


def test_run_and_backfill_pressed_again_after_a_lost_reply_ask_once(api, visitor):
    nightly(api)
    page = visitor.visit("tasks/job")
    for reloads in (False, True):
        lose_next_reply(page, "tasks/job/run")
        page.get_by_role("button", name="Run now").click()
        page.get_by_role("button", name="Run", exact=True).click()
        expect(page.get_by_role("dialog")).to_contain_text("the server does not answer")
        if reloads:
            page.reload()
            page.get_by_role("button", name="Run now").click()
        page.get_by_role("button", name="Run", exact=True).click()
        expect(page.get_by_role("heading", level=1)).to_contain_text("job-run-")
        assert len(api.list(RUNS)) == 1 + reloads
        visitor.visit("tasks/job")

    lose_next_reply(page, "tasks/job/backfill")
    dialog = ask_backfill(page, "2020-12-01", "2020-12-01")
    dialog.get_by_role("button", name="Run 1 slot").click()
    expect(dialog).to_contain_text("the server does not answer")
    dialog.get_by_role("button", name="Run 1 slot").click()
    expect(dialog).to_have_count(0)
    handled = dig(api.get("laketasks", "job"), "status.handledRunRequests")
    assert [it.startswith("backfill:") for it in handled] == [False, False, True]


def test_the_grid_is_in_time_order_and_a_failed_slot_is_mended_from_the_page(api, kubelet, visitor):
    nightly(api)
    for day, code in (("2021-12-05", 0), ("2020-12-09", 1), ("2021-12-01", 0)):
        api.headrace("backfill", "job", f"--from={day}", f"--to={day}")
        kubelet.end(kubelet.next_pod(), code)
        api.until("laketasks", "job", "status.backfill.state", "DONE")
    page = visitor.visit("tasks/job")
    expect(page.locator("a.bar")).to_have_count(3)
    titles = [it.get_attribute("title").partition(",")[0] for it in page.locator("a.bar").all()]
    assert titles == ["9 Dec 2020", "1 Dec 2021", "5 Dec 2021"]
    expect(page.get_by_role("alert")).to_contain_text("1 slot failed9 Dec 2020, 20:00 (America/Denver)")
    assert_accessible(page)
    page.get_by_role("button", name="Run again").click()
    expect(page.get_by_role("dialog").get_by_role("listitem")).to_have_text(
        [re.compile("9 Dec 2020.*was failed")]
    )
    page.get_by_role("button", name="Run 1 slot").click()
    kubelet.end(kubelet.next_pod())
    expect(page.locator(".heading .badge")).to_contain_text("Active")


def test_run_backfill_and_stop_are_offered_only_to_those_who_may(api, signed_in):
    nightly(api)
    api.headrace("backfill", "job", "--from=2020-12-01", "--to=2020-12-07")
    for role, buttons in (("headrace-editor", ["Backfill", "Run now", "Stop"]), ("headrace-viewer", [])):
        visitor = signed_in(api.holding(role))
        with visitor.page.expect_response("**/rights/job"):
            page = visitor.visit("tasks/job")
        expect(card(page, "Backfill")).to_be_visible()
        expect(page.get_by_role("main").get_by_role("button")).to_have_text(buttons)


def test_an_on_change_task_shows_its_tables_and_what_it_waits_for_and_rebuilds_a_range(site, visitor):
    site.write((1, 1), (2, 2), (3, 3))
    site.api.create(copier(tables=[{"name": "raw.t"}, {"name": "raw.w", "window": "7d"}]))
    page = visitor.visit("tasks/copy")
    expect(page.get_by_role("main")).to_contain_text("The table raw.w does not exist yet")
    site.write((1, 1), (2, 2), name="raw.w")
    site.settled(runs=2)
    expect(card(page, "Tables that it follows")).to_contain_text("It lacks 1 partition: 2030-01-03")
    expect(card(page, "Partitions")).to_contain_text("It waits for raw.w")
    expect(page.get_by_role("link", name="raw.t")).to_have_attribute(
        "href", re.compile(r"tables/raw.t\?connection=")
    )
    expect(page.get_by_role("main")).not_to_contain_text(re.compile("On demand|Next slots"))
    assert_accessible(page)
    planned = site.api.headrace("backfill", "copy", "--partitions=2030-01-02..2030-01-09", "--dry-run")
    assert planned.stdout.split() == ["2030-01-02"]

    page.get_by_role("button", name="Backfill").click()
    page.get_by_label("First partition").fill("2031-01-01")
    expect(page.get_by_role("dialog")).to_contain_text("no partition in 2031-01-01")
    page.get_by_label("First partition").fill("2030-01-01")
    page.get_by_role("button", name="Run 1 partition").click()
    expect(card(page, "Backfill")).to_contain_text("Partitions1Succeeded1", timeout=90_000)
    titles = [it.get_attribute("title")[:10] for it in page.locator("a.bar").all()]
    assert titles == ["2030-01-01", "2030-01-01", "2030-01-02"]
    page.get_by_role("button", name="Run now").click()
    page.get_by_role("dialog").get_by_label("Partition").fill("2030-01-02")
    page.get_by_role("button", name="Run", exact=True).click()
    expect(page.get_by_role("heading", level=1)).to_contain_text("copy-run-")
    assert site.runs() == [1, 2, 1, 2]
