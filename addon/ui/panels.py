"""The light's panel and the bake panel."""

from bpy.types import Context, Panel

from ...core.baking.options import BakeOptions
from ...core.lights import LIGHT_CLASSES
from ..scene.carriers import carries_light
from .fields import draw_section, sections


class DRM_LIGHTS_PT_light(Panel):
    bl_label = "DRM Light"
    bl_space_type, bl_region_type, bl_context = "PROPERTIES", "WINDOW", "object"

    def draw(self, context: Context) -> None:
        layout, settings = self.layout, context.object.drm_light
        layout.use_property_split = True
        layout.prop(settings, "light_class")
        if carries_light(context.object):
            record = LIGHT_CLASSES[settings.light_class]
            for section in ["", *sections(record)]:
                draw_section(layout, settings, record, section)


class DRM_LIGHTS_PT_bake(Panel):
    bl_label = "DRM Bake"
    bl_space_type, bl_region_type, bl_context = "PROPERTIES", "WINDOW", "render"

    def draw(self, context: Context) -> None:
        layout = self.layout
        layout.use_property_split = True
        layout.operator("drm_lights.bake")
        layout.operator("drm_lights.clear_bake")
        for section in sections(BakeOptions):
            draw_section(layout, context.scene.drm_bake.options, BakeOptions, section)


CLASSES = (DRM_LIGHTS_PT_light, DRM_LIGHTS_PT_bake)
