"""Finds SQL that restricts, encrypts or expires a table, which a warehouse obeys and a lake does not."""

import re
from collections.abc import Iterator
from itertools import groupby

from headrace.api.base import Json
from headrace.sql.scanning.words import Word, words_of

_HINT = re.compile(r"grant|revoke|polic|security|mask|filter|expiration|kms_key", re.IGNORECASE)
_BEFORE_STATEMENT = ("", "BEGIN", "THEN", "ELSE", "DO", "LOOP", "REPEAT")
_CLAUSE = re.compile(
    r"\b(?:(?:ROW ACCESS|MASKING|CREATE) POLICY|(?:ENABLE|FORCE) ROW LEVEL SECURITY"
    r"|SET (?:MASK|ROW FILTER))\b"
)
_OPTION = re.compile(
    r"\w*(EXPIRATION_(DAYS|TIMESTAMP)|KMS_KEY_NAME)|DATA_POLICIES|POLICY_TAGS|PRIVACY_POLICY"
)


def protections_in(sql: Json) -> Iterator[str]:
    """Yield the words with which an action's operations protect a table or make its rows expire."""
    texts = [sql["query"]] if sql["type"] == "OPERATIONS" else []
    for part in (sql, sql.get("incremental", {})):
        texts += [*part.get("preOperations", []), *part.get("postOperations", [])]
    for text in texts:
        yield from _in_text(text, sql.get("dialect"))


def _in_text(text: str, dialect: str | None) -> Iterator[str]:
    words = words_of(text, dialect) if _HINT.search(text) else []
    for _, statement in groupby(words, key=lambda it: it.keyword == ";"):
        yield from _in_statement(list(statement), dialect)


def _in_statement(words: list[Word], dialect: str | None) -> Iterator[str]:
    keywords = ["", *(it.keyword or "?" for it in words), "", ""]
    yield from _CLAUSE.findall(" ".join(keywords))
    in_options = False
    for at, word in enumerate(words):
        before, after = keywords[at], keywords[at + 2 : at + 4]
        in_options |= word.keyword == "OPTIONS"
        if word.keyword in ("GRANT", "REVOKE") and before in _BEFORE_STATEMENT and "ON" in keywords:
            yield word.keyword
        elif in_options and _OPTION.fullmatch(word.keyword) and after[0] == "=" and after[1] != "NULL":
            yield word.text
        elif word.is_string and "IMMEDIATE" in keywords[max(at - 2, 0) : at + 1]:
            yield from _in_text(word.text, dialect)
