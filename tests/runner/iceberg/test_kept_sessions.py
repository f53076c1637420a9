"""Actions that follow one another on one instance of DuckDB, as they do on a worker."""

import random

import pytest

from headrace.sql.engines.duckdb import instances
from headrace.sql.run import run
from tests.support.lake import request
from tests.support.random_writes import random_write
from tests.support.versions_contract import tracked
from tests.support.worker_pool import worker_pool


def test_a_kept_instance_has_nothing_of_the_last_action(lake):
    def kept(name, type_, query):
        return run(
            request(name, {"type": type_, "query": query}, schema=lake.schema), lake.connection, hands_on=True
        )

    try:
        kept("t", "TABLE", "SELECT {'x': 1.5::DOUBLE} AS s")
        kept("v", "VIEW", "FROM t WHERE s.x > 0")
        kept("copy", "TABLE", "FROM v")
        finds = """
            SELECT name FROM duckdb_secrets() WHERE name <> 'headrace'
            UNION ALL SELECT 'setting' WHERE current_setting('disabled_optimizers') <> ''
        """
        assert instances.has_lake() and kept("finds", "ASSERTION", finds).output == {"failingRows": 0}
    finally:
        instances.release()


def test_a_write_reports_the_columns_and_rows_that_a_reader_finds(lake):
    query = (
        "SELECT true AS a, 1 AS b, 1::BIGINT AS c, 1::FLOAT AS d, 1::DOUBLE AS e, 'x' AS \"F f\","
        " today() AS g, TIMESTAMP '2030-01-01' AS h, now() AS i, 1.25::DECIMAL(20, 2) AS j FROM range({})"
    )
    for rows in (3, 0, 2):
        (write,) = tracked(lake, "t", "TABLE", query.format(rows)).writes
        assert sorted(write.columns) == [it[:2] for it in lake.rows("DESCRIBE t")]
        assert write.rows == len(lake.table("t")) == rows


@pytest.mark.slow
def test_a_worker_and_another_writer_leave_the_rows_that_a_list_has(lake, tmp_path):
    chance, table = random.Random(0), []
    with worker_pool(tmp_path, lake.connection, lake.schema) as pool:
        child = pool.child()
        for _ in range(12):
            body, table = random_write(chance, table)
            if chance.random() < 0.3:
                run(request("t", body, schema=lake.schema), lake.connection)
            else:
                (done,) = pool.run(pool.action("t", body.pop("query"), body.pop("type"), **body))
                assert done.outcome == "Succeeded", done.log
                assert {it.rows for it in done.tables.writes} <= {len(table)}
            assert lake.table("t") == sorted(table, key=repr)
        assert pool.child() == child
