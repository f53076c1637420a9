"""The embedded node's volume provisioner: a folder that anyone can write, for each claim."""

import json
import shutil
import subprocess
import sys
from contextlib import ExitStack
from pathlib import Path

from headrace.dev.shell import run

_CLASS = {
    "apiVersion": "storage.k8s.io/v1",
    "kind": "StorageClass",
    "metadata": {"name": "standard", "annotations": {"storageclass.kubernetes.io/is-default-class": "true"}},
    "provisioner": "headrace.dev/folder",
}
_EVENT_LINE = '["{.type}",{.object.metadata},{.object.spec}]{"\\n"}'


def main(kubectl: list[str]) -> None:
    run(*kubectl, "apply", "-f-", stdin=json.dumps(_CLASS))
    watch = [*kubectl, "get", "pvc", "-A", "--watch", "--output-watch-events", f"-ojsonpath={_EVENT_LINE}"]
    with subprocess.Popen(watch, stdout=subprocess.PIPE, text=True) as claims, ExitStack() as cleanup:
        cleanup.callback(claims.kill)  # or an error would wait for the watch, and never be restarted
        for line in claims.stdout or ():
            event, metadata, spec = json.loads(line)
            name = f"pvc-{metadata['uid']}"
            folder = Path("volumes", name).resolve()
            if event == "DELETED":
                run(*kubectl, "delete", "pv", name, "--ignore-not-found", "--wait=false")
                shutil.rmtree(folder, ignore_errors=True)
            elif spec.get("storageClassName") == "standard" and not spec.get("volumeName"):
                folder.mkdir(parents=True, exist_ok=True)
                folder.chmod(0o777)  # fsGroup does not apply to hostPath volumes
                volume = {
                    "storageClassName": "standard",
                    "accessModes": spec["accessModes"],
                    "capacity": spec["resources"]["requests"],
                    "claimRef": {key: metadata[key] for key in ("namespace", "name", "uid")},
                    "hostPath": {"path": str(folder)},
                }
                manifest = {"apiVersion": "v1", "kind": "PersistentVolume", "metadata": {"name": name}}
                run(*kubectl, "apply", "-f-", stdin=json.dumps({**manifest, "spec": volume}))


if __name__ == "__main__":
    main(sys.argv[1:])
