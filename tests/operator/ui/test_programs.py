"""What an action's panel shows of a notebook and of Spark."""

import json
import os
import re
import time
from pathlib import Path

import pyspark
import pytest
import requests
from playwright.sync_api import expect

from tests.support.browser import assert_accessible
from tests.support.manifests import action, invocation, notebook
from tests.support.processes import free_port, listening, running
from tests.support.staging_node import StagingNode
from tests.support.waiting import eventually

pytestmark = pytest.mark.slow

HOSTILE = "<img src=x onerror=alert(1)>"
DOT = '<svg xmlns="http://www.w3.org/2000/svg" width="40" height="20"><circle cx="9" cy="9" r="9"/></svg>'
PROSE = f"# {HOSTILE}\n\nSteps:\n1. Load\n2. Sum **all**\n\n| a | b |\n|---|---|\n| 1 | 2 |"
CELLS = [
    "import sys, tqdm\nfor _ in tqdm.trange(3, mininterval=0): sys.stderr.flush()\n"
    "print('the sum is', 40 + 2)",
    "import pandas\npandas.DataFrame({'city': ['Zürich', 'Kyōto'], 'delay': [0.0004, 2]})",
    f"from IPython.display import HTML, JSON, SVG\nSVG({DOT!r})",
    'HTML(\'<p id="chart">before</p><script>chart.textContent = "after"</script>\')',
    "JSON({'id': 2**63 - 1})",
    "raise ValueError('no flights on ' + 'a very long day ' * 20)",
    "print('never')",
]


def test_an_executed_notebook_shows_its_outputs_and_leads_to_its_error(
    api, folder, visitor, through_command, tmp_path
):
    book = notebook(*CELLS)
    book["cells"].insert(0, {"cell_type": "markdown", "id": "prose", "metadata": {}, "source": PROSE})
    with StagingNode(api, tmp_path) as node:
        api.create(invocation(action("report", notebook={"contents": json.dumps(book)})))
        assert "Cell 6 failed: ValueError" in api.ended("run", 180)["message"], node.logs()
    for someone in (visitor, through_command()):
        page = someone.visit("invocations/run")
        page.get_by_role("link", name="Notebook").click()
        cells = page.locator(".notebook-cell")
        expect(page.locator(".notebook h3")).to_have_text(HOSTILE)
        assert page.locator(".prose p").inner_text() == "Steps:\n1. Load\n2. Sum all"
        bar, printed = cells.first.locator("pre:not(.source)").all_inner_texts()
        assert (re.findall(r"\d+%", bar), printed) == (["100%"], "the sum is 42\n")
        frame = cells.nth(1).frame_locator("iframe")
        expect(frame.get_by_role("cell", name="Kyōto")).to_be_visible()
        expect(frame.locator("table")).to_have_css("border-collapse", "collapse")
        expect(cells.nth(2).locator("img")).to_have_js_property("naturalWidth", 40)
        expect(cells.nth(3).frame_locator("iframe").locator("p")).to_have_text("before")
        expect(cells.nth(3)).to_contain_text("scripts do not run here")
        expect(cells.nth(4)).to_contain_text('"id": 9223372036854775807')
        page.get_by_role("button", name="Show the error").click()
        expect(page.locator(".traceback")).to_be_in_viewport()
        assert "\x1b" not in page.locator(".traceback").inner_text()
        expect(cells.last).to_have_text("[ ]print('never')")
    assert_accessible(page)


@pytest.fixture
def history_server(tmp_path):
    """Spark's own, on loopback. Gives its address and the folder of its event logs."""
    (folder := tmp_path / "events").mkdir()
    port, home = free_port(), Path(pyspark.__file__).parent
    options = {"ui.port": port, "fs.logDirectory": folder.as_uri(), "fs.update.interval": "1s"}
    env = {
        "SPARK_HOME": str(home),
        "SPARK_LOCAL_IP": "127.0.0.1",
        "SPARK_HISTORY_OPTS": " ".join(f"-Dspark.history.{key}={it}" for key, it in options.items()),
    }
    argv, log = (
        [home / "bin/spark-class", "org.apache.spark.deploy.history.HistoryServer"],
        tmp_path / "history.log",
    )
    with running(argv, log, env=os.environ | env):
        eventually(lambda: listening(port), 120, log.read_text)
        yield f"http://127.0.0.1:{port}", folder


def write_event_log(folder, application, name):
    now = time.time_ns() // 10**6
    sections = ("JVM Information", "Spark Properties", "System Properties", "Classpath Entries")
    events = [
        {"Event": "SparkListenerLogStart", "Spark Version": pyspark.__version__},
        {"Event": "SparkListenerEnvironmentUpdate"} | {it: {} for it in sections},
        {
            "Event": "SparkListenerApplicationStart",
            "App Name": name,
            "App ID": application,
            "Timestamp": now,
            "User": "u",
        },
        {"Event": "SparkListenerApplicationEnd", "Timestamp": now},
    ]
    lines = (json.dumps(it, separators=(",", ":")) for it in events)  # as Spark matches them
    (folder / application).write_text("\n".join(lines) + "\n")


def test_a_drivers_action_leads_to_its_live_ui_and_to_the_history_server(
    api, operator, kubelet, signed_in, history_server
):
    url, folder = history_server
    spark = {"eventLogDir": "s3://lake/events", "historyServerUrl": f"{url}/"}
    programs = {
        "job": {"spark": {"pythonScriptFile": "local:///main.py"}},
        "book": {"notebook": {"contents": json.dumps(notebook("1"))}},
        "plain": {},
    }
    with operator.configured(run={"defaults": {"spark": spark}}):
        api.create(invocation(*(action(name, **it) for name, it in programs.items())))
        pods = {name: kubelet.run(kubelet.pod_of(name)) for name in programs}
        viewer = signed_in(api.holding("headrace-viewer"))
        page = viewer.page
        panel = page.get_by_role("region", name="Action", exact=True)
        for name in ("book", "job"):
            viewer.visit("invocations/run", action=name)
            expect(panel).to_contain_text(
                f"kubectl -n {api.namespace} port-forward {pods[name]['metadata']['name']} 4040"
            )
        assert_accessible(page)

        variables = {it["name"]: it.get("value") for it in pods["job"]["spec"]["containers"][0]["env"]}
        write_event_log(folder, variables["HEADRACE_APPLICATION"], "the job")
        kubelet.end(pods["job"])
        expect(panel).not_to_contain_text("port-forward")
        eventually(lambda: requests.get(f"{url}/api/v1/applications").json())
        with page.context.expect_page() as opened:
            panel.get_by_role("link", name="History server").click()
        expect(opened.value).to_have_title(re.compile("the job"))

        viewer.visit("invocations/run", action="plain")
        expect(panel.locator(".facts")).to_contain_text("container")
        expect(panel).not_to_contain_text("Spark")
        page.goto("about:blank")
