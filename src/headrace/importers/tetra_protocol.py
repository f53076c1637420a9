"""TetraScience protocols: v2's protocol.json and v3's protocol.yml."""

import re
from typing import Any

from headrace.api.base import Json
from headrace.api.problems import Invalid, Problem, quote
from headrace.importers.dataplex import Imported
from headrace.importers.spelling import as_text, fold
from headrace.importers.tetra_expressions import Translator, member
from headrace.importers.tetra_fields import Fields, flag, number

_INPUT_FILE = "$( workflow.inputFile )"
_POINTER = ("type", "bucket", "fileKey", "fileId", "version")
_OUTCOME = "a run fails when a step without continueOnError does"


def protocol_spec(fields: Fields, scripts: str, result: Imported) -> Json:
    steps = [Fields(item, path, result) for path, item in fields.take_list("steps")]
    schema = fold(fields.take("protocolSchema") or ("v3" if any(it.has("task") for it in steps) else "v2"))
    if schema not in ("v2", "v3"):
        raise Invalid([Problem("protocolSchema", f"expected v2 or v3, not {quote(schema)}")])
    config = _config(fields, result)
    constants = Fields(fields.take("constants") or {}, "constants", result).rest()
    ids = [str(it.take("id") or it.take("slug") or f"step-{place}") for place, it in enumerate(steps, 1)]
    if twice := next((it for it in ids if ids.count(it) > 1), None):
        raise Invalid([Problem("steps", f"two steps are called {twice}; rename one")])
    translator = Translator(ids, config, constants, result)
    converted = []
    for step_id, step in zip(ids, steps, strict=True):
        head = {"id": step_id, "description": step.take("description")}
        body = (
            _step_v3(step, scripts, translator) if schema == "v3" else _step_v2(step, scripts, config, result)
        )
        converted.append(_present(head | body))
    if schema == "v2":
        message = (
            "is not read: the steps run in order, each with input_file and the config; compare the inputs"
        )
        result.warnings.append(Problem("script.js", message))
    for key in ("successWhen", "onFailed"):
        if (value := fields.take(key)) is not None:
            result.drop(key, value, _OUTCOME)
    spec = {"name": fields.take("name"), "description": fields.take("description")}
    fields.drop_rest("a Protocol has no such field", silent=["type", "namespace"])
    return spec | {"config": config, "constants": constants, "steps": converted}


def _config(fields: Fields, result: Imported) -> Json:
    if isinstance(fields.peek("config"), dict):
        given = {name: Fields(it, f"config.{name}", result) for name, it in fields.take("config").items()}
    else:
        listed = [Fields(item, path, result) for path, item in fields.take_list("config")]
        if nameless := next((it for it in listed if not it.peek("slug")), None):
            raise Invalid([Problem(nameless.at("slug"), "is required")])
        given = {str(it.take("slug")): it for it in listed}
    config = {}
    for name, parameter in given.items():
        kind, label = (
            fold(parameter.take("type") or "string"),
            parameter.take("label") or parameter.take("name"),
        )
        default = "" if parameter.rest().get("default") == "" else parameter.peek("default")
        parameter.take("default")
        if kind == "secret" and default is not None:
            default = None
            result.warnings.append(Problem(parameter.at("default"), "dropped; a secret comes from a Secret"))
        config[name] = _present(
            {
                "type": {"text": "string", "integer": "number"}.get(kind, kind),
                "required": flag(parameter.take("required")) or None,
                "default": default,
                "description": ": ".join(map(str, filter(None, [label, parameter.take("description")])))
                or None,
            }
        )
        parameter.drop_rest("a parameter has no such field")
    return config


def _step_v2(step: Fields, scripts: str, config: Json, result: Imported) -> Json:
    task = Fields(step.take("script"), step.at("script"), result)
    limits = _limits(task, result) | _options(step, result)
    script = _script(task, step.take("functionSlug"), scripts, result)
    step.drop_rest("a step has no such field", silent=["type"])
    given = {"input_file": _INPUT_FILE} | {name: f"$( config{member(name)} )" for name in config}
    return {"script": script, "input": given, **limits}


def _step_v3(step: Fields, scripts: str, translator: Translator) -> Json:
    result = translator.result
    task = Fields(step.take("task"), step.at("task"), result)
    if not isinstance(carry_on := flag(step.take("continueOnError")), bool | None):
        result.drop(step.at("continueOnError"), carry_on, "it must be true or false here")
        carry_on = None
    converted = {
        "if": translator.translate(flag(step.take("if")), step.at("if")),
        "script": _script(task, task.take("function"), scripts, result),
        "input": _as_object(translator.translate(step.take("input"), step.at("input")), step, result),
        "continueOnError": carry_on or None,
        **_options(step, result),
    }
    step.drop_rest("a step has no such field")
    return converted


def _as_object(given: Any, step: Fields, result: Imported) -> Any:
    if given is None or isinstance(given, dict):
        return given
    if given == _INPUT_FILE:
        return {key: f"$( workflow.inputFile.{key} )" for key in _POINTER}
    message = 'must be an object, so it moved to the field value; make the script read input["value"]'
    result.warnings.append(Problem(step.at("input"), message))
    return {"value": given}


def _script(task: Fields, function: Any, scripts: str, result: Imported) -> Json:
    parts = {key: as_text(task.take(key)) for key in ("namespace", "slug", "version")}
    if missing := [key for key, part in parts.items() if not part]:
        raise Invalid(Problem(task.at(key), "is required") for key in missing)
    uri = f"{scripts.rstrip('/')}/{'/'.join(map(str, parts.values()))}.zip"
    message = f"{uri} is a guess; zip the task script's folder and upload it there, or set --scripts"
    if not any(it.message == message for it in result.warnings):
        result.warnings.append(Problem(task.path, message))
    if fold(task.peek("runnerType")) == "ecs":
        task.take("runnerType")
    task.drop_rest("a script step has no such field")
    # The runner looks the slug up in the archive's config.json.
    return {"uri": uri, "function": "main." + re.sub(r"\W", "_", str(function or "main"), flags=re.ASCII)}


def _options(step: Fields, result: Imported) -> Json:
    options = Fields(step.take("options") or {}, step.at("options"), result)
    limits = _limits(options, result)
    options.drop_rest("a step has no such option")
    return limits


def _limits(fields: Fields, result: Imported) -> Json:
    limits = {}
    # ts-sdk's schema has the second spelling of the timeout.
    names = (
        ("memoryInMB", "memory", "Mi"),
        ("timeoutInSec", "timeout", "s"),
        ("timeontInSec", "timeout", "s"),
    )
    for theirs, ours, unit in names:
        if type(amount := number(fields.take(theirs))) is int and amount > 0:
            limits[ours] = f"{amount}{unit}"
        elif amount:
            result.drop(fields.at(theirs), amount, f"set the step's {ours} to a fixed amount")
    return limits


def _present(fields: Json) -> Json:
    return {key: value for key, value in fields.items() if value is not None}
