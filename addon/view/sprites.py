"""Drawing glare with the graphics card. The shader only places and colors the core's profile."""

import numpy as np

from ...core.viewing.glare import EXTENT, Glare, profile
from ..ui import graphics

_SPOTS_PER_ROW = 1024

# Each spot is two texels: its place and size, then its color and glow.
_SPOT = graphics.Program(
    """
    void main() {
      int per_row = textureSize(spots, 0).x / 2;
      ivec2 texel = ivec2(2 * (gl_InstanceID % per_row), gl_InstanceID / per_row);
      vec4 place = texelFetch(spots, texel, 0);
      tint = texelFetch(spots, texel + ivec2(1, 0), 0);
      offset = corner;
      gl_Position = vec4((place.xy + corner * place.z) / size * 2.0 - 1.0, 0.0, 1.0);
    }
    """,
    """
    void main() {
      int index = int(min(length(offset), 1.0) * float(textureSize(shape, 0).x - 1) + 0.5);
      vec2 weights = texelFetch(shape, ivec2(index, 0), 0).xy;
      vec3 light = tint.rgb * (weights.x + tint.a * weights.y);
      result = vec4(light, max(light.r, max(light.g, light.b)));
    }
    """,
    inputs={"corner": "VEC2"},
    constants={"size": "VEC2"},
    textures=("spots", "shape"),
    between={"offset": "VEC2", "tint": "VEC4"},
)


def draw(spots: Glare, size: tuple[int, int]) -> None:
    count = len(spots.lamps)
    texels = np.zeros((-(-count // _SPOTS_PER_ROW) * _SPOTS_PER_ROW, 8), np.float32)
    texels[:count, 0], texels[:count, 1], texels[:count, 2] = spots.x, spots.y, spots.radii * EXTENT
    texels[:count, 4:7], texels[:count, 7] = spots.colors, spots.glows
    table = graphics.table(texels.reshape(-1, 2 * _SPOTS_PER_ROW, 4))
    shape = graphics.table([profile()])
    shader = _SPOT.bound(size=size, spots=table, shape=shape)
    # Spots cover each other in place of adding up, so that no channel clips and hues stay.
    with graphics.state("ALPHA_PREMULT"):
        graphics.square(shader).draw_instanced(shader, instance_count=count)
