"""Embree works in float32, whose step is 8 mm at 100 km. Two things make it exact here.

Space is cut into cells, each an Embree scene around an origin of its own, and each built only when
a ray first enters it. And every hit that Embree finds is checked in float64.
"""

from dataclasses import dataclass
from threading import Lock
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import ArrayLike, NDArray

from ..shading.arrays import Indices, Points
from . import cells, embree, segments

_MOST_TRIANGLES = 1 << 19  # in a cell; more would build much that no ray comes near
_SMALLEST_RADIUS, _LARGEST_RADIUS = 16.0, 2048.0  # meters, of a cell
_RADIUS_PER_TRIANGLE_SIZE = 4096
_MOST_CELLS_ACROSS = 1024  # of the largest kind
_ROUNDING = 2.0**-22  # what float32 can get wrong, as a share of a cell's radius
_PADDING = 64  # roundings by which cells overlap
_NO_NUDGES = np.empty((0, 3), np.float32)


class Hits(NamedTuple):
    fractions: NDArray[np.float64]
    """How far along each segment the hit lies, from 0 to 1. Infinite where there is none."""
    triangles: Indices
    """The index of the triangle that was hit, or -1."""


@dataclass(eq=False)
class _Cell:
    box: Points
    """The lowest and the highest corner."""
    members: Indices
    smallest_triangle: float
    content: "list[_Cell] | _Built | None" = None

    def __post_init__(self) -> None:
        self.center = (self.box[0] + self.box[1]) / 2
        self.radius = float((self.box[1] - self.box[0]).max()) / 2
        self.rounding = self.radius * _ROUNDING


class _Built(NamedTuple):
    scene: embree.Scene
    triangles: Indices
    """The triangle that each of the scene's primitives is, or is a piece of."""


class Casters:
    """Triangles in world meters that stop rays from both sides. Any thread may query them.

    A surface that a segment only starts or ends on does not stop it. `nudges` says, for a start
    that lies on surfaces, to which side of them it belongs: a vector about 1 long, or zero.

    >>> roof = Casters([(0, 0, 1), (4, 0, 1), (0, 4, 1)], [(0, 1, 2)])
    >>> roof.blocked([(1, 1, 0), (3, 3, 0)], (1, 1, 4)).tolist()
    [True, False]
    >>> roof.first_hits((1, 1, 0), (1, 1, 4)).fractions.tolist()
    [0.25]
    """

    def __init__(self, vertices: ArrayLike, triangles: ArrayLike) -> None:
        self.vertices: Points = np.require(vertices, np.float64, ["C", "W"]).reshape(-1, 3)
        self.triangles: Indices = np.require(triangles, np.int32, ["C", "W"]).reshape(-1, 3)
        self._lock = Lock()
        self._renumbered = np.full(len(self.vertices), -1, np.int32)
        everywhere = np.array([[-np.inf] * 3, [np.inf] * 3])
        self._root = self._cell(everywhere, np.arange(len(self.triangles), dtype=np.int32))

    def blocked(
        self, starts: ArrayLike, ends: ArrayLike, nudges: ArrayLike | None = None
    ) -> NDArray[np.bool_]:
        """Whether each segment meets a triangle. One start or one end may serve all segments."""
        return self._cast(starts, ends, nudges, any_hit=True).triangles >= 0

    def first_hits(
        self, starts: ArrayLike, ends: ArrayLike, nudges: ArrayLike | None = None
    ) -> Hits:
        """The hit nearest to the start of each segment."""
        return self._cast(starts, ends, nudges, any_hit=False)

    def normals(self, triangles: Indices) -> Points:
        """The unit normals of some triangles, on the side from which they run counterclockwise."""
        a, b, c = self.vertices[np.moveaxis(self.triangles[triangles], -1, 0)]
        normals = np.cross(b - a, c - a)
        return np.asarray(normals / np.linalg.norm(normals, axis=-1, keepdims=True))

    def weights(self, triangles: Indices, points: Points) -> Points:
        """For a point on each triangle, the share that each of its three corners has in it."""
        a, b, c = self.vertices[self.triangles[triangles].T] - points
        areas = np.cross([b, c, a], [c, a, b])
        shares = (areas * areas.sum(axis=0)).sum(axis=-1)
        return np.asarray((shares / shares.sum(axis=0)).T)

    def _cast(
        self, starts: ArrayLike, ends: ArrayLike, nudges: ArrayLike | None, any_hit: bool
    ) -> Hits:
        shape = np.broadcast_shapes(np.shape(starts), np.shape(ends))
        rays = (
            _rows(starts, shape, np.float64),
            _rows(ends, shape, np.float64),
            _NO_NUDGES if nudges is None else _rows(nudges, shape, np.float32),
        )
        count = len(rays[0])
        hits = Hits(np.full(count, np.inf), np.full(count, -1, np.int32))
        pending = [(self._root, np.arange(count, dtype=np.int32))] if self._root else []
        while pending:
            cell, chosen = pending.pop()
            padding = _PADDING * cell.rounding
            chosen, spans = segments.crossing(
                cell.box, padding, *rays[:2], chosen, hits.fractions, any_hit
            )
            if not len(chosen):
                continue
            content = self._open(cell)
            if isinstance(content, _Built):
                scene = content.scene.handle, cell.center, cell.rounding, content.triangles
                segments.trace(*scene, self.vertices, self.triangles, *rays, chosen, spans, *hits)
            else:
                pending += [(half, chosen) for half in content]
        return hits

    def _cell(self, region: Points, candidates: Indices) -> _Cell | None:
        members, box, smallest = cells.within(self.vertices, self.triangles, candidates, region)
        return _Cell(box, members, smallest) if len(members) and (box[1] > box[0]).any() else None

    def _open(self, cell: _Cell) -> list[_Cell] | _Built:
        if cell.content is None:
            with self._lock:
                if cell.content is None:
                    cell.content = self._halves(cell) or self._build(cell)
                    cell.members = cell.members[:0].copy()
        return cell.content

    def _halves(self, cell: _Cell) -> list[_Cell]:
        """Nothing, if the cell is good as it is. A triangle on the cut goes into both halves."""
        assert self._root is not None
        largest = max(_LARGEST_RADIUS, self._root.radius / _MOST_CELLS_ACROSS)
        wanted = max(_SMALLEST_RADIUS, _RADIUS_PER_TRIANGLE_SIZE * cell.smallest_triangle)
        is_precise = cell.radius <= min(largest, wanted)
        if is_precise and len(cell.members) <= _MOST_TRIANGLES:
            return []
        axis = np.argmax(cell.box[1] - cell.box[0])
        lower, upper = cell.box.copy(), cell.box.copy()
        lower[1, axis] = upper[0, axis] = cell.center[axis]
        halves = [half for box in (lower, upper) if (half := self._cell(box, cell.members))]
        mostly_cut = sum(len(half.members) for half in halves) > 1.3 * len(cell.members)
        return [] if is_precise and mostly_cut else halves

    def _build(self, cell: _Cell) -> _Built:
        vertices, primitives, triangles = cells.local_mesh(
            self.vertices,
            self.triangles,
            cell.members,
            cell.center,
            1.25 * cell.radius,
            self._renumbered,
        )
        return _Built(embree.Scene(vertices, primitives), triangles)


def _rows(vectors: ArrayLike, shape: tuple[int, ...], dtype: type) -> NDArray[Any]:
    spread = vectors if np.shape(vectors) == shape else np.broadcast_to(vectors, shape)
    return np.require(spread, dtype, ["C", "W"]).reshape(-1, 3)
