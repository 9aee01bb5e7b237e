"""Kinds of field that paths and expectations need beyond those of lights."""

from dataclasses import dataclass
from typing import Any

from ..lights.fields import Field, ListOf


@dataclass(frozen=True)
class Maybe(Field):
    """A value that may be left out."""

    item: Field

    def clean(self, value: Any) -> Any:
        return None if value is None else self.item.clean(value)

    def to_json(self, value: Any) -> Any:
        return None if value is None else self.item.to_json(value)


@dataclass(frozen=True)
class Words(ListOf):
    """A list of words, where a single one needs no brackets."""

    def clean(self, value: Any) -> tuple[Any, ...]:
        return super().clean([value] if isinstance(value, str) else value)
