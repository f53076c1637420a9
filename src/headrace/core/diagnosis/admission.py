"""Judges, for `headrace doctor`, how the API server answered a dry run of an action's pods."""

import re
from collections.abc import Sequence
from dataclasses import dataclass, replace

from headrace.api.base import Json
from headrace.core.attempts.executors import without_subject
from headrace.core.attempts.jobs import is_quota_full
from headrace.core.diagnosis import quotas
from headrace.core.diagnosis.findings import Finding

_MESH = re.compile(r"istio|linkerd|envoy|consul|kuma|proxy")
_NO_INJECTION = (
    'Keep the mesh out of Spark\'s pods, with the label sidecar.istio.io/inject: "false" or the annotation'
    " linkerd.io/inject: disabled in the chart's defaults.spark.driver and defaults.spark.executor"
)
_ASSIGNED_USERS = "Upgrade the chart with openShift=true, so that the cluster assigns the user"
# The first pattern that a refusal matches gives the remedy.
_REMEDIES = {
    r'cannot create resource "pods"|serviceaccount "[^"]*" not found': (
        "Run `headrace init namespace {namespace} --service-account {account}`"
    ),
    r"security context constraint": _ASSIGNED_USERS,
    r"failed quota: .* must specify": "Set those resources in {where}, or give them defaults in a LimitRange",
    r"(maximum|minimum) \S+ usage per|limit to request ratio|must be less than or equal to": (
        "Set resources in {where} that the namespace's LimitRange allows, or change the LimitRange"
    ),
    r"failed calling webhook": "Mend that webhook, or leave this namespace out of its namespaceSelector",
}
_OF_A_POLICY = "Change {where} to suit the policy, or exempt the pods with the label headrace.dev/invocation"
# Headrace's own pods meet both of these, so one that does not has been changed on its way in.
_BY_INJECTION = re.compile(
    r"violates PodSecurity|an executor (must meet the restricted|may only have the kinds)"
)
_INJECTION = (
    'Keep injection out of these pods in {where}, as with the label sidecar.istio.io/inject: "false" or the'
    " annotation linkerd.io/inject: disabled; or run the mesh with its CNI plugin, which needs no privileges"
)


@dataclass(frozen=True)
class Answer:
    sent: Json
    admitted: Json | None = None
    refusal: str = ""

    @property
    def pod(self) -> Json:
        return self.admitted or self.sent

    @property
    def injected(self) -> list[str]:
        own = _containers(self.sent)
        return [it for it in _containers(self.pod) if it not in own]


def _containers(pod: Json) -> list[str]:
    return [it["name"] for it in (*pod["spec"].get("initContainers", []), *pod["spec"]["containers"])]


def of_pod(task: str | None, answer: Answer, namespace_quotas: Sequence[Json]) -> Finding | None:
    """Return what is wrong with the pod of an action that is not Spark's, if anything."""
    where = f"the podTemplate of {task}" if task else "the chart's defaults.podTemplate"
    subject = f"a pod of {task}" if task else "a pod with the chart's defaults"
    return _refused(answer, subject, where) or _no_room([answer], namespace_quotas, subject, where)


def of_application(
    task: str | None, driver: Answer, executor: Answer, namespace_quotas: Sequence[Json]
) -> Finding | None:
    """Do the same for Spark's pods. Where no task has the chart's defaults, they are no problem yet."""
    whose = f"of {task}" if task else "with the chart's defaults"
    where = f"the {{}} of {task}" if task else "the chart's defaults.spark.{}"
    both = f"a driver and one executor {whose}"
    finding = (
        _refused(driver, f"a driver {whose}", where.format("driver"))
        or _refused(executor, f"an executor {whose}", where.format("executor"))
        or _no_room([driver, executor], namespace_quotas, both, where.format("driver and executor"))
    )
    if finding:
        return finding if task else replace(finding, verdict="warning")
    if meshed := next(filter(_MESH.search, [*executor.injected, *driver.injected]), None):
        detail = (
            f"Spark's pods {whose} get the container {meshed}. Executors call their driver at its pod's"
            " address, which a mesh with strict mTLS or an outbound policy blocks"
        )
        return Finding("warning", detail, _NO_INJECTION)
    return None


def _refused(answer: Answer, subject: str, where: str) -> Finding | None:
    if not answer.refusal or is_quota_full(answer.refusal):
        return None
    message = without_subject(answer.refusal).partition(": [provider")[0]
    remedies = (it for pattern, it in _REMEDIES.items() if re.search(pattern, message))
    remedy = next(remedies, _INJECTION if _BY_INJECTION.search(message) else _OF_A_POLICY)
    pod = answer.sent
    names = {"namespace": pod["metadata"]["namespace"], "account": pod["spec"]["serviceAccountName"]}
    return Finding(
        "problem", f"The cluster refuses {subject}: {message}", remedy.format(where=where, **names)
    )


def _no_room(answers: list[Answer], every: Sequence[Json], subject: str, where: str) -> Finding | None:
    remedy = f"Raise the quota, or ask for less in {where}"
    if short := quotas.shortage(every, [it.pod for it in answers]):
        quota = f"The quota {short.quota} ({short.resource}: {short.limit})"
        if short.is_lasting:
            return Finding("problem", f"{quota} can never hold {subject}", remedy)
        return Finding("warning", f"{quota} has no room now for {subject}", remedy)
    if full := next((it.refusal for it in answers if it.refusal), None):
        return Finding("warning", f"There is no room now for {subject}: {without_subject(full)}", remedy)
    return None


def of_fixed_users() -> Finding:
    """An administrator's dry run passes on OpenShift, where a Job's own pod would be refused."""
    return Finding("problem", "This is OpenShift, and the chart gives pods a fixed user", _ASSIGNED_USERS)


def worst(findings: Sequence[Finding | None], admitted: str, untried: int) -> Finding:
    """Sum trials up. `admitted` is the sentence for when all of them passed."""
    bad = sorted(filter(None, findings), key=lambda it: it.verdict != "problem")
    first = bad[0] if bad else Finding("ok", admitted)
    notes = [f"{len(bad) - 1} more would have trouble too"] if len(bad) > 1 else []
    notes += [f"{untried} more were not tried"] if untried else []
    return replace(first, detail=first.detail + (f" ({'; '.join(notes)})" if notes else ""))
