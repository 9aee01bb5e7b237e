"""Drawing glare with the graphics card. The shader only places and colors the core's profile."""

from functools import cache
from typing import Any

import gpu
import numpy as np
from gpu.types import Buffer, GPUShaderCreateInfo, GPUStageInterfaceInfo, GPUTexture
from gpu_extras.batch import batch_for_shader

from ...core.viewing.glare import EXTENT, Floats, Glare, profile

_SPOTS_PER_ROW = 1024

_VERTEX = """
void main() {
    ivec2 texel = ivec2(2 * (gl_InstanceID % SPOTS_PER_ROW), gl_InstanceID / SPOTS_PER_ROW);
    vec4 place = texelFetch(spots, texel, 0);
    tint = texelFetch(spots, texel + ivec2(1, 0), 0);
    offset = corner;
    gl_Position = vec4((place.xy + corner * place.z) / size * 2.0 - 1.0, 0.0, 1.0);
}
"""
_FRAGMENT = """
void main() {
    int index = int(min(length(offset), 1.0) * float(textureSize(shape, 0).x - 1) + 0.5);
    vec2 weights = texelFetch(shape, ivec2(index, 0), 0).xy;
    vec3 light = tint.rgb * (weights.x + tint.a * weights.y);
    color = vec4(light, max(light.r, max(light.g, light.b)));
}
"""


def draw(spots: Glare, size: tuple[int, int]) -> None:
    count = len(spots.lamps)
    texels = np.zeros((-(-count // _SPOTS_PER_ROW) * _SPOTS_PER_ROW, 8), np.float32)
    texels[:count, 0], texels[:count, 1], texels[:count, 2] = spots.x, spots.y, spots.radii * EXTENT
    texels[:count, 4:7], texels[:count, 7] = spots.colors, spots.glows
    shader, batch, shape = resources()
    table = _texture(texels, 2 * _SPOTS_PER_ROW, "RGBA32F", 4)
    shader.bind()
    shader.uniform_float("size", size)
    shader.uniform_sampler("spots", table)
    shader.uniform_sampler("shape", shape)
    # Spots cover each other in place of adding up, so that no channel clips and hues stay.
    gpu.state.blend_set("ALPHA_PREMULT")
    gpu.state.depth_test_set("NONE")
    batch.draw_instanced(shader, instance_count=count)
    gpu.state.blend_set("NONE")


@cache
def resources() -> tuple[Any, Any, GPUTexture]:
    interface = GPUStageInterfaceInfo("drm_spot")
    interface.smooth("VEC2", "offset")
    interface.flat("VEC4", "tint")
    info = GPUShaderCreateInfo()
    info.define("SPOTS_PER_ROW", str(_SPOTS_PER_ROW))
    info.vertex_in(0, "VEC2", "corner")
    info.push_constant("VEC2", "size")
    info.sampler(0, "FLOAT_2D", "spots")
    info.sampler(1, "FLOAT_2D", "shape")
    info.vertex_out(interface)
    info.fragment_out(0, "VEC4", "color")
    info.vertex_source(_VERTEX)
    info.fragment_source(_FRAGMENT)
    shader = gpu.shader.create_from_info(info)
    batch = batch_for_shader(shader, "TRI_STRIP", {"corner": [(-1, -1), (1, -1), (-1, 1), (1, 1)]})
    return shader, batch, _texture(profile(), len(profile()), "RG32F", 2)


def _texture(values: Floats, width: int, kind: str, channels: int) -> GPUTexture:
    data = Buffer("FLOAT", values.size, values.ravel())
    return GPUTexture((width, values.size // channels // width), format=kind, data=data)
