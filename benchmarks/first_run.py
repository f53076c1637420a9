"""From `headrace dev up` to a first SQL run with nothing cached, against the first release."""

import json
import os
import subprocess
import sys
import tempfile
import time
from collections.abc import Iterator
from pathlib import Path

from benchmarks.results import Result
from headrace.dev import stack
from tests.support.api import connect
from tests.support.manifests import REPOSITORY, invocation, table
from tests.support.released import unpack_source

_SQL = {"type": "TABLE", "query": "SELECT * FROM range(3)"}


def _timed(source: Path) -> float:
    """The machine's Debian packages stay installed, so neither side pays for those."""
    with tempfile.TemporaryDirectory(prefix="headrace-first-") as cache:
        env = os.environ | {"PYTHONPATH": str(source / "src"), "XDG_CACHE_HOME": cache}
        env.pop("HEADRACE_DEV_DIR", None)
        command = [Path(sys.executable).with_name("headrace"), "dev"]
        started = time.perf_counter()
        try:
            subprocess.run([*command, "up"], env=env, check=True, stdout=sys.stderr)
            api = connect(Path(cache, "headrace/cluster/kubeconfig"))
            api.create(invocation(table("shop.first", sql=_SQL)))
            status = api.ended(seconds=120)
            assert status["state"] == "SUCCEEDED", json.dumps(status)
            return time.perf_counter() - started
        finally:
            subprocess.run([*command, "down"], env=env, check=True, stdout=sys.stderr)
            subprocess.run(
                ["umount", "--quiet", f"{cache}/headrace/images/overlay"], check=False
            )  # buildah's


def first(_: object, rounds: int) -> Iterator[Result]:
    """Once, whatever `rounds` is. Headrace goes first, so that any cache on the way helps the baseline."""
    assert not stack.is_up(), "it starts clusters of its own; run `make down` first"
    with tempfile.TemporaryDirectory() as released:
        unpack_source(released)
        ours, before = _timed(REPOSITORY), _timed(Path(released))
    yield Result(
        "From `dev up` to a first SQL run, with nothing cached",
        "s",
        [ours],
        0.5,
        "The first release",
        [before],
    )
