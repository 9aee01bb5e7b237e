"""Which lamps are looked at, when, and through what air."""

from dataclasses import field
from typing import Annotated

from ..errors import InputError
from ..lights.fields import LARGEST, Flag, Named, Number, Text, Whole
from ..lights.records import Record
from .fields import Words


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
