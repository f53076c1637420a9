"""Reaching a table's own files: the settings for its bucket, and its manifests."""

from __future__ import annotations

import os
import secrets
import time
import uuid
from collections import defaultdict
from collections.abc import Iterable, Sequence

from pyiceberg.io import FileIO, load_file_io
from pyiceberg.manifest import (
    ManifestEntry,
    ManifestEntryStatus,
    ManifestFile,
    read_manifest_list,
    write_manifest,
    write_manifest_list,
)
from pyiceberg.partitioning import PartitionSpec
from pyiceberg.schema import Schema

from headrace.pod.regions import region_of
from headrace.sql.connection import bucket_options
from headrace.sql.engines.iceberg.metadata import Version
from headrace.sql.engines.iceberg.rest import Catalog
from headrace.sql.model import Json, Table

MANIFEST_FILES = 250
_KEYS = {
    "s3.access-key-id": "AWS_ACCESS_KEY_ID",
    "s3.secret-access-key": "AWS_SECRET_ACCESS_KEY",
    "s3.session-token": "AWS_SESSION_TOKEN",
}


def settings(catalog: Catalog, answer: Json) -> dict[str, str]:
    """Return a table's settings. Those that the catalog vends win over the connection's and the pod's."""
    location = answer["metadata"]["location"]
    vended = [it for it in answer.get("storage-credentials") or () if f"{location}/".startswith(it["prefix"])]
    vended.sort(key=lambda it: len(it["prefix"]))
    own = {key: os.environ[name] for key, name in _KEYS.items() if os.environ.get(name)}
    found = {"s3.region": "us-east-1"}
    for layer in (
        bucket_options(os.environ) | own,
        catalog.properties,
        answer.get("config") or {},
        *(it["config"] for it in vended),
    ):
        if "s3.access-key-id" in layer:  # a token belongs to its own key
            found.pop("s3.session-token", None)
        found |= {"s3.region": layer["client.region"]} if "client.region" in layer else {}
        found |= {
            key: it for key, it in layer.items() if key.startswith(("s3.", "gcs.")) and "sign" not in key
        }
    if location.startswith(("s3://", "s3a://")) and "s3.endpoint" not in found:
        found["s3.region"] = region_of(location.split("/")[2], found["s3.region"])
    # DuckDB takes this setting to mean plain HTTP, unless an endpoint says otherwise.
    style = found.pop("s3.path-style-access", "true")
    return found | ({"s3.path-style-access": style.lower()} if "s3.endpoint" in found else {})


def loaded(catalog: Catalog, name: Table, answer: Json) -> Version:
    return Version(name, answer["metadata"], answer["metadata"], settings(catalog, answer))


def files_of(version: Version) -> FileIO:
    return load_file_io(version.storage | {"py-io-impl": "pyiceberg.io.pyarrow.PyArrowFileIO"})


def manifests_of(io: FileIO, snapshot: Json | None) -> list[ManifestFile]:
    return list(read_manifest_list(io.new_input(snapshot["manifest-list"]))) if snapshot else []


def is_live(manifest: ManifestFile) -> bool:
    """Return whether it holds any file, and not just a record of those that a snapshot removed."""
    return bool(manifest.has_added_files() or manifest.has_existing_files())


def entries_of(io: FileIO, manifests: Iterable[ManifestFile]) -> list[ManifestEntry]:
    return [entry for it in manifests for entry in it.fetch_manifest_entry(io)]


def new_path(version: Version, name: str) -> str:
    """Return the path of a new file among the table's metadata."""
    default = f"{version.metadata['location'].rstrip('/')}/metadata"
    return f"{version.properties.get('write.metadata.path', default)}/{name}-{uuid.uuid4()}.avro"


def new_snapshot_id() -> int:
    return secrets.randbits(63)


def write_manifests(
    version: Version,
    id_: int,
    *,
    added: Sequence[ManifestEntry] = (),
    kept: Sequence[ManifestEntry] = (),
    removed: Sequence[ManifestEntry] = (),
) -> list[ManifestFile]:
    """Write the manifests of a snapshot's data files. Each has a limited number, which share a layout."""
    by_spec = defaultdict(list)
    for entry in added:
        fresh = ManifestEntry.from_args(
            status=ManifestEntryStatus.ADDED, snapshot_id=id_, data_file=entry.data_file
        )
        by_spec[entry.data_file.spec_id].append(("add", fresh))
    for method, entries in (("existing", kept), ("delete", removed)):
        for entry in entries:
            by_spec[entry.data_file.spec_id].append((method, entry))
    specs = {it["spec-id"]: PartitionSpec.model_validate(it) for it in version.metadata["partition-specs"]}
    # A layout may be older than the loss of its column, and the latest schema has a column's widest type.
    columns = {it["id"]: it for schema in version.shown_schemas() for it in schema["fields"]}
    names = {it["id"] for it in version.schema["fields"]}
    fields = [it if id_ in names else it | {"name": f"dropped_{id_}"} for id_, it in columns.items()]
    schema, io, written = Schema.model_validate({"type": "struct", "fields": fields}), files_of(version), []
    for spec_id, found in by_spec.items():
        found.sort(key=lambda it: repr(it[1].data_file.partition))  # so that a filter skips most manifests
        for start in range(0, len(found), MANIFEST_FILES):
            output = io.new_output(new_path(version, "manifest"))
            with write_manifest(2, specs[spec_id], schema, output, id_, "deflate") as writer:
                for method, entry in found[start : start + MANIFEST_FILES]:
                    getattr(writer, method)(entry)
            written.append(writer.to_manifest_file())
    return written


def add_snapshot(version: Version, id_: int, manifests: Iterable[ManifestFile], summary: Json) -> None:
    """Write a list of manifests, and make it the table's current snapshot."""
    parent = version.snapshot
    parent_id, path = parent["snapshot-id"] if parent else None, new_path(version, f"snap-{id_}")
    number = version.metadata["last-sequence-number"] + 1
    with write_manifest_list(
        2, files_of(version).new_output(path), id_, parent_id, number, "deflate"
    ) as writer:
        writer.add_manifests(list(manifests))
    snapshot = {"snapshot-id": id_, "sequence-number": number, "timestamp-ms": int(time.time() * 1000)}
    snapshot |= {"parent-snapshot-id": parent_id} if parent_id else {}
    version.add_snapshot(snapshot | {"manifest-list": path, "summary": summary})


def add_unchanged_snapshot(version: Version) -> None:
    """Add a snapshot with the files that the table has, and without the manifests that hold none."""
    parent = version.snapshot
    totals = {key: it for key, it in (parent or {}).get("summary", {}).items() if key.startswith("total-")}
    summary = {"operation": "append" if parent else "overwrite"} | totals
    add_snapshot(
        version, new_snapshot_id(), filter(is_live, manifests_of(files_of(version), parent)), summary
    )
