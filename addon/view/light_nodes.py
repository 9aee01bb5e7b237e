"""The nodes through which a Cycles light reads its lookup tables."""

import hashlib
import math
from functools import partial
from typing import Any

import bpy
import numpy as np
from bpy.types import Image, NodeTree

from ...core.viewing.lookup import Lookup, Span
from ...core.viewing.stage import Floats
from ..scene.native import RENDER_LIGHT
from ..scene.nodes import add_node


class Images:
    """Tables as images that are packed into the file, and shared by all lights with equal ones."""

    def __init__(self) -> None:
        self._by_name = {image.name: image for image in bpy.data.images if not image.library}
        self._by_identity: dict[int, tuple[Floats, Image]] = {}

    def of(self, table: Floats) -> Image:
        if id(table) not in self._by_identity:  # hashing a beam takes a millisecond
            name = f".DRM Lookup {hashlib.sha256(table.tobytes()).hexdigest()[:16]}"
            self._by_name[name] = self._by_name.get(name) or _new_image(name, table)
            self._by_identity[id(table)] = table, self._by_name[name]
        return self._by_identity[id(table)][1]


def add_nodes(tree: NodeTree, has_beam: bool) -> None:
    """Those that `fill_nodes` sets have a name."""
    node = partial(add_node, tree)

    def calculate(operation: str, *inputs: Any, **settings: str) -> Any:
        return node("ShaderNodeMath", *inputs, operation=operation, **settings)[0]

    def look_up(name: str, **axes: Any) -> Any:
        places = [calculate("MULTIPLY_ADD", value, name=axis) for axis, value in axes.items()]
        place = node("ShaderNodeCombineXYZ", *places)[0]
        return node("ShaderNodeTexImage", place, name=name, extension="EXTEND")[0]

    tree.nodes.clear()
    color = None
    if has_beam:
        # On a light, this is the outgoing direction in the light's own frame.
        x, y, z = node("ShaderNodeSeparateXYZ", node("ShaderNodeTexCoord")["Normal"])
        azimuth = calculate("ARCTAN2", x, calculate("MULTIPLY", z, -1))
        color = look_up("beam", azimuth=azimuth, elevation=calculate("ARCSINE", y))
    length = node("ShaderNodeLightPath")["Ray Length"]
    logarithm = calculate("LOGARITHM", calculate("MULTIPLY", length, name="unit"), math.e)
    strength = calculate("MULTIPLY", length, length)  # undoes Cycles' own falloff
    strength = calculate("MULTIPLY", strength, look_up("falloff", distance=logarithm))
    strength = calculate("MULTIPLY", strength, calculate("LESS_THAN", logarithm, name="reach"))
    strength = calculate("MULTIPLY", strength, name="gain")
    node("ShaderNodeOutputLight", node("ShaderNodeEmission", color, strength, name="emission")[0])


def fill_nodes(tree: NodeTree, tables: Lookup, images: Images, unit: float, gain: float) -> None:
    """Set only what differs, as each change costs more the more lights there are."""
    nodes, beam = tree.nodes, tables.beam
    shown = {"falloff": tables.by_distance}
    numbers: dict[str, tuple[float, ...]] = {
        "distance": _to_texture(tables.log_distances, len(tables.by_distance)),
        "reach": (tables.log_reach,),
        "unit": (unit,),
        "gain": (gain,),
    }
    if len(beam.colors) > 1:
        shown["beam"] = beam.colors
        numbers["elevation"] = _to_texture(beam.elevations, beam.colors.shape[0])
        numbers["azimuth"] = _to_texture(beam.azimuths, beam.colors.shape[1])
    elif (color := nodes["emission"].inputs[0]).default_value[:3] != tuple(beam.colors[0, 0]):
        color.default_value = (*beam.colors[0, 0], 1)
    for name, table in shown.items():
        if nodes[name].image != (image := images.of(table)):
            nodes[name].image = image
    for name, values in numbers.items():
        for socket, value in zip(nodes[name].inputs[1:], values, strict=False):
            if not math.isclose(socket.default_value, value, rel_tol=1e-6):
                socket.default_value = value


def _to_texture(span: Span, count: int) -> tuple[float, float]:
    """The factor and the offset that take a span to the middles of the first and last texel."""
    first, last = span
    scale = (count - 1) / count / (last - first)
    return scale, 0.5 / count - first * scale


def _new_image(name: str, table: Floats) -> Image:
    rows = np.atleast_3d(table)
    height, width, _ = rows.shape
    pixels = np.ones((height, width, 4), np.float32)
    pixels[..., :3] = rows
    image: Any = bpy.data.images.new(name, width, height, float_buffer=True, is_data=True)
    image.pixels.foreach_set(pixels.ravel())
    image.pack()
    image[RENDER_LIGHT] = name
    return image
