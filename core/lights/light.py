"""What every light has: a place, a frame, a switch and behaviors."""

import math
from collections.abc import Sequence
from typing import Annotated, Any, ClassVar, Self

import numpy as np
from numpy.typing import NDArray

from ..errors import InputError
from .behaviors import BEHAVIOR_CLASSES, Behavior, Moving
from .fields import Direction, Flag, ListOf, Number, Text, Triple, Vector
from .records import Nested, OneOf, Record
from .strings import LightString

Matrix = Sequence[Sequence[float]]
"""The rows of a 4 x 4 affine matrix; the last may be left out."""

FRAME = ("location", "direction", "vertical_axis")


class Lobe(Record):
    """The full widths of a beam."""

    horizontal_width: Annotated[
        float, Number("The full width of the beam from side to side", 0, 360, "degrees", True)
    ] = 60.0
    vertical_width: Annotated[
        float, Number("The full width of the beam from top to bottom", 0, 360, "degrees", True)
    ] = 60.0

    @property
    def cone_half_angle(self) -> float:
        return max(self.horizontal_width, self.vertical_width) / 2

    @property
    def pyramid_half_angle(self) -> float:
        """From the axis to a corner of the pyramid."""
        if self.cone_half_angle >= 90:
            return 180.0
        slopes = (
            math.tan(math.radians(w / 2)) for w in (self.horizontal_width, self.vertical_width)
        )
        return math.degrees(math.atan(math.hypot(*slopes)))


LobeField = Annotated[Lobe, Nested("The widths of the beam", Lobe, section="Lobe")]
DEFAULT_LOBE = Lobe()


class Light(Record):
    """The base of all light classes. Lengths are meters, angles degrees and colors linear RGB."""

    LABEL: ClassVar[str]

    name: Annotated[str, Text("What reports call the light")] = ""
    location: Annotated[Triple, Vector("Where the light is", unit="meters")] = (0.0, 0.0, 0.0)
    direction: Annotated[Triple, Direction("Where the light points")] = (0.0, 0.0, -1.0)
    vertical_axis: Annotated[
        Triple,
        Direction(
            "Which way is up for the lobe: +Z by default, or +Y if the direction is vertical"
        ),
    ] = None  # type: ignore[assignment]
    active_light_value: Annotated[bool, Flag("Whether the light is on")] = True
    behaviors: Annotated[
        tuple[Behavior, ...],
        ListOf("How the light changes with time", OneOf("", BEHAVIOR_CLASSES), "behavior"),
    ] = ()
    control: Annotated[
        str, Text("An expression over scene variables that switches the light, if given")
    ] = ""
    string: Annotated[
        LightString | None, Nested("Many lamps in place of one", LightString, optional=True)
    ] = None

    def check(self) -> None:
        if self.vertical_axis is None:
            upright = _parallel(*self.direction, 0, 0, 1)
            self.__dict__["vertical_axis"] = (0.0, 1.0, 0.0) if upright else (0.0, 0.0, 1.0)
        elif _parallel(*self.direction, *self.vertical_axis):
            raise InputError("vertical_axis: must not be parallel to the direction")
        if self.string is not None:
            _, directions, vertical_axes, _ = self.lamps()
            if len(faulty := np.flatnonzero(_parallel(*directions.T, *vertical_axes.T))):
                raise InputError(
                    f"string: lamp {faulty[0] + 1}: its direction and vertical axis "
                    "must be neither zero nor parallel"
                )

    @property
    def reach(self) -> float:
        """No point farther away than this gets anything from the light."""
        return math.inf

    @property
    def half_angle(self) -> float:
        """No point farther off the axis than this gets anything from the light."""
        return 180.0

    @property
    def lamp_count(self) -> int:
        return 1 if self.string is None else len(self.string.offsets)

    def lamps(self) -> tuple[NDArray[np.float64], ...]:
        """The locations, directions, vertical axes and phases of the light's lamps."""
        string = self.string or LightString(offsets=np.zeros((1, 3)))
        shape = string.offsets.shape
        directions, vertical_axes = string.directions, string.vertical_axes
        if directions is None:
            directions = np.broadcast_to(self.direction, shape)
            if vertical_axes is None:
                vertical_axes = np.broadcast_to(self.vertical_axis, shape)
        elif vertical_axes is None:
            x, y, z = directions.T
            upright = _parallel(x, y, z, 0, 0, 1)
            vertical_axes = np.where(upright[:, None], (0.0, 1.0, 0.0), (0.0, 0.0, 1.0))
        phases = np.zeros(shape[0]) if string.phases is None else string.phases
        return string.offsets + self.location, directions, vertical_axes, phases

    @property
    def is_rigid(self) -> bool:
        """Whether moving and turning the light changes nothing but its `FRAME`."""
        return self.string is None and not any(isinstance(b, Moving) for b in self.behaviors)

    def transformed(self, matrix: Matrix) -> Self:
        """The light as carried by an object with this matrix. Angles stay as they are."""
        frame, is_sound, scale = carried_frame(
            matrix, self.location, self.direction, self.vertical_axis
        )
        if not is_sound:
            if all(
                math.isfinite(number) for row in (*matrix, self.vertical_axis) for number in row
            ):
                raise InputError("its scale is zero along an axis, so it points nowhere")
            raise InputError("its transform is not finite")
        changes = dict(zip(FRAME, frame, strict=True)) | ({} if scale == 1 else self._scaled(scale))
        if self.behaviors:
            changes["behaviors"] = tuple(
                b.replace(direction=_unit(*_turned(matrix, *b.direction)))
                if isinstance(b, Moving)
                else b
                for b in self.behaviors
            )
        if self.string is not None:
            string = self.string
            if string.directions is not None:
                # The default axes are the world's, so they must be spelled out before they turn.
                string = string.replace(vertical_axes=self.lamps()[2])
            changes["string"] = string.transformed(np.array(matrix, np.float64)[:3, :3])
        return self.replace_unchecked(changes)

    def _scaled(self, scale: float) -> dict[str, Any]:
        """The fields that grow with the object that carries the light."""
        return {}

    def unused_fields(self) -> set[str]:
        """The fields that have no effect, given the others."""
        return {"active_light_value"} if self.control else set()

    def why_dark(self) -> str:
        """Why the light can have no effect anywhere, or "" if it can have one."""
        if not self.active_light_value and not self.control:
            return "it is switched off"
        return "" if self.lamp_count else "its string has no lamps"


