"""The lineage's page."""

import json
import os
import re
import time
from contextlib import closing, contextmanager

import obstore
import pytest
from obstore.store import S3Store
from playwright.sync_api import expect

from headrace.store.database import Database
from tests.support.browser import assert_accessible
from tests.support.lineage import build, fill_chain, fill_warehouse, record
from tests.support.manifests import action, pipeline, python, step, table, task

pytestmark = pytest.mark.slow

HOSTILE = "<img src=x onerror=alert(1)>"
ZOOM = """async (svg) => {
  for (let frame = 0; frame < 60; frame++) {
    svg.dispatchEvent(new WheelEvent("wheel", { deltaY: frame < 30 ? -40 : 40, clientX: 500, clientY: 500 }));
    await new Promise(requestAnimationFrame);
  }
}"""


@pytest.fixture
def fill(api, operator):
    """Gives a function that calls one of the store's with a connection and the namespace."""
    with closing(Database(operator.store)) as database:
        yield lambda work, *arguments, **options: database.transact(
            work, api.namespace, *arguments, **options
        )


def edges_in(reply):
    """Return a graph's edges, each as `from > to`, with a question mark if it is assumed."""
    boxes = reply["boxes"]
    names = [f"{it['table']}.{it['name']}" if it["kind"] == "column" else it["name"] for it in boxes]
    assert {tuple(it[:2]) for it in reply["layout"]["lines"]} == {
        (need, number) for number, it in enumerate(boxes) for need in it["needs"]
    }
    return {
        f"{names[need]} > {names[number]}{'?' * (need in it['assumed'])}"
        for number, it in enumerate(boxes)
        for need in it["needs"]
    }


def edges_after(page, act):
    with page.expect_response(re.compile(r"/lineage(\?|$)")) as reply:
        act()
    return edges_in(reply.value.json())


def details(page):
    return page.get_by_role("region", name="Details")


def chosen(page):
    return page.get_by_role("listbox").get_by_role("option", selected=True)


def boxes(page):
    return page.get_by_role("listbox").get_by_role("option")


def follower(name, followed, *actions):
    return task(name, trigger={"tables": [{"name": followed}]}, workflow={"actions": list(actions)})


def model(name, query, type_="TABLE"):
    return table(name, sql={"type": type_, "query": query})


def tell_the_story(site):
    """Load two files into bronze, and wait for silver, gold and their readers."""
    api, folder = site.api, f"{site.api.namespace}/in"
    bucket = S3Store("lake", endpoint=os.environ["AWS_ENDPOINT_URL"], client_options={"allow_http": True})
    obstore.put(bucket, f"{api.namespace}/airports.csv", b"code,city\nJFK,New York\n")
    site.run(model("ref.airports", f"FROM read_csv('s3://lake/{api.namespace}/airports.csv')"))
    load = step(
        "load",
        target={"schema": "bronze", "name": "flights"},
        sql={"type": "INCREMENTAL", "query": "FROM read_csv($file)"},
    )
    api.create(pipeline("arrivals", uri=f"s3://lake/{folder}/", steps=[load]))
    api.kubectl("wait", "--for=condition=Ready", "pipeline/arrivals")
    for count, name in enumerate(["Übersicht [1].csv", "second.csv"], 1):
        obstore.put(bucket, f"{folder}/{name}", f"origin,planned,actual\nJFK,1,{count + 4}\n".encode())
        api.until("pipelines", "arrivals", "status.counts.succeeded", count, 120)
    silver = model("silver.flights", "SELECT origin, actual - planned AS delay FROM bronze.flights")
    joined = "silver.flights JOIN ref.airports ON origin = code"
    gold = model("gold.delays", f"SELECT city, avg(delay) AS mean FROM {joined} GROUP BY city")
    worst = model("gold.worst", "SELECT max(mean) AS minutes FROM gold.delays", "VIEW")
    check = action("no-negatives", sql={"type": "ASSERTION", "query": "FROM silver.flights WHERE delay < 0"})
    for manifest in (
        follower("silver", "bronze.flights", silver, check),
        follower("gold", "silver.flights", gold, worst),
        follower(
            "export", "gold.delays", action("upload", container=python("pass") | {"reads": ["gold.delays"]})
        ),
        follower("mail", "gold.delays", action("send", container=python("pass"))),
    ):
        api.create(manifest)
        api.until(
            "laketasks",
            manifest["metadata"]["name"],
            "status.executionStatus.latestJob.state",
            "SUCCEEDED",
            120,
        )
    api.headrace("sql", "FROM gold.delays", expect=None)  # which must not become a reader
    return f"s3://lake/{api.namespace}/airports.csv"


