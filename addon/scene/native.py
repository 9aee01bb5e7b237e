"""Blender's own lights as DRM lights that give what Cycles gives on a white surface."""

import math
from typing import Any

from bpy.types import Object

from ...core.float32 import as_typed
from ...core.lights import Infinite, Light, Positional, VrmlSpot

CONVERTIBLE = ("POINT", "SPOT", "SUN")

WATTS_PER_UNIT_INTENSITY = 4 * math.pi**2
"""A point light of this power gives 1 on a white surface one scene unit away."""

RENDER_LIGHT = "drm_render_light"
"""The custom property that marks a Blender light as generated from a DRM light."""

_DIMMEST = 1e-5  # a converted light's radius ends where it has fallen to this


def is_native(obj: Object) -> bool:
    return obj.type == "LIGHT" and obj.get(RENDER_LIGHT) is None


def is_convertible(obj: Object) -> bool:
    return is_native(obj) and obj.data.type in CONVERTIBLE


def from_native(obj: Object, unit: float) -> Light:
    """The DRM light for a point, spot or sun, in the object's own frame."""
    lamp: Any = obj.data
    # Exposure, temperature and normalization came with Blender 4.5.
    power = max(lamp.energy, 0) * 2 ** getattr(lamp, "exposure", 0)
    tint = lamp.temperature_color if getattr(lamp, "use_temperature", False) else (1, 1, 1)
    color = tuple(as_typed(max(a * b, 0)) for a, b in zip(lamp.color, tint, strict=True))
    colors: dict[str, Any] = {"diffuse_color": color, "specular_color": color}
    if not getattr(lamp, "normalize", True):
        power *= _emitting_area(lamp) or 1
    if lamp.type == "SUN":
        return Infinite(intensity=power / math.pi, **colors)

    intensity = power / WATTS_PER_UNIT_INTENSITY
    reach = math.sqrt(intensity * max(color) / _DIMMEST)
    if lamp.use_custom_distance:
        reach = lamp.cutoff_distance
    falloff = colors | {
        "intensity": intensity * unit**2,  # Cycles measures distance in scene units
        "radius": reach * unit / (max(map(abs, obj.matrix_world.to_scale()[:])) or 1),
        "constant_attenuation_factor": 0,
        "quadratic_attenuation_factor": 1,
        "clamp_attenuation": False,
    }
    if lamp.type == "POINT":
        return Positional(**falloff)
    outer = lamp.spot_size / 2
    inner = math.acos(min(math.cos(outer) + lamp.spot_blend * (1 - math.cos(outer)), 1))
    beam_width, cut_off_angle = (
        min(max(as_typed(math.degrees(angle)), 0.001), 90) for angle in (inner, outer)
    )
    return VrmlSpot(beam_width=beam_width, cut_off_angle=cut_off_angle, **falloff)


def _emitting_area(lamp: Any) -> float:
    if lamp.type == "SUN":
        return math.pi * math.sin(lamp.angle / 2) ** 2
    return float(4 * math.pi * (lamp.shadow_soft_size or 0.5) ** 2)
