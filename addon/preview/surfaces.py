"""Patches on the GPU, drawn a hair in front of the meshes that they repeat."""

from collections.abc import Sequence
from functools import cache
from typing import Any

import gpu
import numpy as np
from bpy.types import Context
from gpu.types import GPUBatch, GPUIndexBuf, GPUShader, GPUTexture, GPUVertBuf, GPUVertFormat
from mathutils import Color, Matrix

from ...core.inspection.false_color import LUMINANCE, bands
from ..scene.units import meters_per_unit
from .patches import Patch

_VERTEX = """
void main() {
  gl_Position = clip_from_patch * vec4(position, 1.0);
  /* Toward the eye by a share of the distance, and by a few steps of the depth buffer. */
  gl_Position.z -= pull.x + pull.y * gl_Position.w;
  shade = color.rgb;
}
"""

# Each texel of `legend` is a band: its color, and in alpha the luminance at which it begins.
_FRAGMENT = """
void main() {
  vec3 shown = min(shade, 1.0);
  for (int i = 0; i < band_count; i++) {
    vec4 band = texelFetch(legend, ivec2(i, 0), 0);
    if (i == 0 || dot(shade, luminance) >= band.a) {
      shown = band.rgb;
    }
  }
  result = vec4(shown, 1.0);
}
"""

_PULL_SHARE, _PULL_STEPS = 4e-4, 4 * 2.0**-23


def draw_patches(context: Context, patches: Sequence[Patch], top: float | None) -> None:
    """With `top`, in the false color whose brightest band begins there."""
    shader, view, space = _shader(), context.region_data, context.space_data
    legend = _legend(top or 1)
    shader.bind()
    shader.uniform_sampler("legend", legend)
    shader.uniform_int("band_count", 0 if top is None else legend.width)
    shader.uniform_float("luminance", LUMINANCE)
    projection = view.window_matrix
    depth = projection[2][3] if view.is_perspective else projection[2][2] * view.view_distance
    shader.uniform_float("pull", (_PULL_SHARE * abs(depth), _PULL_STEPS))
    clip_from_world = np.array(projection, np.float64) @ np.array(view.view_matrix, np.float64)
    gpu.state.depth_test_set("LESS_EQUAL")
    gpu.state.depth_mask_set(True)
    for patch in patches:
        if len(patch.triangles):
            world_from_patch = np.eye(4)
            world_from_patch[:3, 3] = patch.points[0]
            world_from_patch[:3] /= meters_per_unit(context.scene)
            matrix = Matrix((clip_from_world @ world_from_patch).tolist())
            shader.uniform_float("clip_from_patch", matrix)
            _draw(patch, shader, space)
    gpu.state.depth_mask_set(False)
    gpu.state.depth_test_set("NONE")


def _draw(patch: Patch, shader: GPUShader, space: Any) -> None:
    if not space.local_view:
        batch(patch).draw(shader)
        return
    for member in patch.members:
        if (shown := member.triangles) and member.owner.local_view_get(space):
            batch(patch).draw_range(shader, elem_start=3 * shown.start, elem_count=3 * len(shown))


def batch(patch: Patch) -> GPUBatch:
    """Positions are relative to the first point, which keeps them exact far from the origin."""
    made = patch.gpu
    if "positions" not in made:
        made["positions"] = _buffer("position", (patch.points - patch.points[0]).astype(np.float32))
        made["triangles"] = GPUIndexBuf(type="TRIS", seq=patch.triangles)
    if "batch" not in made:
        made["batch"] = GPUBatch(type="TRIS", buf=made["positions"], elem=made["triangles"])
        made["batch"].vertbuf_add(_buffer("color", patch.colors))
    return made["batch"]


def _buffer(name: str, values: Any) -> GPUVertBuf:
    layout = GPUVertFormat()
    layout.attr_add(id=name, comp_type="F32", len=values.shape[1], fetch_mode="FLOAT")
    buffer = GPUVertBuf(layout, len(values))
    buffer.attr_fill(name, values)
    return buffer


def _legend(top: float) -> GPUTexture:
    texels = [(*Color(b.color).from_srgb_to_scene_linear(), b.lowest) for b in bands(top)]
    data = gpu.types.Buffer("FLOAT", (len(texels), 4), texels)
    return GPUTexture((len(texels), 1), format="RGBA32F", data=data)


@cache
def _shader() -> GPUShader:
    between = gpu.types.GPUStageInterfaceInfo("drm_preview")
    between.smooth("VEC3", "shade")
    info = gpu.types.GPUShaderCreateInfo()
    info.push_constant("MAT4", "clip_from_patch")
    info.push_constant("VEC3", "luminance")
    info.push_constant("VEC2", "pull")
    info.push_constant("INT", "band_count")
    info.sampler(0, "FLOAT_2D", "legend")
    info.vertex_in(0, "VEC3", "position")
    info.vertex_in(1, "VEC4", "color")
    info.vertex_out(between)
    info.fragment_out(0, "VEC4", "result")
    info.vertex_source(_VERTEX)
    info.fragment_source(_FRAGMENT)
    return gpu.shader.create_from_info(info)
