"""Writes pod status as a kubelet would."""

import json
from datetime import UTC, datetime

from headrace.api.scalars import format_time
from tests.support.waiting import eventually


def now():
    return format_time(datetime.now(UTC))


class Kubelet:
    def __init__(self, api):
        self.api = api
        self._seen = set()

    def next_pod(self, selector="headrace.dev/invocation", *, bind=True):
        """Wait for a pod that no earlier call returned, and put it on the node."""

        def unseen():
            return [it for it in self.api.list("pods", selector) if it["metadata"]["uid"] not in self._seen]

        def describe():
            return str([it.get("status") for it in self.api.list("workflowinvocations")])[:6000]

        pod = eventually(unseen, describe=describe)[0]
        self._seen.add(pod["metadata"]["uid"])
        if bind:
            name = pod["metadata"]["name"]
            self.api.post("pods", f"{name}/binding", {"metadata": {"name": name}, "target": {"name": "node"}})
        return pod

    def pod_of(self, action):
        return self.next_pod(f"headrace.dev/action={action}")

    def input_of(self, pod):
        return json.loads(
            self.api.get("configmaps", pod["metadata"]["labels"]["job-name"])["data"]["input.json"]
        )

    def _write(self, pod, phase, main, *, others=None, **status):
        containers = [
            {"name": name, "state": state, "image": "i", "imageID": "", "ready": False, "restartCount": 0}
            for name, state in {"main": main, **(others or {})}.items()
        ]
        name = pod["metadata"]["name"]
        started = self.api.get("pods", name)["status"].get("startTime", now())
        status = {"phase": phase, "startTime": started, "containerStatuses": containers, **status}
        self.api.patch("pods", f"{name}/status", {"status": status})
        return pod

    def wait(self, pod, reason, message):
        return self._write(pod, "Pending", {"waiting": {"reason": reason, "message": message}})

    def run(self, pod):
        return self._write(pod, "Running", {"running": {"startedAt": now()}})

    def end(self, pod, code=0, *, reason=None, message="", phase=None, **status):
        reason = reason or ("Error" if code else "Completed")
        ending = {"exitCode": code, "reason": reason, "message": message, "finishedAt": now()}
        return self._write(
            pod, phase or ("Failed" if code else "Succeeded"), {"terminated": ending}, **status
        )

    def evict(self, pod, why="PreemptionByScheduler"):
        target = {"type": "DisruptionTarget", "status": "True", "reason": why, "lastTransitionTime": now()}
        return self.end(pod, 143, conditions=[target])

    def obey_stop(self, pod):
        """Wait for the operator to stop the pod, then report that it has."""
        self.api.until("pods", pod["metadata"]["name"], "spec.activeDeadlineSeconds", 1)
        return self.end(pod, 143)
