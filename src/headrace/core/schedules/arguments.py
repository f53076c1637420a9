"""Expands a task's arguments, and puts them into the form that each kind of program takes."""

import json
import re
from collections.abc import Mapping
from datetime import UTC, datetime
from typing import Any

from headrace.api.scalars import format_time
from headrace.core.schedules.schedule import Schedule

POSITIONAL = "TASK_ARGS"
REMOVE = "-"
PARTITION = "partition"  # the placeholder that only a task with `eachPartition` has


def placeholders(
    task: str, time: datetime, schedule: Schedule | None, start: datetime | None = None
) -> dict[str, str]:
    start = start or (schedule.before(time) if schedule else time)
    zone = schedule.zone if schedule else UTC
    return {
        "task_id": task,
        "job_time": format_time(time),
        "job_date": time.astimezone(zone).date().isoformat(),
        "interval_start": format_time(start),
        "interval_start_date": start.astimezone(zone).date().isoformat(),
    }


def uses(args: Mapping[str, str], *names: str) -> bool:
    """Return whether any of these placeholders is in a key or a value."""
    return any(f"${{{name}}}" in text for text in (*args, *args.values()) for name in names)


def expand(args: Mapping[str, str], values: Mapping[str, str]) -> dict[str, str]:
    """Fill in the known placeholders, in one pass. All other text stays as it is."""

    def fill(text: str) -> str:
        return re.sub(r"\$\{(\w+)\}", lambda match: values.get(match[1], match[0]), text)

    return {fill(key): fill(value) for key, value in args.items()}


def override(base: Mapping[str, str], changes: Mapping[str, str]) -> dict[str, str]:
    return {key: value for key, value in {**base, **changes}.items() if changes.get(key) != REMOVE}


def as_text(value: Any) -> str:
    """Return a value as a program receives it: a string as it is, and anything else as JSON."""
    return value if isinstance(value, str) else json.dumps(value, ensure_ascii=False, separators=(",", ":"))


def named(args: Mapping[str, str]) -> dict[str, str]:
    return {key: args[key] for key in sorted(args) if key != POSITIONAL}


def positional(args: Mapping[str, str]) -> list[str]:
    return [word for part in args.get(POSITIONAL, "").split(",") if (word := part.strip())]


def command_line(args: Mapping[str, str]) -> list[str]:
    return [f"--{key}={value}" for key, value in named(args).items()] + positional(args)


def environment(args: Mapping[str, str]) -> dict[str, str]:
    return {key if key == POSITIONAL else f"TASK_{key}": value for key, value in sorted(args.items())}


def option(args: Mapping[str, str], name: str) -> str | None:
    """Return the value of `--name,VALUE` or `--name=VALUE` among the positional arguments.

    The result is empty if the option has no value, and None if the option is absent.
    """
    words = positional(args)
    for word, following in zip(words, [*words[1:], ""], strict=False):
        flag, equals, value = word.partition("=")
        if flag == f"--{name}":
            return value if equals else ("" if following.startswith("--") else following)
    return None
