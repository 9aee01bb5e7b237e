"""What a light class can show: lines, planes and handles."""

import math
from collections.abc import Iterator
from functools import lru_cache
from typing import Any, NamedTuple

from ..lights.fields import Triple
from . import wires
from .beams import Beam
from .handles import AngleHandle, Handle
from .wires import ACROSS, FORWARD, NOTHING, UP, Vectors, Wire, arc, joined, rays, swung

OUTLINE_SEGMENTS = 32
"""No outline has more."""

NARROWEST = 0.1  # degrees


class Plane(NamedTuple):
    """Where the color changes."""

    field: str
    label: str
    angle: float
    length: float = 1.15
    """How far it is drawn, in lobe sizes."""
    side: int = 1
    """Where its handle stands."""
    limits: tuple[float, float] = (-180.0, 180.0)

    @property
    def middle(self) -> Vectors:
        return swung(FORWARD, UP, self.angle)


class Shape:
    """How a light is drawn. What has no length of its own is drawn in *lobe sizes*."""

    can_aim = True

    def __init__(self, light: Any) -> None:
        self.light = light

    @property
    def color(self) -> Triple:
        """The main color of a resolved light."""
        raise NotImplementedError

    @property
    def beam(self) -> Beam | None:
        """The edge of the lobe, if the light has one."""
        return None

    @property
    def hides_back(self) -> bool:
        return False

    @property
    def fading_length(self) -> float:
        """How far along its axis the light fades with distance, or 0 if it does not."""
        return 0.0

    @property
    def longest_lobe(self) -> float:
        """In meters."""
        return math.inf

    def planes(self) -> list[Plane]:
        return []

    def outline(self) -> Wire:
        """A few lines, about 1 long, that tell the light's kind and aim."""
        return _beam_outline(self.beam)

    def guides(self) -> Wire:
        """Lines in lobe sizes."""
        return NOTHING if self.beam is None else self.beam.wire()

    def bounds(self) -> Wire:
        """Where the light ends, in meters."""
        return NOTHING

    def details(self) -> Wire:
        """Lesser lines, in meters."""
        return NOTHING

    def ring(self, distance: float) -> Wire | None:
        """Where the light is as strong as at a distance along its axis. None for all around."""
        return None

    def spheres(self) -> dict[str, float]:
        """The radii of spheres, by caption, to draw as circles that face the eye."""
        return {}

    def handles(self) -> Iterator[Handle]:
        yield from ()

    def plane_sector(self, plane: Plane) -> Wire:
        """The arc that ends a plane, in lobe sizes."""
        return arc(plane.middle, ACROSS, self._plane_half_width(), 24) * plane.length

    def _plane_half_width(self) -> float:
        assert self.beam is not None
        return min(max(self.beam.horizontal, 8), 90)

    def _width_handles(self) -> Iterator[Handle]:
        for name, side in (("horizontal_width", ACROSS), ("vertical_width", UP)):
            for sign in (1, -1):
                yield AngleHandle(
                    field=f"lobe_{name}",
                    label=name.replace("_", " ").title(),
                    value=getattr(self.light.lobe, name),
                    start=FORWARD,
                    toward=sign * side,
                    share=0.5,
                    minimum=NARROWEST,
                    maximum=360,
                )


@lru_cache(maxsize=1 << 12)
def _beam_outline(beam: Beam | None) -> Wire:
    if beam is None or not len(beam.rim(24)):
        return wires.star() * 0.6
    return joined(beam.wire(24), rays(FORWARD * 1.2, start=0.8))
