"""Connects to PostgreSQL in a way that survives a failover and suits a connection pooler.

A pooler such as PgBouncer gives each transaction to any of its connections, so nothing here outlasts a
transaction: there are no session settings and no prepared statements.
"""

import re
from typing import Any

from sqlalchemy import URL, Engine, create_engine, event, make_url
from sqlalchemy.exc import InvalidatePoolError

# The URL's own options come before these.
_OPTIONS = {"connect_timeout": "5", "tcp_user_timeout": "30000", "keepalives_idle": "30"}
_SEVERAL_HOSTS = re.compile(r"(\w+://(?:[^/]*@)?)([^/?@]*,[^/?@]*)((?:[/?].*)?)")
_HOST = re.compile(r"\[?(.*?)\]?(?::(\d+))?")
_READ_ONLY = (
    "the server is read-only, as a standby is; if no failover is under way, give the URL the primary's"
    " address, or list every server in it"
)


def address_of(text: str) -> URL:
    """Parse a URL, which may list several hosts as libpq's do: `postgresql://one:5432,two:5432/headrace`."""
    if several := _SEVERAL_HOSTS.fullmatch(text):
        hosts = [found for it in several[2].split(",") if (found := _HOST.fullmatch(it))]
        places = {"host": ",".join(it[1] for it in hosts), "port": ",".join(it[2] or "5432" for it in hosts)}
        url = make_url(several[1] + several[3]).update_query_dict(places)
    else:
        url = make_url(text)
    # With one host libpq has no choice to make, and a pooler may still report what an earlier server was.
    has_choice = "," in ",".join(url.normalized_query.get("host", ()))
    options = _OPTIONS | ({"target_session_attrs": "read-write"} if has_choice else {})
    return url.set(drivername="postgresql+psycopg", query={**options, **url.query})


def engine_for(text: str, longest_pause: float, *, only_reads: bool) -> Engine:
    engine = create_engine(address_of(text), connect_args={"prepare_threshold": None})
    failure = engine.dialect.loaded_dbapi.OperationalError
    limit = f"SET LOCAL idle_in_transaction_session_timeout = {int(longest_pause * 1000)}"
    opening = "; ".join(["SHOW transaction_read_only", *[limit] * bool(longest_pause)])

    @event.listens_for(engine, "checkout")
    def begin(connection: Any, record: Any, _: Any) -> None:
        """Begin the transaction, and connect again if the server has gone or is no longer the primary.

        A standby is not even read, since a decision must not rest on a ledger that lags. The connection is
        closed inside its transaction, which makes a pooler drop its own connection to that server too.
        """
        is_new, record.info["is_used"] = "is_used" not in record.info, True
        try:
            if connection.execute(opening).fetchone()[0] == "on" and not only_reads:
                raise failure(_READ_ONLY)
        except engine.dialect.loaded_dbapi.Error as error:
            if is_new:
                raise
            raise InvalidatePoolError from error

    return engine
