"""The kinds of value that a field holds: how each is checked, written and described.

A field is declared once, as `Annotated[type, Kind(...)]` on a record. Validation, the document,
its schema, the kernel's tables, Blender's properties and the reference page all follow from that.
"""

import numbers
from collections.abc import Mapping
from dataclasses import KW_ONLY, dataclass
from typing import Any

from ..errors import InputError, located, unknown

Triple = tuple[float, float, float]

# Products of three such numbers still fit a float32, so results stay finite.
LARGEST = 1e10

_REAL: Any = numbers.Real


@dataclass(frozen=True)
class Field:
    """What a field means, and the section of the panel that shows it."""

    description: str
    _: KW_ONLY
    section: str = ""

    def clean(self, value: Any) -> Any:
        """The value in its immutable form. Raises `InputError` if it is not allowed."""
        raise NotImplementedError

    def allowed(self) -> str:
        """The allowed values, in words."""
        raise NotImplementedError

    def schema(self) -> dict[str, Any]:
        """The allowed values, as JSON Schema."""
        raise NotImplementedError

    def to_json(self, value: Any) -> Any:
        return value

    def refuse(self, value: Any) -> InputError:
        return InputError(f"must be {self.allowed()}, not {value!r:.80}")


@dataclass(frozen=True)
class Number(Field):
    minimum: float = 0
    maximum: float = LARGEST
    unit: str = ""
    above_minimum: bool = False

    def clean(self, value: Any) -> float:
        is_number = type(value) is float or isinstance(value, _REAL)
        if (
            is_number
            and not isinstance(value, bool)
            and self.minimum <= value <= self.maximum
            and not (self.above_minimum and value == self.minimum)
        ):
            return float(value)
        raise self.refuse(value)

    def span(self) -> str:
        words = "above {:g} and at most {:g} {}" if self.above_minimum else "from {:g} to {:g} {}"
        return words.format(self.minimum, self.maximum, self.unit).rstrip()

    def allowed(self) -> str:
        return f"a number {self.span()}"

    def schema(self) -> dict[str, Any]:
        lower = "exclusiveMinimum" if self.above_minimum else "minimum"
        return {"type": "number", lower: self.minimum, "maximum": self.maximum}


@dataclass(frozen=True)
class Whole(Number):
    maximum: float = 1e9

    def clean(self, value: Any) -> int:
        if not super().clean(value).is_integer():
            raise self.refuse(value)
        return int(value)

    def allowed(self) -> str:
        return f"a whole number {self.span()}"

    def schema(self) -> dict[str, Any]:
        return super().schema() | {"type": "integer"}


@dataclass(frozen=True)
class Vector(Number):
    minimum: float = -LARGEST

    def clean(self, value: Any) -> Any:
        try:
            x, y, z = value
            return Number.clean(self, x), Number.clean(self, y), Number.clean(self, z)
        except (TypeError, ValueError):
            raise self.refuse(value) from None

    def allowed(self) -> str:
        return f"three numbers {self.span()}"

    def schema(self) -> dict[str, Any]:
        return {"type": "array", "items": super().schema(), "minItems": 3, "maxItems": 3}

    def to_json(self, value: Triple) -> list[float]:
        return list(value)


@dataclass(frozen=True)
class Direction(Vector):
    def clean(self, value: Any) -> Any:
        vector = super().clean(value)
        if max(map(abs, vector)) < 1e-20:
            raise self.refuse(value)
        return vector

    def allowed(self) -> str:
        return f"{super().allowed()}, not all zero"


@dataclass(frozen=True)
class Color(Vector):
    minimum: float = 0
    unit: str = "(linear RGB)"


@dataclass(frozen=True)
class Flag(Field):
    def clean(self, value: Any) -> bool:
        if isinstance(value, bool):
            return value
        raise self.refuse(value)

    def allowed(self) -> str:
        return "true or false"

    def schema(self) -> dict[str, Any]:
        return {"type": "boolean"}


@dataclass(frozen=True)
class Text(Field):
    longest: int = 1000

    def clean(self, value: Any) -> str:
        if isinstance(value, str) and len(value) <= self.longest:
            return value
        raise self.refuse(value)

    def allowed(self) -> str:
        return f"text of at most {self.longest} characters"

    def schema(self) -> dict[str, Any]:
        return {"type": "string", "maxLength": self.longest}


@dataclass(frozen=True)
class Choice(Field):
    """One of a few words. Files store an option's position, so new options go last."""

    options: tuple[str, ...] = ()

    def clean(self, value: Any) -> str:
        for option in self.options:
            if option.lower() == str(value).lower():
                return option
        raise unknown("choice", value, self.options)

    def allowed(self) -> str:
        return f"one of {', '.join(self.options)}"

    def schema(self) -> dict[str, Any]:
        return {"enum": list(self.options)}


@dataclass(frozen=True)
class ListOf(Field):
    item: Field
    noun: str = "item"

    def clean(self, value: Any) -> tuple[Any, ...]:
        if not isinstance(value, list | tuple):
            raise self.refuse(value)
        items = []
        try:
            for item in value:
                items.append(self.item.clean(item))
        except InputError as error:
            name = item.get("name") if isinstance(item, Mapping) else None
            raise InputError(f"{place_in_list(self.noun, len(items), name)}: {error}") from None
        return tuple(items)

    def allowed(self) -> str:
        return f"a list, each {self.noun} {self.item.allowed()}"

    def schema(self) -> dict[str, Any]:
        return {"type": "array", "items": self.item.schema()}

    def to_json(self, value: tuple[Any, ...]) -> list[Any]:
        return [self.item.to_json(item) for item in value]


@dataclass(frozen=True)
class Named(Field):
    """Values under names of the user's choosing."""

    item: Field

    def clean(self, value: Any) -> dict[str, Any]:
        if not isinstance(value, Mapping):
            raise self.refuse(value)
        items = {}
        for name, item in value.items():
            with located(name):
                items[name] = self.item.clean(item)
        return items

    def allowed(self) -> str:
        return f"an object that maps each name to {self.item.allowed()}"

    def schema(self) -> dict[str, Any]:
        return {"type": "object", "additionalProperties": self.item.schema()}

    def to_json(self, value: Mapping[str, Any]) -> dict[str, Any]:
        return {name: self.item.to_json(item) for name, item in value.items()}


def place_in_list(noun: str, index: int, name: object = None) -> str:
    """How a message points at an item: `light 3 ("Apron flood")`, counting from 1."""
    return f'{noun} {index + 1} ("{name!s:.80}")' if name else f"{noun} {index + 1}"
