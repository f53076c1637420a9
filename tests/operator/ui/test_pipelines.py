"""A pipeline's page: its files, the panel of one version, and reprocessing."""

import re

import pytest
from playwright.sync_api import expect

from tests.operator.folder import Folder
from tests.support.aws import Aws, moto_server
from tests.support.browser import assert_accessible
from tests.support.manifests import pipeline, step
from tests.support.s3 import S3
from tests.support.waiting import eventually

pytestmark = pytest.mark.slow

INSTANT = [step(**{"if": False})]
ODD = "Übersicht [1].csv"


def panel(page):
    return page.get_by_role("region", name="File", exact=True)


def rows(page):
    return page.get_by_role("region", name="Files", exact=True).locator("tbody tr")


def button(page, name):
    return page.get_by_role("button", name=name, exact=True)


def succeeded(folder, *names):
    for name in names:
        folder.put(name)
    eventually(lambda: set(names) <= set(folder.started()))
    folder.counts(succeeded=len(set(folder.started())))


def open_reprocess(page):
    button(page, "Reprocess").dblclick()
    (dialog := page.get_by_role("dialog")).get_by_role("combobox").select_option("all")
    return dialog


def test_a_run_links_to_the_version_that_it_read(folder, kubelet, visitor, through_command):
    folder.start(pipeline(uri=folder.uri, retryBehavior="NEVER"))
    runs = []
    for number, code in enumerate((1, 0, 1)):
        folder.put(ODD, b"%d" % number)
        runs.append(folder.end_next(kubelet, code)["metadata"]["name"])
    folder.counts(replaced=1, succeeded=1, failed=1)
    for browser in (through_command(), visitor):
        page = browser.visit(f"invocations/{runs[1]}")
        page.get_by_role("link", name=folder.uri + ODD).click()
        expect(panel(page).locator("header")).to_contain_text(f"{ODD}✓Succeeded")
        expect(panel(page).get_by_role("link", name="its run")).to_have_attribute("title", runs[1])
        expect(rows(page).and_(page.locator("[aria-current=true]"))).to_contain_text("Succeeded")
    expect(button(page, "Reprocess this file")).to_have_count(0)
    visitor.visit("pipelines/plates", uri=folder.uri + ODD, run=runs[0])
    expect(panel(page)).to_contain_text("It no longer counts as failed")
    assert_accessible(page)
    visitor.visit("pipelines/plates", uri=folder.uri + ODD)
    expect(panel(page).get_by_role("link", name="its run")).to_have_attribute("title", runs[2])
    visitor.visit("pipelines/plates", uri=folder.uri + ODD, at="unknown")
    expect(panel(page)).to_contain_text("no record of this version")
    visitor.visit("pipelines/plates", q="übersicht [1]", state="failed")
    expect(rows(page)).to_have_count(1)


def test_the_overview_drops_a_pipeline_whose_failed_file_is_deleted(folder, kubelet, visitor):
    folder.start(pipeline(uri=folder.uri, retryBehavior="NEVER"))
    folder.put("a")
    folder.end_next(kubelet, 1)
    folder.counts(failed=1)
    page = visitor.visit()
    expect(failing := page.locator(".tile").filter(has_text="Failing")).to_contain_text("1")
    folder.delete("a")
    expect(failing).to_contain_text("0")
    expect(page.get_by_role("row").filter(has_text="plates").locator(".badge")).to_contain_text("Active")


def test_confirming_queues_what_the_preview_showed(folder, visitor):
    folder.start(pipeline(uri=folder.uri, steps=INSTANT))
    succeeded(folder, "kept", "gone")
    dialog = open_reprocess(page := visitor.visit("pipelines/plates"))
    button(page, "Preview").click()
    expect(dialog.get_by_role("list", name="Would queue 2 files")).to_be_visible()
    assert_accessible(page)
    folder.delete("gone")
    succeeded(folder, "late", "later")
    button(page, "Queue them").click()
    expect(dialog.get_by_role("list", name="Queued 1 file")).to_have_text(folder.uri + "kept")
    expect(dialog.get_by_role("list", name="Left out 1 file")).to_have_text(folder.uri + "gone")
    expect(button(page, "Close")).to_be_focused()
    assert_accessible(page)
    eventually(lambda: folder.started() == ["gone", "kept", "kept", "late", "later"])


