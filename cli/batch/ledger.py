"""The record that `--resume` goes by: what each output of a folder was made from."""

import json
from contextlib import suppress
from pathlib import Path
from typing import Any

from ...core.errors import located
from ...core.files import write_text
from .plan import absolute
from .tasks import Stamps, Task, stamps

NAME = ".drm-lights-bakes.jsonl"
VERSION = 1


class Ledger:
    """A line is appended as each file is done, so a batch that is killed loses none."""

    def __init__(self, folder: Path) -> None:
        self._path = folder / NAME
        self._entries = self._read()
        self._is_tidy = False

    def sources(self) -> dict[Path, Path]:
        """The source of each output."""
        return {output: Path(entry["source"]) for output, entry in self._entries.items()}

    def is_up_to_date(self, task: Task, digest: str) -> bool:
        entry = self._entries.get(absolute(task.output))
        return (
            entry is not None
            and (entry["source"], entry["settings"]) == (str(absolute(task.source)), digest)
            and entry["files"] == stamps(*map(Path, entry["files"]))
        )

    def record(self, task: Task, digest: str, files: Stamps) -> None:
        if not self._is_tidy:  # drops replaced lines, and keeps those of a batch beside this one
            write_text(self._path, "".join(map(_line, self._read().values())))
            self._is_tidy = True
        entry = {
            "version": VERSION,
            "output": str(absolute(task.output)),
            "source": str(absolute(task.source)),
            "settings": digest,
            "files": files,
        }
        with located(self._path), self._path.open("a", encoding="utf-8") as file:
            file.write(_line(entry))

    def _read(self) -> dict[Path, dict[str, Any]]:
        entries = {}
        with located(self._path), suppress(FileNotFoundError, NotADirectoryError):
            for line in self._path.read_bytes().splitlines():
                # A line that was cut short costs no more than baking its file again.
                with suppress(ValueError, KeyError, TypeError):
                    entry = json.loads(line)
                    if entry["version"] == VERSION and {"source", "settings", "files"} <= {*entry}:
                        entries[Path(entry["output"])] = entry
        return entries


def _line(entry: dict[str, Any]) -> str:
    return json.dumps(entry) + "\n"
