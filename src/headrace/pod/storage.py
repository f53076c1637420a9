"""Reads and writes buckets with the pod's own credentials, for both the runner and the SDK.

obstore is imported on first use, so a script that touches no file runs in an image that cannot load it.
"""

from __future__ import annotations

import gzip
import itertools
import mimetypes
import os
import re
import shutil
import tempfile
from collections.abc import Iterable, Iterator
from contextlib import contextmanager, suppress
from dataclasses import dataclass
from datetime import timedelta
from pathlib import Path
from typing import IO, TYPE_CHECKING, Any

from headrace.pod import local_bucket, marks
from headrace.pod.errors import plain
from headrace.pod.plan import RunnerError
from headrace.pod.regions import region_of
from headrace.pod.schemes import SCHEMES, s3, scheme_of

if TYPE_CHECKING:
    from obstore import GetOptions, PutMode
    from obstore.store import ObjectStore, RetryConfig

_CHUNK = 8 * 2**20
_CHUNKS_IN_ONE_REQUEST = 4
_ENDPOINT_VARIABLES = ("AWS_ENDPOINT_URL", "AWS_ENDPOINT_URL_S3", "AWS_ENDPOINT", "AWS_S3_EXPRESS")
# obstore reports these among an object's user metadata.
_HEADERS = {
    *("cache-control", "content-disposition", "content-encoding", "content-language", "content-type"),
    "storage-class",
}


@dataclass
class Stored:
    version: str
    metadata: dict[str, str]  # the user's, with keys in lower case
    chunks: Iterable[bytes]
    gzipped: bool = False


def locate(uri: str) -> tuple[ObjectStore, str]:
    """Open the bucket of a URI, and return it with the key."""
    from obstore.store import from_url

    bucket, _, key = uri.partition("://")[2].partition("/")
    scheme, environment = scheme_of(uri), os.environ
    # obstore itself ignores the variable that forbids it to ask the metadata address.
    if scheme.is_without_credentials(environment):
        raise PermissionError(scheme.no_credentials)
    config: Any = {}
    if scheme.name == "s3" and not any(map(environment.get, _ENDPOINT_VARIABLES)):
        region = region_of(bucket, s3.region(environment))
        endpoint = s3.SERVER.format(region=region)
        config = {"region": region, "endpoint": endpoint, "virtual_hosted_style_request": False}
    # An endpoint is plain HTTP only if its owner wrote it so, and a large file may take any time.
    options: Any = {"allow_http": True, "timeout": timedelta(hours=12), **scheme.client_options}
    retries: RetryConfig = {"max_retries": 5, "retry_timeout": timedelta(minutes=1)}
    root = f"{scheme.name}://{bucket}"
    return from_url(root, config=config, client_options=options, retry_config=retries), key


