"""The keys of a connection's Secret."""

from __future__ import annotations

import hashlib
import os
from collections.abc import Mapping
from urllib.parse import urlsplit

from headrace.pod.plan import CONNECTION, RunnerError
from headrace.pod.text import read_text
from headrace.sql.model import DEFAULT_ENGINE, DIALECTS, ConnectionFault

SPARK_CATALOG = "lake"
_FORMATS = {
    "iceberg": "org.apache.iceberg.spark.extensions.IcebergSparkSessionExtensions",
    "delta": "io.delta.sql.DeltaSparkSessionExtension",
}


def mounted() -> dict[str, str]:
    """Return the keys of the connection that this pod has."""
    return {file.name: read_text(file) for file in CONNECTION.iterdir() if file.is_file()}


def setting(connection: Mapping[str, str], key: str, default: str | None = None) -> str:
    """A value, without the line end that a Secret made from a file has."""
    value = connection.get(key, "").strip() or default
    if value is None:
        raise RunnerError(f"the connection's Secret lacks the key {key}")
    return value


def _choice(connection: Mapping[str, str], key: str, default: str, known: Mapping[str, str]) -> str:
    if (value := setting(connection, key, default).lower()) not in known:
        raise RunnerError(f'the connection\'s {key} is "{value}"; use one of {", ".join(known)}')
    return value


def engine_of(connection: Mapping[str, str]) -> str:
    return _choice(connection, "engine", DEFAULT_ENGINE, DIALECTS)


def is_local(connection: Mapping[str, str]) -> bool:
    """Return whether it names a DuckLake whose catalog is a file, as that of `headrace run --local` is."""
    return engine_of(connection) == "ducklake" and setting(connection, "catalog", "").startswith("file:")


def catalog_options(connection: Mapping[str, str]) -> dict[str, str]:
    """Return the options of a REST catalog, without their prefix."""
    setting(connection, "catalog.uri")
    options = {
        key.removeprefix("catalog."): setting(connection, key, "")
        for key in connection
        if key.startswith("catalog.")
    }
    if (type_ := options.setdefault("type", "rest")) != "rest":
        raise ConnectionFault(
            f"catalog.type is {type_}, which only engine: spark can use; name a REST catalog"
        )
    if not options["uri"].startswith(("http://", "https://")):
        raise ConnectionFault("catalog.uri must start with http:// or https://")
    return options


def is_rest(connection: Mapping[str, str]) -> bool:
    """Return whether a connection names an Iceberg REST catalog."""
    engine = engine_of(connection)
    return engine == "iceberg" or (engine == "spark" and setting(connection, "catalog.type", "") == "rest")


def iceberg_lake(connection: Mapping[str, str]) -> str:
    """Return the name of a REST catalog's lake.

    The protocol gives a catalog no id, so its address stands in.
    """
    address = urlsplit(setting(connection, "catalog.uri"))
    place = (address.netloc.rpartition("@")[2].lower(), address.path.rstrip("/"))
    warehouse = setting(connection, "catalog.warehouse", "").rstrip("/")
    return f"iceberg-{hashlib.sha256(repr((place, warehouse)).encode()).hexdigest()[:12]}"


def bucket_options(environment: Mapping[str, str]) -> dict[str, str]:
    """Return Iceberg's options for the S3 server that a pod's variables name."""
    region = environment.get("AWS_REGION") or environment.get("AWS_DEFAULT_REGION")
    options = {"client.region": region} if region else {}
    if endpoint := environment.get("AWS_ENDPOINT_URL"):
        options |= {"s3.endpoint": endpoint, "s3.path-style-access": "true"}
    return options


def spark_format(connection: Mapping[str, str]) -> str:
    return _choice(connection, "format", "iceberg", _FORMATS)


def spark_can_use(connection: Mapping[str, str]) -> bool:
    return engine_of(connection) in ("spark", "iceberg")


def spark_properties(connection: Mapping[str, str]) -> dict[str, str]:
    """Return what Spark must know before its JVM starts. The values may hold credentials."""
    format_ = spark_format(connection)
    properties = {"spark.sql.extensions": _FORMATS[format_], "spark.sql.session.timeZone": "UTC"}
    if format_ == "delta":
        properties["spark.sql.catalog.spark_catalog"] = "org.apache.spark.sql.delta.catalog.DeltaCatalog"
        properties["spark.sql.defaultCatalog"] = "spark_catalog"
        prefix = "spark.sql.catalog.spark_catalog"
    else:
        name = setting(connection, "catalog", SPARK_CATALOG)
        prefix = f"spark.sql.catalog.{name}"
        properties |= {prefix: "org.apache.iceberg.spark.SparkCatalog", "spark.sql.defaultCatalog": name}
        properties[f"{prefix}.cache-enabled"] = "false"  # other actions commit meanwhile
        options = catalog_options(connection) if engine_of(connection) == "iceberg" else {}
        properties |= {f"{prefix}.{key}": it for key, it in (bucket_options(os.environ) | options).items()}
    for key in connection:
        if key.startswith(("catalog.", "spark.")):
            name = prefix + key.removeprefix("catalog") if key.startswith("catalog.") else key
            properties[name] = setting(connection, key, "")
    return properties
