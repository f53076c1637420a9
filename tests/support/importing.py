"""Running the graph importers."""

import json

from click.testing import CliRunner

from headrace.cli import graph_imports


def imported(command, *arguments, expect=0, stdin=None):
    """The objects that it printed, and its messages."""
    words = [*map(str, arguments), "-o", "json"]
    result = CliRunner().invoke(getattr(graph_imports, command), words, stdin, catch_exceptions=False)
    assert result.exit_code == expect, result.output
    printed = json.loads(result.stdout) if result.stdout else {"items": []}
    return printed.get("items", [printed]), result.stderr


def by_name(manifest):
    return {action["target"]["name"]: action for action in manifest["spec"]["actions"]}
