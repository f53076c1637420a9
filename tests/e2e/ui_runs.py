"""What the web UI's tests look at. It all starts at once, and each test waits for its own part."""

import json

from tests.support.manifests import config_map, invocation, notebook, pipeline, python, step, table, task

HOSTILE = "<img src=x onerror=top.document.title='owned'><script>top.document.title='owned'</script>"

CODE = """
import time

def count(item, context):
    for number in item:
        item.counters.add("numbers")
        time.sleep(600 if number == 299 else 0.04 if number >= 150 else 0)

def shout(input, context):
    text = context.read_file(input["file"])["body"].decode()
    if text == "bad":
        raise ValueError("no plate data in this file")
    context.write_file(content=text.upper(), file_name=input["name"], file_category=input["category"])
"""

_CHECK = """
import os, sys
print("checking the gauges")
if os.environ["TASK_gauge"] == "dry":
    raise ValueError("the gauge at the mill is dry")
open(os.environ["HEADRACE_OUTPUT"], "w").write('{"gauges": 12}')
"""

_TICKS = """
import itertools, signal, sys, time
signal.signal(signal.SIGTERM, lambda *_: sys.exit(1))
for number in itertools.count():
    print("tick", number, flush=True)
    time.sleep(0.3)
"""

_CELLS = (
    "print('the sum is', 6 * 7)",
    f"from IPython.display import HTML\nHTML({f'<b>bold claim</b>{HOSTILE}'!r})",
    "from IPython.display import SVG\n"
    """SVG('<svg xmlns="http://www.w3.org/2000/svg" width="40" height="40"><circle r="30"/>'"""
    """ '<script>top.document.title="owned"</script></svg>')""",
)


def script(function):
    return {"uri": "configmap://code/main.py", "function": f"main.{function}"}


def layered(count):
    """Each action needs two of the layer before. Only the last one runs."""
    width = count // 12
    actions = []
    for number in range(count):
        above = (number // width - 1) * width
        needs = {above + number % width, above + number * 7 % width} if above >= 0 else ()
        actions.append(table(f"mart.t{number}", *(f"t{it}" for it in needs), disabled=True))
    actions[-1] |= {"disabled": False, "container": python("raise SystemExit('the last one fails')")}
    return actions


def start(api, lake):
    api.create(config_map("code", {"main.py": CODE}))
    steps = [
        table("fetch"),
        table("side", disabled=True),
        table("check", "fetch", container=python(_CHECK), retry={"maxRetries": 1, "backoff": "2s"}),
        table("publish", "check", "side"),
    ]
    daily = {"schedule": "CRON_TZ=Asia/Kolkata 0 2 * * *"}
    api.create(task("levels", trigger=daily, args={"gauge": "wet"}, workflow={"actions": steps}))
    api.annotate("laketasks", "levels", "run", json.dumps({"id": "first", "args": {"gauge": "dry"}}))
    api.create(task("yearly", trigger={"schedule": "0 0 1 1 *"}))

    counting = table("count", script=script("count"), parallel={"range": {"end": 300}, "workers": 2})
    api.create(invocation(counting, name="split"))
    api.create(invocation(table("tick", container=python(_TICKS)), name="endless"))

    book = notebook(*_CELLS)
    book["cells"].insert(0, {"id": "a", "cell_type": "markdown", "metadata": {}, "source": f"# {HOSTILE}"})
    shouting = python(f"print({HOSTILE!r}); raise ValueError({HOSTILE!r})")
    api.create(
        invocation(
            {"target": {"name": HOSTILE}, "container": shouting},
            table("report", notebook={"contents": json.dumps(book)}),
            table("peaks", disabled=True, sql={"type": "VIEW", "query": "SELECT max(cm) FROM levels"}),
            table("each", forEach=["a", HOSTILE], input={"it": "$( item )"}),
            name="hostile",
        )
    )
    api.create(invocation(*layered(642), name="large"))

    for name, output, category, options in (
        ("first", "loud.txt", "TMP", {"uri": lake.uri("in"), "when": ("filePath", "ends with", ".txt")}),
        ("second", "louder.txt", "PROCESSED", {"when": ("pipeline", "is", "first")}),
    ):
        given = {"file": "$( workflow.inputFile )", "name": output, "category": category}
        shout = step(script=script("shout"), input=given)
        api.create(pipeline(name, steps=[shout], retryBehavior="NEVER", **options))
    api.kubectl("wait", "--for=condition=Ready", "pipelines", "--all")
    for name, content in {"good.txt": "quiet", "bad [1].txt": "bad", "notes.md": ""}.items():
        lake.put(f"in/{name}", content)
