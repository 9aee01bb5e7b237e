"""Lobes and distances, measured from the lights' own equations. Importing this loads numba."""

from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from ..lights import Light, LightPoint
from ..lights.colors import WHITE
from ..shading import Rig
from .beams import Beam
from .shape import Shape
from .wires import ACROSS, FORWARD, UP, Vectors, polyline, swung

FADED_TO = (0.5, 0.1)

_NUDGE = 0.01  # a corner is sampled this far toward its triangle's middle, so on its side of a cut
_BORROWED = 0.02  # a dark corner has no color of its own, and takes that of its neighbors


class Painted(NamedTuple):
    """Segments or triangles, with a linear color at each corner."""

    corners: Vectors
    colors: Vectors


class LobeSurface(NamedTuple):
    """The distance from the origin is the intensity, as a share of the greatest."""

    inside: Painted
    outside: Painted
    sections: Painted
    """The horizontal and the vertical curve."""


def lobe_surface(shape: Shape) -> LobeSurface:
    beam = shape.beam
    assert beam is not None
    directions, is_inside = beam.grid()
    triangles, in_beam = _triangles(directions), _triangles(is_inside).any(axis=1)
    parts = [triangles[in_beam], triangles[~in_beam]]
    normals = [np.cross(plane.middle, ACROSS) for plane in shape.planes()]
    for normal in normals + [FORWARD] * shape.hides_back:
        parts = [_cut(part, normal) for part in parts]
    rig = _rig(shape.light)
    sampled = [_sampled(rig, part) for part in (*parts, _sections(beam))]
    peak = max(np.linalg.norm(part.corners, axis=-1).max(initial=1e-30) for part in sampled)
    return LobeSurface(*(Painted(part.corners / peak, part.colors) for part in sampled))


def fading_distances(shape: Shape) -> dict[float, float]:
    """How far along its axis a light has fallen to each share of `FADED_TO`, where it does.

    The shares are of the value at the light, but of no more than the light's intensity:
    an inverse square has no useful value there.
    """
    light = shape.light
    rig = Rig(_whitened(light))
    full = light.primary.intensity_level if isinstance(light, LightPoint) else 1.0

    def along(distances: Vectors) -> NDArray[np.float32]:
        return rig.pattern(0, distances[:, None] * FORWARD)[:, 0]

    coarse = np.append(0, np.geomspace(1e-6, 1 - 1e-5, 255)) * shape.fading_length
    values, found = along(coarse), {}
    for share in FADED_TO:
        level = share * min(values[0], full)
        if after := int(np.argmax(values < level)):
            fine = np.linspace(coarse[after - 1], coarse[after], 1024)
            found[share] = float(fine[np.argmax(along(fine) < level)])
    return found


def _whitened(light: Any) -> Light:
    """A light whose every channel is its intensity."""
    if not isinstance(light, LightPoint):
        return light.replace(diffuse_color=WHITE, intensity=1)
    colors = {name: getattr(light, name) for name in ("primary", "secondary")}
    white = {name: color.replace(color=WHITE) for name, color in colors.items() if color}
    return light.replace(light_extinguishing_range=0, **white)


def _rig(light: Any) -> Rig:
    """The light in its colors and in white, both reaching past the unit sphere."""
    if isinstance(light, LightPoint):
        light = light.replace(light_extinguishing_range=0)
    else:
        light = light.replace(radius=2, intensity=1)
    return Rig([light, _whitened(light)])


def _sampled(rig: Rig, corners: Vectors) -> Painted:
    directions = _unit(corners)
    probes = _unit(directions + _NUDGE * (directions.mean(axis=1, keepdims=True) - directions))
    seen, intensity = rig.pattern(0, probes), rig.pattern(1, probes)[..., :1]
    lit = intensity.any(axis=(1, 2))
    directions, seen, intensity = directions[lit], seen[lit], intensity[lit]
    color, weight = (v + _BORROWED * v.sum(axis=1, keepdims=True) for v in (seen, intensity))
    return Painted(directions * intensity, color / weight)


def _sections(beam: Beam) -> Vectors:
    curves = []
    for side, half_angle in ((ACROSS, beam.horizontal), (UP, beam.vertical)):
        in_beam = half_angle * np.append(np.linspace(-0.999, 0.999, 129), [-1.001, 1.001])
        angles = np.union1d(np.clip(in_beam, -180, 180), np.linspace(-180, 180, 181))
        curves.append(polyline(swung(FORWARD, side, angles)))
    return np.concatenate(curves)


def _triangles(grid: NDArray[Any]) -> NDArray[Any]:
    a, b, c, d = grid[:-1, :-1], grid[:-1, 1:], grid[1:, 1:], grid[1:, :-1]
    return np.stack([a, b, c, a, c, d], axis=2).reshape(-1, 3, *grid.shape[2:])


def _cut(triangles: Vectors, normal: Vectors) -> Vectors:
    """The same surface, with no triangle on both sides of a plane through the origin."""
    heights = triangles @ normal  # once only: a corner on the plane may round either way
    above = heights > 0
    crossing = above.any(axis=1) & ~above.all(axis=1)
    above = above[crossing]
    alone = np.argmax(above == (above.sum(axis=1, keepdims=True) == 1), axis=1)
    order = np.flatnonzero(crossing), (alone + np.arange(3)[:, None]) % 3
    (a, b, c), (at_a, at_b, at_c) = triangles[order], heights[order][..., None]
    ab, ac = a + (b - a) * (at_a / (at_a - at_b)), a + (c - a) * (at_a / (at_a - at_c))
    pieces = np.stack([a, ab, ac, ab, b, c, ab, c, ac], axis=1).reshape(-1, 3, 3)
    return np.concatenate([triangles[~crossing], pieces])


def _unit(vectors: Vectors) -> Vectors:
    return np.asarray(vectors / np.sqrt(np.einsum("...i,...i", vectors, vectors))[..., None])
