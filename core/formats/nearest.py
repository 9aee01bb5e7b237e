"""Any DRM light as the nearest point, spot or directional light, and what that loses.

The nearest light is itself a DRM light: a `Positional`, a `VrmlSpot` or an `Infinite`, steady and
with inline colors. Angles are half angles, so a spot 40 degrees wide has a cut-off of 20.
"""

import math
from collections.abc import Collection, Iterator
from typing import Any

import numpy as np

from ..lights import (
    Infinite,
    Light,
    LightDocument,
    LightPoint,
    Lobe,
    Positional,
    Source,
    Spot,
    VrmlSpot,
)
from ..lights.colors import BLACK
from ..observing.atmosphere import ASSUMED_CANDELA
from .notes import Notes

LUX_PER_UNIT = 683 * math.pi
"""The illuminance that bakes to 1, and so the candela of an intensity of 1 that falls with the
square of the distance. It is Blender's own factor: 100 W are 5,435 cd."""

DIMMEST = 1e-5
"""A light without a range ends where it has fallen to this."""

MOST_LAMPS = 256
"""A string that lights surfaces gets a native light for each lamp, up to this many."""

FACTORS = tuple(f"{term}_attenuation_factor" for term in ("constant", "linear", "quadratic"))

INVERSE_SQUARE: dict[str, Any] = dict(zip(FACTORS, (0.0, 0.0, 1.0), strict=True))
INVERSE_SQUARE["clamp_attenuation"] = False

_MATCHED_AT = 10.0  # meters

LOSSES = {
    "behaviors": "flashing and motion",
    "control": "control links",
    "lamps": "lamps of strings",
    "points": "the rule that light points are seen but light nothing",
    "secondary": "secondary colors",
    "lobe": "the exact shape of the beam",
    "ambient": "ambient colors",
    "specular": "separate specular colors",
    "attenuation": "attenuation other than by the square of the distance",
    "radius": "the radius",
    "scope": "scope",
    "overrides": "the overriding of other lights",
}


def nearest(light: Light) -> Source:
    """For a light out of `LightDocument.resolved()`. No channel of its color is above 1.

    A string stands as its first lamp; see `further_lamps`.
    """
    values = _of_point(light) if isinstance(light, LightPoint) else _of_source(light)
    if (peak := max(values["diffuse_color"])) > 1:
        values["intensity"] *= peak
        for name in ("ambient_color", "diffuse_color", "specular_color"):
            values[name] = tuple(channel / peak for channel in values[name])
    values |= {name: getattr(light, name) for name in _KEPT}
    values["active_light_value"] = light.active_light_value and light.lamp_count > 0
    if light.string is not None and light.lamp_count:
        values |= _lamp_poses(light, 1)[0]
    if isinstance(light, Infinite):
        return _INFINITE.replace_unchecked(values)
    if cone := _cone(light):
        return _SPOT.replace_unchecked(values | cone)
    return _POINT.replace_unchecked(values)


def further_lamps(light: Light) -> list[Source]:
    """Native lights for the other lamps of a string. Annotate them with `FURTHER_LAMP`.

    Strings that are only seen get none: thousands of native lights would stop any viewer.
    """
    if light.lamp_count < 2 or not _has_every_lamp(light):
        return []
    first = nearest(light)
    return [
        first.replace_unchecked(pose | {"name": f"{light.name} lamp {number}"})
        for number, pose in enumerate(_lamp_poses(light, MOST_LAMPS)[1:], 2)
    ]


def physical(source: Source) -> Source:
    """A `nearest` light for formats that only know the inverse square law, and no switch.

    It is as bright as the original at half its radius or at 10 m, whichever is nearer.
    """
    intensity = source.intensity * source.active_light_value
    changes: dict[str, Any] = {"active_light_value": True}
    if isinstance(source, Positional):
        distance = min(source.radius / 2, _MATCHED_AT) or 1.0
        factors = attenuation(source) if any(attenuation(source)) else (1, 0, 0)
        divisor = factors[0] + factors[1] * distance + factors[2] * distance**2
        intensity *= distance**2 / max(divisor, 1 if source.clamp_attenuation else 1e-6)
        changes |= INVERSE_SQUARE
    return source.replace_unchecked(changes | {"intensity": intensity})


def attenuation(light: Positional) -> list[float]:
    return [getattr(light, name) for name in FACTORS]


