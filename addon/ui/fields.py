"""Panel rows for the fields of a record."""

from collections.abc import Container
from typing import Any

from bpy.types import UILayout

from ...core.lights.records import Record
from ..scene import bindings


def sections(record: type[Record]) -> list[str]:
    fields = bindings.stored_fields(record).values()
    return list(dict.fromkeys(field.section for field in fields if field.section))


def draw_section(
    layout: UILayout, group: Any, record: type[Record], section: str, unused: Container[str] = ()
) -> None:
    """The fields of one section. Those in `unused` are grayed."""
    for name, field in bindings.stored_fields(record).items():
        if field.section == section:
            column = layout.column()
            column.active = name not in unused
            for leaf in bindings.field_leaves(name, field, bindings.Leaf(field, None, "")):
                column.prop(group, leaf)
