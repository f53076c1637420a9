"""Writes text as the content of a string in Spark SQL."""

import re


def escaped(value: str) -> str:
    """Return what stands for the text between quotes of either kind."""
    # $ too, or Spark would look for variables in the value.
    return re.sub(r"""[\\"'$\x00-\x1f]""", lambda match: f"\\u{ord(match[0]):04x}", value)
