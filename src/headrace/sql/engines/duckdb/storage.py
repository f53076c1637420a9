"""Gives DuckDB the pod's access to S3: the keys in its variables, or else those of its identity.

An identity's keys expire, so a thread renews them. They go in DuckDB's settings and not in its secret,
because a transaction sees a secret as it was when the transaction began, and an action is one transaction.
"""

from __future__ import annotations

import threading
from collections.abc import Iterator, Mapping
from contextlib import contextmanager
from urllib.parse import urlsplit

import duckdb

from headrace.pod.plan import RunnerError
from headrace.pod.schemes import s3

# A file keeps the keys with which it was opened, so they are renewed long before they expire.
RENEW_SECONDS: float = 300


@contextmanager
def allowed(db: duckdb.DuckDBPyConnection, environment: Mapping[str, str]) -> Iterator[None]:
    """Let all of an instance's sessions reach S3. Leave this context before closing the instance."""
    options = {
        "KEY_ID": environment.get("AWS_ACCESS_KEY_ID"),
        "SECRET": environment.get("AWS_SECRET_ACCESS_KEY"),
        "SESSION_TOKEN": environment.get("AWS_SESSION_TOKEN"),
        "REGION": environment.get("AWS_REGION") or environment.get("AWS_DEFAULT_REGION"),
    }
    if endpoint := environment.get("AWS_ENDPOINT_URL"):
        url = urlsplit(endpoint)
        options |= {"ENDPOINT": url.netloc + url.path.rstrip("/"), "URL_STYLE": "path"}
        options["USE_SSL"] = str(url.scheme == "https").lower()
    given = "".join(f", {key} {_literal(value)}" for key, value in options.items() if value)
    db.execute(f"CREATE SECRET headrace (TYPE s3{given})")
    if options["KEY_ID"] or not _may_have_identity(environment) or not (settings := _new_keys()):
        yield
        return
    db.execute(settings)
    cursor, ended, in_use = db.cursor(), threading.Event(), threading.Lock()

    def keep_renewing() -> None:
        while not ended.wait(RENEW_SECONDS):
            try:
                renewal = _new_keys()
            except RunnerError as error:  # the present keys outlast several more tries
                print(f"The keys for S3 were not renewed, since {error}")
                continue
            with in_use:
                if renewal and not ended.is_set():
                    cursor.execute(renewal)

    threading.Thread(target=keep_renewing, daemon=True).start()
    try:
        yield
    finally:
        with in_use:
            ended.set()


def _may_have_identity(environment: Mapping[str, str]) -> bool:
    """Only a pod asks its node for a role. On a user's own machine that would be a wait for nothing."""
    is_pod = "KUBERNETES_SERVICE_HOST" in environment
    return any(map(environment.get, s3.IDENTITY_VARIABLES)) or (is_pod and s3.S3().asks_node(environment))


def _new_keys() -> str | None:
    """Return the statements that give DuckDB new keys, or None if the pod has no identity."""
    from botocore.exceptions import BotoCoreError, ClientError
    from botocore.session import Session

    try:
        # An earlier session would give its keys again until they had nearly expired.
        if not (credentials := Session().get_credentials()):
            return None
        keys = credentials.get_frozen_credentials()
    except (BotoCoreError, ClientError, OSError) as error:
        raise RunnerError(f"the pod's identity gives no keys for S3: {error}") from None
    # A request may be made between two of these. Without a token it gets a 403, on which DuckDB reads the
    # settings again; with another key's token it would get a 400, which is final.
    settings = [
        ("session_token", ""),
        ("access_key_id", keys.access_key),
        ("secret_access_key", keys.secret_key),
        ("session_token", keys.token or ""),
    ]
    return ";".join(f"SET GLOBAL s3_{name} = {_literal(value)}" for name, value in settings)


def _literal(text: str) -> str:
    return str(duckdb.ConstantExpression(text))
