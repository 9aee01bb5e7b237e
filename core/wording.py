"""Counts, lists and users' names, in messages and tables."""

import re
from collections.abc import Iterable

_UNPRINTABLE = re.compile(r"[\x00-\x1f\x7f-\x9f\u2028\u2029\ud800-\udfff]")


def counted(count: int, noun: str) -> str:
    return f"{count:,} {noun}" + "s" * (count != 1)


def listed(names: Iterable[str], most: int = 8) -> str:
    names = list(names)
    return ", ".join(names[:most]) + (f" and {len(names) - most:,} more" if names[most:] else "")


def printable(text: str) -> str:
    """So that a name can neither break a line nor steer a terminal."""
    return _UNPRINTABLE.sub("\ufffd", text)


def csv_cell(text: str) -> str:
    """Quoted, and behind an apostrophe if a spreadsheet would take it for a formula."""
    guard = "'" * text.lstrip().startswith(("=", "+", "-", "@"))
    return '"' + guard + printable(text).replace('"', '""') + '"'
