"""Light points in the 3D viewport, as its eye sees them."""

import operator
from typing import TYPE_CHECKING, Any

import bpy
import gpu
import numpy as np
from bpy.types import Context, RegionView3D

from ...core.lights import Light, LightPoint
from ...core.viewing.camera import Camera
from ..scene.watch import Watch, watched
from ..ui.redrawing import kernels_ready
from .properties import view_options

if TYPE_CHECKING:
    from ...core.shading import Rig


class _Points:
    """The light points of a scene, packed again only when one of them has changed."""

    def __init__(self) -> None:
        self.lights: list[Light] = []
        self._revision = 0
        self._rig: Rig | None = None

    def follow(self, watch: Watch) -> None:
        if watch.revision != self._revision:
            self._revision = watch.revision
            lights: list[Light] = [
                light for light in watch.lights() if isinstance(light, LightPoint)
            ]
            if len(lights) != len(self.lights) or not all(map(operator.is_, lights, self.lights)):
                self.lights, self._rig = lights, None

    def at(self, time: float) -> "Rig":
        from ...core.shading import Rig

        self._rig = self._rig or Rig(self.lights)
        return self._rig.at(time)


def view_camera(view: RegionView3D, size: tuple[int, int], unit: float) -> Camera:
    return Camera.from_matrices(view.view_matrix.inverted_safe(), view.window_matrix, size, unit)


def _draw() -> None:
    context = bpy.context
    if not context.scene.drm_view.show_points:
        return
    watch = watched(context)
    points = watch.kept(_Points)
    points.follow(watch)
    if points.lights and kernels_ready():
        _draw_points(context, points.at(watch.time), watch.survey.unit)


def _draw_points(context: Context, rig: "Rig", unit: float) -> None:
    from ...core.viewing.depths import unhidden
    from ...core.viewing.glare import glare
    from . import sprites

    view, size = context.region_data, gpu.state.viewport_get()[2:]
    camera = view_camera(view, size, unit)
    spots = glare(rig, camera, view_options(context.scene))
    if len(spots.lamps):
        # Testing each fragment's depth would let the ground cut every glow in half.
        depths: Any = gpu.types.Buffer("FLOAT", size[0] * size[1])
        gpu.state.active_framebuffer_get().read_depth(0, 0, *size, data=depths)
        buffer = np.frombuffer(depths, np.float32).reshape(size[::-1])
        spots = unhidden(spots, camera, buffer, view.window_matrix, unit)
    if len(spots.lamps):
        sprites.draw(spots, size)


DRAWING = (("POST_VIEW", _draw),)
