"""What the lights of a scene share: variables and color tables."""

from bpy.props import StringProperty
from bpy.types import Context, UILayout

from ..scene.properties import DRM_ColorTable, DRM_Variable
from . import editing
from .places import in_properties, in_sidebar


def remove_button(layout: UILayout, operator: str, **properties: int) -> None:
    button = layout.operator(f"drm_lights.{operator}", text="", icon="X", emboss=False)
    for name, value in properties.items():
        setattr(button, name, value)


class Variables:
    bl_label = "Variables"
    bl_options = {"DEFAULT_CLOSED"}
    layout: UILayout

    def draw(self, context: Context) -> None:
        for index, variable in enumerate(context.scene.drm_lights.variables):
            row = self.layout.row(align=True)
            row.prop(variable, "label", text="")
            row.prop(variable, "value", text="")
            row.prop_decorator(variable, "value")
            remove_button(row, "remove_variable", index=index)
        self.layout.operator("drm_lights.add_variable", icon="ADD")


class ColorTables:
    bl_label = "Color Tables"
    bl_options = {"DEFAULT_CLOSED"}
    layout: UILayout

    def draw(self, context: Context) -> None:
        for number, table in enumerate(context.scene.drm_lights.color_tables):
            box = self.layout.box()
            row = box.row(align=True)
            row.prop(table, "label", text="", icon="COLOR")
            remove_button(row, "remove_color_table", index=number)
            column = box.column(align=True)
            for index, entry in enumerate(table.colors):
                row = column.row(align=True)
                row.prop(entry, "color", text=str(index))
                remove_button(row, "remove_color", table=number, index=index)
            box.operator("drm_lights.add_color", icon="ADD").table = number
        self.layout.operator("drm_lights.add_color_table", icon="ADD")


CLASSES = (
    in_sidebar(Variables, "variables"),
    in_sidebar(ColorTables, "color_tables"),
    in_properties(Variables, "variables", "scene"),
    in_properties(ColorTables, "color_tables", "scene"),
)
# A callback on `name` itself would not learn the old name, which lights still refer to.
PROPERTIES = tuple(
    (
        group,
        "label",
        StringProperty(
            name="Name",
            description="What lights call it. Those that use it follow a new name",
            get=lambda item: item.name,
            set=rename,
        ),
    )
    for group, rename in (
        (DRM_Variable, editing.rename_variable),
        (DRM_ColorTable, editing.rename_table),
    )
)
