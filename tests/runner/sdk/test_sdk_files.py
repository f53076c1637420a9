"""A step reads only its own version of a file, and overwrites only its own outputs. Storage is a real S3."""

import gzip
import io
import threading
import tracemalloc
import uuid
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

import pytest
from obstore.store import S3Store

from headrace.core.pipelines import file_versions
from headrace.core.pipelines.file_versions import Head, Sighting
from headrace.pod import marks, storage
from headrace.pod.storage import Buckets
from headrace.sdk import InvalidIds, Label, sources
from headrace.sdk.context import Context
from headrace.sdk.testing import MemoryContext


@pytest.fixture(scope="module")
def bucket(empty_s3):
    with empty_s3.in_variables():
        yield S3Store("lake", client_options={"allow_http": True})


@pytest.fixture
def key(bucket):
    bucket.put(key := f"{uuid.uuid4().hex}/a.csv", b"old")
    return key


def described(bucket, key):
    """Return the inputFile that the operator would give a run."""
    found = bucket.get(key)
    version = file_versions.version_key(found.meta["e_tag"], found.meta["last_modified"])
    head = Head(version, attributes=found.attributes)
    return file_versions.input_file(Sighting(f"s3://lake/{key}", version, 0), head, [], None)


def context_for(file, pipeline="first", lake=None, **rest):
    run = {"invocation": f"{pipeline}-{uuid.uuid4().hex}", "pipeline": pipeline, "inputFile": file} | rest
    return Context(run, lake or Buckets(), output_uri="s3://lake/out", secrets={}, folder=Path())


@pytest.mark.parametrize("form", ["body", "file_obj", "download"])
@pytest.mark.parametrize(
    "fields", [None, ("bucket", "fileKey"), ("bucket", "fileKey", "version"), ("fileId",)]
)
def test_a_replaced_input_is_not_read_by_any_pointer_to_it(bucket, key, form, fields):
    context = context_for(file := described(bucket, key))
    pointer = {it: file[it] for it in fields or file}
    assert context.read_file(pointer)["body"] == b"old"
    bucket.put(key, b"new")
    with pytest.raises(OSError, match=f"s3://lake/{key} was replaced"):
        context.read_file(pointer, form)


def test_a_run_whose_input_file_has_no_etag_is_held_to_its_version(bucket, key):
    context = context_for(file := {it: value for it, value in described(bucket, key).items() if it != "eTag"})
    assert context.read_file(file)["body"] == b"old"
    bucket.put(key, b"new")
    with pytest.raises(OSError, match="was replaced"):
        context.read_file(file)


@pytest.mark.parametrize(
    "categories", [["PROCESSED"] * 3, ["IDS", "PROCESSED", "IDS"], ["IDS", "PROCESSED", "PROCESSED", "IDS"]]
)
def test_no_output_of_a_chain_is_a_folder_of_another(bucket, key, categories):
    def chain(content):
        bucket.put(key, content)
        keys = [key]
        for number, category in enumerate(categories):
            context = context_for(file := described(bucket, keys[-1]), f"stage{number}")
            keys.append(context.write_file(context.read_file(file)["body"], "r.json", category)["fileKey"])
        return keys

    keys = chain(b"one")
    assert chain(b"two") == keys
    assert not [it for it in keys if any(other.startswith(f"{it}/") for other in keys)]
    for number, written in enumerate(keys[1:], 1):
        file = described(bucket, written)
        assert (len(file["lineage"]), file["filePath"]) == (number, f"/{key}" + "/r.json" * number)
        assert bucket.get(written).bytes() == b"two"


def test_a_chain_with_a_category_for_each_stage_keeps_the_plain_keys(bucket, key):
    first = context_for(described(bucket, key)).write_file("x", "a.json", "IDS")
    second = context_for(described(bucket, first["fileKey"]), "second").write_file("x", "b.json", "PROCESSED")
    assert second["fileKey"] == f"out/lake/PROCESSED/{key}/a.json/b.json"


def test_a_second_pipeline_cannot_overwrite_or_label_an_output(bucket, key):
    file = described(bucket, key)
    context_for(file).write_file("one", "result.json", "PROCESSED")
    written = context_for(file).write_file("again", "result.json", "PROCESSED")
    with pytest.raises(FileExistsError, match=r"the pipeline first.*another file_name"):
        context_for(file, "second").write_file("two", "result.json", "PROCESSED", labels=[Label("a", "b")])
    assert bucket.get(written["fileKey"]).bytes() == b"again"
    assert context_for(file).get_labels(written) == []
    bucket.delete(written["fileKey"])
    context_for(file, "second").write_file("two", "result.json", "PROCESSED")