def test_a_preview_is_dropped_when_its_fields_change(folder, visitor):
    folder.start(pipeline(uri=folder.uri, steps=INSTANT))
    succeeded(folder, "a", "b")
    dialog = open_reprocess(page := visitor.visit("pipelines/plates"))
    dialog.get_by_role("textbox").fill("none")
    page.keyboard.press("Enter")
    expect(dialog).to_contain_text("No file would be queued")
    expect(button(page, "Queue them")).to_be_disabled()
    dialog.get_by_role("textbox").fill("*/b")
    expect(dialog).not_to_contain_text("would be queued")
    button(page, "Queue them").click()
    expect(dialog.get_by_role("list", name="Queued 1 file")).to_have_text(folder.uri + "b")


def test_a_double_click_sends_one_request_and_shows_its_count(folder, visitor):
    folder.start(pipeline(uri=folder.uri, steps=INSTANT))
    succeeded(folder, "a", "b")
    page, sent = visitor.visit("pipelines/plates"), []
    page.on(
        "request", lambda it: it.method == "POST" and not it.post_data_json.get("dryRun") and sent.append(it)
    )
    dialog = open_reprocess(page)
    button(page, "Queue them").click()
    expect(dialog).to_contain_text("Queued 2 files")
    # The reply came between the two clicks, and the second falls on whatever is there by then.
    dialog.get_by_role("button").first.hover()
    page.mouse.down(click_count=2)
    page.mouse.up(click_count=2)
    page.evaluate("new Promise(requestAnimationFrame)")
    expect(dialog).to_contain_text("Queued 2 files")
    assert len(sent) == 1


def test_an_enter_key_that_is_held_does_not_confirm_the_form_that_it_opened(folder, visitor):
    folder.start(pipeline(uri=folder.uri, steps=INSTANT))
    succeeded(folder, "a")
    page, sent = visitor.visit("pipelines/plates"), []
    page.on("request", lambda it: it.method == "POST" and sent.append(it))
    button(page, "Reprocess this file").focus()
    page.keyboard.down("Enter")
    expect(button(page, "Queue it")).to_be_focused()
    page.keyboard.down("Enter")
    page.keyboard.up("Enter")
    button(page, "Close").click()
    assert not sent


@pytest.mark.parametrize("is_single", [False, True])
def test_asking_again_after_a_lost_reply_queues_nothing_twice(api, folder, through_command, is_single):
    def lose(route):
        if route.request.post_data_json.get("dryRun") or len(folder.started()) > 1:
            return route.continue_()
        route.fetch()
        api.until("workflowinvocations", "", "items.1.status.state", "SUCCEEDED")
        return route.abort()

    folder.start(pipeline(uri=folder.uri, steps=INSTANT))
    succeeded(folder, "a")
    (page := through_command().visit("pipelines/plates")).route(re.compile(":reprocess"), lose)
    button(page, "Reprocess this file").click() if is_single else open_reprocess(page)
    (confirm := button(page, "Queue it" if is_single else "Queue them")).click()
    expect(page.get_by_role("dialog")).to_contain_text("no file is queued twice")
    eventually(
        lambda: [it["status"].get("state") for it in api.list("workflowinvocations")] == ["SUCCEEDED"] * 2
    )
    folder.counts(succeeded=1)
    confirm.click()
    expect(confirm).to_have_count(0)
    if not is_single:
        expect(page.get_by_role("dialog")).to_contain_text("Queued 1 file")
    folder.counts(succeeded=1)
    assert folder.started() == ["a", "a"]


