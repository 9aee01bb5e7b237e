"""Choosing lamps by name, as in `PAPI*` or `Edge[1..10]`."""

import fnmatch
import re
from bisect import bisect_left
from collections.abc import Mapping, Sequence
from unicodedata import normalize

import numpy as np
from numpy.typing import NDArray

from ..errors import InputError, unknown
from ..lights import Light, LightDocument, LightPoint, Lights
from ..wording import counted

_LAMP_RANGE = re.compile(r"(.*)\[(-?\d{1,12})(?:\.\.(-?\d{1,12}))?\]", re.DOTALL)
_LAST_CHARACTER = "\U0010ffff"


class NamedPoints:
    """The light points for some values of the variables, sorted once for many choices."""

    def __init__(self, lights: Lights, variables: Mapping[str, float]) -> None:
        self._points = [
            light if light.name else light.replace_unchecked({"name": f"light {index + 1}"})
            for index, light in enumerate(
                LightDocument.of(lights).with_variables(variables).resolved()
            )
            if isinstance(light, LightPoint) and light.lamp_count
        ]
        if not self._points:
            raise InputError("there is no light point to see; light sources only light surfaces")
        self._names = sorted((_plain(p.name), index) for index, p in enumerate(self._points))

    def chosen(self, patterns: Sequence[str]) -> list[tuple[Light, NDArray[np.bool_]]]:
        """Each light point that a pattern names, and which of its lamps are meant.

        A pattern that matches nothing is an error, or a typo would prove that nothing is seen.
        """
        masks: dict[int, NDArray[np.bool_]] = {}
        for pattern in patterns:
            matches, ends = self._matches(pattern), None
            if not matches and (ends := _LAMP_RANGE.fullmatch(pattern.strip())):
                matches = self._matches(ends[1])
            if not matches:
                raise unknown("light point", pattern, (light.name for light in self._points))
            for index in matches:
                light = self._points[index]
                mask = masks.setdefault(index, np.zeros(light.lamp_count, np.bool_))
                mask[_lamps(light, ends[2], ends[3]) if ends else slice(None)] = True
        return [(self._points[index], masks[index]) for index in sorted(masks)]

    def _matches(self, pattern: str) -> list[int]:
        pattern = _plain(pattern)
        start = re.split(r"[*?]", pattern, maxsplit=1)[0]
        end = start + ("\0" if start == pattern else _LAST_CHARACTER)
        near = self._names[bisect_left(self._names, (start,)) : bisect_left(self._names, (end,))]
        wildcards = pattern.replace("[", "[[]")
        return [i for name, i in near if name == pattern or fnmatch.fnmatchcase(name, wildcards)]


def _plain(name: str) -> str:
    """Names that look alike are alike, whatever their case and their kinds of space and accent."""
    return " ".join(normalize("NFC", name).casefold().split())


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
