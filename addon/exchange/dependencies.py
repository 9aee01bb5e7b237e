"""The other files that a scene file draws on, such as libraries, buffers and layers."""

import os
import re
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path

import bpy

from ...core.errors import located
from ...core.formats.companions import with_companions
from ...core.formats.kinds import kind_of
from ...core.opened_files import opened_files
from .usd_lights import pxr


@contextmanager
def files_read(source: Path) -> Iterator[set[Path]]:
    """Open `source` inside this. Afterward the set holds the files that went into the scene."""
    with opened_files() as paths:
        yield paths
    paths.update(with_companions(source), map(Path, bpy.utils.blend_paths(absolute=True)))
    if find := _NATIVE_READERS.get(kind_of(source).name):
        with located(source):
            paths.update(find(source))


def _material_libraries(source: Path) -> list[Path]:
    names = re.findall(rb"\nmtllib[ \t]+([^\r\n]+)", b"\n" + source.read_bytes())
    return [source.parent / os.fsdecode(name.strip(b'" ')) for name in names]


def _layers(source: Path) -> list[Path]:
    layers, _, missing = pxr().UsdUtils.ComputeAllDependencies(str(source.resolve()))
    return [Path(name) for name in (*(layer.realPath for layer in layers), *missing) if name]


_NATIVE_READERS = {"obj": _material_libraries, "usd": _layers}
