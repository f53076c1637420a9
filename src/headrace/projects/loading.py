"""Finds and reads a project's manifests."""

import re
from contextlib import suppress
from dataclasses import dataclass
from pathlib import Path

from headrace.api.base import Json
from headrace.core.documents.parsing import MAX_TEXT, Unreadable, parse_documents
from headrace.core.manifests import is_ours
from headrace.projects.code import Code
from headrace.projects.folder import BadPath, Folder, ProjectError
from headrace.projects.places import Places, Text
from headrace.projects.resolving import Resolved, resolve, uses_project

SUFFIXES = (".yaml", ".yml", ".json")
RUNNABLE = ("LakeTask", "WorkflowInvocation", "Pipeline")
_OF_A_MANIFEST = re.compile(rb"""api_?version["']?\s*:|headrace\.dev/|triggerSpec|WorkflowInvocation""", re.I)
_OF_A_PROJECT = re.compile(rb"\./|sqlFolder|queryUri|tests")
_OTHER_TOOLS = ("kustomize.config.k8s.io/",)
_EDITABLE = ("LakeTask", "Pipeline")  # the others' specs must not change when a line moves


@dataclass(frozen=True)
class Project:
    shown: str
    objects: list[Resolved]  # also those of other kinds, such as ConfigMaps

    @classmethod
    def at(cls, given: str, *, is_local: bool = False) -> "Project":
        """Read a folder, or one manifest, whose own folder is then the project's. Raises ProjectError."""
        if not (path := Path(given)).exists():
            raise ProjectError(f"{given}: there is no such file or folder")
        folder = Folder(path if path.is_dir() else path.parent)
        try:
            files = manifest_files(folder) if path.is_dir() else [folder.root / path.name]
            objects = [it for file in files for it in _objects(folder, file, path.is_dir(), is_local)]
        except (BadPath, OSError) as error:
            raise ProjectError(f"{given}: {error}") from None
        if not any(is_ours(it.manifest) for it in objects):
            raise ProjectError(f"{given}: holds no Headrace manifest; `headrace init project` writes one")
        seen: dict[object, Resolved] = {}
        for it in (it for it in objects if it.name):
            if (first := seen.setdefault((it.title, namespace_of(it.manifest)), it)) is not it:
                raise ProjectError(f"{it.places.where('')}: {it.title} is also at {first.places.where('')}")
        return cls(given, objects)

    @property
    def ours(self) -> list[Resolved]:
        return [it for it in self.objects if is_ours(it.manifest)]

    def named(self, name: str | None, kinds: tuple[str, ...]) -> Resolved:
        """Return the object of that name, or else the only one of these kinds. Raises ProjectError."""
        fitting = [it for it in self.ours if it.manifest.get("kind") in kinds] or self.ours
        found = [it for it in fitting if name in (None, it.name) or name.lower() in _spellings(it)]
        if len(found) != 1:
            titles = ", ".join(it.title if name else it.name for it in fitting)
            trouble = f"has no {name}" if name and not found else "has several objects that could run"
            raise ProjectError(f"{self.shown}: {trouble}; name one of {titles}")
        return found[0]


def _spellings(it: Resolved) -> set[str]:
    title = it.title.lower()
    return {title, title.removeprefix("lake").removeprefix("workflow")}


def namespace_of(manifest: Json) -> str | None:
    metadata = manifest.get("metadata")
    return str(metadata["namespace"]) if isinstance(metadata, dict) and metadata.get("namespace") else None


def manifest_files(folder: Folder) -> list[Path]:
    return [it for it in folder.walk(folder.root, hidden=False) if it.suffix.lower() in SUFFIXES]


def is_project(path: Path) -> bool:
    """Return whether a folder, or a file, has a manifest that must be built before it is applied."""
    with suppress(BadPath, OSError):
        for file in manifest_files(Folder(path)) if path.is_dir() else [path] * path.is_file():
            with suppress(Unreadable), file.open("rb") as stream:
                documents = (
                    parse_documents(data)
                    if _OF_A_PROJECT.search((data := stream.read(MAX_TEXT)).replace(b"\0", b""))
                    else []
                )
                if any(is_ours(it) and uses_project(it.get("spec")) for it in documents):
                    return True
    return False


def _objects(folder: Folder, file: Path, is_found: bool, is_local: bool) -> list[Resolved]:
    """A file that `is_found` in a folder may be data, or another tool's settings."""
    data, shown = folder.read([file])[file], folder.shown(file)
    if is_found and not _OF_A_MANIFEST.search(data.removeprefix(b"\xef\xbb\xbf").replace(b"\0", b"")):
        return []
    try:
        documents = parse_documents(data)
    except Unreadable as error:
        if str(error) == "holds no objects":
            return []
        line = re.search(r"line (\d+)", str(error))
        raise ProjectError(f"{shown}{f':{line[1]}' if line else ''}: {error}") from None
    text, found = Text(shown, data.decode("utf-8-sig", "replace")), []
    for number, manifest in enumerate(documents):
        keys, places = {it.lower().replace("_", "") for it in manifest}, Places(text, number)
        is_stray = len(keys & {"apiversion", "kind", "spec", "metadata"}) < 2 or file.stem == "kustomization"
        if (is_found and is_stray) or str(manifest.get("apiVersion")).startswith(_OTHER_TOOLS):
            continue
        if is_ours(manifest):
            with_origins = is_local or manifest.get("kind") in _EDITABLE
            found.append(resolve(folder, file, manifest, places, with_origins=with_origins))
        else:
            found.append(Resolved(manifest, places, Code(folder), file))
    return found
