"""The web UI in Chromium, on real runs. The tests share one namespace, and each changes only its own part."""

import json
import re
import secrets
from urllib.parse import quote, urlencode

import pytest
import requests
from playwright.sync_api import expect

from headrace.dev import services, stack
from headrace.server.ui.routes import COMMANDS, VIEWS
from tests.e2e import ui_runs
from tests.e2e.conftest import Lake
from tests.e2e.ui_runs import HOSTILE
from tests.support.browser import chromium, new_context, ui_link, watched_page
from tests.support.manifests import invocation, table, task
from tests.support.waiting import dig, eventually

RUNS = "workflowinvocations"


@pytest.fixture(scope="module")
def lake(local_cluster):
    return Lake()


@pytest.fixture(scope="module")
def api(local_cluster, lake):
    api = local_cluster.new_namespace()
    api.headrace("init", "namespace")
    api.create(services.storage_secret(api.namespace))
    ui_runs.start(api, lake)
    yield api
    api.delete("namespaces", api.namespace)


@pytest.fixture(scope="module")
def server(local_cluster):
    return stack.environment()["HEADRACE_URL"]


@pytest.fixture(scope="module")
def browser(api):
    with chromium() as browser:
        yield browser


@pytest.fixture(scope="module")
def entered(api, browser):
    """A browser that has opened the link of `headrace ui`, for an administrator with a certificate."""
    with ui_link(api) as link, new_context(browser) as context:
        with watched_page(context) as page:
            page.goto(link)
            root = page.url
        yield context, root


@pytest.fixture
def page(entered):
    with watched_page(entered[0]) as page:
        yield page


@pytest.fixture
def visit(api, entered, page):
    def visit(path="", **query):
        query = query if path else query | {"namespace": api.namespace}
        page.goto(f"{entered[1]}#/{path and f'{api.namespace}/{path}'}?{urlencode(query)}")

    return visit


def first_run(api):
    """Of the task `levels`, once it has failed."""

    def probe():
        return next((it for it in api.list(RUNS) if dig(it, "spec.cause.requestId") == "first"), None)

    name = eventually(probe)["metadata"]["name"]
    api.until(RUNS, name, "status.archived", seconds=120)
    return name


def panel(page):
    return page.get_by_role("region", name="Action", exact=True)


def confirm(page, button, confirmation):
    page.get_by_role("button", name=button, exact=True).click()
    page.get_by_role("dialog").get_by_role("button", name=confirmation, exact=True).click()


def test_a_live_log_grows_until_the_run_is_cancelled(api, page, visit):
    visit("invocations/endless")
    log = page.get_by_label("Log", exact=True)
    expect(log).to_contain_text("tick 0", timeout=90_000)
    expect(log).to_contain_text(f"tick {int(log.inner_text().split()[-1]) + 2}")
    confirm(page, "Cancel", "Cancel the run")
    expect(page.locator(".heading")).to_contain_text("Cancelled")
    assert api.ended("endless")["state"] == "CANCELLED"


def test_the_cause_of_a_failure_is_on_the_overview_and_its_log_one_click_away(api, page, visit):
    name = first_run(api)
    visit(show="failing")
    expect(page.get_by_role("link", name="yearly")).to_have_count(0)
    page.get_by_role("link", name="check: ValueError: the gauge at the mill is dry").click()
    expect(page.get_by_role("heading", level=1)).to_have_text(name)
    expect(panel(page).get_by_role("heading")).to_have_text("check")
    expect(page.get_by_label("Log", exact=True)).to_contain_text("checking the gauges")
    expect(panel(page)).to_contain_text(re.compile(r"Archived · check-\w+-2"))
    page.get_by_role("link", name="Attempt 1").click()
    expect(panel(page)).to_contain_text(re.compile(r"Archived · check-\w+-1"))
    with page.expect_download() as download:
        page.get_by_role("button", name="Download").click()
    assert "the gauge at the mill is dry" in download.value.path().read_text()


