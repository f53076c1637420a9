"""Reads a model: a file with one query, and perhaps a leading comment that holds its other fields."""

import re
from dataclasses import dataclass
from difflib import get_close_matches
from pathlib import Path

from headrace.api.base import Json, Model
from headrace.api.runnable import PROGRAMS
from headrace.api.sql import Sql
from headrace.api.workflow import Action
from headrace.core.documents.parsing import Unreadable, parse_documents
from headrace.projects.folder import Folder, ProjectError
from headrace.projects.places import ModelPlace, Text


def _fields(model: type[Model]) -> set[str]:
    return {it.alias or name for name, it in model.model_fields.items()}


_OF_SQL = _fields(Sql) - {"query", "origin"}
_OF_THE_ACTION = (_fields(Action) - set(PROGRAMS) - {"parallel"}) | {"tests"}
_KNOWN = _OF_SQL | _OF_THE_ACTION | {"sql", "description"}
_HEADER = re.compile(r"(?:\s|--[^\n]*+)*+/\*[ \t]*+(.*?)\*/[ \t]*+\n?", re.DOTALL)
_FIRST_KEY = re.compile(r"""(?:\s|#[^\n]*+)*+\{?\s*["']?\w+["']?[ \t]*:(?!//)""")
_NO_QUERY = re.compile(r"(?:\s|--[^\n]*+|/\*.*?\*/)*+", re.DOTALL)


@dataclass(frozen=True)
class SqlFile:
    action: Json  # with `sql`, and without a target unless the file has one
    place: ModelPlace


def read_model(folder: Folder, path: Path) -> SqlFile:
    """Raises ProjectError or BadPath."""
    text, shown, fields = folder.text(path), folder.shown(path), dict[str, object]()
    header, start = Text(shown, ""), 0
    if (found := _HEADER.match(text)) and _is_header(found[1]):
        header, start = Text(shown, found[1], 1 + text.count("\n", 0, found.start(1))), found.end()
        fields = _parsed(header)
    if _NO_QUERY.fullmatch(text, start):
        raise ProjectError(f"{shown}:1: holds no query; write one, or remove the file")
    line, nested = 1 + text.count("\n", 0, start), fields.get("sql")
    sql = {"type": "TABLE", **{key: it for key, it in fields.items() if key in _OF_SQL}}
    sql |= nested if isinstance(nested, dict) else {}
    sql |= {"query": text[start:].rstrip() + "\n", "origin": f"{folder.name(path)}:{line}"}
    action = {key: it for key, it in fields.items() if key in _OF_THE_ACTION}
    return SqlFile(action | {"sql": sql}, ModelPlace(header, f"{shown}:{line}"))


def _is_header(comment: str) -> bool:
    """A comment is prose unless it begins as YAML's fields do, or one of its lines sets a known field."""
    keys = re.findall(r"^[ \t*]*(\w+)[ \t]*:", comment, re.MULTILINE)
    return bool(_FIRST_KEY.match(comment)) or any(
        it in _KNOWN - {"description", "table", "input"} for it in keys
    )


def _parsed(header: Text) -> Json:
    try:  # the blank lines make the parser's line numbers those of the file
        fields, *more = parse_documents(
            ("\n" * (header.first_line - 1) + header.text).encode(), manifest=False
        )
    except Unreadable as error:
        line = re.search(r"line (\d+)", str(error))
        message = f"its leading comment is not valid YAML: {error}; for a plain comment, use --"
        raise ProjectError(f"{header.file}:{line[1] if line else header.first_line}: {message}") from None
    if more:
        raise ProjectError(
            f"{header.file}:{header.first_line}: its leading comment must be one object of fields"
        )
    for key in (it for it in fields if it not in _KNOWN):
        spellings = {it.lower(): it for it in _KNOWN} | {"materialized": "type"}
        close = get_close_matches(key.lower().replace("_", "")[:100], spellings, 1, 0.7)
        remedy = f"did you mean {spellings[close[0]]}?" if close else "for a plain comment, use --"
        raise ProjectError(f"{header.file}:{header.line_of(0, key)}: {key} is no field of a model; {remedy}")
    return {key: it for key, it in fields.items() if it is not None}


def models_in(folder: Folder, top: Path) -> list[SqlFile]:
    """Return an action for each `SCHEMA/NAME.sql` below a folder. Raises ProjectError or BadPath."""
    models, errors, taken = [], [], dict[str, Path]()
    for path in (it for it in folder.walk(top, hidden=False) if it.suffix.lower() == ".sql"):
        try:
            model, (*folders, _) = read_model(folder, path), path.relative_to(top).parts
            own = model.action.get("target", {})
            target = {"schema": next(iter(folders), None), "name": path.stem} | (
                own if isinstance(own, dict) else {}
            )
            if not target["schema"]:
                raise ProjectError(
                    f"{folder.shown(path)}:1: has no schema; move it into a folder of that name"
                )
            if (other := taken.setdefault(str(sorted(target.items())).lower(), path)) != path:
                raise ProjectError(f"{folder.shown(path)}:1: makes the same table as {folder.name(other)}")
            action = {"target": target if isinstance(own, dict) else own}
            models.append(SqlFile(action | model.action | action, model.place))
        except ProjectError as error:
            errors.append(str(error))
    if errors:
        raise ProjectError("\n".join(errors[:50]))
    return models
