"""Reads an attempt's progress from its Job and its pod."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from datetime import datetime, timedelta

from headrace.api.base import Json
from headrace.api.observed import AnyObject, Condition, ContainerState, ContainerStatus, Job, Phase, Pod
from headrace.api.progress import Outcome, WorkProgress
from headrace.api.reasons import Reason
from headrace.api.usage import Usage
from headrace.runners.report import Report

MAIN = "main"
JOB_UID_LABEL = "batch.kubernetes.io/controller-uid"
_NO_CAUSE = "Ended with "
_ROUTINE_WAITS = {"ContainerCreating", "PodInitializing"}
# The keys are Kubernetes' own codes: those of a waiting container, and those of a warning Event.
_REASONS = {
    "ErrImagePull": Reason.IMAGE_UNAVAILABLE,
    "ErrImageNeverPull": Reason.IMAGE_UNAVAILABLE,
    "ImagePullBackOff": Reason.IMAGE_UNAVAILABLE,
    "InvalidImageName": Reason.IMAGE_UNAVAILABLE,
    "ImageInspectError": Reason.IMAGE_UNAVAILABLE,
    "CreateContainerConfigError": Reason.POD_INPUT_MISSING,
    "FailedMount": Reason.POD_INPUT_MISSING,
}
_SLACK = timedelta(seconds=5)  # the kubelet gets this long after a grace period to report


@dataclass(frozen=True)
class Evidence:
    """Holds what the cluster has of one attempt. If an object is absent, a live read has confirmed that."""

    job: Job | None = None
    pod: Pod | None = None
    executors: Sequence[Pod] = ()
    warning: Json | None = None  # the latest warning Event about the pod, or else about the Job
    left_unstarted: bool = False  # the pod, or a Job that had none, went before the program started
    twins: Sequence[Pod] = ()  # the Job's other pods; its controller makes a second if a reply is lost
    refusal: "Live | None" = None  # what a driver's log says of the executors that it cannot create


@dataclass(frozen=True)
class Ended:
    outcome: Outcome
    message: str = ""
    at: datetime | None = None
    report: Report | None = None
    reason: Reason | None = None  # a code for what the outcome alone does not tell


@dataclass(frozen=True)
class Live:
    running: bool = False
    waiting: str | None = None
    since: datetime | None = None  # what the timeout counts from; None while there is no pod
    starting_since: datetime | None = None  # what the start deadline counts from, where it applies
    check_at: datetime | None = None
    reason: Reason | None = None  # a code for `waiting`


@dataclass(frozen=True)
class Started:
    name: str
    uid: str
    at: datetime
    pool: str | None = None


@dataclass(frozen=True)
class Observation:
    """Describes an attempt at one moment, whether it is a Job or runs on workers."""

    started: Started | None  # None if it does not exist, or no longer does
    seen: Ended | Live
    grace: timedelta | None = None  # how long a stop can take; set while something may be executing
    progress: WorkProgress | None = None
    began: datetime | None = None  # when its program started
    unstarted: bool = False  # it has ended, and its program is known not to have started
    resources: Json | None = None  # those of its main container, where the cluster shows them
    sampled: Usage | None = None  # what the metrics API has shown of its pods


def observation_of(evidence: Evidence, now: datetime) -> Observation:
    job, pod = evidence.job["metadata"] if evidence.job else None, evidence.pod
    started = (
        Started(job["name"], job["uid"], datetime.fromisoformat(job["creationTimestamp"])) if job else None
    )
    seen = observe(evidence, now)
    grace = stop_grace(pod) if pod and (is_executing(pod) or not job) else None
    unstarted = isinstance(seen, Ended) and (
        all(map(never_ran, (pod, *evidence.twins))) if pod else evidence.left_unstarted
    )
    state = main_state(pod) if pod else {}
    began = _time((state.get("running") or state.get("terminated") or {}).get("startedAt"))
    resources = main_resources(pod["spec"]) if pod else None
    return Observation(started, seen, grace, began=began, unstarted=unstarted, resources=resources)


def observe(evidence: Evidence, now: datetime) -> Ended | Live:
    """Return how an attempt ended, or how far it has come.

    The pod is read before the Job, because a container's end shows in the pod seconds earlier.
    """
    pod = evidence.pod
    if pod is None:
        return _without_pod(evidence)
    if any(map(_has_begun, evidence.twins)):
        return Ended(Outcome.DISRUPTED, "Kubernetes ran the program in two pods at once")
    if ended := _pod_ending(pod):
        if ended.outcome == Outcome.SUCCEEDED and (spare := next(filter(_may_begin, evidence.twins), None)):
            since = _time(spare["metadata"].get("creationTimestamp"))
            return Live(waiting="The Job's second pod has yet to be removed", since=since)
        return ended
    if deadline := _time(pod["metadata"].get("deletionTimestamp")):
        if (never_ran(pod) and not is_executing(pod)) or now >= deadline + _SLACK:
            return Ended(Outcome.DISRUPTED, _disruption(pod) or "The pod was deleted")
        running = "running" in main_state(pod)
        return Live(
            running=running,
            waiting="The pod is being deleted",
            check_at=deadline + _SLACK,
            reason=Reason.STOPPING,
        )
    return _progress(pod, evidence)


def in_order(pods: Sequence[Pod]) -> list[Pod]:
    """Sort a Job's pods so that the one which stands for the attempt comes first."""

    def rank(pod: Pod) -> tuple[bool, bool, str]:
        return _has_begun(pod), _may_begin(pod), pod["metadata"]["creationTimestamp"]

    return sorted(pods, key=rank, reverse=True)


