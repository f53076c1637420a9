"""A cause is the error's own line, in plain words, whatever else the program printed."""

import socket
import threading
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer

import obstore.store
import pytest

from headrace.operator.storage.buckets import failure
from headrace.pod.errors import plain
from headrace.pod.storage import Buckets
from headrace.runners.cause import CauseFinder
from headrace.runners.process import ProcessFailed
from headrace.runners.report import Report

HEADING, FRAME = "Traceback (most recent call last):\n", '  File "a.py", line 1, in f\n    f()\n'
DENIED = b'<?xml version="1.0"?>\n<Error><Code>AccessDenied</Code><Message>No.</Message></Error>'


@pytest.mark.parametrize(
    ("log", "cause"),
    [
        (f"{HEADING}{FRAME}name: Ada\n{FRAME}KeyError: 1", "KeyError: 1"),
        (f"{HEADING}{FRAME}Graz\nKeyError: 1\nLinz", "KeyError: 1"),
        (f"{HEADING}{FRAME}name: Ada\n{FRAME}Boom: no\nname: Bo", "Boom: no"),
        (f"f()\n{FRAME}ValueError: bad rows\nAda is invalid here", "ValueError: bad rows"),
        (f"{FRAME}Graz\nLinz", None),
        ("Ada 7 Graz " * 180, None),
        ("Ada 10%\rBo 20%\rerror: the disk is full\r\n", "error: the disk is full"),
        ("Ada 10%\rBo 20%", None),
        ("10%\r" * 500 + f"{HEADING}{FRAME}KeyError: 1", "KeyError: 1"),
        ("    source: reqwest::Error {\n        error: Os {\n            code: 111,\n    },\n}", None),
        (
            'Ada\nError: Os { code: 2, kind: NotFound, message: "No such file or directory" }',
            "Error: No such file or directory",
        ),
    ],
)
def test_a_cause_is_the_same_with_the_runner_and_without(log, cause):
    finder = CauseFinder()
    for line in log.split("\n"):
        finder.feed(line)
    assert (finder.cause(), Report.parse(log).error) == (cause, cause)


@pytest.mark.parametrize(
    ("message", "line"),
    [
        ("Cell 2 failed: ValueError: bad rows\n  name\n0  Ada", "Cell 2 failed: ValueError: bad rows"),
        ("ValueError: bad rows\rAda", "ValueError: bad rows"),
        (
            "Cell 1 failed: Py4JJavaError: while calling o1.save.\n: a.Full: disk\n\tat a.B",
            "Cell 1 failed: a.Full: disk",
        ),
        (f"{HEADING}{FRAME}KeyError: 1\nAda", "KeyError: 1"),
        ("KeyError: {'a': 1}", "KeyError: {'a': 1}"),
        (None, ""),
    ],
)
def test_a_failed_process_keeps_one_line_of_its_message(message, line):
    assert str(ProcessFailed(message, 1)) == line


@pytest.fixture
def refusing():
    class Handler(BaseHTTPRequestHandler):
        def do_GET(self):
            self.send_response(403)
            self.send_header("Content-Length", str(len(DENIED)))
            self.end_headers()
            self.wfile.write(DENIED)

    with ThreadingHTTPServer(("127.0.0.1", 0), Handler) as server:
        threading.Thread(target=server.serve_forever, args=(0.05,)).start()
        yield f"http://127.0.0.1:{server.server_port}"
        server.shutdown()


def error_from(endpoint):
    config = {"endpoint": endpoint, "access_key_id": "a", "secret_access_key": "b", "region": "us-east-1"}
    store = obstore.store.from_url(
        "s3://lake", config=config, client_options={"allow_http": True}, retry_config={"max_retries": 1}
    )
    with pytest.raises(obstore.exceptions.BaseError) as raised:
        store.list().collect()
    assert "Debug source" in str(raised.value)
    return raised.value


def test_a_refusal_by_storage_is_put_in_its_own_words_everywhere(refusing, monkeypatch):
    words, error = f"{refusing} answered 403 Forbidden: AccessDenied: No.", error_from(refusing)
    assert str(failure("cannot list", error)) == f"cannot list: {words}"
    assert str(ProcessFailed(f"GenericError: {error}", 1)) == f"GenericError: {words}"
    printed = Report.parse(f"{HEADING}{FRAME}GenericError: {error}").error
    assert printed == f"GenericError: {refusing} answered 403 Forbidden"
    for name, value in {"ENDPOINT_URL": refusing, "ACCESS_KEY_ID": "a", "SECRET_ACCESS_KEY": "b"}.items():
        monkeypatch.setenv(f"AWS_{name}", value)
    with pytest.raises(PermissionError) as raised:
        Buckets().get("s3://lake/a.csv")
    assert str(raised.value) == f"cannot read s3://lake/a.csv: {words}"


def test_storage_that_does_not_answer_gives_the_systems_reason():
    with socket.socket() as closed:
        closed.bind(("127.0.0.1", 0))
        endpoint = f"http://127.0.0.1:{closed.getsockname()[1]}"
        assert plain(str(error_from(endpoint))) == f"the request to {endpoint} failed: Connection refused"
