"""Warm workers against plain Jobs. Times come from the steps' own clocks, which are the host's."""

import json
import time
from collections.abc import Iterator

import requests

from benchmarks.node import RUNS, namespace, run_invocation, run_job
from benchmarks.results import Result
from headrace.api.base import Json
from headrace.dev import stack
from headrace.dev.images import image_name
from tests.support.api import Api
from tests.support.manifests import action, invocation, pipeline, step, table
from tests.support.waiting import dig, eventually

CHAIN = 100
WORKERS, RECORDS, TOTAL_SECONDS = 8, 8000, 80
CODE = f"""
import time

def now(input, context):
    return time.time()

def cost(number):
    return {TOTAL_SECONDS} * (0.8 * 8 if number < {RECORDS} // 8 else 0.2 * 8 / 7) / {RECORDS}

def wait_through(numbers):
    due = first = time.time()
    for number in numbers:
        due += cost(number)
        time.sleep(max(due - time.time(), 0))
    return first, time.time()

def skewed(item, context):
    first, last = wait_through(item)
    item.counters.min("first", first)
    item.counters.max("last", last)
"""
SHARD = f"""{CODE}
import os
index, size = int(os.environ["JOB_COMPLETION_INDEX"]), {RECORDS // WORKERS}
print(*wait_through(range(index * size, (index + 1) * size)))
"""


def script(function: str) -> dict[str, str]:
    return {"uri": "configmap://code/main.py", "function": f"main.{function}"}


def python_job(code: str, image: str | None = None, **container: object) -> Json:
    confined = {"allowPrivilegeEscalation": False, "capabilities": {"drop": ["ALL"]}, "runAsNonRoot": True}
    main = {
        "name": "main",
        "image": image or image_name("runner"),
        "command": ["python3", "-c", code],
        **container,
    }
    main["securityContext"] = confined | {"seccompProfile": {"type": "RuntimeDefault"}}
    return {"backoffLimit": 0, "template": {"spec": {"restartPolicy": "Never", "containers": [main]}}}


def chain(admin: Api, rounds: int) -> Iterator[Result]:
    jobs, ours = [], []
    actions = [table(f"a{it}", *[f"a{it - 1}"] * bool(it), script=script("now")) for it in range(CHAIN + 1)]
    with namespace(admin, CODE) as api:
        for number in range(2 * rounds - 1):
            jobs.append(1000 * run_job(api, f"job{number}", python_job("pass")))
            run_invocation(api, invocation(*actions, name=f"chain{number}", execution={"workers": 1}))
            times = [it["output"] for it in api.ended(f"chain{number}")["actions"]]
            ours.append(1000 * (times[-1] - times[0]) / CHAIN)
    yield Result("A step in a chain of no-op scripts on a worker", "ms", ours, 1 / 200, "A bare Job", jobs)


def standby(admin: Api, rounds: int) -> Iterator[Result]:
    with namespace(admin, CODE) as api:
        cold, warm = (_first_lines(api, size, 4 * rounds - 1) for size in (0, 1))
    yield Result("From a file event to the step's first line", "ms", warm, 1 / 12, "With standby: 0", cold)


def _first_lines(api: Api, size: int, count: int) -> list[float]:
    env, name, seconds = stack.environment(), f"standby{size}", []
    url = f"{env['HEADRACE_URL']}/v1/namespaces/{api.namespace}/files"
    sender = requests.Session()  # as a bucket's notifier, it keeps its connection
    sender.trust_env, sender.headers["Authorization"] = False, f"Bearer {env['HEADRACE_TOKEN']}"
    sender.verify = env["HEADRACE_CA"]
    api.create(
        pipeline(name, when=("filePath", "contains", name), steps=[step(script=script("now"))], standby=size)
    )
    api.kubectl("wait", "--for=condition=Ready", f"pipeline/{name}")
    for number in range(count + 1):
        stack.bucket().put(key := f"{api.namespace}/{name}/{number}", b"x")
        sent = time.time()
        sender.post(url, json={"bucket": "lake", "fileKey": key}).raise_for_status()
        time.sleep(1 if size else 3)  # looking meanwhile would take CPU from what is measured
        api.until("pipelines", name, "status.counts.succeeded", number + 1)
        (run,) = (it for it in api.list(RUNS) if dig(it, "spec.file.uri") == f"s3://lake/{key}")
        seconds.append(dig(run, "status.actions.0.output") - sent)
    return [1000 * it for it in seconds[1:]]  # the first may wait for the worker to start


def straggler(admin: Api, rounds: int) -> Iterator[Result]:
    indexed = {"completionMode": "Indexed", "completions": WORKERS, "parallelism": WORKERS}
    split, ours = (
        action(script=script("skewed"), parallel={"range": {"end": RECORDS}, "workers": WORKERS}),
        [],
    )
    with namespace(admin, CODE) as api:
        run_job(api, "indexed", python_job(SHARD) | indexed)
        logs = (api.kubectl("logs", pod).stdout for pod in api.names("pods", "job-name=indexed"))
        times = [float(it) for log in logs for it in log.split()]
        for number in range(rounds):
            run_invocation(api, invocation(split, name=f"split{number}"))
            seen = dig(api.ended(f"split{number}"), "actions.0.output.counters")
            ours.append(seen["last"] - seen["first"])
            eventually(lambda: not api.list("pods", "headrace.dev/pool"))
    what = f"{TOTAL_SECONDS} s of waiting on {WORKERS} workers, 80% of it in one eighth of the range"
    yield Result(what, "s", ours, 1.2, "The ideal", [TOTAL_SECONDS / WORKERS])
    yield Result("The same", "s", ours, 1 / 4, "An Indexed Job", [max(times) - min(times)])


def graph(admin: Api, rounds: int) -> Iterator[Result]:
    seconds, rates = {1000: [], 10_000: []}, []
    with namespace(admin, CODE) as api:
        for number, count in enumerate([*seconds] * rounds):
            actions = [
                table(f"a{it}", *[f"a{it - 20}"] * (it >= 20), script=script("now")) for it in range(count)
            ]
            stack.bucket().put(
                key := f"{api.namespace}/{count}.json", json.dumps({"actions": actions}).encode()
            )
            manifest = invocation(
                name=f"graph{number}", graphUri=f"s3://lake/{key}", execution={"workers": 2}
            )
            started, times = time.perf_counter(), []
            for run in api.watch(RUNS, api.create(manifest)):
                if dig(run, "status.invocationTiming.endTime"):
                    break
                times += [time.perf_counter()] * (dig(run, "status.state") == "RUNNING")
            assert run["status"]["counts"] == {"succeeded": count}, run["status"]
            seconds[count].append(time.perf_counter() - started)
            rates += [(len(times) - 1) / (times[-1] - times[0])] * (count == 10_000)
            api.until(RUNS, f"graph{number}", "status.archived", seconds=120)
    yield Result(
        "A graph of 10,000 no-op actions on workers", "s", seconds[10_000], 12, "Of 1,000", seconds[1000]
    )
    yield Result("Its status writes while it runs", "a second", rates, 1)
