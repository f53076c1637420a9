"""A test's own folder of a real S3 bucket, and the events that S3 would send about it."""

from urllib.parse import quote_plus

import requests

from headrace.pod import marks
from tests.support.waiting import dig, eventually


class Folder:
    def __init__(self, api, s3, operator):
        self.api, self.bucket, self._operator = api, s3.bucket(), operator
        self.uri, self.output = f"s3://lake/{api.namespace}/in/", f"s3://lake/{api.namespace}/out"
        values = s3.env | {"HEADRACE_OUTPUT_URI": self.output}
        api.create({"kind": "Secret", "metadata": {"name": "headrace-storage"}, "stringData": values})
        self._sender = api.holding("headrace-file-sender")
        eventually(lambda: self.announce([]).ok)

    def key(self, name):
        return f"{self.api.namespace}/in/{name}"

    def put(self, name, content=b"x", **metadata):
        self.bucket.put(self.key(name), content, attributes=metadata)

    def write_output(self, run, name, content=b"x"):
        """Write a file as a script of this run would, and return its key."""
        file = dig(run, "spec.file.inputFile") or {"filePath": "/none"}
        lineage, path = [run["spec"]["file"]["pipeline"]] if "file" in run["spec"] else [], file["filePath"]
        origin = marks.Origin(
            *(run["metadata"]["name"], lineage, "PROCESSED", f"{path}/{name}", "lab", "s3", "lab"),
            input_id=file.get("fileId"),
        )
        source = dig(file, "meta.sourceId") or "lab"
        key = marks.output_folder(self.output, source, "PROCESSED", path).removeprefix("s3://lake/") + name
        self.bucket.put(key, content, attributes={marks.ATTRIBUTE: origin.encode()})
        return key

    def delete(self, name):
        self.bucket.delete(self.key(name))

    def event(self, *names, happening="ObjectCreated:Put"):
        stored = (
            {"bucket": {"name": "lake"}, "object": {"key": quote_plus(self.key(it), "/")}} for it in names
        )
        return {"Records": [{"eventName": happening, "s3": it} for it in stored]}

    def announce(self, body, user=None):
        url = f"{self._operator.url}/v1/namespaces/{self.api.namespace}/files"
        return requests.post(url, json=body, headers={"Authorization": (user or self._sender).authorization})

    def start(self, manifest):
        self.api.create(manifest)
        self.api.kubectl("wait", "--for=condition=Ready", f"pipeline/{manifest['metadata']['name']}")

    def started(self, name="plates"):
        """The files that have an invocation."""
        runs = self.api.list("workflowinvocations", f"headrace.dev/pipeline={name}")
        return sorted(run["spec"]["file"]["uri"].removeprefix(self.uri) for run in runs)

    def end_next(self, kubelet, code=0, **outputs):
        """End the run of the next pod, which writes these files first. Return the run."""
        pod = kubelet.next_pod()
        run = self.api.get("workflowinvocations", pod["metadata"]["labels"]["headrace.dev/invocation"])
        for name, content in outputs.items():
            self.write_output(run, name, content)
        kubelet.end(pod, code)
        self.api.ended(run["metadata"]["name"])
        return run

    def counts(self, name="plates", backlog=0, seconds=30, **wanted):
        def reached(status):
            return (status.get("counts"), status.get("backlog")) == (wanted, backlog)

        return self.api.until("pipelines", name, "status", reached, seconds)["status"]
