"""Panel rows for the fields of a record."""

from collections.abc import Container
from typing import Any

import bpy
from bpy.types import UILayout

from ...core.lights.colors import Indexable
from ...core.lights.fields import Field
from ...core.lights.records import Nested, Record
from ..scene import bindings

# Under its section's title, the standard's name is often longer than it needs to be.
_LABELS = {
    "ambient_color": "Ambient",
    "diffuse_color": "Diffuse",
    "specular_color": "Specular",
    "illuminates": "Illuminate Surfaces",
    "apply_to_children": "Children Only",
    "override_positional_lights": "Override Positional",
    "override_infinite_lights": "Override Infinite",
    "constant_attenuation_factor": "Constant",
    "linear_attenuation_factor": "Linear",
    "quadratic_attenuation_factor": "Quadratic",
    "clamp_attenuation": "Clamp",
    "lobe_horizontal_width": "Width H",
    "lobe_vertical_width": "V",
    "horizontal_drop_off_rate": "Drop-Off H",
    "vertical_drop_off_rate": "V",
    "cut_off_angle": "Cut-Off",
    "fall_off": "Falloff",
    "has_plane": "Split by Plane",
    "plane_angular_offset": "Offset",
    "upper_plane_angular_offset": "Upper",
    "lower_plane_angular_offset": "Lower",
    "minimum_color_intensity": "Minimum",
    "light_extinguishing_range": "Range",
    "candela_value": "Candela",
    "light_diameter": "Diameter",
    "display_type": "Display",
    "random_area_light": "Random Area",
    "use_frame": "Chosen Frame",
    "use_eye": "Highlights",
    "refine": "Before Each Bake",
    "refine_tolerance": "Tolerance",
    "refine_budget": "Vertex Budget",
    "refine_spacing": "Finest Spacing",
    "occlusion_distance": "Distance",
    "occlusion_rays": "Rays",
}


def sections(record: type[Record]) -> list[str]:
    fields = bindings.stored_fields(record).values()
    return list(dict.fromkeys(field.section for field in fields if field.section))


def draw_section(
    layout: UILayout, group: Any, record: type[Record], section: str, unused: Container[str] = ()
) -> None:
    """The fields of one section. Those in `unused` are grayed."""
    for name, field in bindings.stored_fields(record).items():
        if field.section == section:
            column = layout.column(align=True)
            column.active = name not in unused
            _draw_field(column, group, name, field)


def _draw_field(layout: UILayout, group: Any, name: str, field: Field) -> None:
    if isinstance(field, Indexable):
        _draw_color(layout, group, name, field)
    elif name == "light_set":
        layout.prop_search(group, name, bpy.data, "collections")
    else:
        for leaf in bindings.field_leaves(name, field, bindings.Leaf(field, None, "")):
            layout.prop(group, leaf, text=_LABELS.get(leaf))


def _draw_color(layout: UILayout, group: Any, name: str, field: Indexable) -> None:
    """An inline color, or a table's entry. The choice shows once the scene has a table."""
    label, has_level = _LABELS.get(name, name.title()), isinstance(field.inline, Nested)
    if getattr(field.inline, "optional", False):
        layout.prop(group, f"has_{name}", text=label)
        if not getattr(group, f"has_{name}"):
            return
        label = "Color"
    shared, table_name = bpy.context.scene.drm_lights, getattr(group, f"{name}_table")
    table, index = shared.color_tables.get(table_name), getattr(group, f"{name}_index")
    if not table_name:
        layout.prop(group, f"{name}_color" if has_level else name, text=label)
    elif table is not None and index < len(table.colors):
        layout.prop(table.colors[index], "color", text=label)
    if table_name or shared.color_tables:
        layout.prop_search(group, f"{name}_table", shared, "color_tables", icon="COLOR")
    if table_name:
        layout.prop(group, f"{name}_index")
    if table_name or has_level:
        layout.prop(group, f"{name}_intensity_level", text="Level")
