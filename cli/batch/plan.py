"""From files, folders and patterns to a source and an output for each scene."""

import glob
import os
from collections import Counter
from collections.abc import Iterable, Iterator, Mapping, Sequence
from pathlib import Path

from ...core.errors import InputError
from ...core.formats.kinds import KINDS
from ...core.wording import listed
from ..console import warn
from .tasks import Task

_SCENES = [kind for kind in KINDS if kind.name != "json"]
WRITTEN_SUFFIXES = tuple(suffix for kind in _SCENES if kind.writable for suffix in kind.suffixes)
# Few .csv and .dat files are scenes, so those are baked only when they are named.
_SEARCHED_SUFFIXES = tuple(
    suffix for kind in _SCENES if kind.name not in ("csv", "apt") for suffix in kind.suffixes
)


def format_suffix(path: Path) -> str:
    """The extension of a known format, such as `.wrl.gz`, in lower case. Else it is empty."""
    known = (suffix for kind in KINDS for suffix in kind.suffixes)
    return next(filter(path.name.lower().endswith, known), "")


def find_scenes(inputs: Sequence[Path], output: Path, lights: Path | None) -> dict[Path, Path]:
    """Each scene once, with the folder in which the search for it began."""
    found: dict[Path, tuple[Path, Path]] = {}
    for given in inputs:
        if given.is_dir() or (_is_pattern(given) and not given.exists()):
            root, scenes = _search(given, output.resolve())
            # A shell turns `tiles/*` into folders of textures too, so one may well have no scene.
            if not scenes and not given.is_dir():
                raise _nothing_in([given])
        else:
            root, scenes = given.parent, [given]
        for scene in scenes:
            found.setdefault(absolute(scene), (scene, root))
    if not found:
        raise _nothing_in(inputs)
    if lights and len(found) > 1 and found.pop(absolute(lights), None):
        warn(lights, ["not baked itself, since it gives the lights for the others"])
    return dict(found.values())


def tasks_into_folder(
    scenes: Mapping[Path, Path], folder: Path, suffix: str | None, made_from: Mapping[Path, Path]
) -> list[Task]:
    """Outputs mirror the inputs' tree. `made_from` gives the source of each earlier output."""
    places = {absolute(scene): scene for scene in scenes}

    def is_earlier_output(place: Path) -> bool:
        source = made_from.get(place)
        return source in places and made_from.get(source) != place

    sources = {place: scene for place, scene in places.items() if not is_earlier_output(place)}
    try:
        top = os.path.commonpath([absolute(scenes[scene]) for scene in sources.values()])
    except ValueError:
        raise InputError("the scenes are on several drives; bake each drive by itself") from None
    names = {
        scene: _output_names(place.relative_to(top), suffix) for place, scene in sources.items()
    }
    uses = Counter(str(short).casefold() for short, _ in names.values())
    return [
        Task(scene, folder / (short if uses[str(short).casefold()] == 1 else long))
        for scene, (short, long) in names.items()
    ]


def clash(
    tasks: Sequence[Task], lights: Path | None, report: Path | None, in_place: bool
) -> str | None:
    """Why these files cannot be written without losing one, if they cannot."""
    inputs = {_identity(path) for path in (lights, *(task.source for task in tasks)) if path}
    writers: dict[object, Path] = {}
    for task in tasks:
        target = _identity(task.output)
        if target == _identity(task.source):
            if not in_place:
                return f"{task.output} is also an input; add --in-place to replace it"
        elif target in inputs:
            return f"{task.output} is an input, and would be replaced by the bake of {task.source}"
        if writers.setdefault(target, task.source) != task.source:
            return f"{writers[target]} and {task.source} would both be written to {task.output}"
    if report and _identity(report) in inputs | writers.keys():
        return f"the report {report} is also an input or an output"
    return None


def _search(given: Path, output: Path) -> tuple[Path, list[Path]]:
    if given.is_dir():
        root, matches = given, [given]
    else:
        # The quotes that keep a pattern from the shell keep its ~ from it too.
        given = Path(os.path.expanduser(given))  # noqa: PTH111
        # A folder that exists is no pattern, though its name may hold brackets.
        root = next(filter(Path.is_dir, given.parents), Path(given.anchor))
        names = glob.glob(str(given.relative_to(root)), root_dir=root, recursive=True)  # noqa: PTH207
        matches = [root / name for name in names]
    holds_output = root.resolve() in output.parents
    scenes = [
        path
        for path in sorted(set(_files_in(matches)))
        if format_suffix(path) in _SEARCHED_SUFFIXES
        and not (holds_output and output in path.resolve().parents)
    ]
    return root, scenes


def _nothing_in(inputs: Sequence[Path]) -> InputError:
    places = listed(map(str, inputs))
    return InputError(f"{places}: no scenes found; looked for {' '.join(_SEARCHED_SUFFIXES)}")


def _files_in(paths: Iterable[Path]) -> Iterator[Path]:
    """Hidden names are passed over: they are unfinished writes and other programs' litter."""

    def refuse(error: OSError) -> None:
        raise InputError(f"{error.filename}: {error.strerror}")

    for path in paths:
        if not path.is_dir():
            yield path
            continue
        for folder, folders, names in os.walk(path, onerror=refuse):
            folders[:] = [name for name in folders if not name.startswith(".")]
            yield from (Path(folder, name) for name in names if not name.startswith("."))


def _output_names(name: Path, suffix: str | None) -> tuple[Path, Path]:
    """The usual name, and one that keeps `tile.obj` apart from `tile.ply`."""
    own = format_suffix(name)
    suffix = suffix or (own if own in WRITTEN_SUFFIXES else ".blend")
    if suffix == own:
        return name, name
    stem = name.name[: len(name.name) - len(own)]
    return name.with_name(stem + suffix), name.with_name(name.name + suffix)


def _is_pattern(path: Path) -> bool:
    return not set(str(path)).isdisjoint("*?[")


def absolute(path: Path) -> Path:
    """Without `..`, but with links as they are, so that a linked tile keeps its name."""
    return Path(os.path.abspath(path))  # noqa: PTH100


def _identity(path: Path) -> object:
    """The same for all the names of one file."""
    try:
        status = path.stat()
    except OSError:
        return os.path.normcase(path.resolve())
    return status.st_dev, status.st_ino
