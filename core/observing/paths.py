"""Where an eye goes. North is +Y and east is +X; headings and bearings run clockwise from north."""

from functools import cached_property
from typing import Annotated, Any, ClassVar

import numpy as np
from numpy.typing import ArrayLike, NDArray

from ..errors import InputError
from ..lights.fields import LARGEST, ListOf, Number, Triple, Vector
from ..lights.records import Record
from .atmosphere import NAUTICAL_MILE
from .fields import Maybe

Doubles = NDArray[np.float64]

RESOLUTION = 1e-3
"""In degrees or meters: a stretch shorter than this is rounding at an edge, and is dropped."""

Heading = Annotated[
    float, Number("The heading of the approach, clockwise from +Y", -360, 360, "degrees")
]
Distance = Annotated[
    float, Number("From the center to the eye, over the ground", 0, LARGEST, "meters", True)
]


class Path(Record):
    """A line of places, each of which has a *position*: an angle or a distance."""

    LABEL: ClassVar[str]
    MEASURE: ClassVar[str] = "distance"
    UNIT: ClassVar[str] = " m"

    @property
    def limits(self) -> tuple[float, float]:
        """The first and the last position."""
        return 0.0, 0.0

    @property
    def extent(self) -> float:
        return abs(self.limits[1] - self.limits[0])

    @property
    def is_closed(self) -> bool:
        return False

    def around(self, center: Triple) -> "Path":
        """The path with this center, if it needs one and has none."""
        return self

    def positions(self, shares: ArrayLike) -> Doubles:
        """The positions at these shares of the way, from 0 to 1."""
        first, last = self.limits
        return first + (last - first) * np.asarray(shares, np.float64)

    def eyes(self, shares: ArrayLike) -> Doubles:
        return self._eyes_at(self.positions(shares))

    def label(self, share: float) -> str:
        position = round(float(self.positions(share)), 3) + 0.0
        return f"{position:,.3f}".rstrip("0").rstrip(".") + self.UNIT

    def stretch(self, start: float, end: float) -> str:
        return self.label(start) + (f" to {self.label(end)}" if self.extent else "")

    def _eyes_at(self, positions: Doubles) -> Doubles:
        raise NotImplementedError


class Eye(Path):
    """One place."""

    CLASS = "eye"
    LABEL = "Eye"

    location: Annotated[Triple, Vector("Where the eye is", unit="meters")] = (0.0, 0.0, 0.0)

    def __str__(self) -> str:
        return f"an eye at {_point(self.location)}"

    def _eyes_at(self, positions: Doubles) -> Doubles:
        return np.broadcast_to(self.location, (*positions.shape, 3))


class Centered(Path):
    """The base of the paths that are laid out around a point."""

    center: Annotated[
        Triple | None,
        Maybe("What the eye looks at; the middle of the lamps if left out", Vector("")),
    ] = None
    at: Annotated[
        float | None, Maybe("One position, in place of `start` to `end`", Number("", -LARGEST))
    ] = None

    def check(self) -> None:
        if self.at is not None:
            if any(getattr(self, end) != self.DEFAULTS[end] for end in ("start", "end")):
                raise InputError('give either "at", or "start" and "end"')
            try:
                self.FIELDS["start"].clean(self.at)
            except InputError as error:
                raise InputError(f"at: {error}") from None

    @property
    def limits(self) -> tuple[float, float]:
        return (vars(self)["start"], vars(self)["end"]) if self.at is None else (self.at, self.at)

    def around(self, center: Triple) -> Path:
        return self if self.center else self.replace(center=center)

    def _short_of_center(self, bearing: Any, distance: Any, height: Any) -> Doubles:
        """Where the center lies on this bearing, at this distance."""
        turn = np.radians(bearing)
        parts = np.broadcast_arrays(-distance * np.sin(turn), -distance * np.cos(turn), height)
        return np.asarray(np.stack(parts, axis=-1) + self.center)

    def _target(self) -> str:
        return _point(self.center) if self.center else "the lamps"


