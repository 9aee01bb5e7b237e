"""Finding the local files that a file names, and naming them."""

import os
import re
from collections.abc import Sequence
from functools import cache
from pathlib import Path, PurePosixPath

from .notes import Notes

# A scheme, but not a drive letter; or two slashes, which name another computer.
_REMOTE = re.compile(r"[a-zA-Z][a-zA-Z0-9+.-]+:|//|/\?\?/")


class Finder:
    """Scenes are often made on Windows, with the paths and letter case of that machine.

    Where they hold that machine's folders too, `drops_folders` looks under ever fewer of them.
    """

    def __init__(self, notes: Notes, drops_folders: bool = False) -> None:
        self._notes, self._drops_folders = notes, drops_folders
        self._listing = cache(_listing)
        self._search = cache(self._search_once)

    def find(self, names: Sequence[str], folder: Path) -> Path | None:
        """The first of the alternatives that is a local file. If none is, they are noted."""
        for name in names:
            if found := self._search(name, folder):
                return found
        for name in names:
            is_remote = _REMOTE.match(_with_slashes(name))
            reason = "URLs and network paths are never opened" if is_remote else "Files not found"
            self._notes.add(reason, name)
        return None

    def _search_once(self, name: str, folder: Path) -> Path | None:
        path = PurePosixPath(spelled := _with_slashes(name))
        # Unlike `Path.is_file`, this does not raise on a name that is too long.
        if not _REMOTE.match(spelled) and os.path.isfile(folder / path):  # noqa: PTH113
            return (folder / path).resolve()
        for first in range(len(path.parts) if self._drops_folders else 1):
            if found := self._in_any_case(folder, path.parts[first:]):
                return found
        return None

    def _in_any_case(self, path: Path, parts: tuple[str, ...]) -> Path | None:
        for part in parts:
            if (name := self._listing(path).get(part.lower())) is None:
                return None
            path = path / name
        return path.resolve() if os.path.isfile(path) else None  # noqa: PTH113


def link_to(path: Path, folder: Path) -> str:
    """How a file in `folder` names `path`: relatively, unless that lies on another drive."""
    return (Path(os.path.relpath(path, folder)) if path.drive == folder.drive else path).as_posix()


def _with_slashes(name: str) -> str:
    return name.strip().replace("\\", "/")


def _listing(folder: Path) -> dict[str, str]:
    try:
        return {"..": ".."} | {path.name.lower(): path.name for path in sorted(folder.iterdir())}
    except OSError:
        return {}
