"""An exec plugin for a kubeconfig, such as EKS and GKE use. A test says what it prints."""

import json

_VERSION = "client.authentication.k8s.io/v1beta1"


class Plugin:
    def __init__(self, folder):
        self.output, self._count = folder / "credential.json", folder / "plugin-runs"
        script = ["-c", 'echo >> "$0"; cat "$1"', str(self._count), str(self.output)]
        self.user = {"exec": {"apiVersion": _VERSION, "command": "sh", "args": script}}

    def gives(self, **status):
        self.output.write_text(
            json.dumps({"apiVersion": _VERSION, "kind": "ExecCredential", "status": status})
        )

    @property
    def runs(self):
        return len(self._count.read_text())