class GlidePath(Centered):
    """A straight descent toward the center."""

    CLASS = "glide_path"
    LABEL = "Glide Path"

    heading: Heading = 0.0
    slope: Annotated[float, Number("The angle of descent", -89, 89, "degrees")] = 3.0
    start: Annotated[float, Number("How far out the descent starts", unit="meters")] = 8000.0
    end: Annotated[float, Number("How far out the descent ends", unit="meters")] = 300.0

    def __str__(self) -> str:
        return f"a {self.slope:g}° glide path on heading {self.heading:g}° to {self._target()}"

    def _eyes_at(self, positions: Doubles) -> Doubles:
        heights = positions * np.tan(np.radians(self.slope))
        return self._short_of_center(self.heading, positions, heights)


class Elevations(Centered):
    """A climb at one distance from the center, which finds the angles of a slope indicator."""

    CLASS = "elevations"
    LABEL = "Elevations"
    MEASURE = "elevation"
    UNIT = "°"

    heading: Heading = 0.0
    distance: Distance = 1000.0
    start: Annotated[float, Number("The first elevation", -89, 89, "degrees")] = 0.0
    end: Annotated[float, Number("The last elevation", -89, 89, "degrees")] = 10.0

    def __str__(self) -> str:
        return f"{self.distance:,g} m short of {self._target()} on heading {self.heading:g}°"

    def _eyes_at(self, positions: Doubles) -> Doubles:
        heights = self.distance * np.tan(np.radians(positions))
        return self._short_of_center(self.heading, self.distance, heights)


class Bearings(Centered):
    """A circle around the center. Bearings run from the eye toward it, as on a chart."""

    CLASS = "bearings"
    LABEL = "Bearings"
    MEASURE = "bearing"
    UNIT = "°"

    distance: Distance = NAUTICAL_MILE
    height: Annotated[float, Number("Of the eye above the center", -LARGEST, unit="meters")] = 0.0
    start: Annotated[float, Number("The first bearing", 0, 360, "degrees")] = 0.0
    end: Annotated[float, Number("The last bearing, going clockwise", 0, 360, "degrees")] = 360.0

    def __str__(self) -> str:
        return f"a circle of {self.distance:,g} m around {self._target()}"

    @property
    def limits(self) -> tuple[float, float]:
        first, last = super().limits
        return first, last + 360 * (last < first)

    @property
    def is_closed(self) -> bool:
        return self.extent == 360

    def positions(self, shares: ArrayLike) -> Doubles:
        bearings = super().positions(shares)
        return bearings - 360 * (bearings > 360)

    def _eyes_at(self, positions: Doubles) -> Doubles:
        return self._short_of_center(positions, self.distance, self.height)


class Polyline(Path):
    """Straight lines from point to point."""

    CLASS = "polyline"
    LABEL = "Curve"

    points: Annotated[tuple[Triple, ...], ListOf("Where the eye goes", Vector(""), "point")] = ()

    def check(self) -> None:
        if len(self.points) < 2:
            raise InputError("points: must hold at least two points")

    def __str__(self) -> str:
        return f"a line from {_point(self.points[0])} to {_point(self.points[-1])}"

    @property
    def limits(self) -> tuple[float, float]:
        return 0.0, float(self._corners[0][-1])

    @cached_property
    def _corners(self) -> tuple[Doubles, Doubles]:
        points = np.array(self.points)
        steps = np.linalg.norm(np.diff(points, axis=0, prepend=points[:1]), axis=1)
        return np.cumsum(steps), points.T.copy()

    def _eyes_at(self, positions: Doubles) -> Doubles:
        distances, axes = self._corners
        return np.stack([np.interp(positions, distances, axis) for axis in axes], axis=-1)


# Files store a class's position here, so new classes go last.
PATH_CLASSES: dict[str, type[Path]] = {
    path.CLASS: path for path in (Eye, GlidePath, Elevations, Bearings, Polyline)
}


def _point(point: Triple) -> str:
    return "({:.7g}, {:.7g}, {:.7g})".format(*(round(part, 3) + 0.0 for part in point))
