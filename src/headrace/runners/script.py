"""Running a script step: finding its function, installing its requirements, and calling it."""

from __future__ import annotations

import os
import sys
from pathlib import Path

from headrace.pod import channel
from headrace.pod.plan import PACKAGES, SCRATCH, WORK, Plan, Role, RunnerError
from headrace.runners import prepare, process
from headrace.runners.report import Report

_ERROR = SCRATCH / "script-error"

# This very copy of headrace is loaded by its path, as the script's packages may hold another. The script's
# folder leaves the import path meanwhile, so that none of its modules hides one of Python's from the SDK.
_START = """\
import sys
_, package, work, *arguments = sys.argv
sys.path[:] = [path for path in sys.path if path not in ("", work)]
from importlib.util import module_from_spec, spec_from_file_location
spec = spec_from_file_location("headrace", package)
sys.modules["headrace"] = module_from_spec(spec)
spec.loader.exec_module(sys.modules["headrace"])
from headrace.sdk.call import main
main(*arguments)
"""


def run(plan: Plan, report: Report) -> None:
    function = plan.main_class or "main.main"
    module = function.rpartition(".")[0]
    files = plan.paths(Role.MAIN)
    if files:
        # MODULE may name one of the step's fileUris. Otherwise it is the script, whatever the file's name.
        named = WORK / f"{module}.py"
        file = str(named if plan.main_class and named.is_file() else files[0])
        os.chdir(WORK)
    else:
        file = ""
        os.chdir(_folder_of(module))
        if Path("requirements.txt").is_file():
            prepare.install([], listed_in="requirements.txt")
    try:
        if channel.current:
            _call_here(function, file)
        else:
            _call_in_child(function, file)
    except process.ProcessFailed as failure:
        if failure.code == 1 and _ERROR.exists():
            raise process.ProcessFailed(_ERROR.read_text("utf-8"), 1) from None
        raise


def _call_here(function: str, file: str) -> None:
    """A worker has forked this process for the one call, with the SDK already imported."""
    from headrace.sdk.call import main

    if PACKAGES.exists():
        sys.path[:0] = map(str, PACKAGES.glob("lib/python*/site-packages"))
    try:
        main(str(_ERROR), function, file)
    except SystemExit as ending:
        if ending.code:
            raise process.ProcessFailed("", int(ending.code)) from None


def _call_in_child(function: str, file: str) -> None:
    package = Path(__file__).parent.parent / "__init__.py"
    process.run([prepare.python(), "-c", _START, str(package), str(WORK), str(_ERROR), function, file])


def _folder_of(module: str) -> Path:
    """The archive's root, or the folder that a zip tool put around its files."""
    path = module.replace(".", "/")
    inner = [it for it in sorted(WORK.iterdir()) if it.is_dir() and it.name != "__MACOSX"]
    # A ts-sdk config.json may place the function in another module.
    for marks in ((f"{path}.py", f"{path}/__init__.py"), ("config.json",)):
        found = [it for it in (WORK, *inner) if any((it / mark).is_file() for mark in marks)]
        if WORK in found or len(found) == 1:
            return found[0]
        if found:
            names = " and ".join(it.name for it in found)
            raise RunnerError(f"the archive has a script in both {names}; name the folder in script.function")
    raise RunnerError(f"the archive has no {path}.py; add it, or set script.function to MODULE.FUNCTION")