def _has_begun(pod: Pod) -> bool:
    state = main_state(pod)
    return "running" in state or ("terminated" in state and not never_ran(pod))


def _may_begin(pod: Pod) -> bool:
    return not (is_over(pod) or "deletionTimestamp" in pod["metadata"])


def is_executing(pod: Pod | None) -> bool:
    """Return whether a node may be running a container of this pod."""
    if not pod or not pod["spec"].get("nodeName") or is_over(pod):
        return False
    return any("running" in container.get("state", {}) for container in _containers(pod))


def never_ran(pod: Pod) -> bool:
    """Return whether it is certain that the main container of an ending pod has not started.

    A node reports a start a moment late, and a dead node never reports it. So for a pod that has a node, this
    is certain only if something was holding the pod back, or if the node has reported the pod's end.
    """
    main, state = _main_status(pod), main_state(pod)
    ending = state.get("terminated", {})
    if "running" in state or main.get("containerID") or main.get("lastState"):
        return False
    if ending and ending.get("reason") != "ContainerStatusUnknown":
        return False
    if not pod["spec"].get("nodeName") or _waiting(pod):
        return True
    target = _condition(pod, "DisruptionTarget")
    return is_over(pod) and not (target and target.get("reason") == "DeletionByPodGC")


def has_had_a_pod(job: Job) -> bool:
    counts = ("active", "terminating", "uncountedTerminatedPods", "succeeded", "failed")
    return any(job.get("status", {}).get(it) for it in counts)


def may_be_running(job: Job | None, pods: Sequence[Pod]) -> bool:
    """Return whether an attempt's program is running, or may still start.

    Some of the pods may be left over from a deleted Job of the same name.
    """
    if any(not is_over(pod) and "terminated" not in main_state(pod) for pod in pods):
        return True
    owners = {pod["metadata"].get("labels", {}).get(JOB_UID_LABEL) for pod in pods}
    return job is not None and job_verdict(job) is None and job["metadata"]["uid"] not in owners


def is_over(pod: Pod) -> bool:
    return pod.get("status", {}).get("phase") in ("Succeeded", "Failed")


def main_state(pod: Pod) -> ContainerState:
    return _main_status(pod).get("state", {})


def running_since(pod: Pod) -> datetime | None:
    return _time(main_state(pod).get("running", {}).get("startedAt"))


def main_resources(spec: AnyObject) -> Json:
    """Return the main container's `resources` in a pod's spec, which has the namespace's defaults too."""
    return next((it.get("resources", {}) for it in spec.get("containers", []) if it["name"] == MAIN), {})


def _main_status(pod: Pod) -> ContainerStatus:
    statuses = pod.get("status", {}).get("containerStatuses", [])
    return next((it for it in statuses if it["name"] == MAIN), ContainerStatus())


