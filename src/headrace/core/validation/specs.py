"""Checks the specs of tasks and invocations for what a CRD's schema cannot express."""

import json
import re
from collections.abc import Iterable, Iterator, Mapping, Sequence

from headrace.api.actions import InfrastructureSpec, SparkProgram
from headrace.api.base import Json
from headrace.api.invocation import InvocationSpec, WorkflowInvocation
from headrace.api.pod import PodTemplate
from headrace.api.problems import Invalid, Problem, quote
from headrace.api.runnable import Runnable
from headrace.api.scalars import EXPECTED, URI, parse_duration
from headrace.api.settings import RunSettings
from headrace.api.task import LakeTask
from headrace.api.workflow import Action, GraphDocument, Workflow
from headrace.core.attempts import placement
from headrace.core.graphs.graph import Graph, build_graph, listed_actions
from headrace.core.invocations.inputs import INPUT_TOO_LARGE, MAX_INPUT_BYTES
from headrace.core.programs import files, placeholders, spark
from headrace.core.programs.kinds import kind_of
from headrace.core.programs.kinds.base import MAX_INLINE_BYTES, Surroundings
from headrace.core.programs.named_files import File, check_packages, is_uri
from headrace.core.schedules import arguments
from headrace.core.schedules.schedule import ScheduleError, parse_schedule
from headrace.core.validation import table_checks
from headrace.core.validation.layers import Inherited, Layers, size_of
from headrace.core.validation.pod_checks import check_pod
from headrace.core.validation.pod_checks import is_reserved_label as is_reserved_label
from headrace.pod.plan import Role
from headrace.runners.archives import SUFFIXES
from headrace.sql.scanning.names import TableUse

_MAX_PLAN_BYTES = 1_000_000  # all that one attempt is given shares one ConfigMap
_MAX_PROBLEMS = 100


def check_task(task: LakeTask) -> list[Problem]:
    spec = task.spec
    problems = []
    if spec.trigger_spec.schedule:
        try:
            parse_schedule(spec.trigger_spec.schedule)
        except ScheduleError as error:
            problems.append(Problem("spec.triggerSpec.schedule", str(error)))
    problems += _timeout(
        "spec.executionSpec.maxJobExecutionLifetime", spec.execution_spec.max_job_execution_lifetime
    )
    problems += [
        Problem(
            f"spec.triggerSpec.after[{index}].task", "is this task; overlap: QUEUE keeps its runs in order"
        )
        for index, it in enumerate(spec.trigger_spec.after)
        if it.task == task.metadata.name
    ]
    problems += table_checks.check_trigger(spec)
    args = spec.execution_spec.args
    problems += placeholders.in_args("spec.executionSpec.args", args, of_task=True)
    if workflow := spec.workflow:
        problems += placeholders.in_args("spec.workflow.args", workflow.args, of_task=True)
        problems += _template("spec.podTemplate", spec.pod_template, args)
        merged = workflow.model_copy(update={"args": workflow.args | args})
        return problems + _workflow(merged, "spec.workflow", [("spec.podTemplate", spec.pod_template)])
    problems += _runnable("spec", spec, args, {}, ())
    problems += [*Inherited(args).check("spec"), *Inherited(args).check_action("spec", spec)]
    problems += _carried("spec", spec, args, None)
    problems += check_args("spec.executionSpec.args", args, spec)
    return list(dict.fromkeys(problems))


def check_invocation(invocation: WorkflowInvocation) -> list[Problem]:
    return [*check_own_args(invocation.spec), *_workflow(invocation.spec, "spec")]


def check_own_args(spec: InvocationSpec) -> list[Problem]:
    """Check the placeholders in the arguments of an invocation that has no cause.

    A task has already expanded the arguments of its runs. Nothing expands those of any other run.
    """
    return [] if spec.cause else list(placeholders.in_args("spec.args", spec.args, of_task=False))


def checked_graph(
    workflow: Workflow,
    document: GraphDocument | None,
    path: str = "spec",
    uses: Sequence[TableUse] | None = None,
    below: Layers[PodTemplate] = (),
) -> Graph:
    """Check a workflow and return its graph, or raise Invalid.

    `uses` is passed to `build_graph`. `below` has the pod template of the task that holds the workflow.
    """
    problems = _fields(workflow, document, path, below)
    try:
        graph = build_graph(workflow, document, path, uses)
    except Invalid as error:
        raise Invalid(problems + error.problems) from None
    on_workers = placement.pool_size(workflow, graph)
    for node in graph.nodes:
        if not (on_workers and node.action.runs_sql):
            problems += _carried(node.path, node.action, workflow.args, node.action.input)
    if problems:
        raise Invalid(problems[:_MAX_PROBLEMS])
    return graph


