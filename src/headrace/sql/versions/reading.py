"""Finds what an action's statements have read, and whether that alone decides their result."""

import re
from dataclasses import dataclass, field
from functools import lru_cache

from headrace.sql.model import Json
from headrace.sql.scanning.names import TableName, TableUse
from headrace.sql.scanning.statements import add_tables
from headrace.sql.scanning.words import Word, words_of
from headrace.sql.versions.history import History, Point, table_of

OWN_DATABASES = ("", "headrace_lake", "headrace_views")
# These give rows that depend only on their arguments.
_GENERATORS = {"range", "generate_series", "unnest", "repeat", "json_each", "json_tree"}
_CHANGING_WORD = re.compile(
    r"CURRENT_(DATE|TIME|TIMESTAMP|USER)|LOCALTIME(STAMP)?|TABLESAMPLE|USING SAMPLE|COPY|CALL|ATTACH|EXPORT"
)
_CHANGING_CALL = re.compile(
    r"NOW|TODAY|AGO?E?|(GET_)?CURRENT_\w+|\w*RANDOM\w*|UUID(V\d)?|(NEXT|CURR)VAL|TRANSACTION_TIMESTAMP"
    r"|TXID_CURRENT|GETENV|QUERY(_TABLE)?|RESERVOIR_QUANTILE"
)
_FILE = re.compile(r"[a-z][a-z0-9]*://[^?]+")
_MOST_FILES = 20


@dataclass
class Reads:
    tables: dict[str, Point] = field(default_factory=dict)
    names: set[str] = field(default_factory=set)  # also those that the lake did not have
    files: list[str] = field(default_factory=list)
    doubt: str | None = None  # why the same tables may give another result next time

    def to_json(self) -> Json:
        reads = [{"name": name, "version": it.version, "order": it.order} for name, it in self.tables.items()]
        return {"reads": reads, "files": self.files[:_MOST_FILES], "doubt": self.doubt}


@lru_cache(maxsize=64)  # an action's reads are asked for before its commit and after it
def _scanned(texts: tuple[str, ...]) -> tuple[TableUse, list[list[Word]]]:
    add_tables(use := TableUse(), list(texts), "duckdb", TableName.as_written)
    return use, [words_of(text, "duckdb") for text in texts]


def names_read(statements: list[str], schema: str) -> dict[str, TableName]:
    """Return the names in these statements that may be the lake's, each with the way it is written."""
    reads = _scanned(tuple(statements))[0].reads
    return {f"{it.schema or schema}.{it.name}".lower(): it for it in reads if it.database in OWN_DATABASES}


def reads_of(history: History, statements: list[str], schema: str) -> Reads:
    """Return what some statements read, also through views. `schema` is that of names without one."""
    found, waiting = Reads(), [(statements, schema)]
    while waiting:
        texts, schema = waiting.pop()
        use, words = _scanned(tuple(texts))
        for each in words:
            _note_words(found, each, history)
        own = names_read(texts, schema)
        found.names |= own.keys()
        made = {f"{it.schema or schema}.{it.name}".lower() for it in use.creates}
        unknown = [str(it) for it in use.reads if it.database not in OWN_DATABASES]
        for name, point in history.as_read(own.keys() - found.tables.keys()).items():
            if point.kind != "ABSENT":
                found.tables[name] = point
                waiting += [([point.view], str(table_of(name).schema))] if point.view else []
            elif name not in made and str(own[name]) not in _GENERATORS:
                unknown.append(str(own[name]))
        if unknown:
            what = "files" if found.files else min(unknown).partition("?")[0][:100]
            found.doubt = found.doubt or f"it reads {what}, and only a lake's tables have versions"
    return found


def _note_words(found: Reads, words: list[Word], history: History) -> None:
    for before, word, following in zip([None, *words], words, [*words[1:], None], strict=False):
        is_call = following is not None and following.keyword == "(" and not word.is_string
        last = word.text.rpartition(".")[2].upper()
        phrase = f"{before.keyword} {word.keyword}" if before else ""
        if word.is_string and (file := _FILE.match(word.text)) and file[0] not in found.files:
            found.files.append(file[0][:1024])
        if (
            _CHANGING_WORD.fullmatch(word.keyword)
            or _CHANGING_WORD.fullmatch(phrase)
            or (is_call and (_CHANGING_CALL.fullmatch(last) or last.lower() in history.functions()))
        ):
            found.doubt = found.doubt or f"it uses {word.text.lower()}, whose effect may differ each time"
