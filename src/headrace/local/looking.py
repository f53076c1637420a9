"""Answers `tables`, `lineage` and `sql` from the local lake."""

import io
import secrets
from collections.abc import Callable
from contextlib import closing, redirect_stdout
from typing import Any

from headrace.api.base import Json
from headrace.local.home import NAMESPACE, Home


class NoLake(Exception):
    def __init__(self) -> None:
        super().__init__("this folder has no local lake; run `headrace run --local` here first")


def ask_index(home: Home, question: Callable[..., Any], *arguments: object) -> Any:
    """Call one of `store.tables.browsing`'s functions. Each owner that has run here counts as existing."""
    from headrace.store.database import Database
    from headrace.store.tables import builds

    if not home.has_lake:
        raise NoLake
    with closing(Database(home.store)) as database:
        unlisted: Json = {"spec": {"triggerSpec": {}, "workflow": {}}, "metadata": {}}
        owners = {it.owner: unlisted for it in database.transact(builds.of_namespace, NAMESPACE) if it.owner}
        return database.transact(question, NAMESPACE, owners, *arguments)


def query(home: Home, body: Json) -> tuple[bytes, Json]:
    """Run a QUERY, and return its log and its output. Raises NoLake or RunnerError."""
    from headrace.sql.run import run

    if not home.has_lake:
        raise NoLake
    with redirect_stdout(log := io.StringIO()):
        request = {"kind": "sql", "target": {"name": "sql"}, "body": body, "run_key": secrets.token_hex(8)}
        output = run(request, home.connection).output
    return log.getvalue().encode(), output
