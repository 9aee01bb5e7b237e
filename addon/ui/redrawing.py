"""Asking for a redraw after a change that Blender knows nothing of."""

from collections.abc import Iterator

import bpy
from bpy.app import timers
from bpy.types import Area

from . import warm_up

_SECONDS_BETWEEN_LOOKS = 0.2


def redraw() -> None:
    """The viewports and the panels."""
    for area in _areas():
        area.tag_redraw()


def redraw_panels() -> None:
    for area in _areas():
        for region in area.regions:
            if region.type == ("UI" if area.type == "VIEW_3D" else "WINDOW"):
                region.tag_redraw()


def property_changed(group: object, context: object) -> None:
    """A property's `update`, which must take exactly these arguments."""
    redraw()


def kernels_ready() -> bool:
    """Whether drawing can use the kernels. If not, all is redrawn once it can."""
    if not ((ready := warm_up.is_done()) or timers.is_registered(_redraw_when_warm)):
        timers.register(_redraw_when_warm)
    return ready


def _redraw_when_warm() -> float | None:
    if not warm_up.is_done():
        return _SECONDS_BETWEEN_LOOKS
    redraw()
    return None


def _areas() -> Iterator[Area]:
    for window in bpy.context.window_manager.windows:
        yield from (area for area in window.screen.areas if area.type in ("VIEW_3D", "PROPERTIES"))


TIMERS = (_redraw_when_warm,)
