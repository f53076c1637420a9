"""A logger that prints one JSON object a line."""

from __future__ import annotations

import json
import traceback
from collections.abc import Mapping
from datetime import UTC, datetime
from functools import partialmethod
from typing import Any, NamedTuple


class LogCode(NamedTuple):
    code_message: str
    code: int


class LogCodeCollection:
    """The codes that ts-sdk scripts log with. Subclass it for your own."""

    generic = LogCode("Generic", 1000)
    input_data_valid = LogCode("InputDataValid", 1100)
    invalid_raw_input_data = LogCode("InvalidRawInputData", 1101)
    invalid_input_file_attribute = LogCode("InvalidInputFileAttribute", 1102)
    output_data_valid = LogCode("OutputDataValid", 1200)
    invalid_ids_data = LogCode("InvalidIdsData", 1201)
    invalid_output_data = LogCode("InvalidOutputData", 1202)
    invalid_output_file_attribute = LogCode("InvalidOutputFileAttribute", 1203)
    configuration = LogCode("Configuration", 1300)
    invalid_pipeline_configuration = LogCode("InvalidPipelineConfiguration", 1301)
    processing_status = LogCode("ProcessingStatus", 1400)
    processing_begin = LogCode("ProcessingBegin", 1401)
    processing_end = LogCode("ProcessingEnd", 1402)
    processing_error = LogCode("ProcessingError", 1403)


class Logger:
    def log(self, *values: Any, sep: str = " ") -> None:
        """Log a dict's fields, an exception, or anything else as a message."""
        entry: dict[str, Any] = {"timestamp": datetime.now(UTC).isoformat(), "level": "info"}
        only = values[0] if len(values) == 1 else None
        if isinstance(only, Mapping):
            entry |= {str(key): value for key, value in only.items()}
        else:
            entry["message"] = sep.join(map(str, values))
        if isinstance(only, BaseException):
            entry |= {"level": "error", "exception": "".join(traceback.format_exception(only))}
        self.emit(entry)

    def emit(self, entry: dict[str, Any]) -> None:
        try:
            line = json.dumps(entry, ensure_ascii=False, default=str)
        except (TypeError, ValueError):  # logging must not fail a step
            line = json.dumps({key: str(value) for key, value in entry.items()}, ensure_ascii=False)
        print(line, flush=True)

    def _at(self, level: str, message: Any, code: LogCode | None = None, *, extra: Any = None) -> None:
        entry: dict[str, Any] = {"level": level, "message": str(message)}
        if isinstance(code, LogCode):
            entry |= {"code": code.code, "codeMessage": code.code_message}
        self.log(entry if extra is None else entry | {"extra": extra})

    debug = partialmethod(_at, "debug")
    info = partialmethod(_at, "info")
    warning = warn = partialmethod(_at, "warning")
    error = partialmethod(_at, "error")