def test_a_lake_is_followed_from_its_files_to_its_readers_and_down_to_columns(api, site, visitor):
    airports, page = tell_the_story(site), visitor.page
    assert edges_after(page, lambda: visitor.visit("lineage")) == {
        "arrivals > bronze.flights",
        "bronze.flights > silver.flights",
        "silver.flights > no-negatives",
        "silver.flights > gold.delays",
        f"{airports} > ref.airports",
        "ref.airports > gold.delays",
        "gold.delays > gold.worst",
        "gold.delays > upload",
        "gold.delays > mail",
    }
    expect(boxes(page)).to_have_count(10)
    assert_accessible(page)

    page.get_by_role("option", name="Table gold.delays").dblclick()
    expect(page.get_by_role("heading", level=1)).to_have_text("gold.delays")
    expect(boxes(page)).to_have_count(9)  # the assertion is neither upstream nor downstream
    expect(details(page).get_by_label("Written by")).to_contain_text("task gold")
    expect(details(page).get_by_label("Made from").get_by_role("link")).to_have_text(
        [re.compile("ref.airports"), re.compile("silver.flights")]
    )
    assert_accessible(page)

    assert edges_after(page, details(page).get_by_role("link", name="mean").click) == {
        "arrivals > bronze.flights.actual",
        "arrivals > bronze.flights.planned",
        "bronze.flights.actual > silver.flights.delay",
        "bronze.flights.planned > silver.flights.delay",
        "silver.flights.delay > gold.delays.mean",
        "gold.delays.mean > gold.worst.minutes",
        "gold.delays.mean > upload?",
        "gold.delays.mean > mail?",
    }
    expect(chosen(page)).to_have_accessible_name(re.compile("Column gold.delays.mean"))
    expect(details(page).get_by_label("Made from")).to_contain_text("silver.flights.delay")
    assert_accessible(page)

    page.get_by_role("listbox").focus()
    for name in ("silver.flights.delay", "bronze.flights.", "Raw files arrivals"):
        page.keyboard.press("ArrowLeft")
        expect(chosen(page)).to_have_accessible_name(re.compile(name))
    files = details(page).get_by_label("Files loaded")
    expect(files.get_by_role("link", name=".csv")).to_have_text(["second.csv", "Übersicht [1].csv"])
    files.get_by_role("link", name="Übersicht [1].csv").click()
    expect(page.get_by_role("region", name="File", exact=True).get_by_role("heading", level=2)).to_have_text(
        "Übersicht [1].csv"
    )

    visitor.visit("lineage", table="silver.flights")
    details(page).get_by_role("link", name="no-negatives").click()
    details(page).get_by_role("link", name=re.compile("^silver-")).click()
    expect(
        page.get_by_role("region", name="Action", exact=True).get_by_role("heading", level=2)
    ).to_have_text("no-negatives")
    visitor.visit("lineage", table="silver.flights")
    details(page).get_by_role("link", name="Open the table").click()
    expect(page).to_have_url(re.compile("/tables/silver.flights$"))
    expect(page.get_by_role("heading", level=1)).to_have_text("silver.flights")

    printed = api.headrace("lineage", "silver.flights").stdout
    for line in (
        "silver.flights -> the action no-negatives  (task/silver)",
        "gold.delays -> the action upload  (task/export)",
        "gold.delays -> a trigger  (task/mail)",
    ):
        assert line in printed


def test_a_deep_lineage_says_what_is_left_out_and_leads_to_all_of_it(api, fill, through_command):
    fill(fill_chain, 300)
    page = through_command(api.holding("headrace-viewer")).visit("lineage", table="deep.t299")
    expect(page.get_by_text("the nearest 24 of the 300 boxes")).to_be_visible()
    expect(chosen(page)).to_contain_text("t299")
    assert_accessible(page)
    assert len(edges_after(page, page.get_by_role("link", name="Show all of it").click)) == 299
    expect(page.get_by_text("the nearest")).to_have_count(0)
    details(page).get_by_role("link", name="n", exact=True).click()
    expect(page.get_by_role("heading", level=1)).to_have_text("deep.t299.n")
    expect(chosen(page)).to_have_accessible_name(re.compile("Column deep.t299.n"))
    expect(page.get_by_text("the nearest 24 of the 300 boxes")).to_be_visible()
    for name in ("deep.t299", "deep.t299.n"):
        assert json.loads(api.headrace("lineage", name, "-ojson").stdout)["upstream"][-1]["depth"] == 299


def test_every_file_of_a_table_can_be_reached(api, fill, visitor):
    def load(connection, namespace):
        for number in range(1, 1031):
            record(
                connection,
                namespace,
                build("s.t", owner="pipeline/p"),
                number=number,
                file=f"s3://b/{number}.csv",
            )

    fill(load)
    assert (
        "the files of its earlier versions, which --all-files lists" in api.headrace("lineage", "s.t").stdout
    )
    found = json.loads(api.headrace("lineage", "s.t", "--all-files", "-ojson").stdout)
    assert (len(found["files"]), found["gaps"]) == (1030, [])
    files = details(visitor.visit("lineage", table="s.t")).get_by_label("Files loaded")
    expect(files.get_by_role("listitem").first).to_contain_text("1030.csv")
    files.get_by_role("link", name="Earlier").click()
    expect(files.get_by_role("listitem").first).to_contain_text("1010.csv")


