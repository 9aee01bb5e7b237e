"""The polar plots of the light panel, as icons."""

from contextlib import ExitStack
from functools import lru_cache
from typing import Any

import bpy.utils.previews
from bpy.types import UILayout

from ...core.lights import Light
from ...core.shapes.poses import unplaced
from .redrawing import kernels_ready

_PIXELS = 192
_SCALE = 8  # in rows of the panel

_icons: Any = None


def draw_pattern(layout: UILayout, light: Light) -> None:
    """`light` must be resolved."""
    if not kernels_ready():
        layout.label(text="Preparing the light kernels…", icon="TIME")
        return
    pattern = _painted(unplaced(light))
    flow = layout.grid_flow(row_major=True, even_columns=True)
    for cut in (pattern.horizontal, pattern.vertical):
        column = flow.column(align=True)
        column.ui_units_x = _SCALE
        _centered(column, cut.title)
        column.template_icon(_icons[cut.title].icon_id, scale=_SCALE)
    _centered(layout, f"Outer ring: {pattern.peak:.3g} at {pattern.distance:.3g} m")


def _centered(layout: UILayout, text: str) -> None:
    row = layout.row()
    row.alignment = "CENTER"
    row.label(text=text)


@lru_cache(maxsize=1)
def _painted(light: Light) -> Any:
    from ...core.inspection.pattern import sample_pattern
    from ...core.inspection.plot import to_pixels

    pattern = sample_pattern(light)
    for cut in (pattern.horizontal, pattern.vertical):
        icon = _icons[cut.title] if cut.title in _icons else _icons.new(cut.title)
        icon.image_size = _PIXELS, _PIXELS
        icon.image_pixels_float.foreach_set(to_pixels(cut, _PIXELS).ravel())
    return pattern


def register(undo: ExitStack) -> None:
    global _icons
    _icons = bpy.utils.previews.new()
    undo.callback(bpy.utils.previews.remove, _icons)
    undo.callback(_painted.cache_clear)
