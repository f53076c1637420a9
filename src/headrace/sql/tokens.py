"""Working on SQL's tokens, which leaves the text around them as it was written."""

from __future__ import annotations

from functools import cache

from sqlglot import Dialect, Tokenizer
from sqlglot.errors import TokenError
from sqlglot.tokenizer_core import Token, TokenType

from headrace.sql.model import Refused, brief


@cache
def _tokenizer(dialect: str) -> type[Tokenizer]:
    """One that reads on after words such as BEGIN and CALL, where sqlglot's gives up."""
    return type("Plain", (Dialect.get_or_raise(dialect).tokenizer_class,), {"COMMANDS": set()})


def clean(text: str) -> str:
    return text.removeprefix("\ufeff")


def tokenize(text: str, dialect: str) -> list[Token]:
    try:
        return _tokenizer(dialect)(dialect).tokenize(text)
    except TokenError as error:
        cause = brief(str(error.__cause__ or error), 200)
        raise Refused(f"cannot read the SQL, where a quote or comment may be left open: {cause}") from None


def spelled(text: str, token: Token) -> str:
    """In capitals and with its quotes, so that no string or quoted name passes for a keyword."""
    return " ".join(text[token.start : token.end + 1].upper().split())


def split(text: str, dialect: str) -> list[str]:
    """The statements, without semicolons and the comments around them."""
    text = clean(text)
    groups: list[list[Token]] = [[]]
    for token in tokenize(text, dialect):
        if token.token_type == TokenType.SEMICOLON:
            groups.append([])
        else:
            groups[-1].append(token)
    return [text[group[0].start : group[-1].end + 1] for group in groups if group]


def one_query(text: str, dialect: str) -> str:
    statements = split(text, dialect)
    if len(statements) != 1:
        raise Refused(
            f"holds {len(statements)} statements where one query belongs"
            + ("; move the others to preOperations or postOperations" if statements else "")
        )
    return statements[0]


def without_database(text: str, dialect: str, database: str | None) -> str:
    """Turn DATABASE.schema.name into schema.name."""
    if not database:
        return text
    tokens = tokenize(text, dialect)
    dots = {index for index, token in enumerate(tokens) if token.token_type == TokenType.DOT}
    for index in reversed(range(len(tokens) - 4)):
        if {index + 1, index + 3} <= dots and index - 1 not in dots and tokens[index].text == database:
            text = text[: tokens[index].start] + text[tokens[index + 2].start :]
    return text
