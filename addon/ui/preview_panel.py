"""The top of the tab: the live preview, false color and the Bake button."""

from bpy.types import Context, UILayout

from ..preview.properties import NO_SOLO, SHADINGS
from .bake_panel import draw_bake_button
from .places import in_sidebar
from .text import paragraph


class Preview:
    bl_label = "Preview and Bake"
    layout: UILayout

    def draw(self, context: Context) -> None:
        layout, settings = self.layout, context.window_manager.drm_preview
        column = layout.column(align=True)
        column.prop(settings, "live", toggle=True, icon="SHADING_RENDERED")
        row = column.row(align=True)
        row.active = settings.live
        row.prop(settings, "layer", expand=True)
        if settings.solo != NO_SOLO:
            end = column.operator("wm.context_set_int", text="End Solo", icon="SOLO_ON")
            end.data_path, end.value = "window_manager.drm_preview.solo", NO_SOLO
        row = layout.row(align=True)
        row.prop(settings, "false_color")
        row = row.row()
        row.active = settings.false_color
        row.prop(settings, "false_color_top", text="Top")
        if (
            settings.live or settings.false_color
        ) and context.space_data.shading.type not in SHADINGS:
            paragraph(layout, "This shows in Solid and Material Preview shading", "INFO")
        draw_bake_button(layout, context)


CLASSES = (in_sidebar(Preview, "preview"),)
