"""The lines and handles of each light class."""

import math
from collections.abc import Callable, Iterator
from functools import lru_cache
from typing import Any, NamedTuple

import numpy as np

from .. import lights
from ..lights import Light
from ..lights.colors import WHITE
from ..lights.fields import Triple
from . import wires
from .beams import Beam, Cone, Pyramid
from .handles import AngleHandle, Handle, LengthHandle
from .wires import ACROSS, FORWARD, NOTHING, UP, Vectors, Wire, arc, joined, rays, swung

OUTLINE_SEGMENTS = 32
"""No outline has more."""

_NARROWEST = 0.1  # degrees
_AXES = np.concatenate([np.eye(3), -np.eye(3)])
_SOLIDS: dict[str, Callable[[int], Wire]] = {
    "sphere": wires.sphere,
    "box": lambda steps: wires.box(),
    "cylinder": wires.cylinder,
}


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
                    minimum=_NARROWEST,
                    maximum=360,
                )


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
        return _AXES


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
                    minimum=_NARROWEST,
                    maximum=90,
                )


class PointShape(Shape):
    @property
    def color(self) -> Triple:
        return self.light.primary.color

    @property
    def hides_back(self) -> bool:
        return bool(getattr(self.light, "invisible_behind", False))

    def spheres(self) -> dict[str, float]:
        limit = self.light.light_extinguishing_range
        return {"Range": limit} if limit else {}

    def handles(self) -> Iterator[Handle]:
        if limit := self.light.light_extinguishing_range:
            for toward in _AXES:
                yield LengthHandle(
                    field="light_extinguishing_range",
                    label="Extinguishing Range",
                    value=limit,
                    toward=toward,
                    grows_with_object=False,
                )


class OmniShape(PointShape):
    can_aim = False

    @property
    def beam(self) -> Beam:
        return Cone(180, 180)


class PyramidShape(PointShape):
    @property
    def beam(self) -> Beam:
        return Pyramid.of(self.light.lobe)

    def handles(self) -> Iterator[Handle]:
        yield from self._width_handles()
        for plane in self.planes():
            # Off the middle, so that it is clear of the other handles from any side.
            aside, _, ahead = swung(FORWARD, ACROSS, min(self._plane_half_width(), 20))
            yield AngleHandle(
                field=plane.field,
                label=plane.label,
                value=plane.angle,
                start=FORWARD * ahead * plane.length,
                toward=UP,
                aside=ACROSS * aside * plane.side * plane.length,
                minimum=plane.limits[0],
                maximum=plane.limits[1],
                increments=(1.0, 0.1),
            )
        yield from super().handles()


class ConeShape(PyramidShape):
    @property
    def beam(self) -> Beam:
        return Cone.of(self.light.lobe)

    def planes(self) -> list[Plane]:
        plane = Plane("plane_angular_offset", "Plane Offset", self.light.plane_angular_offset)
        return [plane] if self.light.has_plane else []


class BlendShape(PyramidShape):
    def planes(self) -> list[Plane]:
        upper, lower = self.light.upper_plane_angular_offset, self.light.lower_plane_angular_offset
        planes = [
            Plane("upper_plane_angular_offset", "Upper Plane", upper, 1.15, 1, (lower, 180)),
            Plane("lower_plane_angular_offset", "Lower Plane", lower, 1.3, -1, (-180, upper)),
        ]
        return planes if self.light.secondary else []


class VolumeShape(PointShape):
    @property
    def fading_length(self) -> float:
        return float(self.light.size[2] / 2)

    def outline(self) -> Wire:
        size = np.array(self.light.size)
        return np.asarray(_SOLIDS[self.light.shape](8) * size / (2 * size.max()))

    def bounds(self) -> Wire:
        return _SOLIDS[self.light.shape](96) * np.array(self.light.size) / 2

    def ring(self, distance: float) -> Wire:
        return self.bounds() * (distance / self.fading_length)

    def handles(self) -> Iterator[Handle]:
        for number, toward in enumerate(_AXES):
            index = number % 3
            yield LengthHandle(
                field="size",
                index=index,
                label=("Width", "Height", "Depth")[index],
                value=self.light.size[index],
                toward=toward,
                share=0.5,
            )
        yield from super().handles()


_SHAPES: dict[type[Light], type[Shape]] = {
    lights.Positional: PositionalShape,
    lights.Spot: SpotShape,
    lights.VrmlSpot: VrmlSpotShape,
    lights.Infinite: InfiniteShape,
    lights.ConeDirectional: ConeShape,
    lights.PyramidDirectional: PyramidShape,
    lights.BlendDirectional: BlendShape,
    lights.Volume: VolumeShape,
    lights.Omni: OmniShape,
}


def shape_of(light: Light) -> Shape:
    return _SHAPES[type(light)](light)


@lru_cache(maxsize=1 << 12)
def _beam_outline(beam: Beam | None) -> Wire:
    if beam is None or not len(beam.rim(24)):
        return wires.star() * 0.6
    return joined(beam.wire(24), rays(FORWARD * 1.2, start=0.8))


def _parallel_arrows(count: int) -> Wire:
    offsets = 0.25 * swung(UP, ACROSS, np.arange(count) * 360 / count)
    return joined(*(wires.arrow() + offset for offset in offsets))
