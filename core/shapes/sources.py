"""The lines and handles of each class of source."""

from collections.abc import Iterator

import numpy as np

from ..lights.colors import WHITE
from ..lights.fields import Triple
from . import wires
from .beams import Beam, Cone
from .handles import AngleHandle, Handle, LengthHandle
from .shape import NARROWEST, Shape
from .wires import ACROSS, AXES, FORWARD, UP, Vectors, Wire, arc, joined, swung


class SourceShape(Shape):
    @property
    def color(self) -> Triple:
        colors = self.light.diffuse_color, self.light.ambient_color, self.light.specular_color
        return next(filter(any, colors), WHITE)


class InfiniteShape(SourceShape):
    def outline(self) -> Wire:
        return _parallel_arrows(3)

    def guides(self) -> Wire:
        return joined(_parallel_arrows(6), arc(ACROSS, UP) * 0.25)


class PositionalShape(SourceShape):
    can_aim = False

    @property
    def fading_length(self) -> float:
        return float(self.light.radius)

    def bounds(self) -> Wire:
        return wires.sphere() * self.fading_length

    def spheres(self) -> dict[str, float]:
        return {"": self.light.radius}

    def handles(self) -> Iterator[Handle]:
        for toward in self._radius_directions():
            yield LengthHandle(
                field="radius", label="Radius", value=self.light.radius, toward=toward
            )

    def _radius_directions(self) -> Vectors:
        return AXES


class SpotShape(PositionalShape):
    can_aim = True

    @property
    def beam(self) -> Beam:
        return Cone.of(self.light.lobe)

    @property
    def longest_lobe(self) -> float:
        return 0.6 * self.fading_length  # leaves room for the aim and radius handles beyond it

    def bounds(self) -> Wire:
        cap = arc(FORWARD, ACROSS, self.beam.horizontal), arc(FORWARD, UP, self.beam.vertical)
        return joined(self.beam.wire(), *cap) * self.fading_length

    def ring(self, distance: float) -> Wire | None:
        return rim * distance if len(rim := self.beam.rim()) else None

    def spheres(self) -> dict[str, float]:
        return {}

    def handles(self) -> Iterator[Handle]:
        yield from self._width_handles()
        yield from super().handles()

    def _radius_directions(self) -> Vectors:
        return swung(FORWARD, ACROSS, [0, self.beam.horizontal, -self.beam.horizontal])


class VrmlSpotShape(SpotShape):
    @property
    def beam(self) -> Beam:
        return Cone(self.light.cut_off_angle, self.light.cut_off_angle)

    def details(self) -> Wire:
        inner = min(self.light.beam_width, self.light.cut_off_angle)
        return Cone(inner, inner).wire() * self.fading_length

    def _width_handles(self) -> Iterator[Handle]:
        for name, label, sign in (
            ("beam_width", "Beam Width", 1),
            ("cut_off_angle", "Cut-Off", -1),
        ):
            for side in (ACROSS, UP):
                yield AngleHandle(
                    field=name,
                    label=label,
                    value=getattr(self.light, name),
                    start=FORWARD,
                    toward=sign * side,
                    minimum=NARROWEST,
                    maximum=90,
                )


def _parallel_arrows(count: int) -> Wire:
    offsets = 0.25 * swung(UP, ACROSS, np.arange(count) * 360 / count)
    return joined(*(wires.arrow() + offset for offset in offsets))