def test_the_overview_is_searched_and_a_graph_walked_by_keyboard(api, page, visit):
    name = first_run(api)
    visit()
    expect(page.get_by_role("link", name="endless", exact=True)).to_be_visible()
    page.keyboard.press("/")
    page.keyboard.type("YEARL")
    expect(page.get_by_role("rowheader")).to_have_text([re.compile("^yearly")])
    page.keyboard.type("x")
    expect(page.get_by_text("Nothing matches")).to_be_visible()
    visit(f"invocations/{name}")
    page.get_by_role("listbox").focus()
    for key, action in (("ArrowLeft", "fetch"), ("ArrowRight", "check"), ("ArrowRight", "publish")):
        page.keyboard.press(key)
        expect(panel(page).get_by_role("heading")).to_have_text(action)
    page.reload()
    expect(panel(page)).to_contain_text("An action that it depends on failed.")
    expect(panel(page).get_by_role("link", name="check")).to_be_visible()


def test_the_timeline_tells_waiting_from_running_and_marks_the_critical_path(api, page, visit):
    visit(f"invocations/{first_run(api)}", view="timeline")
    expect(page.locator(".lane.critical .clipped")).to_have_text(["fetch", "check"])
    phases = page.locator(".lane", has_text="check").locator(".span")
    titles = [it.get_attribute("title").partition(":")[0] for it in phases.all()]
    assert [it for it in titles if it not in ("Waiting for its turn", "Starting")] == [
        "An attempt that failed",
        "Waiting to retry",
        "Running",
    ]


def test_a_task_shows_local_slots_and_a_grid_that_outlasts_its_runs(api, page, visit):
    first = first_run(api)
    visit("tasks/levels")
    expect(page.locator(".slots time")).to_have_text([re.compile("05:30$")] * 5)  # 02:00 in Kolkata
    page.get_by_role("button", name="Run now").click()
    page.get_by_label("Arguments").fill("gauge")
    page.get_by_role("button", name="Run", exact=True).click()
    expect(page.get_by_role("dialog")).to_contain_text('"gauge" is not KEY=VALUE')
    page.get_by_label("Arguments").fill("gauge=damp")
    page.get_by_role("button", name="Run", exact=True).click()
    expect(page.get_by_role("option", name="publish: Succeeded")).to_be_visible(timeout=90_000)
    expect(page.locator("main > .facts")).to_contain_text("gauge=damp")
    second = page.get_by_role("heading", level=1).inner_text()
    api.until(RUNS, second, "status.archived")
    api.delete(RUNS, second)
    visit("tasks/levels")
    cells = page.get_by_role("row").filter(has_text="check").get_by_role("link")
    expect(cells).to_have_text(["✕", "✓"])
    assert first in cells.first.get_attribute("href")
    cells.last.click()
    page.get_by_role("link", name="Output").click()
    expect(panel(page)).to_contain_text('"gauges": 12')
    api.delete("laketasks", "levels", propagationPolicy="Orphan")


def test_a_backfill_runs_the_slots_that_it_lists(api, page, visit):
    visit("tasks/yearly")
    expect(page.get_by_text("No runs yet")).to_be_visible()
    page.get_by_role("button", name="Backfill").click()
    page.get_by_label("From").fill("2021-01-01")
    page.get_by_label("To", exact=True).fill("2020-01-01")
    expect(page.get_by_role("dialog")).to_contain_text("must not be before from")
    page.get_by_label("To", exact=True).fill("2021-12-31")
    page.get_by_role("button", name="Run 1 slot").click()
    expect(page.get_by_role("link", name=re.compile(r"^yearly · 1 Jan.* Succeeded"))).to_be_visible()
    slots = [dig(it, "spec.cause.time") for it in api.list(RUNS, "headrace.dev/task=yearly")]
    assert slots == ["2021-01-01T00:00:00Z"]