def logged_container(pod: Pod) -> str | None:
    """Return the container whose log to show: the main one or, if an init container failed, that one."""
    if main_state(pod).keys() & {"running", "terminated"}:
        return MAIN
    staging = pod.get("status", {}).get("initContainerStatuses", [])
    return next((it["name"] for it in staging if it["state"].get("terminated", {}).get("exitCode")), None)


def stop_grace(pod: Pod) -> timedelta:
    return timedelta(seconds=pod["spec"].get("terminationGracePeriodSeconds", 30)) + _SLACK


def job_verdict(job: Job) -> Condition | None:
    types = ("SuccessCriteriaMet", "Complete", "FailureTarget", "Failed")
    return next(filter(None, (_condition(job, type_) for type_ in types)), None)


def is_refused_a_pod(job: Job) -> bool:
    """Return whether the Job controller has handled this Job and made no pod.

    Until the controller has handled it, there is no Event to look for.
    """
    status = job.get("status", {})
    has_pod = any(status.get(it) for it in ("active", "uncountedTerminatedPods", "succeeded"))
    return "startTime" in status and not has_pod and job_verdict(job) is None


def needs_events(job: Job, pod: Pod | None) -> bool:
    """Return whether to read Events for this attempt.

    Only Events show why a Job cannot create its pod, or why a pod cannot mount a volume.
    """
    if pod is None:
        return is_refused_a_pod(job)
    return bool(pod["spec"].get("nodeName")) and not (is_executing(pod) or is_over(pod) or _waiting(pod))


def _without_pod(evidence: Evidence) -> Ended | Live:
    if evidence.job is None:
        return Ended(Outcome.DISRUPTED, "The Job was deleted")
    if verdict := job_verdict(evidence.job):
        at = _time(verdict.get("lastTransitionTime"))
        if verdict["type"] in ("SuccessCriteriaMet", "Complete"):
            return Ended(Outcome.SUCCEEDED, at=at)
        if verdict.get("reason") == "PodFailurePolicy":
            return Ended(Outcome.FAILED, f"{verdict.get('message', '').partition(' matching ')[0]}", at)
        return Ended(Outcome.DISRUPTED, "The pod was lost", at)
    if evidence.warning is None or evidence.warning.get("reason") != "FailedCreate":
        return Live()
    message = evidence.warning.get("message", "").removeprefix("Error creating: ")
    if is_quota_full(message):
        return Live(
            waiting=f"Waiting for quota: {message[message.index('exceeded quota') :]}",
            reason=Reason.QUOTA_FULL,
        )
    created = _time(evidence.job["metadata"].get("creationTimestamp"))
    return Live(
        waiting=f"The pod was refused: {message.partition(' is ')[2] or message}",
        starting_since=created,
        reason=Reason.POD_REFUSED,
    )


def is_quota_full(message: str) -> bool:
    return "exceeded quota" in message


def _pod_ending(pod: Pod) -> Ended | None:
    status = pod.get("status", {})
    ending = main_state(pod).get("terminated") or _failed_preparation(pod)
    if ending is None and not is_over(pod):
        return None
    ending = ending or {}
    at, report = _time(ending.get("finishedAt")), Report.parse(ending.get("message", ""))
    out_of_memory = ending.get("reason") == "OOMKilled"
    if not out_of_memory and (ending.get("exitCode") == 0 or status.get("phase") == "Succeeded"):
        return Ended(Outcome.SUCCEEDED, at=at, report=report)
    if status.get("reason") == "DeadlineExceeded":
        return Ended(Outcome.TIMED_OUT, "The node stopped the pod at its deadline", at, report)
    if why := _disruption(pod, at):
        return Ended(Outcome.DISRUPTED, why, at, report)
    if not ending or ending.get("reason") == "ContainerStatusUnknown":
        return Ended(Outcome.DISRUPTED, status.get("message") or "The node lost the pod", at)
    if out_of_memory:
        message = f"Out of memory (exit code {ending['exitCode']}); raise resources.limits.memory"
        return Ended(Outcome.OUT_OF_MEMORY, message, at, report)
    return of_exit(ending["exitCode"], report, at)


def of_exit(code: int, report: Report, at: datetime | None) -> Ended:
    """Return the ending of a program that has exited by itself."""
    if not code:
        return Ended(Outcome.SUCCEEDED, at=at, report=report)
    return Ended(Outcome.FAILED, with_cause(f"{_NO_CAUSE}exit code {code}", report.error), at, report)


