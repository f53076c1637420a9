"""SQL actions on a lake in S3, in a pod that has an identity and no keys."""

import pytest

from headrace.sql import extensions
from tests.support.iceberg import IcebergLake, iceberg_server
from tests.support.lake import Actions


def check_with_identity(lake, aws, monkeypatch, folder):
    extensions.gather(folder)
    for name in ("AWS_ACCESS_KEY_ID", "AWS_SECRET_ACCESS_KEY"):
        monkeypatch.delenv(name, raising=False)
    monkeypatch.setenv("HEADRACE_DUCKDB_EXTENSIONS", str(folder))
    monkeypatch.setenv("AWS_CONTAINER_CREDENTIALS_FULL_URI", f"{aws.url}/agent")
    lake.sql("numbers", "TABLE", "SELECT range AS n FROM range(5000)")
    lake.sql(
        "total", "TABLE", "SELECT CASE WHEN sum(n) = 12497500 THEN 1 ELSE error('wrong') END FROM numbers"
    )
    assert set(aws.used_keys) & aws.expiries.keys()


@pytest.fixture
def bucket(aws, monkeypatch):
    aws.client("s3").create_bucket(Bucket="lake")
    for name, value in aws.env.items():
        monkeypatch.setenv(name, value)


def test_ducklake(aws, bucket, postgres, monkeypatch, tmp_path):
    lake = Actions({"catalog": postgres.new_database(), "data": "s3://lake/keyless/"})
    check_with_identity(lake, aws, monkeypatch, tmp_path)


@pytest.mark.slow
def test_iceberg(aws, bucket, postgres, monkeypatch, tmp_path):
    with iceberg_server(postgres) as uri:
        check_with_identity(IcebergLake(uri), aws, monkeypatch, tmp_path)
