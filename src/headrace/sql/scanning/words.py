"""SQL as a list of words, in which a dotted name is one word."""

from dataclasses import dataclass

from sqlglot.tokenizer_core import TokenType

from headrace.pod.text import without_mark
from headrace.sql.model import Refused
from headrace.sql.tokens import tokenize

_TEXTS = {it for it in TokenType if it.name.endswith("STRING")}


@dataclass(slots=True)
class Word:
    keyword: str  # in capitals; empty for what is quoted or dotted, which is never a keyword
    text: str  # without its quotes
    is_name: bool
    is_string: bool = False


def dialect_of(text: str, dialect: str | None) -> str:
    """With no dialect the SQL is in its engine's own, which only the connection names, so the quotes
    decide."""
    return dialect or ("bigquery" if "`" in text or "\\'" in text else "duckdb")


def words_of(text: str, dialect: str | None) -> list[Word]:
    """SQL that cannot be read has no words: its action fails when it runs."""
    for candidate in (dialect,) if dialect else dict.fromkeys((dialect_of(text, None), "duckdb", "bigquery")):
        try:
            return _words(without_mark(text), candidate)
        except Refused:
            continue
    return []


def _words(text: str, dialect: str) -> list[Word]:
    words: list[Word] = []
    end = -2
    for token in tokenize(text, dialect):
        kind, last = token.token_type, words[-1] if words else None
        is_string = kind in _TEXTS
        is_quoted = is_string or kind == TokenType.IDENTIFIER
        is_name = is_quoted or token.text[0].isalnum() or token.text[0] == "_"
        # A BigQuery project may have dashes in its name, and the tokenizer splits a name at a leading digit.
        touches = token.start == end + 1 and not is_quoted and text[end] not in "`\"'"
        in_name = touches and (is_name or (kind == TokenType.DASH and dialect == "bigquery"))
        if last and last.is_name and (kind == TokenType.DOT or in_name or (is_name and text[end] == ".")):
            last.keyword, last.text = "", last.text + token.text
        else:
            words.append(Word("" if is_quoted else token.text.upper(), token.text, is_name, is_string))
        end = token.end
    return words