class Buckets:
    """Reads and writes objects by their URIs. Every failure is an OSError that names the URI."""

    def __init__(self, local: Path | None = None) -> None:
        self._stores: dict[str, ObjectStore] = {}
        self._local = local or local_bucket.folder()

    def _folder_of(self, uri: str) -> Path | None:
        return self._local if uri.startswith(f"{local_bucket.NAME}/") else None

    def get(self, uri: str, version_id: str | None = None, *, head: bool = False) -> Stored:
        options: GetOptions = {"head": head}
        if version_id:
            options["version"] = version_id
        with self.using(uri, "read") as (store, key):
            result = store.get(key, options=options)
        found = (
            local_bucket.metadata_of(folder, key) if (folder := self._folder_of(uri)) else result.attributes
        )
        attributes = {name.lower(): value for name, value in found.items()}
        if marks.UNFINISHED in attributes and not head:
            raise FileNotFoundError(f"cannot read {uri}: its upload has not ended")
        return Stored(
            version=(result.meta["e_tag"] or "").strip('"'),
            metadata={name: value for name, value in attributes.items() if name not in _HEADERS},
            chunks=() if head else result.stream(_CHUNK),
            gzipped=attributes.get("content-encoding") == "gzip",
        )

    def put(self, uri: str, content: bytes | IO[bytes], metadata: dict[str, str]) -> str:
        return self._put(uri, _chunks(content), metadata, "overwrite")

    def create(self, uri: str, content: bytes | IO[bytes], metadata: dict[str, str]) -> str:
        source = _chunks(content)
        if isinstance(source, bytes) and len(source) < _CHUNK * _CHUNKS_IN_ONE_REQUEST:
            return self._put(uri, source, metadata, "create")
        # obstore cannot make an upload in parts conditional, so an empty object takes the key first.
        self._put(uri, b"", metadata | {marks.UNFINISHED: "true"}, "create")
        try:
            return self._put(uri, source, metadata, "overwrite")
        except OSError:
            with suppress(OSError), self.using(uri, "delete") as (store, key):
                store.delete(key)
            raise

    def _put(self, uri: str, source: bytes | Iterator[bytes], metadata: dict[str, str], mode: PutMode) -> str:
        kind, encoding = mimetypes.guess_type(uri.rpartition("/")[2])
        attributes = metadata | ({"Content-Type": kind} if kind and not encoding else {})
        with self.using(uri, "write") as (store, key):
            folder = self._folder_of(uri)
            written = store.put(key, source, attributes=None if folder else attributes, mode=mode)
            if folder:
                local_bucket.keep_metadata(folder, key, attributes)
            return (written["e_tag"] or "").strip('"')

    def list(self, folder: str) -> Iterable[str]:
        with self.using(folder, "list") as (store, key):
            return [folder.removesuffix(key) + it["path"] for page in store.list(key) for it in page]

    @contextmanager
    def using(self, uri: str, doing: str) -> Iterator[tuple[ObjectStore, str]]:
        """Yield a URI's bucket and key, and turn any error into an OSError. `doing` is the message's verb."""
        from obstore.exceptions import AlreadyExistsError, PermissionDeniedError
        from obstore.store import LocalStore

        scheme, _, rest = uri.partition("://")
        bucket, _, key = rest.partition("/")
        try:
            if (root := f"{scheme}://{bucket}") not in self._stores:
                folder = self._folder_of(uri)
                self._stores[root] = LocalStore(folder) if folder else locate(root)[0]
            yield self._stores[root], key
        except FileNotFoundError:
            raise FileNotFoundError(f"cannot {doing} {uri}: there is no such object") from None
        except Exception as error:  # obstore raises both its own errors and built-in ones
            kinds = {AlreadyExistsError: FileExistsError, PermissionDeniedError: PermissionError}
            kind = next((ours for theirs, ours in kinds.items() if isinstance(error, theirs)), OSError)
            summary = plain(str(error))
            if scheme in SCHEMES and re.search(SCHEMES[scheme].node_url, str(error).partition("\n\n")[0]):
                summary = SCHEMES[scheme].no_credentials
            raise kind(f"cannot {doing} {uri}: {summary}") from None


def download(uri: str, path: Path) -> None:
    """Copy an object to a local file, or raise RunnerError."""
    try:
        with Buckets().using(uri, "read") as (store, key):
            found = store.get(key)
            with path.open("wb") as file:
                if scheme_of(uri).is_packed(found.attributes):
                    unpack(found.stream(), file, path.parent)
                else:
                    file.writelines(found.stream())
    except OSError as error:
        raise RunnerError(str(error)) from None


def unpack(chunks: Iterable[bytes], target: IO[bytes], folder: Path | str) -> None:
    """Write what a gzipped object holds. Its packed bytes pass through a file in `folder`."""
    with tempfile.TemporaryFile(dir=folder) as packed:
        packed.writelines(chunks)
        packed.seek(0)
        shutil.copyfileobj(gzip.GzipFile(fileobj=packed, mode="rb"), target)


def upload(content: Path | bytes, uri: str) -> None:
    """Write an object with no metadata, or raise RunnerError."""
    try:
        with Buckets().using(uri, "write") as (store, key):
            store.put(key, content)
    except OSError as error:
        raise RunnerError(str(error)) from None


def _chunks(file: bytes | IO[bytes]) -> bytes | Iterator[bytes]:
    """Return a file's content from its position on, without seeking.

    A small file is returned whole, because S3 refuses an upload in parts that has no parts.
    """
    if isinstance(file, bytes):
        return file
    pieces = (it.encode() if isinstance(it, str) else it for it in _pieces(file))
    start = list(itertools.islice(pieces, _CHUNKS_IN_ONE_REQUEST))
    return b"".join(start) if len(start) < _CHUNKS_IN_ONE_REQUEST else itertools.chain(start, pieces)


def _pieces(file: IO[bytes]) -> Iterator[bytes]:
    while piece := file.read(_CHUNK):
        yield piece
