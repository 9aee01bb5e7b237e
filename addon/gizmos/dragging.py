"""Dragging a handle: Shift slows it, Ctrl snaps it, Esc puts it back, and it undoes in one step."""

import math
from typing import Any

import bpy
from bpy.props import IntProperty
from bpy.types import Context, Event, Object, Operator
from mathutils import Vector

from ...core.shapes.handles import Handle, LengthHandle
from ...core.shapes.wires import Vectors
from ..scene.units import meters_per_unit
from .figures import Figure
from .overlay import overlay_of, show_caption
from .paint import View
from .settings import shows_extras

_PRECISION = 0.1
_FOOT = 0.3048


def editable_figure(context: Context) -> Figure | None:
    """The active light as it was last drawn, if it should have handles."""
    settings, obj = context.scene.drm_overlay, context.object
    is_wanted = settings.show_selected and settings.show_handles and context.mode == "OBJECT"
    is_in_viewport = context.space_data is not None and context.space_data.type == "VIEW_3D"
    if not (is_wanted and is_in_viewport and shows_extras(context) and obj and not obj.library):
        return None
    return overlay_of(context).figures.get(obj.name_full)


def length_text(meters: float, context: Context) -> str:
    system = context.scene.unit_settings.system
    return str(bpy.utils.units.to_string(system, "LENGTH", meters, precision=4))


class Dragging:
    """A mixin for the operators of handles, which implement `begin`, `move` and `restore`."""

    bl_options = {"UNDO", "INTERNAL", "BLOCKING"}

    def begin(self, context: Context) -> Vector:
        """Remember what `restore` needs. Returns the handle's place."""
        raise NotImplementedError

    def move(self, context: Context, snap: bool, fine: bool) -> tuple[str, Vector]:
        """Follow `self.pointer`. Returns a caption and its place."""
        raise NotImplementedError

    def restore(self) -> None:
        raise NotImplementedError

    def insert_keyframe(self) -> None:
        raise NotImplementedError

    @classmethod
    def poll(cls, context: Context) -> bool:
        return editable_figure(context) is not None

    def invoke(self, context: Context, event: Event) -> Any:
        figure = editable_figure(context)
        assert figure is not None
        self.figure, self.object, self.view = figure, context.object, View.of(context)
        self.lobe_size = figure.lobe_size(self.view, context.scene.drm_overlay.lobe_size)
        self._mouse, self._has_moved = Vector((event.mouse_x, event.mouse_y)), False
        # Starting at the handle's center, wherever it was grabbed, keeps it from jumping.
        if (pointer := self.view.pixel(self.begin(context))) is None:
            return {"CANCELLED"}
        self.pointer = pointer
        context.workspace.status_text_set("Ctrl: Snap    Shift: Precision    Esc: Cancel")
        context.window_manager.modal_handler_add(self)
        return {"RUNNING_MODAL"}

    def modal(self, context: Context, event: Event) -> Any:
        if event.type in ("ESC", "RIGHTMOUSE"):
            self.cancel(context)
            return {"CANCELLED"}
        if event.type == "LEFTMOUSE" and event.value == "RELEASE":
            self._end(context)
            if self._has_moved and context.scene.tool_settings.use_keyframe_insert_auto:
                self.insert_keyframe()
            return {"FINISHED" if self._has_moved else "CANCELLED"}
        if event.type == "MOUSEMOVE" or event.type.endswith(("_CTRL", "_SHIFT")):
            mouse = Vector((event.mouse_x, event.mouse_y))
            self.pointer += (mouse - self._mouse) * (_PRECISION if event.shift else 1)
            self._has_moved |= mouse != self._mouse
            self._mouse = mouse
            if self._has_moved:
                text, place = self.move(context, event.ctrl, event.shift)
                show_caption((text, place))
                context.area.header_text_set(text)
                context.area.tag_redraw()
        return {"RUNNING_MODAL"}

    def cancel(self, context: Context) -> None:
        if self._has_moved:
            self.restore()
        self._end(context)

    def _end(self, context: Context) -> None:
        show_caption()
        if context.area:
            context.workspace.status_text_set(None)
            context.area.header_text_set(None)
            context.area.tag_redraw()


class DRM_LIGHTS_OT_drag(Dragging, Operator):
    bl_idname = "drm_lights.drag"
    bl_label = "Shape DRM Light"

    number: IntProperty(description="Which of the active light's handles", options={"SKIP_SAVE"})

    @classmethod
    def description(cls, context: Context, properties: Any) -> str:
        figure = editable_figure(context)
        handles = figure.handles[properties.number :] if figure else []
        return _caption(handles[0], handles[0].value, context) if handles else ""

    def begin(self, context: Context) -> Vector:
        self.handle = self.figure.handles[self.number]
        self.value = self.handle.value
        self.before = self._stored()
        return self._place(self.value)

    def move(self, context: Context, snap: bool, fine: bool) -> tuple[str, Vector]:
        handle, growth = self.handle, _growth(self.handle, self.object)
        value = self.value = handle.followed(self.value, self.lobe_size, self._miss)
        is_length = isinstance(handle, LengthHandle)
        if snap:  # to a round value as the panel shows it
            in_feet = is_length and context.scene.unit_settings.system == "IMPERIAL"
            shown_unit = growth * (_FOOT if in_feet else 1)
            value = handle.snapped(value / shown_unit, fine) * shown_unit
        per_stored = meters_per_unit(context.scene) * growth if is_length else math.degrees(1)
        self._store(value / per_stored)
        return _caption(handle, value, context), self._place(value)

    def restore(self) -> None:
        self._store(self.before)

    def insert_keyframe(self) -> None:
        index = self.handle.index
        self.object.drm_light.keyframe_insert(
            self.handle.field, index=-1 if index is None else index
        )

    def _place(self, value: float) -> Vector:
        return self.figure.matrix @ Vector(self.handle.position(value, self.lobe_size))

    def _miss(self, position: Vectors) -> float:
        pixel = self.view.pixel(self.figure.matrix @ Vector(position))
        return math.inf if pixel is None else (pixel - self.pointer).length

    def _stored(self) -> float:
        stored = getattr(self.object.drm_light, self.handle.field)
        return float(stored if self.handle.index is None else stored[self.handle.index])

    def _store(self, value: float) -> None:
        if self.handle.index is None:
            setattr(self.object.drm_light, self.handle.field, value)
        else:
            getattr(self.object.drm_light, self.handle.field)[self.handle.index] = value


def _growth(handle: Handle, obj: Object) -> float:
    """How many times as large the value is in the scene as in the object's settings."""
    grows = isinstance(handle, LengthHandle) and handle.grows_with_object
    return float(max(axis.length for axis in obj.matrix_world.to_3x3().col)) if grows else 1.0


def _caption(handle: Handle, value: float, context: Context) -> str:
    if not isinstance(handle, LengthHandle):
        return f"{handle.label}: {round(value, 2) + 0.0:g}°"
    growth = _growth(handle, context.object)
    scaled = (
        "" if math.isclose(growth, 1, rel_tol=1e-4) else f" ({length_text(value, context)} scaled)"
    )
    return f"{handle.label}: {length_text(value / growth, context)}{scaled}"


CLASSES = (DRM_LIGHTS_OT_drag,)
