"""A mock of Google's STS, IAM credentials, Pub/Sub and Cloud Storage, as their references describe them."""

import gzip
import itertools
import json
import time
from contextlib import contextmanager
from datetime import UTC, datetime, timedelta
from urllib.parse import parse_qsl, unquote, urlsplit

from tests.support.web import serving

_MODIFIED = "Tue, 01 Jan 2030 00:00:00 GMT"


class Google:
    def __init__(self):
        self.url, self.objects, self.exchanges, self.bearers = None, {}, [], []
        self.messages, self._due, self._numbers = {}, {}, itertools.count(1)

    def put(self, path, content, *, encoded=False):
        """Store an object at BUCKET/KEY, and return the attributes of its notification."""
        generation, (bucket, _, key) = str(next(self._numbers)), path.partition("/")
        self.objects[path] = gzip.compress(content) if encoded else content, encoded, generation
        return {
            "eventType": "OBJECT_FINALIZE",
            "bucketId": bucket,
            "objectId": key,
            "objectGeneration": generation,
        }

    def publish(self, **message):
        number = str(next(self._numbers))
        self.messages[number] = message | {"messageId": number}

    def answer(self, request):
        url = urlsplit(request.path)
        if url.path == "/v1/token":
            self.exchanges.append(dict(parse_qsl(request.body.decode())))
            return 200, {}, json.dumps({"access_token": "federated", "expires_in": 3600})
        self.bearers.append(request.headers.get("Authorization", "").removeprefix("Bearer "))
        if url.path.endswith(":generateAccessToken"):
            ends = (datetime.now(UTC) + timedelta(hours=1)).isoformat()
            token = url.path.rpartition("/")[2].partition(":")[0]
            return 200, {}, json.dumps({"accessToken": token, "expireTime": ends})
        if url.path.endswith(":pull"):
            return 200, {}, json.dumps(self._pull(json.loads(request.body)["maxMessages"]))
        if url.path.endswith(":acknowledge"):
            for it in json.loads(request.body)["ackIds"]:
                self.messages.pop(it.removeprefix("ack"), None)
            return 200, {}, "{}"
        path, query = unquote(url.path)[1:], dict(parse_qsl(url.query))
        if "list-type" in query:
            return self._list(f"{path}/{query.get('prefix', '')}")
        return self._get(path, request) if path in self.objects else (404, {}, "")

    def _pull(self, most):
        due = [it for it in list(self.messages.values()) if self._due.get(it["messageId"], 0) < time.time()]
        self._due |= {it["messageId"]: time.time() + 1 for it in due[:most]}
        found = [{"ackId": f"ack{it['messageId']}", "message": it} for it in due[:most]]
        return {"receivedMessages": found} if found else {}

    def _list(self, prefix):
        items = "".join(
            f"<Contents><Key>{path.partition('/')[2]}</Key><ETag>&quot;e{generation}&quot;</ETag>"
            f"<LastModified>2030-01-01T00:00:00.700Z</LastModified><Size>{len(content)}</Size></Contents>"
            for path, (content, _, generation) in sorted(self.objects.items())
            if path.startswith(prefix)
        )
        return 200, {}, f"<ListBucketResult>{items}</ListBucketResult>"

    def _get(self, path, request):
        content, encoded, generation = self.objects[path]
        headers = {"Last-Modified": _MODIFIED, "x-goog-generation": generation}
        if encoded and "gzip" not in request.headers.get("Accept-Encoding", ""):
            return 200, headers | {"Content-Length": None}, gzip.decompress(content)
        return (
            200,
            headers | {"ETag": f'"e{generation}"', "Content-Encoding": "gzip" if encoded else None},
            content,
        )


@contextmanager
def google_server():
    google = Google()
    with serving(google.answer) as google.url:
        yield google
