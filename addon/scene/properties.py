"""What a .blend file stores of lights: `Object.drm_light` and `Scene.drm_lights`.

These properties are a file format. Enum items keep their numbers, and a change of meaning
needs a new `DATA_VERSION` and a migration.
"""

import math
from collections.abc import Mapping
from typing import Any

import bpy
from bpy.props import (
    CollectionProperty,
    EnumProperty,
    FloatProperty,
    FloatVectorProperty,
    IntProperty,
    PointerProperty,
    StringProperty,
)
from bpy.types import Context, PropertyGroup

from ...core.lights import BEHAVIOR_CLASSES, LIGHT_CLASSES
from ...core.lights.records import Record
from . import bindings
from .units import meters_per_unit

DATA_VERSION = 1
NO_LIGHT = "none"


def _edited(group: PropertyGroup, context: Context) -> None:
    """Blender tells the dependency graph of a script's edit only if a callback exists."""


_OVERRIDABLE: dict[str, Any] = {"override": {"LIBRARY_OVERRIDABLE"}}
_EDITABLE: dict[str, Any] = {"update": _edited, **_OVERRIDABLE}


def class_items(classes: Mapping[str, type[Record]]) -> list[tuple[str, str, str, int]]:
    return [
        (name, getattr(record, "LABEL", name.title()), (record.__doc__ or "").rstrip("."), number)
        for number, (name, record) in enumerate(classes.items(), 1)
    ]


def _behavior_class_changed(behavior: Any, context: Context) -> None:
    record = BEHAVIOR_CLASSES[behavior.behavior_class]
    bindings.set_unset(behavior, record, meters_per_unit(context.scene))


def _light_class_changed(light: Any, context: Context) -> None:
    if light.light_class == NO_LIGHT:
        return
    record = LIGHT_CLASSES[light.light_class]
    light.version = max(light.version, DATA_VERSION)
    bindings.set_unset(light, record, meters_per_unit(context.scene))
    for name in ("axis_lean", "string_mode", "string_spacing", "string_aim", "string_phase_step"):
        if not light.is_property_set(name):
            setattr(light, name, getattr(light, name))
    # A default that a class changes is part of what the class means, such as VRML's clamp.
    for name, inherited in record.__mro__[1].DEFAULTS.items():
        if record.DEFAULTS[name] != inherited:
            setattr(light, name, record.DEFAULTS[name])


class DRM_Behavior(PropertyGroup):
    behavior_class: EnumProperty(
        name="Behavior",
        description="How the light changes with time",
        items=class_items(BEHAVIOR_CLASSES),
        update=_behavior_class_changed,
    )


class DRM_Aggregate(PropertyGroup):
    """Its `name` stands in for an object that is not in this file."""

    object: PointerProperty(
        name="Object",
        description="An object at which the light's scope starts",
        type=bpy.types.Object,
        **_EDITABLE,
    )


class DRM_Light(PropertyGroup):
    version: IntProperty(options={"HIDDEN"})
    light_class: EnumProperty(
        name="Class",
        description="The kind of DRM light that this object carries",
        items=[(NO_LIGHT, "None", "The object carries no light", 0), *class_items(LIGHT_CLASSES)],
        update=_light_class_changed,
        options=set(),
        **_OVERRIDABLE,
    )
    axis_lean: FloatProperty(
        name="Axis Lean",
        description="How far the axis of rotation leans from the object's +Y toward the beam, "
        "so that a beam aimed upward can sweep a level circle",
        subtype="ANGLE",
        min=math.radians(-89.99),
        max=math.radians(89.99),
        **_EDITABLE,
    )
    behaviors: CollectionProperty(type=DRM_Behavior, **_OVERRIDABLE)
    attached_to: CollectionProperty(type=DRM_Aggregate, **_OVERRIDABLE)
    string_mode: EnumProperty(
        name="Lamps",
        description="Where the object carries lamps",
        items=[
            ("SINGLE", "Single", "One lamp at the object's origin", 0),
            ("VERTICES", "Vertices", "A lamp at each vertex of the mesh", 1),
            ("CURVE", "Along Curve", "Lamps at an even spacing along the curve", 2),
        ],
        **_EDITABLE,
    )
    string_spacing: FloatProperty(
        name="Spacing",
        description="The distance between lamps along the curve",
        default=10,
        min=1e-3,
        unit="LENGTH",
        **_EDITABLE,
    )
    string_aim: EnumProperty(
        name="Aim",
        description="Where the lamps point, unless the mesh has a drm_direction attribute",
        items=[
            ("OBJECT", "Object", "All along the object's -Z", 0),
            ("SHAPE", "Follow Shape", "Along each vertex's normal, or along the curve", 1),
        ],
        **_EDITABLE,
    )
    string_phase_step: FloatProperty(
        name="Phase Step",
        description="How much later each lamp's behaviors run than those of the lamp before",
        unit="TIME_ABSOLUTE",
        precision=3,
        **_EDITABLE,
    )


DRM_Behavior.__annotations__ |= bindings.declare(BEHAVIOR_CLASSES.values(), **_EDITABLE)
DRM_Light.__annotations__ |= bindings.declare(LIGHT_CLASSES.values(), **_EDITABLE)


class DRM_Variable(PropertyGroup):
    name: StringProperty(name="Name", description="What control links call it", **_EDITABLE)
    value: FloatProperty(name="Value", description="The variable's value", **_EDITABLE)


class DRM_TableColor(PropertyGroup):
    color: FloatVectorProperty(
        name="Color",
        description="The color of every light that uses this entry",
        subtype="COLOR",
        min=0,
        soft_max=1,
        default=(1, 1, 1),
        **_EDITABLE,
    )


class DRM_ColorTable(PropertyGroup):
    name: StringProperty(name="Name", description="What lights call the table", **_EDITABLE)
    colors: CollectionProperty(type=DRM_TableColor)


class DRM_SceneLights(PropertyGroup):
    variables: CollectionProperty(type=DRM_Variable)
    color_tables: CollectionProperty(type=DRM_ColorTable)


CLASSES = (
    DRM_Behavior,
    DRM_Aggregate,
    DRM_Light,
    DRM_Variable,
    DRM_TableColor,
    DRM_ColorTable,
    DRM_SceneLights,
)
PROPERTIES = (
    (bpy.types.Object, "drm_light", PointerProperty(type=DRM_Light, **_OVERRIDABLE)),
    (bpy.types.Scene, "drm_lights", PointerProperty(type=DRM_SceneLights)),
)