# What follows takes numbers for one light, or arrays in their place for many.


def carried_frame(
    matrix: Any, location: Any, direction: Any, vertical_axis: Any
) -> tuple[tuple[Any, Any, Any], Any, Any]:
    """A `FRAME` under a matrix, whether it still is one, and the matrix's largest scale."""
    (xx, xy, xz, dx), (yx, yy, yz, dy), (zx, zy, zz, dz) = matrix[0], matrix[1], matrix[2]
    x, y, z = _turned(matrix, *location)
    direction, vertical_axis = _turned(matrix, *direction), _turned(matrix, *vertical_axis)
    is_finite = abs(x + y + z + dx + dy + dz + sum(vertical_axis)) < math.inf
    is_sound = is_finite > _parallel(*direction, *vertical_axis)  # "and not"
    scale = _larger(_larger(_length(xx, yx, zx), _length(xy, yy, zy)), _length(xz, yz, zz))
    # A float32 rotation is not quite of unit scale, and must not disturb what was typed.
    scale = scale ** (abs(scale - 1) >= 1e-6)  # 1 if nearly 1
    return ((x + dx, y + dy, z + dz), _unit(*direction), _unit(*vertical_axis)), is_sound, scale


def _turned(matrix: Any, x: Any, y: Any, z: Any) -> tuple[Any, Any, Any]:
    (xx, xy, xz, _), (yx, yy, yz, _), (zx, zy, zz, _) = matrix[0], matrix[1], matrix[2]
    return xx * x + xy * y + xz * z, yx * x + yy * y + yz * z, zx * x + zy * y + zz * z


def _parallel(ax: Any, ay: Any, az: Any, bx: Any, by: Any, bz: Any) -> Any:
    """Whether two vectors span no plane."""
    dot = ax * bx + ay * by + az * bz
    return dot * dot >= (1 - 1e-12) * (ax * ax + ay * ay + az * az) * (bx * bx + by * by + bz * bz)


def _larger(a: Any, b: Any) -> Any:
    return a * (a > b) + b * (a <= b)


def _length(x: Any, y: Any, z: Any) -> Any:
    return (x * x + y * y + z * z) ** 0.5


def _unit(x: Any, y: Any, z: Any) -> tuple[Any, Any, Any]:
    length = _length(x, y, z)
    length += length == 0
    return x / length, y / length, z / length
