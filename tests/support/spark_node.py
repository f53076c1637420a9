"""A node on this machine that also runs Spark: real drivers create real executors through the API server."""

import contextlib
import json
import os
import signal
import subprocess
import sys
from dataclasses import dataclass, field
from pathlib import Path

from tests.support.host_node import HostNode

_QUICK = "-XX:TieredStopAtLevel=1 -XX:+UseSerialGC"


@dataclass(frozen=True)
class Image:
    python: Path | str = sys.executable
    env: dict = field(default_factory=dict)


def _descendants(pid):
    for file in Path(f"/proc/{pid}/task").glob("*/children"):
        with contextlib.suppress(OSError):  # it has ended
            for child in map(int, file.read_text().split()):
                yield child
                yield from _descendants(child)


class SparkNode(HostNode):
    """Every pod has the `address`. An image that is not among the `images` is this environment."""

    def __init__(self, api, folder, plane):
        super().__init__(api, folder)
        self.address, self.images, self._plane = "127.0.0.1", {}, plane
        (folder / "secret").write_text("by which they know each other")

    def software(self, *, properties=None, **container_image):
        """Return an `infrastructureSpec` whose pods can run here."""
        own = {
            "spark.kubernetes.driver.master": self._plane.host,
            "spark.authenticate.secret.file": str(self._folder / "secret"),
            "spark.sql.shuffle.partitions": "2",
            "spark.executor.instances": "1",
            "spark.ui.port": "0",
            **{f"spark.{it}.defaultJavaOptions": _QUICK for it in ("driver", "executor")},
        }
        return {
            "batch": {"executorsCount": 2, "maxExecutorsCount": 2},
            "containerImage": container_image | {"properties": own | (properties or {})},
        }

    def drivers_file(self, name):
        (found,) = (it for it in self._folder.glob(f"job-*/{name}") if "-exec-" not in it.parent.name)
        return found.read_text()

    def _prepare(self, pod, root):
        env, main = super()._prepare(pod, root), pod["spec"]["containers"][0]
        if env is None:
            return None
        fields = {"status.podIP": self.address, "metadata.name": pod["metadata"]["name"]}
        for it in main["env"]:
            if path := it.get("valueFrom", {}).get("fieldRef", {}).get("fieldPath"):
                env[it["name"]] = fields[path]
        if plan := pod["metadata"]["annotations"].get("headrace.dev/plan"):
            (root / "input/plan.json").write_text(plan)
        if pod["spec"].get("automountServiceAccountToken"):
            env["KUBECONFIG"] = str(self._kubeconfig(pod, root))
        return env | {"SPARK_LOCAL_DIRS": str(root)}

    def _kill(self, uid):
        """The end of a container ends all of its processes, however deep."""
        process = self._processes[uid]
        left = list(_descendants(process.pid)) if process.poll() is None else []
        super()._kill(uid)
        for pid in left:
            with contextlib.suppress(ProcessLookupError):
                os.kill(pid, signal.SIGKILL)

    def _kubeconfig(self, pod, root):
        bound = {"apiVersion": "v1", "kind": "Pod", "name": pod["metadata"]["name"]}
        token = self._api.token(pod["spec"]["serviceAccountName"], boundObjectRef=bound)
        config = {
            **{"apiVersion": "v1", "kind": "Config", "current-context": "it"},
            "clusters": [{"name": "it", "cluster": self._plane.cluster}],
            "users": [{"name": "it", "user": {"token": token}}],
            "contexts": [{"name": "it", "context": {"cluster": "it", "user": "it"}}],
        }
        (root / "kubeconfig").write_text(json.dumps(config))
        return root / "kubeconfig"

    def _start(self, pod, root, env):
        if not (staging := pod["spec"].get("initContainers")):
            return super()._start(pod, root, env)
        main = pod["spec"]["containers"][0]
        image = self.images.get(main["image"], Image())
        # The image's Python sees nothing of this environment, only what the init container brings.
        script = '"$1" -m headrace.runners "$2" && exec "$3" "$4" "$5"'
        words = [
            sys.executable,
            staging[0]["args"][0],
            image.python,
            root / "scratch/runner",
            main["command"][2],
        ]
        env = env | image.env | {"PATH": f"{Path(image.python).parent}{os.pathsep}{env['PATH']}"}
        with (root / "log").open("wb") as log:
            self._processes[pod["metadata"]["uid"]] = subprocess.Popen(
                ["sh", "-c", script, "sh", *words], env=env, cwd=root, stdout=log, stderr=log
            )
        return None
