"""Values that are too slow to compute while drawing. They follow once edits have paused."""

from collections.abc import Callable
from contextlib import ExitStack
from typing import Any, Generic, TypeVar

import bpy
from bpy.app import timers
from bpy.types import Context

from . import warm_up

Value = TypeVar("Value")

_PAUSE = 0.25  # seconds

_known: dict["Deferred[Any]", object] = {}
_asked: dict["Deferred[Any]", object] = {}
"""The key for which each value is known, or is about to be."""
_due: set["Deferred[Any]"] = set()


class Deferred(Generic[Value]):
    """`compute` runs on a timer, with the kernels loaded, and only while a panel asks for it."""

    def __init__(self, compute: Callable[[Context], Value]) -> None:
        self.compute = compute

    def get(self, context: Context, key: object = None) -> Value | None:
        """The latest value, or None before the first. A new `key` counts as an edit."""
        key = context.scene.session_uid, key
        if _asked.get(self) != key:
            _asked[self] = key
            _due.add(self)
            _restart(_compute_due, _PAUSE / 5)
        return _known.get(self)  # type: ignore[return-value]


def redraw_panels() -> None:
    for window in bpy.context.window_manager.windows:
        for area in window.screen.areas:
            for region in area.regions:
                if (area.type, region.type) in (("VIEW_3D", "UI"), ("PROPERTIES", "WINDOW")):
                    region.tag_redraw()


def _redraw_when_warm() -> float | None:
    if not warm_up.is_done():
        return _PAUSE
    redraw_panels()
    return None


def kernels_ready() -> bool:
    """Whether drawing can use the kernels. If not, the panels are redrawn once it can."""
    if not (ready := warm_up.is_done()):
        _restart(_redraw_when_warm, _PAUSE)
    return ready


def _restart(timer: Callable[[], float | None], seconds: float | None) -> None:
    if timers.is_registered(timer):
        timers.unregister(timer)
    if seconds is not None:
        timers.register(timer, first_interval=seconds)


def _compute_due() -> float | None:
    if not warm_up.is_done():
        return _PAUSE
    while _due:
        deferred = _due.pop()
        _known[deferred] = deferred.compute(bpy.context)
    redraw_panels()
    return None


def _settled() -> None:
    _asked.clear()
    redraw_panels()


def _edited(*_: object) -> None:
    if _asked:
        _restart(_settled, _PAUSE)


def _forget(*_: object) -> None:
    for store in (_known, _asked, _due):
        store.clear()
    for timer in (_compute_due, _settled, _redraw_when_warm):
        _restart(timer, None)


def register(undo: ExitStack) -> None:
    undo.callback(_forget)


HANDLERS = (
    *((name, _edited) for name in ("depsgraph_update_post", "frame_change_post")),
    *((name, _edited) for name in ("undo_post", "redo_post")),
    ("load_post", _forget),
)
