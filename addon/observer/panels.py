"""The Observe panel in the sidebar of the 3D viewport."""

from typing import Any

from bpy.types import Context, Panel, UILayout, UIList

from ...core.observing import Eye
from ..ui.fields import draw_section
from ..ui.listing import Listing
from ..ui.places import InSidebar
from ..ui.text import paragraph
from .properties import SHAPED


class DRM_LIGHTS_UL_stretches(Listing, UIList):
    def draw_row(self, context: Context, layout: UILayout, item: Any) -> None:
        row = layout.row(align=True)
        swatch = row.row()
        swatch.ui_units_x = 0.7
        swatch.prop(item, "swatch", text="")
        split = row.split(factor=0.42)
        split.label(text=" " + item.name, translate=False)
        split.label(text=item.place or f"{item.state} {item.intensity}", translate=False)


class DRM_LIGHTS_UL_verdicts(Listing, UIList):
    def draw_row(self, context: Context, layout: UILayout, item: Any) -> None:
        layout.alert = bool(item.failure)
        layout.label(
            text=item.name, icon="CANCEL" if item.failure else "CHECKMARK", translate=False
        )


class DRM_LIGHTS_PT_observe(InSidebar, Panel):
    bl_label = "Observe"
    bl_options = {"DEFAULT_CLOSED"}

    def draw(self, context: Context) -> None:
        layout, settings = self.layout, context.scene.drm_observer
        layout.use_property_split, layout.use_property_decorate = True, False
        layout.prop(settings, "path_class")
        if (name := settings.path_class) in SHAPED:
            layout.prop(settings, "center")
            draw_section(layout.column(align=True), getattr(settings, name), SHAPED[name], "")
        else:
            layout.prop(settings, "eye_object" if name == Eye.CLASS else "curve")
        layout.separator()
        layout.prop(settings, "only", placeholder="All lights")
        row = layout.row()
        row.use_property_split = False  # the label needs the whole width
        row.prop(settings.viewing, "visibility")
        column = layout.column(align=True)
        column.prop(settings.viewing, "any_time")
        column.prop(settings, "use_terrain")
        row = layout.row(align=True)
        row.operator("drm_lights.observe", icon="HIDE_OFF")
        row.operator("drm_lights.save_observation", text="Report...", icon="EXPORT")

        results = context.window_manager.drm_observed
        if results.stretches:
            paragraph(layout, results.summary)
            if item := _list(layout, results, "stretches", "active_stretch"):
                peak = item.intensity and f", peak intensity {item.intensity}"
                paragraph(layout, f"{item.name}: {item.state}{peak}")


class DRM_LIGHTS_PT_expectations(InSidebar, Panel):
    bl_label = "Expectations"
    bl_parent_id = "DRM_LIGHTS_PT_observe"

    def draw(self, context: Context) -> None:
        layout, results = self.layout, context.window_manager.drm_observed
        layout.prop(context.scene.drm_observer, "expectations", text="")
        layout.operator("drm_lights.check_expectations", text="Check", icon="CHECKMARK")
        if results.verdicts:
            paragraph(layout, results.score)
            if item := _list(layout, results, "verdicts", "active_verdict"):
                paragraph(layout, item.failure)


def _list(layout: UILayout, results: Any, name: str, active: str) -> Any:
    """Draws a list, and returns its active item."""
    items, index = getattr(results, name), getattr(results, active)
    rows = min(len(items), 8)
    layout.template_list(f"DRM_LIGHTS_UL_{name}", "", results, name, results, active, rows=rows)
    return items[index] if 0 <= index < len(items) else None


CLASSES = (
    DRM_LIGHTS_UL_stretches,
    DRM_LIGHTS_UL_verdicts,
    DRM_LIGHTS_PT_observe,
    DRM_LIGHTS_PT_expectations,
)
