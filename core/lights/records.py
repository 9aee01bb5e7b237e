"""Immutable, validated records, and the kinds of field that hold other records."""

import dataclasses
from collections.abc import Mapping
from dataclasses import MISSING, dataclass
from typing import Any, ClassVar, Self, dataclass_transform, get_type_hints

from ..errors import InputError, unknown
from .fields import Field


@dataclass_transform(frozen_default=True, kw_only_default=True)
class Record:
    """Subclasses become frozen, keyword-only dataclasses whose fields check themselves."""

    FIELDS: ClassVar[dict[str, Field]] = {}
    DEFAULTS: ClassVar[dict[str, Any]] = {}
    REQUIRED: ClassVar[list[str]] = []
    CLASS: ClassVar[str] = ""
    """The `class` of the record in a document, where several kinds can stand in one place."""

    def __init_subclass__(cls) -> None:
        dataclass(frozen=True, kw_only=True, repr=False)(cls)
        hints = get_type_hints(cls, include_extras=True)
        fields = dataclasses.fields(cls)  # type: ignore[arg-type]
        cls.FIELDS = {field.name: hints[field.name].__metadata__[0] for field in fields}
        cls.DEFAULTS = {field.name: field.default for field in fields}
        cls.REQUIRED = [f.name for f in fields if f.default is f.default_factory is MISSING]

    def __post_init__(self) -> None:
        values, defaults = self.__dict__, self.DEFAULTS
        try:
            for name, field in self.FIELDS.items():
                if values[name] is not defaults[name]:
                    values[name] = field.clean(values[name])
        except InputError as error:
            raise InputError(f"{name}: {error}") from None
        self.check()

    def check(self) -> None:
        """Raise `InputError` if the fields are valid one by one but not together."""

    def __repr__(self) -> str:
        changed = (name for name in self.FIELDS if getattr(self, name) != self.DEFAULTS[name])
        return f"{type(self).__name__}({', '.join(f'{n}={getattr(self, n)!r}' for n in changed)})"

    def replace(self, **changes: Any) -> Self:
        """A copy with some fields changed."""
        return dataclasses.replace(self, **changes)  # type: ignore[type-var]

    def replace_unchecked(self, changes: Mapping[str, Any]) -> Self:
        """`replace` for hot paths, where the changes are already clean."""
        copy = object.__new__(type(self))
        object.__setattr__(copy, "__dict__", {**self.__dict__, **changes})
        return copy

    @classmethod
    def from_json(cls, values: Mapping[str, Any]) -> Self:
        """The record with these fields, whatever their letter case, and defaults for the rest."""
        arguments = {}
        for key, value in values.items():
            name = key.lower()
            if name not in cls.FIELDS:
                raise unknown("field", key, cls.FIELDS)
            if name in arguments:
                raise InputError(f'"{name}" is given twice')
            arguments[name] = value
        for name in cls.REQUIRED:
            if name not in arguments:
                raise InputError(f"{name}: is missing")
        return cls(**arguments)

    def to_json(self) -> dict[str, Any]:
        """Every field, as plain lists and dictionaries."""
        values = {name: field.to_json(getattr(self, name)) for name, field in self.FIELDS.items()}
        return {"class": self.CLASS} | values if self.CLASS else values

    @classmethod
    def schema(cls) -> dict[str, Any]:
        properties = {}
        for name, field in cls.FIELDS.items():
            properties[name] = {"description": field.description} | field.schema()
            if cls.DEFAULTS[name] not in (None, MISSING):
                properties[name]["default"] = field.to_json(cls.DEFAULTS[name])
        schema = {"type": "object", "properties": properties, "additionalProperties": False}
        if cls.CLASS:
            schema["properties"] = {"class": {"const": cls.CLASS}} | properties
        required = ["class", *cls.REQUIRED] if cls.CLASS else cls.REQUIRED
        return schema | ({"required": required} if required else {})


@dataclass(frozen=True)
class Nested(Field):
    record: type[Record]
    optional: bool = False

    def clean(self, value: Any) -> Record | None:
        if isinstance(value, self.record) or (value is None and self.optional):
            return value
        if isinstance(value, Mapping):
            return self.record.from_json(value)
        raise self.refuse(value)

    def allowed(self) -> str:
        return f"an object with {', '.join(self.record.FIELDS)}" + ", or null" * self.optional

    def schema(self) -> dict[str, Any]:
        return self.record.schema() | ({"type": ["object", "null"]} if self.optional else {})

    def to_json(self, value: Record | None) -> dict[str, Any] | None:
        return None if value is None else value.to_json()


@dataclass(frozen=True)
class OneOf(Field):
    """A record of one of several classes, told apart by its `class`."""

    classes: Mapping[str, type[Record]]

    def clean(self, value: Any) -> Record:
        if isinstance(value, Record) and value.CLASS in self.classes:
            return value
        if not isinstance(value, Mapping):
            raise self.refuse(value)
        key = next((key for key in value if key.lower() == "class"), None)
        if key is None:
            raise InputError(f'"class" is missing; choose from {", ".join(self.classes)}')
        values = dict(value)
        name = str(values.pop(key)).lower()
        if name not in self.classes:
            raise unknown("class", name, self.classes)
        return self.classes[name].from_json(values)

    def allowed(self) -> str:
        return f"an object whose class is one of {', '.join(self.classes)}"

    def schema(self) -> dict[str, Any]:
        return {"oneOf": [record.schema() for record in self.classes.values()]}

    def to_json(self, value: Record) -> dict[str, Any]:
        return value.to_json()
