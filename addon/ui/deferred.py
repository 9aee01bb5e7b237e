"""Values that are too slow to compute while drawing. They follow once edits have paused."""

from collections.abc import Callable
from contextlib import ExitStack
from typing import Any, Generic, TypeVar

import bpy
from bpy.app import timers
from bpy.types import Context, Depsgraph, Scene

from ..scene.watch import LayerKey, layer_key
from . import warm_up
from .jobs import scene_is_busy
from .redrawing import redraw_panels

Value = TypeVar("Value")
_Slot = tuple["Deferred[Any]", LayerKey]

_PAUSE = 0.25  # seconds

_known: dict[_Slot, Any] = {}
_asked: dict[_Slot, object] = {}
"""The key for which each value is known, or is about to be."""
_due: set[_Slot] = set()


class Deferred(Generic[Value]):
    """`compute` runs on a timer, with the kernels loaded, and only while a panel asks for it."""

    def __init__(self, compute: Callable[[Context], Value]) -> None:
        self.compute = compute

    def get(self, context: Context, key: object) -> Value | None:
        """The latest value, or None before the first. A new `key` counts as an edit."""
        slot = self, layer_key(context.scene, context.view_layer)
        if _asked.get(slot) != key:
            _asked[slot] = key
            _due.add(slot)
            _restart(_compute_due, _PAUSE / 5)
        return _known.get(slot)


def _restart(timer: Callable[[], float | None], seconds: float) -> None:
    if timers.is_registered(timer):
        timers.unregister(timer)
    timers.register(timer, first_interval=seconds)


def _compute_due() -> float | None:
    if scene_is_busy() or not warm_up.is_done():
        return _PAUSE
    context = bpy.context  # a timer's has no window, and windows may show different scenes
    windows = {layer_key(w.scene, w.view_layer): w for w in context.window_manager.windows}
    while _due:
        deferred, layer = slot = _due.pop()
        if layer in windows:
            with context.temp_override(window=windows[layer]):
                _known[slot] = deferred.compute(context)
        else:
            _asked.pop(slot, None)
    redraw_panels()
    return None


def _settled() -> None:
    _asked.clear()
    redraw_panels()


def _edited(*_: object) -> None:
    if _asked:
        _restart(_settled, _PAUSE)


def _evaluated(scene: Scene, depsgraph: Depsgraph) -> None:
    if depsgraph.mode == "VIEWPORT":  # a render calls from its own thread, which has no timers
        _edited()


def _forget(*_: object) -> None:
    for store in (_known, _asked, _due):
        store.clear()


def register(undo: ExitStack) -> None:
    undo.callback(_forget)


TIMERS = (_compute_due, _settled)
HANDLERS = (
    ("depsgraph_update_post", _evaluated),
    ("frame_change_post", _evaluated),
    ("undo_post", _edited),
    ("redo_post", _edited),
    ("load_post", _forget),
)
