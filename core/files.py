"""Reading within a size limit, and writing so that a failure never leaves half a file."""

import os
import shutil
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from pathlib import Path
from uuid import uuid4

from .errors import InputError, located

PathLike = str | os.PathLike[str]

MEGABYTE = 1 << 20
PARTIAL = f".partial-{uuid4().hex[:8]}-"
"""How the names of this process's unfinished files and folders start."""


def read_bytes(path: PathLike, most_megabytes: int) -> bytes:
    limit = most_megabytes * MEGABYTE
    with Path(path).open("rb") as file:
        size = os.fstat(file.fileno()).st_size
        data = file.read(size + 1) if size <= limit else b""
        # A pipe reports no size. Asking for the whole limit at once would reserve that much memory.
        while size < len(data) <= limit:
            size = len(data)
            data += file.read(min(size, limit + 1 - size))
    if max(size, len(data)) > limit:
        raise InputError(f"the file is larger than the limit of {most_megabytes} MB")
    return data


def read_text(path: PathLike, most_megabytes: int) -> str:
    try:
        return read_bytes(path, most_megabytes).decode("utf-8-sig")
    except UnicodeDecodeError as error:
        line = error.object.count(b"\n", 0, error.start) + 1
        raise InputError(f"line {line}: not UTF-8 text; save the file as UTF-8") from None


@contextmanager
def replacing(path: PathLike) -> Iterator[Path]:
    """A temporary path beside `path`, which takes its place if the block succeeds."""
    with located(path):
        if Path(path).is_char_device() or Path(path).is_fifo():  # such as /dev/stdout
            yield Path(path)
            return
        target = Path(path).resolve()
        temporary = target.with_name(f"{PARTIAL}{uuid4().hex[:8]}{target.suffix}")
        target.parent.mkdir(parents=True, exist_ok=True)
        try:
            yield temporary
            move_into_place(temporary, target)
        finally:
            temporary.unlink(missing_ok=True)


def move_into_place(finished: Path, target: Path) -> None:
    """Replace `target` at a stroke. A private or shared file stays so."""
    with suppress(OSError):  # there is no target yet, or the disk keeps no permissions
        shutil.copymode(target, finished)
    finished.replace(target)


def remove_unfinished(path: Path, partial: str) -> None:
    """Delete what a process with this `PARTIAL` left beside `path` when it died."""
    with suppress(OSError):
        for leftover in path.resolve().parent.glob(f"{partial}*"):
            shutil.rmtree(leftover) if leftover.is_dir() else leftover.unlink()


def write_text(path: PathLike, text: str) -> None:
    with replacing(path) as temporary:
        temporary.write_text(text, encoding="utf-8", newline="\n")
