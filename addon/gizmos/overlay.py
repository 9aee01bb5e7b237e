"""Which lights a viewport draws in full and which lightly, and the handlers that draw them."""

from contextlib import ExitStack
from itertools import islice
from typing import Any
from weakref import WeakKeyDictionary

import bpy
from bpy.types import Context, SpaceView3D

from ..scene.watch import Entry, Watch, watched
from ..ui import warm_up
from .figures import Figure
from .outlines import Outlines
from .paint import View, blending, write
from .settings import shows_extras

MOST_IN_FULL = 12

_ERROR_COLOR = (1, 0.4, 0.35, 1)


class Overlay:
    """What is drawn of one view layer. `update` costs only as much as has changed."""

    def __init__(self) -> None:
        self.figures: dict[str, Figure] = {}
        """By the name of the light's entry."""
        self.active: Entry | None = None
        """The active object's light, if it is selected and drawn in full."""
        self.time: float | None = None
        """None while the kernels are not ready."""
        self.selected = self.others = Outlines(1, 1)
        self._revision = 0
        self._style: tuple[Any, ...] = ()
        self._selection: tuple[Any, ...] = ()
        self._selected_ids: set[int] = set()
        self._in_full: list[str] = []

    def update(self, context: Context, watch: Watch, visible: set[int] | None = None) -> None:
        """`visible` holds the session ids of the objects to draw, or None for all."""
        settings, objects = context.scene.drm_overlay, context.view_layer.objects
        changes, self._revision = watch.changes_since(self._revision), watch.revision
        highlight = context.preferences.themes[0].view_3d.object_selected[:]
        style = settings.outline_size, watch.survey.unit, highlight
        if style != self._style:
            self.selected, self.others = Outlines(*style), Outlines(*style[:2])
            self._style, self._selection, self.figures = style, (), {}
        active = objects.active.name_full if objects.active else ""
        selection = objects.selected.keys(), active, visible
        names = changes.lights
        if selection != self._selection or changes.hierarchy:
            self._selection, names = selection, [*names, *watch.entries]
            self._selected_ids = {obj.session_uid for obj in objects.selected}
            self._selected_ids &= self._selected_ids if visible is None else visible
            self._choose_in_full(watch, active)
        for name in names:
            self._sort(name, watch, visible)
        self.active = watch.entries.get(active) if active in self._in_full else None
        self._pose(watch)

    def draw(self, view: View, settings: Any) -> None:
        with blending("LESS_EQUAL"):
            if settings.show_others:
                self.others.draw(view, self.time)
            if settings.show_selected:
                self.selected.draw(view, self.time)
        if settings.show_selected:
            for figure in self.figures.values():
                figure.draw(view, settings.lobe_size)

    def _choose_in_full(self, watch: Watch, active: str) -> None:
        selected = (
            name
            for name, entry in watch.entries.items()
            if entry.placement.owner.session_uid in self._selected_ids
        )
        self._in_full = list(islice(selected, MOST_IN_FULL + 1))
        if len(self._in_full) > MOST_IN_FULL:  # a crowd of lobes shows nothing
            entry = watch.entries.get(active)
            is_selected = entry and entry.placement.owner.session_uid in self._selected_ids
            self._in_full = [active] if is_selected else []

    def _sort(self, name: str, watch: Watch, visible: set[int] | None) -> None:
        entry = watch.entries.get(name)
        owner = entry.placement.owner.session_uid if entry else 0
        light = entry.light if entry and (visible is None or owner in visible) else None
        is_selected = owner in self._selected_ids
        self.others.put(name, None if is_selected else light)
        if light and light.lamp_count and name in self._in_full:
            if name not in self.figures or self.figures[name].light is not light:
                self.figures[name] = Figure(light, watch.survey.unit)
            light = light if light.string else None
        else:
            self.figures.pop(name, None)
        self.selected.put(name, light if is_selected else None)

    def _pose(self, watch: Watch) -> None:
        self.time = None
        if self.figures or self.selected.change_with_time or self.others.change_with_time:
            if warm_up.is_done():
                self.time = watch.time
            elif not bpy.app.timers.is_registered(_redraw_when_warm):
                bpy.app.timers.register(_redraw_when_warm)
        for figure in self.figures.values():
            figure.pose(self.time)


_overlays: WeakKeyDictionary[Watch, dict[int, Overlay]] = WeakKeyDictionary()
_captions: list[tuple[str, Any]] = []


def overlay_of(context: Context) -> Overlay | None:
    """What this viewport last drew. Asking computes nothing."""
    return _overlays.get(watched(context), {}).get(_view_key(context.space_data))


def show_caption(*caption: tuple[str, Any]) -> None:
    """Keep some words at a place in the scene or, with no argument, stop."""
    _captions[:] = caption


def _view_key(space: SpaceView3D) -> int:
    """0 for all viewports that hide nothing of their own."""
    hides = space.local_view or space.use_local_collections or not space.show_object_viewport_empty
    return space.as_pointer() if hides else 0


def _draw_shapes() -> None:
    context = bpy.context
    settings = context.scene.drm_overlay
    if shows_extras(context) and (settings.show_selected or settings.show_others):
        watch, key = watched(context), _view_key(context.space_data)
        overlays = _overlays.setdefault(watch, {})
        overlay = overlays[key] = overlays.get(key) or Overlay()
        visible = {obj.session_uid for obj in context.visible_objects} if key else None
        overlay.update(context, watch, visible)
        overlay.draw(View.of(context), settings)


def _draw_words() -> None:
    context = bpy.context
    settings = context.scene.drm_overlay
    if not (shows_extras(context) and settings.show_selected and (overlay := overlay_of(context))):
        return
    view, entry = View.of(context), overlay.active
    if entry and settings.show_labels:
        if entry.error:
            write(entry.error, entry.placement.matrix.translation, view, _ERROR_COLOR)
        elif figure := overlay.figures.get(entry.placement.name):
            for text, place in figure.captions(view):
                write(text, place, view, (1, 1, 1, 0.7))
    for text, place in _captions:
        write(text, place, view)


def _redraw_when_warm() -> float | None:
    if not warm_up.is_done():
        return 0.2
    for window in bpy.context.window_manager.windows:
        for area in window.screen.areas:
            if area.type == "VIEW_3D":
                area.tag_redraw()
    return None


def _stop() -> None:
    _overlays.clear()
    if bpy.app.timers.is_registered(_redraw_when_warm):
        bpy.app.timers.unregister(_redraw_when_warm)


def register(undo: ExitStack) -> None:
    undo.callback(_stop)
    for draw, stage in ((_draw_shapes, "POST_VIEW"), (_draw_words, "POST_PIXEL")):
        handler = SpaceView3D.draw_handler_add(draw, (), "WINDOW", stage)
        undo.callback(SpaceView3D.draw_handler_remove, handler, "WINDOW")
