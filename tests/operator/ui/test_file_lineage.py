"""The lineage of a version of a file, on its pipeline's page."""

import re
from concurrent.futures import ThreadPoolExecutor

import pytest
from playwright.sync_api import expect

from headrace.pod import marks
from headrace.server.ui.lineage import MAX_ANCESTORS, MAX_FILES
from tests.support.browser import assert_accessible
from tests.support.manifests import invocation, pipeline, step

pytestmark = pytest.mark.slow

INSTANT = [step(**{"if": False})]
CUT = "This may not be the whole lineage"


def runs_in(page):
    return page.locator(".lineage").get_by_role("link", name="its run")


def put_marked(folder, name, writer):
    origin = marks.Origin(writer, [], "PROCESSED", f"/{name}", "lab", "s3", "lab")
    folder.put(name, **{marks.ATTRIBUTE: origin.encode()})


def test_each_version_of_an_output_leads_to_the_run_and_version_that_made_it(api, folder, kubelet, visitor):
    folder.start(pipeline(uri=folder.uri))
    folder.start(pipeline("second", when=("pipeline", "is", "plates"), steps=INSTANT))
    writers = []
    for count in (1, 2):
        folder.put("a.csv", b"%d" % count)
        writers.append(folder.end_next(kubelet, out=b"%d" % count)["metadata"]["name"])
        folder.counts("second", succeeded=count)
    for number, writer in enumerate(writers, 1):
        page = visitor.visit("pipelines/second")
        page.get_by_role("navigation", name="Versions").get_by_role("link", name=f"#{number}").click()
        expect(runs_in(page).first).to_have_attribute("title", writer)
        expect(page.locator(".lineage .node")).to_have_text(["a.csv", "out"])
        page.locator(".lineage").get_by_role("link", name="plates").click()
        expect(page.locator(".lineage [aria-current=true]")).to_have_text("a.csv")
        expect(page.locator(".versions [aria-current=true]")).to_contain_text(f"#{number}")
        expect(page.locator(".lineage .node")).to_have_text(["a.csv", "out"])
        expect(runs_in(page)).to_have_count(2)
        expect(page.get_by_text("since replaced")).to_have_count(2 - number)
        expect(page.get_by_text(CUT)).to_have_count(0)
    assert_accessible(page)


def test_a_deep_lineage_is_shown_whole_or_says_where_it_stops(api, folder, visitor):
    folder.start(pipeline(uri=folder.uri, steps=INSTANT, historyLimit=100))
    folder.put("0")
    writer = folder.counts(succeeded=1)["latestInvocation"]["name"]
    for depth in range(1, MAX_ANCESTORS + 2):
        put_marked(folder, str(depth), writer)
        assert folder.announce(folder.event(str(depth))).ok
        writer = folder.counts(succeeded=depth + 1)["latestInvocation"]["name"]
    page = visitor.visit("pipelines/plates", uri=f"{folder.uri}{MAX_ANCESTORS}")
    nodes = page.locator(".lineage .node")
    expect(nodes).to_have_text([str(it) for it in range(MAX_ANCESTORS + 2)])
    expect(page.get_by_text(CUT)).to_have_count(0)
    assert nodes.first.bounding_box()["x"] == nodes.last.bounding_box()["x"]
    visitor.visit("pipelines/plates", uri=f"{folder.uri}{MAX_ANCESTORS + 1}")
    expect(page.get_by_text(CUT)).to_be_visible()
    expect(page.locator(".lineage > li").first).to_have_text(
        re.compile("^The lineage goes further back.*more.1")
    )
    assert_accessible(page)


def test_a_run_with_more_files_than_fit_says_so(api, folder, kubelet, visitor):
    folder.start(pipeline(uri=folder.uri))
    folder.put("a.csv")
    run = folder.end_next(kubelet)
    with ThreadPoolExecutor(8) as threads:
        list(threads.map(lambda it: folder.write_output(run, f"{it}.json"), range(MAX_FILES)))
    page = visitor.visit("pipelines/plates")
    expect(page.locator(".lineage .node")).to_have_count(MAX_FILES + 1)
    expect(page.get_by_text(CUT)).to_have_count(0)
    folder.write_output(run, "more.json")
    page.reload()
    expect(page.locator(".lineage")).to_contain_text("It may have more files")
    expect(page.get_by_text(CUT)).to_be_visible()


def test_a_writer_that_read_no_file_is_shown_and_one_that_is_unknown_is_named(api, folder, visitor):
    api.create(
        invocation({"target": {"name": "a"}, "container": {"command": ["true"]}, "if": False}, name="export")
    )
    api.ended("export")
    folder.start(pipeline(uri=folder.uri, steps=INSTANT))
    put_marked(folder, "known", "export")
    put_marked(folder, "unknown", "expired")
    folder.counts(succeeded=2)
    page = visitor.visit("pipelines/plates", uri=folder.uri + "known")
    expect(page.locator(".lineage").get_by_role("link", name="export")).to_be_visible()
    visitor.visit("pipelines/plates", uri=folder.uri + "unknown")
    expect(page.locator(".lineage")).to_contain_text("expired, is no longer in the history")
