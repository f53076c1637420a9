"""Finds the tables that some SQL reads and writes.

It follows keywords and brackets, and builds no syntax tree. That way it also reads scripts, pipe syntax and
whatever else an engine accepts but a parser does not, at any depth and in linear time.
"""

from collections import Counter
from collections.abc import Callable
from dataclasses import dataclass, field

from headrace.sql.dialects.script import executed_texts
from headrace.sql.scanning.names import TableName, TableUse
from headrace.sql.scanning.words import Word, words_of


def _keywords(text: str) -> frozenset[str]:
    return frozenset(it.replace("+", " ") for it in text.split())


_END = Word(";", ";", is_name=False)
_MAX_NESTING = 3  # of SQL inside strings
_BEFORE_STATEMENT = _keywords("; ( ) BEGIN THEN ELSE DO LOOP REPEAT ANALYZE")
_AFTER_FROM = _keywords(
    "SELECT WHERE HAVING QUALIFY WINDOW LIMIT UNION EXCEPT INTERSECT SET RETURNING VALUES VIEW |> "
    "BY GROUP+BY ORDER+BY CLUSTER+BY SORT+BY DISTRIBUTE+BY"
)
_NOT_TABLES = _keywords("SELECT WITH FROM VALUES SET WHEN WHERE ROW TABLE PIVOT UNPIVOT SUMMARIZE DESCRIBE")
_NOISE = _keywords("OR REPLACE IGNORE INTO OVERWRITE TABLE FROM ONLY IF NOT EXISTS LATERAL")
_FROM_AS_ARGUMENT = _keywords("EXTRACT TRIM SUBSTRING SUBSTR OVERLAY")
_NAME_AS_ARGUMENT = _keywords("QUERY_TABLE IDENTIFIER TABLE")
_READS = _keywords("TABLE MODEL CLONE CALL PIVOT UNPIVOT PIVOT_WIDER SUMMARIZE DESCRIBE")
_STORED_QUERIES = _keywords("VIEW MACRO FUNCTION PROCEDURE")
_CREATED = _STORED_QUERIES | {"TABLE", "MODEL"}
_TEMPORARY = _keywords("TEMP TEMPORARY VOLATILE")
_MAX_MODIFIERS = 6  # words between CREATE and what it creates


def add_tables(
    use: TableUse, texts: list[str], dialect: str | None, named: Callable[[str], TableName] = TableName.of
) -> None:
    """Add to `use` what these texts read and write when they run in one session."""
    session = _Session(use, dialect, named)
    for text in texts:
        _Scanner(session, text, 0).run()
        if dialect == "bigquery" and "IMMEDIATE" in text.upper():  # its text may be put together from parts
            for statement in executed_texts(text):
                _Scanner(session, statement, 1).run()


@dataclass
class _Session:
    use: TableUse
    dialect: str | None
    named: Callable[[str], TableName]
    schema: str | None = None  # as USE chose it
    temporary: set[TableName] = field(default_factory=set)

    def tables(self, dotted: str) -> set[TableName]:
        if (table := self.named(dotted)) in self.temporary:
            return set()
        # What follows USE may be a catalog, so a bare name keeps its other meaning too.
        return (
            {table, self.named(f"{self.schema}.{dotted}")} if self.schema and "." not in dotted else {table}
        )


@dataclass
class _Bracket:
    function: str = ""  # the word before it
    in_from: bool = False
    ctes: list[str] = field(default_factory=list)
    next_cte: str | None = None  # named, but not yet visible: its own query reads the table of that name
    recursive: bool = False
    is_cte: bool = False


