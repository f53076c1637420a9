"""Puts the errors of libraries written in Rust into plain words.

obstore, and others that build on the crate object_store, wrap the server's answer in the request's history,
and append a dump of their own structures.
"""

from __future__ import annotations

import re

_REQUEST = re.compile(
    r"(?:(?:Generic \w+ error|The operation lacked .{0,1100}?|Object at location .{0,1100}?): )?"
    r"(?:Error performing [a-z ]+ request: )?Error performing [A-Z]+ (?P<server>\w+://[^/\s]+)\S*"
    r" in [0-9.]+\w*s(?:, after [^-]*)? ?- "
)
_ANSWER = re.compile(r"Server returned non-2xx status code: (\d+[^:]*):? ?((?s:.*))")
_XML_OR_JSON_FIELD = re.compile(r'<(?:Code|Message)>([^<]*)|"message": *"((?:[^"\\]|\\.)*)"')
_RUST_MESSAGE = re.compile(r'\b(?:message|error): "((?:[^"\\]|\\.)*)"')
_RUST_STRUCTURE = re.compile(r"\b(?:[A-Z]\w*\()*(?:\w+::)*[A-Z]\w* \{ \w+: .*\}\)*")


def plain(message: str) -> str:
    """Return an error's message without dumps and timings. Any other message is returned as it is."""
    text, _, dump = message.partition("\n\nDebug source:")
    first_line = text.partition("\n")[0][:4000]
    if found := _REQUEST.search(first_line):
        return text[: found.start()] + _of_request(found["server"], text[found.end() :], dump)
    if (structure := _RUST_STRUCTURE.search(first_line)) and (said := _RUST_MESSAGE.findall(structure[0])):
        return f"{text[: structure.start()]}{said[-1]}{text[structure.end() :]}"
    return text


def _of_request(server: str, rest: str, dump: str) -> str:
    if answer := _ANSWER.match(rest):
        said = [xml or json for xml, json in _XML_OR_JSON_FIELD.findall(answer[2])]
        return ": ".join([f"{server} answered {answer[1].strip()}", *dict.fromkeys(said[:2])])
    return f"the request to {server} failed: {_root_in(dump) or rest.removeprefix('HTTP error: ')}"


def _root_in(dump: str) -> str | None:
    """Only the dump says why a request got no answer."""
    if said := _RUST_MESSAGE.findall(dump):
        return str(said[-1])
    if certificate := re.search(r"\bInvalidCertificate\(\s*(\w+)", dump):
        return f"its certificate was refused ({certificate[1]})"
    return "it timed out" if re.search(r"\bTimedOut\b|\bkind: Timeout\b", dump) else None