def unlimited_radius(intensity: float) -> float:
    """The radius for an inverse square light that states no range."""
    return math.sqrt(intensity / DIMMEST)


def losses(document: LightDocument, kept: Collection[str] = ()) -> list[str]:
    """What a reader that ignores annotations loses. `kept` are keys of `LOSSES` that it keeps."""
    notes = Notes()
    for authored, light in zip(document, document.resolved(), strict=True):
        for key in (*_losses_of(light), *["control"] * bool(authored.control)):
            if key not in kept:
                notes.add_loss(LOSSES[key], light)
    return notes.lines()


_KEPT = ("name", "location", "direction", "vertical_axis")
_INFINITE, _POINT, _SPOT = Infinite(), Positional(), VrmlSpot()
_SOURCE_FIELDS = [name for name in Positional.FIELDS if name not in Light.FIELDS]


def _of_source(light: Light) -> dict[str, Any]:
    return {name: getattr(light, name) for name in _SOURCE_FIELDS if name in light.FIELDS}


def _of_point(light: Any) -> dict[str, Any]:
    color, level = light.primary.color, light.primary.intensity_level
    values = {"ambient_color": BLACK, "diffuse_color": color, "specular_color": color}
    if light.illuminates and not light.candela_value:
        # It lights surfaces with the color that they see, however far away they are.
        values |= {"intensity": level, "clamp_attenuation": False}
    else:
        candela = light.candela_value or ASSUMED_CANDELA
        values |= INVERSE_SQUARE | {"intensity": level * candela / LUX_PER_UNIT}
    radius = light.light_extinguishing_range or unlimited_radius(values["intensity"])
    return values | {"radius": radius}


def _cone(light: Any) -> dict[str, float]:
    """The angles of the nearest spot, or nothing for a light that is not a beam."""
    if isinstance(light, VrmlSpot):
        outer, inner = light.cut_off_angle, light.beam_width
    elif isinstance(lobe := getattr(light, "lobe", None), Lobe) and lobe.cone_half_angle <= 90:
        outer = inner = lobe.cone_half_angle
        if isinstance(light, Spot):
            rate = max(light.horizontal_drop_off_rate, light.vertical_drop_off_rate)
            inner *= 1 - min(rate * outer, 1)
        elif not getattr(light, "use_full_intensity", True):
            inner *= light.minimum_color_intensity
    else:
        return {}
    return {"cut_off_angle": outer, "beam_width": min(max(inner, outer / 100), outer)}


def _lamp_poses(light: Light, most: int) -> list[dict[str, Any]]:
    rows = np.stack([values[:most] for values in light.lamps()[:3]], axis=1).tolist()
    return [dict(zip(_KEPT[1:], map(tuple, row), strict=True)) for row in rows]


def _has_every_lamp(light: Light) -> bool:
    return getattr(light, "illuminates", True) and light.lamp_count <= MOST_LAMPS


def _losses_of(light: Light) -> Iterator[str]:
    found = {
        "behaviors": bool(light.behaviors),
        "lamps": light.lamp_count > 1 and not _has_every_lamp(light),
    }
    if isinstance(light, LightPoint):
        found["points"] = not light.illuminates
        found["attenuation"] = light.illuminates
        found["radius"] = light.light_extinguishing_range > 0
        found["secondary"] = bool(light.secondary) and "secondary" not in light.unused_fields()
        found["lobe"] = "lobe" in light.FIELDS or "shape" in light.FIELDS
    elif isinstance(light, Source):
        found["ambient"] = light.ambient_color != BLACK
        found["specular"] = light.specular_color not in (light.diffuse_color, (1, 1, 1))
        found["scope"] = light.apply_to_children and bool(light.attached_to)
        found["overrides"] = light.override_positional_lights or light.override_infinite_lights
    if isinstance(light, Positional):
        found["radius"] = True
        constant, linear, quadratic = attenuation(light)
        found["attenuation"] = bool(constant or linear or not quadratic)
    if isinstance(light, Spot):
        found["lobe"] = bool(
            light.lobe.horizontal_width != light.lobe.vertical_width
            or light.half_angle > 90
            or light.horizontal_drop_off_rate
            or light.vertical_drop_off_rate
        )
    elif isinstance(light, VrmlSpot):
        found["lobe"] = light.fall_off != 1 and light.beam_width < light.cut_off_angle
    return (key for key, is_lost in found.items() if is_lost)
