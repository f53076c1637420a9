"""Running a notebook, and keeping the executed copy however it ends."""

from __future__ import annotations

import importlib.util
import json
import os
import shlex
import sys
from pathlib import Path
from typing import Any

from headrace.pod.plan import (
    INPUT,
    INPUT_FILE,
    LIBRARIES,
    NOTEBOOK_FILE,
    RUNNER,
    SCRATCH,
    Plan,
    Role,
    RunnerError,
)
from headrace.pod.text import read_text
from headrace.runners import handover, notebook_parameters, process, spark
from headrace.runners.prepare import python
from headrace.runners.report import Report

_EXECUTED = SCRATCH / "executed.ipynb"
_ERROR = SCRATCH / "notebook-error"
_STARTUP = SCRATCH / "notebook-startup.py"
_PYTHON_OF_LIBRARIES = (3, 11)  # the obstore that the stage container brings loads in no older one
_FIND_RUNNER = f'__import__("sys").path += [{str(Path(__file__).parents[2])!r}, {str(LIBRARIES)!r}]\n'
_DEFINE_CONTEXT = 'context = __import__("headrace.sdk.tables", fromlist=["Tables"]).Tables.of_this_pod()\n'


def run(plan: Plan, report: Report, startup: str = "") -> None:
    """`startup` is code for the kernel to run before the first cell."""
    if _folder(plan):
        _require_storage()
    if plan.executor_pod and spark.find_home():  # a session starts only if the notebook asks for one
        os.environ["PYSPARK_SUBMIT_ARGS"] = shlex.join([*spark.submit_options(plan), "pyspark-shell"])
    if startup := startup + (_DEFINE_CONTEXT if plan.request.get("connection") else ""):
        _STARTUP.write_text(_FIND_RUNNER + startup)
        os.environ["PYTHONSTARTUP"] = str(_STARTUP)
    try:
        process.run([python(), str(RUNNER), "papermill"])
    except process.ProcessFailed as failure:
        try:
            _keep(plan, report)
        except RunnerError as error:
            report.remark = str(error)
        cause = _ERROR.read_text() if _ERROR.exists() else str(failure)
        raise process.ProcessFailed(spark.fault_of_image(cause, plan) or cause, failure.code) from None
    _keep(plan, report)


def _require_storage() -> None:
    """Refuse now, and not once the notebook has done its work, if the executed copy could not be kept."""
    if sys.version_info < _PYTHON_OF_LIBRARIES and not importlib.util.find_spec("obstore"):
        raise RunnerError(
            f"the image has Python 3.{sys.version_info[1]} and no obstore, so the executed notebook could"
            " not be kept; install obstore in the image, or use one with Python 3.11 or later"
        )


def execute(plan: Plan) -> None:
    """In a process of its own, so that papermill may come from the action's packages."""
    try:
        import ipykernel  # noqa: F401
        import papermill
    except ImportError as error:
        sys.exit(f"the image lacks {error.name}; add papermill and ipykernel to it, or to pythonPackages")
    (notebook,) = plan.paths(Role.MAIN) or [INPUT / NOTEBOOK_FILE]
    cleaned = SCRATCH / "input.ipynb"
    cleaned.write_text(read_text(notebook), "utf-8")
    book = papermill.iorw.load_notebook_node(str(cleaned))
    kernelspec = book.metadata.get("kernelspec", {})
    language = kernelspec.get("language", "python")
    is_python = language.lower() == "python"
    try:
        papermill.execute_notebook(
            cleaned,
            _EXECUTED,
            parameters=_parameters(plan, book.cells),
            # A Python notebook often names its author's own environment, which the image cannot have.
            kernel_name="python3" if is_python else kernelspec["name"],
            language="python" if is_python else language,
            progress_bar=False,
            stdout_file=sys.stdout,
            stderr_file=sys.stderr,
        )
    except papermill.PapermillExecutionError as error:
        _ERROR.write_text(f"Cell {error.exec_count} failed: {error.ename}: {error.evalue}", errors="replace")
        raise


def _parameters(plan: Plan, cells: list[Any]) -> dict[str, Any]:
    """A notebook without a cell tagged `parameters` gets none, and reads its arguments from variables."""
    cell = next((it for it in cells if "parameters" in it.metadata.get("tags", [])), None)
    if cell is None:
        return {}
    given = json.loads(file.read_bytes()) if (file := INPUT / INPUT_FILE).exists() else {}
    return notebook_parameters.parameters(plan.variables, given, notebook_parameters.defaults_of(cell.source))


def _folder(plan: Plan) -> str:
    prefix = os.environ.get("HEADRACE_OUTPUT_URI", "").rstrip("/")
    return plan.output_uri or (prefix and f"{prefix}/notebooks")


def _keep(plan: Plan, report: Report) -> None:
    if not _EXECUTED.exists():
        return
    if not (folder := _folder(plan)):
        report.remark = (
            "The executed notebook was not kept; set outputUri, or HEADRACE_OUTPUT_URI for the namespace"
        )
        return
    uri = f"{folder.rstrip('/')}/{os.environ['HEADRACE_INVOCATION']}/{os.environ['HEADRACE_JOB']}.ipynb"
    handover.upload(_EXECUTED, uri)
    report.notebook = uri
