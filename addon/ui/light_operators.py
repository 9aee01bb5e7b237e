"""Adding lights, and converting Blender's own."""

import bpy
from bpy.props import BoolProperty, EnumProperty
from bpy.types import Context, Menu, Operator

from ...core.lights import LIGHT_CLASSES, LightPoint, Source
from ...core.wording import counted
from ..scene.carriers import new_carrier
from ..scene.properties import class_items
from ..scene.units import meters_per_unit
from ..scene.writing import convert_native
from .operator import Reporting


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
        collection = context.scene.collection if context.collection.library else context.collection
        obj = new_carrier(
            light_class(direction=direction), collection, meters_per_unit(context.scene)
        )
        obj.location = context.scene.cursor.location
        for selected in list(context.view_layer.objects.selected):
            selected.select_set(False)
        obj.select_set(True)
        context.view_layer.objects.active = obj


class DRM_LIGHTS_OT_convert(Reporting, Operator):
    """Give Blender's own point, spot and sun lights the DRM light that matches them"""

    bl_idname = "drm_lights.convert"
    bl_label = "Convert Blender Lights"

    selected_only: BoolProperty(name="Selected Only", description="Convert only selected lights")

    def run(self, context: Context) -> None:
        objects = context.view_layer.objects.selected if self.selected_only else bpy.data.objects
        converted = convert_native(objects, context.scene)
        self.report({"INFO"}, f"Converted {counted(len(converted), 'light')}")


class DRM_LIGHTS_MT_add(Menu):
    bl_label = "DRM Light"

    def draw(self, context: Context) -> None:
        for family, icon in ((Source, "LIGHT_SPOT"), (LightPoint, "LIGHT_POINT")):
            for name, light_class in LIGHT_CLASSES.items():
                if issubclass(light_class, family):
                    add = self.layout.operator("drm_lights.add", text=light_class.LABEL, icon=icon)
                    add.light_class = name
            self.layout.separator()
        self.layout.operator("drm_lights.convert", icon="LIGHT_DATA")


def _add_menu(menu: Menu, context: Context) -> None:
    menu.layout.menu("DRM_LIGHTS_MT_add", icon="OUTLINER_OB_LIGHT")


CLASSES = (DRM_LIGHTS_OT_add, DRM_LIGHTS_OT_convert, DRM_LIGHTS_MT_add)
MENUS = (("VIEW3D_MT_add", _add_menu),)
