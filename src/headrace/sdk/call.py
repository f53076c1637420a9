"""The process in which a step's function is called. `headrace.runners.script` starts it."""

from __future__ import annotations

import copy
import json
import os
import sys
import traceback
from pathlib import Path

from headrace.pod import channel
from headrace.pod.plan import INPUT, INPUT_FILE, LIBRARIES, OUTPUT, Plan
from headrace.pod.redaction import SECRET_PREFIX
from headrace.pod.storage import Buckets
from headrace.sdk import parallel, task_script
from headrace.sdk.compat import provide_ts_sdk
from headrace.sdk.context import Context
from headrace.sdk.model import to_json
from headrace.sdk.tables import Tables


def main(error_file: str, function: str, file: str) -> None:
    """The working directory is the script's folder. `file` is empty for an archive."""
    sys.argv = [file or function]
    sys.path.append(str(LIBRARIES))
    try:
        _call(Path.cwd(), Path(file) if file else None, function)
    except Exception as error:
        traceback.print_exc()
        cause = f"{type(error).__name__}: {error}".removesuffix(": ")
        Path(error_file).write_text(cause, "utf-8", errors="replace")
        sys.exit(1)
    except SystemExit as error:
        if error.code is not None and not isinstance(error.code, int):
            print(error.code, file=sys.stderr)
            Path(error_file).write_text(str(error.code).strip(), "utf-8", errors="replace")
            sys.exit(1)
        raise


def _call(folder: Path, file: Path | None, function: str) -> None:
    environment, entry = os.environ, {} if file else task_script.declared(folder, function)
    run = Plan.load().context | {"job": environment.get("HEADRACE_JOB")}
    run["invocation"] = environment.get("HEADRACE_INVOCATION") or run["invocation"]
    context = Context(
        run,
        Buckets(),
        output_uri=environment.get("HEADRACE_OUTPUT_URI"),
        secrets={
            key.removeprefix(SECRET_PREFIX): it
            for key, it in environment.items()
            if key.startswith(SECRET_PREFIX)
        },
        folder=folder,
        allowed_ids=task_script.allowed_ids(entry),
        tables=Tables.of_this_pod(),
    )
    given = json.loads(path.read_bytes()) if (path := INPUT / INPUT_FILE).exists() else {}
    as_given = copy.deepcopy(given)  # the function may change it
    provide_ts_sdk()
    loaded = task_script.load(folder, file, entry.get("function", function))
    if channel.current and "start" in channel.current.spec:
        result = parallel.call(loaded, given, context, channel.current)
    else:
        result = loaded(given, context)
    context._confirm_input(as_given)
    try:
        OUTPUT.write_bytes(to_json(result).encode())
    except (TypeError, ValueError, RecursionError) as error:
        raise TypeError(f"the return value of {function} is not JSON: {error}") from None
