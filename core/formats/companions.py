"""The files that are written with a scene, and keeping them off those that it was read from."""

from pathlib import Path

from ..errors import InputError
from .kinds import kind_of, lights_beside


def protect(used: set[Path], source: Path, output: Path) -> None:
    """A library, an inlined file or a buffer of the source is an input too."""
    if not (output.exists() and output.samefile(source)):
        places = {path.resolve() for path in used}
        for path in with_companions(output):
            if path.exists() and path.resolve() in places:
                raise InputError(f"{source}: it uses {path}, which the output would replace")


def with_companions(path: Path) -> list[Path]:
    """A scene file, and the file that its format keeps beside it."""
    if kind_of(path).name in ("ply", "csv"):
        return [path, lights_beside(path)]
    return [path, path.with_suffix(".bin")] if path.suffix.lower() == ".gltf" else [path]
