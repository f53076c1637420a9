"""Refuses a store that lacks what the operator has written, such as the ledger of files.

At each start the operator writes a new token to the store, and then to a ConfigMap with the store's address.
When the address changes, the new store must hold the ConfigMap's token: only an up-to-date copy does.

The ConfigMap also has the leader's count of its commits. A store that falls behind it counts as down.
"""

import asyncio
import contextlib
import logging
import secrets

from sqlalchemy import Connection, insert, select

from headrace.api.base import Json
from headrace.api.settings import StoreRecord
from headrace.kube.client import ApiError, Client
from headrace.kube.resources import CONFIG_MAPS, INVOCATIONS, PIPELINES, TASKS
from headrace.operator.cluster.view import Cluster
from headrace.store.copy import is_empty
from headrace.store.database import Database, StoreError
from headrace.store.progress import Progress
from headrace.store.schema import STARTS

log = logging.getLogger(__name__)

_WITNESS_EVERY_SECONDS = 2
_REMEDY = (
    "Go back to the earlier store, or copy it into an empty one first: from SQLite to PostgreSQL, "
    "store.copyFromVolume=true does that. To go on without its history and its ledger of files, "
    "set store.acceptLoss=true for one upgrade."
)


class WrongStore(Exception):
    pass


async def check(cluster: Cluster, database: Database, place: StoreRecord) -> None:
    """Raise WrongStore if the store is not the last one or a copy of it.

    Call it once the caches are full, before anything else uses the store.
    """
    record = await cluster.client.get(CONFIG_MAPS, place.namespace, place.name)
    last, token = (record or {}).get("data", {}), secrets.token_hex(16)
    is_same = last.get("store") == database.address
    try:
        if not (is_same or place.accept_loss):
            await _require_copy(cluster, database, last)
        await database.run_at_once(_add_token, token)
    except StoreError as error:
        if not is_same:
            raise WrongStore(
                f"cannot check the store at {database.address} before its first use: {error}"
            ) from None
        log.warning("starting without the store: %s", error)
        return
    await _note(cluster.client, place, store=database.address, token=token)


class Witness:
    """Keeps the count of the leader's commits in the ConfigMap, where it outlasts the leader."""

    def __init__(self, cluster: Cluster, database: Database, place: StoreRecord, recorded: int) -> None:
        self._client, self._database, self._place, self._recorded = cluster.client, database, place, recorded
        # If no object has a status, as in a new installation, nothing rests on what an earlier store held.
        objects = (it for kind in (TASKS, PIPELINES, INVOCATIONS) for it in cluster.caches[kind].values())
        is_in_use = any("status" in it for it in objects)
        self._progress = Progress(recorded if is_in_use else 0, accept_loss=place.accept_loss)
        self._lock = asyncio.Lock()

    @classmethod
    async def take_over(cls, cluster: Cluster, database: Database, place: StoreRecord) -> "Witness":
        """Guard the store from the last leader's count on. Call it before the engine runs."""
        record = await cluster.client.get(CONFIG_MAPS, place.namespace, place.name)
        witness = cls(cluster, database, place, int((record or {}).get("data", {}).get("commits", 0)))
        database.guard(witness._progress, witness._write)
        return witness

    async def work(self) -> None:
        try:
            await self._database.run_at_once(lambda _: None)  # an idle operator accepts or reports a loss too
        except StoreError as error:
            log.warning("leading without the store: %s", error)
        while True:
            with contextlib.suppress(StoreError):
                await self._write()
            await asyncio.sleep(_WITNESS_EVERY_SECONDS)

    async def _write(self) -> None:
        wanted = self._progress.commits
        async with self._lock:  # those who wait here share the next write
            commits = self._progress.commits
            if wanted <= self._recorded <= commits:
                return
            try:
                await _note(self._client, self._place, commits=str(commits))
            except ApiError as error:
                raise StoreError(f"cannot record the store's progress in a ConfigMap: {error}") from None
            self._recorded = commits


async def _note(client: Client, place: StoreRecord, **data: str) -> None:
    body = {"metadata": {"namespace": place.namespace, "name": place.name}, "data": data}
    try:
        await client.patch(CONFIG_MAPS, body, body)
    except ApiError as error:
        if error.code != 404:
            raise
        await client.ensure(CONFIG_MAPS, body)  # another replica may start at the same time


async def _require_copy(cluster: Cluster, database: Database, last: Json) -> None:
    if "token" in last:
        if not await database.run_at_once(_has_token, last["token"]):
            problem = f"is not an up-to-date copy of the one that was in use, at {last.get('store')}"
            raise WrongStore(f"the store at {database.address} {problem}. {_REMEDY}")
    elif _has_used_a_store(cluster) and await database.run_at_once(is_empty):
        problem = "is empty, but this cluster has runs or files that an earlier store recorded"
        raise WrongStore(f"the store at {database.address} {problem}. {_REMEDY}")


def _has_used_a_store(cluster: Cluster) -> bool:
    """Return whether any object shows that a store was used. Early releases kept no token to show it."""
    runs, pipelines = (cluster.caches[kind].values() for kind in (INVOCATIONS, PIPELINES))
    has_files = any(any(it.get("status", {}).get("counts", {}).values()) for it in pipelines)
    return has_files or any(it.get("status", {}).get("archived") for it in runs)


def _has_token(connection: Connection, token: str) -> bool:
    return connection.scalar(select(STARTS.c.token).where(STARTS.c.token == token)) is not None


def _add_token(connection: Connection, token: str) -> None:
    connection.execute(insert(STARTS), {"token": token})
