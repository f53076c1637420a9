"""Stands in for a node: it runs each pod's real runner or worker as a process on this machine."""

import base64
import contextlib
import os
import shutil
import signal
import subprocess
import sys
import threading
from datetime import UTC, datetime

import requests

from headrace.api.scalars import format_time
from tests.support.api import Refused


def _decoded(secret):
    return {key: base64.b64decode(value).decode() for key, value in (secret or {}).get("data", {}).items()}


class HostNode:
    """It serves one namespace, and leaves the pod simulator's pods alone. A pod's log is in its folder."""

    def __init__(self, api, folder):
        self._api, self._folder, self._stop = api, folder, threading.Event()
        self._processes, self._ended = {}, set()
        self._thread = threading.Thread(target=self._serve)

    def __enter__(self):
        self._thread.start()
        return self

    def __exit__(self, *_):
        self._stop.set()
        self._thread.join()
        for uid in list(self._processes):
            self._kill(uid)

    def logs(self):
        return "\n".join(f"{it.parent.name}: {it.read_text()[-1500:]}" for it in self._folder.glob("*/log"))

    def _serve(self):
        while not self._stop.wait(0.1):
            with contextlib.suppress(Refused, requests.RequestException):  # the API server may be restarting
                pods = self._api.list("pods", fieldSelector="status.phase!=Succeeded,status.phase!=Failed")
                for uid in self._processes.keys() - {it["metadata"]["uid"] for it in pods}:
                    self._kill(uid)
                for pod in pods:
                    if pod["spec"]["containers"][0].get("command", ["simulate"])[0] != "simulate":
                        with contextlib.suppress(Refused):
                            self._tend(pod)

    def _kill(self, uid):
        """End a pod's processes. A worker's item has a group of its own."""
        process = self._processes.pop(uid)
        if process.poll() is None:
            process.send_signal(signal.SIGSTOP)
            with open(f"/proc/{process.pid}/task/{process.pid}/children") as children:  # noqa: PTH123
                for pid in (*map(int, children.read().split()), process.pid):
                    with contextlib.suppress(ProcessLookupError):
                        os.kill(pid, signal.SIGKILL)
        process.wait()
        self._ended.add(uid)

    def _tend(self, pod):
        uid, root = pod["metadata"]["uid"], self._folder / pod["metadata"]["name"]
        is_stopped = "deletionTimestamp" in pod["metadata"] or pod["spec"].get("activeDeadlineSeconds") == 1
        if not (process := self._processes.get(uid)):
            if not is_stopped and uid not in self._ended and (env := self._prepare(pod, root)):
                self._report(pod, "Running", {"running": {"startedAt": format_time(datetime.now(UTC))}})
                self._start(pod, root, env)
        elif (code := process.poll()) is not None:
            file = root / "termination"
            ending = {
                "exitCode": code if code >= 0 else 128 - code,
                "message": file.read_text() if file.exists() else "",
            }
            ending |= {
                "reason": "Error" if code else "Completed",
                "finishedAt": format_time(datetime.now(UTC)),
            }
            self._report(pod, "Failed" if code else "Succeeded", {"terminated": ending})
        elif is_stopped:
            process.terminate()

    def _report(self, pod, phase, state):
        main = {
            "name": "main",
            "state": state,
            "image": "i",
            "imageID": "",
            "ready": False,
            "restartCount": 0,
        }
        self._api.patch(
            "pods",
            f"{pod['metadata']['name']}/status",
            {"status": {"phase": phase, "containerStatuses": [main]}},
        )

    def _prepare(self, pod, root):
        """Write a pod's volumes, and return its variables. Return None while it lacks a Secret."""
        shutil.rmtree(root, ignore_errors=True)
        for name in ("input", "scratch", "connection", "token"):
            (root / name).mkdir(parents=True)
        for volume in pod["spec"].get("volumes", []):
            if volume["name"] == "headrace-connection":
                if not (keys := _decoded(self._api.get("secrets", volume["secret"]["secretName"]))):
                    return None
                for key, value in keys.items():
                    (root / "connection" / key).write_text(value)
            elif volume["name"] == "headrace-token":
                bound = {"apiVersion": "v1", "kind": "Pod", "name": pod["metadata"]["name"]}
                token = self._api.token(
                    "headrace-runner", audiences=["headrace.dev/workers"], boundObjectRef=bound
                )
                (root / "token/token").write_text(token)
            elif volume["name"] == "headrace-input":
                for source in volume.get("projected", {}).get("sources", []):
                    self._project(source["configMap"], root / "input")
        return self._variables(pod, root)

    def _project(self, source, folder):
        found = self._api.get("configmaps", source["name"]) or {}
        data = {key: it.encode() for key, it in found.get("data", {}).items()}
        data |= {key: base64.b64decode(it) for key, it in found.get("binaryData", {}).items()}
        for item in source.get("items") or [{"key": it, "path": it} for it in data]:
            (path := folder / item["path"]).parent.mkdir(parents=True, exist_ok=True)
            path.write_bytes(data.get(item["key"], b""))

    def _variables(self, pod, root):
        main, env = pod["spec"]["containers"][0], {}
        for source in (it for it in main.get("envFrom", []) if "prefix" not in it):
            if "secretRef" in source:
                env |= _decoded(self._api.get("secrets", source["secretRef"]["name"]))
            else:
                env |= (self._api.get("configmaps", source["configMapRef"]["name"]) or {}).get("data", {})
        for it in (it for it in main["env"] if "value" in it):
            value = it["value"].replace("$$", "$")
            env[it["name"]] = (
                f"{root}{value.removeprefix('/headrace')}" if value.startswith("/headrace/") else value
            )
        own = {
            "HEADRACE_ROOT": str(root),
            "HEADRACE_POD": pod["metadata"]["name"],
            "AWS_EC2_METADATA_DISABLED": "true",
        }
        return os.environ | {"HEADRACE_TERMINATION_LOG": str(root / "termination")} | env | own

    def _start(self, pod, root, env):
        main = pod["spec"]["containers"][0]
        command = [it.replace("$$", "$") for it in (*main["command"], *main.get("args", []))]
        command[0] = sys.executable if command[0].endswith("python3") else command[0]
        with (root / "log").open("wb") as log:
            self._processes[pod["metadata"]["uid"]] = subprocess.Popen(
                command, env=env, cwd=root, stdout=log, stderr=log
            )
