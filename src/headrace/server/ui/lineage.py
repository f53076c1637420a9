"""Traces what a version of a file was made from, and what was made from it.

The marks on a file in storage name the run that wrote its latest version. The ledger remembers that run for
each version that a pipeline has looked at. Wherever a trace has to stop, the tree has a note that says why.
"""

import asyncio
from dataclasses import dataclass, field
from datetime import datetime
from itertools import chain

from headrace.api.base import Json
from headrace.api.invocation import state_of
from headrace.core.pipelines import file_versions
from headrace.core.pipelines.file_versions import GIVEN, Head
from headrace.pod import marks
from headrace.server.errors import Refusal
from headrace.server.ui.sources import Sources
from headrace.store import browsing
from headrace.store.ledger import State

MAX_ANCESTORS = 50
MAX_RUNS = 100
MAX_FILES = 500
_MAX_RETRIES = 100
_NO_RUN = (State.IGNORED, State.UNMATCHED, State.HELD, State.WITHHELD, State.SUPERSEDED, State.UNREADABLE)


@dataclass
class Tracer:
    """Builds a tree of files. Each file lists the runs that read it, and each run the files that it wrote."""

    sources: Sources
    namespace: str
    pipelines: set[str]  # those that the caller may see
    _heads: dict[str, Head | None] = field(default_factory=dict)
    _runs: int = 0
    _is_cut: bool = False

    async def trace(self, row: Json) -> Json:
        tree = {key: row[key] for key in ("uri", "version", "modified")} | {"chosen": True}
        tree["runs"] = await self._readers(row["uri"], row["version"], first=row["pipeline"])
        run = await self._find(row["invocation"])
        version_id = run and run["spec"].get("file", {}).get("inputFile", {}).get("versionId")
        tree = await self._with_ancestors(
            tree, row["writer"], version_id or browsing.sighting_of(row).version_id
        )
        return {"tree": tree, "cut": self._is_cut}

    def _cut(self, note: str) -> Json:
        self._is_cut = True
        return {"note": note}

    async def _find(self, name: str | None) -> Json | None:
        return await self.sources.reader.find(self.namespace, name) if name else None

    async def _with_ancestors(self, tree: Json, writer: str | None, version_id: str | None) -> Json:
        """Put a file below the run that wrote it and the version that this run read, and so on upwards."""
        for depth in range(MAX_ANCESTORS + 1):
            try:
                if not (writer := writer or await self._marked_writer(tree, version_id)):
                    break
            except Refusal as refusal:
                return tree | self._cut(f"It is not known which run wrote this file: {refusal}.")
            if not (run := await self._find(writer)):
                return tree | self._cut(
                    f"The run that wrote this file, {writer}, is no longer in the history."
                )
            step: Json = {"invocation": writer, "state": state_of(run).lower()}
            if not (read := run["spec"].get("file")):
                return tree | {"madeBy": step}
            if depth == MAX_ANCESTORS:
                return tree | self._cut("The lineage goes further back. Open the pipeline below to see more.")
            step |= {"pipeline": read["pipeline"], "outputs": [tree]}
            key, uri, version = (self.namespace, read["pipeline"]), read["uri"], read["version"]
            row = await self.sources.reader.database.run(browsing.version, key, uri, version) or {}
            tree = {"uri": uri, "version": version, "modified": row.get("modified"), "runs": [step]}
            writer, version_id = row.get("writer"), read["inputFile"].get("versionId")
        return tree

    async def _marked_writer(self, file: Json, version_id: str | None) -> str | None:
        """Return the run that this very version is marked with. Raise Refusal if storage cannot tell."""
        prefix = await self.sources.lake.output_prefix(self.namespace)
        is_output = file_versions.is_output(prefix, file["uri"])
        try:
            head = await self.sources.lake.head(self.namespace, file["uri"], version_id)
        except Refusal:
            if is_output:
                raise
            return None
        if head and (head.version == file["version"] or (version_id and head.version_id == version_id)):
            return origin.invocation if (origin := _origin(head)) else None
        if is_output and not file["version"].startswith(GIVEN):
            raise Refusal(404, "storage no longer has this version")
        return None

    async def _readers(self, uri: str, version: str, first: str = "") -> list[Json]:
        """Return the runs on one version. That of the pipeline `first` is traced before the others."""
        rows = await self.sources.reader.database.run(
            browsing.readers, self.namespace, self.pipelines, uri, version
        )
        rows.sort(key=lambda it: (it["pipeline"] != first, it["pipeline"]))
        return [await self._run(it) for it in rows if it["state"] not in _NO_RUN]

    async def _run(self, row: Json) -> Json:
        step: Json = {key: row[key] for key in ("pipeline", "state", "invocation")} | {"outputs": []}
        if not (name := row["invocation"]):
            return step
        if self._runs == MAX_RUNS or len(self._heads) >= MAX_FILES:
            return step | self._cut("Its files are not shown here. Open its pipeline to see them.")
        self._runs += 1
        run = await self._find(name)
        try:
            written, remark = await self._written_by(name, run)
        except Refusal as refusal:
            return step | self._cut(f"Its files cannot be listed: {refusal}.")
        outputs = [it | {"runs": await self._readers(it["uri"], it["version"])} for it in written]
        return step | remark | {"outputs": outputs} | ({"state": state_of(run).lower()} if run else {})

    async def _written_by(self, name: str, run: Json | None) -> tuple[list[Json], Json]:
        """Return the versions that a run wrote, and a note if there may be others."""
        writers = await self._resumed(name, run)
        rows = await self.sources.reader.database.run(
            browsing.written_by, self.namespace, self.pipelines, writers, MAX_FILES + 1
        )
        recorded = {it["uri"]: it for it in reversed(rows)}  # the last attempt's version of each
        uris = sorted({*recorded, *(await self._listed(run) if run else [])})
        await self._look_up([it for it in uris if it not in self._heads][: MAX_FILES - len(self._heads)])
        files, is_rewritten = [], False
        for uri in (it for it in uris if it in self._heads):
            origin = _origin(head := self._heads[uri])
            if head and origin and origin.invocation in writers:
                files.append({"uri": uri, "version": head.version, "size": head.size})
            elif row := recorded.get(uri):
                files.append(
                    {"uri": uri, "version": row["version"], "since": "replaced" if head else "deleted"}
                )
            elif run and head and origin:
                is_rewritten |= _is_from_later_run(head, origin, run)
        if len(rows) > MAX_FILES or not self._heads.keys() >= set(uris):
            return files, self._cut(f"It may have more files. A lineage looks at {MAX_FILES} at most.")
        if not run:
            return files, self._cut(
                "It is no longer in the history, so only files that a pipeline took are shown."
            )
        return files, self._cut("A later run may have replaced files that it wrote.") if is_rewritten else {}

    async def _resumed(self, name: str, run: Json | None) -> set[str]:
        """Return the names of a run and of those that it retries, since it keeps the files of their steps."""
        names = {name}
        while run and len(names) <= _MAX_RETRIES:
            if (earlier := run["spec"].get("restartOf", {}).get("name")) in (None, *names):
                break
            names.add(earlier)
            run = await self._find(earlier)
        return names

    async def _listed(self, run: Json) -> list[str]:
        """Return the files in a run's output folders. From a large one, it is more than can be shown."""
        lake, file = self.sources.lake, run["spec"].get("file", {}).get("inputFile")
        if not file or not (prefix := await lake.output_prefix(self.namespace)):
            return []
        folders = file_versions.output_folders(prefix, file)
        return list(
            chain(*await asyncio.gather(*(lake.uris(self.namespace, it, MAX_FILES + 1) for it in folders)))
        )

    async def _look_up(self, uris: list[str]) -> None:
        heads = await asyncio.gather(*(self.sources.lake.head(self.namespace, it) for it in uris))
        self._heads |= zip(uris, heads, strict=True)


def _is_from_later_run(head: Head, origin: marks.Origin, run: Json) -> bool:
    """Return whether a file was written, after this run began, by another run of its pipeline on its file."""
    read, began = run["spec"]["file"], datetime.fromisoformat(run["metadata"]["creationTimestamp"])
    is_alike = origin.lineage[-1:] == [read["pipeline"]] and origin.input_id == marks.file_id(read["uri"])
    return is_alike and head.modified >= began.timestamp()


def _origin(head: Head | None) -> marks.Origin | None:
    try:
        return file_versions.origin_of(head) if head else None
    except ValueError:
        return None
