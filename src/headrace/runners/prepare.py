"""What can only be done in the action's own image: its local files, and pip."""

from __future__ import annotations

import os
import shutil
import sys
import venv
from pathlib import Path

from headrace.pod.plan import HOME, PACKAGES, RUNNER, WORK, Plan, Role, RunnerError
from headrace.runners import archives, process
from headrace.runners.warm import udf_daemon


def prepare(plan: Plan, *, executor: bool) -> None:
    os.chdir(WORK)
    os.environ["HOME"] = str(HOME)
    os.environ.setdefault("LANG", "C.UTF-8")  # Java decodes its arguments by the locale
    os.environ.setdefault("PYTHONUNBUFFERED", "1")
    for source in plan.needed(executor=executor):
        if source.scheme != "local":
            continue
        if not Path(source.location).is_file():
            raise RunnerError(f"cannot read {source.uri}: the image has no such file")
        if source.role == Role.ARCHIVE:
            archives.unpack(plan.path(source), WORK / source.alias)
        elif source.role in (Role.MAIN, Role.FILE) and not plan.path(source).exists():
            plan.path(source).symlink_to(source.location)
    if key := os.environ.get("GOOGLE_SERVICE_ACCOUNT_KEY"):
        (HOME / "google.json").write_text(key)
        os.environ.setdefault("GOOGLE_APPLICATION_CREDENTIALS", str(HOME / "google.json"))
    if packages := [*map(str, plan.paths(Role.PACKAGE)), *plan.requirements]:
        install(packages)
    if plan.kind == "warm":
        shutil.copy(udf_daemon.__file__, WORK / f"{udf_daemon.MODULE}.py")
    if plan.kind != "container":
        prepend_path("PYTHONPATH", WORK)


def prepend_path(variable: str, *paths: Path) -> None:
    os.environ[variable] = os.pathsep.join(filter(None, [*map(str, paths), os.environ.get(variable)]))


def install(packages: list[str], *, listed_in: str | None = None, where: Path = PACKAGES) -> None:
    """Install into a virtual environment that sees the image's packages behind its own.

    pip then reuses what the image has, instead of fetching a second pyspark, yet can override it.
    """
    if not where.exists():
        venv.create(where, symlinks=True)
        (site,) = where.glob("lib/python*/site-packages")
        (site / "image.pth").write_text("\n".join(path for path in sys.path if path != str(RUNNER)))
        prepend_path("PATH", where / "bin")
    options = [
        "--quiet",
        "--disable-pip-version-check",
        "--no-cache-dir",
        *(["-r", listed_in] if listed_in else []),
    ]
    try:
        # -I keeps the action's own modules from hiding those that pip imports.
        process.run([str(where / "bin/python"), "-I", "-m", "pip", "install", *options, "--", *packages])
    except process.ProcessFailed as error:
        raise process.ProcessFailed(
            f"cannot install {listed_in or 'pythonPackages'}: {error}", error.code
        ) from None


def python() -> str:
    """The interpreter that has the action's packages."""
    return str(PACKAGES / "bin/python") if PACKAGES.exists() else sys.executable


def python_calling(module: str) -> list[str]:
    """Return the command with which that interpreter calls `main` in one of the runner's modules."""
    runner = str(Path(__file__).parents[2])
    return [python(), "-c", f"import sys; sys.path[0] = {runner!r}; from {module} import main; main()"]
