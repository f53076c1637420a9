"""Gives the remedy for a Spark program's failure that comes from what its image lacks."""

from __future__ import annotations

import re
from collections.abc import Mapping

from headrace.pod.schemes import SCHEMES
from headrace.runners.spark_build import Build

_NO_CLASS = r"(?:ClassNotFoundException|NoClassDefFoundError|Cannot find catalog plugin class)\b"
_NEWER_JAVA = re.compile(
    r"(\S+) has been compiled by a more recent .*?class file version (\d+)\.0.*? up to (\d+)\.0"
)
_CLASS_FILE_OF_JAVA_0 = 44
_OTHER_SCALA = re.compile(
    r"(?:NoSuchMethodError|NoClassDefFoundError|ClassNotFoundException): (?:'\S+ |')?scala[./]"
)
# Spark 3 says this whatever kept it from reading the files.
_UNREAD_FILES = re.compile(
    r"(?i)Unsupported data source type for direct query on files: (csv|json|parquet|orc|text)"
)
_WHERE = "to containerImage.packages, or put the jars in the image"


def explained(message: str, build: Build, properties: Mapping[str, str]) -> str | None:
    """Return the sentence to show in place of an error, or None if the image is not known to be its cause."""
    for scheme in SCHEMES.values():
        if re.search(rf"{_NO_CLASS}.*?(?:{scheme.connector_classes})", message):
            sentence = (
                f"the image's Spark has no connector for {scheme.name}://; {scheme.connector(build.hadoop)}"
            )
            if _logs_events_to(scheme.name, properties):
                sentence += (
                    '. If only the event log needs it, set the property spark.eventLog.enabled: "false"'
                )
            return sentence
    if found := _NEWER_JAVA.search(message):
        needed, present = (int(it) - _CLASS_FILE_OF_JAVA_0 for it in found.groups()[1:])
        return (
            f"{found[1].replace('/', '.')} needs Java {needed}, and the image has Java {present};"
            " use an image with that Java, or an older version of the class's jar"
        )
    if re.search(rf"{_NO_CLASS}.*?org[./]apache[./]iceberg[./]spark", message):
        runtime = f"org.apache.iceberg:iceberg-spark-runtime-{build.series}_{build.scala}"
        bundle = "org.apache.iceberg:iceberg-aws-bundle"
        return f"the image's Spark has no Iceberg; add {runtime} and {bundle}, of one version, {_WHERE}"
    if re.search(rf"{_NO_CLASS}.*?(?:org[./]apache[./]spark[./]sql|io)[./]delta", message):
        return (
            f"the image's Spark has no Delta; add the delta-spark that is for Spark {build.series} {_WHERE}"
        )
    if build.spark < (4, 0) and (found := _UNREAD_FILES.search(message)):
        return (
            f"cannot query the {found[1]} files, and Spark {build.series} does not say why; check their path"
            f" and the log. If they are in S3, {SCHEMES['s3'].connector(build.hadoop)}"
        )
    if _OTHER_SCALA.search(message):
        return (
            f"{message.splitlines()[0]}. A jar may be for another Scala; use one for Scala {build.scala},"
            f" which the image's Spark {build.series} has"
        )
    return None


def _logs_events_to(scheme: str, properties: Mapping[str, str]) -> bool:
    is_on = properties.get("spark.eventLog.enabled", "").lower() == "true"
    return is_on and properties.get("spark.eventLog.dir", "").startswith(scheme)
