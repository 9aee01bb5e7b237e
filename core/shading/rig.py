"""Lights made ready for evaluation."""

import copy
from collections.abc import Mapping, Sequence
from functools import cached_property
from typing import Self

import numpy as np
from numpy.typing import ArrayLike, NDArray

from ..errors import InputError
from ..lights import Light, LightDocument, Lights
from ..lights.copies import Copies
from ..lights.fields import LARGEST, Number
from ..lights.scope import Scopes
from .arrays import Floats, Indices
from .sightlines import toward_offsets, toward_point
from .tables import Table, pack
from .timeline import advance

_TIME = Number("", -LARGEST, unit="seconds")


class Rig:
    """Lights at one moment, packed for the kernels. Keep one to evaluate the same lights often.

    A *lamp* is a single light, or one of the many places of a light string.
    """

    def __init__(
        self,
        lights: Lights | Copies,
        time: float = 0.0,
        variables: Mapping[str, float] | None = None,
    ) -> None:
        if not isinstance(lights, Copies):  # those come resolved, with no variables left
            lights = Copies(LightDocument.of(lights).with_variables(variables or {}).resolved())
        self.copies = lights
        self._scopes: tuple[Mapping[str, str], Scopes] | None = None
        self.tables = pack(lights)
        self.lamps: Table = self._lamps_at(time)
        """A row for each lamp, with its `location`, `forward`, `up`, `light` index and `on`."""

    @classmethod
    def of(cls, lights: "Lights | Rig") -> "Rig":
        return lights if isinstance(lights, Rig) else cls(lights)

    def at(self, time: float) -> Self:
        """The same lights at another time."""
        rig = copy.copy(self)
        rig.lamps = self._lamps_at(time)
        return rig

    @cached_property
    def lights(self) -> tuple[Light, ...]:
        return tuple(self.copies)

    @property
    def has_points(self) -> bool:
        return bool(self.tables.lights["is_point"].any())

    @property
    def lights_surfaces(self) -> bool:
        return bool((~self.tables.lights["is_point"] | self.tables.lights["illuminates"]).any())

    def scopes(self, parents: Mapping[str, str]) -> Scopes:
        """The scopes of these lights in a hierarchy. The last answer is kept."""
        if self._scopes is None or self._scopes[0] != parents:
            self._scopes = dict(parents), Scopes(self.copies, dict(parents))
        return self._scopes[1]

    def lamps_of(self, lights: Sequence[int]) -> Indices:
        """The rows in `lamps` of the lights with these indices."""
        indices = np.array(lights, np.int64)
        firsts = self.tables.first_lamps[indices]
        counts = self.tables.first_lamps[indices + 1] - firsts
        shifts = np.repeat(firsts - (np.cumsum(counts) - counts), counts)
        return (shifts + np.arange(len(shifts))).astype(np.int32)

    def toward(self, point: ArrayLike) -> Floats:
        """For each lamp, the color that an eye at `point` sees, or a source's diffuse light."""
        colors = np.empty((len(self.lamps), 3), np.float32)
        toward_point(self.tables.lights, self.lamps, as_vectors(point, "point").reshape(3), colors)
        return colors

    def pattern(self, light: int, offsets: ArrayLike) -> Floats:
        """`toward` for one light, switched on, at offsets in its own frame: across, up, forward."""
        vectors = as_vectors(offsets, "offsets", np.float32)
        colors = np.empty_like(vectors)
        row = self.tables.lights[light : light + 1 or None]
        toward_offsets(row, vectors.reshape(-1, 3), colors.reshape(-1, 3))
        return colors

    def _lamps_at(self, time: float) -> Table:
        lights, behaviors, lamps, mounts, _ = self.tables
        if len(behaviors):
            # Copying bytes is many times faster than copying a structured array field by field.
            lamps = lamps.view(np.uint8).copy().view(lamps.dtype)
            advance(lights, behaviors, lamps, mounts, _TIME.clean(time))
        return lamps


def as_vectors(values: ArrayLike, what: str, dtype: type = np.float64) -> NDArray:  # type: ignore[type-arg]
    """`values` as a contiguous array of finite vectors, without a copy where that is possible."""
    vectors = np.require(values, dtype, ["C", "W", "E"])
    if vectors.shape[-1:] != (3,):
        raise InputError(
            f"{what}: the last axis must hold x, y and z, but the shape is {vectors.shape}"
        )
    if vectors.size and not -LARGEST <= vectors.min() <= vectors.max() <= LARGEST:
        row = np.flatnonzero(~(np.abs(vectors) <= LARGEST))[0] // 3
        raise InputError(
            f"{what}: row {row} must hold finite numbers of at most {LARGEST:g}, "
            f"not {vectors.reshape(-1, 3)[row].tolist()}"
        )
    return vectors
