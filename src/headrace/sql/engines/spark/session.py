"""Gives Headrace's own code a Spark session, in a driver of its own or on a warm application."""

from __future__ import annotations

from functools import cache
from typing import Any

from pyspark.sql import SparkSession

from headrace.pod import host_link


def new_session() -> Any:
    if not host_link.current:
        return SparkSession.builder.getOrCreate().newSession()
    from pyspark.sql.connect.session import SparkSession as RemoteSession

    spark = RemoteSession(host_link.current.call("open")["remote"])
    spark.release_session_on_close = False  # the host closes it
    return spark


def application_id(spark: Any) -> str:
    return str(spark.conf.get("spark.app.id"))


def in_jvm(spark: Any) -> tuple[Any, Any]:
    """Return the driver's JVM and the session in it, for the calls to Hadoop and Iceberg that SQL lacks."""
    if not host_link.current:
        return spark._jvm, spark._jsparkSession
    gateway = _gateway(spark.session_id)
    return gateway.jvm, gateway.entry_point


@cache
def _gateway(session: str) -> Any:
    from py4j.java_gateway import GatewayParameters, JavaGateway

    assert host_link.current
    opened = host_link.current.call("gateway", session=session)
    parameters = GatewayParameters(port=opened["port"], auth_token=opened["token"], auto_convert=True)
    return JavaGateway(gateway_parameters=parameters)
