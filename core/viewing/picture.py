"""A picture of lights over their scene. It needs neither Blender nor a graphics card."""

from functools import partial

import numpy as np
from numpy.lib.recfunctions import repack_fields

from ..lights import Lights
from ..shading import Rig
from ..threads import in_parallel
from .camera import Camera, Reals
from .edges import edges
from .film import ROWS_AT_A_TIME, Pixels, develop
from .glare import Glare, glare
from .options import ViewOptions
from .scenery import Scenery
from .stage import Floats, Indices, Stage

_RAYS_PER_TASK = 1 << 16
_EDGE = 0.012  # between the square roots of neighboring pixels: about three steps in sRGB
# No two share a row or a column of the pixel, so that nearly level edges get every shade.
_EDGE_SAMPLES = (np.column_stack([np.arange(8), np.arange(8) * 3 % 8]) + 0.5) / 8


def picture(
    lights: Lights | Rig,
    camera: Camera,
    stage: Stage | None = None,
    options: ViewOptions | None = None,
) -> Pixels:
    """What the camera sees, as rows of sRGB bytes from the top down."""
    return Painter().paint(Rig.of(lights), camera, stage or Stage(), options or ViewOptions())


class Painter:
    """Paints frame after frame, and traces surfaces again only when they may have changed."""

    def __init__(self) -> None:
        self.lamps_seen = 0
        """In the last frame."""
        self._scenery = Scenery(Stage())
        self._traced_for: object = None
        self._surfaces = np.empty((0, 0, 3), np.float32)

    def paint(self, rig: Rig, camera: Camera, stage: Stage, options: ViewOptions) -> Pixels:
        if stage != self._scenery.stage:
            self._scenery, self._traced_for = Scenery(stage), None
        conditions = (camera, options, self._scenery.needs_lights and _lighting(rig))
        if conditions != self._traced_for:
            self._surfaces, self._traced_for = self._trace(rig, camera, options), conditions
        spots = self._unhidden(glare(rig, camera, options), rig, camera)
        self.lamps_seen = len(spots.lamps)
        return develop(self._surfaces, spots)

    def _unhidden(self, spots: Glare, rig: Rig, camera: Camera) -> Glare:
        origins, directions = camera.rays(spots.x, spots.y)
        slack = np.minimum(spots.slack, spots.depths - camera.near)
        ends = rig.lamps["location"][spots.lamps] - directions * slack[:, None]
        return spots.only(~self._scenery.blocked(origins, ends))

    def _trace(self, rig: Rig, camera: Camera, options: ViewOptions) -> Floats:
        """One ray for each pixel, and more where a pixel differs from its neighbor."""
        width, height = camera.size
        light = np.empty((height, width, 3), np.float32)

        def sample(offsets: Reals, pixels: Indices) -> None:
            y, x = np.divmod(pixels, width)
            rays = camera.rays((offsets[:, :1] + x).ravel(), (offsets[:, 1:] + y).ravel())
            samples = self._scenery.light(*rays, rig, options)
            light[y, x] = samples.reshape(len(offsets), -1, 3).mean(axis=0)

        def sample_all(offsets: Reals, pixels: Indices) -> None:
            step = _RAYS_PER_TASK // len(offsets)
            tasks = (pixels[first : first + step] for first in range(0, len(pixels), step))
            in_parallel(partial(sample, offsets), tasks)

        sample_all(np.array([(0.5, 0.5)]), np.arange(width * height, dtype=np.int32))
        sample_all(_EDGE_SAMPLES, _on_edges(light))
        return light


def _on_edges(light: Floats) -> Indices:
    found = np.zeros(light.shape[:2], np.bool_)
    for first in range(0, len(light), ROWS_AT_A_TIME):
        rows = slice(first, first + ROWS_AT_A_TIME + 1)  # with the neighbors of the last row
        found[rows] |= edges(np.sqrt(np.minimum(light[rows], 1)), _EDGE)
    return np.flatnonzero(found).astype(np.int32)


def _lighting(rig: Rig) -> object:
    """Equal for two rigs that light surfaces alike."""
    table = rig.tables.lights
    lighting = np.flatnonzero(~table["is_point"] | table["illuminates"]).tolist()
    lamps = rig.lamps[rig.lamps_of(lighting)]
    return [rig.lights[i] for i in lighting], repack_fields(lamps).tobytes()
