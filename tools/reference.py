"""Write the pages of docs/ that follow from the declarations of the fields."""

import json
from pathlib import Path

from drm_lights.core.baking.options import BakeOptions
from drm_lights.core.formats.document import schema
from drm_lights.core.lights import (
    BEHAVIOR_CLASSES,
    LIGHT_CLASSES,
    ColorIndex,
    InlineColor,
    Light,
    LightPoint,
    LightString,
    Lobe,
    Source,
)
from drm_lights.core.lights.records import Record

DOCS = Path(__file__).resolve().parents[1] / "docs"

_INTRODUCTION = """# Fields

Every field of the [light document](document.md), of the Python classes and of the bake.
`tools/reference.py` writes this page from the code."""


def pages() -> dict[Path, str]:
    families = (Light, Source, LightPoint)
    sections = [
        _INTRODUCTION,
        _section("Every light", Light),
        _section("Every source", Source, Light),
        _section("Every light point", LightPoint, Light),
    ]
    for name, light_class in LIGHT_CLASSES.items():
        family = next(base for base in reversed(families) if issubclass(light_class, base))
        sections.append(_section(f"`{name}`", light_class, family))
    sections += [_section(f"Behavior `{name}`", kind) for name, kind in BEHAVIOR_CLASSES.items()]
    parts = {"Lobe": Lobe, "Inline color": InlineColor, "Color index": ColorIndex}
    parts |= {"Light string": LightString, "Bake options": BakeOptions}
    sections += [_section(title, record) for title, record in parts.items()]
    return {
        DOCS / "fields.md": "\n\n".join(sections) + "\n",
        DOCS / "lights.schema.json": json.dumps(schema(), indent=1, ensure_ascii=False) + "\n",
    }


def _section(title: str, record: type[Record], inherited: type[Record] = Record) -> str:
    defaults = record.schema()["properties"]
    rows = [
        f"| `{name}` | {field.description} | {field.allowed()} | {_default(defaults[name])} |"
        for name, field in record.FIELDS.items()
        if name not in inherited.FIELDS
    ]
    table = ["| Field | Meaning | Allowed | Default |", "|---|---|---|---|", *rows] if rows else []
    summary = [record.__doc__] if record.CLASS else []
    return "\n\n".join(filter(None, [f"## {title}", *summary, "\n".join(table)]))


def _default(field_schema: dict[str, object]) -> str:
    return f"`{json.dumps(field_schema['default'])}`" if "default" in field_schema else ""


if __name__ == "__main__":
    for path, text in pages().items():
        path.write_text(text, "utf-8")
