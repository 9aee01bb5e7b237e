"""The view's panels in the sidebar."""

from bpy.types import Context, Panel

from ...core.viewing.options import ViewOptions
from ..ui.fields import draw_section
from ..ui.places import InSidebar


class DRM_LIGHTS_PT_view(InSidebar, Panel):
    bl_label = "View"

    def draw(self, context: Context) -> None:
        layout, settings = self.layout, context.scene.drm_view
        layout.prop(settings, "show_points")
        draw_section(layout, settings.options, ViewOptions, "Light Points")
        layout.operator("drm_lights.night_view", icon="SHADING_RENDERED")


class DRM_LIGHTS_PT_picture(InSidebar, Panel):
    bl_label, bl_parent_id = "Picture", "DRM_LIGHTS_PT_view"

    def draw(self, context: Context) -> None:
        layout = self.layout
        layout.use_property_split, layout.use_property_decorate = True, False
        draw_section(layout, context.scene.drm_view.options, ViewOptions, "Picture")
        row = layout.row(align=True)
        row.operator("drm_lights.render", text="Image", icon="RENDER_STILL").use_view = True
        frames = row.operator("drm_lights.render", text="Frames", icon="RENDER_ANIMATION")
        frames.use_view = frames.animation = True


class DRM_LIGHTS_PT_render_lights(InSidebar, Panel):
    bl_label, bl_parent_id = "Cycles and EEVEE", "DRM_LIGHTS_PT_view"

    def draw(self, context: Context) -> None:
        layout, settings = self.layout, context.scene.drm_view
        if settings.has_render_lights:
            layout.operator("drm_lights.remove_render_lights", icon="X")
            layout.prop(settings, "render_shadows")
        else:
            layout.operator("drm_lights.add_render_lights", icon="LIGHT")


CLASSES = (DRM_LIGHTS_PT_view, DRM_LIGHTS_PT_picture, DRM_LIGHTS_PT_render_lights)
