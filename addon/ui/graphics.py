"""What all drawing in the viewport shares: GPU state, shaders, textures and text."""

from collections.abc import Iterator, Mapping
from contextlib import ExitStack, contextmanager
from dataclasses import dataclass, field
from functools import lru_cache
from itertools import accumulate, takewhile
from typing import Any

import blf
import gpu
import numpy as np
from bpy.types import SpaceView3D
from gpu.types import GPUBatch, GPUShader, GPUTexture
from gpu_extras.batch import batch_for_shader
from numpy.typing import ArrayLike

_compiled: dict["Program", GPUShader] = {}


@dataclass(frozen=True, eq=False)
class Program:
    """A shader of our own. Each mapping gives the GLSL type of a name. It writes `result`."""

    vertex: str
    fragment: str
    inputs: Mapping[str, str]
    constants: Mapping[str, str]
    textures: tuple[str, ...]
    between: Mapping[str, str] = field(default_factory=dict)

    def bound(self, **values: Any) -> GPUShader:
        """Compiled at first use, and with these constants and textures set."""
        shader = _compiled[self] = _compiled.get(self) or self._compile()
        shader.bind()
        for name, value in values.items():
            if name in self.textures:
                shader.uniform_sampler(name, value)
            else:
                shader.uniform_float(name, value)
        return shader

    def _compile(self) -> GPUShader:
        info: Any = gpu.types.GPUShaderCreateInfo()
        for slot, (name, kind) in enumerate(self.inputs.items()):
            info.vertex_in(slot, kind, name)
        for name, kind in self.constants.items():
            info.push_constant(kind, name)
        for slot, name in enumerate(self.textures):
            info.sampler(slot, "FLOAT_2D", name)
        if self.between:
            stage: Any = gpu.types.GPUStageInterfaceInfo("drm_between")
            for name, kind in self.between.items():
                stage.smooth(kind, name)
            info.vertex_out(stage)
        info.fragment_out(0, "VEC4", "result")
        info.vertex_source(self.vertex)
        info.fragment_source(self.fragment)
        return gpu.shader.create_from_info(info)


def square(shader: GPUShader) -> GPUBatch:
    """From -1 to 1, for a shader whose input is `corner`."""
    return batch_for_shader(shader, "TRI_STRIP", {"corner": [(-1, -1), (1, -1), (-1, 1), (1, 1)]})


def table(rows: ArrayLike) -> GPUTexture:
    """A texture of rows of texels that hold two or four numbers."""
    texels = np.ascontiguousarray(rows, np.float32)
    height, width, channels = texels.shape
    data = gpu.types.Buffer("FLOAT", texels.size, texels.ravel())
    return GPUTexture((width, height), format="RG32F" if channels == 2 else "RGBA32F", data=data)


@contextmanager
def state(
    blend: Any = "ALPHA", depth_test: Any = "NONE", depth_mask: bool = False
) -> Iterator[None]:
    """Other add-ons draw in the same pass, so all is put back afterward."""
    current = gpu.state
    before = current.blend_get(), current.depth_test_get(), current.depth_mask_get()
    current.blend_set(blend)
    current.depth_test_set(depth_test)
    current.depth_mask_set(depth_mask)
    try:
        yield
    finally:
        current.blend_set(before[0])
        current.depth_test_set(before[1])
        current.depth_mask_set(before[2])


def hides_objects(space: SpaceView3D) -> bool:
    """Whether a viewport leaves out some objects that the view layer shows."""
    kinds = "empty", "light", "mesh", "curve", "surf", "font", "meta"
    shows_all_kinds = all(getattr(space, f"show_object_viewport_{kind}") for kind in kinds)
    return bool(space.local_view or space.use_local_collections or not shows_all_kinds)


def text_width(text: str, size: float) -> float:
    blf.size(0, size)
    return float(blf.dimensions(0, text)[0])


def wrapped(text: str, width: float, size: float) -> list[str]:
    """Lines of at most `width` pixels. They break at spaces, or else within a word."""
    lines, rest = [], " ".join(text.split())
    while rest:
        ends = accumulate(_letter_width(letter, size) for letter in rest)
        fitting = max(sum(1 for _ in takewhile(lambda end: end <= width, ends)), 1)
        if fitting < len(rest) and " " in rest[: fitting + 1]:
            fitting = rest.rindex(" ", 0, fitting + 1)
        lines.append(rest[:fitting])
        rest = rest[fitting:].lstrip()
    return lines


@lru_cache(maxsize=1 << 12)
def _letter_width(letter: str, size: float) -> float:
    return text_width(letter * 10, size) / 10  # one alone is rounded, and lacks its spacing


def draw_text(
    text: str, x: float, y: float, size: float, color: tuple[float, ...] = (1, 1, 1, 1)
) -> None:
    """With a dark outline, so that it can be read over anything."""
    blf.size(0, size)
    blf.color(0, *color)
    blf.enable(0, blf.SHADOW)
    blf.shadow(0, 6, 0, 0, 0, 0.8)
    blf.shadow_offset(0, 0, 0)
    blf.position(0, x, y, 0)
    blf.draw(0, text)
    blf.disable(0, blf.SHADOW)


def register(undo: ExitStack) -> None:
    undo.callback(_compiled.clear)
