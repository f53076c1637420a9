"""A release of its own, as a second shard: from SQLite to PostgreSQL, to two replicas, through an upgrade."""

import json

import pytest

from headrace.dev import services
from headrace.dev.stack import CHART
from tests.support.certificates import certify
from tests.support.manifests import action, config_map, invocation
from tests.support.waiting import eventually

RUNS, OURS = "workflowinvocations", {"labels": {"headrace.dev/shard": "own"}}
CODE = """
import time, obstore.store

def main(input, context):
    print("from a worker")
    while input and not obstore.store.from_url(input["until"]).list().collect():
        time.sleep(0.2)
"""


@pytest.mark.slow
def test_no_history_is_lost_and_no_run_is_interrupted(api, lake, local_cluster, tmp_path, monkeypatch):
    system, database = local_cluster.in_namespace(services.NAMESPACE), api.namespace.replace("-", "_")
    system.kubectl("exec", "deployment/catalog", "--", "createdb", "-h/tmp", "-Ulake", database)
    url = services.sql_secret(api.namespace, database)["stringData"]["catalog"]
    for name, data in (("store", {"url": url}), ("tls", certify(tmp_path, f"headrace.{api.namespace}.svc"))):
        api.create({"kind": "Secret", "metadata": {"name": name}, "stringData": data})
    api.create(config_map("code", {"main.py": CODE}))
    shared = json.loads(system.helm("get", "values", "headrace", "-ojson").stdout)
    values = {key: shared[key] for key in ("images", "defaults")} | {
        "shard": "own",
        "watchNamespaces": [api.namespace],
        "crds": {"install": False},
        "sharedRoles": {"install": False},
        "server": {"tlsSecret": "tls"},
        "operator": {"resources": {"requests": {"cpu": "20m"}}},
    }
    monkeypatch.setenv("HEADRACE_SERVICE", f"{api.namespace}/https:headrace")

    def upgrade(**changes):
        api.helm("upgrade", "--install", "headrace", CHART, "-f-", stdin=values | changes)
        api.kubectl("rollout", "status", "deployment/headrace", "--timeout=3m")

    def start(name, **fields):
        step = action(script={"uri": "configmap://code/main.py"}, **fields)
        api.create(invocation(step, name=name, metadata=OURS, execution={"workers": 1}))

    try:
        upgrade()
        start("old")
        api.until(RUNS, "old", "status.archived", seconds=90)
        api.delete(RUNS, "old")
        start(
            "long",
            input={"until": lake.uri("go")},
            podTemplate={"env": [{"name": "AWS_ALLOW_HTTP", "value": "true"}]},
        )
        api.until(RUNS, "long", "status.actions.0.attempt.running", seconds=90)
        upgrade(store={"postgresqlSecret": "store", "copyFromVolume": True})
        assert "from a worker" in eventually(lambda: api.headrace("logs", "old", expect=None).stdout)
        upgrade(store={"postgresqlSecret": "store"}, replicas=2)
        before = api.names("pods", "!headrace.dev/pool")
        upgrade(store={"postgresqlSecret": "store", "retentionDays": 30}, replicas=2)
        api.until("leases", "headrace", "spec.holderIdentity", lambda it: it not in before)
        lake.put("go/now", "x")
        (long,) = api.ended("long", seconds=90)["actions"]
        assert (long["state"], long["disruptionCount"], long["retryCount"]) == ("SUCCEEDED", 0, 0)
    finally:
        api.helm("uninstall", "headrace", expect=None)
