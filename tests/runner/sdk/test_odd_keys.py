"""The operator's reads from storage that is slow, or that holds keys which obstore refuses.

Storage is a mock, because SeaweedFS turns `//` into `/` and GCS cannot run here.
"""

import asyncio
import base64
import json
from contextlib import asynccontextmanager
from types import SimpleNamespace
from urllib.parse import quote_plus

from aiohttp import web
from aiohttp.test_utils import TestServer
from cryptography.hazmat.primitives import serialization
from cryptography.hazmat.primitives.asymmetric import rsa
from google.auth import jwt

from headrace.core.pipelines.file_versions import version_key
from headrace.operator.pipelines import raw_listing
from headrace.operator.pipelines.bucket import Lake
from headrace.pod import marks
from headrace.pod.schemes import gcs
from headrace.pod.schemes.base import Credentials

MODIFIED = {"Last-Modified": "Tue, 01 Jan 2030 00:00:00 GMT", "ETag": '"e"'}


class Storage:
    """It lists two keys to a page, and answers for the bucket `slow` only once `is_open` is set."""

    def __init__(self, keys):
        self.keys, self.is_open, self.waiting, self.authorization = sorted(keys), asyncio.Event(), 0, None
        self.is_full = asyncio.Event()

    async def answer(self, request):
        self.authorization, query = request.headers["Authorization"], request.query
        if request.path.startswith("/slow"):
            self.waiting += 1
            if self.waiting == 16:
                self.is_full.set()
            await self.is_open.wait()
        if "list-type" not in query:
            return web.json_response([{"name": "part", "value": request.path}], headers=MODIFIED)
        after = query.get("continuation-token") or query.get("start-after", "")
        keys = [it for it in self.keys if it.startswith(query["prefix"]) and it > after]
        encode = quote_plus if "encoding-type" in query else str
        rest = "<ETag>&quot;e&quot;</ETag><LastModified>2030-01-01T00:00:00.700Z</LastModified><Size>1</Size>"
        parts = [f"<Contents><Key>{encode(it)}</Key>{rest}</Contents>" for it in keys[:2]]
        parts += ["<EncodingType>url</EncodingType>"] * ("encoding-type" in query)
        parts += [f"<NextContinuationToken>{it}</NextContinuationToken>" for it in keys[1:2] if keys[2:]]
        namespace = "http://s3.amazonaws.com/doc/2006-03-01/"
        return web.Response(text=f'<ListBucketResult xmlns="{namespace}">{"".join(parts)}</ListBucketResult>')


@asynccontextmanager
async def serving(*keys):
    storage, application = Storage(keys), web.Application()
    application.router.add_get("/{path:.*}", storage.answer)
    async with TestServer(application, host="127.0.0.1") as server:
        storage.url = str(server.make_url("")).rstrip("/")
        values = {"AWS_ACCESS_KEY_ID": "a", "AWS_SECRET_ACCESS_KEY": "b", "AWS_ENDPOINT_URL": storage.url}
        values["HEADRACE_OUTPUT_URI"] = "s3://lake/out"

        async def secret(*_):
            return {"data": {key: base64.b64encode(it.encode()) for key, it in values.items()}}

        settings = SimpleNamespace(allowed_hosts=["127.0.0.1"])
        yield storage, Lake(SimpleNamespace(client=SimpleNamespace(get=secret), settings=settings))


def test_a_folder_with_odd_keys_is_listed_whole_and_gives_the_same_versions():
    plain = [f"in/a {number:04}+é" for number in range(1004)]
    keys = [*plain, "in/b//c", "in/c/../d", "in/z"]

    async def versions(keys):
        async with serving(*keys) as (_, lake):
            items = [it async for page in lake.listing("ns", "s3://lake/in/") for it in page]
        return [(it["path"], version_key(it["e_tag"], it["last_modified"])) for it in items]

    ((_, version),) = asyncio.run(versions(plain[:1]))
    assert asyncio.run(versions(keys)) == [(it, version) for it in keys]
    assert [it for it in keys if not marks.is_plain_key(it)] == ["in/b//c", "in/c/../d"]


def test_gcs_is_listed_with_a_token_that_the_namespaces_key_signed(monkeypatch):
    key, pem = rsa.generate_private_key(65537, 2048), serialization.Encoding.PEM
    private = key.private_bytes(pem, serialization.PrivateFormat.PKCS8, serialization.NoEncryption())
    account = {"private_key": private.decode(), "private_key_id": "1", "client_email": "lab@example.com"}

    async def listing():
        async with serving("in/a//b") as (storage, _):
            monkeypatch.setattr(gcs, "SERVER", storage.url)
            pages = raw_listing.pages(
                Credentials({"GOOGLE_SERVICE_ACCOUNT_KEY": json.dumps(account)}, str), "gs://b/in/", ""
            )
            return [it["path"] async for page in pages for it in page], storage.authorization

    paths, authorization = asyncio.run(listing())
    public = key.public_key().public_bytes(pem, serialization.PublicFormat.SubjectPublicKeyInfo)
    assert jwt.decode(authorization.removeprefix("Bearer "), public)["sub"] == "lab@example.com"
    assert paths == ["in/a//b"]


def test_a_slow_bucket_holds_up_no_other_bucket_or_namespace():
    async def scene():
        async with serving() as (storage, lake), asyncio.timeout(60):
            stuck = asyncio.gather(*(lake.head("noisy", f"s3://slow/{it}") for it in range(200)))
            await storage.is_full.wait()
            assert all([await lake.head(it, "s3://lake/a") for it in ("noisy", "quiet")])
            assert storage.waiting == 16
            storage.is_open.set()
            assert all(await stuck)

    asyncio.run(scene())


def test_triggers_see_all_of_a_files_labels():
    folder = marks.labels_folder("out", "s3://lake/a")

    async def labels():
        async with serving(*(f"{folder}{it}.json" for it in range(200))) as (_, lake):
            return await lake.labels("ns", "s3://lake/a")

    assert len(asyncio.run(labels())) == 200