def with_cause(message: str, cause: str | None) -> str:
    return f"{cause} ({message.removeprefix(_NO_CAUSE)})" if cause else message


def _failed_preparation(pod: Pod) -> Phase | None:
    """Return the final state of an init container that failed for good.

    An init container with a restart policy is a sidecar, which the kubelet starts again.
    """
    sidecars = {it["name"] for it in pod["spec"].get("initContainers", []) if it.get("restartPolicy")}
    for status in pod.get("status", {}).get("initContainerStatuses", []):
        ending = status.get("state", {}).get("terminated")
        if ending and ending["exitCode"] != 0 and status["name"] not in sidecars:
            return ending
    return None


def _disruption(pod: Pod, ended_at: datetime | None = None) -> str | None:
    """Say what took the pod away. Return None if nothing did, or if its container had ended before that."""

    def came_first(time: datetime | None) -> bool:
        return time is None or ended_at is None or time <= ended_at

    status, metadata = pod.get("status", {}), pod["metadata"]
    if status.get("reason"):  # only the node and the control plane give a pod one, such as Evicted
        return f"{status['reason']}: {status.get('message', 'the pod was stopped')}"
    target = _condition(pod, "DisruptionTarget")
    if target and (
        target.get("reason") == "TerminationByKubelet" or came_first(_time(target.get("lastTransitionTime")))
    ):
        return f"{target.get('reason', 'Disrupted')}: {target.get('message', 'the pod was stopped')}"
    deadline = _time(metadata.get("deletionTimestamp"))
    if deadline and came_first(deadline - timedelta(seconds=metadata.get("deletionGracePeriodSeconds", 0))):
        return "The pod was deleted"
    return None


def _progress(pod: Pod, evidence: Evidence) -> Live:
    since = _time(pod.get("status", {}).get("startTime")) or _time(pod["metadata"].get("creationTimestamp"))
    if "running" in main_state(pod):
        return replace(evidence.refusal or _executors_waiting(evidence.executors), running=True, since=since)
    if is_executing(pod) and not _waiting(pod):
        return Live(since=since)  # an init container is staging files
    warning = evidence.warning or {}
    held = _waiting(pod) or Live(
        waiting=warning.get("message"), reason=_REASONS.get(warning.get("reason", ""))
    )
    if not pod["spec"].get("nodeName") and not _containers(pod):
        return replace(held, since=since)  # a node may yet come free, so only the timeout applies
    prepared = (
        _time(status.get("state", {}).get("terminated", {}).get("finishedAt")) for status in _containers(pod)
    )
    return replace(held, since=since, starting_since=max(filter(None, [since, *prepared]), default=None))


def _executors_waiting(executors: Sequence[Pod]) -> Live:
    """As for any pod, the start deadline applies unless the executor waits for a node."""
    for pod in () if any(map(is_executing, executors)) else executors:
        if held := _waiting(pod):
            since = None if held.reason == Reason.NO_NODE else _time(pod.get("status", {}).get("startTime"))
            return replace(held, waiting=f"No executor runs: {held.waiting}", starting_since=since)
    return Live()


def _waiting(pod: Pod) -> Live | None:
    """Return what keeps a pod from starting, if its status shows anything."""
    for container in _containers(pod):
        waiting = container.get("state", {}).get("waiting", {})
        if waiting.get("reason", "ContainerCreating") not in _ROUTINE_WAITS:
            message = f"{waiting['reason']}: {waiting.get('message', container.get('image', ''))}"
            return Live(waiting=message, reason=_REASONS.get(waiting["reason"]))
    if unscheduled := _condition(pod, "PodScheduled", "False"):
        return Live(waiting=f"Waiting for a node: {unscheduled.get('message', '')}", reason=Reason.NO_NODE)
    return None


def _containers(pod: Pod) -> list[ContainerStatus]:
    status = pod.get("status", {})
    return [*status.get("initContainerStatuses", []), *status.get("containerStatuses", [])]


def _condition(item: Job | Pod, type_: str, value: str = "True") -> Condition | None:
    conditions = item.get("status", {}).get("conditions", [])
    return next((it for it in conditions if it["type"] == type_ and it["status"] == value), None)


def _time(text: str | None) -> datetime | None:
    return datetime.fromisoformat(text) if text else None
