"""Reading BigQuery's procedural language into a tree, whose leaves are SQL text."""

from __future__ import annotations

from collections.abc import Callable
from dataclasses import dataclass, field

from headrace.sql.model import Refused, brief, untranslatable
from headrace.sql.tokens import clean, spelled, split, tokenize


@dataclass
class Statement:
    text: str


@dataclass
class Assignment:
    name: str
    value: str
    declares: bool = False


@dataclass
class Block:
    body: list[Node]
    repeats: bool = False


@dataclass
class If:
    condition: str
    then: list[Node]
    otherwise: list[Node] = field(default_factory=list)


@dataclass
class Jump:
    kind: str  # BREAK, CONTINUE or RETURN


@dataclass
class Raise:
    message: str


Node = Statement | Assignment | Block | If | Jump | Raise

_JUMPS = {
    "BREAK": "BREAK",
    "LEAVE": "BREAK",
    "CONTINUE": "CONTINUE",
    "ITERATE": "CONTINUE",
    "RETURN": "RETURN",
}
_OPENERS, _CLOSERS = ("(", "[", "CASE"), (")", "]", "END")


def parse(text: str, dialect: str) -> list[Node]:
    if dialect != "bigquery":
        return [Statement(statement) for statement in split(text, dialect)]
    return _Reader(clean(text)).body("")


def refuse_return(text: str, dialect: str) -> None:
    """In Dataform it would also skip the query. Here each operation is a script of its own."""
    words = {spelled(text, token) for token in tokenize(text, dialect)} if dialect == "bigquery" else set()
    if "RETURN" in words and "PROCEDURE" not in words:
        raise Refused("RETURN cannot end an action from a pre-operation; put the condition in the query")


class _Reader:
    def __init__(self, text: str) -> None:
        self.text, self.tokens, self.index = text, tokenize(text, "bigquery"), 0
        self.words = [spelled(text, token) for token in self.tokens]
        self.loops = 0

    def peek(self, ahead: int = 0) -> str:
        return self.words[self.index + ahead] if self.index + ahead < len(self.words) else ""

    def take(self, word: str) -> bool:
        found = self.peek() == word
        self.index += found
        return found

    def expect(self, *words: str) -> None:
        for word in words:
            if not self.take(word):
                line = self.tokens[min(self.index, len(self.tokens) - 1)].line
                raise Refused(f"line {line}: expected {word}, not {brief(self.peek()) or 'the end'}")

    def until(self, *stops: str) -> str:
        """The text up to a semicolon, or to one of some words outside brackets and CASE."""
        start, depth = self.index, 0
        while (word := self.peek()) not in ("", ";") and (depth or word not in stops):
            depth += (word in _OPENERS) - (word in _CLOSERS)
            self.index += 1
        if start == self.index:
            return ""
        return self.text[self.tokens[start].start : self.tokens[self.index - 1].end + 1]

    def name(self) -> str:
        if not (name := self.peek().strip("`").lower()).isidentifier():
            raise untranslatable(f"setting {brief(self.until('='))}", "set one plain variable at a time")
        self.index += 1
        return name

    def body(self, *ends: str) -> list[Node]:
        nodes: list[Node] = []
        while self.peek() not in (*ends, ""):
            if not self.take(";"):
                nodes += self.statement()
        return nodes

    def statement(self) -> list[Node]:
        word = self.peek()
        self.refuse_unknown(word)
        if word in _JUMPS:
            if (word != "RETURN" and not self.loops) or self.peek(1) not in (";", ""):
                raise untranslatable(f"{word} with a label, or outside a loop")
            self.index += 1
            return [Jump(_JUMPS[word])]
        readers: dict[str, Callable[[], list[Node]]] = {
            "ASSERT": self.assert_,
            "BEGIN": self.block,
            "DECLARE": self.declare,
            "FOR": self.for_,
            "IF": self.if_,
            "LOOP": lambda: [self.loop("LOOP", [])],
            "RAISE": self.raise_,
            "SET": self.set_,
            "WHILE": self.while_,
        }
        if word not in readers or (word == "BEGIN" and self.peek(1) in (";", "TRANSACTION")):
            return [Statement(self.until())]
        self.index += 1
        return readers[word]()

    def refuse_unknown(self, word: str) -> None:
        if word in ("CALL", "CASE", "EXCEPTION", "REPEAT", "EXECUTE"):
            raise untranslatable(f"the script statement {word}{' IMMEDIATE' * (word == 'EXECUTE')}")
        if word == "CREATE" and "PROCEDURE" in (self.peek(1), self.peek(3)):
            raise untranslatable("CREATE PROCEDURE", "put its body in an OPERATIONS action")
        if self.peek(1) == ":":
            raise untranslatable(f"the label {word}")

    def block(self) -> list[Node]:
        body = self.body("END")
        self.expect("END")
        return [Block(body)]

    def declare(self) -> list[Node]:
        names = [self.name()]
        while self.take(","):
            names.append(self.name())
        type_ = self.until("DEFAULT")
        value = self.until() if self.take("DEFAULT") else "NULL"
        return [Assignment(name, f"CAST({value} AS {type_})" if type_ else value, True) for name in names]

    def set_(self) -> list[Node]:
        name = self.name()
        self.expect("=")
        return [Assignment(name, self.until())]

    def if_(self) -> list[Node]:
        condition = self.until("THEN")
        self.expect("THEN")
        then = self.body("ELSEIF", "ELSE", "END")
        if self.take("ELSEIF"):
            return [If(condition, then, self.if_())]
        otherwise = self.body("END") if self.take("ELSE") else []
        self.expect("END", "IF")
        return [If(condition, then, otherwise)]

    def loop(self, keyword: str, head: list[Node]) -> Block:
        self.loops += 1
        body = self.body("END")
        self.loops -= 1
        self.expect("END", keyword)
        return Block([*head, *body], repeats=True)

    def while_(self) -> list[Node]:
        condition = self.until("DO")
        self.expect("DO")
        return [self.loop("WHILE", [If(condition, [], [Jump("BREAK")])])]

    def for_(self) -> list[Node]:
        name = self.name()
        self.expect("IN")
        query = self.until("DO")
        self.expect("DO")
        rows, at = f"{name}__rows", f"{name}__at"
        head: list[Node] = [
            If(f"{at} < ARRAY_LENGTH({rows})", [], [Jump("BREAK")]),
            Assignment(name, f"{rows}[OFFSET({at})]", True),
            Assignment(at, f"{at} + 1"),
        ]
        read = Assignment(rows, f"ARRAY(SELECT headrace_row FROM {query} AS headrace_row)", True)
        return [Block([read, Assignment(at, "0", True), self.loop("FOR", head)])]

    def raise_(self) -> list[Node]:
        self.expect("USING", "MESSAGE", "=")
        return [Raise(self.until())]

    def assert_(self) -> list[Node]:
        condition = self.until("AS")
        return [If(condition, [], [Raise(self.until() if self.take("AS") else "'Assertion failed'")])]
