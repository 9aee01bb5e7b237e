"""Which lights a viewport draws in full and which lightly, and the handlers that draw them."""

from itertools import islice
from typing import Any

import bpy
from bpy.types import Context

from ..scene.watch import Entry, Watch, watched
from ..ui import graphics
from ..ui.redrawing import kernels_ready
from .figures import Figure
from .outlines import Outlines
from .paint import View, write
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
        with graphics.state(depth_test="LESS_EQUAL"):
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
        needs_time = self.figures or self.selected.change_with_time or self.others.change_with_time
        self.time = watch.time if needs_time and kernels_ready() else None
        for figure in self.figures.values():
            figure.pose(self.time)


_captions: list[tuple[str, Any]] = []


def overlay_of(context: Context) -> Overlay:
    """What this viewport last drew. Asking computes nothing."""
    space = context.space_data  # all viewports that hide nothing of their own share one
    return watched(context).kept(Overlay, graphics.hides_objects(space) and space.as_pointer())


def show_caption(*caption: tuple[str, Any]) -> None:
    """Keep some words at a place in the scene or, with no argument, stop."""
    _captions[:] = caption


def _draw_shapes() -> None:
    context = bpy.context
    settings = context.scene.drm_overlay
    if shows_extras(context) and (settings.show_selected or settings.show_others):
        overlay, visible = overlay_of(context), None
        if graphics.hides_objects(context.space_data):
            visible = {obj.session_uid for obj in context.visible_objects}
        overlay.update(context, watched(context), visible)
        overlay.draw(View.of(context), settings)


def _draw_words() -> None:
    context = bpy.context
    settings = context.scene.drm_overlay
    if not (shows_extras(context) and settings.show_selected):
        return
    overlay = overlay_of(context)
    view, entry = View.of(context), overlay.active
    if entry and settings.show_labels:
        if entry.error:
            write(entry.cause, entry.placement.matrix.translation, view, _ERROR_COLOR)
        elif figure := overlay.figures.get(entry.placement.name):
            for text, place in figure.captions(view):
                write(text, place, view, (1, 1, 1, 0.7))
    for text, place in _captions:
        write(text, place, view)


DRAWING = (("POST_VIEW", _draw_shapes), ("POST_PIXEL", _draw_words))