@pytest.mark.parametrize("in_pipeline", [True, False])
@pytest.mark.parametrize("other", [{"step": "plot"}, {"item": "1"}])
def test_a_step_overwrites_another_steps_output_only_after_reading_it(bucket, key, in_pipeline, other):
    def context(**changes):
        run = {"invocation": key[:32], "runId": "1", "step": "parse", "item": "0"} | changes
        return context_for(described(bucket, key), **run) if in_pipeline else context_for(None, None, **run)

    context().write_file("first attempt", "r", "TMP")
    written = context().write_file("second attempt", "r", "TMP")
    with pytest.raises(FileExistsError, match=r"an output of parse\[0\] in this run; use another file_name"):
        context(**other).write_file("lost", "r", "TMP")
    editor = context(**other)
    editor.write_file(editor.read_file(written)["body"].upper(), "r", "TMP")
    assert bucket.get(written["fileKey"]).bytes() == b"SECOND ATTEMPT"
    context(runId="2").write_file("next run", "r", "TMP")


def test_a_later_stage_replaces_what_it_wrote_under_the_first_release():
    context = MemoryContext(pipeline="second")
    file = context.add_file("a.csv/r.json", "x") | {"category": "PROCESSED", "lineage": ["first"]}
    origin = marks.Origin("run", ["first", "second"], "PROCESSED", "/a.csv/r.json/s.json", "lab", "s3", "lab")
    old = "out/lab/PROCESSED/a.csv/r.json/s.json"
    context._memory.put(f"s3://lake/{old}", "stale", {marks.ATTRIBUTE: origin.encode()})
    context = context_for(file, "second", context._memory)
    keys = [context.write_file("new", it, "PROCESSED")["fileKey"] for it in ("s.json", "t.json")]
    assert keys == [old, "out/lab/PROCESSED/stage-2/a.csv/r.json/t.json"]


def test_a_key_that_the_first_release_made_a_folder_is_named_with_its_remedy(bucket, key, monkeypatch):
    store = S3Store("lake", client_options={"allow_http": True}, retry_config={"max_retries": 0})
    monkeypatch.setattr("headrace.pod.storage.locate", lambda _: (store, ""))
    context = context_for(described(bucket, key))
    written = context.write_file("one", "r.json", "PROCESSED")["fileKey"]
    bucket.put(f"{written}/s.json", b"x")
    with pytest.raises(OSError, match=r"is also a folder.*delete what lies below that key and then the key"):
        context.write_file("two", "r.json", "PROCESSED")
    bucket.delete(f"{written}/s.json")
    bucket.delete(written)
    assert context.read_file(context.write_file("two", "r.json", "PROCESSED"))["body"] == b"two"


def test_a_pod_that_may_not_list_still_writes_and_is_still_checked(bucket, key):
    class NoListing(Buckets):
        def get(self, *arguments, **options):
            try:
                return super().get(*arguments, **options)
            except FileNotFoundError:
                raise PermissionError from None

    file = described(bucket, key)
    context_for(file, lake=NoListing()).write_file("one", "r", "TMP")
    with pytest.raises(FileExistsError, match="the pipeline first"):
        context_for(file, "second", NoListing()).write_file("two", "r", "TMP")


def test_the_empty_object_of_an_upload_that_was_cut_off_is_not_read_as_the_file(bucket, key):
    bucket.put(key, b"", attributes={marks.UNFINISHED: "true"})
    with pytest.raises(FileNotFoundError, match="its upload has not ended"):
        context_for(None).read_file({"bucket": "lake", "fileKey": key})


def test_metadata_that_s3_has_encoded_reaches_triggers_and_scripts_as_text(bucket, key):
    encoded = {"site": "=?UTF-8?B?WsO8cmljaA==?=", "tags": "=?UTF-8?Q?=C3=A9,qc?=", "odd": "=?none?B?eA==?="}
    bucket.put(key, b"x", attributes=encoded)
    file, read = described(bucket, key), context_for(None).read_file({"bucket": "lake", "fileKey": key})
    expected = (["é", "qc"], {"site": "Zürich", "odd": encoded["odd"]})
    assert (file["customTags"], file["customMetadata"]) == expected
    assert (read["custom_tags"], read["custom_metadata"]) == expected


def test_two_inputs_with_one_path_cannot_share_an_output(bucket, key):
    first = context_for(described(bucket, key))
    one, two = (first.write_file("x", "r.json", it)["fileKey"] for it in ("IDS", "TMP"))
    context_for(described(bucket, one), "second").write_file("x", "s.json", "PROCESSED")
    with pytest.raises(FileExistsError, match="another input file"):
        context_for(described(bucket, two), "second").write_file("x", "s.json", "PROCESSED")


