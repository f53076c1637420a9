"""Several replicas on PostgreSQL, and shards."""

import signal
import ssl
from contextlib import ExitStack

import pytest
import requests

from tests.operator.folder import Folder
from tests.operator.worker import Worker
from tests.support.certificates import certify
from tests.support.control_plane import LEASE, operator_token
from tests.support.manifests import action, invocation, pipeline, step, table, task
from tests.support.operator import Operator
from tests.support.postgresql import postgres_server
from tests.support.waiting import eventually

RUNS = "workflowinvocations"


@pytest.fixture
def start(api, admin, operator, control_plane, postgres, tmp_path):
    """Starts a replica. The shared operator is down meanwhile."""
    store, token, started = postgres.new_database(), operator_token(admin), []
    with operator.down(), ExitStack() as stack:

        def start_replica(seconds=600, store=store, **settings):
            settings = {"lease": LEASE | {"seconds": seconds}, "watchNamespaces": [api.namespace]} | settings
            started.append(
                replica := Operator(tmp_path / str(len(started)), control_plane, token, store, **settings)
            )
            if folder := settings.get("tlsFolder"):
                replica.url, replica.authority = replica.url.replace("http", "https"), f"{folder}/ca.crt"
            stack.callback(replica.kill)
            return replica.start()

        yield start_replica
    admin.in_namespace(LEASE["namespace"]).kubectl("delete", "leases", "--all")
    assert not [it for it in started if "Traceback" in it.log.read_text()], started[0].log.read_text()


def leading(replica):
    eventually(lambda: replica.metric("headrace_leader"), describe=replica.log.read_text)
    return replica


def test_a_standby_serves_the_api_and_a_clean_stop_hands_over_without_waiting_for_the_lease(
    api, kubelet, start
):
    first = leading(start())
    second = start()
    on_workers = table("a", script={"uri": "s3://lake/main.py"})
    api.create(
        invocation(on_workers, table("b", "a", container={"image": "other"}), execution={"workers": 0})
    )
    token = (editor := api.holding("headrace-editor")).authorization.removeprefix("Bearer ")
    route = f"{second.url}/v1/namespaces/{api.namespace}/invocations/run"
    eventually(lambda: requests.get(route, headers={"Authorization": editor.authorization}).ok)
    item = (worker := Worker(api, second, token=token)).lease()
    assert second.metric("headrace_api_requests_total", verb="PUT") == second.metric("headrace_leader") == 0

    first.process.terminate()
    leading(second)
    worker.report(item, completed=True)
    kubelet.end(kubelet.pod_of("b"))
    status = api.ended()
    assert (status["state"], [it["disruptionCount"] for it in status["actions"]]) == ("SUCCEEDED", [0, 0])
    assert first.process.wait(30) == 0


@pytest.mark.slow
def test_a_leader_that_was_paused_past_its_lease_repeats_nothing_and_ends(api, kubelet, start):
    first = leading(start(seconds=4))
    second = start(seconds=4)
    first.process.send_signal(signal.SIGSTOP)
    api.create(task(trigger={"historyLimit": 0}))
    leading(second)
    kubelet.end(kubelet.next_pod())
    api.latest_ended()
    eventually(lambda: not api.list(RUNS))
    first.process.send_signal(signal.SIGCONT)  # its watches now tell it of a task that has never run
    assert first.process.wait(30) == 1
    assert "another replica has taken the Lease" in first.log.read_text()
    assert api.list(RUNS) == []


