"""The handles of the active light. They only show and catch clicks; operators do the dragging."""

from functools import lru_cache
from typing import Any

import numpy as np
from bpy.types import Context, Gizmo, GizmoGroup
from mathutils import Matrix, Vector

from ...core.shapes.handles import Handle, LengthHandle
from ...core.shapes.wires import ACROSS, UP, arc, fan, joined, rays
from ..scene.carriers import carries_light
from ..ui import graphics
from .aiming import aim_place, can_aim
from .dragging import editable_figure
from .figures import Figure
from .paint import Drawing, View, draw_at

_MOST_HANDLES = 16
_RADIUS, _CATCH_RADIUS = 5.5, 10  # pixels

_LENGTH_COLOR, _PLANE_COLOR, _AIM_COLOR = (1.0, 0.85, 0.25), (0.35, 0.75, 1.0), (1.0, 1.0, 1.0)
_ANGLE_COLORS = {
    "lobe_horizontal_width": (1.0, 0.35, 0.42),
    "lobe_vertical_width": (0.55, 0.86, 0.1),
}
_ANGLE_COLORS |= {"beam_width": _PLANE_COLOR, "cut_off_angle": (1.0, 0.55, 0.2)}


class DRM_LIGHTS_GT_handle(Gizmo):
    __slots__ = ("is_target",)

    def draw(self, context: Context) -> None:
        view, place = View.of(context), self.matrix_basis.translation
        size = view.length(_RADIUS * (1.35 if self.is_highlight else 1), place)
        with graphics.state():
            draw_at(view.facing(place, size), _mark(self.color[:], self.is_target), view)

    def test_select(self, context: Context, location: tuple[int, int]) -> int:
        view = View.of(context)
        pixel = view.pixel(self.matrix_basis.translation)
        reach = _CATCH_RADIUS * view.interface_scale
        return 0 if pixel is not None and (pixel - Vector(location)).length <= reach else -1


class DRM_LIGHTS_GGT_handles(GizmoGroup):
    bl_label = "DRM Light Handles"
    bl_space_type = "VIEW_3D"
    bl_region_type = "WINDOW"
    bl_options = {"3D", "PERSISTENT", "SHOW_MODAL_ALL"}

    @classmethod
    def poll(cls, context: Context) -> bool:
        # Blender asks before the overlay is drawn, so `draw_prepare` looks more closely.
        return carries_light(context.object)

    def setup(self, context: Context) -> None:
        self._add("drm_lights.aim", is_target=True)
        for number in range(_MOST_HANDLES):
            self._add("drm_lights.drag").number = number

    def draw_prepare(self, context: Context) -> None:
        aim, *others = self.gizmos
        figure, view = editable_figure(context), View.of(context)
        if figure is None:
            for gizmo in self.gizmos:
                gizmo.hide = True
            return
        size = figure.lobe_size(view, context.scene.drm_overlay.lobe_size)
        _show(aim, aim_place(figure, size) if can_aim(figure, context.object) else None, _AIM_COLOR)
        for gizmo, handle in zip(others, figure.handles, strict=False):
            place = figure.matrix @ Vector(handle.position(handle.value, size))
            is_usable = gizmo.is_modal or not _is_end_on(handle, place, figure, view)
            _show(gizmo, place if is_usable else None, _color(handle))
        for gizmo in others[len(figure.handles) :]:
            gizmo.hide = True

    def _add(self, operator: str, is_target: bool = False) -> Any:
        gizmo = self.gizmos.new("DRM_LIGHTS_GT_handle")
        gizmo.is_target, gizmo.use_draw_modal, gizmo.hide = is_target, True, True
        return gizmo.target_set_operator(operator)


def _show(gizmo: Gizmo, place: Vector | None, color: tuple[float, ...]) -> None:
    gizmo.hide = place is None
    if place is not None:
        gizmo.matrix_basis, gizmo.color = Matrix.Translation(place), color


def _is_end_on(handle: Handle, place: Vector, figure: Figure, view: View) -> bool:
    """A handle that would slide straight at the eye cannot be dragged, and hides the light."""
    if not isinstance(handle, LengthHandle):
        return False
    here, center = view.pixel(place), view.pixel(figure.location)
    gap = 2 * _CATCH_RADIUS * view.interface_scale
    return here is None or (center is not None and (here - center).length < gap)


def _color(handle: Handle) -> tuple[float, ...]:
    is_length = isinstance(handle, LengthHandle)
    return _LENGTH_COLOR if is_length else _ANGLE_COLORS.get(handle.field, _PLANE_COLOR)


@lru_cache(maxsize=16)
def _mark(color: tuple[float, ...], is_target: bool) -> list[Drawing]:
    circle, dark = arc(ACROSS, UP, steps=24), (0, 0, 0, 0.8)
    if not is_target:
        return [Drawing("TRIS", fan(circle), (*color, 1)), Drawing("LINES", circle, dark, 1.2)]
    sight = joined(circle * 1.2, rays(2 * np.array([ACROSS, UP, -ACROSS, -UP]), start=0.35))
    return [Drawing("LINES", sight, dark, 3.2), Drawing("LINES", sight, (*color, 1), 1.5)]


CLASSES = (DRM_LIGHTS_GT_handle, DRM_LIGHTS_GGT_handles)
