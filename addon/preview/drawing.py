"""Drawing the preview over the meshes, and its legend over the viewport."""

from typing import TYPE_CHECKING

import bpy
import gpu
from bpy.types import Context
from gpu_extras.batch import batch_for_shader

from ...core.errors import InputError
from ...core.inspection.false_color import bands
from ...core.wording import counted
from ..scene.watch import discard, watched
from ..ui.graphics import draw_text
from ..ui.redrawing import kernels_ready
from .properties import NO_SOLO, SHADINGS

if TYPE_CHECKING:
    from .picture import Picture


def picture(context: Context) -> "Picture":
    """The preview of the context's view layer, up to date. This loads the kernels."""
    shown = watched(context).kept(_new_picture)
    shown.update(context)
    return shown


def _new_picture() -> "Picture":
    from .picture import Picture

    return Picture()


def _is_wanted(context: Context) -> bool:
    settings = context.window_manager.drm_preview
    if not (settings.live or settings.false_color):
        discard(_new_picture)
        return False
    return context.space_data.shading.type in SHADINGS


def _draw_meshes() -> None:
    context = bpy.context
    if not (_is_wanted(context) and kernels_ready()):
        return
    from .surfaces import draw_patches

    settings = context.window_manager.drm_preview
    try:
        patches = picture(context).patches
    except InputError:
        return  # the caption says why
    draw_patches(context, patches, settings.false_color_top if settings.false_color else None)


def _draw_legend() -> None:
    context = bpy.context
    if not _is_wanted(context):
        return
    settings, scale = context.window_manager.drm_preview, context.preferences.system.ui_scale
    tools = next(region for region in context.area.regions if region.type == "TOOLS")
    x, y = 20 * scale + tools.width * context.preferences.system.use_region_overlap, 60 * scale
    draw_text(_caption(context), x, y, 11 * scale)
    if settings.false_color:
        shader, step = gpu.shader.from_builtin("UNIFORM_COLOR"), 18 * scale
        for row, band in enumerate(bands(settings.false_color_top), 1):
            low, high, right = y + row * step, y + (row + 1) * step, x + step
            corners = [(x, low), (right, low), (x, high), (right, high)]
            shader.uniform_float("color", (*band.color, 1))
            batch_for_shader(shader, "TRI_STRIP", {"pos": corners}).draw(shader)
            draw_text(band.label, right + 6 * scale, low + 4 * scale, 11 * scale)


def _caption(context: Context) -> str:
    if not kernels_ready():
        return "Preparing the light kernels…"
    try:
        shown = picture(context)
    except InputError as error:
        return f"No preview. Bake options: {error}"
    settings, lighting = context.window_manager.drm_preview, shown.lighting
    if not settings.live:
        return "Baked luminance" if shown.patches else "No bake is shown"
    invalid = f"; leaves out {counted(shown.invalid, 'invalid light')}" * bool(shown.invalid)
    if not lighting.lights or lighting.look is None:
        return f"Live preview: no DRM light to show{invalid}"
    return f"Live preview: {lighting.look.layer}" + ", solo" * (settings.solo != NO_SOLO) + invalid


DRAWING = (("POST_VIEW", _draw_meshes), ("POST_PIXEL", _draw_legend))
