"""Decides whether an attempt runs on warm workers, and how many workers a pool has."""

import hashlib
import json

from headrace.api.workflow import Workflow
from headrace.core.graphs.graph import Graph
from headrace.core.programs import files
from headrace.core.programs.kinds import kind_of
from headrace.core.programs.resolve import Resolution
from headrace.pod.plan import Role

DEFAULT_WORKERS = 4
MAX_POOLS = 4  # the most pools that one run may have
_OF_ONE_RUN = ("args", "cause", "invocationConfig", "restartOf")


def pool_size(workflow: Workflow, graph: Graph) -> int | None:
    """Return the number of workers in each of a run's pools, or None if its actions get Jobs.

    A graph with several SQL actions, or with `keepWarm`, gets workers unless its `execution` says otherwise.
    """
    execution = workflow.execution
    sql = sum(node.action.runs_sql and not node.action.disabled for node in graph.nodes)
    is_asked_for = execution.mode or execution.workers is not None or execution.keep_warm
    if execution.mode == "JOB" or not (is_asked_for or sql >= 2):
        return None
    if execution.workers is not None:
        return execution.workers
    fans_out = any(node.action.for_each is not None for node in graph.nodes)
    return DEFAULT_WORKERS if fans_out else min(DEFAULT_WORKERS, _widest(graph))


def _widest(graph: Graph) -> int:
    """Return an upper bound on how many actions can run at once.

    Only one action of the longest chain can run at a time, and all the others might run beside it.
    """
    depths: dict[int, int] = {}
    for node in graph.in_order():
        depths[node.position] = 1 + max((depths[it] for it in node.needs), default=0)
    return len(depths) - max(depths.values()) + 1


def fits_a_pool(resolution: Resolution) -> bool:
    """Return whether an action can run on a warm worker.

    A worker needs Python in its image. It gets its software once, before any run has copied a ConfigMap, so
    that cannot come from one.
    """
    needed = files.all_files(resolution.action, resolution.infrastructure)
    return kind_of(resolution.action).runs_on_workers(resolution) and not any(
        it.source.role in pool_roles(resolution) and it.source.scheme == "configmap" for it in needed
    )


def pool_roles(resolution: Resolution) -> tuple[Role, ...]:
    """Return the kinds of file that a pool fetches when it starts, and its attempts then do not."""
    return (Role.PACKAGE, Role.JAR) if resolution.executor else (Role.PACKAGE,)


def revision(workflow: Workflow) -> str:
    """Return a digest of a definition, which is the same for a task's workflow and for each of its runs."""
    shared = {key: it for key, it in workflow.to_json().items() if key not in _OF_ONE_RUN}
    return hashlib.sha256(json.dumps(shared, sort_keys=True).encode()).hexdigest()[:16]
