"""A report of any size goes from the runner, through a real bucket, to the real driver."""

from datetime import date, timedelta

import pytest

from headrace.core.attempts.jobs import of_exit
from headrace.driver.surroundings import OutputUnavailable
from headrace.pod import storage
from headrace.runners import handover
from headrace.runners import report as reports
from headrace.runners.report import Report
from tests.core.simulation import Simulation
from tests.support.driving import NoGuard, driver_on
from tests.support.manifests import action, invocation

PARTITIONS = {"partitions": [str(date(2010, 1, 1) + timedelta(it)) for it in range(5000)]}
OUTPUT = {"text": "x" * 3000}


@pytest.fixture
def send(empty_s3, tmp_path, monkeypatch):
    """Return a function that sends a report as the runner does, and returns the termination message."""
    variables = {"OUTPUT_URI": "s3://lake/out", "INVOCATION": "run", "JOB": tmp_path.name}
    for name, value in (empty_s3.env | {f"HEADRACE_{k}": v for k, v in variables.items()}).items():
        monkeypatch.setenv(name, value)
    monkeypatch.setattr(reports, "TERMINATION_LOG", log := tmp_path / "termination")
    for name in ("TERMINATION_LOG", "KUBELETS_LOG"):
        monkeypatch.setattr(handover, name, log)

    def send(report):
        handover.send_report(report)
        assert log.stat().st_size <= 4096
        return log.read_text()

    return send


def received(message, log="", code=0):
    """Return the report that the driver acts on, and the action's status."""
    seen = []

    class Witness(NoGuard):
        async def after_attempt(self, invocation, action, status, found):
            seen.append(found.seen)
            return found

    async def read(namespace, uri, limit):
        if uri.startswith(reports.IN_LOG):
            return log.rstrip().rpartition("\n")[2].encode()
        try:
            return b"".join(storage.Buckets().get(uri).chunks)
        except OSError as error:
            raise OutputUnavailable(str(error)) from None

    run = Simulation(invocation(action("a")))
    run.driver = driver_on(run.backend, run.invocation, run.execution, read_output=read, guard=Witness())
    run.backend.live()[0].seen = of_exit(code, Report.parse(message), None)
    run.settle()
    return seen[-1].report, run.execution.statuses[0]


@pytest.mark.parametrize(
    "fields",
    [
        {"details": PARTITIONS, "output": OUTPUT, "job_id": "query-1"},
        {"output": OUTPUT, "notebook": f"s3://lake/{'long/' * 200}a.ipynb"},
    ],
)
def test_a_large_report_arrives_whole(send, fields):
    report, status = received(send(Report(**fields)))
    assert report == Report(**fields)
    assert (status.state, status.output, status.message) == ("SUCCEEDED", OUTPUT, None)


def test_a_small_report_and_a_long_error_need_no_storage(send, monkeypatch):
    monkeypatch.delenv("HEADRACE_OUTPUT_URI")
    assert Report.parse(send(Report(details={"rows": 1}))) == Report(details={"rows": 1})
    report = Report.parse(send(Report(error="e" * 9000, output=OUTPUT)))
    assert (report.error[:300], report.output, report.remark) == ("e" * 300, OUTPUT, None)


def test_without_a_folder_the_outcome_stands_and_status_names_the_remedy(send, monkeypatch):
    monkeypatch.delenv("HEADRACE_OUTPUT_URI")
    report, status = received(send(Report(details=PARTITIONS, output=OUTPUT)))
    assert (status.state, status.output, report.details) == ("SUCCEEDED", OUTPUT, None)
    assert "Part of its report is missing" in status.message
    assert "set HEADRACE_OUTPUT_URI" in status.message


def test_a_report_that_was_replaced_in_storage_is_not_believed(send):
    message = send(Report(details=PARTITIONS, output=OUTPUT))
    storage.upload(Report(output="forged").encode_whole(), Report.parse(message).whole_uri)
    _, status = received(message)
    assert (status.state, status.output) == ("SUCCEEDED", OUTPUT)
    assert status.message.endswith("is not what the action wrote")


@pytest.mark.parametrize("containers", [3, 4, 12])
@pytest.mark.parametrize("details", [None, PARTITIONS])
def test_a_message_that_the_kubelet_cuts_for_sidecars_is_read_from_the_log(send, capfd, containers, details):
    sent = Report(output=OUTPUT, details=details)
    report, status = received(send(sent)[: 12 * 1024 // containers], capfd.readouterr().out)
    assert (report, status.output) == (Report(output=OUTPUT, details=details), OUTPUT)


def test_a_cut_failure_keeps_its_cause_and_a_cut_output_without_its_log_counts_as_lost(send, capfd):
    _, status = received(send(Report(error="no rows", output=OUTPUT))[:1024], capfd.readouterr().out, code=2)
    assert status.failure_reason == "no rows (exit code 2)"
    _, status = received(send(Report(output=OUTPUT))[:1024], "another line")
    assert (status.output, status.output_lost) == (None, True)
