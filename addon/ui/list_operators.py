"""Adding to and removing from the lists of a light and of the scene."""

from collections.abc import Callable
from typing import Any

from bpy.props import EnumProperty, IntProperty
from bpy.types import Context, Operator, Scene

from ...core.errors import InputError
from ...core.lights import BEHAVIOR_CLASSES
from ..scene.properties import class_items
from . import editing
from .light_operators import EditingLight
from .operator import Reporting

_POSITION = IntProperty(name="Index", min=0, options={"HIDDEN"})

CLASSES: list[type] = []


def _operator(label: str, base: type = Reporting, **properties: Any) -> Callable[[Any], None]:
    """Make an operator of a function, which gives its name and tooltip and takes its properties."""

    def add(edit: Any) -> None:
        def run(operator: Operator, context: Context) -> None:
            edit(context, **{name: getattr(operator, name) for name in properties})
            # Blender does not notice that a list has become shorter.
            (context.object if base is EditingLight else context.scene).update_tag()

        members = {"bl_idname": f"drm_lights.{edit.__name__}", "bl_label": label, "run": run}
        members |= {"__doc__": edit.__doc__, "__annotations__": properties}
        CLASSES.append(type(f"DRM_LIGHTS_OT_{edit.__name__}", (base, Operator), members))

    return add


@_operator(
    "Add Behavior",
    EditingLight,
    behavior_class=EnumProperty(name="Behavior", items=class_items(BEHAVIOR_CLASSES)),
)
def add_behavior(context: Context, behavior_class: str) -> None:
    """Make the light change with time"""
    context.object.drm_light.behaviors.add().behavior_class = behavior_class


@_operator("Remove Behavior", EditingLight, index=_POSITION)
def remove_behavior(context: Context, index: int) -> None:
    """Remove this behavior, with its keyframes and drivers"""
    editing.remove_item(context.object.drm_light.behaviors, index)


@_operator("Attach to Object", EditingLight)
def attach(context: Context) -> None:
    """Start the light's scope at the other selected objects, or at one that you then choose"""
    items = context.object.drm_light.attached_to
    taken = {context.object, *(item.object for item in items)}
    for obj in [obj for obj in context.selected_objects if obj not in taken] or [None]:
        items.add().object = obj


@_operator("Detach from Object", EditingLight, index=_POSITION)
def detach(context: Context, index: int) -> None:
    """Take this object out of the light's attachments"""
    editing.remove_item(context.object.drm_light.attached_to, index)


@_operator("Add Variable")
def add_variable(context: Context) -> None:
    """Add a number that control links can read, and that you can keyframe"""
    variables = context.scene.drm_lights.variables
    variables.add().name = editing.unique_name(variables, "variable")


@_operator("Remove Variable", index=_POSITION)
def remove_variable(context: Context, index: int) -> None:
    """Remove this variable, with its keyframes and drivers"""
    editing.remove_variable(context.scene, index)


@_operator("Add Color Table")
def add_color_table(context: Context) -> None:
    """Add a list of colors that many lights can share"""
    tables = context.scene.drm_lights.color_tables
    name, table = editing.unique_name(tables, "Colors"), tables.add()
    table.name, table.colors.add().color = name, (1, 1, 1)


@_operator("Remove Color Table", index=_POSITION)
def remove_color_table(context: Context, index: int) -> None:
    """Remove this color table"""
    editing.remove_table(context.scene, index)


@_operator("Add Color", table=_POSITION)
def add_color(context: Context, table: int) -> None:
    """Add a color to the end of this table"""
    _table(context.scene, table).colors.add().color = (1, 1, 1)


@_operator("Remove Color", table=_POSITION, index=_POSITION)
def remove_color(context: Context, table: int, index: int) -> None:
    """Remove this color. Lights that use later ones keep theirs"""
    editing.remove_color(_table(context.scene, table), index)


def _table(scene: Scene, index: int) -> Any:
    if index >= len(tables := scene.drm_lights.color_tables):
        raise InputError(f"There is no color table {index}; the scene has {len(tables)}")
    return tables[index]
