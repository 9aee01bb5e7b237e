"""Drawing the preview over the meshes, and its legend over the viewport."""

from contextlib import ExitStack
from typing import TYPE_CHECKING

import blf
import bpy
import gpu
from bpy.types import Context, SpaceView3D
from gpu_extras.batch import batch_for_shader

from ...core.errors import InputError
from ...core.inspection.false_color import bands
from ..ui import warm_up
from .properties import NO_SOLO, SHADINGS, redraw

if TYPE_CHECKING:
    from .picture import Picture

_SECONDS_BETWEEN_LOOKS = 0.25

_pictures: dict[tuple[int, str], "Picture"] = {}


def picture(context: Context) -> "Picture":
    """The preview of the context's view layer, up to date. This loads the kernels."""
    from .picture import Picture

    key = context.scene.session_uid, context.view_layer.name
    if key not in _pictures:
        _pictures[key] = Picture()
    _pictures[key].update(context)
    return _pictures[key]


def _is_wanted(context: Context) -> bool:
    settings = context.window_manager.drm_preview
    if not (settings.live or settings.false_color):
        _forget()
        return False
    return context.space_data.shading.type in SHADINGS


def _draw_meshes() -> None:
    context = bpy.context
    if not (_is_wanted(context) and warm_up.is_done()):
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
    _write(_caption(context), x, y, scale)
    if settings.false_color:
        shader, step = gpu.shader.from_builtin("UNIFORM_COLOR"), 18 * scale
        for row, band in enumerate(bands(settings.false_color_top), 1):
            low, high, right = y + row * step, y + (row + 1) * step, x + step
            corners = [(x, low), (right, low), (x, high), (right, high)]
            shader.uniform_float("color", (*band.color, 1))
            batch_for_shader(shader, "TRI_STRIP", {"pos": corners}).draw(shader)
            _write(band.label, right + 6 * scale, low + 4 * scale, scale)


def _caption(context: Context) -> str:
    if not warm_up.is_done():
        if not bpy.app.timers.is_registered(redraw):
            bpy.app.timers.register(redraw, first_interval=_SECONDS_BETWEEN_LOOKS)
        return "Preparing the light kernels…"
    try:
        shown = picture(context)
    except InputError as error:
        return f"No preview. Bake options: {error}"
    settings, lighting = context.window_manager.drm_preview, shown.lighting
    if not settings.live:
        return "Baked luminance" if shown.patches else "No bake is shown"
    if not lighting.lights or lighting.look is None:
        return "Live preview: no DRM light to show"
    return f"Live preview: {lighting.look.layer}" + ", solo" * (settings.solo != NO_SOLO)


def _write(text: str, x: float, y: float, scale: float) -> None:
    blf.size(0, 11 * scale)
    blf.color(0, 1, 1, 1, 1)
    blf.enable(0, blf.SHADOW)
    blf.shadow(0, 6, 0, 0, 0, 0.8)  # an outline
    blf.shadow_offset(0, 0, 0)
    blf.position(0, x, y, 0)
    blf.draw(0, text)
    blf.disable(0, blf.SHADOW)


def _forget(*_: object) -> None:
    _pictures.clear()


def register(undo: ExitStack) -> None:
    undo.callback(_forget)
    for draw, stage in ((_draw_meshes, "POST_VIEW"), (_draw_legend, "POST_PIXEL")):
        handle = SpaceView3D.draw_handler_add(draw, (), "WINDOW", stage)
        undo.callback(SpaceView3D.draw_handler_remove, handle, "WINDOW")


HANDLERS = (("load_pre", _forget),)
