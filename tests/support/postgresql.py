"""A PostgreSQL server on loopback, its standby, and PgBouncer."""

import os
import secrets
import signal
import subprocess
import tempfile
from collections.abc import Callable
from contextlib import ExitStack, contextmanager
from dataclasses import dataclass
from pathlib import Path
from urllib.parse import urlsplit

import psycopg

from headrace.dev.tools import tool
from tests.support.debian import NOBODY, OPEN_TOOLS, unpacked
from tests.support.processes import free_port, listening, running
from tests.support.waiting import eventually


@dataclass(frozen=True)
class Postgres:
    port: int
    programs: Path
    restart: Callable  # as after a crash
    stop: Callable

    def url(self, database="postgres"):
        return f"postgresql://postgres@127.0.0.1:{self.port}/{database}"

    def execute(self, statement):
        with psycopg.connect(self.url(), autocommit=True) as connection:
            connection.execute(statement)

    def new_database(self):
        self.execute(f"CREATE DATABASE {(name := f'test_{secrets.token_hex(4)}')}")
        return self.url(name)


@contextmanager
def open_folder():
    """A temporary folder that belongs to the user whom servers run as."""
    with tempfile.TemporaryDirectory() as folder:
        os.chown(folder, NOBODY.get("user", -1), -1)
        yield Path(folder)


@contextmanager
def postgres_server(standby_of=None):
    programs, port = tool("postgres", OPEN_TOOLS).parent, free_port()
    with open_folder() as folder, ExitStack() as started:
        data = ["-D", folder / "data"]
        create = [programs / "initdb", "-Upostgres", "-EUTF8"]
        if standby_of:
            create = [programs / "pg_basebackup", "-d", standby_of.url(), "-R", "--checkpoint=fast"]
        subprocess.run([*create, *data, "--no-sync"], check=True, capture_output=True, **NOBODY)

        def restart():
            started.close()
            argv = [programs / "postgres", *data, "-F", "-h127.0.0.1", f"-p{port}", "-k", ""]
            process = started.enter_context(running(argv, folder / "log", **NOBODY))
            started.callback(process.wait)
            started.callback(process.send_signal, signal.SIGQUIT)
            probe = [programs / "pg_isready", "-q", "-d", server.url()]
            eventually(lambda: subprocess.run(probe).returncode == 0, describe=(folder / "log").read_text)

        server = Postgres(port, programs, restart, started.close)
        restart()
        yield server


@contextmanager
def pgbouncer(url, **settings):
    """Give the URL of the same database through PgBouncer, which by default pools by transaction."""
    (root, env), port, behind = unpacked("pgbouncer"), free_port(), urlsplit(url).port
    settings = {"pool_mode": "transaction", "server_round_robin": 1, "auth_type": "any"} | settings
    settings |= {"listen_addr": "127.0.0.1", "listen_port": port, "unix_socket_dir": ""}
    lines = ["[databases]", f"* = host=127.0.0.1 port={behind} user=postgres", "[pgbouncer]"]
    with open_folder() as folder:
        (folder / "ini").write_text("\n".join([*lines, *(f"{key} = {it}" for key, it in settings.items())]))
        with running([root / "usr/sbin/pgbouncer", folder / "ini"], folder / "log", env=env, **NOBODY):
            eventually(lambda: listening(port), describe=(folder / "log").read_text)
            yield url.replace(f":{behind}/", f":{port}/")