def test_hostile_names_logs_and_notebooks_stay_inert(api, page, visit):
    api.ended("hostile", seconds=180)
    visit(q="hostile")
    page.get_by_role("link", name=f"ValueError: {HOSTILE}").click()
    expect(panel(page).get_by_role("heading")).to_have_text(HOSTILE)
    expect(page.get_by_label("Log", exact=True)).to_contain_text(HOSTILE)
    page.get_by_role("option", name="each: Succeeded").click()
    page.get_by_role("link", name="Item 1").click()
    expect(panel(page).locator(".facts")).to_contain_text("<img src=x")
    page.get_by_role("option", name="peaks: Disabled").click()
    page.get_by_role("link", name="SQL").click()
    expect(panel(page)).to_contain_text(re.compile(r"CREATE OR REPLACE VIEW.*max\(cm\)", re.DOTALL))
    page.get_by_role("option", name="report: Succeeded").click()
    page.get_by_role("link", name="Notebook").click()
    expect(page.locator(".notebook h3")).to_have_text(HOSTILE)
    expect(page.locator(".notebook")).to_contain_text("the sum is 42")
    expect(page.locator(".notebook img")).to_have_js_property("naturalWidth", 40)
    expect(page.frame_locator("iframe").locator("b")).to_have_text("bold claim")
    assert page.locator("iframe").evaluate("it => [it.sandbox.length, it.contentDocument]") == [0, None]
    expect(page.locator("main script, main img[src=x]")).to_have_count(0)
    assert page.title() == "hostile · Headrace"


def test_a_pipeline_explains_its_files_and_reprocesses_one(api, page, visit):
    api.until("pipelines", "second", "status.counts.succeeded", seconds=120)
    api.until("pipelines", "first", "status.counts.failed")
    visit("pipelines/first")
    file = page.get_by_role("region", name="File", exact=True)
    expect(file).to_contain_text("ValueError: no plate data in this file")
    confirm(page, "Reprocess this file", "Queue it")
    expect(file).to_contain_text("Times reprocessed1")
    page.get_by_role("link", name="notes.md").click()
    expect(file.get_by_role("heading", name="Why it does not match")).to_be_visible()
    expect(file).to_contain_text(re.compile(r'filePath ends with ".txt" \(the file has ".*/in/notes.md"\)'))
    page.get_by_role("link", name="good.txt", exact=True).click()
    chain = [re.compile(f"^{it}") for it in ("good.txt", "loud.txt", "louder.txt")]
    expect(page.locator(".lineage .node")).to_have_text(chain)
    page.get_by_role("button", name="Reprocess", exact=True).click()
    page.get_by_role("dialog").get_by_label("Files").select_option("all")
    page.get_by_label("Key", exact=False).last.fill("*good*")
    page.get_by_role("button", name="Preview").click()
    expect(page.get_by_role("dialog")).to_contain_text("Would queue 1 file")
    page.keyboard.press("Escape")
    file.get_by_role("link", name="second").click()
    expect(page.locator(".lineage [aria-current=true]")).to_have_text("loud.txt")
    expect(page.locator(".lineage .node")).to_have_text(chain)
    assert len(api.list(RUNS, "headrace.dev/pipeline=first")) == 3


def test_a_splittable_action_shows_its_splits_straggler_and_counters(api, page, visit):
    api.until(RUNS, "split", "status.actions.0.progress.splits", seconds=120)
    visit("invocations/split")
    page.get_by_role("link", name="Ranges and counters").click()
    expect(page.get_by_role("row").filter(has_text="Straggler")).to_contain_text("One record has held it up")
    expect(page.get_by_role("rowheader", name="0 to 150")).to_have_text("0 to 150")
    expect(page.get_by_text("Split off the range before it").first).to_be_visible()
    expect(page.get_by_role("row").filter(has_text="numbers").get_by_role("cell").last).to_have_text("300")
    api.annotate(RUNS, "split", "cancel", "true")


