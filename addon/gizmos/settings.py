"""The switches in the viewport's Overlays popover."""

from functools import partial

import bpy
from bpy.props import BoolProperty, FloatProperty, IntProperty, PointerProperty
from bpy.types import Context, Panel, PropertyGroup

_switch = partial(BoolProperty, default=True, options=set())


class DRM_Overlay(PropertyGroup):
    show_selected: _switch(
        name="Selected", description="Draw the cones and lobes of selected DRM lights"
    )
    show_others: _switch(
        name="Others", description="Draw a small outline for each DRM light that is not selected"
    )
    show_handles: _switch(
        name="Handles", description="Shape and aim the active DRM light by dragging"
    )
    show_labels: _switch(
        name="Labels",
        description="Name the rings of the active DRM light, and say when it is off or invalid",
    )
    lobe_size: IntProperty(
        name="Lobe Size",
        description="How long the lobes of selected lights are on screen",
        subtype="PIXEL",
        default=150,
        min=30,
        max=1000,
        options=set(),
    )
    outline_size: FloatProperty(
        name="Size (m)",
        description="How long the outlines of the other lights are, in meters",
        default=1.5,
        min=0.001,
        soft_max=100,
        step=10,
        options=set(),
    )


class DRM_LIGHTS_PT_overlay(Panel):
    bl_space_type = "VIEW_3D"
    bl_region_type = "HEADER"
    bl_parent_id = "VIEW3D_PT_overlay"
    bl_label = "DRM Lights"

    def draw(self, context: Context) -> None:
        settings, layout = context.scene.drm_overlay, self.layout
        layout.active = shows_extras(context)
        for switch, size in (("show_selected", "lobe_size"), ("show_others", "outline_size")):
            split = layout.split(factor=0.4)
            split.prop(settings, switch)
            field = split.row()
            field.active = getattr(settings, switch)
            field.prop(settings, size)
        split = layout.split(factor=0.4)
        split.active = settings.show_selected
        split.prop(settings, "show_handles")
        split.prop(settings, "show_labels")


def shows_extras(context: Context) -> bool:
    """Whether this viewport shows the cones of Blender's own lights."""
    overlay = context.space_data.overlay
    return bool(overlay.show_overlays and overlay.show_extras)


CLASSES = (DRM_Overlay, DRM_LIGHTS_PT_overlay)
PROPERTIES = ((bpy.types.Scene, "drm_overlay", PointerProperty(type=DRM_Overlay)),)
