"""Line drawings. A wire is an array of segments, of shape (n, 2, 3)."""

import numpy as np
from numpy.typing import ArrayLike, NDArray

Vectors = NDArray[np.float64]
Wire = NDArray[np.float64]

ACROSS, UP, FORWARD = np.eye(3)
AXES = np.concatenate([np.eye(3), -np.eye(3)])
NOTHING: Wire = np.empty((0, 2, 3))


def joined(*wires: Wire) -> Wire:
    return np.concatenate([NOTHING, *wires])


def polyline(points: Vectors) -> Wire:
    return np.stack([points[:-1], points[1:]], axis=1)


def rays(ends: ArrayLike, start: float = 0.0) -> Wire:
    """Lines from the origin, or from a share of the way, to each end."""
    tips = np.reshape(ends, (-1, 3)).astype(np.float64)
    return np.stack([tips * start, tips], axis=1)


def swung(start: Vectors, toward: Vectors, degrees: ArrayLike) -> Vectors:
    """`start` turned toward a vector that is perpendicular to it."""
    angles = np.radians(degrees)[..., None]
    return np.asarray(np.cos(angles) * start + np.sin(angles) * toward)


def direction_at(bearings: ArrayLike, elevations: ArrayLike) -> Vectors:
    return swung(swung(FORWARD, ACROSS, bearings), UP, elevations)


def dashed(wire: Wire, pieces: int) -> Wire:
    """Every other piece of each segment."""
    return joined(*(polyline(np.linspace(a, b, pieces + 1))[::2] for a, b in wire))


def fan(edge: Wire) -> Vectors:
    """The triangles between a wire and the origin."""
    return np.concatenate([np.zeros_like(edge[:, :1]), edge], axis=1)


def arc(middle: Vectors, toward: Vectors, half_angle: float = 180, steps: int = 96) -> Wire:
    """A part of a circle, or by default all of it."""
    return polyline(swung(middle, toward, np.linspace(-half_angle, half_angle, steps + 1)))


def sphere(steps: int = 96) -> Wire:
    pairs = (FORWARD, ACROSS), (FORWARD, UP), (ACROSS, UP)
    return joined(*(arc(*pair, steps=steps) for pair in pairs))


def prism(section: Wire, uprights: Vectors) -> Wire:
    """A level section at heights of -1 and 1, joined at some of its points."""
    return joined(section - UP, section + UP, np.stack([uprights - UP, uprights + UP], axis=1))


def box() -> Wire:
    corners = np.array([(1, 0, 1), (1, 0, -1), (-1, 0, -1), (-1, 0, 1), (1, 0, 1)], np.float64)
    return prism(polyline(corners), corners[:4])


def cylinder(steps: int = 96) -> Wire:
    return prism(arc(FORWARD, ACROSS, steps=steps), swung(FORWARD, ACROSS, [0, 90, 180, 270]))


def arrow() -> Wire:
    barbs = 0.05 * swung(ACROSS, UP, [0, 90, 180, 270]) - 0.15 * FORWARD
    return joined(rays(FORWARD), rays(barbs) + FORWARD)


def star() -> Wire:
    """Rays to the sides and corners of a cube."""
    corners = box()[-4:].reshape(-1, 3) / np.sqrt(3)
    return rays(np.concatenate([AXES, corners]), start=0.6)
