"""The light that arrives along rays: from surfaces, through haze, or from the night sky."""

import numpy as np
from numpy.typing import NDArray

from ..observing.atmosphere import transmission
from ..rays import Casters
from ..shading import Rig, Shading, Surfaces
from .camera import Reals
from .options import ViewOptions
from .stage import Floats, Indices, Stage

_ZENITH = np.array([0.0008, 0.0016, 0.0060], np.float32)
_SKY = np.array([0.0030, 0.0070, 0.0210], np.float32)
_HORIZON = np.array([0.0130, 0.0200, 0.0420], np.float32)
_SKY_LIGHT = np.array([0.0080, 0.0120, 0.0220], np.float32)
_SKYLINE = 2000.0  # meters; haze is darker than the sky as long as one sees about this far
_GROUND = 0.25  # its color, where the stage is empty
_FARTHEST = 1e7  # meters


class Scenery:
    """A stage made ready for rays. An empty one gets level ground, which hides nothing."""

    def __init__(self, stage: Stage) -> None:
        self.stage = stage
        self.is_baked = np.array([body.is_baked for body in stage.bodies], np.bool_)
        if bodies := stage.bodies:
            starts = np.cumsum([0] + [len(body.vertices) for body in bodies]).tolist()
            self._casters = Casters(
                np.concatenate([body.vertices for body in bodies]),
                np.concatenate([b.triangles + i for b, i in zip(bodies, starts, strict=False)]),
            )
            self._firsts = np.cumsum([0] + [len(body.triangles) for body in bodies])
            self._corners = np.concatenate([body.corners for body in bodies])
            self._finishes = np.concatenate([body.finishes for body in bodies])

    @property
    def needs_lights(self) -> bool:
        """Whether it looks different under other lights."""
        return not (self.stage.bodies and self.is_baked.all())

    def blocked(self, starts: Reals, ends: Reals) -> NDArray[np.bool_]:
        if not self.stage.bodies:
            return np.zeros(len(starts), np.bool_)
        return self._casters.blocked(starts, ends)

    def light(self, origins: Reals, directions: Reals, rig: Rig, options: ViewOptions) -> Floats:
        """Linear RGB for each ray."""
        meet = self._bodies if self.stage.bodies else _ground
        rays, distances, colors = meet(origins, directions, rig, options)
        rises = directions[:, 2].astype(np.float32)
        light = _sky(rises) * options.sky
        is_hazy = rises < 0
        is_hazy[rays] = True
        light[is_hazy] *= 1 - 0.7 * transmission(_SKYLINE, options.visibility)
        clear = transmission(distances, options.visibility).astype(np.float32)[:, None]
        light[rays] = colors * clear + light[rays] * (1 - clear)
        return light

    def _bodies(
        self, origins: Reals, directions: Reals, rig: Rig, options: ViewOptions
    ) -> tuple[NDArray[np.intp], Reals, Floats]:
        hits = self._casters.first_hits(origins, origins + _FARTHEST * directions)
        rays = np.flatnonzero(hits.triangles >= 0)
        rays = rays[np.argsort(hits.triangles[rays], kind="stable")]  # and so body by body
        triangles, distances = hits.triangles[rays], hits.fractions[rays] * _FARTHEST
        points = origins[rays] + directions[rays] * distances[:, None]
        weights = self._casters.weights(triangles, points).astype(np.float32)
        light = np.einsum("ij,ijk->ik", weights, self._corners[triangles])
        owners = np.searchsorted(self._firsts, triangles, "right") - 1

        if len(live := np.flatnonzero(~self.is_baked[owners])):
            spans = [(self.stage.bodies[owner].name, span) for owner, span in _runs(owners[live])]
            surfaces = Surfaces(points[live], light[live], spans, self.stage.parents)
            light[live] = Shading(rig, surfaces).run()[0, :, :3]
        finishes = self._finishes[triangles]
        colors = np.array([finish.color for finish in self.stage.finishes], np.float32)[finishes]
        self._apply_textures(colors, owners, triangles, finishes, weights)
        emissions = np.array([finish.emission for finish in self.stage.finishes], np.float32)
        return rays, distances, colors * _exposed(light, options) + emissions[finishes]

    def _apply_textures(
        self,
        colors: Floats,
        owners: NDArray[np.intp],
        triangles: Indices,
        finishes: Indices,
        weights: Floats,
    ) -> None:
        for owner, span in _runs(owners):
            if (uvs := self.stage.bodies[owner].uvs) is None:
                continue
            for number in np.unique(finishes[span.start : span.stop]):
                if (texture := self.stage.finishes[number].texture) is not None:
                    rows = span.start + np.flatnonzero(finishes[span.start : span.stop] == number)
                    corners = uvs[triangles[rows] - self._firsts[owner]]
                    u, v = np.nan_to_num(np.einsum("ij,ijk->ki", weights[rows], corners) % 1)
                    height, width, _ = texture.shape
                    texels = (v * height).astype(int) % height, (u * width).astype(int) % width
                    colors[rows] *= texture[texels]


def _ground(
    origins: Reals, directions: Reals, rig: Rig, options: ViewOptions
) -> tuple[NDArray[np.intp], Reals, Floats]:
    """The plane z = 0, for lights that come without a scene."""
    heights, drops = origins[:, 2], -directions[:, 2]
    rays = np.flatnonzero((heights > 0) & (heights < drops * _FARTHEST))
    distances = heights[rays] / drops[rays]
    points = origins[rays] + directions[rays] * distances[:, None]
    normals = np.tile(np.array([0, 0, 1], np.float32), (len(rays), 1))
    light = Shading(rig, Surfaces(points, normals)).run()[0, :, :3]
    return rays, distances, _GROUND * _exposed(light, options)


def _exposed(light: Floats, options: ViewOptions) -> Floats:
    return np.asarray(np.maximum(light, 0) * 2**options.exposure + _SKY_LIGHT * options.sky)


def _sky(rises: Floats) -> Floats:
    """By the sine of the elevation. Under the horizon it is as at the horizon."""
    above = np.maximum(rises, 0)[:, None]
    middle, low = np.exp(-4 * above), np.exp(-22 * above)
    return np.asarray(_ZENITH + (_SKY - _ZENITH) * middle + (_HORIZON - _SKY) * low)


def _runs(ordered: NDArray[np.intp]) -> list[tuple[int, range]]:
    """Each value of a sorted array, with the rows that hold it."""
    starts = np.flatnonzero(np.diff(ordered, prepend=-1)).tolist()
    stops = [*starts[1:], len(ordered)]
    return [(ordered[a], range(a, b)) for a, b in zip(starts, stops, strict=False)]
