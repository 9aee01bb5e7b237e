"""One selected light, drawn in full."""

from collections.abc import Iterator
from functools import lru_cache
from typing import NamedTuple

import numpy as np
from mathutils import Matrix, Vector

from ...core.lights import Light
from ...core.lights.colors import BLACK, WHITE
from ...core.shapes.classes import shape_of
from ...core.shapes.poses import Lamps, unplaced
from ...core.shapes.shape import Shape
from ...core.shapes.wires import ACROSS, FORWARD, UP, Wire, arc, dashed, fan, joined, rays
from ..ui import graphics
from .paint import Drawing, View, draw_at, ink

AIM_DISTANCE = 1.45
"""Where the axis ends, in lobe sizes."""


class Parts(NamedTuple):
    in_lobe_sizes: list[Drawing]
    in_meters: list[Drawing]
    circles: list[tuple[str, float, Drawing]]
    """A caption, a radius in meters and a unit circle that faces the eye."""
    captions: list[tuple[str, Vector]]
    """At places in the light's frame, in meters."""


class Figure:
    """A string is drawn in full at its first lamp."""

    def __init__(self, light: Light, unit: float) -> None:
        self.light, self.unit = light, unit
        self.shape = shape_of(unplaced(light))
        self.handles = list(self.shape.handles())
        if (string := light.string) is not None:
            columns = {name: getattr(string, name) for name in string.FIELDS}
            first = {name: values[:1] for name, values in columns.items() if values is not None}
            light = light.replace_unchecked({"string": string.replace_unchecked(first)})
        self._lamps = Lamps([light])
        self._time: float | None = np.nan

    def pose(self, time: float | None) -> None:
        """With a time of None, the kernels are not ready: no lobe is sampled, and nothing moves."""
        if time == self._time:
            return
        poses = self._lamps.at(time)
        self._time, self.is_on = time, bool(poses.on[0])
        self.frame = poses.frames(0)
        self.location = Vector(poses.locations[0] / self.unit)
        self.matrix = Matrix.Translation(self.location) @ Matrix(self.frame.T / self.unit).to_4x4()
        """From the light's frame, in meters, to the scene."""
        self.parts = _parts(self.shape.light, self.is_on, time is not None)

    def lobe_size(self, view: View, pixels: float) -> float:
        """In meters."""
        return min(view.length(pixels, self.location) * self.unit, self.shape.longest_lobe)

    def draw(self, view: View, lobe_pixels: float) -> None:
        with graphics.state(depth_test="LESS_EQUAL"):
            draw_at(self.matrix, self.parts.in_meters, view)
            for _, radius, circle in self.parts.circles:
                draw_at(view.facing(self.location, radius / self.unit), [circle], view)
        with graphics.state():  # the ground would cut a runway light's lobe in half
            scale = Matrix.Scale(self.lobe_size(view, lobe_pixels), 4)
            draw_at(self.matrix @ scale, self.parts.in_lobe_sizes, view)

    def captions(self, view: View) -> Iterator[tuple[str, Vector]]:
        if not self.light.active_light_value:
            yield "Off", self.location
        for text, place in self.parts.captions:
            yield text, self.matrix @ place
        for text, radius, _ in self.parts.circles:
            yield text, view.facing(self.location, radius / self.unit) @ Vector((0.6, 0.8, 0))


@lru_cache(maxsize=64)
def _parts(light: Light, is_on: bool, can_sample: bool) -> Parts:
    """Cached by the light's settings, so that moving it rebuilds nothing."""
    shape = shape_of(light)
    color = shape.color if is_on else BLACK

    def lines(wire: Wire, alpha: float, width: float = 1) -> Drawing:
        return Drawing("LINES", wire, ink(color, alpha), width)

    axis = dashed(rays(FORWARD * AIM_DISTANCE), 21) if shape.can_aim else joined()
    parts = Parts(
        [lines(joined(shape.guides(), axis), 0.55), *_planes(shape, is_on), *_hidden_back(shape)],
        [lines(shape.bounds(), 0.8, 1.3), lines(shape.details(), 0.45)],
        [(text, r, lines(arc(ACROSS, UP), 0.8, 1.3)) for text, r in shape.spheres().items()],
        [],
    )
    if not can_sample:
        return parts
    from ...core.shapes.sampling import fading_distances

    if shape.beam is not None:
        parts.in_lobe_sizes[:0] = _lobe(shape, is_on)
    for share, distance in fading_distances(shape).items() if shape.fading_length else ():
        text, alpha = f"{share:.0%}", 0.45 + 0.6 * share
        if (ring := shape.ring(distance)) is None:
            parts.circles.append((text, distance, lines(arc(ACROSS, UP)[::2], alpha)))
        else:
            parts.in_meters.append(lines(ring[::2] if len(ring) > 48 else dashed(ring, 15), alpha))
            parts.captions.append((text, Vector(ring[0, 0])))
    return parts


def _lobe(shape: Shape, is_on: bool) -> list[Drawing]:
    from ...core.shapes.sampling import lobe_surface

    inside, outside, sections = lobe_surface(shape)
    assert shape.beam is not None
    # A wide lobe covers much of the scene, so it is fainter.
    alpha = np.interp(min(shape.beam.horizontal, shape.beam.vertical), (15, 90), (0.16, 0.05))
    if shape.fading_length:  # and a source's must not hide the light that it casts
        alpha /= 3
    return [
        Drawing("TRIS", outside.corners, ink(outside.colors * is_on, 0.035)),
        Drawing("TRIS", inside.corners, ink(inside.colors * is_on, alpha)),
        Drawing("LINES", sections.corners, ink(sections.colors * is_on, 0.9), 1.3),
    ]


def _planes(shape: Shape, is_on: bool) -> Iterator[Drawing]:
    color = WHITE if is_on else BLACK
    for plane in shape.planes():
        edge = shape.plane_sector(plane)
        yield Drawing("TRIS", fan(edge), ink(color, 0.03))
        yield Drawing("LINES", joined(edge, rays([edge[0, 0], edge[-1, 1]])), ink(color, 0.7))


def _hidden_back(shape: Shape) -> Iterator[Drawing]:
    """A dark shield, with a dashed dome on the side from which nothing is seen."""
    if shape.hides_back:
        shield = arc(ACROSS, UP, steps=48) * 0.4
        dome = joined(*(arc(-FORWARD, side, 90, 23)[::2] for side in (ACROSS, UP))) * 0.4
        yield Drawing("TRIS", fan(shield), (0, 0, 0, 0.45))
        yield Drawing("LINES", joined(shield, dome), (0.65, 0.65, 0.65, 0.8))
