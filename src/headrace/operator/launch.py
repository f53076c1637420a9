"""Creating an attempt's Job, and what the Job mounts."""

from headrace.api.base import Json
from headrace.api.problems import Problem
from headrace.core import files, names
from headrace.core.action import Refusal
from headrace.core.attempts import is_quota_full
from headrace.core.resolve import Resolution
from headrace.kube import plans
from headrace.kube.cache import controller_of
from headrace.kube.client import ApiError
from headrace.kube.jobs import attempt_objects
from headrace.kube.resources import CONFIG_MAPS, JOBS, Resource
from headrace.operator import prerequisites
from headrace.operator.cluster import Cluster


class _NameTaken(Exception):
    pass


async def launch(cluster: Cluster, resolution: Resolution, path: str, job: str) -> Refusal | None:
    """Safe to repeat. `path` is the action's field, for messages."""
    namespace, account = resolution.invocation.metadata.namespace, resolution.summary.service_account
    field = f"{path if resolution.action.service_account else 'spec'}.serviceAccount"
    try:
        problems = (
            prerequisites.unusable_account(cluster, namespace, account, field)
            or await prerequisites.missing_driver_rights(
                cluster, namespace, account, field, resolution.action
            )
            or await _copy_config_maps(cluster, resolution, path)
        )
        if problems:
            return Refusal(problems[0])
        objects = attempt_objects(resolution, job)
        if objects.plan:
            await _ensure_own(cluster, CONFIG_MAPS, objects.plan)
        cluster.saw(JOBS, await _ensure_own(cluster, JOBS, objects.job))
    except _NameTaken as error:
        return Refusal(Problem("", f"{error} belongs to something else; delete it", "NameTaken"))
    except ApiError as error:
        if is_quota_full(str(error)):
            return Refusal(Problem("", f"Waiting for quota: {error}", "QuotaFull"))
        if error.code not in (400, 403, 413, 422):
            raise
        return Refusal(
            Problem(path, f"the API server refused it: {error}", "Refused"), permanent=error.code != 403
        )
    return None


async def _copy_config_maps(cluster: Cluster, resolution: Resolution, path: str) -> list[Problem]:
    """The first attempt makes the copies; later ones find them, whatever became of the originals."""
    invocation, action = resolution.invocation, resolution.action
    namespace = invocation.metadata.namespace
    needed = files.all_files(action.program, resolution.infrastructure)
    for name, keys in files.config_map_keys(needed, invocation.spec.config_maps).items():
        if await cluster.client.get(CONFIG_MAPS, namespace, names.snapshot_name(invocation, name)):
            continue
        source = await cluster.client.get(CONFIG_MAPS, namespace, name)
        if (
            problems := prerequisites.missing_keys(f"{path}.{action.kind}", name, source, keys)
        ) or not source:
            return problems
        await _ensure_own(cluster, CONFIG_MAPS, plans.snapshot(invocation, source, set(keys)))
    return []


async def _ensure_own(cluster: Cluster, resource: Resource, body: Json) -> Json:
    item = await cluster.client.ensure(resource, body)
    if controller_of(item) != controller_of(body):
        raise _NameTaken(f"the {resource.kind} {body['metadata']['name']}")
    return item
