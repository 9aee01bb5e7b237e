"""A set of lights with the color tables and variables that they refer to."""

from collections.abc import Iterable, Iterator, Mapping
from dataclasses import field
from typing import Annotated, Any

import numpy as np

from ..errors import InputError, located, unknown
from .classes import LIGHT_CLASSES
from .colors import ColorIndex, Indexable
from .control import is_on
from .copies import Copies
from .fields import LARGEST, Color, ListOf, Named, Number, Triple, place_in_list
from .light import Light
from .records import OneOf, Record


class LightDocument(Record):
    """Lights in world coordinates. Iterating over a document gives its lights."""

    variables: Annotated[
        dict[str, float], Named("The values that control links read", Number("", -LARGEST))
    ] = field(default_factory=dict)
    color_tables: Annotated[
        dict[str, tuple[Triple, ...]],
        Named("Lists of colors that lights refer to by index", ListOf("", Color(""), "color")),
    ] = field(default_factory=dict)
    lights: Annotated[
        tuple[Light, ...], ListOf("The lights", OneOf("", LIGHT_CLASSES), "light")
    ] = ()

    def __iter__(self) -> Iterator[Light]:
        return iter(self.lights)

    def __len__(self) -> int:
        return len(self.lights)

    @classmethod
    def of(cls, lights: "Lights") -> "LightDocument":
        if isinstance(lights, LightDocument):
            return lights
        return cls(lights=(lights,) if isinstance(lights, Light) else tuple(lights))

    def with_variables(self, values: Mapping[str, float]) -> "LightDocument":
        """The document with new values for some of its variables."""
        for name in values:
            if name not in self.variables:
                raise unknown("variable", name, self.variables)
        return self.replace(variables={**self.variables, **values}) if values else self

    def merged(self, other: "LightDocument") -> "LightDocument":
        """The lights of both documents. A variable that both have keeps its value in this one."""
        for name in self.color_tables.keys() & other.color_tables.keys():
            ours, theirs = self.color_tables[name], other.color_tables[name]
            if len(ours) != len(theirs) or not np.allclose(ours, theirs, rtol=1e-6):
                raise InputError(f'a different color table "{name}" exists already; rename one')
        return self.replace_unchecked(
            {
                "variables": other.variables | self.variables,
                "color_tables": other.color_tables | self.color_tables,
                "lights": self.lights + other.lights,
            }
        )

    def resolved(self) -> tuple[Light, ...]:
        """The lights as they stand now: indexed colors inline and control links decided."""
        return tuple(self.resolve(Copies(self.lights)).models)

    def resolve(self, lights: Copies) -> Copies:
        """`resolved` for other lights that refer to this document's tables and variables."""
        is_met: dict[str, bool] = {}
        models = []
        try:
            for model in lights.models:
                changes = self._looked_up_colors(model)
                if model.control:
                    if model.control not in is_met:
                        with located("control"):
                            is_met[model.control] = is_on(model.control, self.variables)
                    changes |= {"active_light_value": is_met[model.control], "control": ""}
                models.append(model.replace_unchecked(changes) if changes else model)
        except InputError as error:
            index = lights.model_of.tolist().index(len(models))
            place = place_in_list("light", index, next(lights.pick([index])).name)
            raise InputError(f"{place}: {error}") from None
        return Copies(models, lights.model_of, lights.own)

    def warnings(self) -> list[str]:
        """A line for each light that can have no effect."""
        return [
            f"{place_in_list('light', index, light.name)} has no effect: {reason}"
            for index, light in enumerate(self.lights)
            if (reason := light.why_dark())
        ]

    def _looked_up_colors(self, light: Light) -> dict[str, Any]:
        colors = {}
        for name, kind in _COLOR_FIELDS[light.CLASS]:
            if isinstance(color := getattr(light, name), ColorIndex):
                with located(name):
                    colors[name] = kind.resolve(color, self.color_tables)
        return colors


Lights = LightDocument | Light | Iterable[Light]
"""What the API takes wherever it needs lights."""

_COLOR_FIELDS = {
    light_class.CLASS: [
        (name, kind) for name, kind in light_class.FIELDS.items() if isinstance(kind, Indexable)
    ]
    for light_class in LIGHT_CLASSES.values()
}
