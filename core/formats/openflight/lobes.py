"""A DRM light point as lobes, which are pyramids of one color each.

Turning a pyramid about its horizontal axis keeps every plane angle, so a stack of them changes
color at exactly the planes of the light.
"""

import math
from itertools import pairwise
from typing import Any, NamedTuple

from ...lights import BlendDirectional, LightPoint
from ...lights.fields import Triple

MOST_BLEND_STEPS = 8
THINNEST_STEP = 0.25
"""Degrees. OpenSceneGraph compares float32 cosines, which blur much thinner lobes."""
WIDEST_IN_FAN = 30.0


class Shade(NamedTuple):
    color: Triple
    level: float

    @classmethod
    def of(cls, inline: Any) -> "Shade":
        peak = max(*inline.color, 1)
        return cls(tuple(channel / peak for channel in inline.color), inline.intensity_level * peak)


class Pyramid(NamedTuple):
    """In degrees, turned to the right and then tilted up from the light's direction."""

    shade: Shade
    width: float = 360
    height: float = 360
    turn: float = 0
    tilt: float = 0
    back: Shade | None = None


def pyramids_of(light: LightPoint, is_steady: bool) -> list[Pyramid]:
    """For a resolved light. The first has the primary color, if any has."""
    primary, lobe = Shade.of(light.primary), getattr(light, "lobe", None)
    planes = _planes(light)
    is_one_sided = getattr(light, "invisible_behind", False)
    if lobe is None:
        return [Pyramid(primary, 180, 180) if is_one_sided else Pyramid(primary)]
    width = min(lobe.horizontal_width, 180 if is_one_sided else 360)
    height = min(lobe.vertical_width, 180)
    if (width, height, planes) == (360, 180, None):
        return [Pyramid(primary)]
    outside = None
    if light.secondary and getattr(light, "minimum_color_intensity", 1) == 0:
        outside = Shade.of(light.secondary)
    if width > 180:
        return _fan(light, width, height, outside)
    stack = _stack(light, planes, width, height)
    if outside is None:
        return stack
    # OpenSceneGraph flashes the back of a two-sided light in the color of its front.
    if (width, height, planes) == (180, 180, None) and is_steady and not is_one_sided:
        return [stack[0]._replace(back=outside)]
    beside, above = (180 - width) / 2, (180 - height) / 2
    around = [Pyramid(outside, beside, 180, turn=side * (90 - beside / 2)) for side in (1, -1)]
    around += [Pyramid(outside, 180, above, tilt=side * (90 - above / 2)) for side in (1, -1)]
    around += [Pyramid(outside, 180, 180, turn=180)] * (not is_one_sided)
    return stack + [pyramid for pyramid in around if pyramid.width and pyramid.height]


def _planes(light: Any) -> tuple[float, float] | None:
    """The angles between which the secondary color gives way to the primary."""
    if light.secondary and isinstance(light, BlendDirectional):
        return light.lower_plane_angular_offset, light.upper_plane_angular_offset
    if light.secondary and getattr(light, "has_plane", False):
        return light.plane_angular_offset, light.plane_angular_offset
    return None


def _stack(
    light: LightPoint, planes: tuple[float, float] | None, width: float, height: float
) -> list[Pyramid]:
    primary = Shade.of(light.primary)
    if planes is None:
        return [Pyramid(primary, width, height)]
    secondary, (lower, upper) = Shade.of(light.secondary), planes
    steps = min(int((upper - lower) / THINNEST_STEP), MOST_BLEND_STEPS)
    edges = [(lower + upper) / 2]
    if steps:
        edges = [upper - (upper - lower) * step / steps for step in range(steps + 1)]
    edges = [min(max(edge, -height / 2), height / 2) for edge in (height, *edges, -height)]
    mixes = [_mixed(primary, secondary, (step + 0.5) / steps) for step in range(steps)]
    return [
        Pyramid(shade, width, top - bottom, tilt=(top + bottom) / 2)
        for shade, (top, bottom) in zip((primary, *mixes, secondary), pairwise(edges), strict=True)
        if top > bottom
    ]


def _fan(light: LightPoint, width: float, height: float, outside: Shade | None) -> list[Pyramid]:
    """A pyramid cannot reach behind the light, so a wide band takes several side by side."""
    count, planes, pyramids = math.ceil(width / WIDEST_IN_FAN), _planes(light), []
    part, above = width / count, (180 - height) / 2
    for number in range(count):
        turn = part * (number + 0.5) - width / 2
        seen = planes and (_elevation(planes[0], turn), _elevation(planes[1], turn))
        column = _stack(light, seen, part, height)
        if outside and above:
            column += [
                Pyramid(outside, part, above, tilt=side * (90 - above / 2)) for side in (1, -1)
            ]
        pyramids += [pyramid._replace(turn=turn) for pyramid in column]
    if outside and width < 360:
        pyramids.append(Pyramid(outside, 360 - width, 180, turn=180))
    return pyramids


def _elevation(plane: float, turn: float) -> float:
    """Of a tilted plane, as seen at a bearing."""
    slope = math.tan(math.radians(min(max(plane, -89.9), 89.9)))
    return math.degrees(math.atan(slope * max(math.cos(math.radians(turn)), 0)))


def _mixed(first: Shade, second: Shade, share: float) -> Shade:
    weights = (1 - share) * first.level, share * second.level
    level = sum(weights)
    color: Any = tuple(
        (a * weights[0] + b * weights[1]) / (level or 1)
        for a, b in zip(first.color, second.color, strict=True)
    )
    return Shade(color, level)
