"""Turns an engine's error into the one line that status shows."""

from __future__ import annotations

import os
import re

from headrace.pod.plan import RunnerError
from headrace.pod.schemes import s3
from headrace.sql.model import ConnectionFault, brief

_LONGEST = 1500
_S3 = s3.S3()
# Each pattern, in DuckDB's or in Spark's words, has the sentence to use in its place.
_KNOWN = {
    r"Table with name (.+?) does not exist|\[TABLE_OR_VIEW_NOT_FOUND\] The table or view (\S+)": (
        "the table {} does not exist; correct its name, or run the action that makes it first"
    ),
    r"password authentication failed|role \S+ does not exist|no pg_hba\.conf entry": (
        "PostgreSQL refused the user or the password; correct them in the key catalog"
    ),
    r"Unable to connect to Postgres(?s:.*)database (\S+) does not exist": (
        "the database {} does not exist in PostgreSQL; create it, or correct the key catalog"
    ),
    r"connect to Postgres(?s:.*)(?:Connection refused|could not translate|timeout expired|No route)": (
        "PostgreSQL cannot be reached; check the host and port in the key catalog, and that the pod's"
        " network allows it"
    ),
    r"transaction blocks not allowed in statement pooling mode": (
        "PgBouncer allows no transactions; set its pool_mode to transaction or session"
    ),
    r"cannot execute [A-Z ]+ in a read-only transaction": (
        "PostgreSQL is read-only, as a standby is; if no failover is under way, give the key catalog the"
        " address of the primary"
    ),
    r'Failed to execute query (?:"ROLLBACK"|(?s:.*)(?:server closed the|terminating connection|FATAL: ))': (
        "the connection to PostgreSQL was cut; if there was no failover, check that neither it nor a pooler"
        " ends idle transactions, and that the pool has three connections for each action"
    ),
    r"NotAuthorizedException|ForbiddenException|^Not authorized|^Forbidden|(?:invalid|unauthorized)_client": (
        "the catalog refused the credentials; check its catalog.credential, catalog.token or AWS keys"
    ),
    r"Error occurred while processing \w+ request": (
        "the catalog cannot be reached; check catalog.uri, and that the pod's network allows it"
    ),
    r"HTTP Error.*?(\w+://[^/']*).*HTTP (?:code )?403\b": (
        "storage at {} refused access; check the pod's AWS_ACCESS_KEY_ID and AWS_SECRET_ACCESS_KEY in the"
        " Secret headrace-storage, or the rights of its account's role"
    ),
}


def explained(message: str, connection: str) -> str | None:
    """Return the sentence for an error about a connection or a missing table, or None for any other."""
    # Without keys DuckDB sends an unsigned request, since a bucket may be public.
    if s3.NO_CREDENTIALS.search(message) or (
        re.search(r"(IO|HTTP) Error.*s3[-.\w]*\.amazonaws\.com", message)
        and _S3.is_without_credentials(os.environ)
    ):
        return _S3.no_credentials
    for pattern, sentence in _KNOWN.items():
        if found := re.search(pattern, message):
            names = [it.replace("`", "").replace('"', "") for it in found.groups() if it]
            return of_connection(connection, sentence.format(*names))
    return None


def of_connection(name: str, sentence: str) -> str:
    return f"connection {name}: {sentence}" if name else sentence


def cause(error: Exception, message: str, connection: str) -> str:
    """Return an error's first line, and log the rest, which may quote rows. `message` is the engine's."""
    if isinstance(error, ConnectionFault):
        return of_connection(connection, str(error))
    if isinstance(error, RunnerError):
        return brief(str(error), _LONGEST)
    first, _, rest = (message := message.strip()).partition("\n")
    known = explained(message, connection)
    if rest or known:
        print(message)
    return known or (brief(first, _LONGEST) or type(error).__name__) + " (the log has the rest)" * bool(rest)
