"""A light as two lookup tables, by direction and by distance, for renderers that have nodes.

Both are sampled from the light's own equation, and their product is what it sends to a point.
"""

import math
from functools import lru_cache
from typing import NamedTuple

import numpy as np

from ..lights import Light, Positional, Source
from ..lights.colors import WHITE
from ..lights.fields import Triple
from ..shading import Rig
from .edges import edges
from .stage import Floats

Span = tuple[float, float]

_SEARCH_STEPS, _ANGLE_STEPS = 257, 513  # odd, so that the axis of a beam is sampled
_DISTANCE_STEPS = 4096
_FARTHEST = 1e7  # meters
_DISTANCE_RATIO = 1e7  # of the farthest sample to the nearest
_ROUNDING = 1e-5
_JUMP = 0.2  # between the logarithms of neighbors

# What differs only in these shares its tables, which are large.
_COLOR_FIELDS = ("intensity", "diffuse_color", "ambient_color", "specular_color")
_DISTANCE_FIELDS = (
    "radius",
    "constant_attenuation_factor",
    "linear_attenuation_factor",
    "quadratic_attenuation_factor",
    "light_extinguishing_range",
)


class Beam(NamedTuple):
    """Samples lie evenly from one end of a span to the other. Beyond it, the last one holds."""

    colors: Floats
    """Linear RGB of at most 1, in rows of one elevation. One color if it is the same all around."""
    azimuths: Span
    """Radians around the vertical axis, from the direction toward the right."""
    elevations: Span
    """Radians toward the vertical axis."""
    brightest: Floats
    """A direction in which the colors reach 1."""


class Lookup(NamedTuple):
    color: Triple
    """Multiplies both tables."""
    beam: Beam
    by_distance: Floats
    log_distances: Span
    """The natural logarithms of its first and last distance in meters."""
    log_reach: float
    """No light goes farther, whatever the table holds."""


def lookup(light: Light) -> Lookup:
    """The tables of a resolved light that is not infinite, as if it were switched on."""
    color = WHITE
    if isinstance(light, Source):
        color = tuple(np.array(light.diffuse_color) * light.intensity)
    sampled = reach = max(min(light.reach, _FARTHEST), 1e-6)
    white = _without(light, ("string", *_COLOR_FIELDS))
    if isinstance(white, Positional):  # so that lights of a like radius share their tables too
        sampled = 2.0 ** math.ceil(math.log2(reach))
        white = white.replace_unchecked({"radius": sampled})
    return Lookup(color, *_tables(white, sampled), math.log(reach))


@lru_cache(maxsize=64)
def _tables(light: Light, reach: float) -> tuple[Beam, Floats, Span]:
    beam = _beam(_without(light, _DISTANCE_FIELDS))
    distances = np.geomspace(reach / _DISTANCE_RATIO, reach * (1 - _ROUNDING), _DISTANCE_STEPS)
    by_distance = Rig(light).pattern(0, distances[:, None] * beam.brightest).max(axis=1)
    return beam, by_distance, (math.log(distances[0]), math.log(reach))


def _without(light: Light, fields: tuple[str, ...]) -> Light:
    return light.replace_unchecked({f: light.DEFAULTS[f] for f in fields if f in light.FIELDS})


@lru_cache(maxsize=16)
def _beam(light: Light) -> Beam:
    rig = Rig(light)
    around, up = (float(np.radians(min(light.half_angle * 1.01, most))) for most in (180, 90))
    if light.half_angle >= 90:  # over a pole, the beam reaches every azimuth
        around = np.pi
    azimuths, elevations = (-around, around), (-up, up)
    for _ in range(2):  # a flat beam fills little of the cone around it
        colors = rig.pattern(0, _directions(azimuths, elevations, _SEARCH_STEPS))
        azimuths, elevations = _fit(azimuths, colors.swapaxes(0, 1)), _fit(elevations, colors)
    is_even = np.allclose(colors, colors[0, 0], _ROUNDING, 0)
    directions = _directions(azimuths, elevations, 1 if is_even else _ANGLE_STEPS)
    colors = rig.pattern(0, directions)
    # Of equally bright directions the middle one, since rounding may darken one at the edge.
    candidates = directions[colors.max(axis=2) == colors.max()]
    peak = colors.max() or 1
    _smooth_edges(rig, colors, directions)
    return Beam(colors / peak, azimuths, elevations, candidates[len(candidates) // 2])


def _smooth_edges(rig: Rig, colors: Floats, directions: Floats) -> None:
    """Average the samples on a hard edge over their cells, or a lit floor would show stairs."""
    jumps = edges(np.log(colors + _ROUNDING * colors.max() + 1e-30), _JUMP)
    rows, columns = (indices + 1 for indices in np.nonzero(jumps[1:-1, 1:-1]))
    up = (directions[rows + 1, columns] - directions[rows - 1, columns]) / 2
    across = (directions[rows, columns + 1] - directions[rows, columns - 1]) / 2
    shifts = np.linspace(-0.4, 0.4, 5)[:, None, None]
    cells = directions[rows, columns] + shifts * across + shifts[:, None] * up
    colors[rows, columns] = rig.pattern(0, cells).mean(axis=(0, 1))


def _directions(azimuths: Span, elevations: Span, steps: int) -> Floats:
    around = np.linspace(*azimuths, steps, dtype=np.float32)
    up = np.linspace(*elevations, steps, dtype=np.float32)[:, None]
    axes = np.sin(around) * np.cos(up), np.sin(up), np.cos(around) * np.cos(up)
    return np.stack(np.broadcast_arrays(*axes), axis=2)


def _fit(span: Span, rows: Floats) -> Span:
    """The part of a span over which rows change, with a margin."""
    changes = np.flatnonzero(
        np.abs(np.diff(rows, axis=0)).max(axis=(1, 2)) > _ROUNDING * rows.max()
    )
    if not len(changes):
        return span
    angles = np.linspace(*span, len(rows)).tolist()
    return angles[max(changes[0] - 1, 0)], angles[min(changes[-1] + 2, len(rows) - 1)]
