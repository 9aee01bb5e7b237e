"""The nodes of a file, whatever its encoding, and typed access to their fields."""

import re
from dataclasses import dataclass, field, replace
from pathlib import Path
from typing import Any

import numpy as np
from numpy.typing import NDArray

from ...errors import InputError, located
from ...lights.fields import Triple
from ..limits import Budget
from .numerals import parse_numbers

MOST_DEPTH = 128
"""Less than in other formats, since the Classic parser takes several calls for a level."""

MARK = "drm_lights"
"""The name of our metadata, and the title of our WorldInfo."""

QUOTED = re.compile(r'"((?:[^"\\]++|\\.)*+)"', re.DOTALL)
_LOOSELY_QUOTED = re.compile(QUOTED.pattern + "?", re.DOTALL)
_ESCAPE = re.compile(r'\\(["\\])')


def unescaped(text: str) -> str:
    return _ESCAPE.sub(r"\1", text)


def quoted(text: str) -> str:
    return '"' + text.replace("\\", "\\\\").replace('"', '\\"') + '"'


@dataclass(eq=False)
class File:
    path: Path
    version: tuple[int, int] = (2, 0)
    """VRML97 is 2.0, and X3D starts at 3.0."""
    units: dict[str, float] = field(default_factory=dict)
    """Meters per length unit and radians per angle unit, under "length" and "angle"."""
    roots: list["Element"] = field(default_factory=list)
    prototypes: dict[str, "Prototype"] = field(default_factory=dict)
    is_dialect: bool = False
    """Whether a light has `fallOff` or `specularColor`, which brings other defaults."""
    is_inlined: bool = False
    routes: int = 0
    annotations: dict[str, str] = field(default_factory=dict)
    """From our WorldInfo, by DEF name. What belongs to the whole file is under `MARK`."""


@dataclass(eq=False)
class Element:
    """A node. `USE` makes one element the child of several, or even of itself.

    A field is a list of elements, a list of strings, or text that is parsed when it is asked for.
    The writer's fields may be arrays, too.
    """

    type: str
    file: File = field(default_factory=lambda: File(Path()))
    line: int = 0
    name: str = ""
    fields: dict[str, Any] = field(default_factory=dict)
    links: dict[str, str] = field(default_factory=dict)
    """`IS`: the field of the enclosing prototype that each field takes its value from."""
    prototype: "Prototype | None" = None

    @property
    def place(self) -> str:
        inside = f"{self.file.path.name}: " if self.file.is_inlined else ""
        return f"{inside}line {self.line}: {self.type:.80}" if self.line else self.type

    def elements(self, name: str) -> list["Element"]:
        value = self.fields.get(name)
        return [v for v in value if isinstance(v, Element)] if isinstance(value, list) else []

    def strings(self, name: str) -> list[str]:
        value = self.fields.get(name, [])
        if isinstance(value, list):
            return [item for item in value if isinstance(item, str)]
        if value.lstrip().startswith('"'):
            return [unescaped(item) for item in _LOOSELY_QUOTED.findall(value)]
        return [value] if value.strip() else []

    def flag(self, name: str, default: bool) -> bool:
        if name not in self.fields:
            return default
        word = self._text(name).strip().lower()
        if word not in ("true", "false"):
            raise InputError(f'{name}: must be true or false, not "{word:.40}"')
        return word == "true"

    def rows(self, name: str, width: int, unit: str = "") -> NDArray[np.float64]:
        text = self._text(name)
        with located(name):
            values = parse_numbers(text, np.float64)
            if len(values) % width:
                raise InputError(f"has {len(values):,} numbers, which is no multiple of {width}")
        return (values * self.unit(unit)).reshape(-1, width)

    def integers(self, name: str) -> NDArray[np.int64]:
        text = self._text(name)
        with located(name):
            return parse_numbers(text, np.int64)

    def vector(self, name: str, default: tuple[float, ...], unit: str = "") -> NDArray[np.float64]:
        """Defaults are in meters and radians, whatever the file's units."""
        if name not in self.fields:
            return np.array(default, np.float64)
        values = self.rows(name, 1, unit)[:, 0]
        if len(values) != len(default):
            raise InputError(f"{name}: has {len(values):,} numbers, and takes {len(default)}")
        return values

    def triple(self, name: str, default: Triple, unit: str = "") -> Triple:
        x, y, z = self.vector(name, default, unit).tolist()
        return x, y, z

    def number(self, name: str, default: float, unit: str = "") -> float:
        return float(self.vector(name, (default,), unit)[0])

    def unit(self, category: str) -> float:
        return self.file.units.get(category, 1.0)

    def _text(self, name: str) -> str:
        value = self.fields.get(name) or ""
        if not isinstance(value, str):
            raise InputError(f"{name}: cannot hold nodes or strings")
        return value


