"""Finds the file and the line at which a field was written."""

import re
from contextlib import suppress
from dataclasses import dataclass, field
from functools import cached_property

import yaml

from headrace.api.problems import Problem

_PART = re.compile(r"[^.\[\]]+")
_ACTION = re.compile(r"(?:^spec\.(?:workflow\.)?|: |\.json\.)actions\[(\d+)\]\.?(.*)")


@dataclass
class Text:
    """Some YAML, which begins at a line of its file."""

    file: str
    text: str
    first_line: int = 1

    @cached_property
    def documents(self) -> list[yaml.Node]:
        with suppress(yaml.YAMLError):
            roots = list(yaml.compose_all(self.text, yaml.CSafeLoader))
            return [inner for it in roots for inner in _listed(it) if isinstance(inner, yaml.MappingNode)]
        return []

    def line_of(self, document: int, path: str, *, of_text: bool = False) -> int:
        """Return the line of the deepest part of a path that exists, or that of its value's text."""
        if document >= len(self.documents):
            return self.first_line
        marked = node = self.documents[document]
        for part in _PART.findall(path):
            if not (found := _child(node, part)):
                break
            marked, node = found
        is_block = of_text and getattr(node, "style", None) in ("|", ">")
        return self.first_line + int((node if of_text else marked).start_mark.line) + is_block


def _child(node: yaml.Node, part: str) -> tuple[yaml.Node, yaml.Node] | None:
    if isinstance(node, yaml.MappingNode):
        return next((it for it in node.value if it[0].value == part), None)
    if isinstance(node, yaml.SequenceNode) and part.isdecimal() and int(part) < len(node.value):
        return node.value[int(part)], node.value[int(part)]
    return None


def _listed(root: yaml.Node) -> list[yaml.Node]:
    items = (root, root) if isinstance(root, yaml.SequenceNode) else _child(root, "items")
    return list(items[1].value) if items and isinstance(items[1], yaml.SequenceNode) else [root]


@dataclass(frozen=True)
class ModelPlace:
    header: Text
    query: str  # as FILE:LINE

    def where(self, path: str) -> str:
        if not path or path == "sql.query" or not self.header.text:
            return self.query
        is_nested = self.header.documents and _child(self.header.documents[0], "sql")
        return (
            f"{self.header.file}:{self.header.line_of(0, path if is_nested else path.removeprefix('sql.'))}"
        )


@dataclass
class Places:
    """Where the parts of one object were written."""

    text: Text
    document: int
    actions_path: str = "spec.workflow.actions"
    models: dict[int, ModelPlace] = field(default_factory=dict)  # by the place of its action

    def where(self, path: str) -> str:
        if action := _ACTION.search(path):
            if model := self.models.get(int(action[1])):
                return model.where(action[2])
            path = f"{self.actions_path}[{action[1]}].{action[2]}"
        return f"{self.text.file}:{self.text.line_of(self.document, path)}"

    def describe(self, problem: Problem) -> str:
        action = _ACTION.search(problem.field)
        field_ = action[2].removeprefix("sql.") if action and int(action[1]) in self.models else problem.field
        shown = Problem(
            "" if field_ in ("query", "sql") else field_, problem.message, command=problem.command
        )
        return f"{self.where(problem.field)}: {shown}"
