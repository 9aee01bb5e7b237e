"""From WGS 84 to level local meters: east is +X and north is +Y at the origin."""

import math
from collections.abc import Sequence
from dataclasses import dataclass
from functools import cache
from itertools import pairwise
from typing import Self

import numpy as np
import pymap3d

from ...errors import InputError
from ...fixtures.lamps import Places
from ...lights.fields import Triple
from .rows import Chain, Place

FARTHEST = 50_000  # meters
_STEPS = 12  # along a curved stretch


@dataclass(frozen=True)
class Plane:
    """The plane that touches the Earth at the airport's elevation. Places drop straight onto it."""

    latitude: float
    longitude: float
    elevation: float

    @classmethod
    def amid(cls, places: Sequence[Place], elevation: float) -> Self:
        latitudes, longitudes, _ = np.array(places).T
        # A median in space is not misled by the date line, nor by one mistyped place.
        middle = np.median(pymap3d.geodetic2ecef(latitudes, longitudes, 0), axis=1)
        latitude, longitude, _ = pymap3d.ecef2geodetic(*middle)
        # Six digits come back exactly from Blender's single-precision properties.
        return cls(round(float(latitude), 3), round(float(longitude), 3), elevation)

    def points(self, places: Sequence[Place]) -> Places:
        latitudes, longitudes, lines = np.array(places).reshape(-1, 3).T
        origin = self.latitude, self.longitude, self.elevation
        east, north, up = pymap3d.geodetic2enu(latitudes, longitudes, self.elevation, *origin)
        distances = np.sqrt(east * east + north * north + up * up)
        if len(far := np.flatnonzero(distances > FARTHEST)):
            raise InputError(
                f"line {lines[far[0]]:.0f}: this place lies {distances[far[0]] / 1000:,.0f} km "
                f"from the middle of the airport, and the limit is {FARTHEST // 1000} km"
            )
        return np.column_stack([east, north, np.zeros_like(east)])

    def point(self, place: Place, height: float = 0) -> Triple:
        x, y, _ = self.points([place])[0].tolist()
        return x, y, height

    def heading(self, place: Place, true_heading: float) -> float:
        """Clockwise from +Y, which is true north only on the origin's meridian."""
        turn = math.radians(true_heading)
        ahead = pymap3d.enu2uvw(math.sin(turn), math.cos(turn), 0, place.latitude, place.longitude)
        east, north, _ = pymap3d.uvw2enu(*ahead, self.latitude, self.longitude)
        return math.degrees(math.atan2(east, north)) % 360

    def stretches(self, chains: Sequence[Chain]) -> list[list[Places]]:
        """For each chain, the polyline from each knot to the next."""
        knots = [knot for chain in chains for knot in chain.knots]
        points = self.points([knot.place for knot in knots])
        handles = self.points([knot.control for knot in knots]) - points
        is_curved, first, found = np.count_nonzero(handles, axis=1).tolist(), 0, []
        for chain in chains:
            order = [*range(first, first + len(chain.knots))] + [first] * chain.is_closed
            first += len(chain.knots)
            found.append(
                [
                    _bezier(points[a], handles[a], handles[b], points[b])
                    if (is_curved[a] or is_curved[b]) and knots[a].place[:2] != knots[b].place[:2]
                    else points[[a, b]]
                    for a, b in pairwise(order)
                ]
            )
        return found


def _bezier(start: Places, leaving: Places, onward: Places, end: Places) -> Places:
    """A knot's handle leads onward, and its mirror image leads in. One handle makes a parabola."""
    handles = [at + handle for at, handle in ((start, leaving), (end, -onward)) if handle.any()]
    return _weights(len(handles) + 1) @ np.array([start, *handles, end])


@cache
def _weights(degree: int) -> Places:
    share, powers = np.linspace(0, 1, _STEPS + 1)[:, None], np.arange(degree + 1)
    ways = np.array([math.comb(degree, power) for power in powers])
    return ways * share**powers * (1 - share) ** (degree - powers)
