"""Turns a pipeline and its protocol into the invocation that a file gets."""

import json
import re
from collections.abc import Iterator
from datetime import datetime
from typing import Any

from headrace.api.actions import SparkProgram
from headrace.api.base import API_VERSION, Json
from headrace.api.invocation import Cause, Trigger, WorkflowInvocation
from headrace.api.meta import PIPELINE_LABEL
from headrace.api.notifications import NotificationsConfig
from headrace.api.pipeline import Pipeline
from headrace.api.pod import KeyReference
from headrace.api.problems import Invalid, Problem, parse, quote
from headrace.api.protocol import Parameter, Protocol, Steps
from headrace.api.scalars import VARIABLE
from headrace.api.workflow import Workflow
from headrace.core import names
from headrace.core.documents.graph_file import digest_of
from headrace.core.ownership import inheritable, owner_reference
from headrace.core.pipelines import queue_names
from headrace.core.pipelines.file_versions import key_of
from headrace.core.programs import placeholders
from headrace.core.programs.memory import STARTING_MEMORY
from headrace.core.validation.specs import checked_graph
from headrace.pod.marks import is_plain_key

_RETRIES = 3
_NOT_PARAMETERS = ("notificationsConfig", "pipelineName")
_TYPES: dict[str, tuple[type, ...]] = {
    "string": (str,),
    "number": (int, float),
    "boolean": (bool,),
    "object": (dict, list),  # TetraScience's protocols use this type for lists too
    "array": (list,),
}


def protocol_digest(protocol: Protocol) -> str:
    return digest_of(json.dumps(protocol.spec.to_json() | {"slug": None}, sort_keys=True).encode())


def check_protocol(protocol: Protocol) -> list[Problem]:
    return [*_parameters(protocol.spec, "spec"), *_graph({"actions": _actions(protocol.spec)}, "spec")]


def check_pipeline(pipeline: Pipeline) -> list[Problem]:
    """Return the problems of a pipeline that can be found without reading a separate Protocol."""
    spec, problems = pipeline.spec, []
    for index, source in enumerate(spec.sources):
        if any(source.id == it.id or source.folder == it.folder for it in spec.sources[:index]):
            problems.append(Problem(f"spec.sources[{index}]", "has the id or the uri of an earlier source"))
        problems += placeholders.in_name(f"spec.sources[{index}].uri", source.uri)
        if (key := key_of(source.folder)[:-1]) and ("*" in key or not is_plain_key(key)):
            message = "expected a folder, with no *, //, or part . or ..; choose files with triggerCondition"
            problems.append(Problem(f"spec.sources[{index}].uri", message))
        if source.queue and (wrong := queue_names.problem_with(source.queue)):
            problems.append(Problem(f"spec.sources[{index}].queue", wrong))
        if source.interval.total_seconds() < 1:
            problems.append(Problem(f"spec.sources[{index}].pollInterval", "must be at least 1s"))
        for number, pattern in enumerate(source.exclude):
            if "://" in pattern or pattern.startswith("!"):
                message = (
                    "expected a glob of what to leave out below the source's uri, such as *.tmp or scratch/"
                )
                problems.append(Problem(f"spec.sources[{index}].exclude[{number}]", message))
    try:
        if spec.protocol:
            template(pipeline, spec.protocol)
        else:
            _notifications(pipeline)
    except Invalid as error:
        problems += error.problems
    return problems


def template(pipeline: Pipeline, protocol: Steps) -> Json:
    """Return the spec that all of a pipeline's invocations share, which lacks only the file.

    Raise Invalid.
    """
    spec, path = pipeline.spec, "spec.protocol" if pipeline.spec.protocol else "the Protocol's spec"
    own = spec.to_json()
    workflow: Json = {
        key: own[key]
        for key in ("serviceAccount", "infrastructureSpec", "podTemplate", "configMaps")
        if key in own
    }
    workflow["actions"] = _actions(protocol)
    workflow["retry"] = {"maxRetries": _RETRIES, "behavior": spec.retry_behavior.value, "doubleMemory": True}
    if notifications := _notifications(pipeline):
        workflow["notificationsConfig"] = notifications.to_json()
    for step, action in zip(protocol.steps, workflow["actions"], strict=True):
        amounts = (
            it for pod in (spec.pod_template, step.pod_template) for it in pod.resources.to_json().values()
        )
        if not (isinstance(step.program, SparkProgram) or any("memory" in it for it in amounts)):
            action.setdefault("memory", STARTING_MEMORY)
        if spec.task_script_timeout_mins:
            action.setdefault("timeout", f"{spec.task_script_timeout_mins}m")
    problems = [*_parameters(protocol, path), *_graph(workflow, path)]
    config, secrets = _config(protocol, spec.pipeline_config, problems)
    if problems:
        raise Invalid(problems)
    about = {
        "protocolSlug": spec.protocol_slug,
        "protocolVersion": spec.protocol_version,
        "protocolName": protocol.name,
        "protocolDescription": protocol.description,
    }
    run = {
        "pipeline": pipeline.metadata.name,
        "config": config,
        "constants": protocol.constants,
        "secrets": secrets,
    }
    if spec.standby:
        about["poolRevision"] = digest_of(json.dumps([workflow, secrets], sort_keys=True).encode())[-12:]
    workflow["execution"] = {"mode": "WORKERS", "workers": spec.standby} if spec.standby else {}
    return workflow | {"file": run | {key: value for key, value in about.items() if value}}


