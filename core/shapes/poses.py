"""Where lamps stand and point, for placing their shapes in the world."""

from collections.abc import Sequence
from functools import cached_property
from typing import TYPE_CHECKING, Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from ..lights import Light, Omni
from .wires import FORWARD, Vectors

if TYPE_CHECKING:
    from ..shading import Rig

_NEARLY_VERTICAL = 0.999
_PLACEMENT = ("name", "location", "direction", "vertical_axis", "string", "behaviors", "control")
_UNPLACED = {name: getattr(Omni(), name) for name in _PLACEMENT}


class Poses(NamedTuple):
    """A row for each lamp."""

    locations: Vectors
    directions: Vectors
    vertical_axes: Vectors
    on: NDArray[np.bool_]

    def frames(self, rows: Any) -> Vectors:
        return frame(self.directions[rows], self.vertical_axes[rows])


class Lamps:
    """The lamps of some resolved lights."""

    def __init__(self, lights: Sequence[Light]) -> None:
        self.lights = lights
        self.counts = np.array([light.lamp_count for light in lights])
        self.firsts = np.cumsum(self.counts) - self.counts
        self.change_with_time = any(light.behaviors for light in lights)

    def at(self, time: float | None) -> Poses:
        """With a time of None, behaviors are left out and no kernel is needed."""
        if time is None or not self.change_with_time:
            return self._at_rest
        lamps = self._rig.at(time).lamps
        return Poses(lamps["location"], lamps["forward"], lamps["up"], lamps["on"])

    @cached_property
    def _rig(self) -> "Rig":
        from ..shading import Rig

        return Rig(self.lights)

    @cached_property
    def _at_rest(self) -> Poses:
        singles = [(light.location, light.direction, light.vertical_axis) for light in self.lights]
        vectors = np.repeat(np.array(singles).swapaxes(0, 1), self.counts, axis=1)
        for light, first in zip(self.lights, self.firsts, strict=True):
            if light.string is not None:
                vectors[:, first : first + light.lamp_count] = light.lamps()[:3]
        on = np.repeat([light.active_light_value for light in self.lights], self.counts)
        return Poses(vectors[0], vectors[1], vectors[2], on)


def unplaced(light: Light) -> Light:
    """A light without its place and timing, so that those which shine alike compare equal."""
    return light.replace_unchecked(_UNPLACED)


def frame(direction: Vectors, vertical_axis: Vectors) -> Vectors:
    """Unit rows across, up and forward, so that `local @ frame` runs along the world's axes."""
    across = np.cross(direction, vertical_axis)
    axes = np.stack([across, np.cross(across, direction), direction], axis=-2)
    return np.asarray(axes / np.linalg.norm(axes, axis=-1, keepdims=True))


def aimed(start: Vectors, direction: Vectors) -> Vectors:
    """The frame `start`, turned to point along `direction`.

    A light that is level stays level. One that points straight up or down has no level to keep,
    and takes the shortest turn.
    """
    zenith, new = FORWARD, direction / np.linalg.norm(direction)
    pivot = zenith
    if max(abs(start[2] @ zenith), abs(new @ zenith)) > _NEARLY_VERTICAL:
        pivot = np.cross(start[2], new)
        if np.linalg.norm(pivot) < 1e-9:
            pivot = start[0]
    return start @ frame(start[2], pivot).T @ frame(new, pivot)
