"""Colors, given inline or as an entry of a named table."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from typing import Annotated, Any

from ..errors import InputError, unknown
from .fields import Color, Field, Number, Text, Triple, Whole
from .records import Nested, Record

BLACK = (0.0, 0.0, 0.0)
WHITE = (1.0, 1.0, 1.0)

Level = Annotated[float, Number("The full intensity of this color")]


class InlineColor(Record):
    """A color of a light point."""

    color: Annotated[Triple, Color("The color that an eye sees")] = WHITE
    intensity_level: Level = 1.0


class ColorIndex(Record):
    """A color that is looked up in a table, so that one edit recolors every light that uses it."""

    table: Annotated[str, Text("The name of the color table")] = ""
    index: Annotated[int, Whole("The entry of the table, counting from 0")] = 0
    intensity_level: Level = 1.0

    def look_up(self, tables: Mapping[str, Sequence[Triple]]) -> InlineColor:
        if self.table not in tables:
            raise unknown("color table", self.table, tables)
        colors = tables[self.table]
        if self.index >= len(colors):
            raise InputError(
                f'index {self.index} is past the end of table "{self.table}", '
                f"whose {len(colors)} colors count from 0"
            )
        return InlineColor(color=colors[self.index], intensity_level=self.intensity_level)


_INDEX = Nested("", ColorIndex)


@dataclass(frozen=True)
class Indexable(Field):
    """A color field that takes a `ColorIndex` in place of its inline form."""

    inline: Field

    def clean(self, value: Any) -> Any:
        indexed = isinstance(value, ColorIndex) or (
            isinstance(value, dict) and any(key.lower() in ("table", "index") for key in value)
        )
        return (_INDEX if indexed else self.inline).clean(value)

    def allowed(self) -> str:
        return f"{self.inline.allowed()}, or a color index"

    def schema(self) -> dict[str, Any]:
        return {"anyOf": [self.inline.schema(), _INDEX.schema()]}

    def to_json(self, value: Any) -> Any:
        return (_INDEX if isinstance(value, ColorIndex) else self.inline).to_json(value)

    def resolve(self, value: ColorIndex, tables: Mapping[str, Sequence[Triple]]) -> Any:
        """The inline form of an indexed color."""
        found = value.look_up(tables)
        if isinstance(self.inline, Nested):
            return found
        return self.inline.clean([channel * found.intensity_level for channel in found.color])
