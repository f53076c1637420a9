"""Usage, from real processes to the command and the metrics. The metrics API is a mock, behind real RBAC."""

import json
import re

import pytest
import yaml
from aiohttp import web

from tests.operator.kubelet import now
from tests.support.burning import MIB, assert_used, burning_script
from tests.support.host_node import HostNode
from tests.support.manifests import REPOSITORY, action, config_map, invocation, task
from tests.support.waiting import dig, eventually

RUNS = "workflowinvocations"


def cells(table):
    """Return the cells of a table's first row, by the heads of their columns."""
    heads, row, *_ = table.splitlines()
    columns = re.finditer(r"\S+( \S+)* *", heads + " " * 200)
    return {it[0].strip(): row[it.start() : it.end()].strip() for it in columns}


@pytest.mark.slow
def test_the_manuals_task_shows_what_it_used_also_once_its_run_is_pruned(api, operator, tmp_path):
    manual = (REPOSITORY / "docs/usage.md").read_text()
    before = operator.metric("headrace_attempt_cpu_seconds_total", pod="main", measure="FULL")
    with HostNode(api, tmp_path):
        api.create(yaml.safe_load(re.search(r"```yaml\n(.*?)```", manual, re.DOTALL)[1]))
        name = api.latest_ended("hungry", 60)["name"]
    usage = dig(api.until(RUNS, name, "status.archived"), "status.actions.0.usage")
    assert_used(usage, 300, 2)
    row = cells(table := api.headrace("query", "hungry").stdout)
    assert (row["REQUESTS"], row["CPU TIME"]) == ("4Gi, 0.1 CPU", f"{usage['cpuSeconds']:.2f}s"), table
    assert re.fullmatch(r"3[0-5]\dMi", row["PEAK MEMORY"])
    after = operator.metric("headrace_attempt_cpu_seconds_total", pod="main", measure="FULL")
    assert after - before == pytest.approx(usage["cpuSeconds"])
    listed = api.headrace("list", "--usage").stdout
    assert cells(listed)["ADVICE"] == "Asks for 13 times its peak; 640Mi would do"
    api.delete(RUNS, name)
    assert "No finished run" in api.headrace("list", "--usage").stderr
    assert api.headrace("list", "--usage", "--all").stdout == listed


@pytest.mark.slow
def test_the_items_of_a_run_on_workers_that_is_too_large_for_status_are_counted(api, tmp_path):
    api.create(config_map("code", {"big.py": burning_script(150, 0.3), "small.py": burning_script(1, 0)}))
    actions = [
        action("small", script={"uri": "configmap://code/small.py"}, forEach=list(range(200)), memory="2Gi"),
        action("big", script={"uri": "configmap://code/big.py"}, memory="2Gi"),
    ]
    with HostNode(api, tmp_path):
        api.create(invocation(*actions, execution={"workers": 1}))
        assert (status := api.ended(seconds=180))["state"] == "SUCCEEDED"
    assert "actions" not in status
    (row,) = json.loads(api.headrace("list", "--usage", "-ojson").stdout)["usage"]
    assert (row["owner"], row["actions"], row["measure"]) == ("invocation/run", ["big", "small"], "FULL")
    assert (row["requestedMemoryBytes"], row["suggestedMemory"]) == (2048 * MIB, "384Mi")


def test_after_a_kill_why_doubles_the_limit_that_the_namespace_gave(api, kubelet):
    limits = [{"type": "Container", "default": {"memory": "768Mi"}}]
    api.create({"kind": "LimitRange", "metadata": {"name": "sizes"}, "spec": {"limits": limits}})
    api.create(task())
    kubelet.end(kubelet.next_pod(), 137, reason="OOMKilled")
    api.latest_ended()
    cause, remedy = api.headrace("why", "job").stdout.splitlines()
    assert ("(with 768Mi)" in cause, "to 1.5Gi" in remedy) == (True, True)
    assert cells(api.headrace("query", "job").stdout)["PEAK MEMORY"] == "not measured"


@pytest.mark.slow
def test_a_plain_container_is_sampled_through_the_metrics_api_without_a_write(
    api, kubelet, operator, proxy, monkeypatch
):
    pass_on, answers, samples = proxy._pass_on, [], []

    async def serve(request):
        if not request.path.startswith("/apis/metrics.k8s.io/"):
            return await pass_on(request)
        headers = {"Authorization": request.headers["Authorization"]}
        async with proxy._session.get(proxy._upstream + request.raw_path, headers=headers) as real:
            answers.append(real.status)  # the API server checks the rights before it looks for the add-on
        if not samples:
            return web.Response(status=404, text="404 page not found")
        return web.json_response({"metadata": {}, "items": [it | {"timestamp": now()} for it in samples]})

    monkeypatch.setattr(proxy, "_pass_on", serve)
    with operator.configured(sampleSeconds=0.1):
        api.create(invocation(action(memory="4Gi")))
        pod = kubelet.run(kubelet.next_pod())
        eventually(lambda: answers)
        running = api.until(RUNS, "run", "status.actions.0.attempt.running")
        main = {"name": "main", "usage": {"memory": "307200Ki", "cpu": "500000000n"}}
        samples.append({"metadata": pod["metadata"], "window": "15.002s", "containers": [main]})
        eventually(lambda: len(answers) > 3)
        assert api.get(RUNS, "run")["status"] == running["status"]
        kubelet.end(pod)
        usage = api.ended()["actions"][0]["usage"]
        assert cells(api.headrace("query", "run").stdout)["PEAK MEMORY"] == "at least 300Mi (sampled)"
    assert set(answers) == {404}
    assert usage["cpuSeconds"] == usage["wallSeconds"] / 2 > 0
    assert "no size is suggested, since it was only sampled" in api.headrace("list", "--usage").stdout
