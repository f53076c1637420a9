"""The runner's steps, as processes with a folder in place of a pod. GCS is a mock."""

import json
import os
import subprocess
import sys
import threading
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from urllib.parse import unquote

import pytest

from headrace.pod.plan import Plan, Role, Source
from headrace.runners.report import Report
from tests.support.manifests import notebook


@pytest.fixture
def gcs():
    objects = {}

    class Handler(BaseHTTPRequestHandler):
        def reply(self, code, body=b""):
            self.send_response(code)
            headers = {"Content-Length": len(body), "ETag": "1", "Last-Modified": self.date_time_string()}
            for name, value in headers.items():
                self.send_header(name, value)
            self.end_headers()
            self.wfile.write(body)

        def do_GET(self):
            body = objects.get(f"gs:/{unquote(self.path)}")
            self.reply(404) if body is None else self.reply(200, body)

        def do_PUT(self):
            objects[f"gs:/{unquote(self.path)}"] = self.rfile.read(int(self.headers["Content-Length"]))
            self.reply(200)

    with ThreadingHTTPServer(("127.0.0.1", 0), Handler) as server:
        server.objects = objects
        threading.Thread(target=server.serve_forever, args=(0.05,)).start()
        yield server
        server.shutdown()


@pytest.fixture
def pod(tmp_path, gcs):
    key = {"gcs_base_url": f"http://127.0.0.1:{gcs.server_port}", "disable_oauth": True}
    key |= dict.fromkeys(("client_email", "private_key", "private_key_id"), "")
    env = os.environ | {
        "HEADRACE_ROOT": str(tmp_path),
        "HEADRACE_TERMINATION_LOG": str(tmp_path / "termination"),
        "HEADRACE_INVOCATION": "run",
        "HEADRACE_JOB": "job",
        "GOOGLE_SERVICE_ACCOUNT_KEY": json.dumps(key),
    }

    def run(plan):
        (tmp_path / "input").mkdir()
        (tmp_path / "input/plan.json").write_text(plan.dumps())
        for step in (["-m", "headrace.runners", "stage"], [tmp_path / "scratch/runner", "main"]):
            done = subprocess.run([sys.executable, *step], env=env, capture_output=True, text=True)
            if done.returncode:
                break
        return done, Report.parse((tmp_path / "termination").read_text())

    return run


def test_a_file_comes_from_gcs(pod, gcs):
    gcs.objects["gs://bucket/a/run.sh"] = b"#!/bin/sh\necho ran"
    done, report = pod(Plan("container", [Source("gs://bucket/a/run.sh", Role.FILE)], argv=["./run.sh"]))
    assert (done.returncode, done.stdout, report) == (0, "ran\n", Report())


def test_a_huge_error_is_cut_to_fit_the_termination_message(pod, tmp_path):
    code = "raise ValueError('\\n'.join(['é' * 5000] * 9))"
    done, report = pod(Plan("container", argv=[sys.executable, "-c", code]))
    assert done.returncode == 1
    assert report.error.startswith("ValueError: ééé")
    assert (tmp_path / "termination").stat().st_size <= 4096


def test_a_notebook_saved_on_windows_runs_and_is_kept(pod, gcs):
    book = notebook("print(6 * 7)")
    book["metadata"]["kernelspec"] = {"name": "my-env", "display_name": "Mine", "language": "python"}
    gcs.objects["gs://bucket/a.ipynb"] = json.dumps(book, indent=1).replace("\n", "\r\n").encode("utf-8-sig")
    done, report = pod(
        Plan("notebook", [Source("gs://bucket/a.ipynb", Role.MAIN)], output_uri="gs://bucket/out/")
    )
    assert (done.returncode, report) == (0, Report(notebook="gs://bucket/out/run/job.ipynb"))
    assert json.loads(gcs.objects[report.notebook])["cells"][0]["outputs"][0]["text"] == ["42\n"]


@pytest.mark.parametrize(
    ("log", "cause"),
    [
        (
            "Traceback (most recent call last):\n  x\nKeyError: 1\n26/01/01 00:00:00 INFO Stopping",
            "KeyError: 1",
        ),
        ("Traceback (most recent call last):\n  x\nn is 0\nKeyError: 1", "KeyError: 1"),
        ("Traceback (most recent call last):\n  x\nOSError: no\nprinted earlier", "OSError: no"),
        ("Traceback (most recent call last):\n  x\nAssertionError\nprinted earlier", "AssertionError"),
        ("Traceback (most recent call last):\n  x\nValueError: missing:\n  a", "ValueError: missing:"),
        (
            'Exception in thread "main" a.BadError: x\nprinted earlier\n\tat a.B\nCaused by: a.Inner: y',
            "a.BadError: x Caused by: a.Inner: y",
        ),
        (
            'Exception in thread "main" a.Outer: x\n\tat a.B\nCaused by: a.Inner: y\n\tat a.C',
            "a.Outer: x Caused by: a.Inner: y",
        ),
        (
            "Traceback (most recent call last):\n  x\npy4j.protocol.Py4JJavaError: calling o1.save.\n"
            ": java.io.IOException: full\n\tat a.B",
            "java.io.IOException: full",
        ),
        ("7 Graz\n\x1b[31mERROR: the disk is full\x1b[0m\n8 Linz", "ERROR: the disk is full"),
        ("loading\nsh: 1: psql: not found", "sh: 1: psql: not found"),
        ("no plates today", "no plates today"),
        ("id city\n7 Graz\n8 Linz", None),
        ("7,Graz,failed twice", None),
        ("loading\n(7, 'Graz', ' failed ')", None),
        ('{"headrace.dev/report": 5}', None),
        ("", None),
    ],
)
def test_the_cause_is_found_in_a_log(log, cause):
    assert Report.parse(log).error == cause


def test_under_the_runner_a_cause_is_the_first_line_of_its_message(pod):
    code = "print('before', flush=True); raise OSError('one\\ntwo')"
    assert pod(Plan("container", argv=[sys.executable, "-c", code]))[1].error == "OSError: one"


@pytest.mark.parametrize(
    ("written", "report"),
    [
        (b'\xef\xbb\xbf{"a": [0]}\r\n', Report(output={"a": [0]})),
        (b"0", Report(output=0)),
        (b'""', Report(output="")),
        (b"", Report()),
        (
            b"NaN",
            Report(error="its output is not valid JSON: Out of range float values are not JSON compliant"),
        ),
        (b"[" * 50 + b"]" * 50, Report(error="its output is not valid JSON: it is nested more than 32 deep")),
    ],
)
def test_an_output_is_json(pod, written, report):
    code = f"import os; open(os.environ['HEADRACE_ROOT'] + '/scratch/output.json', 'wb').write({written})"
    assert pod(Plan("container", argv=[sys.executable, "-c", code]))[1] == report


@pytest.mark.slow
def test_a_notebooks_cause_leaves_the_rows_of_its_message_in_the_log(pod, gcs):
    book = notebook("raise ValueError('bad rows\\n' + 'ada'.title())")
    gcs.objects["gs://bucket/a.ipynb"] = json.dumps(book).encode()
    done, report = pod(Plan("notebook", [Source("gs://bucket/a.ipynb", Role.MAIN)]))
    assert (report.error, "Ada" in done.stdout) == ("Cell 1 failed: ValueError: bad rows", True)
