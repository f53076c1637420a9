"""Judges, for `headrace doctor`, a namespace's identity in a cloud and its pipelines' queues."""

import re
from collections.abc import Mapping, Sequence

from headrace.api import identity
from headrace.api.base import Json
from headrace.api.meta import STORAGE_SECRET
from headrace.core.diagnosis.findings import Finding
from headrace.core.pipelines import queue_names
from headrace.core.reporting import amount
from headrace.pod.schemes import SCHEMES

_RIGHTS = "sqs:ReceiveMessage and sqs:DeleteMessage, or roles/pubsub.subscriber"


def of_identity(values: Mapping[str, str], account: Json | None) -> tuple[Finding, bool]:
    """Judge what the operator would exchange an account's token for. Also return whether it needs a token."""
    name, targets = identity.account_name(values), []
    for scheme in SCHEMES:
        if identity.has_keys(scheme, values) or not identity.target_of(scheme, values, account):
            continue
        try:
            targets.append(identity.identity_for(scheme, values, account).name)
        except (identity.NoIdentity, ValueError) as error:
            detail, _, remedy = str(error).partition("; ")
            return Finding("problem", _sentence(detail), _sentence(remedy) or "Correct it"), False
    if targets:
        return Finding(
            "ok", f"The operator acts as {' and '.join(targets)}, through the account {name}"
        ), True
    if values.get(identity.ACCOUNT_KEY) and not account:
        detail = f"{identity.ACCOUNT_KEY} in the Secret {STORAGE_SECRET} names an account that does not exist"
        return Finding(
            "problem", detail, "Correct it, or run `headrace init namespace --service-account NAME`"
        ), False
    if identity.has_keys("s3", values) and identity.target_of("s3", values, account):
        detail = f"The keys in the Secret {STORAGE_SECRET} win over the role of the account {name}"
        return Finding("warning", detail, "Remove the keys to use the role"), False
    return Finding("ok", "The operator uses no cloud identity for this namespace"), False


def of_queues(pipelines: Sequence[Json]) -> Finding:
    """Judge the queues from the pipelines' status, since only the operator has the access to read them."""
    queues = set()
    for pipeline in pipelines:
        name, status = pipeline["metadata"]["name"], pipeline.get("status", {})
        for queue in filter(None, (it.get("queue") for it in pipeline["spec"].get("sources", []))):
            queues.add(queue)
            if wrong := queue_names.problem_with(queue):
                return Finding("problem", f"The pipeline {name} has a bad queue", _sentence(wrong))
        if found := re.search(r"\.queue: (.*?)(; spec\.|$)", status.get("message") or ""):
            detail, _, remedy = found[1].partition("; ")
            remedy = _sentence(remedy) or f"Check the queue's name, and that the namespace has {_RIGHTS}"
            return Finding("problem", f"The pipeline {name} {detail}", remedy)
    for pipeline in pipelines:
        events = pipeline.get("status", {}).get("events", [])
        if left := [it["message"] for it in events if " stays in the queue " in it.get("message", "")]:
            return Finding("warning", left[-1], "Give the queue a dead-letter queue, if it has none")
    return Finding("ok", f"No trouble is reported with {amount(len(queues), 'queue')}")


def _sentence(text: str) -> str:
    return text[:1].upper() + text[1:]
