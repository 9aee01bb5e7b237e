"""Which files Python code reads, so that no importer has to list what it follows.

An audit hook cannot be removed and keeps its module alive to the very end, so this one has no bpy.
"""

import os
import sys
from collections.abc import Iterator
from contextlib import contextmanager
from functools import cache
from pathlib import Path
from typing import Any

_NOT_DATA = {"", ".py", ".pyc"}
_watches: list[set[Path]] = []


@contextmanager
def opened_files() -> Iterator[set[Path]]:
    """A set that gathers the files which are opened for reading inside the block."""
    _install()
    _watches.append(set())
    try:
        yield _watches[-1]
    finally:
        _watches.pop()


@cache
def _install() -> None:
    sys.addaudithook(_notice)


def _notice(event: str, arguments: tuple[Any, ...]) -> None:
    if _watches and event == "open" and isinstance(arguments[0], str | Path):
        path, flags = Path(arguments[0]), arguments[2]
        if path.suffix not in _NOT_DATA and not flags & (os.O_WRONLY | os.O_RDWR):
            _watches[-1].add(path)
