"""Replaces what only a project may have in one manifest: `./` paths, `queryUri`, `sqlFolder` and `tests`.

A field of the wrong shape is left as it is, for validation to name.
"""

import copy
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any

from headrace.api.base import Json
from headrace.api.problems import Problem
from headrace.api.runnable import PROGRAMS
from headrace.core.documents.parsing import Unreadable, parse_documents
from headrace.projects import models
from headrace.projects.code import Code, is_path
from headrace.projects.data_files import BadDataPath, files_read
from headrace.projects.folder import BadPath, Folder, ProjectError
from headrace.projects.places import Places

_FILES = ("mainJarFileUri", "pythonScriptFile", "sqlScriptFile", "notebook")
_STATEMENTS = ("query", "preOperations", "postOperations")
_USERS_OWN = ("command", "args", "input", "env", "forEach", "dbt", "pipelineConfig", "constants", "config")
_PROJECTS_OWN = ("sqlFolder", "queryUri", "tests")


@dataclass(frozen=True)
class ModelTests:
    action: Json
    tests: object
    path: str  # the action's field


@dataclass
class Resolved:
    """One object of a project. Its actions are inline, however many they are."""

    manifest: Json
    places: Places
    code: Code
    file: Path
    tests: list[ModelTests] = field(default_factory=list)

    @property
    def name(self) -> str:
        return str(_object(self.manifest, "metadata").get("name", ""))

    @property
    def title(self) -> str:
        return f"{self.manifest.get('kind')}/{self.name}"

    def error(self, *problems: Problem) -> ProjectError:
        return ProjectError("\n".join(dict.fromkeys(map(self.places.describe, problems))))


def uses_project(node: object) -> bool:
    """Return whether a manifest may have anything that only a project can."""
    if isinstance(node, dict):
        return any(
            key in _PROJECTS_OWN or uses_project(it) for key, it in node.items() if key not in _USERS_OWN
        )
    return any(map(uses_project, node)) if isinstance(node, list) else is_path(node) or "'./" in str(node)


def workflow_in(manifest: Json) -> Json:
    spec = _object(manifest, "spec")
    return spec if manifest.get("kind") == "WorkflowInvocation" else _object(spec, "workflow")


def resolve(folder: Folder, file: Path, manifest: Json, places: Places, *, with_origins: bool) -> Resolved:
    """With `with_origins`, a query that the manifest itself holds also says where it is.

    Raises ProjectError.
    """
    resolved = Resolved(copy.deepcopy(manifest), places, Code(folder), file)
    _Resolver(resolved, with_origins).run()
    return resolved


def _object(node: Json, key: str) -> Json:
    return found if isinstance(found := node.get(key), dict) else {}


def _list(node: Json, key: str) -> list[Any]:
    return found if isinstance(found := node.get(key), list) else []


