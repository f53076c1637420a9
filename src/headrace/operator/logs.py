"""Logging as lines of JSON that name the object."""

import logging
from contextvars import ContextVar

from pythonjsonlogger.orjson import OrjsonFormatter

SUBJECT: ContextVar[tuple[str, str, str] | None] = ContextVar(
    "subject", default=None
)  # kind, namespace, name


def about(kind: str, namespace: str, name: str) -> dict[str, str]:
    """For `extra`, outside a work queue. A record's `name` is its logger's."""
    return {"kind": kind, "namespace": namespace, "object": name}


def _add_subject(record: logging.LogRecord) -> bool:
    if subject := SUBJECT.get():
        record.__dict__ = about(*subject) | record.__dict__
    return True


def set_up() -> None:
    handler = logging.StreamHandler()
    handler.addFilter(_add_subject)
    renamed = {"levelname": "level", "name": "logger", "object": "name"}
    handler.setFormatter(
        OrjsonFormatter(["levelname", "name", "message"], rename_fields=renamed, timestamp="time")
    )
    logging.basicConfig(level=logging.INFO, handlers=[handler])
    logging.captureWarnings(True)
    for library in ("alembic", "kopf"):
        logging.getLogger(library).setLevel(logging.WARNING)