def test_a_large_graph_opens_around_its_failure_and_is_searched_zoomed_and_retried(api, page, visit):
    api.ended("large", seconds=120)
    visit("invocations/large")
    expect(page.get_by_role("option", selected=True)).to_have_accessible_name("mart.t641: Failed")
    expect(page.get_by_text("The nearest 24 of 642 actions")).to_be_visible()
    page.get_by_role("link", name="Whole").click()
    expect(page.locator(".specks").first).to_be_attached()
    page.get_by_role("searchbox").evaluate(  # Enter comes before the next frame
        """box => {
            box.value = "t300";
            box.dispatchEvent(new Event("input"));
            box.dispatchEvent(new KeyboardEvent("keydown", { key: "Enter" }));
        }"""
    )
    expect(page.locator(".box[aria-selected=true]")).to_contain_text("t300")
    assert page.get_by_role("option").count() < 200
    page.get_by_role("button", name="Fit").click()
    expect(page.locator(".box")).to_have_count(0)
    confirm(page, "Retry", "Retry")
    expect(page.get_by_role("heading", level=1)).to_contain_text("large-retry-")
    retry = api.get(RUNS, page.get_by_role("heading", level=1).inner_text())
    assert dig(retry, "spec.restartOf.name") == "large"


@pytest.mark.slow
def test_a_graph_of_ten_thousand_actions_opens(api, lake, page, visit):
    uri = lake.put("huge.json", json.dumps({"actions": ui_runs.layered(10_000)}))
    api.create(invocation(name="huge", graphUri=uri))
    api.ended("huge", seconds=180)
    visit("invocations/huge", scope="whole")
    expect(page.get_by_role("link", name="10,000 actions")).to_be_visible()
    expect(panel(page)).to_contain_text("the last one fails")
    expect(page.get_by_role("option", name="mart.t9999: Failed")).to_be_attached()
    page.get_by_role("searchbox").fill("t5000")
    page.keyboard.press("Enter")
    expect(page.locator(".box[aria-selected=true]")).to_contain_text("t5000")
    page.get_by_role("link", name="Timeline").click()
    expect(page.get_by_role("link", name="Show more of the other 9,900")).to_be_visible()


@pytest.mark.parametrize("kind", ["tasks", "invocations", "pipelines"])
def test_a_view_of_something_missing_says_so(page, visit, kind):
    visit(f"{kind}/absent")
    expect(page.get_by_role("alert")).to_contain_text(re.compile(r"Not foundthere is no \w+ absent"))


def test_the_page_follows_the_system_theme_until_it_is_switched(page, visit):
    page.emulate_media(color_scheme="dark")
    visit()
    expect(page.locator("body")).to_have_css("background-color", "rgb(14, 19, 24)")
    page.get_by_role("button", name="Switch between light and dark").click()
    page.reload()
    expect(page.locator("body")).to_have_css("background-color", "rgb(244, 246, 248)")


def test_on_the_server_the_page_asks_for_a_token_and_does_only_what_that_allows(api, browser, server):
    api.create(task("guarded", trigger={"schedule": "0 0 1 1 *"}))
    api.ended("hostile", seconds=180)
    # Chromium takes no authority for one context. The other tests here verify the certificate.
    with new_context(browser, ignore_https_errors=True) as context, watched_page(context) as page:

        def sign_in(token):
            page.get_by_label("Token").fill(token.removeprefix("Bearer "))
            page.keyboard.press("Enter")

        page.goto(server)
        sign_in("wrong")
        expect(page.get_by_role("alert")).to_have_text("the token is not valid")
        sign_in(api.holding("headrace-viewer").authorization)
        expect(page.get_by_role("heading", level=2)).to_have_text(["Needs attention", api.namespace])
        page.get_by_role("link", name="hostile", exact=True).click()
        panel(page).get_by_role("link", name="Log", exact=True).click()
        expect(panel(page)).to_contain_text("For those who may read logs")
        expect(page.get_by_role("button", name="Retry")).to_have_count(0)
        with page.expect_response(re.compile("/rights")):
            page.goto(f"{server}/ui/#/{api.namespace}/tasks/guarded")
        expect(page.get_by_text("No runs yet")).to_be_visible()
        expect(page.get_by_role("button", name="Run now")).to_have_count(0)
        page.get_by_role("button", name="Sign out").click()
        sign_in(api.holding("headrace-runner").authorization)
        confirm(page, "Run now", "Run")
        expect(page.get_by_role("heading", level=1)).to_contain_text("guarded-run-")