def test_a_stale_table_stands_out_in_words_and_the_graph_keeps_its_place_when_that_changes(fill, visitor):
    fill(record, build("s.old", freshness="1h", time=1e9))
    fill(record, build("s.next", "s.old", reads_unknown=True))
    page = visitor.visit("lineage")
    details(page).get_by_label("Failed or out of date").get_by_role("link", name="s.old").click()
    expect(chosen(page)).to_have_accessible_name("Table s.old: Stale")
    expect(details(page)).to_contain_text("which is over 1h ago")
    assert_accessible(page)
    page.set_viewport_size({"width": 360, "height": 740})
    page.get_by_role("button", name="Zoom in").click()
    page.evaluate("new Promise((drawn) => requestAnimationFrame(() => requestAnimationFrame(drawn)))")
    place = chosen(page).get_attribute("transform")
    fill(record, build("s.old", freshness="1h"), number=2)
    expect(chosen(page)).to_have_accessible_name("Table s.old: Fresh")
    assert chosen(page).get_attribute("transform") == place
    details(page).get_by_role("link", name="s.next").click()
    expect(details(page)).to_contain_text("did not report what it read")


def test_namesakes_cycles_odd_names_and_missing_tables_are_each_told_apart(api, fill, visitor, signed_in):
    page = visitor.visit("lineage")
    expect(page.get_by_text("No tables yet")).to_be_visible()
    fill(record, build("s.a", "s.b"), [HOSTILE])
    fill(record, build("s.b", "s.a"))
    fill(record, build(None, "s.b", action=HOSTILE))
    fill(record, build("s.a", lake="other", connection="second"))
    visitor.visit("lineage", table="s.a")
    page.get_by_role("link", name="sql", exact=True).click()
    expect(boxes(page)).to_have_count(3)
    details(page).get_by_role("link", name=HOSTILE).click()
    expect(chosen(page)).to_have_accessible_name(re.compile(re.escape(f"Column s.a.{HOSTILE}")))
    expect(page.locator("main img")).to_have_count(0)
    visitor.visit("lineage", table="s.a", connection="sql", column="colour")
    expect(page.get_by_role("alert")).to_contain_text("s.a has no column colour")
    visitor.visit("lineage", table="s.none")
    expect(page.get_by_role("alert")).to_contain_text("no run has used a table s.none")
    stranger = signed_in(api.holding("headrace-file-sender")).visit("lineage")
    expect(stranger.get_by_role("alert")).to_contain_text("Not allowed")


@contextmanager
def timed(what):
    """Print how long something took, which pytest shows with `-s`."""
    started = time.perf_counter()
    yield
    print(f"{what}: {time.perf_counter() - started:.2f} s")


def shows(page, name):
    """Wait for the graph in which a box is chosen. Unlike `expect`, this looks at every frame."""
    selected = ".graph:not([aria-busy=true]) [aria-selected=true]"
    page.wait_for_function(f"(name) => document.querySelector('{selected}')?.ariaLabel === name", arg=name)


def test_two_thousand_tables_are_drawn_searched_and_walked(api, fill, visitor):
    fill(fill_warehouse, 2000)
    with timed("all tables"):
        page = visitor.visit("lineage")
        page.wait_for_function("() => document.querySelector('.specks')")
    expect(details(page)).to_contain_text("2,000 tables")
    expect(page.get_by_text("Zoom in to see the lines")).to_be_visible()
    assert page.locator("main *").count() < 200
    details(page).get_by_role("link", name="layer5 · 200").click()
    expect(page.get_by_label("Matches")).to_contain_text("192 more")
    graph = page.get_by_role("listbox")
    with timed("60 frames of zooming in and out"):
        graph.evaluate(ZOOM)
    page.get_by_role("searchbox").fill("layer5.t1")
    with timed("from a search to its table"):
        page.keyboard.press("Enter")
        shows(page, "Table layer5.t1")
    expect(page.get_by_text("the nearest 24 of")).to_be_visible()
    expect(details(page).get_by_label("Made from").get_by_role("link")).to_have_count(3)
    graph.press("ArrowLeft")
    expect(chosen(page)).to_have_accessible_name(re.compile(r"layer[34]\."))
    graph.press("Enter")
    expect(page.get_by_role("heading", level=1)).to_have_text(re.compile(r"layer[34]\."))
    upstream = {
        it["from"] for it in json.loads(api.headrace("lineage", "layer9.t0", "-ojson").stdout)["upstream"]
    }
    with timed("the nearest part of a column's lineage"):
        visitor.visit("lineage", table="layer9.t0", column="v1")
        shows(page, "Column layer9.t0.v1")
    with timed(f"the rest of it, in {len(upstream)} tables"):
        page.get_by_text(f"the nearest 24 of the {len(upstream) + 1} boxes").wait_for(timeout=300_000)
    with timed("another column of that table"):
        details(page).get_by_role("link", name="id", exact=True).click()
        shows(page, "Column layer9.t0.id")
    made_from = details(page).get_by_label("Made from").get_by_role("link")
    expect(made_from).to_have_text([re.compile(r"layer8\.t0\.id")])
    with timed("a table's full lineage"):
        visitor.visit("lineage", table="layer0.t0", scope="full")
        shows(page, "Table layer0.t0")
