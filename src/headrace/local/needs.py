"""Gives an action on this machine what a cluster would, or says why it cannot run here."""

import base64
import os
import shutil
from collections.abc import Iterator
from contextlib import suppress
from importlib.util import find_spec

from headrace.api.base import Json
from headrace.core.programs import files
from headrace.core.programs.resolve import Resolution
from headrace.pod.redaction import COPY_PREFIX, SECRET_PREFIX
from headrace.projects.code import ALIAS
from headrace.projects.loading import Project
from headrace.projects.resolving import Resolved

_ONLY_IN_A_POD = {
    "container": "a container needs a cluster",
    "dbt": "a dbt action needs its image; run dbt itself",
    "maintenance": "maintenance needs a catalog on a server",
}


class Missing(Exception):
    pass


class Supplies:
    """The project's own ConfigMaps and Secrets stand in for the cluster's."""

    def __init__(self, project: Project, owners: list[Resolved]) -> None:
        self._kept = {
            ("ConfigMap", ALIAS): {key: it for owner in owners for key, it in owner.code.files.items()}
        }
        for it in (it for it in project.objects if it.manifest.get("kind") in ("ConfigMap", "Secret")):
            self._kept[it.manifest["kind"], it.name] = _content(it.manifest)

    def file(self, aliases: dict[str, str], location: str) -> bytes:
        name, key = location.split("/")
        if (data := self._kept.get(("ConfigMap", aliases.get(name, name)), {}).get(key)) is None:
            raise Missing(
                f"the project has no ConfigMap {name} with the key {key}; name the file by a ./ path"
            )
        return data

    def files(self, resolution: Resolution) -> dict[str, bytes]:
        """Return the files that a pod would have mounted, by their paths in its input. Raises Missing."""
        aliases = {it.alias: it.name for it in resolution.invocation.spec.config_maps}
        sources = (it.source for it in files.all_files(resolution.action, resolution.infrastructure))
        found = {}
        for source in sources:
            if source.scheme == "local":
                raise Missing(f"{source.uri} is in an image")
            if source.scheme == "configmap":
                found[f"configmaps/{source.location}"] = self.file(aliases, source.location)
        return found

    def variables(self, resolution: Resolution) -> dict[str, str]:
        """Return those of a pod's template, and a pipeline's secret parameters. Raises Missing."""
        template, found = resolution.pod.to_json(), dict[str, str]()
        for source in template.get("envFrom", []):
            kind, reference = (
                ("Secret", source["secretRef"])
                if "secretRef" in source
                else ("ConfigMap", source["configMapRef"])
            )
            if (keys := self._kept.get((kind, reference["name"]))) is None and not reference.get("optional"):
                raise Missing(f"the project has no {kind} {reference['name']}; make that envFrom optional")
            for key, value in (keys or {}).items():
                found |= _variable(source.get("prefix", "") + key, value.decode(), is_secret=kind == "Secret")
        for it in template.get("env", []):
            found |= (
                self._from(it["name"], it["valueFrom"])
                if "valueFrom" in it
                else {it["name"]: it.get("value", "")}
            )
        run = resolution.invocation.spec.file
        for name, secret in run.secrets.items() if run and resolution.action.script else ():
            found |= {
                SECRET_PREFIX + name: self._from(name, {"secretKeyRef": secret.to_json()}).get(name, "")
            }
        return found

    def _from(self, name: str, source: Json) -> dict[str, str]:
        """What the project does not have comes from the user's own variable of that name."""
        ((field, reference),) = source.items()
        kind = "Secret" if field == "secretKeyRef" else "ConfigMap"
        kept = self._kept.get((kind, reference.get("name")), {}).get(reference.get("key"))
        if (value := os.environ.get(name) if kept is None else kept.decode()) is not None:
            return _variable(name, value, is_secret=kind == "Secret")
        if not reference.get("optional"):
            raise Missing(f"{name} comes from the cluster; set that variable here")
        return {}

    def obstacle(self, resolution: Resolution) -> str | None:
        """Return why an action cannot run on this machine, if it cannot."""
        try:
            self.files(resolution)
            self.variables(resolution)
        except Missing as missing:
            return _ONLY_IN_A_POD.get(resolution.action.kind, str(missing))
        return next(self._obstacles(resolution), None)

    def _obstacles(self, resolution: Resolution) -> Iterator[str]:
        action, settings = resolution.action, resolution.settings
        if action.kind in _ONLY_IN_A_POD:
            yield _ONLY_IN_A_POD[action.kind]
        if action.parallel:
            yield "parallel needs a cluster's workers"
        if not action.runs_sql and resolution.summary.image not in (
            settings.runner_image,
            settings.spark_image,
        ):
            yield f"it needs the image {resolution.summary.image}"
        if resolution.pod.volume_mounts and not action.runs_sql:
            yield "it mounts a volume"
        engine = self._kept.get(("Secret", action.connection or ""), {}).get("engine", b"").decode().strip()
        if action.sql and not action.sql.dialect and engine in ("spark", "bigquery"):
            yield f"its SQL is for {engine}; set dialect: {engine}, so that it is translated"
        if action.spark and action.connection:
            yield f"Spark cannot reach the local lake, which stands in for {action.connection}"
        if action.notebook and not (find_spec("papermill") and find_spec("ipykernel")):
            yield "it needs papermill: pip install 'headrace[notebooks]'"
        if action.spark and not (find_spec("pyspark") or os.environ.get("SPARK_HOME")):
            yield "it needs Spark: pip install 'headrace[spark]'"
        if action.spark and not (shutil.which("java") or os.environ.get("JAVA_HOME")):
            yield "Spark needs Java 17 or later; install it, or set JAVA_HOME"


def _variable(name: str, value: str, *, is_secret: bool) -> dict[str, str]:
    """The copy tells the runner to mask the value."""
    return {name: value} | ({f"{COPY_PREFIX}0_{name}": value} if is_secret else {})


def _content(manifest: Json) -> dict[str, bytes]:
    plain, encoded = ("stringData", "data") if manifest["kind"] == "Secret" else ("data", "binaryData")
    found: dict[str, bytes] = {}
    with suppress(
        AttributeError, TypeError, ValueError
    ):  # the action that needs a key says that it is missing
        found |= {key: str(it).encode() for key, it in (manifest.get(plain) or {}).items()}
        found |= {
            key: base64.b64decode(it) for key, it in (manifest.get(encoded) or {}).items() if key not in found
        }
    return found