def call(server, holder, path, body=None):
    headers = {"Authorization": holder.authorization} if holder else {}
    method = "GET" if body is None else "POST"
    url = f"{server}/ui/api/namespaces{path}"
    return requests.request(method, url, headers=headers, json=body, verify=stack.SERVER_AUTHORITY)


def test_every_data_route_refuses_another_namespaces_user(api, local_cluster, server):
    other = local_cluster.new_namespace()
    other.create(invocation(table("off", disabled=True)))
    stranger, viewer = other.holding("headrace-editor"), api.holding("headrace-viewer")
    names = {"tasks": "yearly", "pipelines": "first"}
    for route, body in [*((it, None) for it in VIEWS), *((it, {}) for it in COMMANDS)]:
        filled = route.format(name=names.get(route.partition("/")[0], "hostile"), position=1, id=1)
        path = f"/{api.namespace}/{filled}"
        assert call(server, None, path, body).status_code == 401, route
        assert call(server, stranger, path, body).status_code == 403, route
        if body is None:
            needs_logs = route.startswith("logs") or route.endswith(("notebook", "output"))
            assert (call(server, viewer, path).status_code == 403) == needs_logs, route
    eventually(lambda: call(server, stranger, "").json()["namespaces"] == [other.namespace])
    assert call(server, None, "").status_code == 401
    other.delete("namespaces", other.namespace)


@pytest.mark.parametrize(
    ("path", "code", "words"),
    [
        ("overview?show=all", 400, "show must be one of"),
        ("overview?q=%00", 400, "printable"),
        ("tasks/yearly?pageToken=x", 400, "pageToken is malformed"),
        (f"tasks/{quote('A b')}", 400, "not a Kubernetes name"),
        ("invocations/hostile/layout?around=-1", 400, "around must be a whole number"),
        ("invocations/hostile/actions/4", 404, "no action at position 4"),
        ("invocations/hostile/actions/0?item=0", 404, "has no item 0"),
        ("invocations/hostile/actions/1/work", 404, "not splittable"),
        ("pipelines/first?state=odd", 400, "state must be one of"),
        ("pipelines/first/files/0", 404, "no file with the id 0"),
    ],
)
def test_bad_input_gets_a_clear_error(api, server, path, code, words):
    reply = call(server, api.with_token(api.token("headrace-viewer")), f"/{api.namespace}/{path}")
    assert (reply.status_code, words in reply.json()["error"]["message"]) == (code, True), reply.text


def test_the_link_opens_one_browser_and_no_other_page_or_host_name_gets_through(api):
    with ui_link(api, "yearly") as link:
        assert link.endswith(f"#/{api.namespace}/tasks/yearly")
        root = link.partition("/enter")[0]
        data, ours = f"{root}/ui/api/namespaces/{api.namespace}/overview", {"X-Headrace-Page": "1"}
        first, second = requests.Session(), requests.Session()
        second.get(f"{root}/enter?key={secrets.token_urlsafe(24)}")
        entry = first.get(link)
        second.get(link)
        assert "SameSite=Strict" in entry.history[0].headers["Set-Cookie"]
        assert "default-src 'none'" in entry.headers["Content-Security-Policy"]
        assert first.get(data, headers=ours).ok
        refused = [
            second.get(data, headers=ours),
            first.get(data),
            first.get(data, headers=ours | {"Origin": "http://127.0.0.1:1"}),
            first.post(f"{root}/ui/api/namespaces/{api.namespace}/tasks/yearly/run", data="{}"),
            first.get(f"{root}/ui/", headers={"Host": "rebound.example"}),
        ]
        assert [it.status_code for it in refused] == [403] * 5