class _Resolver:
    def __init__(self, resolved: Resolved, with_origins: bool) -> None:
        self._it, self._code, self._folder = resolved, resolved.code, resolved.code.folder
        self._base, self._with_origins = resolved.file.parent, with_origins

    @contextmanager
    def _at(self, path: str) -> Iterator[None]:
        try:
            yield
        except (BadPath, Unreadable, OSError) as error:
            raise self._it.error(Problem(path, str(error))) from None

    def run(self) -> None:
        spec, workflow = _object(self._it.manifest, "spec"), workflow_in(self._it.manifest)
        own = "spec" if workflow is spec else "spec.workflow"
        self._it.places.actions_path = f"{own}.actions"
        self._graph_file(workflow, own)
        self._sql_folder(workflow, own)
        self._work(spec, "spec")
        for index, source in enumerate(_list(spec, "sources")):
            if isinstance(source, dict) and is_path(source.get("uri")):
                message = "a pipeline watches a bucket; to try it on a file here, use `run --local --file`"
                raise self._it.error(Problem(f"spec.sources[{index}].uri", message))
        holders = {"spec": spec, own: workflow, "spec.protocol": _object(spec, "protocol")}
        for path, holder in holders.items():
            self._software(holder, path)
            for key in ("actions", "finally", "steps"):
                for index, work in enumerate(_list(holder, key)):
                    if isinstance(work, dict):
                        self._work(work, f"{path}.{key}[{index}]")

    def _graph_file(self, workflow: Json, path: str) -> None:
        if not is_path(workflow.get("graphUri")) or "actions" in workflow:
            return
        with self._at(f"{path}.graphUri"):
            file = self._folder.find(self._base, workflow.pop("graphUri"))
            first, *more = parse_documents(self._folder.read([file])[file], manifest=False)
        graph = {"actions": [first, *more]} if more or "target" in first else first
        declarations = _list(workflow, "declarations") + _list(graph, "declarations")
        workflow |= graph | ({"declarations": declarations} if declarations else {})
        self._with_origins = False

    def _sql_folder(self, workflow: Json, path: str) -> None:
        if (written := workflow.pop("sqlFolder", None)) is None:
            return
        with self._at(f"{path}.sqlFolder"):
            if not (top := self._folder.find(self._base, str(written))).is_dir():
                raise BadPath(f"{written} is not a folder")
            if not (found := models.models_in(self._folder, top)):
                raise BadPath(f"{written} holds no SCHEMA/NAME.sql")
        actions = workflow["actions"] = _list(workflow, "actions")
        self._it.places.models |= {at: it.place for at, it in enumerate(found, len(actions))}
        actions += [it.action for it in found]
        workflow.setdefault("skipUnchanged", True)

    def _work(self, work: Json, path: str) -> None:
        """Resolve an action, a step, or a task's own program."""
        if sql := _object(work, "sql"):
            self._sql(work, sql, path)
        if (tests := work.pop("tests", None) or sql.pop("tests", None)) is not None:
            self._it.tests.append(ModelTests(work, tests, path))
        self._software(work, path)
        for kind in PROGRAMS:
            if body := _object(work, kind):
                self._program(body, f"{path}.{kind}")

    def _sql(self, work: Json, sql: Json, path: str) -> None:
        if (written := sql.pop("queryUri", None)) is not None:
            with self._at(f"{path}.sql.queryUri"):
                if "query" in sql or "://" in str(written):
                    raise BadPath("must name a file of the project, such as ./daily.sql, in place of query")
                fields = models.read_model(self._folder, self._folder.find(self._base, str(written))).action
            sql |= fields.pop("sql") | sql
            work |= fields | work
        elif self._with_origins and "origin" not in sql:
            line = self._it.places.text.line_of(self._it.places.document, f"{path}.sql.query", of_text=True)
            sql["origin"] = f"{self._folder.name(self._it.file)}:{line}"
        parts = (sql, _object(sql, "incremental"))
        texts = [it for part in parts for key in _STATEMENTS for it in _list(part, key) or [part.get(key)]]
        files = {it for text in texts if isinstance(text, str) for it in self._files_read(sql, text, path)}
        if files:
            with self._at(f"{path}.sql.query"):
                if sql.get("type") == "VIEW":
                    raise BadPath("a view's readers would not have the project's files; make it a TABLE")
                uri = self._code.archive(
                    min(files), {it.relative_to(self._base).as_posix(): it for it in files}
                )
            sql["archiveUris"] = [*_list(sql, "archiveUris"), uri]

    def _files_read(self, sql: Json, text: str, path: str) -> list[Path]:
        try:
            return list(files_read(self._folder, self._base, text))
        except BadDataPath as error:
            file, _, line = str(sql.get("origin", "")).rpartition(":")
            if not (line.isdecimal() and text == sql.get("query")):
                raise self._it.error(Problem(f"{path}.sql.query", str(error))) from None
            shown = self._folder.shown(self._folder.root / file)
            raise ProjectError(f"{shown}:{int(line) + error.lines_down}: {error}") from None

    def _software(self, holder: Json, path: str) -> None:
        image = _object(_object(holder, "infrastructureSpec"), "containerImage")
        for key in ("javaJars", "pythonPackages"):
            self._packages(image, key, f"{path}.infrastructureSpec.containerImage")

    def _paths(self, holder: Json, key: str, path: str) -> Iterator[tuple[int, str, str]]:
        """Yield the place of each path in a list, its field, and the path."""
        listed = enumerate(list(_list(holder, key)))
        yield from ((at, f"{path}.{key}[{at}]", it) for at, it in listed if is_path(it))

    def _packages(self, holder: Json, key: str, path: str) -> None:
        for index, where, written in self._paths(holder, key, path):
            with self._at(where):
                found = self._folder.find(self._base, written)
                holder[key][index] = self._code.package(found) if found.is_dir() else self._code.file(found)

    def _program(self, body: Json, path: str) -> None:
        self._software(body, path)
        self._packages(body, "requirements", path)
        for key in (it for it in _FILES if is_path(body.get(it))):
            with self._at(f"{path}.{key}"):
                body[key] = self._code.file(self._folder.find(self._base, body[key]))
        if is_path(body.get("uri")):
            with self._at(f"{path}.uri"):
                body["uri"] = self._script(
                    self._folder.find(self._base, body["uri"]), str(body.get("function"))
                )
        folders = []
        for key in ("archiveUris", "fileUris"):
            for index, where, written in self._paths(body, key, path):
                name, _, alias = written.partition("#")
                with self._at(where):
                    if (found := self._folder.find(self._base, name)).is_dir():
                        is_named = key == "fileUris" or (found / "__init__.py").exists()
                        uri = self._code.archive(
                            found, self._code.below(found, alias or found.name * is_named)
                        )
                        folders += [uri] * (key == "fileUris")
                    else:
                        uri = self._code.file(found, alias if alias or key == "archiveUris" else None)
                body[key][index] = uri
        if folders:  # a folder travels as an archive
            body["fileUris"] = [it for it in body["fileUris"] if it not in folders]
            body["archiveUris"] = _list(body, "archiveUris") + folders

    def _script(self, path: Path, function: str) -> str:
        """A folder is where imports begin, unless the function's module starts with the folder's own name."""
        if not path.is_dir():
            return self._code.file(path, None if path.suffix.lower() == ".py" else "")
        module = function.partition(".")[0]
        is_package = module == path.name and not any((path / it).exists() for it in (module, f"{module}.py"))
        files = self._code.below(path, path.name * is_package)
        if listed := files.get(f"{path.name}/requirements.txt") if is_package else None:
            files["requirements.txt"] = listed
        return self._code.archive(path, files)
