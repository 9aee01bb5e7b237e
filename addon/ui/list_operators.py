"""Adding to and removing from the lists of a light and of the scene."""

from typing import Any

import bpy
from bpy.props import EnumProperty, IntProperty
from bpy.types import Context, Operator

from ...core.errors import InputError
from ...core.lights import BEHAVIOR_CLASSES
from ..scene.properties import class_items
from . import editing
from .light_operators import OnLight
from .operator import Reporting

_POSITION: Any = IntProperty(name="Index", min=0, options={"HIDDEN"})


class _OnLightList(OnLight):
    @classmethod
    def poll(cls, context: Context) -> bool:
        return super().poll(context) and not (
            context.object.library or context.object.override_library
        )


class DRM_LIGHTS_OT_add_behavior(_OnLightList, Operator):
    """Make the light change with time"""

    bl_idname = "drm_lights.add_behavior"
    bl_label = "Add Behavior"

    behavior_class: EnumProperty(name="Behavior", items=class_items(BEHAVIOR_CLASSES))

    def run(self, context: Context) -> None:
        context.object.drm_light.behaviors.add().behavior_class = self.behavior_class


class DRM_LIGHTS_OT_remove_behavior(_OnLightList, Operator):
    """Remove this behavior, with its keyframes and drivers"""

    bl_idname = "drm_lights.remove_behavior"
    bl_label = "Remove Behavior"

    index: _POSITION

    def run(self, context: Context) -> None:
        editing.remove_item(context.object.drm_light.behaviors, self.index)
        context.object.update_tag()


class DRM_LIGHTS_OT_attach(_OnLightList, Operator):
    """Start the light's scope at the other selected objects, or at one that you then choose"""

    bl_idname = "drm_lights.attach"
    bl_label = "Attach to Object"

    def run(self, context: Context) -> None:
        items = context.object.drm_light.attached_to
        taken = {context.object, *(item.object for item in items)}
        for obj in [obj for obj in context.selected_objects if obj not in taken] or [None]:
            items.add().object = obj


class DRM_LIGHTS_OT_detach(_OnLightList, Operator):
    """Take this object out of the light's attachments"""

    bl_idname = "drm_lights.detach"
    bl_label = "Detach from Object"

    index: _POSITION

    def run(self, context: Context) -> None:
        editing.remove_item(context.object.drm_light.attached_to, self.index)
        context.object.update_tag()


class DRM_LIGHTS_OT_add_variable(Reporting, Operator):
    """Add a number that control links can read, and that you can keyframe"""

    bl_idname = "drm_lights.add_variable"
    bl_label = "Add Variable"

    def run(self, context: Context) -> None:
        variables = context.scene.drm_lights.variables
        variables.add().name = editing.unique_name(variables, "variable")


class DRM_LIGHTS_OT_remove_variable(Reporting, Operator):
    """Remove this variable, with its keyframes and drivers"""

    bl_idname = "drm_lights.remove_variable"
    bl_label = "Remove Variable"

    index: _POSITION

    def run(self, context: Context) -> None:
        editing.remove_variable(context.scene, self.index)
        context.scene.update_tag()


class DRM_LIGHTS_OT_add_color_table(Reporting, Operator):
    """Add a list of colors that many lights can share"""

    bl_idname = "drm_lights.add_color_table"
    bl_label = "Add Color Table"

    def run(self, context: Context) -> None:
        tables = context.scene.drm_lights.color_tables
        name, table = editing.unique_name(tables, "Colors"), tables.add()
        table.name, table.colors.add().color = name, (1, 1, 1)


class DRM_LIGHTS_OT_remove_color_table(Reporting, Operator):
    """Remove this color table"""

    bl_idname = "drm_lights.remove_color_table"
    bl_label = "Remove Color Table"

    index: _POSITION

    def run(self, context: Context) -> None:
        editing.remove_table(context.scene, self.index)
        context.scene.update_tag()


class DRM_LIGHTS_OT_add_color(Reporting, Operator):
    """Add a color to the end of this table"""

    bl_idname = "drm_lights.add_color"
    bl_label = "Add Color"

    table: _POSITION

    def run(self, context: Context) -> None:
        _table(context.scene, self.table).colors.add().color = (1, 1, 1)


class DRM_LIGHTS_OT_remove_color(Reporting, Operator):
    """Remove this color. Lights that use later ones keep theirs"""

    bl_idname = "drm_lights.remove_color"
    bl_label = "Remove Color"

    table: _POSITION
    index: _POSITION

    def run(self, context: Context) -> None:
        editing.remove_color(_table(context.scene, self.table), self.index)
        context.scene.update_tag()


def _table(scene: bpy.types.Scene, index: int) -> Any:
    if index >= len(tables := scene.drm_lights.color_tables):
        raise InputError(f"There is no color table {index}; the scene has {len(tables)}")
    return tables[index]


CLASSES = (
    DRM_LIGHTS_OT_add_behavior,
    DRM_LIGHTS_OT_remove_behavior,
    DRM_LIGHTS_OT_attach,
    DRM_LIGHTS_OT_detach,
    DRM_LIGHTS_OT_add_variable,
    DRM_LIGHTS_OT_remove_variable,
    DRM_LIGHTS_OT_add_color_table,
    DRM_LIGHTS_OT_remove_color_table,
    DRM_LIGHTS_OT_add_color,
    DRM_LIGHTS_OT_remove_color,
)
