"""The files that derive from the models and the chart: `python -m headrace.dev.generate [--check]`."""

import json
import sys
from collections.abc import Iterator
from pathlib import Path

import yaml

from headrace.api.base import Json
from headrace.api.crds import DEFINITIONS, crd, structural_schema
from headrace.api.scalars import IMAGE, LABEL_VALUE, QUANTITY, SHORT_NAME
from headrace.api.settings import Caps, ConcurrencyPool, Defaults, OpenLineage, Smtp
from headrace.dev.images import TARGETS
from headrace.dev.layout import BUNDLE
from headrace.dev.reference import reference_page
from headrace.dev.schemas import SCHEMA_FILE, schema_text
from headrace.dev.shell import run
from headrace.dev.tools import tool

_NOTICE = "Written by `make generate`; do not edit."
_CHART = BUNDLE / "charts/headrace"


def _closed(**properties: Json) -> Json:
    return {"type": "object", "additionalProperties": False, "properties": properties}


def _strict(schema: Json) -> Json:
    """A structural schema as plain JSON Schema, which does not refuse unknown keys unless told to."""
    result = {key: value for key, value in schema.items() if not key.startswith("x-")}
    if "x-kubernetes-int-or-string" in schema:
        result["type"] = ["string", "integer"]
    if "properties" in schema:
        result |= _closed(**{name: _strict(inner) for name, inner in schema["properties"].items()})
    return result | {key: _strict(schema[key]) for key in ("items", "additionalProperties") if key in schema}


def _values_schema() -> Json:
    namespaces = {"type": "array", "uniqueItems": True, "items": {"type": "string", "pattern": SHORT_NAME}}
    switch = _closed(install={"type": "boolean"})
    schema = _closed(
        images=_closed(**{target: {"type": "string", "pattern": IMAGE} for target in TARGETS}),
        watchNamespaces=namespaces,
        replicas={"type": "integer", "minimum": 0},
        leaseSeconds={"type": "integer", "minimum": 3, "maximum": 600},
        shard={"type": "string", "pattern": LABEL_VALUE},
        concurrencyPools={
            "type": "object",
            "propertyNames": {"pattern": SHORT_NAME, "maxLength": 63},
            "additionalProperties": _strict(structural_schema(ConcurrencyPool)),
        },
        server=_closed(tls={"type": "boolean"}, tlsSecret={"type": "string"}),
        networkPolicy=_closed(
            runs={"type": "boolean"},
            enabled={"type": "boolean"},
            **{name: {"type": "array"} for name in ("from", "egress")},
        ),
        monitoring=_closed(
            **{name: {"type": "boolean"} for name in ("podMonitor", "rules", "dashboard")},
            labels={"type": "object", "additionalProperties": {"type": "string"}},
        ),
        openLineage=_strict(structural_schema(OpenLineage)),
        trustedCa=_closed(**{name: {"type": "string"} for name in ("configMap", "key", "javaKey")}),
        proxy=_closed(
            # Every run records these, so they may hold no password.
            **{
                name: {"type": "string", "pattern": r"^(https?://[^@/\s]+/?)?$"} for name in ("http", "https")
            },
            noProxy={"type": "array", "items": {"type": "string", "pattern": "^[-A-Za-z0-9.:/]+$"}},
        ),
        openShift={"enum": ["auto", True, False]},
        runNamespaces=namespaces,
        allowedHosts={"type": "array", "items": {"type": "string", "minLength": 1}},
        store=_closed(
            retentionDays={"type": "integer", "minimum": 1, "maximum": 36500},
            postgresqlSecret={"type": "string"},
            copyFromVolume={"type": "boolean"},
            acceptLoss={"type": "boolean"},
            volume=_closed(
                enabled={"type": "boolean"},
                size={"type": "string", "pattern": QUANTITY},
                storageClassName={"type": "string"},
            ),
        ),
        smtp=_strict(structural_schema(Smtp)),
        crds=switch,
        sharedRoles=switch,
        defaults=_strict(structural_schema(Defaults)),
        caps=_strict(structural_schema(Caps)),
        operator=_closed(
            **{
                name: {"type": "object"}
                for name in ("resources", "nodeSelector", "affinity", "podAnnotations")
            },
            **{name: {"type": "array"} for name in ("imagePullSecrets", "tolerations", "extraEnv")},
            priorityClassName={"type": "string"},
        ),
        **{"global": {"type": "object"}},
    )
    return {"$comment": _NOTICE, **schema}


def generated() -> Iterator[tuple[Path, str]]:
    for definition in DEFINITIONS:
        # Through JSON, so that no part is shared and written as an alias.
        text = f"# {_NOTICE}\n" + yaml.safe_dump(
            json.loads(json.dumps(crd(definition))), sort_keys=False, width=200
        )
        yield BUNDLE / "crds" / f"{definition.plural}.yaml", text
        yield _CHART / "files" / f"{definition.plural}.yaml", text
    yield _CHART / "values.schema.json", json.dumps(_values_schema(), indent=1) + "\n"
    yield BUNDLE / "docs/reference.md", f"<!-- {_NOTICE} -->\n{reference_page()}"
    yield BUNDLE / SCHEMA_FILE, schema_text(_NOTICE)
    options = ("--namespace=headrace-system", "--set=crds.install=false", "--kube-version=1.34.0")
    yield (
        BUNDLE / "charts/plain/headrace.yaml",
        f"# {_NOTICE}\n" + run(tool("helm"), "template", "headrace", _CHART, *options),
    )


def main(*, check: bool) -> None:
    stale = []
    for path, text in generated():
        if not path.exists() or path.read_text() != text:
            stale.append(str(path.relative_to(BUNDLE)))
            if not check:
                path.parent.mkdir(exist_ok=True)
                path.write_text(text)
    if check and stale:
        sys.exit(f"stale: {', '.join(stale)}; run `make generate`")


if __name__ == "__main__":
    main(check="--check" in sys.argv)
