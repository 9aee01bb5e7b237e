"""Where the edge of a cone or a pyramid runs on the unit sphere, for any widths up to 360."""

from dataclasses import dataclass

import numpy as np
from numpy.typing import ArrayLike, NDArray

from ..lights import Lobe
from .wires import (
    ACROSS,
    FORWARD,
    NOTHING,
    UP,
    Vectors,
    Wire,
    direction_at,
    joined,
    polyline,
    rays,
    swung,
)

_MARGIN = 3e-3
"""A grid has a line this share inside the edge and one as far outside, which keeps it sharp."""

Grid = tuple[Vectors, NDArray[np.bool_]]
"""Rows and columns of directions that cover the sphere, and which of them are in the beam."""


@dataclass(frozen=True)
class Beam:
    horizontal: float
    vertical: float
    """Half angles, in degrees."""

    @classmethod
    def of(cls, lobe: Lobe) -> "Beam":
        return cls(lobe.horizontal_width / 2, lobe.vertical_width / 2)

    def rim(self, steps: int = 96) -> Wire:
        """The edge, in `steps` segments at most."""
        raise NotImplementedError

    def spokes(self) -> Wire:
        """Lines from the light to its rim."""
        raise NotImplementedError

    def grid(self) -> Grid:
        raise NotImplementedError

    def wire(self, steps: int = 96) -> Wire:
        return joined(self.rim(steps), self.spokes())


class Cone(Beam):
    """An ellipse in angle space."""

    def rim(self, steps: int = 96) -> Wire:
        if min(self.horizontal, self.vertical) >= 180:
            return NOTHING
        turns = np.linspace(0, 360, steps + 1)
        if steps > 48:
            turns = self._turns(steps // 2)
        return polyline(swung(FORWARD, *self._edge(turns)))

    def spokes(self) -> Wire:
        sides, angles = self._edge([0, 90, 180, 270])
        return rays(swung(FORWARD, sides, angles)[angles < 180 - 1e-9])

    def grid(self) -> Grid:
        sides, edge = self._edge(self._turns(40))
        within = np.linspace(0, 1 - _MARGIN, 13)[:, None] * edge
        beyond = np.linspace(np.minimum(edge * (1 + _MARGIN), 180), 180, 15)
        angles = np.concatenate([within, beyond])
        return swung(FORWARD, sides, angles), angles < edge

    def _turns(self, steps: int) -> Vectors:
        """Places that are even along the ellipse, and others that are even around the axis."""
        even = np.linspace(0, 360, steps + 1)
        x, y, _ = swung(ACROSS, UP, even).T
        around = np.degrees(np.arctan2(y / self.vertical, x / self.horizontal)) % 360
        return np.unique(np.concatenate([even, around]).round(6))

    def _edge(self, turns: ArrayLike) -> tuple[Vectors, Vectors]:
        """For places along the ellipse: which way they lie from the axis, and how many degrees."""
        offsets = swung(ACROSS * self.horizontal, UP * self.vertical, turns)
        angles = np.linalg.norm(offsets, axis=-1)
        return offsets / angles[..., None], angles


class Pyramid(Beam):
    """Four flat sides or, when wider than 180 degrees, a band between two elevations."""

    def rim(self, steps: int = 96) -> Wire:
        bearings = np.linspace(-self.horizontal, self.horizontal, steps // 3 + 1)
        tops = self._top(bearings)
        edges = [direction_at(bearings, sign * tops) for sign in (1, -1) if self.vertical < 90]
        if self.horizontal < 180:
            heights = np.linspace(-tops[0], tops[0], steps // 6 + 1)
            edges += [direction_at(bearing, heights) for bearing in bearings[[0, -1]]]
        return joined(*map(polyline, edges))

    def spokes(self) -> Wire:
        bearings = np.array([-self.horizontal, self.horizontal] * 2)
        if self.horizontal >= 180:
            bearings = np.zeros(4)
        return rays(direction_at(bearings, self._top(bearings) * [1, 1, -1, -1]))

    def grid(self) -> Grid:
        bearings = _through_edges(np.array(self.horizontal), 180, 33, 14)
        tops = self._top(np.clip(bearings, -self.horizontal, self.horizontal))
        elevations = _through_edges(tops, 90, 17, 8)
        inside = (np.abs(bearings) < self.horizontal) & (np.abs(elevations) < tops)
        return direction_at(bearings, elevations), inside

    def _top(self, bearings: Vectors) -> Vectors:
        """The elevation of the upper edge."""
        if self.horizontal > 90 or self.vertical >= 90:
            return np.full_like(bearings, min(self.vertical, 90))
        slopes = np.tan(np.radians(self.vertical)) * np.cos(np.radians(bearings))
        return np.asarray(np.degrees(np.arctan(slopes)))


def _through_edges(edge: Vectors, end: float, inner_count: int, outer_count: int) -> Vectors:
    """Angles from -end to end, with one on either side of -edge and of edge."""
    inner = edge * (1 - _MARGIN)
    outer = np.linspace(np.minimum(edge * (1 + _MARGIN), end), end, outer_count)
    return np.concatenate([-outer[::-1], np.linspace(-inner, inner, inner_count), outer])
