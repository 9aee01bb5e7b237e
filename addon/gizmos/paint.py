"""Putting lines, surfaces and words on the screen."""

from typing import Any, NamedTuple

import bpy
import gpu
import numpy as np
from bpy.types import Context
from gpu_extras.batch import batch_for_shader
from mathutils import Matrix, Vector
from numpy.typing import ArrayLike, NDArray

from ...core.formats.srgb import to_srgb
from ..ui.graphics import draw_text, text_width, wrapped

_GRAY = (0.2, 0.2, 0.2)
_LONGEST_LINE = 22  # times the size of the letters

_HAS_POINT_SHADER = bpy.app.version >= (4, 5)
_SHADERS = {
    "LINES": "POLYLINE_SMOOTH_COLOR",
    "TRIS": "SMOOTH_COLOR",
    "POINTS": "POINT_FLAT_COLOR" if _HAS_POINT_SHADER else "FLAT_COLOR",
}


class View(NamedTuple):
    """A viewport's projection. Places are in scene units, and pixels count from its corner."""

    window_from_world: Matrix
    view_from_world: Matrix
    width: int
    height: int
    interface_scale: float = 1.0

    @classmethod
    def of(cls, context: Context) -> "View":
        region, view = context.region, context.region_data
        matrices = view.perspective_matrix.copy(), view.view_matrix.copy()
        return cls(*matrices, region.width, region.height, context.preferences.system.ui_scale)

    def pixel(self, place: Any) -> Vector | None:
        """None for a place behind the eye."""
        x, y, _, w = (self.window_from_world @ Vector(place).to_4d()).to_tuple()
        return Vector(((1 + x / w) * self.width, (1 + y / w) * self.height)) / 2 if w > 0 else None

    def length(self, pixels: float, place: Any) -> float:
        """How long something at a place must be to cover so many pixels of the interface."""
        rows = self.window_from_world
        depth = abs(rows[3].dot(Vector(place).to_4d()))
        return float(2 * pixels * self.interface_scale * depth / (rows[1].xyz.length * self.height))

    def facing(self, place: Any, size: float) -> Matrix:
        """The matrix of a drawing whose XY plane faces the eye."""
        turn = self.view_from_world.to_3x3().normalized().transposed()
        return Matrix.Translation(place) @ (turn * size).to_4x4()


class Drawing:
    """Points, lines or triangles that go to the graphics card once, when first drawn."""

    def __init__(
        self, kind: str, corners: NDArray[Any], colors: ArrayLike, width: float = 1
    ) -> None:
        self.kind, self.width = kind, width
        self.corners = np.ascontiguousarray(corners, np.float32).reshape(-1, 3)
        spread = np.broadcast_to(colors, (*corners.shape[:-1], 4))
        self.colors = np.ascontiguousarray(spread, np.float32).reshape(-1, 4)
        self._batch: Any = None

    def draw(self, view: View) -> None:
        if not len(self.corners):
            return
        shader = gpu.shader.from_builtin(_SHADERS[self.kind])
        if self.kind == "LINES":
            shader.uniform_float("viewportSize", (view.width, view.height))
            shader.uniform_float("lineWidth", self.width * view.interface_scale)
        elif self.kind == "POINTS":
            gpu.state.point_size_set(size := self.width * view.interface_scale)
            if _HAS_POINT_SHADER:
                shader.uniform_float("size", size)
        self.upload().draw(shader)

    def upload(self) -> Any:
        if self._batch is None and len(self.corners):
            shader = gpu.shader.from_builtin(_SHADERS[self.kind])
            content = {"pos": self.corners, "color": self.colors}
            self._batch = batch_for_shader(shader, self.kind, content)
        return self._batch


def ink(colors: ArrayLike, alpha: ArrayLike) -> NDArray[np.float32]:
    """Linear colors at full brightness, as the display's RGBA. Black stays visible as gray."""
    linear = np.asarray(colors, np.float32)
    brightest = linear.max(axis=-1, keepdims=True)
    hue = np.where(brightest > 0, linear / np.maximum(brightest, 1e-30), _GRAY)
    rgba = np.empty((*linear.shape[:-1], 4), np.float32)
    rgba[..., :3], rgba[..., 3] = to_srgb(hue), alpha
    return rgba


def draw_at(matrix: Matrix, drawings: list[Drawing], view: View) -> None:
    if drawings:
        with gpu.matrix.push_pop():
            gpu.matrix.multiply_matrix(matrix)
            for drawing in drawings:
                drawing.draw(view)


def write(text: str, place: Any, view: View, color: tuple[float, ...] = (1, 1, 1, 0.9)) -> None:
    """Words beside a place in the scene, kept inside the viewport if the place is."""
    if (pixel := view.pixel(place)) is None or not 0 <= pixel.x <= view.width:
        return
    gap, size = 10 * view.interface_scale, 12 * view.interface_scale
    lines = wrapped(text, _LONGEST_LINE * size, size)
    width = max((text_width(line, size) for line in lines), default=0)
    x = min(pixel.x + gap, view.width - width)
    for row, line in enumerate(reversed(lines)):
        draw_text(line, x, pixel.y + gap + 1.3 * size * row, size, color)