def _workflow(workflow: Workflow, path: str, below: Layers[PodTemplate] = ()) -> list[Problem]:
    """Return a workflow's problems. A graph in a file is checked later, when a run reads it."""
    if workflow.graph_uri:
        return _fields(workflow, None, path, below)
    try:
        checked_graph(workflow, None, path, below=below)
    except Invalid as error:
        return error.problems
    return []


def _fields(
    workflow: Workflow, document: GraphDocument | None, path: str, below: Layers[PodTemplate]
) -> list[Problem]:
    inherited = Inherited(
        workflow.args,
        [*below, (f"{path}.podTemplate", workflow.pod_template)],
        [(f"{path}.infrastructureSpec", workflow.infrastructure_spec)],
    )
    problems = [
        *_template(f"{path}.podTemplate", workflow.pod_template, workflow.args),
        *_infrastructure(f"{path}.infrastructureSpec", workflow.infrastructure_spec, workflow.args),
        *_timeout(f"{path}.timeout", workflow.timeout),
        *_timeout(f"{path}.finallyTimeout", workflow.finally_timeout),
        *placeholders.in_name(f"{path}.graphUri", workflow.graph_uri),
    ]
    if (workflow.graph_uri or "").startswith("local:"):
        problems.append(Problem(f"{path}.graphUri", "the operator reads it, so it cannot be in an image"))
    listed = list(listed_actions(workflow, document, path))
    if any(not action.pod_template.model_fields_set for _, action, _ in listed):
        problems += inherited.check(path)
    for where, action, _ in listed:
        if len(problems) > _MAX_PROBLEMS:
            break
        problems += _action(where, action, inherited)
        packages = files.workflow_files(path, workflow, [(where, action)]) if action.parallel else []
        problems += [
            Problem(
                it.field, "a splittable action's packages cannot come from a ConfigMap; put them in storage"
            )
            for it in packages
            if it.source.role == Role.PACKAGE and it.source.scheme == "configmap"
        ]
        problems += check_args(f"{path}.args", workflow.args, action)
    return list(dict.fromkeys(problems))


def _action(path: str, action: Action, inherited: Inherited) -> Iterator[Problem]:
    software, args = (f"{path}.infrastructureSpec", action.infrastructure_spec), inherited.args
    yield from placeholders.in_name(f"{path}.target", action.target.to_json())
    yield from _timeout(f"{path}.timeout", action.timeout)
    yield from _infrastructure(*software, args)
    yield from _runnable(path, action, args, action.input or {}, inherited.pods)
    yield from inherited.check_action(path, action, [software])
    if action.parallel:
        yield from placeholders.in_name(f"{path}.parallel", action.parallel.to_json())
    for name, value in (("input", action.input), ("forEach", action.for_each)):
        yield from placeholders.in_text(f"{path}.{name}", value, args, "use the expression $( args['NAME'] )")
    if action.input and len(json.dumps(action.input)) > MAX_INPUT_BYTES:
        yield Problem(f"{path}.input", INPUT_TOO_LARGE)


def _carried(path: str, runnable: Runnable, args: Mapping[str, str], given: Json | None) -> Iterator[Problem]:
    """Check that everything a Job's pod is given fits in one ConfigMap."""
    kind = kind_of(runnable)
    code = sum(len(it.encode()) for it in kind.inline_files().values())
    size = code + size_of([kind.repeated_in_plan(given), dict(args), given])
    if size > _MAX_PLAN_BYTES and max(code, size_of(given)) <= MAX_INLINE_BYTES:
        message = (
            f"its code, input and args are over {_MAX_PLAN_BYTES:,} bytes; split it, or keep data in a file"
        )
        yield Problem(path, message)


