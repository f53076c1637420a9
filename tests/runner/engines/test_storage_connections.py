"""An instance of DuckDB keeps its connections to S3 from one action to the next."""

import os
import socket
from contextlib import suppress
from urllib.parse import urlsplit

from headrace.sql.engines.duckdb import instances
from headrace.sql.run import run
from tests.support.lake import request
from tests.support.relay import relay_to


def test_actions_reuse_connections_and_go_on_after_the_server_has_closed_them(lake, monkeypatch):
    def count_up(numbers):
        for number in numbers:
            query = f"SELECT n + 1 AS n FROM t{number - 1}" if number else "SELECT 0 AS n"
            body = {"type": "TABLE", "query": query}
            run(request(f"t{number}", body, schema=lake.schema), lake.connection, hands_on=True)

    with relay_to(urlsplit(os.environ["AWS_ENDPOINT_URL"]).port) as relay, monkeypatch.context() as changed:
        changed.setenv("AWS_ENDPOINT_URL", f"http://127.0.0.1:{relay.port}")
        try:
            count_up(range(20))
            assert 1 < len(relay.clients) < 20  # each action reads a file and writes one
            for client in relay.clients:
                with suppress(OSError):
                    client.shutdown(socket.SHUT_RDWR)
            count_up(range(20, 22))
        finally:
            instances.release()
    assert lake.table("t21") == [(21,)]
