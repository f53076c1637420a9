"""Warm workers against plain Jobs, on the local cluster: `python -m benchmarks.workers`.

Times come from the steps' own clocks, which are the host's. Exit 1 means that a target was missed.
"""

import statistics
import sys
import time
from collections.abc import Iterator
from contextlib import contextmanager

import requests

from headrace.dev import services, stack
from headrace.dev.images import image_name
from headrace.dev.layout import KUBECONFIG
from tests.support.api import Api, connect
from tests.support.manifests import action, config_map, invocation, pipeline, step, table
from tests.support.waiting import dig, eventually

RUNS = "workflowinvocations"
ROUNDS, CHAIN, JOB_CHAIN = 5, 100, 5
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


@contextmanager
def namespace() -> Iterator[Api]:
    api = connect(KUBECONFIG).new_namespace()
    api.headrace("init", "namespace")
    for manifest in (services.storage_secret(api.namespace), config_map("code", {"main.py": CODE})):
        api.create(manifest)
    try:
        yield api
    finally:
        api.kubectl("delete", "namespace", api.namespace)


def run_job(api: Api, name: str, code: str, **spec: object) -> None:
    confined = {"allowPrivilegeEscalation": False, "capabilities": {"drop": ["ALL"]}, "runAsNonRoot": True}
    main = {"name": "main", "image": image_name("runner"), "command": ["python3", "-c", code]}
    main["securityContext"] = confined | {"seccompProfile": {"type": "RuntimeDefault"}}
    template = {"spec": {"restartPolicy": "Never", "containers": [main]}}
    api.create({"kind": "Job", "metadata": {"name": name}, "spec": {"template": template, **spec}})
    api.kubectl("wait", "--for=condition=Complete", f"job/{name}", "--timeout=5m")


def shown(label: str, seconds: list[float]) -> float:
    median = statistics.median(seconds)
    print(f"  {label}: median {median:.3f} s ({min(seconds):.3f} to {max(seconds):.3f})")
    return median


def judged(words: str, ratio: float, target: float, *, at_most: bool = False) -> bool:
    met = ratio <= target if at_most else ratio >= target
    print(f"  {ratio:.2f} times {words} (target: {target}){'' if met else ': MISSED'}")
    return met


def chain(api: Api) -> bool:
    print("A step of a chain of no-op scripts")
    jobs, ours = [], []
    for number in range(JOB_CHAIN):
        started = time.perf_counter()
        run_job(api, f"job{number}", "pass")
        jobs.append(time.perf_counter() - started)
    for number in range(ROUNDS):
        actions = [
            table(f"a{it}", *[f"a{it - 1}"] * bool(it), script=script("now")) for it in range(CHAIN + 1)
        ]
        api.create(invocation(*actions, name=f"chain{number}", execution={"workers": 1}))
        api.kubectl("wait", "--for=condition=Succeeded", f"wfi/chain{number}", "--timeout=2m")
        times = [it["output"] for it in api.ended(f"chain{number}")["actions"]]
        ours.append((times[-1] - times[0]) / CHAIN)
    return judged("less than a Job", shown("a Job, to Complete", jobs) / shown("on a worker", ours), 100)


def standby(api: Api) -> bool:
    print("From a file event to the step's first line")
    env, medians = stack.environment(), []
    for size in (0, 1):
        name, seconds = f"standby{size}", []
        api.create(
            pipeline(
                name, when=("filePath", "contains", name), steps=[step(script=script("now"))], standby=size
            )
        )
        api.kubectl("wait", "--for=condition=Ready", f"pipeline/{name}")
        for number in range(2 * ROUNDS + 1):
            stack.bucket().put(key := f"{api.namespace}/{name}/{number}", b"x")
            sent = time.time()
            url, headers = (
                f"{env['HEADRACE_URL']}/v1/namespaces/{api.namespace}/files",
                {"Authorization": f"Bearer {env['HEADRACE_TOKEN']}"},
            )
            requests.post(url, json={"bucket": "lake", "fileKey": key}, headers=headers).raise_for_status()
            time.sleep(1 if size else 3)  # looking meanwhile would take CPU from what is measured
            api.until("pipelines", name, "status.counts.succeeded", number + 1)
            (run,) = (it for it in api.list(RUNS) if dig(it, "spec.file.uri") == f"s3://lake/{key}")
            seconds.append(dig(run, "status.actions.0.output") - sent)
        medians.append(shown(f"standby: {size}", seconds[1:]))  # the first may wait for the worker to start
    return judged("faster with standby", medians[0] / medians[1], 20)


def straggler(api: Api) -> bool:
    print(f"{WORKERS} workers, with 80% of {TOTAL_SECONDS} s of waiting in one eighth of the range")
    run_job(api, "indexed", SHARD, completionMode="Indexed", completions=WORKERS, parallelism=WORKERS)
    times = [
        float(it)
        for pod in api.names("pods", "job-name=indexed")
        for it in api.kubectl("logs", pod).stdout.split()
    ]
    indexed, ours = shown("an Indexed Job", [max(times) - min(times)]), []
    for number in range(3):
        split = action(script=script("skewed"), parallel={"range": {"end": RECORDS}, "workers": WORKERS})
        api.create(invocation(split, name=f"split{number}"))
        api.kubectl("wait", "--for=condition=Succeeded", f"wfi/split{number}", "--timeout=3m")
        seen = dig(api.ended(f"split{number}"), "actions.0.output.counters")
        ours.append(seen["last"] - seen["first"])
        eventually(lambda: not api.list("pods", "headrace.dev/pool"))
    median = shown("split on demand", ours)
    near_ideal = judged("the ideal", median / (TOTAL_SECONDS / WORKERS), 1.2, at_most=True)
    return judged("shorter than the Indexed Job", indexed / median, 4) and near_ideal


if __name__ == "__main__":
    stack.up()
    results = []
    for case in (chain, standby, straggler):
        if case.__name__ in sys.argv[1:] or not sys.argv[1:]:
            with namespace() as scratch:
                results.append(case(scratch))
    sys.exit(not all(results))
