"""What stands between the lamps of a rig and the points of a bake."""

from collections.abc import Mapping

import numpy as np
from numpy.typing import NDArray

from ..lights.fields import LARGEST
from ..rays import Casters
from ..shading import Rig
from ..shading.arrays import Floats, Indices, Points
from .housings import find_housings
from .lookouts import Lookouts

_BEYOND_ALL = 4 * LARGEST
_LEAN = 4e-7  # keeps a ray that runs along a wall, up to float32 rounding, on its own side


class Shadows:
    """The triangles of a scene, with the lamps' housings set apart.

    `housing_radii` holds, for each lamp, the size up to which something around it is its housing.
    `bodies` gives, for a lamp that a mesh carries, the triangles of that mesh.
    """

    def __init__(
        self,
        everything: Casters,
        rig: Rig,
        housing_radii: Points,
        bodies: Mapping[int, slice],
    ) -> None:
        self._locations = np.ascontiguousarray(rig.lamps["location"])
        self._is_parallel = rig.tables.lights["is_parallel"][rig.lamps["light"]]
        self._toward = -rig.lamps["forward"].astype(np.float64)

        vertices, triangles = everything.vertices, everything.triangles
        radii = np.where(self._is_parallel | ~rig.lamps["on"], 0, housing_radii)
        is_housing, self._housing_reaches = find_housings(
            vertices, triangles, self._locations, radii
        )
        for lamp, body in bodies.items():
            if not self._is_parallel[lamp]:
                is_housing[body] = True
                offsets = vertices[triangles[body]] - self._locations[lamp]
                reach = 1.01 * np.linalg.norm(offsets, axis=-1).max()
                self._housing_reaches[lamp] = max(self._housing_reaches[lamp], reach)
        self.casters, self._housings = everything, None
        if is_housing.any():
            self.casters = Casters(vertices, triangles[~is_housing])
            self._housings = Casters(vertices, triangles[is_housing])

    def visibility(self, lookouts: Lookouts, points: Indices, lamps: Indices) -> Floats:
        """For rays from points to lamps, both by index, the share that arrives."""

        def is_blocked(
            rays: NDArray[np.intp] | slice, starts: Points, nudges: Floats
        ) -> NDArray[np.bool_]:
            return self.hide(lamps[rays], starts, nudges)

        return lookouts.shares(self.casters, points, is_blocked)

    def hide(self, lamps: Indices, starts: Points, nudges: Floats) -> NDArray[np.bool_]:
        """Whether each lamp is hidden from the matching place."""
        ends = self._locations.take(lamps, 0)
        if len(suns := np.flatnonzero(self._is_parallel[lamps])):
            toward = self._toward[lamps[suns]] + _LEAN * nudges[suns]
            ends[suns] = starts[suns] + _BEYOND_ALL * toward
        return self.blocked(starts, ends, nudges, self._housing_reaches[lamps])

    def blocked(
        self, starts: Points, ends: Points, nudges: Floats, housing_reaches: Points | float = 0.0
    ) -> NDArray[np.bool_]:
        """Housings cast shadows too, except within their reach of the segment's end."""
        blocked = self.casters.blocked(starts, ends, nudges)
        if self._housings is not None:
            steps = ends - starts
            lengths = np.sqrt(np.einsum("ij,ij->i", steps, steps))
            shares = np.maximum(lengths - housing_reaches, 0) / np.maximum(lengths, 1e-30)
            steps *= shares[:, None]
            blocked |= self._housings.blocked(starts, starts + steps, nudges)
        return blocked
