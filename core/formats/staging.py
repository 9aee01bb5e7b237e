"""Writing a file together with those that it refers to."""

from collections.abc import Iterator, Mapping
from contextlib import contextmanager
from pathlib import Path
from tempfile import TemporaryDirectory

from ..errors import InputError, located
from ..files import PARTIAL, move_into_place


@contextmanager
def staged(path: Path, images: Mapping[Path, bytes] | None = None) -> Iterator[Path]:
    """A path of the same name in an empty folder, all of which moves into place on success.

    `images` appear with it, each at its path.
    """
    target = path.resolve()
    with located(path):
        target.parent.mkdir(parents=True, exist_ok=True)
        with TemporaryDirectory(prefix=PARTIAL, dir=target.parent) as folder:
            main = Path(folder, target.name)
            yield main
            for place, data in (images or {}).items():
                image = Path(folder, place.relative_to(target.parent))
                image.parent.mkdir(exist_ok=True)
                image.write_bytes(data)
            others = [file for file in Path(folder).rglob("*") if file.is_file() and file != main]
            moves = {file: target.parent / file.relative_to(folder) for file in (*others, main)}
            for destination in moves.values():
                if destination.is_dir():
                    raise InputError(f"{destination.name} is a folder")
            for destination in moves.values():
                destination.parent.mkdir(parents=True, exist_ok=True)
            for file, destination in moves.items():
                move_into_place(file, destination)


def texture_folder(path: Path) -> Path:
    """Where a scene's images go. Each output has its own, since images often share names."""
    return path.with_name(f"{path.stem}_textures")
