"""Defines the command group, which imports a command only when it is called."""

import os
import sys
from collections.abc import Mapping
from difflib import get_close_matches
from importlib import import_module
from typing import Any

import click
from click.shell_completion import CompletionItem

from headrace.cli.terminal import printable
from headrace.pod.collector import collect_seldom

# A shell gives these codes for SIGINT and SIGPIPE. They differ from 1, which means that a run failed.
_INTERRUPTED, _PIPE_CLOSED = 130, 141

# Maps a name to its MODULE.ATTRIBUTE in the package `commands`, and its summary.
Commands = Mapping[str, tuple[str, str]]


class LazyGroup(click.Group):
    def __init__(self, *arguments: Any, sections: Mapping[str, Commands], **options: Any) -> None:
        super().__init__(*arguments, **options)
        self._sections = sections
        self._all = {name: entry for section in sections.values() for name, entry in section.items()}

    def list_commands(self, context: click.Context) -> list[str]:
        return list(self._all)

    def get_command(self, context: click.Context, name: str) -> click.Command | None:
        if name not in self._all:
            return None
        collect_seldom()
        module, _, attribute = self._all[name][0].rpartition(".")
        command: click.Command = getattr(import_module(f"{__package__}.commands.{module}"), attribute)
        return command

    def resolve_command(
        self, context: click.Context, arguments: list[str]
    ) -> tuple[str | None, click.Command | None, list[str]]:
        name = arguments[0]
        close = name not in self._all and get_close_matches(name, self._all, n=1)
        if close and not context.resilient_parsing:
            context.fail(f"No such command {name!r}. Did you mean {close[0]!r}?")
        return super().resolve_command(context, arguments)

    def format_commands(self, context: click.Context, formatter: click.HelpFormatter) -> None:
        width = max(map(len, self._all))
        for title, section in self._sections.items():
            with formatter.section(title):
                formatter.write_dl([(name.ljust(width), summary) for name, (_, summary) in section.items()])

    def shell_complete(self, context: click.Context, incomplete: str) -> list[CompletionItem]:
        fitting = (item for item in self._all.items() if item[0].startswith(incomplete))
        names = [CompletionItem(name, help=summary) for name, (_, summary) in fitting]
        return names + click.Command.shell_complete(self, context, incomplete)

    def invoke(self, context: click.Context) -> Any:
        """Run the command. Ctrl-C and a closed pipe end it without a traceback."""
        try:
            return super().invoke(context)
        except click.ClickException as error:
            # A message may quote a file, an object's status or a server, so its control characters are
            # escaped.
            vars(error)["message"] = printable(error.message, keep="\n")
            raise
        except KeyboardInterrupt:
            raise click.exceptions.Exit(_INTERRUPTED) from None
        except BrokenPipeError:
            # Python flushes both streams as it exits, which would print an error about the closed pipe.
            for stream in (sys.stdout, sys.stderr):
                os.dup2(os.open(os.devnull, os.O_WRONLY), stream.fileno())
            raise click.exceptions.Exit(_PIPE_CLOSED) from None
