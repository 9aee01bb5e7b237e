"""Blender light data that shines as a DRM light: exactly in Cycles, and nearly in other engines."""

import math
from typing import Any

import bpy

from ...core.formats.nearest import nearest, physical
from ...core.lights import Infinite, Light, LightPoint, Positional, Source, VrmlSpot
from ...core.viewing.lookup import lookup
from ..scene.native import WATTS_PER_UNIT_INTENSITY
from .light_nodes import Images, add_nodes, fill_nodes


class LightData:
    """Makes the data of many lights. It holds on to what it made, so keep it for one update."""

    def __init__(self, unit: float, has_nodes: bool, casts_shadows: bool) -> None:
        self._unit, self._has_nodes, self._casts_shadows = unit, has_nodes, casts_shadows
        self._images = Images()
        self._last: dict[tuple[str, str, bool], Any] = {}

    def new(self, light: Light) -> Any:
        """For a resolved light that is switched on."""
        if isinstance(light, LightPoint):  # its candela tell how it is seen, not what it lights
            light = light.replace_unchecked({"candela_value": 0.0})
        native, name = physical(nearest(light)), f"DRM {light.LABEL}"
        if self._has_nodes and isinstance(native, Positional):
            data = self._with_nodes(name, light, native)
        else:
            data = self._native(name, native)
        data.use_shadow = self._casts_shadows
        return data

    def _watts(self, native: Source) -> float:
        return native.intensity / self._unit**2 * WATTS_PER_UNIT_INTENSITY

    def _native(self, name: str, native: Source) -> Any:
        kind: Any = {Infinite: "SUN", Positional: "POINT", VrmlSpot: "SPOT"}[type(native)]
        data: Any = bpy.data.lights.new(name, kind)
        data.color = native.diffuse_color
        if not isinstance(native, Positional):
            data.energy, data.angle = native.intensity * math.pi, 0
            return data
        data.energy, data.shadow_soft_size = self._watts(native), 0
        data.use_custom_distance, data.cutoff_distance = True, native.radius / self._unit
        if isinstance(native, VrmlSpot):
            outer, inner = math.radians(native.cut_off_angle), math.radians(native.beam_width)
            data.spot_size = 2 * outer
            data.spot_blend = (math.cos(inner) - math.cos(outer)) / max(1 - math.cos(outer), 1e-12)
        return data

    def _with_nodes(self, name: str, light: Light, native: Source) -> Any:
        """The nodes decide what shines. Power and cone only tell Cycles where sampling pays."""
        tables = lookup(light)
        kind = "SPOT" if isinstance(native, VrmlSpot) and light.half_angle < 89 else "POINT"
        data, peak = self._wired(name, kind, len(tables.beam.colors) > 1), max(tables.color)
        data.color = [part / (peak or 1) for part in tables.color]
        data.energy = self._watts(native) * max(native.diffuse_color) or 1  # one gain for all tints
        if kind == "SPOT":
            data.spot_size, data.spot_blend = math.radians(2 * light.half_angle + 2), 0
        gain = peak * WATTS_PER_UNIT_INTENSITY / data.energy
        fill_nodes(data.node_tree, tables, self._images, self._unit, gain)
        return data

    def _wired(self, name: str, kind: Any, has_beam: bool) -> Any:
        """A copy where possible: Blender walks all node trees of the file for each node it adds."""
        if last := self._last.get((name, kind, has_beam)):
            data = last.copy()
        else:
            data = bpy.data.lights.new(name, kind)
            data.shadow_soft_size = 0
            if data.node_tree is None:  # before Blender 5
                data.use_nodes = True
            add_nodes(data.node_tree, has_beam)
        self._last[name, kind, has_beam] = data
        return data
