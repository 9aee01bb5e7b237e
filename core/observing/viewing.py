"""Which lamps are looked at, when, and through what air."""

import re
from collections.abc import Sequence
from dataclasses import field
from fnmatch import fnmatchcase
from typing import Annotated

import numpy as np
from numpy.typing import NDArray

from ..errors import InputError, unknown
from ..lights import Light, LightPoint
from ..lights.fields import LARGEST, Flag, Named, Number, Text, Whole
from ..lights.records import Record
from ..wording import counted
from .fields import Words

_LAMP_RANGE = re.compile(r"(.*)\[(-?\d+)(?:\.\.(-?\d+))?\]", re.DOTALL)


class Viewing(Record):
    """The conditions of an observation."""

    only: Annotated[
        tuple[str, ...],
        Words("Names, with * and ? as wildcards and [3] or [1..10] for lamps", Text(""), "name"),
    ] = ("*",)
    time: Annotated[float, Number("The time, for behaviors", -LARGEST, unit="seconds")] = 0.0
    any_time: Annotated[
        bool, Flag("Take each lamp while its flash is on and its turning beam faces the eye")
    ] = False
    variables: Annotated[
        dict[str, float], Named("Values for control links", Number("", -LARGEST))
    ] = field(default_factory=dict)
    visibility: Annotated[
        float, Number("The meteorological visibility; at 0 no lamp is too faint", unit="meters")
    ] = 0.0
    steps: Annotated[int, Whole("Into how many steps samples divide the path", 1, 100_000)] = 360

    def check(self) -> None:
        if not self.only:
            raise InputError('only: must hold a name; "*" stands for all')

    def conditions(self) -> str:
        parts = ["at any time" if self.any_time else f"at {self.time:g} s"]
        parts += [f"visibility {self.visibility:,g} m"] * bool(self.visibility)
        return ", ".join(parts + [f"{name} = {value:g}" for name, value in self.variables.items()])


def chosen_lamps(
    lights: Sequence[Light], patterns: Sequence[str]
) -> list[tuple[Light, NDArray[np.bool_]]]:
    """Each light point that a pattern names, and which of its lamps are meant.

    A pattern that matches nothing is an error, or a typo would prove that nothing is seen.
    """
    points = [
        light if light.name else light.replace_unchecked({"name": f"light {index + 1}"})
        for index, light in enumerate(lights)
        if isinstance(light, LightPoint) and light.lamp_count
    ]
    if not points:
        raise InputError("there is no light point to see; light sources only light surfaces")
    names = [light.name.casefold() for light in points]
    masks: dict[int, NDArray[np.bool_]] = {}
    for pattern in patterns:
        matches, lamp_range = _matches(names, pattern), None
        if not matches and (lamp_range := _LAMP_RANGE.fullmatch(pattern.strip())):
            matches = _matches(names, lamp_range[1])
        if not matches:
            raise unknown("light point", pattern, (light.name for light in points))
        for index in matches:
            light = points[index]
            mask = masks.setdefault(index, np.zeros(light.lamp_count, np.bool_))
            mask[_lamps(light, lamp_range[2], lamp_range[3]) if lamp_range else slice(None)] = True
    return [(points[index], masks[index]) for index in sorted(masks)]


def _matches(names: list[str], pattern: str) -> list[int]:
    wildcards = pattern.strip().casefold().replace("[", "[[]")
    return [index for index, name in enumerate(names) if fnmatchcase(name.strip(), wildcards)]


def _lamps(light: Light, first: str, last: str | None) -> slice:
    count, ends = light.lamp_count, []
    for number in (int(first), int(last or first)):
        if not 1 <= abs(number) <= count:
            raise InputError(
                f'"{light.name}" has no lamp {number}: its {counted(count, "lamp")} '
                "count from 1, or back from -1"
            )
        ends.append(number - 1 if number > 0 else count + number)
    return slice(min(ends), max(ends) + 1)
