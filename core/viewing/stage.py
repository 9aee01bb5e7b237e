"""The surfaces of a picture, as flat arrays of triangles."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from ..lights.colors import BLACK, WHITE
from ..lights.fields import Triple

Floats = NDArray[np.float32]
Indices = NDArray[np.int32]


class Finish(NamedTuple):
    """What a picture shows of a material. Colors are linear."""

    color: Triple = WHITE
    emission: Triple = BLACK
    texture: Floats | None = None
    """Rows of RGB from the bottom up, which multiply the color."""


@dataclass(eq=False)
class Body:
    """A placed mesh, in world meters."""

    name: str
    vertices: NDArray[np.float64]
    triangles: Indices
    corners: Floats
    """For each corner of each triangle: its baked light, or else its normal."""
    is_baked: bool
    finishes: Indices
    """For each triangle, an index into the stage's finishes."""
    uvs: Floats | None = None
    """For each corner of each triangle."""


@dataclass(eq=False)
class Stage:
    bodies: Sequence[Body] = ()
    finishes: Sequence[Finish] = ()
    parents: Mapping[str, str] = field(default_factory=dict)
    """The hierarchy, for lights with a scope."""

    def __eq__(self, other: object) -> bool:
        return (
            isinstance(other, Stage)
            and self.parents == other.parents
            and len(self._parts()) == len(other._parts())
            and all(map(np.array_equal, self._parts(), other._parts()))  # type: ignore[arg-type]
        )

    def _parts(self) -> list[object]:
        bodies = [part for body in self.bodies for part in vars(body).values()]
        return bodies + [part for finish in self.finishes for part in finish]