def test_reprocess_is_offered_only_to_those_who_may(api, folder, signed_in, visitor):
    folder.start(pipeline(uri=folder.uri, steps=INSTANT))
    succeeded(folder, "a")
    expect(visitor.visit("pipelines/plates").get_by_role("button", name="Reprocess")).to_have_count(2)
    viewer = signed_in(api.holding("headrace-viewer"))
    with viewer.page.expect_response(re.compile("/rights/plates")):
        page = viewer.visit("pipelines/plates")
    expect(panel(page).get_by_role("link", name="its run")).to_be_visible()
    expect(page.get_by_role("button", name="Reprocess")).to_have_count(0)


@pytest.mark.parametrize("width", [1440, 360])
def test_the_panel_opens_in_view_from_anywhere_in_a_long_list(api, folder, signed_in, width):
    for number in range(50):
        folder.put(f"{number:02}.csv")
    folder.start(pipeline(uri=folder.uri, when=("filePath", "is", "none"), disabled=True))
    folder.counts(unprocessed=50)
    visitor = signed_in(api.holding("headrace-viewer"), viewport={"width": width, "height": 740})
    page = visitor.visit("pipelines/plates")
    expect(panel(page)).to_contain_text("49.csv")
    expect(page.get_by_role("heading", name="plates")).to_be_in_viewport()
    for name in ("00.csv", "25.csv", "49.csv"):
        page.get_by_role("link", name=name).click()
        expect(panel(page).get_by_role("heading", name=name)).to_be_in_viewport(ratio=1)
        expect(panel(page).get_by_role("heading", name="Why it does not match")).to_be_in_viewport()


@pytest.fixture(scope="module")
def versioned_store(tmp_path_factory):
    with moto_server(tmp_path_factory.mktemp("moto")) as url:
        (client := Aws(url).client("s3")).create_bucket(Bucket="lake")
        client.put_bucket_versioning(Bucket="lake", VersioningConfiguration={"Status": "Enabled"})
        yield S3(int(url.rpartition(":")[2])), client


@pytest.mark.parametrize("is_polled", [True, False])
def test_a_versioned_bucket_shows_each_version_and_its_delete_markers(
    api, operator, kubelet, visitor, versioned_store, is_polled
):
    def announce(happening, made):
        event = folder.event(ODD, happening=happening)
        event["Records"][0]["s3"]["object"]["versionId"] = made["VersionId"]
        assert is_polled or folder.announce(event).ok
        return made["VersionId"]

    store, client = versioned_store
    folder = Folder(api, store, operator)
    where, ids = {"Bucket": "lake", "Key": folder.key(ODD)}, []
    folder.start(
        pipeline(uri=is_polled and folder.uri, when=("category", "is", "RAW"), retryBehavior="NEVER")
    )
    for code in (0, 1):
        ids.append(announce("ObjectCreated:Put", client.put_object(**where, Body=b"%d" % code)))
        folder.end_next(kubelet, code, out=b"%d" % code)
    page = visitor.visit("pipelines/plates", uri=folder.uri + ODD)
    expect(panel(page).locator(".facts")).to_contain_text(f"The current versionVersion id{ids[1]}")
    expect(button(page, "Reprocess this file")).to_be_visible()

    marker = announce("ObjectRemoved:DeleteMarkerCreated", client.delete_object(**where))
    folder.counts(succeeded=1, deleted=1)
    expect(panel(page).locator("header")).to_contain_text("Failed, deleted")
    expect(panel(page)).to_contain_text("The file has been deleted")
    expect(button(page, "Reprocess this file")).to_have_count(0)
    dialog = open_reprocess(page)
    button(page, "Preview").click()
    expect(dialog).to_contain_text("No file would be queued")
    button(page, "Close").click()
    assert_accessible(page)

    announce("ObjectRemoved:Delete", client.delete_object(**where, VersionId=marker))
    folder.counts(succeeded=1, failed=1)
    expect(button(page, "Reprocess this file")).to_be_visible()
    page.get_by_role("navigation", name="Versions").get_by_role("link", name="#1").click()
    expect(panel(page).locator(".facts")).to_contain_text(f"has replaced itVersion id{ids[0]}")
    expect(panel(page)).to_contain_text("A later run may have replaced files that it wrote")
