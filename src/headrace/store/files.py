"""Runs' graph files and attempts' logs."""

import time
import zlib

from sqlalchemy import Connection, select

from headrace.store.database import upsert
from headrace.store.schema import GRAPHS, LOGS


def save_graph(connection: Connection, namespace: str, digest: str, content: bytes) -> None:
    row = {"namespace": namespace, "digest": digest, "saved": time.time(), "content": zlib.compress(content)}
    upsert(connection, GRAPHS, [row])


def load_graph(connection: Connection, namespace: str, digest: str) -> bytes | None:
    query = select(GRAPHS.c.content).where(GRAPHS.c.namespace == namespace, GRAPHS.c.digest == digest)
    return None if (data := connection.scalar(query)) is None else zlib.decompress(data)


def save_log(connection: Connection, namespace: str, job: str, uid: str, content: bytes) -> None:
    row = {"namespace": namespace, "job": job, "uid": uid, "saved": time.time()}
    upsert(connection, LOGS, [row | {"content": zlib.compress(content)}])


def load_log(connection: Connection, namespace: str, job: str) -> bytes | None:
    query = select(LOGS.c.content).where(LOGS.c.namespace == namespace, LOGS.c.job == job)
    return None if (data := connection.scalar(query)) is None else zlib.decompress(data)
