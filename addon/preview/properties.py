"""The switches of the preview. They belong to the window manager, so undo leaves them alone."""

import bpy
import numpy as np
from bpy.props import BoolProperty, EnumProperty, FloatProperty, IntProperty, PointerProperty
from bpy.types import Context, PropertyGroup

from ..scene import arrays
from ..ui.redrawing import property_changed, redraw

NO_SOLO = 0
SHADINGS = ("SOLID", "MATERIAL")
"""The viewport shadings over which the preview is drawn."""


def _live_changed(settings: "DRM_Preview", context: Context) -> None:
    if not settings.live:
        settings.solo = NO_SOLO
    redraw()


class DRM_Preview(PropertyGroup):
    live: BoolProperty(
        name="Live Preview",
        description="Show the light on every mesh as you edit, without shadows. "
        "Nothing is written to the meshes",
        update=_live_changed,
    )
    layer: EnumProperty(
        name="Show",
        description="What the live preview shows on the meshes",
        items=[
            ("auto", "Auto", "The signal while a light point is active, and else the light", 0),
            ("light", "Light", "The light that falls on each vertex", 1),
            ("signal", "Signal", "What an eye at each vertex sees of the light points", 2),
        ],
        update=property_changed,
    )
    solo: IntProperty(
        description="The session UID of the one object whose light is previewed",
        update=property_changed,
    )
    false_color: BoolProperty(
        name="False Color",
        description="Show the brightness of the preview or the bake as bands of one stop each",
        update=property_changed,
    )
    false_color_top: FloatProperty(
        name="White From",
        description="The luminance at which the brightest band begins",
        default=1,
        min=1e-6,
        soft_min=0.01,
        soft_max=100,
        precision=3,
        update=property_changed,
    )


def _end_solo_of_absent_light(*_: object) -> None:
    """After deleting it, opening a file or showing another scene, all would stay dark."""
    manager = bpy.context.window_manager
    if (solo := manager.drm_preview.solo) != NO_SOLO:
        scenes = {bpy.context.scene, *(window.scene for window in manager.windows)}
        if not any(solo in arrays.read(s.objects, "session_uid", dtype=np.int32) for s in scenes):
            manager.drm_preview.solo = NO_SOLO


CLASSES = (DRM_Preview,)
PROPERTIES = ((bpy.types.WindowManager, "drm_preview", PointerProperty(type=DRM_Preview)),)
HANDLERS = tuple(
    (name, _end_solo_of_absent_light) for name in ("depsgraph_update_post", "load_post")
)
