"""Two replicas on PostgreSQL, a real API server, S3 and simulated pods, with a record of every change."""

import json
import shutil
import tempfile
import threading
from contextlib import ExitStack, contextmanager
from dataclasses import dataclass, field
from functools import partial
from pathlib import Path

from headrace.kube.namespace import account_objects
from headrace.kube.resources import INVOCATIONS, JOBS, PODS
from tests.operator.proxy import Proxy
from tests.support.api import Api, connect
from tests.support.control_plane import LEASE, Plane, control_plane_in, operator_token
from tests.support.operator import Operator
from tests.support.pod_simulator import simulate_pods
from tests.support.postgresql import Postgres, postgres_server
from tests.support.s3 import s3_server
from tests.support.watching import changes, in_background

LEASE_SECONDS, POOL_LIMIT = 4, 4
RECORDED = (INVOCATIONS, JOBS, PODS)


@dataclass
class Stage:
    plane: Plane
    postgres: Postgres
    s3: object
    api: Api
    store: str
    replicas: dict = field(default_factory=dict)  # each with its own proxy
    history: list = field(default_factory=list)

    def leader(self):
        """The replica that holds the Lease, if it is alive."""
        lease = self.api.in_namespace(LEASE["namespace"]).get("leases", LEASE["name"]) or {"spec": {}}
        holder = lease["spec"].get("holderIdentity", "")
        alive = (it for it in self.replicas if it.process and it.process.poll() is None)
        return next((it for it in alive if holder.endswith(f"-{it.process.pid}")), None)


@contextmanager
def foundations(folder):
    """Without a watch cache or compaction, a watch can resume across a restart and misses nothing."""
    (folder / "s3").mkdir()
    with (
        control_plane_in(folder, "--watch-cache=false", "--etcd-compaction-interval=0") as plane,
        postgres_server() as postgres,
        s3_server(folder / "s3") as s3,
    ):
        yield plane, postgres, s3


@contextmanager
def staged(folder, plane, postgres, s3, module=Operator.module, recorded=RECORDED):
    admin = connect(plane.kubeconfig)
    stage = Stage(plane, postgres, s3, api := admin.new_namespace(), postgres.new_database())
    for _, manifest in account_objects(api.namespace, "headrace-runner"):
        api.create(manifest)
    api.create({"kind": "Secret", "metadata": {"name": "headrace-storage"}, "stringData": s3.env})
    settings = {
        "lease": LEASE | {"seconds": LEASE_SECONDS},
        "watchNamespaces": [api.namespace],
        "watchSilenceSeconds": 4,
        "concurrencyPools": {"database": {"limit": POOL_LIMIT}},
        "run": {"defaults": {"retryBackoff": "0.2s", "maxDisruptions": 100}},
    }
    with ExitStack() as stack:
        for name in ("one", "two"):
            stack.callback((proxy := Proxy(plane.host, plane.certificate)).close)
            replica = Operator(folder / name, proxy, operator_token(admin), stage.store, **settings)
            replica.settings["serverUrl"] = replica.url
            replica.module, stage.replicas[replica] = module, proxy
            stack.callback(replica.kill)
        recorders = (partial(_record, stage, resource) for resource in recorded)
        stack.enter_context(in_background(plane.kubeconfig, simulate_pods, *recorders))
        yield stage


def keep_evidence(stage, seed):
    """Copy the seed, the replicas' logs and the record of changes to a new folder, and return that."""
    folder = Path(tempfile.mkdtemp(prefix=f"headrace-chaos-seed-{seed}-"))
    (folder / "seed").write_text(f"{seed}\n")
    history = sorted(stage.history, key=lambda it: it[0])
    (folder / "history.jsonl").write_text("".join(f"{json.dumps(it)}\n" for it in history))
    for replica in stage.replicas:
        if replica.log.exists():
            shutil.copy(replica.log, folder / f"{replica.log.parent.name}.log")
    return folder


@contextmanager
def evidence_on_failure(stage, seed):
    try:
        yield
    except BaseException as error:  # pytest's timeout is no Exception
        error.add_note(f"The seed {seed}, the logs and the history are in {keep_evidence(stage, seed)}")
        raise


async def _record(stage, resource, client, version):
    async for change, item in changes(client, resource, stage.api.namespace, version):
        item["metadata"].pop("managedFields", None)
        stage.history.append((int(item["metadata"]["resourceVersion"]), change, item))


@contextmanager
def supervised(replicas):
    """Start each replica, and again whenever it has ended, as a kubelet would."""
    stop = threading.Event()

    def keep_alive():
        while not stop.wait(0.1):
            for replica in replicas:
                if not replica.process or replica.process.poll() is not None:
                    replica.launch()

    (thread := threading.Thread(target=keep_alive)).start()
    try:
        yield
    finally:
        stop.set()
        thread.join()
