"""The lines and handles of each class of light point."""

from collections.abc import Callable, Iterator

import numpy as np

from ..lights.fields import Triple
from . import wires
from .beams import Beam, Cone, Pyramid
from .handles import AngleHandle, Handle, LengthHandle
from .shape import Plane, Shape
from .wires import ACROSS, AXES, FORWARD, UP, Wire, swung

_SOLIDS: dict[str, Callable[[int], Wire]] = {
    "sphere": wires.sphere,
    "box": lambda steps: wires.box(),
    "cylinder": wires.cylinder,
}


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
            for toward in AXES:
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
        for number, toward in enumerate(AXES):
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
