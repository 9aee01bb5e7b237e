"""Telling the layer that a bake wrote from one that was made later under the same name.

Blender gives an attribute no identity, so a bake notes a few of its colors. Black, white and the
pure hues prove nothing, since painted layers are full of them.
"""

import json
import zlib

import numpy as np
from bpy.types import Attribute

from ..scene import arrays
from ..scene.arrays import Floats

_MOST_LOOKS, _MOST_WITNESSES = 2048, 6


def take(layer: Attribute, colors: Floats) -> str:
    """The proof for a layer that was just given these colors."""
    step, data = len(colors) // _MOST_LOOKS | 1, layer.data
    some = colors[::step, :3]
    places = step * np.flatnonzero(((some != 0) & (some != 1)).any(axis=1))
    places = places[:: len(places) // _MOST_WITNESSES + 1].tolist()
    stored = {place: data[place].color[:3] for place in places}  # bytes round them
    witnesses = [(place, color) for place, color in stored.items() if set(color) - {0, 1}]
    return json.dumps([len(data), witnesses, None if witnesses else _digest(layer)])


def holds(layer: Attribute, proof: str) -> bool:
    """It survives edits of the mesh, and touching up, that leave half of the noted colors."""
    (size, witnesses, digest), data = json.loads(proof), layer.data
    if not witnesses:
        return bool(_digest(layer) == digest)
    if len(data) == size:
        found = sum(list(data[place].color[:3]) == color for place, color in witnesses)
    else:
        colors = _rgb(layer)
        found = sum((colors[colors[:, 0] == c[0]] == c).all(axis=1).any() for _, c in witnesses)
    return bool(2 * found >= len(witnesses))


def _digest(layer: Attribute) -> int:
    """The same for all layers that are black throughout, which have nothing to lose."""
    colors = _rgb(layer)
    return zlib.crc32(np.ascontiguousarray(colors)) if colors.any() else 0


def _rgb(layer: Attribute) -> Floats:
    return arrays.read(layer.data, "color", 4)[:, :3]
