"""Adding lights, converting Blender's own, and working with the active one."""

from typing import Any

import bpy
from bpy.props import BoolProperty, EnumProperty
from bpy.types import Context, Menu, Operator

from ...core.errors import InputError
from ...core.lights import LIGHT_CLASSES, Light, LightPoint, Source
from ...core.wording import counted
from ..bake.targets import is_foreign
from ..scene.carriers import carries_light, new_carrier, read_light
from ..scene.objects import activate, collection_for_new, select_only
from ..scene.properties import class_items
from ..scene.units import meters_per_unit
from ..scene.writing import convert_native
from .editing import overwrite_light
from .jobs import Job, Steps
from .lit_objects import lit_by
from .operator import Reporting


class OnLight(Reporting):
    """A mixin for operators on the active light."""

    @classmethod
    def poll(cls, context: Context) -> bool:
        return carries_light(context.object)


class EditingLight(OnLight):
    """A mixin for operators that change the active light's lists."""

    poll_message_set: Any

    @classmethod
    def poll(cls, context: Context) -> bool:
        if super().poll(context) and is_foreign(context.object):
            cls.poll_message_set("The light comes from a library; make it local first")
            return False
        return super().poll(context)


def class_icon(light_class: type[Light]) -> str:
    usual = "LIGHT_SPOT" if issubclass(light_class, Source) else "PROP_ON"
    return {"infinite": "LIGHT_SUN", "positional": "LIGHT_POINT"}.get(light_class.CLASS, usual)


class DRM_LIGHTS_OT_add(Reporting, Operator):
    bl_idname = "drm_lights.add"
    bl_label = "Add DRM Light"

    light_class: EnumProperty(name="Class", items=class_items(LIGHT_CLASSES))

    @classmethod
    def description(cls, context: Context, properties: bpy.types.OperatorProperties) -> str:
        return (LIGHT_CLASSES[properties.light_class].__doc__ or "").rstrip(".")

    @classmethod
    def poll(cls, context: Context) -> bool:
        return context.mode == "OBJECT"

    def run(self, context: Context) -> None:
        light_class = LIGHT_CLASSES[self.light_class]
        # Sources start out shining down, and light points facing the Front view.
        direction = (0, -1, 0) if issubclass(light_class, LightPoint) else (0, 0, -1)
        light, unit = light_class(direction=direction), meters_per_unit(context.scene)
        obj = new_carrier(light, collection_for_new(context), unit)
        obj.location = context.scene.cursor.location
        activate(context, obj)


class DRM_LIGHTS_OT_convert(Reporting, Operator):
    """Give Blender's own point, spot and sun lights the DRM light that matches them"""

    bl_idname = "drm_lights.convert"
    bl_label = "Convert Blender Lights"

    selected_only: BoolProperty(name="Selected Only", description="Convert only selected lights")

    def run(self, context: Context) -> None:
        objects = context.view_layer.objects.selected if self.selected_only else bpy.data.objects
        converted = convert_native(objects, context.scene)
        self.report({"INFO"}, f"Converted {counted(len(converted), 'light')}")


class DRM_LIGHTS_OT_copy_to_selected(OnLight, Operator):
    """Give the other selected lights these settings. Their attachments and strings stay"""

    bl_idname = "drm_lights.copy_to_selected"
    bl_label = "Copy Settings to Selected"

    def run(self, context: Context) -> None:
        unit = meters_per_unit(context.scene)
        light = read_light(context.object, unit)
        others = [
            obj
            for obj in context.view_layer.objects.selected
            if obj != context.object and carries_light(obj) and not is_foreign(obj)
        ]
        if not others:
            raise InputError("Select the lights to copy to, and then the one to copy from")
        for obj in others:
            overwrite_light(obj, light, unit)
        self.report({"INFO"}, f"Copied the settings to {counted(len(others), 'light')}")


class DRM_LIGHTS_OT_select_lit(Job, Operator):
    """Select the objects that have a vertex which this light reaches"""

    bl_idname = "drm_lights.select_lit"
    bl_label = "Select What It Lights"

    @classmethod
    def poll(cls, context: Context) -> bool:
        return carries_light(context.object) and context.mode == "OBJECT"

    def casts_rays(self) -> bool:
        return False

    def steps(self, context: Context) -> Steps:
        yield 0
        lit = lit_by(context, context.object)
        select_only(context, lit)
        self.report({"INFO"}, f"It reaches {counted(len(lit), 'object')}")


class DRM_LIGHTS_MT_add(Menu):
    bl_label = "DRM Light"

    def draw(self, context: Context) -> None:
        for family in (Source, LightPoint):
            for name, light_class in LIGHT_CLASSES.items():
                if issubclass(light_class, family):
                    icon = class_icon(light_class)
                    add = self.layout.operator("drm_lights.add", text=light_class.LABEL, icon=icon)
                    add.light_class = name
            self.layout.separator()
        self.layout.operator("drm_lights.convert", icon="LIGHT_DATA")


def _add_menu(menu: Menu, context: Context) -> None:
    menu.layout.menu("DRM_LIGHTS_MT_add", icon="OUTLINER_OB_LIGHT")


CLASSES = (
    DRM_LIGHTS_OT_add,
    DRM_LIGHTS_OT_convert,
    DRM_LIGHTS_OT_copy_to_selected,
    DRM_LIGHTS_OT_select_lit,
    DRM_LIGHTS_MT_add,
)
MENUS = (("VIEW3D_MT_add", _add_menu),)
