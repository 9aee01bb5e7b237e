"""The borders of the previewed meshes.

Anti-aliasing spreads a mesh's own color a pixel past its edge, where the preview would leave it
as a bright rim. And the preview covers Blender's outlines of the selected objects. So it is drawn
a second time off screen, from which the rim is painted over and the outlines are drawn again.
"""

from collections.abc import Callable
from enum import IntEnum
from typing import Any

import gpu
import numpy as np
from bpy.types import Context
from gpu.types import GPUFrameBuffer, GPUTexture

from ...core.formats.srgb import from_srgb
from ..ui import graphics


class Mark(IntEnum):
    """What the alpha of a pixel off screen says of its mesh. It is 0 where there is none."""

    PLAIN = 1
    SELECTED = 2
    ACTIVE = 3


# At the far end of the view, so that a depth test passes only where nothing was drawn.
_VERTEX = "void main() { gl_Position = vec4(corner, 0.9999998, 1.0); }"

_HIGHEST_MARK = """
vec4 highest(int reach) {
  ivec2 last = textureSize(marked, 0) - 1;
  vec4 found = vec4(0.0);
  for (int y = -reach; y <= reach; y += reach) {
    for (int x = -reach; x <= reach; x += reach) {
      ivec2 place = clamp(ivec2(gl_FragCoord.xy) + ivec2(x, y), ivec2(0), last);
      vec4 texel = texelFetch(marked, place, 0);
      found = texel.a > found.a ? texel : found;
    }
  }
  return found;
}
"""

_RIM = graphics.Program(
    _VERTEX,
    _HIGHEST_MARK
    + """
    void main() {
      vec4 found = highest(1);
      result = vec4(found.rgb, min(found.a, 1.0));
    }
    """,
    inputs={"corner": "VEC2"},
    constants={},
    textures=("marked",),
)

_OUTLINE = graphics.Program(
    _VERTEX,
    _HIGHEST_MARK
    + """
    void main() {
      float own = max(texelFetch(marked, ivec2(gl_FragCoord.xy), 0).a, 1.0);
      float mark = highest(int(width)).a;
      result = vec4(mark > 2.5 ? active_color : selected_color, mark > own ? 1.0 : 0.0);
    }
    """,
    inputs={"corner": "VEC2"},
    constants={"active_color": "VEC3", "selected_color": "VEC3", "width": "FLOAT"},
    textures=("marked",),
)


def with_borders(context: Context, draw: Callable[[bool], None]) -> None:
    """`draw` draws the meshes. If given True, it writes each one's mark as alpha."""
    size = gpu.state.viewport_get()[2:]
    marked, depths = (GPUTexture(size, format=kind) for kind in ("RGBA16F", "DEPTH_COMPONENT32F"))
    buffer: Any = GPUFrameBuffer(color_slots=marked, depth_slot=depths)
    with buffer.bind():
        with graphics.state(depth_mask=True):
            buffer.clear(color=(0, 0, 0, 0), depth=1)
        draw(True)
    draw(False)
    theme = context.preferences.themes[0].view_3d
    shader = _RIM.bound(marked=marked)
    with graphics.state(depth_test="LESS_EQUAL"):
        graphics.square(shader).draw(shader)
    shader = _OUTLINE.bound(
        marked=marked,
        active_color=from_srgb(np.array(theme.object_active[:])),
        selected_color=from_srgb(np.array(theme.object_selected[:])),
        width=max(round(1.4 * context.preferences.system.ui_scale), 1),
    )
    with graphics.state():
        graphics.square(shader).draw(shader)
