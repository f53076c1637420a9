"""A warm Spark application as processes on this machine, with a local master.

Its plans are those that the operator builds. A small server stands in for the operator's leases, which
tests/operator and tests/e2e cover.
"""

import base64
import json
import os
import queue
import subprocess
import sys
import threading
import uuid
from contextlib import contextmanager
from dataclasses import dataclass, field, replace
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer

from headrace.api.invocation import WorkflowInvocation
from headrace.api.problems import parse
from headrace.core.programs.resolve import resolve
from headrace.kube import pools
from headrace.pod.plan import Plan
from headrace.runners.report import Report, unpack
from tests.support.driving import SETTINGS
from tests.support.manifests import invocation
from tests.support.waiting import eventually

LOCAL = {"spark.driver.host": "127.0.0.1", "spark.sql.shuffle.partitions": "1", "spark.ui.port": "0"}
LOCAL |= {
    "spark.ui.showConsoleProgress": "false",
    "spark.driver.defaultJavaOptions": "-XX:TieredStopAtLevel=1",
}


@dataclass
class Attempt:
    configuration: str
    id: str = field(default_factory=lambda: str(uuid.uuid4().int % 2**60))
    log: str = ""
    code: int | None = None
    report: Report | None = None
    is_cancelled: bool = False
    is_gone: bool = False  # its worker has come back for other work

    def wait(self, seconds=240):
        eventually(lambda: self.code is not None, seconds, lambda: self.log)
        return self

    def succeeded(self):
        assert self.wait().code == 0, self.log
        return self

    def printed(self):
        return json.loads(
            next(it[7:] for it in self.succeeded().log.splitlines() if it.startswith("RESULT "))
        )

    def tables(self):
        return unpack(self.succeeded().report.details)


class _Leases(BaseHTTPRequestHandler):
    protocol_version, disable_nagle_algorithm = "HTTP/1.1", True

    def do_POST(self):
        body = json.loads(self.rfile.read(int(self.headers["Content-Length"])))
        code, reply = self._lease(body) if self.path.endswith(":lease") else self._report(body)
        self.send_response(code)
        self.send_header("Content-Length", str(len(data := json.dumps(reply).encode())))
        self.end_headers()
        self.wfile.write(data)

    def _lease(self, body):
        if last := self.server.attempts.get(body["unifiedWorkerRequest"]["lastItem"]):
            last.is_gone = True
        try:
            attempt = self.server.waiting.get(timeout=1)
        except queue.Empty:
            return 200, {"workItems": []}
        item = {"id": attempt.id, "jobId": "run", "initialReportIndex": "1", "reportStatusInterval": "0.2s"}
        item["mapTask"] = {"instructions": [{"read": {"source": {"spec": {}}}}]}
        return 200, {"workItems": [item | {"configuration": attempt.configuration}]}

    def _report(self, body):
        (status,), extras = body["workItemStatuses"], body["unifiedWorkerRequest"]
        attempt = self.server.attempts[status["workItemId"]]
        if attempt.is_cancelled:
            return 409, {}
        attempt.log += base64.b64decode(extras["log"]).decode()
        if status.get("completed"):
            attempt.report, attempt.code = Report.parse(extras["message"]), extras["exitCode"]
        return 200, {"workItemServiceStates": [{"nextReportIndex": "1", "reportStatusInterval": "0.2s"}]}

    def log_message(self, *_):
        pass


class WarmSpark:
    def __init__(self, root, server, process):
        self.root, self._server, self.process = root, server, process

    def start(self, files=None, *, args=None, tracking=None, **action):
        """Submit an action, for which `configmap://code/KEY` names one of the `files`."""
        manifest = invocation(
            {"target": {"name": "job"}} | action, execution={"keepWarm": "1m"}, args=args or {}
        )
        run = parse(WorkflowInvocation, manifest)
        resolution = resolve(run, run.spec.actions[0], SETTINGS, on_spark=True)
        resolution = replace(
            resolution, run_key=uuid.uuid4().hex, tracking=tracking or {}, input=action.get("input")
        )
        copies = {
            f"code/{key}": it if isinstance(it, bytes) else it.encode() for key, it in (files or {}).items()
        }
        attempt = Attempt(pools.configuration(resolution, f"job-{uuid.uuid4().hex[:8]}", copies))
        self._server.attempts[attempt.id] = attempt
        self._server.waiting.put(attempt)
        return attempt

    def python(self, code, files=None, *, args=None, tracking=None, **spark):
        opening = "import json, os, sys\nfrom pyspark.sql import SparkSession, functions as F\n"
        opening += "def result(it): print('RESULT', json.dumps(it), flush=True)\n"
        opening += "" if "builder" in code else "spark = SparkSession.builder.getOrCreate()\n"
        spark |= {"pythonScriptFile": "configmap://code/main.py"}
        return self.start(
            {"main.py": opening + code, **(files or {})}, spark=spark, args=args, tracking=tracking
        )

    def log(self):
        return (self.root / "log").read_text()


@contextmanager
def warm_spark(root, *, connection=None, properties=None, workers=2):
    for name in ("input", "token"):
        (root / name).mkdir(parents=True)
    (root / "token/token").write_text("token")
    for key, value in (connection or {}).items():
        (root / "connection").mkdir(exist_ok=True)
        (root / "connection" / key).write_text(value)
    request = {"connection": "lake"} if connection else {}
    plan = Plan("warm", properties=LOCAL | (properties or {}), context={"workers": workers}, request=request)
    (root / "input/plan.json").write_text(plan.dumps())
    with ThreadingHTTPServer(("127.0.0.1", 0), _Leases) as server, (root / "log").open("wb") as log:
        server.attempts, server.waiting = {}, queue.Queue()
        server.handle_error = lambda *_: None  # the workers are killed in the middle of a request
        threading.Thread(target=server.serve_forever, daemon=True).start()
        settings = {"url": f"http://127.0.0.1:{server.server_port}/", "job": "run", "sql": False}
        env = os.environ | {
            "HEADRACE_ROOT": str(root),
            "HEADRACE_POD": "pod",
            "HEADRACE_TERMINATION_LOG": str(root / "termination"),
            "HEADRACE_WORKER": json.dumps(settings | {"sources": [], "requirements": []}),
            "AWS_EC2_METADATA_DISABLED": "true",
        }
        command = [sys.executable, "-m", "headrace.runners"]
        subprocess.run([*command, "stage"], env=env, check=True)
        process = subprocess.Popen([*command, "main"], env=env, stdout=log, stderr=log)
        try:
            yield WarmSpark(root, server, process)
        finally:
            process.terminate()
            process.wait()
            server.shutdown()
