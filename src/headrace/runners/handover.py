"""Hands on what an action left behind: its output, its report, and files for storage."""

from __future__ import annotations

import hashlib
import os
import sys
from dataclasses import replace
from pathlib import Path

from headrace.pod import table_notes
from headrace.pod.plan import KUBELETS_LOG, LIBRARIES, OUTPUT, TERMINATION_LOG, RunnerError
from headrace.pod.redaction import redact, refuse_credentials
from headrace.runners.output import MAX_BYTES, MAX_INLINE_BYTES, encode, parse_output
from headrace.runners.report import IN_LOG, SAFE_BYTES, Report, pack, unpack
from headrace.runners.report import MAX_BYTES as MAX_REPORT_BYTES


def collect_output(report: Report) -> None:
    size = OUTPUT.stat().st_size if OUTPUT.exists() else 0
    if size > MAX_BYTES:
        raise RunnerError(f"its output is over {MAX_BYTES // 1024} KiB; write a file, and output its URI")
    if not size:
        return
    try:
        value = parse_output(OUTPUT.read_bytes())
    except ValueError as error:
        raise RunnerError(f"its output is not valid JSON: {error}") from None
    if len(data := encode(value)) <= MAX_INLINE_BYTES:
        refuse_credentials(data)
        report.output = value
    else:
        keep_output(data, report)


def keep_output(data: bytes, report: Report) -> None:
    report.output_uri, report.output_digest = _keep(data, "outputs", "an output of over 3 KB")


def send_report(report: Report) -> None:
    """Write the termination message. A report that does not fit there goes to storage first.

    If that fails, the attempt's outcome stands, because its work is done. The message says what is missing.
    """
    if not (report.fits() or replace(report, usage=None).fits()):  # usage alone is not worth an upload
        try:
            if len(data := report.encode_whole()) > MAX_REPORT_BYTES:
                raise RunnerError(f"it is over {MAX_REPORT_BYTES // 2**20} MiB")
            report.whole_uri, report.whole_digest = _keep(data, "reports", "a report of over 4 KB")
        except RunnerError as error:
            if isinstance(report.details, str) and (tables := unpack(report.details)):
                report.details = pack(table_notes.in_brief(tables))
            if not replace(report, usage=None).fits():
                report.remark = redact(f"Part of its report is missing: {error}")
    # A worker, and a local run, read the message from its file.
    if len(data := report.encode()) > SAFE_BYTES and TERMINATION_LOG == KUBELETS_LOG:
        report.write(_copy_to_log(data))
    else:
        report.write()


def send_by_log(report: Report) -> None:
    """Write a probe's report. It may lack the right to write to storage, so a long one goes to its log."""
    if len(data := report.encode_whole()) <= SAFE_BYTES:
        return report.write()
    copy = _copy_to_log(data)
    if not report.fits():
        report.whole_uri, report.whole_digest = copy
    return report.write(copy)


def _copy_to_log(data: bytes) -> tuple[str, str]:
    """Make a report the log's last line, and return its address and digest."""
    sys.stdout.flush()
    sys.stdout.buffer.write(b"\n" + data + b"\n")
    sys.stdout.buffer.flush()
    return IN_LOG + os.environ["HEADRACE_JOB"], _digest(data)


def _digest(data: bytes) -> str:
    return f"sha256:{hashlib.sha256(data).hexdigest()}"


def _keep(data: bytes, folder: str, what: str) -> tuple[str, str]:
    """Store an attempt's JSON under the namespace's output folder, and return its URI and digest."""
    refuse_credentials(data)
    if not (prefix := os.environ.get("HEADRACE_OUTPUT_URI", "").rstrip("/")):
        raise RunnerError(f"{what} goes by storage; set HEADRACE_OUTPUT_URI for the namespace")
    uri = f"{prefix}/{folder}/{os.environ['HEADRACE_INVOCATION']}/{os.environ['HEADRACE_JOB']}.json"
    upload(data, uri)
    return uri, _digest(data)


def upload(content: Path | bytes, uri: str) -> None:
    """Upload from the action's own image, with the storage library that the stage container brought."""
    from headrace.pod import storage  # most attempts upload nothing, and start sooner without it

    sys.path.append(str(LIBRARIES))
    try:
        storage.upload(content, uri)
    except ImportError as error:
        remedy = "install obstore in the image, or use one with Python 3.11 or later"
        raise RunnerError(f"cannot write {uri}; {remedy}: {error}") from None