@pytest.mark.slow
def test_with_tls_a_standby_forwards_to_the_leader_and_a_renewal_is_picked_up(api, start, tmp_path):
    certify(folder := tmp_path / "tls", "headrace.headrace-system.svc")
    settings = {"tlsFolder": str(folder), "serverUrl": "https://headrace.headrace-system.svc"}
    leading(start(**settings))
    standby, sender = start(**settings), api.holding("headrace-file-sender")
    url, options = (
        f"{standby.url}/v1/namespaces/{api.namespace}/files",
        {"json": [], "verify": standby.authority},
    )
    eventually(lambda: requests.post(url, headers={"Authorization": sender.authorization}, **options).ok)
    assert requests.post(url, **options).status_code == 401
    with pytest.raises(requests.ConnectionError):
        requests.get(f"http://127.0.0.1:{standby.port}/healthz")
    renewed = certify(folder, "headrace.headrace-system.svc")["tls.crt"]
    eventually(lambda: ssl.get_server_certificate(("127.0.0.1", standby.port)) == renewed)


@pytest.mark.slow
@pytest.mark.parametrize("leader_dies", [False, True])
def test_after_a_failover_that_drops_commits_no_file_runs_twice(api, admin, start, s3, leader_dies):
    record = {"namespace": "headrace-system", "name": "headrace-store"}
    with postgres_server() as primary, postgres_server(standby_of=primary) as standby:
        store = f"postgresql://postgres@127.0.0.1:{primary.port},127.0.0.1:{standby.port}/postgres"
        replica = leading(start(seconds=4, store=store, storeRecord=record))
        folder = Folder(api, s3, replica)
        folder.start(pipeline(uri=folder.uri, steps=[step(**{"if": False})], historyLimit=0))
        folder.put("kept.csv")
        folder.counts(succeeded=1)
        eventually(lambda: not api.list(RUNS))
        standby.stop()
        folder.put("dropped.csv")
        folder.counts(succeeded=2)
        eventually(lambda: not api.list(RUNS))
        if leader_dies:
            replica.process.kill()
        primary.stop()
        standby.restart()
        standby.execute("SELECT pg_promote()")
        if leader_dies:
            replica = leading(start(seconds=4, store=store, storeRecord=record))

        def runs_made():
            return replica.metric("headrace_api_requests_total", verb="POST", resource=RUNS)

        before = runs_made()
        folder.put("later.csv")
        api.until("pipelines", "plates", "status.message", lambda it: "lacks what was written" in (it or ""))
        sender = {"Authorization": api.holding("headrace-file-sender").authorization}
        route = f"{replica.url}/v1/namespaces/{api.namespace}/files"
        reply = requests.post(route, json=folder.event("dropped.csv"), headers=sender)
        assert (reply.status_code, runs_made()) == (503, before)

        replica.kill()
        replica = leading(start(seconds=4, store=store, storeRecord=record | {"acceptLoss": True}))
        folder.counts(succeeded=3)
        replica.kill()
        leading(start(seconds=4, store=store, storeRecord=record))
        folder.put("last.csv")
        folder.counts(succeeded=4)
    admin.kubectl("delete", "configmap", record["name"], "-n", record["namespace"])


def test_two_shards_share_a_load_and_repeat_no_run(api, admin, kubelet, start, postgres):
    system = admin.in_namespace(LEASE["namespace"])
    system.kubectl("create", "role", "leases", "--resource=leases", "--verb=get,watch,update")
    system.kubectl(
        "create", "rolebinding", "leases", "--role=leases", "--serviceaccount=headrace-system:headrace"
    )
    shards = [start(), start(store=postgres.new_database(), shard="b", lease=LEASE | {"name": "shard-b"})]
    for number in range(10):
        labels = {"headrace.dev/shard": "b"} if number < 4 else {}
        api.create(task(f"job{number}", metadata={"labels": labels}, workflow={"actions": [action()]}))
    for _ in range(10):
        kubelet.end(kubelet.next_pod())
    assert {api.latest_ended(f"job{number}")["state"] for number in range(10)} == {"SUCCEEDED"}
    for plural in (RUNS, "jobs"):
        made = [it.metric("headrace_api_requests_total", verb="POST", resource=plural) for it in shards]
        assert (made, len(api.list(plural))) == ([6, 4], 10)
    assert system.names("leases") == ["headrace", "shard-b"]
