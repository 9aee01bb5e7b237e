"""Blender light data that shines as a DRM light: exactly in Cycles, and nearly in other engines."""

import hashlib
import math
from functools import partial
from typing import Any

import bpy
import numpy as np
from bpy.types import Image, NodeTree

from ...core.formats.nearest import nearest, physical
from ...core.lights import Infinite, Light, LightPoint, Positional, VrmlSpot
from ...core.viewing.lookup import Lookup, Span, lookup
from ...core.viewing.stage import Floats
from ..scene.native import RENDER_LIGHT, WATTS_PER_UNIT_INTENSITY
from ..scene.nodes import add_node


def new_light_data(light: Light, unit: float, has_nodes: bool, casts_shadows: bool) -> Any:
    """For a resolved light that is switched on."""
    if isinstance(light, LightPoint):  # its candela tell how it is seen, not what it lights
        light = light.replace_unchecked({"candela_value": 0.0})
    native = physical(nearest(light))
    kind = {Infinite: "SUN", Positional: "POINT", VrmlSpot: "SPOT"}[type(native)]
    if has_nodes and kind == "SPOT" and light.half_angle >= 89:
        kind = "POINT"
    data: Any = bpy.data.lights.new(f"DRM {light.LABEL}", kind)
    data.color, data.use_shadow = native.diffuse_color, casts_shadows
    if not isinstance(native, Positional):
        data.energy, data.angle = native.intensity * math.pi, 0
        return data
    data.energy, data.shadow_soft_size = native.intensity / unit**2 * WATTS_PER_UNIT_INTENSITY, 0
    if has_nodes:
        # The nodes decide what shines. Power and cone only tell Cycles where sampling pays.
        tables = lookup(light)
        peak = max(tables.color)
        data.color, data.energy = [part / (peak or 1) for part in tables.color], data.energy or 1
        if kind == "SPOT":
            data.spot_size, data.spot_blend = math.radians(2 * light.half_angle + 2), 0
        if data.node_tree is None:  # before Blender 5
            data.use_nodes = True
        _add_nodes(data.node_tree, tables, unit, peak * WATTS_PER_UNIT_INTENSITY / data.energy)
        return data
    data.use_custom_distance, data.cutoff_distance = True, native.radius / unit
    if isinstance(native, VrmlSpot):
        outer, inner = math.radians(native.cut_off_angle), math.radians(native.beam_width)
        data.spot_size = 2 * outer
        data.spot_blend = (math.cos(inner) - math.cos(outer)) / max(1 - math.cos(outer), 1e-12)
    return data


def _add_nodes(tree: NodeTree, tables: Lookup, unit: float, gain: float) -> None:
    node = partial(add_node, tree)

    def calculate(operation: str, *inputs: Any) -> Any:
        return node("ShaderNodeMath", *inputs, operation=operation)[0]

    def look_up(table: Floats, *axes: tuple[Any, Span]) -> Any:
        places = []
        for (value, (first, last)), count in zip(axes, table.shape[1::-1], strict=False):
            scale = (count - 1) / count / (last - first)  # from the first texel's middle
            places.append(calculate("MULTIPLY_ADD", value, scale, 0.5 / count - first * scale))
        place = node("ShaderNodeCombineXYZ", *places)[0]
        return node("ShaderNodeTexImage", place, image=_image(table), extension="EXTEND")[0]

    tree.nodes.clear()
    beam = tables.beam
    color = (*beam.colors[0, 0], 1)
    if len(beam.colors) > 1:
        # On a light, this is the outgoing direction in the light's own frame.
        x, y, z = node("ShaderNodeSeparateXYZ", node("ShaderNodeTexCoord")["Normal"])
        azimuth = calculate("ARCTAN2", x, calculate("MULTIPLY", z, -1))
        elevation = calculate("ARCSINE", y)
        color = look_up(beam.colors, (azimuth, beam.azimuths), (elevation, beam.elevations))
    length = node("ShaderNodeLightPath")["Ray Length"]
    logarithm = calculate("LOGARITHM", calculate("MULTIPLY", length, unit), math.e)
    strength = calculate("MULTIPLY", length, length)  # undoes Cycles' own falloff
    for factor in (
        look_up(tables.by_distance[None, :, None], (logarithm, tables.log_distances)),
        calculate("LESS_THAN", logarithm, tables.log_distances[1]),
        gain,
    ):
        strength = calculate("MULTIPLY", strength, factor)
    node("ShaderNodeOutputLight", node("ShaderNodeEmission", color, strength)[0])


def _image(table: Floats) -> Image:
    """Packed into the file, and shared by all lights with the same table."""
    name = f".DRM Lookup {hashlib.sha256(table.tobytes()).hexdigest()[:16]}"
    image: Any = bpy.data.images.get((name, None))
    if image is None:
        height, width, _ = table.shape
        pixels = np.ones((height, width, 4), np.float32)
        pixels[..., :3] = table
        image = bpy.data.images.new(name, width, height, float_buffer=True, is_data=True)
        image.pixels.foreach_set(pixels.ravel())
        image.pack()
        image[RENDER_LIGHT] = name
    return image
