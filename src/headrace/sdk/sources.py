"""The inputs that a splittable action can have. Each gives its records whole numbers, in order."""

from __future__ import annotations

from collections.abc import Iterator
from typing import TYPE_CHECKING, Any

from headrace.pod import marks, storage
from headrace.pod.text import decode

if TYPE_CHECKING:
    from obstore import GetOptions

Json = dict[str, Any]
_CHUNK = 256 * 1024


class Range:
    """Its records are the numbers themselves."""

    kind = "recordIndex"

    def __init__(self, spec: Json) -> None:
        self.low, self.high = (int(spec[bound][self.kind]) for bound in ("start", "end"))

    def position(self, number: int) -> Json:
        return {self.kind: str(number)}

    def records(self) -> Iterator[tuple[int, Any]]:
        return ((number, number) for number in range(self.low, self.high))


class Lines(Range):
    """A line belongs to the item that holds its first byte."""

    kind = "byteOffset"

    def __init__(self, spec: Json) -> None:
        super().__init__(spec)
        self._uri, self._version = spec["bytes"], spec["version"]

    def records(self) -> Iterator[tuple[int, Any]]:
        offset = max(self.low - 1, 0)  # the byte before says whether a line starts here
        for line in self._lines_from(offset):
            if offset >= self.low:
                yield offset, (decode(line) if offset == 0 else line.decode()).removesuffix("\r")
            offset += len(line) + 1

    def _lines_from(self, offset: int) -> Iterator[bytes]:
        store, key = storage.locate(self._uri)
        options: GetOptions = {"range": {"offset": offset}, "if_match": self._version}
        rest = b""
        for chunk in store.get(key, options=options).stream(_CHUNK):
            *lines, rest = (rest + bytes(chunk)).split(b"\n")
            yield from lines
        if rest:
            yield rest


class Files(Range):
    """Its records are the URIs of the files in a folder."""

    def __init__(self, spec: Json) -> None:
        start, self._end = spec["start"]["key"], spec["end"]
        self._uris = [
            it
            for it in _listed(spec["files"])
            if start <= it and ("key" not in self._end or it < self._end["key"])
        ]
        self.low, self.high = 0, len(self._uris)

    def position(self, number: int) -> Json:
        return {"key": self._uris[number]} if number < self.high else self._end

    def records(self) -> Iterator[tuple[int, Any]]:
        return enumerate(self._uris)


def source_of(spec: Json) -> Range:
    return Files(spec) if "files" in spec else Lines(spec) if "bytes" in spec else Range(spec)


def bundles(spec: Json) -> list[Json]:
    """The first items of a folder or a file."""
    if "files" in spec:
        uris = _listed(spec["files"])
        cuts = (
            sorted({uris[len(uris) * part // spec["parts"]] for part in range(spec["parts"])})[1:]
            if uris
            else []
        )
        bounds, extra = [spec["start"], *({"key": it} for it in cuts), spec["end"]] if uris else [], {}
    else:
        store, key = storage.locate(spec["bytes"])
        found = store.get(key, options={"head": True})
        if found.attributes.get("Content-Encoding") == "gzip":
            raise ValueError(f"{spec['bytes']} is gzip-encoded, so it cannot be split; store it unpacked")
        about = found.meta
        offsets = sorted({about["size"] * part // spec["parts"] for part in range(spec["parts"] + 1)})
        bounds, extra = [{"byteOffset": str(it)} for it in offsets], {"version": about["e_tag"]}
    return [
        {"source": {"spec": {"start": bounds[it], "end": bounds[it + 1], **extra}}}
        for it in range(len(bounds) - 1)
    ]


def _listed(folder: str) -> list[str]:
    store, key = storage.locate(folder := f"{folder.rstrip('/')}/")
    root = folder.removesuffix(key) if key else folder
    found = {root + it["path"]: it["size"] for page in store.list(key) for it in page}
    # A folder marker is empty, and lists under the name of its folder.
    folders = {uri[:cut] for uri in found for cut, mark in enumerate(uri) if mark == "/"} | {folder[:-1]}
    files = (uri for uri, size in found.items() if size or uri not in folders)
    return sorted(uri for uri in files if not marks.is_uncommitted(uri.removeprefix(folder)))