@dataclass(eq=False)
class Prototype:
    """A `PROTO`, or an `EXTERNPROTO` if it has `urls`."""

    declaration: Element
    """Its fields are the defaults."""
    urls: list[str] | None = None
    body: list[Element] = field(default_factory=list)
    varying: set[Element] = field(default_factory=set)
    """The elements of the body with an `IS` in or under them. All instances share the others."""
    size: int = 0
    """How many elements one instance copies, with the instances inside it."""

    def instantiate(self, instance: Element, characters: Budget) -> Element:
        """The body's first node, which alone is shown, with the instance's values."""
        values = self.declaration.fields | instance.fields
        copies = {
            old: Element(old.type, old.file, old.line, old.name, prototype=old.prototype)
            for old in self.varying
        }
        for old, new in copies.items():
            for name, value in old.fields.items():
                is_list = isinstance(value, list)
                new.fields[name] = [copies.get(item, item) for item in value] if is_list else value
            new.fields |= {name: values[to] for name, to in old.links.items() if to in values}
            characters.spend(sum(map(_length, new.fields.values())))
        if not self.body:
            return Element("Group", instance.file, instance.line)
        first = copies.get(self.body[0], self.body[0])
        if first.type == "Shape":
            return first
        characters.spend(sum(map(_length, first.fields.values())))
        return replace(first, name=instance.name or first.name or instance.type)


def _length(value: Any) -> int:
    """About how much text a field's value would take, written out."""
    return len(value) * (1 if isinstance(value, str) else 100)


@dataclass
class _Names:
    elements: dict[str, Element] = field(default_factory=dict)
    prototypes: dict[str, Prototype] = field(default_factory=dict)
    inside: Prototype | None = None


class Builder:
    """What the parsers of both encodings share: names, prototypes and units."""

    def __init__(self, file: File, elements: Budget) -> None:
        self.file = file
        self._elements = elements
        self._scopes = [_Names(prototypes=file.prototypes)]

    def new(self, node_type: str, name: str, line: int) -> Element:
        self._elements.spend(1)
        element = Element(node_type, self.file, line, name)
        for scope in reversed(self._scopes):
            if node_type in scope.prototypes:
                element.prototype = scope.prototypes[node_type]
                break
            if scope.inside and scope.inside.declaration.type == node_type:
                raise InputError(f'the prototype "{node_type:.80}" contains itself')
        if name:
            self._scopes[-1].elements[name] = element
        return element

    def finish(self, element: Element) -> None:
        if inside := self._scopes[-1].inside:
            children = (child for name in element.fields for child in element.elements(name))
            if element.links or not inside.varying.isdisjoint(children):
                inside.varying.add(element)
                inside.size += 1 + (element.prototype.size if element.prototype else 0)
        if element.type.endswith("Light") and not element.prototype:
            given = element.fields.keys() | element.links.keys()
            self.file.is_dialect |= bool(given & {"fallOff", "specularColor"})
        elif element.type == "WorldInfo" and element.strings("title") == [MARK]:
            self.file.annotations |= dict(i.partition(" ")[::2] for i in element.strings("info"))

    def used(self, name: str) -> Element:
        for scope in reversed(self._scopes):
            if name in scope.elements:
                return scope.elements[name]
        raise InputError(f'USE "{name:.80}" comes before any DEF of that name')

    def begin_body(self, prototype: Prototype) -> None:
        self._scopes.append(_Names(inside=prototype))

    def end_body(self) -> None:
        self._scopes.pop()

    def declare(self, prototype: Prototype) -> None:
        self._scopes[-1].prototypes[prototype.declaration.type] = prototype

    def set_unit(self, category: str, factor: str) -> None:
        values = parse_numbers(factor, np.float64)
        if len(values) != 1 or values[0] <= 0:
            raise InputError("a unit's conversion factor must be one number above 0")
        self.file.units[category.lower()] = float(values[0])