def check_settings(settings: RunSettings) -> list[Problem]:
    defaults = settings.defaults
    return [
        *check_pod("defaults.podTemplate", defaults.pod_template, trusted=True),
        *check_pod("defaults.spark.driver", defaults.spark.driver, trusted=True),
        *check_pod("defaults.spark.executor", defaults.spark.executor, trusted=True),
        *_properties("defaults.spark.properties", defaults.spark.properties),
        *_timeout("defaults.timeout", defaults.timeout),
    ]


def check_args(path: str, args: Mapping[str, str], runnable: Runnable) -> Iterator[Problem]:
    return kind_of(runnable).check_args(f"{path}.{arguments.POSITIONAL}", args)


def _timeout(path: str, timeout: str | None) -> Iterator[Problem]:
    if timeout and parse_duration(timeout).total_seconds() < 1:
        yield Problem(path, "must be at least 1s")


def _template(path: str, pod: PodTemplate, args: Mapping[str, str]) -> Iterator[Problem]:
    yield from check_pod(path, pod)
    for name, value in pod.to_json().items() if pod.model_fields_set else ():
        remedy = "read the variable TASK_NAME" if name == "env" else None
        yield from placeholders.in_text(f"{path}.{name}", value, args, remedy)


def _runnable(
    path: str, runnable: Runnable, args: Mapping[str, str], given: Json, below: Layers[PodTemplate]
) -> Iterator[Problem]:
    kind, program, own = kind_of(runnable), runnable.program, f"{path}.{runnable.kind}"
    pods = [*(pod for _, pod in below), runnable.pod_template]
    yield from _template(f"{path}.podTemplate", runnable.pod_template, args)
    yield from _infrastructure(f"{own}.infrastructureSpec", program.infrastructure_spec, args)
    yield from _files(own, kind.files())
    yield from kind.check(own, Surroundings(args, given, pods))
    yield from table_checks.check_freshness(path, runnable)
    if isinstance(program, SparkProgram):
        yield from _template(f"{own}.driver", program.driver, args)
        yield from _template(f"{own}.executor", program.executor, args)


def _files(path: str, named: Iterable[File]) -> Iterator[Problem]:
    taken: dict[str, str] = {}
    for file in named:
        source, field = file.source, f"{path}.{file.field}"
        yield from _source(field, file)
        if source.role == Role.ARCHIVE and not source.file_name.lower().endswith(SUFFIXES):
            yield Problem(
                field, f"{quote(source.uri)} is not an archive; use {', '.join(SUFFIXES)}, or fileUris"
            )
        if source.role != Role.ARCHIVE and taken.setdefault(source.name, source.uri) != source.uri:
            yield Problem(field, f"has the same name as {quote(taken[source.name])}; rename it with URI#NAME")


def _source(field: str, file: File) -> Iterator[Problem]:
    source = file.source
    yield from placeholders.in_name(field, source.uri)
    if not re.match(URI, source.uri):
        yield Problem(field, f"{quote(source.uri)} is not {EXPECTED[URI]}")
    elif any(
        name in ("", ".", "..") or "/" in name or "\0" in name for name in (source.name, source.file_name)
    ):
        yield Problem(field, f"{quote(source.uri)} must end in a plain file name, as must what follows #")


def _infrastructure(
    path: str, infrastructure: InfrastructureSpec, args: Mapping[str, str]
) -> Iterator[Problem]:
    software = infrastructure.container_image
    packages = [None if is_uri(it) else it for it in software.python_packages]
    texts = {"properties": software.properties, "pythonPackages": packages}
    yield from placeholders.in_text(f"{path}.containerImage", texts, args, None)
    for file in files.software_files(infrastructure):
        yield from _source(f"{path}.{file.field}", file)
    yield from check_packages(f"{path}.containerImage.pythonPackages", software.python_packages)
    yield from _properties(f"{path}.containerImage.properties", software.properties)


def _properties(path: str, properties: Mapping[str, str]) -> Iterator[Problem]:
    for key, value in properties.items():
        try:
            name = spark.property_name(key)
        except ValueError as error:
            yield Problem(path, str(error))
            continue
        if name in spark.COUNT_PROPERTIES and not re.fullmatch(r"[0-9]{1,9}", value):
            yield Problem(path, f"{name} must be a whole number, not {quote(value)}")
        if name in spark.SIZE_PROPERTIES and not spark.SIZE.fullmatch(value):
            yield Problem(path, f"{name} must be a size such as 4g or 512m, not {quote(value)}")