@pytest.mark.parametrize("size", [10, 6_000_000])
def test_of_two_pipelines_that_write_at_once_one_fails(bucket, key, size, monkeypatch):
    monkeypatch.setattr(storage, "_CHUNK", 2**20)
    file, both = described(bucket, key), threading.Barrier(2)

    class InStep(Buckets):
        def create(self, *arguments):
            both.wait(10)
            return super().create(*arguments)

    def write(name):
        content = io.BytesIO(name.encode() * size)
        return context_for(file, name, InStep()).write_file(content, "r", "TMP")

    with ThreadPoolExecutor(2) as pool:
        tries = {name: pool.submit(write, name) for name in "ab"}
    ((winner, done),) = [(name, it) for name, it in tries.items() if not it.exception()]
    assert sum(isinstance(it.exception(), FileExistsError) for it in tries.values()) == 1
    stored = bucket.get(done.result()["fileKey"])
    assert marks.UNFINISHED not in stored.attributes
    assert stored.bytes() == winner.encode() * size


def test_a_large_write_that_breaks_off_leaves_no_file(bucket, key, monkeypatch):
    monkeypatch.setattr(storage, "_CHUNK", 16)

    class Breaking(io.BytesIO):
        def read(self, size):
            return super().read(size) or 1 / 0

    with pytest.raises(OSError, match="cannot write"):
        context_for(described(bucket, key)).write_file(Breaking(bytes(160)), "r", "TMP")
    assert bucket.list(f"out/lake/TMP/{key}").collect() == []


def test_adding_labels_reads_each_stored_part_once(bucket, key):
    class Counting(Buckets):
        reads = 0

        def get(self, *arguments, **options):
            self.reads += 1
            return super().get(*arguments, **options)

        def list(self, folder):
            self.reads += len(found := super().list(folder))
            return found

    file, lake = described(bucket, key), Counting()
    context_for(file).add_labels(file, [Label("by", "another step")])
    context = context_for(file, lake=lake)
    for number in range(200):
        assert len(context.add_labels(file, [Label("n", str(number))])) == number + 2
    assert lake.reads == 3  # two listed parts, and a read of the other step's
    context_for(file).add_labels(file, [Label("by", "a third step")])
    assert len(context.get_labels(file)) == 202


@pytest.mark.parametrize("packed", [False, True])
def test_reading_a_file_takes_about_its_size_in_memory(bucket, key, packed, monkeypatch):
    monkeypatch.setattr(storage, "_CHUNK", 2**18)
    size, attributes = 2**25, {"Content-Encoding": "gzip"} if packed else {}
    bucket.put(key, gzip.compress(bytes(size), 1) if packed else bytes(size), attributes=attributes)
    context = context_for(file := described(bucket, key))
    tracemalloc.start()
    try:
        body = context.read_file(file)["body"]
        peak = tracemalloc.get_traced_memory()[1]
    finally:
        tracemalloc.stop()
    assert (type(body), len(body)) == (bytes, size)
    assert peak < 1.3 * size


@pytest.mark.parametrize(
    ("schema", "document", "words"),
    [
        ({"properties": {"a": {"type": "number"}}}, {"a": "x" * 3_000_000}, "is not of type 'number'"),
        ({"properties": {"a": {"maxItems": 1}}}, {"a": [1] * 100_000}, "is too long"),
        ({"additionalProperties": False}, {"x" * 100_000: 1}, "Additional properties"),
        ({"additionalProperties": {"type": "string"}}, {"x" * 100_000: 1}, "is not of type 'string'"),
    ],
)
def test_an_invalid_ids_is_described_briefly(schema, document, words):
    context = MemoryContext()
    context.add_schema("a/b:v1", schema)
    with pytest.raises(InvalidIds, match=words) as caught:
        context.validate_ids(document, "a", "b", "v1")
    assert len(str(caught.value)) < 700


def test_parallel_files_leaves_out_what_a_job_has_not_committed(bucket):
    kept = ["_SUCCESS", "_temporary.csv", "day=1/part-0"]
    for name in (*kept, "_temporary/0/part-1", "day=1/.spark-staging-7/part-2", ".hive-staging_x/part-3"):
        bucket.put(f"job/{name}", b"x")

    def listed(folder):
        files = sources.Files({"files": folder, "start": {"key": ""}, "end": {}})
        return [uri.removeprefix(folder) for _, uri in files.records()]

    assert listed("s3://lake/job/") == kept
    assert listed("s3://lake/job/_temporary/") == ["0/part-1"]
