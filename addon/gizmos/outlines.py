"""Many lights, drawn lightly. They are kept in batches, so that an edit rebuilds only one."""

import numpy as np

from ...core.lights import Light
from ...core.lights.colors import BLACK
from ...core.shapes.classes import shape_of
from ...core.shapes.poses import Lamps, Poses
from ...core.shapes.shape import OUTLINE_SEGMENTS
from .paint import Drawing, View, ink

LAMPS_IN_BATCH = 256
"""A longer string has a batch to itself, and outlines on only this many of its lamps."""

_OFF = ink(BLACK, 0.35)


class Outlines:
    def __init__(self, size: float, unit: float, color: tuple[float, ...] | None = None) -> None:
        """`size` is in meters. `color` is a display color to use in place of each light's own."""
        self._style = size, unit, color
        self._batches: list[_Batch] = []
        self._homes: dict[str, _Batch] = {}

    def put(self, name: str, light: Light | None) -> None:
        """Add, replace or, with None, remove a light."""
        if home := self._homes.get(name):
            if home.lights[name] is light or home.lights[name] == light:
                return
            self._homes.pop(name).remove(name)
        if light is not None and light.lamp_count:
            if not (home and home.takes(light)):
                home = next((batch for batch in self._batches if batch.takes(light)), None)
            if home is None:
                self._batches.append(home := _Batch(*self._style))
            home.add(name, light)
            self._homes[name] = home

    @property
    def change_with_time(self) -> bool:
        return any(batch.lights and batch.has_behaviors for batch in self._batches)

    def drawings(self, time: float | None) -> list[Drawing]:
        return [part for batch in self._batches if batch.lights for part in batch.drawings(time)]

    def draw(self, view: View, time: float | None) -> None:
        for drawing in self.drawings(time):
            drawing.draw(view)


class _Batch:
    """Lights with behaviors are kept apart from steady ones, which playback then leaves alone."""

    def __init__(self, size: float, unit: float, color: tuple[float, ...] | None) -> None:
        self.lights: dict[str, Light] = {}
        self.has_behaviors = False
        self._size, self._unit, self._color = size, unit, color
        self._looks: dict[str, tuple[np.ndarray, tuple[float, ...]]] = {}
        self._lamp_count = 0
        self._lamps: Lamps | None = None
        self._drawn: tuple[float | None, list[Drawing]] | None = None

    def takes(self, light: Light) -> bool:
        has_room = self._lamp_count + light.lamp_count <= LAMPS_IN_BATCH
        return not self.lights or (has_room and self.has_behaviors == bool(light.behaviors))

    def add(self, name: str, light: Light) -> None:
        self.lights[name], self.has_behaviors = light, bool(light.behaviors)
        shape, padded = shape_of(light), np.zeros((OUTLINE_SEGMENTS, 2, 3), np.float32)
        outline = shape.outline()
        padded[: len(outline)] = outline
        self._looks[name] = padded, shape.color
        self._lamp_count += light.lamp_count
        self._lamps = self._drawn = None

    def remove(self, name: str) -> None:
        del self._looks[name]
        self._lamp_count -= self.lights.pop(name).lamp_count
        self._lamps = self._drawn = None

    def drawings(self, time: float | None) -> list[Drawing]:
        time = time if self.has_behaviors else None
        if self._drawn is None or self._drawn[0] != time:
            lamps = self._lamps = self._lamps or self._prepare()
            poses = lamps.at(time)
            self._drawn = time, [self._lines(poses), self._dots(poses)]
        return self._drawn[1]

    def _prepare(self) -> Lamps:
        """Work out all that time does not change."""
        lamps = Lamps(list(self.lights.values()))
        outlines, colors = zip(*self._looks.values(), strict=True)
        wires, inks = np.array(outlines), ink(colors, 0.4)
        if self._color:
            inks[:] = (*self._color, 0.9)
        self._inks = np.vstack([inks, _OFF])
        self._owners = np.repeat(np.arange(len(wires)), lamps.counts)
        count = self._lamp_count
        self._outlined = np.linspace(0, count - 1, min(count, LAMPS_IN_BATCH)).round().astype(int)
        wires = wires[self._owners[self._outlined]] * np.float32(self._size / self._unit)
        self._wires = wires.reshape(len(wires), -1, 3)
        self._segments = np.flatnonzero(wires.any(axis=(2, 3)))
        self._dotted = np.flatnonzero(
            np.repeat([bool(x.string) for x in lamps.lights], lamps.counts)
        )
        return lamps

    def _lines(self, poses: Poses) -> Drawing:
        rows = self._outlined
        corners = self._wires @ poses.frames(rows).astype(np.float32)
        corners += (poses.locations[rows, None] / self._unit).astype(np.float32)
        inks = np.repeat(self._ink_rows(poses, rows)[self._segments // OUTLINE_SEGMENTS], 2)
        segments = corners.reshape(-1, 2, 3).take(self._segments, axis=0)
        return Drawing("LINES", segments.reshape(-1, 3), self._inks.take(inks, axis=0))

    def _dots(self, poses: Poses) -> Drawing:
        rows = slice(None) if len(self._dotted) == self._lamp_count else self._dotted
        inks = self._inks.take(self._ink_rows(poses, rows), axis=0)
        return Drawing("POINTS", poses.locations[rows] / self._unit, inks, 3)

    def _ink_rows(self, poses: Poses, rows: slice | np.ndarray) -> np.ndarray:
        return np.where(poses.on[rows], self._owners[rows], -1)
