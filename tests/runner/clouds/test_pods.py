"""How a pod reaches buckets: without credentials, with its identity, and across regions."""

import time
from contextlib import contextmanager
from types import SimpleNamespace

import duckdb
import pytest

from headrace.pod import storage
from headrace.pod.plan import RunnerError
from headrace.runners.cause import read_log
from headrace.sdk import reading, sources
from headrace.sql import extensions, faults
from headrace.sql.engines.duckdb import storage as duckdb_storage
from headrace.sql.engines.iceberg.storage import settings
from tests.support.aws import KEYS
from tests.support.waiting import eventually


def set_variables(monkeypatch, variables):
    for name, value in variables.items():
        monkeypatch.setenv(name, value)


@pytest.mark.parametrize("scheme", ["s3", "gs"])
@pytest.mark.parametrize("may_ask", [False, True])
def test_a_pod_without_credentials_names_the_secret(aws, google, monkeypatch, tmp_path, scheme, may_ask):
    switches = dict.fromkeys(("AWS_EC2_METADATA_DISABLED", "NO_GCE_CHECK"), str(not may_ask).lower())
    set_variables(monkeypatch, switches)
    with pytest.raises(RunnerError) as raised:
        storage.download(f"{scheme}://lake/main.py", tmp_path / "main.py")
    assert str(raised.value).startswith(
        f"cannot read {scheme}://lake/main.py: the pod has no credentials for {scheme}://; "
        "create the Secret headrace-storage"
    )
    assert bool(aws.metadata_requests) is may_ask


def test_spark_and_duckdb_name_the_secret_too(aws):
    spark = (
        "java.nio.file.AccessDeniedException: s3://lake/a: software.amazon.awssdk.core.exception."
        "SdkClientException: Unable to load credentials from any of the providers in the chain"
    )
    duck = "IO Error: Could not resolve hostname error for HTTP PUT to 'https://lake.s3.amazonaws.com/a'"
    causes = [read_log(f'Exception in thread "main" {spark}').cause()]
    causes += [faults.explained(it, "headrace-sql") for it in (spark, duck)]
    assert all("create the Secret headrace-storage" in it for it in causes)


def test_a_pod_uses_buckets_in_several_regions(aws, monkeypatch):
    set_variables(monkeypatch, KEYS)
    aws.regions = {"near": "us-east-1", "far": "ap-south-1"}
    buckets = storage.Buckets()
    for name, region in aws.regions.items():
        aws.client("s3").create_bucket(Bucket=name)
        buckets.put(f"s3://{name}/a", name.encode(), {})
        assert b"".join(buckets.get(f"s3://{name}/a").chunks) == name.encode()
        table = {"metadata": {"location": f"s3://{name}/table"}}
        assert settings(SimpleNamespace(properties={}), table)["s3.region"] == region


def test_a_gzip_encoded_object_in_gcs_is_read_unpacked(google, monkeypatch, tmp_path):
    monkeypatch.setenv("GOOGLE_BEARER_TOKEN", "token")
    google.put("b/a.csv", b"a,b\n", encoded=True)
    storage.download("gs://b/a.csv", tmp_path / "staged")
    read = reading.read({"fileKey": "a.csv"}, storage.Buckets().get("gs://b/a.csv"), "body", str(tmp_path))
    assert (tmp_path / "staged").read_bytes() == read["body"] == b"a,b\n"
    with pytest.raises(ValueError, match="gzip-encoded, so it cannot be split"):
        sources.bundles({"bytes": "gs://b/a.csv", "parts": 2})


@contextmanager
def duck(environment):
    with duckdb.connect(config={"autoinstall_known_extensions": False, "threads": 1}) as db:
        db.load_extension(str(extensions.in_wheel("httpfs")))
        with duckdb_storage.allowed(db, environment):
            yield db.cursor()


def identity_variables(aws, kind, folder):
    variables = {"AWS_ENDPOINT_URL": aws.url, "AWS_REGION": "us-east-1"}
    if kind == "pod identity":
        return variables | {"AWS_CONTAINER_CREDENTIALS_FULL_URI": f"{aws.url}/agent"}
    (token := folder / "token").write_text("the pod's token")
    return variables | {"AWS_WEB_IDENTITY_TOKEN_FILE": str(token), "AWS_ROLE_ARN": "arn:aws:iam::1:role/lake"}


@pytest.mark.parametrize("kind", [pytest.param("irsa", marks=pytest.mark.slow), "pod identity"])
def test_duckdb_renews_the_pods_keys_during_one_query(aws, monkeypatch, tmp_path, kind):
    set_variables(monkeypatch, variables := identity_variables(aws, kind, tmp_path))
    monkeypatch.setattr(duckdb_storage, "RENEW_SECONDS", 0.1)
    aws.client("s3").create_bucket(Bucket="long")
    for number in range(4):
        aws.client("s3").put_object(Bucket="long", Key=f"{number}.csv", Body=f"{number + 1}\n".encode())

    def outlast_the_key(request, key):
        """Each file's last request takes so long that its key, and every earlier one, expires."""
        if request.method == "GET" and request.path.endswith(".csv"):
            issued = list(aws.expiries)
            eventually(lambda: len(aws.expiries) > len(issued) + 1)
            aws.expiries |= dict.fromkeys(issued, time.time())

    with duck(variables) as db:
        db.execute("BEGIN; CREATE TABLE t (n INT)")
        aws.before = outlast_the_key
        files = [f"s3://long/{it}.csv" for it in range(4)]
        options = "auto_detect = false, header = false, columns = {n: 'INT'}"
        db.execute(f"INSERT INTO t FROM read_csv(?, {options})", [files])
        assert db.execute("SELECT sum(n) FROM t").fetchall() == [(10,)]
    assert len(set(aws.used_keys)) >= 4
    assert not aws.metadata_requests


def test_duckdb_says_why_the_pods_identity_was_refused(aws, monkeypatch, tmp_path):
    set_variables(monkeypatch, variables := identity_variables(aws, "irsa", tmp_path))
    aws.trusts = lambda role, token: False
    with pytest.raises(RunnerError, match=r"identity gives no keys for S3.*Not authorized"), duck(variables):
        pass


@pytest.mark.parametrize(("is_pod", "is_off", "asks"), [(1, 0, True), (1, 1, False), (0, 0, False)])
def test_duckdb_asks_for_the_nodes_role_only_in_a_pod_that_may(aws, monkeypatch, is_pod, is_off, asks):
    variables = {"AWS_EC2_METADATA_DISABLED": str(bool(is_off)).lower()}
    set_variables(monkeypatch, variables)
    with duck(variables | ({"KUBERNETES_SERVICE_HOST": "127.0.0.1"} if is_pod else {})):
        assert bool(aws.metadata_requests) is asks


def test_duckdb_reads_and_writes_a_bucket_in_another_region(aws):
    aws.client("s3").create_bucket(Bucket="distant")
    aws.regions["distant"] = "eu-west-1"
    with duck(aws.env | {"AWS_SECRET_ACCESS_KEY": "it's a secret"}) as db:
        db.execute("COPY (SELECT 7) TO 's3://distant/a.parquet'")
        assert db.execute("FROM 's3://distant/*.parquet'").fetchall() == [(7,)]
