"""Amazon S3, and the servers that copy its API."""

from __future__ import annotations

import re
from collections.abc import Mapping
from typing import ClassVar

from headrace.pod.schemes.base import Credentials, Scheme

SERVER = "https://s3.{region}.amazonaws.com"
REGION = r"[-a-z0-9]+"
# What Spark's libraries say at the start of a long list of the places where they looked.
NO_CREDENTIALS = re.compile(
    "Unable to load credentials from any of the providers|No AWS Credentials provided"
)
# IRSA sets the first of these in a pod, and EKS Pod Identity the second.
IDENTITY_VARIABLES = (
    "AWS_WEB_IDENTITY_TOKEN_FILE",
    "AWS_CONTAINER_CREDENTIALS_FULL_URI",
    "AWS_CONTAINER_CREDENTIALS_RELATIVE_URI",
)
_PROVIDER = "spark.hadoop.fs.s3a.aws.credentials.provider"
# Unlike S3A's own chain, these include web identity, which IRSA uses.
_CHAIN = "software.amazon.awssdk.auth.credentials.DefaultCredentialsProvider"
_CHAIN_OF_SDK_1 = "com.amazonaws.auth.DefaultAWSCredentialsProviderChain"
_FIRST_HADOOP_ON_SDK_2 = (3, 4)


class S3(Scheme):
    name, pointer_type, source_type = "s3", "s3file", "s3"
    secret_keys = ("AWS_ACCESS_KEY_ID", "AWS_SECRET_ACCESS_KEY")
    spark_defaults: ClassVar[Mapping[str, str]] = {
        "spark.hadoop.fs.s3.impl": "org.apache.hadoop.fs.s3a.S3AFileSystem",
        _PROVIDER: _CHAIN,
    }
    connector_classes = r"S3AFileSystem|com.amazonaws.Amazon\w+Exception|awssdk.core.exception"
    pod_variables = (*secret_keys, *IDENTITY_VARIABLES, "AWS_SKIP_SIGNATURE")
    node_switch, node_url = "AWS_EC2_METADATA_DISABLED", r"http://[^/ ]+/latest/(api/token|meta-data/)"

    def config(self, credentials: Credentials) -> dict[str, str]:
        config = {
            "region": region(credentials.values),
            "access_key_id": credentials.required("AWS_ACCESS_KEY_ID"),
            "secret_access_key": credentials.required("AWS_SECRET_ACCESS_KEY"),
            "endpoint": _endpoint(credentials),
        }
        if token := credentials.values.get("AWS_SESSION_TOKEN"):
            config["session_token"] = token
        return config

    def listing_request(self, credentials: Credentials, path: str) -> tuple[str, dict[str, str]]:
        url = _endpoint(credentials).rstrip("/") + path
        return url, signed(credentials, "s3", region(credentials.values), "GET", url)

    def spark_properties(self, environment: Mapping[str, str]) -> dict[str, str]:
        properties = {}
        if endpoint := environment.get("AWS_ENDPOINT_URL"):
            properties["spark.hadoop.fs.s3a.endpoint"] = endpoint
            properties["spark.hadoop.fs.s3a.path.style.access"] = "true"
        if usual := environment.get("AWS_REGION"):
            properties["spark.hadoop.fs.s3a.endpoint.region"] = usual
        return properties

    def for_hadoop(self, properties: Mapping[str, str], hadoop: tuple[int, ...]) -> dict[str, str]:
        is_too_new = properties.get(_PROVIDER) == _CHAIN and hadoop < _FIRST_HADOOP_ON_SDK_2
        return {_PROVIDER: _CHAIN_OF_SDK_1} if is_too_new else {}

    def connector(self, hadoop: tuple[int, ...]) -> str:
        return (
            f"add org.apache.hadoop:hadoop-aws:{'.'.join(map(str, hadoop))} to containerImage.packages,"
            " or put it in the image with the AWS SDK that it needs"
        )


def region(values: Mapping[str, str]) -> str:
    """Return the region that a storage Secret or a pod's variables name."""
    name = values.get("AWS_REGION") or values.get("AWS_DEFAULT_REGION") or "us-east-1"
    if not re.fullmatch(REGION, name):
        raise ValueError("AWS_REGION in the Secret headrace-storage is not a region")
    return name


def service_url(credentials: Credentials, service: str, in_region: str | None = None) -> str:
    """Return where another of Amazon's services is, by the variables that Amazon's own libraries read."""
    values = credentials.values
    if own := values.get(f"AWS_ENDPOINT_URL_{service.upper()}") or values.get("AWS_ENDPOINT_URL"):
        return credentials.allowed(own)
    return f"https://{service}.{in_region or region(values)}.amazonaws.com/"


def signed(
    credentials: Credentials,
    service: str,
    in_region: str,
    method: str,
    url: str,
    headers: Mapping[str, str] | None = None,
    body: str = "",
) -> dict[str, str]:
    """Return a request's headers, with its signature."""
    # Few operators ever need this library, and it is slow to import.
    from botocore import auth, awsrequest
    from botocore.credentials import Credentials as Keys

    keys = Keys(*map(credentials.required, S3.secret_keys), credentials.values.get("AWS_SESSION_TOKEN"))
    request = awsrequest.AWSRequest(method, url, headers, body.encode())
    (auth.S3SigV4Auth if service == "s3" else auth.SigV4Auth)(keys, service, in_region).add_auth(request)
    return dict(request.headers)


def _endpoint(credentials: Credentials) -> str:
    endpoint = credentials.values.get("AWS_ENDPOINT_URL")
    return credentials.allowed(endpoint) if endpoint else SERVER.format(region=region(credentials.values))
