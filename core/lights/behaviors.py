"""How a light changes with time."""

from typing import Annotated

from ..errors import InputError
from .fields import LARGEST, Direction, Number, Triple, Whole
from .records import Record

SHORTEST_PERIOD = 1e-6

Period = Annotated[float, Number("The length of one cycle", SHORTEST_PERIOD, unit="seconds")]
Delay = Annotated[float, Number("The time at which it starts", -LARGEST, unit="seconds")]


class Behavior(Record):
    """A light with several on-and-off behaviors is on when any of them is."""


class Flashing(Behavior):
    """On for a part of each period."""

    CLASS = "flashing"
    period: Period = 1.0
    delay: Delay = 0.0
    duration: Annotated[float, Number("How long each flash lasts", unit="seconds")] = 0.5


class Strobing(Behavior):
    """On for the first half of each period."""

    CLASS = "strobing"
    period: Period = 1.0
    delay: Delay = 0.0


class Rotating(Behavior):
    """Turns about the vertical axis, clockwise as seen from its tip."""

    CLASS = "rotating"
    period: Annotated[
        float,
        Number("The time of one turn; negative turns the other way", -LARGEST, unit="seconds"),
    ] = 1.0

    def check(self) -> None:
        if abs(self.period) < SHORTEST_PERIOD:
            raise InputError(f"period: must be at least {SHORTEST_PERIOD:g} seconds, either way")


class Moving(Behavior):
    """Travels in a straight line."""

    CLASS = "moving"
    speed: Annotated[float, Number("How fast the light travels", unit="meters per second")] = 1.0
    delay: Delay = 0.0
    direction: Annotated[Triple, Direction("Where the light travels")] = (1.0, 0.0, 0.0)


class Twinkling(Behavior):
    """Irregularly on and off."""

    CLASS = "twinkling"
    seed: Annotated[int, Whole("The same seed gives the same pattern")] = 0


# Files store a class's position here, so new classes go last.
BEHAVIOR_CLASSES: dict[str, type[Behavior]] = {
    behavior.CLASS: behavior for behavior in (Flashing, Strobing, Rotating, Moving, Twinkling)
}
