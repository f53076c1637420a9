"""A host node that also runs init containers, which a notebook's pod needs."""

import copy
import subprocess
import sys

from tests.support.host_node import HostNode


class StagingNode(HostNode):
    def _start(self, pod, root, env):
        pod, env = copy.deepcopy(pod), env | {"HEADRACE_POD_IP": "127.0.0.1"}
        for container in pod["spec"].get("initContainers", []):
            subprocess.run(
                [sys.executable, *container["command"][1:], *container["args"]], env=env, check=True
            )
        main = pod["spec"]["containers"][0]
        main["command"] = [it.replace("/headrace/", f"{root}/", 1) for it in main["command"]]
        super()._start(pod, root, env)
