"""A PostgreSQL server on loopback."""

import os
import secrets
import shutil
import signal
import subprocess
import tempfile
from collections.abc import Callable
from contextlib import ExitStack, contextmanager
from dataclasses import dataclass
from pathlib import Path

import psycopg

from headrace.dev.tools import tool
from tests.support.processes import free_port, running
from tests.support.waiting import eventually


@dataclass(frozen=True)
class Postgres:
    port: int
    programs: Path
    restart: Callable  # as after a crash

    def url(self, database="postgres"):
        return f"postgresql://postgres@127.0.0.1:{self.port}/{database}"

    def new_database(self):
        with psycopg.connect(self.url(), autocommit=True) as connection:
            connection.execute(f"CREATE DATABASE {(name := f'test_{secrets.token_hex(4)}')}")
        return self.url(name)


@contextmanager
def postgres_server():
    # It refuses to run as root, and no other user may enter root's cache.
    user = {"user": 65534, "group": 65534, "cwd": "/"} if os.geteuid() == 0 else {}
    programs = tool("postgres", Path(tempfile.gettempdir(), f"headrace-tools-{os.getuid()}")).parent
    folder, port, started = Path(tempfile.mkdtemp()), free_port(), ExitStack()
    os.chown(folder, user.get("user", -1), -1)
    data = ["-D", folder / "data"]
    initdb = [programs / "initdb", *data, "-Upostgres", "-EUTF8", "--no-sync"]
    subprocess.run(initdb, check=True, capture_output=True, **user)

    def restart():
        started.close()
        argv = [programs / "postgres", *data, "-F", "-h127.0.0.1", f"-p{port}", "-k", ""]
        process = started.enter_context(running(argv, folder / "log", **user))
        started.callback(process.wait)
        started.callback(process.send_signal, signal.SIGQUIT)
        probe = [programs / "pg_isready", "-q", "-d", server.url()]
        eventually(lambda: subprocess.run(probe).returncode == 0, describe=(folder / "log").read_text)

    server = Postgres(port, programs, restart)
    try:
        with started:
            restart()
            yield server
    finally:
        shutil.rmtree(folder)
