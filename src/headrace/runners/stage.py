"""The init container: brings the runner and the action's files into the pod."""

from __future__ import annotations

import importlib.util
import os
import shutil
import socket
import urllib.request
from concurrent.futures import ThreadPoolExecutor
from http.client import HTTPException
from pathlib import Path

from headrace.pod import storage
from headrace.pod.plan import (
    HOME,
    INPUT,
    LIBRARIES,
    PASSWD,
    RUNNER,
    WORK,
    Plan,
    Role,
    RunnerError,
    Source,
)
from headrace.pod.schemes import PREFIXES
from headrace.runners import archives


def fetch_files(plan: Plan, *, executor: bool) -> None:
    for folder in (WORK, HOME):
        folder.mkdir(parents=True, exist_ok=True)
    sources = [it for it in plan.needed(executor=executor) if it.scheme != "local"]
    by_path = {plan.path(it): it for it in sources}
    if all(it.scheme == "configmap" for it in sources):
        list(map(_fetch, by_path.values(), by_path))
    else:
        with ThreadPoolExecutor(8) as pool:
            list(pool.map(_fetch, by_path.values(), by_path))
    for source in sources:
        if source.role == Role.ARCHIVE:
            archives.unpack(plan.path(source), WORK / source.alias)
            plan.path(source).unlink()
    event_logs = plan.properties.get("spark.eventLog.dir", "").replace("s3a://", "s3://", 1)
    if not executor and event_logs.startswith(PREFIXES):
        storage.upload(b"", f"{event_logs.rstrip('/')}/.keep")  # Spark wants the folder to exist


def bring_runner(plan: Plan, *, executor: bool) -> None:
    # Hadoop refuses to run as a user that the image has no name for.
    PASSWD.write_text(f"root:x:0:0::/root:/bin/sh\nspark:x:{os.getuid()}:{os.getgid()}::{HOME}:/bin/sh\n")
    here = Path(__file__).parent
    for package in ("pod", "runners", "sdk", "sql"):
        shutil.copytree(here.parent / package, RUNNER / "headrace" / package, dirs_exist_ok=True)
    shutil.copy(here.parent / "__init__.py", RUNNER / "headrace")
    # Run as a folder, the runner is importable without a PYTHONPATH that the action would inherit.
    shutil.copy(here / "bootstrap.py", RUNNER / "__main__.py")
    if plan.wraps and not executor:
        LIBRARIES.mkdir(exist_ok=True)
        shutil.copytree(_origin("obstore").parent, LIBRARIES / "obstore", dirs_exist_ok=True)
        shutil.copy(_origin("typing_extensions"), LIBRARIES)
    if (plan.kind == "table" or plan.request.get("connection")) and not executor:
        shutil.copytree(_origin("sqlglot").parent, LIBRARIES / "sqlglot", dirs_exist_ok=True)


def _origin(module: str) -> Path:
    spec = importlib.util.find_spec(module)
    if not (spec and spec.origin):
        raise RunnerError(f"the runner image lacks {module}")
    return Path(spec.origin)


def _fetch(source: Source, path: Path) -> None:
    path.parent.mkdir(parents=True, exist_ok=True)
    uri = f"{source.scheme}://{source.location}"
    if source.scheme == "configmap":
        shutil.copyfile(INPUT / "configmaps" / source.location, path)
    elif source.scheme == "https":
        socket.setdefaulttimeout(120)
        try:
            urllib.request.urlretrieve(uri, path)
        except (OSError, HTTPException, ValueError) as error:
            raise RunnerError(f"cannot read {source.without_query}: {error}") from None
    else:
        storage.download(uri, path)
    if source.role == Role.FILE:
        path.chmod(0o755)  # storage keeps no modes, and a file may be a program
