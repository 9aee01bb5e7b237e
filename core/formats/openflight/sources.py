"""Light sources, which are OpenGL's: a node that places an entry of the palette."""

import math
from types import SimpleNamespace
from typing import Any

from ...errors import InputError
from ...float32 import as_typed
from ...lights import Infinite, Light, Lobe, Positional, Source, Spot, VrmlSpot
from ..nearest import DIMMEST, FACTORS, attenuation
from .layouts import (
    ENABLED,
    EXPORTED,
    GLOBAL,
    LIGHT_SOURCE,
    LIGHT_SOURCE_ENTRY,
    fitted,
)

FARTHEST = 1e6
"""The radius in meters of a light that does not fade."""

_INFINITE, _LOCAL, _SPOT = range(3)
_COLORS = ("ambient_color", "diffuse_color", "specular_color")
_LARGEST_EXPONENT = 128


def entry_record(native: Source, index: int) -> bytes:
    """For a light out of `nearest`."""
    colors = [[channel * native.intensity for channel in getattr(native, n)] + [1] for n in _COLORS]
    fields: dict[str, Any] = {"kind": _INFINITE, "attenuation": (1, 0, 0)}
    if isinstance(native, Positional):
        factors = attenuation(native)
        fields = {"kind": _LOCAL, "attenuation": factors if any(factors) else (1, 0, 0)}
    if isinstance(native, VrmlSpot):
        fields |= {"kind": _SPOT, "cutoff": native.cut_off_angle}
        if native.beam_width < native.cut_off_angle:
            # Both are half as bright at the same angle.
            middle = math.radians(native.beam_width + native.cut_off_angle) / 2
            fields["exponent"] = min(
                math.log(0.5) / min(math.log(math.cos(middle)), -1e-9), _LARGEST_EXPONENT
            )
    return LIGHT_SOURCE_ENTRY.pack(
        index=index, name=fitted(native.name, 20), colors=colors, **fields
    )


def node_record(native: Source, index: int) -> bytes:
    x, y, z = native.direction
    return LIGHT_SOURCE.pack(
        id=fitted(native.name, 8),
        index=index,
        flags=GLOBAL | EXPORTED | ENABLED * native.active_light_value,
        position=native.location,
        yaw=math.degrees(math.atan2(-x, y)),
        pitch=math.degrees(math.atan2(z, math.hypot(x, y))),
    )


def read_native(
    node: SimpleNamespace, entry: SimpleNamespace, unit: float, intensity: float = 1.0
) -> Source:
    """In the classes of `nearest`, with the colors given as shares of `intensity`."""
    if not math.isfinite(node.yaw + node.pitch + entry.exponent + entry.cutoff):
        raise InputError("the light source has an angle that is not finite")
    yaw, pitch = math.radians(node.yaw), math.radians(node.pitch)
    sine, cosine = math.sin(pitch), math.cos(pitch)
    x, y = -math.sin(yaw), math.cos(yaw)
    values: dict[str, Any] = {
        "location": (node.position * unit).tolist(),
        "direction": [round(value, 9) + 0.0 for value in (x * cosine, y * cosine, sine)],
        "vertical_axis": [round(value, 9) + 0.0 for value in (-x * sine, -y * sine, cosine)],
        "active_light_value": bool(node.flags & ENABLED),
    }
    for name, color in zip(_COLORS, entry.colors.tolist(), strict=True):
        values[name] = [as_typed(max(channel, 0) / intensity) for channel in color[:3]]
    if entry.kind == _INFINITE:
        return Infinite(**values)
    for power, (name, factor) in enumerate(zip(FACTORS, entry.attenuation.tolist(), strict=True)):
        values[name] = as_typed(max(factor, 0) / unit**power)
    if entry.kind != _SPOT or entry.cutoff >= 180:
        return Positional(**values)
    outer = as_typed(min(max(entry.cutoff, 1e-3), 90))
    inner = min(max(2 * _half_bright(entry.exponent) - outer, outer / 100), outer)
    return VrmlSpot(**values, cut_off_angle=outer, beam_width=inner, clamp_attenuation=False)


def read_foreign(node: SimpleNamespace, entry: SimpleNamespace, unit: float) -> Light:
    """With a radius, which the format lacks, and with a spot as the DRM's own class."""
    light = read_native(node, entry, unit)
    if not isinstance(light, Positional):
        return light
    values = {name: getattr(light, name) for name in Positional.FIELDS}
    fall = max(*values["diffuse_color"], *values["ambient_color"], 1) / DIMMEST
    radii = [(fall / factor) ** (1 / n) for n in (1, 2) if (factor := getattr(light, FACTORS[n]))]
    values["radius"] = min([*radii, FARTHEST])
    if not isinstance(light, VrmlSpot):
        return Positional(**values)
    angle = max(min(_half_bright(entry.exponent), light.cut_off_angle), 1e-3)
    rate = (1 - math.cos(math.radians(angle)) ** max(entry.exponent, 0)) / angle
    width = 2 * light.cut_off_angle
    lobe = Lobe(horizontal_width=width, vertical_width=width)
    return Spot(**values, lobe=lobe, horizontal_drop_off_rate=rate, vertical_drop_off_rate=rate)


def _half_bright(exponent: float) -> float:
    """The angle at which OpenGL's cosine to this power is one half."""
    return math.degrees(math.acos(0.5 ** (1 / exponent))) if exponent > 0 else 90.0
