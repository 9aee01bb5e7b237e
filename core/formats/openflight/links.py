"""Finding the local files that a file names, and keeping notes on what is left out."""

import os
import re
from functools import cache
from pathlib import Path, PurePosixPath

from ...wording import listed

LEFT_OUT = "Not supported, and left out"

# A scheme, but not a drive letter; or two slashes, which name another computer.
_REMOTE = re.compile(r"[a-zA-Z][a-zA-Z0-9+.-]+:|//|/\?\?/")


class Notes:
    def __init__(self) -> None:
        self._items: dict[str, dict[str, None]] = {}

    def add(self, reason: str, item: str) -> None:
        self._items.setdefault(reason, {})[f"{item:.120}"] = None

    def lines(self) -> list[str]:
        return [f"{reason}: {listed(items, 20)}" for reason, items in self._items.items()]


class Finder:
    """Databases are mostly made on Windows, with the paths and letter case of that machine."""

    def __init__(self, notes: Notes) -> None:
        self._notes = notes
        self._listing = cache(_listing)
        self.find = cache(self._find)

    def _find(self, name: str, folder: Path) -> Path | None:
        """The file as it is named, or else under ever fewer of its folders, below `folder`."""
        path = PurePosixPath(name.strip().replace("\\", "/"))
        is_remote = _REMOTE.match(str(path))
        if not is_remote and os.path.isfile(folder / path):  # noqa: PTH113
            return (folder / path).resolve()
        for first in range(len(path.parts)):
            if found := self._in_any_case(folder, path.parts[first:]):
                return found
        reason = "URLs and network paths are never opened" if is_remote else "Files not found"
        self._notes.add(reason, name)
        return None

    def _in_any_case(self, path: Path, parts: tuple[str, ...]) -> Path | None:
        for part in parts:
            if (name := self._listing(path).get(part.lower())) is None:
                return None
            path = path / name
        return path.resolve() if os.path.isfile(path) else None  # noqa: PTH113


def _listing(folder: Path) -> dict[str, str]:
    try:
        return {"..": ".."} | {path.name.lower(): path.name for path in sorted(folder.iterdir())}
    except OSError:
        return {}
