"""Points that stand for a field of a light, and the value that dragging one gives."""

import math
from collections.abc import Callable
from dataclasses import dataclass

from ..lights.fields import LARGEST
from .wires import Vectors, swung

_MOST_TRIES = 150


@dataclass(frozen=True, eq=False, kw_only=True)
class Handle:
    field: str
    """A nested field is named like `lobe_vertical_width`."""
    label: str
    value: float
    toward: Vectors
    """Which way it leaves its place at a value of 0."""
    index: int | None = None
    """The part of a field that is a vector."""
    minimum: float = 1e-3
    maximum: float = LARGEST
    share: float = 1.0
    """How far it goes for each unit of the value: a half for a full width."""

    def position(self, value: float, lobe_size: float) -> Vectors:
        """Where it stands for a value, when lobes are drawn `lobe_size` meters long."""
        raise NotImplementedError

    def snapped(self, value: float, fine: bool) -> float:
        """The nearest round value in range."""
        step = self._increment(value, fine)
        lowest = math.ceil(self.minimum / step - 1e-9)
        highest = math.floor(self.maximum / step + 1e-9)
        if lowest > highest:
            return value
        return round(min(max(round(value / step), lowest), highest) * step, 9)

    def followed(self, value: float, lobe_size: float, miss: Callable[[Vectors], float]) -> float:
        """The value at which `miss`, the distance on screen to the pointer, stops falling.

        Walking there from `value` keeps the handle on its side of an arc that is seen edge-on.
        """
        best, pace = miss(self.position(value, lobe_size)), 1.0
        for _ in range(_MOST_TRIES):
            step = pace * self._stride(value)
            for tried in (min(value + step, self.maximum), max(value - step, self.minimum)):
                if (distance := miss(self.position(tried, lobe_size))) < best:
                    best, value = distance, tried
                    break
            else:
                pace /= 2
                if pace < 1e-4:
                    break
        return value

    def _stride(self, value: float) -> float:
        raise NotImplementedError

    def _increment(self, value: float, fine: bool) -> float:
        raise NotImplementedError


@dataclass(frozen=True, eq=False, kw_only=True)
class AngleHandle(Handle):
    """Swings around the light, in degrees."""

    start: Vectors
    """Its place at 0, in lobe sizes, in the plane in which it swings."""
    aside: Vectors | float = 0.0
    """How far that plane is from the light."""
    increments: tuple[float, float] = (5.0, 1.0)

    def position(self, value: float, lobe_size: float) -> Vectors:
        toward = self.toward * math.hypot(*self.start)
        return (swung(self.start, toward, value * self.share) + self.aside) * lobe_size

    def _stride(self, value: float) -> float:
        return 5.0

    def _increment(self, value: float, fine: bool) -> float:
        return self.increments[fine]


@dataclass(frozen=True, eq=False, kw_only=True)
class LengthHandle(Handle):
    """Slides along a ray from the light, in meters."""

    grows_with_object: bool = True

    def position(self, value: float, lobe_size: float) -> Vectors:
        return self.toward * (value * self.share)

    def _stride(self, value: float) -> float:
        return 0.1 * max(value, self.minimum)

    def _increment(self, value: float, fine: bool) -> float:
        """Two significant digits, or three."""
        return float(10 ** (math.floor(math.log10(max(value, self.minimum))) - 1 - fine))
