"""The palettes of a file that is written, filled as its nodes ask for entries."""

import os
import struct
from pathlib import Path
from typing import Any

import numpy as np
from numpy.typing import NDArray

from ...errors import InputError
from ...files import MEGABYTE
from ...lights import Source
from ...scene import Material
from ..links import link_to
from ..srgb import to_srgb
from . import layouts
from .colors import NO_COLOR, OPAQUE, SHADES, WHITE, Packed, linear
from .layouts import MOST_MEGABYTES, VERTICES, Op, fitted, record
from .points import Look
from .sources import entry_record
from .timing import Animation, animation_record

_MOST_INDEXED = 0x7FFF
_MOST_COLORS = 1024
_LONGEST_PATH = 199


class Pools:
    def __init__(self, folder: Path) -> None:
        self._folder = folder
        self._colors = {WHITE: 0}
        self._materials: dict[tuple[str, tuple[float, ...]], int] = {}
        self._textures: dict[Path, int] = {}
        self._looks: dict[Look, int] = {}
        self._animations: dict[Animation, int] = {}
        self._sources: list[bytes] = []
        self._vertices: list[Any] = []
        self._vertex_bytes = 8

    @property
    def material_names(self) -> list[str]:
        return [name for name, _ in self._materials]

    def material(self, material: Material) -> int:
        return _index(self._materials, (material.name, tuple(material.color)), "materials")

    def texture(self, path: Path | None) -> int:
        return -1 if path is None else _index(self._textures, path, "textures")

    def look(self, look: Look) -> int:
        return self._looks.setdefault(look, len(self._looks))

    def animation(self, animation: Animation | None) -> int:
        return self._animations.setdefault(animation, len(self._animations)) if animation else -1

    def source(self, native: Source) -> int:
        self._sources.append(entry_record(native, len(self._sources)))
        return len(self._sources) - 1

    def vertices(
        self, positions: NDArray[Any], normals: Any, uvs: Any, colors: Packed | None
    ) -> NDArray[np.uint32]:
        """Adds vertices. Returns the offsets by which vertex lists name them."""
        opcodes = ((Op.VERTEX, Op.VERTEX_UV), (Op.VERTEX_NORMAL, Op.VERTEX_NORMAL_UV))
        layout = VERTICES[opcodes[normals is not None][uvs is not None]]
        start, size = self._vertex_bytes, layout.dtype.itemsize
        self._vertex_bytes += size * len(positions)
        check_size(self._vertex_bytes)
        table = layout.new(len(positions))
        for name, values in (("position", positions), ("normal", normals), ("uv", uvs)):
            if values is not None:
                table[name] = values
        if colors is None:
            table["flags"] = layouts.VERTEX_HAS_NO_COLOR
        else:
            table["color"] = colors.view(np.uint32) | np.uint32(OPAQUE)
        self._vertices.append(table.view(np.uint8))
        return np.arange(start, self._vertex_bytes, size, dtype=np.uint32)

    def records(self) -> list[Any]:
        looks = [self._look_record(look, index) for look, index in self._looks.items()]
        colors = np.full(_MOST_COLORS, WHITE | OPAQUE, np.uint32)
        colors[: len(self._colors)] = [color | OPAQUE for color in self._colors]
        return [
            layouts.COLOR_PALETTE.pack(colors=colors),
            *(_material_record(*key, index) for key, index in self._materials.items()),
            *(self._texture_record(path, index) for path, index in self._textures.items()),
            *self._sources,
            *looks,
            *(animation_record(animation, index) for animation, index in self._animations.items()),
            record(Op.VERTEX_PALETTE, struct.pack(">i", self._vertex_bytes)),
            *self._vertices,
        ]

    def _look_record(self, look: Look, index: int) -> bytes:
        fields = look._asdict() | {"back_color": self._color_index(look.back_color & WHITE)}
        flags = layouts.APPEARANCE_FLAGS | layouts.NO_BACK_COLOR * (look.back_color == NO_COLOR)
        name = f"Appearance {index}".encode()
        return layouts.APPEARANCE.pack(name=name, index=index, flags=flags, **fields)

    def _color_index(self, color: int) -> int:
        if color not in self._colors and len(self._colors) == _MOST_COLORS:
            entry = int(np.abs(linear(list(self._colors)) - linear([color])).sum(axis=1).argmin())
        else:
            entry = self._colors.setdefault(color, len(self._colors))
        return entry * SHADES + SHADES - 1

    def _texture_record(self, path: Path, index: int) -> bytes:
        name = link_to(path, self._folder)
        if len(os.fsencode(name)) > _LONGEST_PATH:
            raise InputError(
                f"the path to {path.name} is longer than the {_LONGEST_PATH} bytes "
                "that OpenFlight holds; move the image nearer to the file"
            )
        return layouts.TEXTURE.pack(path=os.fsencode(name), index=index)


def check_size(size: int) -> None:
    if size > MOST_MEGABYTES * MEGABYTE:
        raise InputError(f"the file would be larger than the limit of {MOST_MEGABYTES:,} MB")


def _index(entries: dict[Any, int], key: Any, what: str) -> int:
    if (index := entries.setdefault(key, len(entries))) > _MOST_INDEXED:
        raise InputError(f"OpenFlight holds at most {_MOST_INDEXED + 1:,} {what}")
    return index


def _material_record(name: str, color: tuple[float, ...], index: int) -> bytes:
    *rgb, alpha = np.clip(color, 0, 1)
    shown = to_srgb(np.array(rgb))
    return layouts.MATERIAL.pack(
        index=index, name=fitted(name, 12), ambient=shown, diffuse=shown, alpha=alpha
    )
