"""A light as two lookup tables, by direction and by distance, for renderers that have nodes.

Both are sampled from the light's own equation, and their product is what it sends to a point.
"""

from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from ..lights import Light
from ..shading import Rig

Floats = NDArray[np.float32]
Span = tuple[float, float]

_ANGLE_STEPS = 257  # odd, so that the axis of a beam is sampled
_DISTANCE_STEPS = 4096
_FARTHEST = 1e7  # meters
_DISTANCE_RATIO = 1e7  # of the farthest sample to the nearest
_ALMOST = 1 - 1e-6  # keeps the last sample within reach after rounding


class Lookup(NamedTuple):
    """Samples lie evenly from one end of a span to the other. Beyond it, the last one holds."""

    by_direction: Floats
    """Linear RGB of at most 1, in rows of one elevation."""
    azimuths: Span
    """Radians around the vertical axis, from the direction toward the right."""
    elevations: Span
    """Radians toward the vertical axis."""
    by_distance: Floats
    log_distances: Span
    """Natural logarithms of meters. Nothing reaches beyond the second."""


def lookup(light: Light) -> Lookup:
    """The tables of a resolved light that has a location, as if it were switched on."""
    rig = Rig(light.replace_unchecked({"string": None}))
    reach = max(min(light.reach, _FARTHEST), 1e-6)
    distances = np.geomspace(reach / _DISTANCE_RATIO, reach * _ALMOST, _DISTANCE_STEPS)
    around, up = (np.radians(min(light.half_angle * 1.01, most)) for most in (180, 90))
    if light.half_angle >= 90:  # over a pole, the beam reaches every azimuth
        around = np.pi
    azimuths, elevations = (-around, around), (-up, up)
    near = min(reach / 2, 1.0)
    for _ in range(2):  # a flat beam fills little of the cone around it
        is_lit = rig.pattern(0, near * _directions(azimuths, elevations)).any(axis=2)
        azimuths, elevations = _fit(azimuths, is_lit.any(0)), _fit(elevations, is_lit.any(1))
    directions = _directions(azimuths, elevations)
    colors = rig.pattern(0, near * directions)
    row, column, channel = np.unravel_index(colors.argmax(), colors.shape)
    by_distance = rig.pattern(0, distances[:, None] * directions[row, column])[:, channel]
    log_distances = float(np.log(distances[0])), float(np.log(reach))
    return Lookup(colors / (colors.max() or 1), azimuths, elevations, by_distance, log_distances)


def _directions(azimuths: Span, elevations: Span) -> NDArray[np.float64]:
    around, up = np.meshgrid(*(np.linspace(*span, _ANGLE_STEPS) for span in (azimuths, elevations)))
    return np.stack([np.sin(around) * np.cos(up), np.sin(up), np.cos(around) * np.cos(up)], axis=2)


def _fit(span: Span, is_lit: NDArray[np.bool_]) -> Span:
    """The part of a span that is lit, with a dark margin."""
    if not len(lit := np.flatnonzero(is_lit)):
        return span
    angles = np.linspace(*span, _ANGLE_STEPS).tolist()
    return angles[max(lit[0] - 2, 0)], angles[min(lit[-1] + 2, _ANGLE_STEPS - 1)]