class _Scanner:
    def __init__(self, session: _Session, text: str, nesting: int) -> None:
        self._session, self._use, self._nesting = session, session.use, nesting
        self._words, self._at = words_of(text, session.dialect), 0
        self._brackets, self._ctes = [_Bracket()], Counter[str]()
        self._view_sources: set[TableName] | None = None
        self._temporary: set[TableName] = set()  # what this statement creates for the session

    def run(self) -> None:
        while self._at < len(self._words):
            before, keyword = self._word(-1).keyword, self._word().keyword
            self._at += 1
            if not (before in _BEFORE_STATEMENT and self._statement(keyword)):
                self._structure(keyword, before)
                self._clause(keyword, before)
        self._end_statement()

    def _word(self, offset: int = 0) -> Word:
        index = self._at + offset
        return self._words[index] if 0 <= index < len(self._words) else _END

    def _name(self) -> str | None:
        """Take the table's name that comes next, if one does."""
        if self._word().keyword in _NAME_AS_ARGUMENT and self._word(1).keyword == "(":
            return self._word(2).text if self._word(2).is_string else None
        if not (word := self._word()).is_name or word.keyword in _NOT_TABLES:
            return None
        self._at += 1
        return word.text

    def _target(self) -> set[TableName]:
        while self._word().keyword in _NOISE:
            self._at += 1
        return self._session.tables(name) if (name := self._name()) else set()

    def _read(self) -> None:
        while self._word().keyword in ("LATERAL", "ONLY"):
            self._at += 1
        if (name := self._name()) and not self._ctes[name.lower()]:
            self._use.reads |= (tables := self._session.tables(name))
            if self._view_sources is not None:
                self._view_sources |= tables

    def _structure(self, keyword: str, before: str) -> None:
        bracket = self._brackets[-1]
        if keyword in ("(", "[", "{"):
            is_cte = bool(bracket.next_cte) and before in ("AS", "MATERIALIZED")
            self._brackets.append(_Bracket(before, is_cte=is_cte))
            if keyword == "(" and bracket.in_from and before in ("FROM", "JOIN", ",", "("):
                self._from()
        elif keyword in (")", "]", "}") and len(self._brackets) > 1:
            self._ctes.subtract(self._brackets.pop().ctes)
            if bracket.is_cte:
                self._reveal_cte(self._brackets[-1])
                self._brackets[-1].next_cte = self._word(1).text if self._word().keyword == "," else None
        elif keyword == "WITH":
            bracket.recursive = self._word().keyword == "RECURSIVE"
            bracket.next_cte = word.text if (word := self._word(bracket.recursive)).is_name else None
            bracket.in_from &= self._word().keyword in ("OFFSET", "ORDINALITY", "TIME")
        elif keyword == "UNION" and bracket.is_cte and self._brackets[-2].recursive:
            self._reveal_cte(self._brackets[-2])
        elif keyword == ";":
            self._end_statement()

    def _end_statement(self) -> None:
        self._session.temporary |= self._temporary
        self._brackets, self._ctes, self._view_sources = [_Bracket()], Counter(), None
        self._temporary = set()

    def _reveal_cte(self, bracket: _Bracket) -> None:
        bracket.ctes.append(name := (bracket.next_cte or "").lower())
        self._ctes[name] += 1

    def _clause(self, keyword: str, before: str) -> None:
        bracket = self._brackets[-1]
        if keyword == "FROM":
            compares = before == "DISTINCT" and self._word(-3).keyword in ("IS", "NOT")
            if not compares and bracket.function not in _FROM_AS_ARGUMENT:
                self._from()
        elif keyword in ("JOIN", "APPLY") or (keyword == "USING" and self._word().is_name):
            self._from()
        elif keyword == "," and bracket.in_from:
            self._read()
        elif keyword in _READS or (keyword, before) == ("LIKE", "("):
            bracket.in_from &= not (keyword.endswith("PIVOT") and before == "(")
            at = self._at
            self._read()
            self._at = at  # the keyword may be a column's name, and the next word a keyword
        elif keyword == "INTO":
            self._use.changes |= self._target()
        elif keyword == "SELECT":
            bracket.function, bracket.in_from = "", False
        elif keyword in _AFTER_FROM:
            bracket.in_from = False
        elif before in ("IMMEDIATE", "AS", "DO") or bracket.function in ("QUERY", "FORMAT"):
            self._quoted_sql(self._word(-1))

    def _from(self) -> None:
        self._brackets[-1].in_from = True
        self._read()

    def _quoted_sql(self, word: Word) -> None:
        if word.is_string and self._nesting < _MAX_NESTING:
            inner = _Scanner(self._session, word.text, self._nesting + 1)
            inner._view_sources = self._view_sources
            inner.run()

    def _statement(self, keyword: str) -> bool:
        """Read the head of a statement that writes, and return whether there was one."""
        if keyword in ("CREATE", "REPLACE"):
            self._create()
        elif keyword in ("INSERT", "DELETE", "TRUNCATE", "UPDATE", "MERGE"):
            self._use.changes |= (tables := self._target())
            self._use.reads |= tables if keyword in ("UPDATE", "MERGE") else set()
        elif keyword == "ALTER" and self._word().keyword in ("TABLE", "VIEW"):
            self._alter()
        elif keyword == "DROP":
            self._at += self._word().keyword in _STORED_QUERIES
            self._use.drops |= self._target()
        elif keyword == "COPY":
            self._copy()
        elif keyword == "LOAD" and self._word().keyword == "DATA":
            self._at += 1
            self._use.changes |= self._target() if self._word().keyword == "OVERWRITE" else set()
        elif keyword == "USE":
            self._at += self._word().keyword in ("SCHEMA", "DATABASE", "NAMESPACE")
            self._session.schema = self._word().text
        elif keyword == "SET" and self._word().keyword in ("SCHEMA", "SEARCH_PATH"):
            self._session.schema = self._word(2).text.partition(",")[0]
        else:
            return False
        return True

    def _create(self) -> None:
        head = [self._word(it).keyword for it in range(_MAX_MODIFIERS)]
        if not (length := next((at + 1 for at, it in enumerate(head) if it in _CREATED), 0)):
            return
        if ";" in head[:length] or "(" in head[:length]:
            return
        length += head[length - 1] == "TABLE" and self._word(length).keyword == "FUNCTION"
        self._at += length
        is_view, tables = self._word(-1).keyword in _STORED_QUERIES, self._target()
        if _TEMPORARY.intersection(head[:length]):
            self._temporary = tables
            return
        self._use.creates |= tables
        if is_view:
            self._view_sources = set()
            self._use.views |= dict.fromkeys(tables, self._view_sources)
        elif self._word().keyword in ("LIKE", "COPY"):
            self._at += 1
            self._read()

    def _alter(self) -> None:
        self._at += 1
        self._use.changes |= (tables := self._target())
        if [self._word().keyword, self._word(1).keyword] == ["RENAME", "TO"]:
            new = self._session.named(self._word(2).text)
            self._use.reads |= tables
            self._use.creates |= {new if new.schema else it._replace(name=new.name) for it in tables}

    def _copy(self) -> None:
        if self._word().keyword == "INTO" or not (name := self._name()):
            return
        ahead = 0
        while self._word(ahead).keyword not in ("FROM", "TO", ";", "COPY"):
            ahead += 1
        (self._use.reads if self._word(ahead).keyword == "TO" else self._use.changes).update(
            self._session.tables(name)
        )
