"""A PostgreSQL server on loopback."""

import os
import secrets
import shutil
import signal
import subprocess
import tempfile
from contextlib import contextmanager
from dataclasses import dataclass
from pathlib import Path

import psycopg

from headrace.dev.tools import tool
from tests.support.processes import free_port, running
from tests.support.waiting import eventually


@dataclass(frozen=True)
class Postgres:
    port: int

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
    folder, server = Path(tempfile.mkdtemp()), Postgres(free_port())
    os.chown(folder, user.get("user", -1), -1)
    data = ["-D", folder / "data"]
    initdb = [programs / "initdb", *data, "-Upostgres", "-EUTF8", "--no-sync"]
    subprocess.run(initdb, check=True, capture_output=True, **user)
    argv = [programs / "postgres", *data, "-F", "-h127.0.0.1", f"-p{server.port}", "-k", ""]
    with running(argv, folder / "log", **user) as process:
        probe = [programs / "pg_isready", "-q", "-d", server.url()]
        eventually(lambda: subprocess.run(probe).returncode == 0, describe=(folder / "log").read_text)
        try:
            yield server
        finally:
            process.send_signal(signal.SIGQUIT)
            process.wait()
            shutil.rmtree(folder)
