"""Google Cloud Storage."""

from __future__ import annotations

import json
from collections.abc import Mapping
from typing import Any, ClassVar

from headrace.pod.schemes.base import Credentials, Scheme

SERVER = "https://storage.googleapis.com"
TOKEN = "GOOGLE_BEARER_TOKEN"


class Gcs(Scheme):
    name, pointer_type, source_type = "gs", "gcsfile", "gcs"
    secret_keys = ("GOOGLE_SERVICE_ACCOUNT_KEY",)
    spark_defaults: ClassVar[Mapping[str, str]] = {
        "spark.hadoop.fs.gs.impl": "com.google.cloud.hadoop.fs.gcs.GoogleHadoopFileSystem",
        "spark.hadoop.fs.gs.auth.type": "APPLICATION_DEFAULT",
    }
    connector_classes = "GoogleHadoopFileSystem"
    # obstore needs a Content-Length and an ETag. GCS leaves them out when it unpacks a gzip-encoded object
    # for a client, and over HTTP/1.1 it leaves the length of a large one out anyway.
    client_options: ClassVar[Mapping[str, Any]] = {
        "default_headers": {"Accept-Encoding": "gzip"},
        "http1_only": False,
    }
    pod_variables = (
        *(*secret_keys, TOKEN, "GOOGLE_APPLICATION_CREDENTIALS", "GOOGLE_SERVICE_ACCOUNT"),
        *("GOOGLE_SERVICE_ACCOUNT_PATH", "GOOGLE_SKIP_SIGNATURE"),
    )
    node_switch, node_url = "NO_GCE_CHECK", r"http://[^/ ]+/computeMetadata/v1/"

    def config(self, credentials: Credentials) -> dict[str, str]:
        if token := credentials.values.get(TOKEN):
            return {"base_url": SERVER, "bearer_token": token}
        return {"base_url": SERVER, "service_account_key": json.dumps(_account_key(credentials))}

    def listing_request(self, credentials: Credentials, path: str) -> tuple[str, dict[str, str]]:
        return SERVER + path, authorization(credentials, "devstorage.read_only")

    def connector(self, hadoop: tuple[int, ...]) -> str:
        return (
            "add the shaded jar of com.google.cloud.bigdataoss:gcs-connector to containerImage.javaJars,"
            " or put it in the image"
        )

    def is_packed(self, attributes: Mapping[str, str]) -> bool:
        return attributes.get("Content-Encoding") == "gzip"


def authorization(credentials: Credentials, scope: str) -> dict[str, str]:
    """Return the header for a request to one of Google's services."""
    from google.auth import jwt

    if token := credentials.values.get(TOKEN):
        return {"Authorization": f"Bearer {token}"}
    claims = {"scope": f"https://www.googleapis.com/auth/{scope}"}
    signer = jwt.Credentials.from_service_account_info(  # type: ignore[no-untyped-call]
        _account_key(credentials), audience=None, additional_claims=claims
    )
    signer.refresh(None)  # this signs a token, and calls no server
    return {"Authorization": f"Bearer {signer.token.decode()}"}


def _account_key(credentials: Credentials) -> dict[str, Any]:
    key = json.loads(credentials.required("GOOGLE_SERVICE_ACCOUNT_KEY"))
    # Other fields of a key file can name another server.
    fields = ("private_key", "private_key_id", "client_email")
    return {field: key.get(field) if isinstance(key, dict) else None for field in fields}
