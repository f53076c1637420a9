"""Starts runners as processes, each with a folder that is laid out as a pod's.

It imports little, so that DuckDB can start while the command is still loading.
"""

import asyncio
import contextlib
import json
import os
import shutil
import signal
import subprocess
import sys
import tempfile
from collections.abc import Callable, Iterator, Mapping
from pathlib import Path
from typing import Any

from headrace.local.home import BUCKET, Home


class Workplace:
    def __init__(self, home: Home, root: Path) -> None:
        self.root, self.termination = root, root / "termination"
        (root / "connection").mkdir(parents=True)
        for key, value in home.connection.items():
            (root / "connection" / key).write_text(value)
        self._env = os.environ | {
            "HEADRACE_ROOT": str(root),
            "HEADRACE_TERMINATION_LOG": str(self.termination),
            "HEADRACE_LOCAL_BUCKET": str(home.files),
            "HEADRACE_OUTPUT_URI": BUCKET,
            "PATH": os.pathsep.join([str(Path(sys.executable).parent), os.environ.get("PATH", os.defpath)]),
        }
        self.process: subprocess.Popen[bytes] | None = None

    def fill(self, files: Mapping[str, bytes]) -> None:
        """Clear what the last attempt left, and write this one's input."""
        self.termination.unlink(missing_ok=True)
        for name in ("input", "scratch"):
            shutil.rmtree(self.root / name, ignore_errors=True)
        entry = {"scratch/runner/__main__.py": b"from headrace.runners.__main__ import main\n\nmain()\n"}
        for name, data in ({f"input/{name}": it for name, it in files.items()} | entry).items():
            (path := self.root / name).parent.mkdir(parents=True, exist_ok=True)
            path.write_bytes(data)

    def start(self, module: list[str], env: Mapping[str, str], **streams: Any) -> subprocess.Popen[bytes]:
        """It has a session of its own, so Ctrl-C reaches only the command, which then cancels the run."""
        argv = [sys.executable, "-m", *module]
        self.process = subprocess.Popen(
            argv, cwd=self.root, env=self._env | dict(env), start_new_session=True, **streams
        )
        return self.process

    def signal(self, number: int) -> None:
        if self.process:
            with contextlib.suppress(ProcessLookupError, PermissionError):
                os.killpg(self.process.pid, number)

    async def run(self, env: Mapping[str, str], log: Path) -> int:
        """Run the attempt whose input is here, and return its exit code."""
        with log.open("ab") as file:
            process = self.start(
                ["headrace.runners", "alone"], env, stdin=subprocess.DEVNULL, stdout=file, stderr=file
            )
        try:
            return await asyncio.to_thread(process.wait)
        finally:
            self.signal(signal.SIGKILL)  # as with a pod, nothing outlives it


class Resident(Workplace):
    """Has one process for all SQL actions, since only one at a time can have the lake open."""

    def __init__(self, home: Home, root: Path) -> None:
        super().__init__(home, root)
        self.turn = asyncio.Lock()
        self.is_alone = False  # no other process of the run will want the lake
        self._has_asked = False
        self._ensure()

    def _ensure(self) -> subprocess.Popen[bytes]:
        if self.process and self.process.poll() is None:
            return self.process
        return self.start(["headrace.runners.resident"], {}, stdin=subprocess.PIPE, stdout=subprocess.PIPE)

    def _exchange(
        self, order: Mapping[str, Any], on_turn: Callable[[int | None], object] = lambda _: None
    ) -> Any:
        process, self._has_asked = self._ensure(), True
        assert process.stdin and process.stdout
        with contextlib.suppress(BrokenPipeError):
            process.stdin.write(
                json.dumps({**order, "patience": 10 if self.is_alone else 0.2}).encode() + b"\n"
            )
            process.stdin.flush()
        for answer in map(json.loads, process.stdout):
            if not isinstance(answer, list):
                return answer
            on_turn(answer[0])
        return process.wait() or 1

    async def ask(self, order: Mapping[str, Any]) -> Any:
        """Return the process's answer, or its exit code if it has ended. The caller holds `turn`."""
        return await asyncio.to_thread(self._exchange, order)

    async def run(self, env: Mapping[str, str], log: Path) -> int:
        return int(await self.ask({"env": dict(env), "log": str(log)}))

    async def run_together(
        self,
        configurations: list[dict[str, Any]],
        env: Mapping[str, str],
        on_turn: Callable[[int | None], None],
    ) -> dict[int, Any]:
        """Run attempts in one commit, and return the endings of those that it has, by index.

        `on_turn` is told whose statements run, so after a fault it has last been told of the culprit.
        """
        order, loop = {"together": configurations, "env": dict(env)}, asyncio.get_running_loop()
        answer = await asyncio.to_thread(
            self._exchange, order, lambda it: loop.call_soon_threadsafe(on_turn, it)
        )
        return {int(index): it for index, it in answer.items()} if isinstance(answer, dict) else {}

    def close(self) -> None:
        """Let it close the lake."""
        assert self.process
        with contextlib.suppress(subprocess.TimeoutExpired):
            self.process.communicate(timeout=10 if self._has_asked else 0)
        if self.process.returncode is None:
            self.signal(signal.SIGKILL)
            self.process.wait()


@contextlib.contextmanager
def resident_in(home: Home) -> Iterator[Resident]:
    """Other attempts get their folders beside its own."""
    with (
        tempfile.TemporaryDirectory(prefix="headrace-", ignore_cleanup_errors=True) as folder,
        contextlib.closing(Resident(home, Path(folder, "sql"))) as resident,
    ):
        yield resident