def invocation_for(pipeline: Pipeline, spec: Json, file: Json, now: datetime) -> Json:
    """Return the invocation for a file.

    `file` has the version's `uri`, `version`, `round` and `inputFile`.
    """
    metadata = pipeline.metadata
    return {
        "apiVersion": API_VERSION,
        "kind": "WorkflowInvocation",
        "metadata": {
            "name": names.file_run_name(metadata, file["uri"], file["version"], file["round"]),
            "namespace": metadata.namespace,
            "labels": inheritable(metadata.labels) | {PIPELINE_LABEL: names.label_value(metadata.name)},
            "ownerReferences": [owner_reference(pipeline.kind, metadata)],
        },
        "spec": spec
        | {"file": spec["file"] | file, "cause": Cause(trigger=Trigger.FILE, time=now).to_json()},
    }


def _actions(protocol: Steps) -> list[Json]:
    actions = []
    for index, step in enumerate(protocol.steps):
        given = step.with_default_connection(protocol.connection).to_json()
        fields = {key: value for key, value in given.items() if key not in ("id", "description", "target")}
        fields |= {"table": given["target"]} if step.target else {}
        before = [it.id for it in protocol.steps[max(index - 1, 0) : index]]
        actions.append({"target": {"name": step.id}, "dependsOn": before} | fields)
    return actions


def _graph(workflow: Json, path: str) -> list[Problem]:
    try:
        checked_graph(parse(Workflow, workflow), None)
    except Invalid as error:

        def reworded(text: str) -> str:
            return re.sub(
                r"spec\.actions(\[\d+\])(\.target)?",
                lambda it: f"{path}.steps{it[1]}{'.id' if it[2] else ''}",
                text,
            )

        return [Problem(reworded(it.field), reworded(it.message)) for it in error.problems]
    return []


def _notifications(pipeline: Pipeline) -> NotificationsConfig | None:
    spec, path = pipeline.spec, "spec.pipelineConfig.notificationsConfig"
    if not (inner := spec.pipeline_config.get("notificationsConfig")):
        return spec.notifications_config
    if spec.notifications_config:
        raise Invalid([Problem(path, "is also given as spec.notificationsConfig; keep one")])
    try:
        return parse(NotificationsConfig, inner)
    except Invalid as error:
        raise Invalid(Problem(f"{path}.{it.field}", it.message) for it in error.problems) from None


def _parameters(protocol: Steps, path: str) -> Iterator[Problem]:
    for name, parameter in protocol.config.items():
        if parameter.default is not None and (wrong := _mismatch(parameter, parameter.default)):
            yield Problem(f"{path}.config.{name}.default", wrong)
    for index, step in enumerate(protocol.steps):
        yield from placeholders.in_step(f"{path}.steps[{index}].input", step.input, protocol.config)


def _config(protocol: Steps, given: Json, problems: list[Problem]) -> tuple[Json, Json]:
    """Return the values of the parameters, and the references to the secret ones. Add errors to `problems`.

    Among the values, a secret appears only by its name.
    """
    given = {name: value for name, value in given.items() if name not in _NOT_PARAMETERS}
    config, secrets = {}, {}
    for name in {**protocol.config, **given}:
        parameter, field = protocol.config.get(name), f"spec.pipelineConfig.{name}"
        value = given.get(name)
        value = parameter.default if parameter and value is None else value
        if parameter is None and protocol.config:
            problems.append(
                Problem(field, f"the protocol has no such parameter; it has {quote(list(protocol.config))}")
            )
        elif parameter and value is None and parameter.required:
            problems.append(Problem(field, "is required by the protocol"))
        elif parameter and value is not None and (wrong := _mismatch(parameter, value)):
            problems.append(Problem(field, wrong))
        elif (reference := _secret_reference(value)) and not re.fullmatch(VARIABLE, name):
            problems.append(Problem(field, "a secret's name must be printable ASCII, without ="))
        elif reference:
            secrets[name], value = reference.to_json(), {"secret": True, "name": name}
        config[name] = value
    return config, secrets


def _mismatch(parameter: Parameter, value: Any) -> str | None:
    if parameter.is_secret:  # the message must not repeat what was written
        return (
            None if _secret_reference(value) else "is secret; write {secretKeyRef: {name: SECRET, key: KEY}}"
        )
    return (
        None
        if type(value) in _TYPES[parameter.type]
        else f"expected the type {parameter.type}, not {quote(value)}"
    )


def _secret_reference(value: Any) -> KeyReference | None:
    try:
        return parse(KeyReference, value["secretKeyRef"])
    except (Invalid, LookupError, TypeError):
        return None


def sample_run(pipeline: Pipeline, template: Json) -> WorkflowInvocation:
    file = {"uri": "", "version": "", "round": 0, "inputFile": {}}
    return parse(
        WorkflowInvocation, invocation_for(pipeline, template, file, pipeline.metadata.creation_timestamp)
    )
