"""Patches on the GPU, drawn a hair in front of the meshes that they repeat."""

from collections.abc import Iterator, Sequence
from itertools import groupby
from typing import Any

import numpy as np
from bpy.types import Context
from gpu.types import GPUBatch, GPUIndexBuf, GPUTexture, GPUVertBuf, GPUVertFormat
from mathutils import Color, Matrix

from ...core.inspection.false_color import LUMINANCE, bands
from ..scene.units import meters_per_unit
from ..ui import graphics
from .borders import Mark, with_borders
from .patches import Member, Patch

# Each texel of `legend` is a band: its color, and in alpha the luminance at which it begins.
_SURFACE = graphics.Program(
    """
    void main() {
      gl_Position = clip_from_patch * vec4(position, 1.0);
      /* Toward the eye by a share of the distance, and by a few steps of the depth buffer. */
      gl_Position.z -= pull.x + pull.y * gl_Position.w;
      shade = color.rgb;
    }
    """,
    """
    void main() {
      vec3 shown = min(shade, 1.0);
      for (int i = 0; i < int(band_count); i++) {
        vec4 band = texelFetch(legend, ivec2(i, 0), 0);
        if (i == 0 || dot(shade, luminance) >= band.a) {
          shown = band.rgb;
        }
      }
      result = vec4(shown, alpha);
    }
    """,
    inputs={"position": "VEC3", "color": "VEC4"},
    constants={
        "clip_from_patch": "MAT4",
        "luminance": "VEC3",
        "pull": "VEC2",
        "band_count": "FLOAT",
        "alpha": "FLOAT",
    },
    textures=("legend",),
    between={"shade": "VEC3"},
)

_PULL_SHARE, _PULL_STEPS = 4e-4, 4 * 2.0**-23


def draw_patches(context: Context, patches: Sequence[Patch], top: float | None) -> None:
    """With `top`, in the false color whose brightest band begins there."""
    view, legend = context.region_data, _legend(top or 1)
    projection = view.window_matrix
    depth = projection[2][3] if view.is_perspective else projection[2][2] * view.view_distance
    clip_from_world = np.array(projection, np.float64) @ np.array(view.view_matrix, np.float64)
    clip_from_world[:, :3] /= meters_per_unit(context.scene)
    runs = list(_runs(context, patches))

    def draw(is_marking: bool) -> None:
        shader = _SURFACE.bound(
            legend=legend,
            band_count=0 if top is None else legend.width,
            luminance=LUMINANCE,
            pull=(_PULL_SHARE * abs(depth), _PULL_STEPS),
        )
        with graphics.state("NONE", "LESS_EQUAL", depth_mask=True):
            for patch, shown, mark in runs:
                matrix = clip_from_world.copy()
                matrix[:, 3] += clip_from_world[:, :3] @ patch.points[0]
                shader.uniform_float("clip_from_patch", Matrix(matrix.tolist()))
                shader.uniform_float("alpha", mark if is_marking else 1)
                batch(patch).draw_range(
                    shader, elem_start=3 * shown.start, elem_count=3 * len(shown)
                )

    if runs:
        with_borders(context, draw)


def _runs(context: Context, patches: Sequence[Patch]) -> Iterator[tuple[Patch, range, Mark]]:
    """The triangles that this viewport shows, in as few pieces as have one mark each."""
    space, objects = context.space_data, context.view_layer.objects
    marks: dict[int, Mark | None] = {}
    if space.overlay.show_overlays and space.overlay.show_outline_selected:
        marks = {
            obj.session_uid: Mark.ACTIVE if obj == objects.active else Mark.SELECTED
            for obj in objects.selected
        }
    if graphics.hides_objects(space):
        visible = {obj.session_uid for obj in context.visible_objects}
        marks |= dict.fromkeys(set().union(*(patch.owners for patch in patches)) - visible)

    def mark_of(member: Member) -> Mark | None:
        return marks.get(member.owner, Mark.PLAIN)

    for patch in patches:
        if marks.keys().isdisjoint(patch.owners):
            if len(patch.triangles):
                yield patch, range(len(patch.triangles)), Mark.PLAIN
            continue
        for mark, run in groupby(patch.members, mark_of):
            members = list(run)
            if mark and (shown := range(members[0].triangles.start, members[-1].triangles.stop)):
                yield patch, shown, mark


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
    return graphics.table([texels])
