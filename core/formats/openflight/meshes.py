"""Meshes as face records."""

from typing import Any

import numpy as np
from numpy.typing import NDArray

from ...errors import InputError
from ...scene import Mesh
from ..notes import Remark
from ..polygons import face_normals, split_corners
from ..srgb import clipping_note
from .colors import packed
from .layouts import (
    FACE,
    FACE_HAS_ONE_COLOR,
    FACE_IS_PACKED,
    LIT,
    LONGEST_BODY,
    POP,
    PUSH,
    VERTEX_COLORS,
    Op,
)
from .pools import Pools

MOST_CORNERS = LONGEST_BODY // 4

_BLENDED = 1


class FaceWriter:
    def __init__(self, pools: Pools) -> None:
        self._pools = pools
        self._has_colors = self._has_alpha = False
        self._clipped = 0

    def notes(self) -> list[str]:
        notes: list[str] = [Remark("Vertex colors are sRGB bytes")] * self._has_colors
        notes += ["The alpha of vertex colors is left out"] * self._has_alpha
        return notes + clipping_note(self._clipped)

    def records(self, mesh: Mesh) -> NDArray[np.uint8]:
        """For each face: its record, a push, its vertex list and a pop."""
        sizes = mesh.face_sizes
        if sizes.max() > MOST_CORNERS:
            raise InputError(f"a face has more than {MOST_CORNERS:,} corners; triangulate it")
        if not np.isfinite(mesh.positions).all():
            raise InputError("a vertex is not finite")
        styles = self._styles(mesh)
        if mesh.face_materials is None:
            slots = np.zeros(len(sizes), np.int32)
        else:
            slots = mesh.face_materials.clip(0, len(styles) - 1)
        fixed = styles.take(slots, axis=0)
        fixed[:, -2] = Op.VERTEX_LIST << 16 | (sizes + 1) * 4
        # The corners go between the head of the vertex list and the pop.
        runs = np.ones((len(sizes), 3), np.int32)
        runs[:, 0], runs[:, 1] = fixed.shape[1] - 1, sizes
        is_corner = np.tile([False, True, False], len(sizes)).repeat(runs.ravel())
        words = np.empty(len(is_corner), ">u4")
        words[~is_corner] = fixed.ravel()
        words[is_corner] = self._corner_offsets(mesh).astype(">u4")
        return words.view(np.uint8)

    def _styles(self, mesh: Mesh) -> NDArray[Any]:
        """The words of a face of each material, less its corners."""
        mode = VERTEX_COLORS * (mesh.colors is not None) | LIT * (not _is_baked(mesh))
        common = {"light_mode": mode, "flags": FACE_IS_PACKED | FACE_HAS_ONE_COLOR}
        faces = [
            FACE.pack(
                material=self._pools.material(material),
                texture=self._pools.texture(material.texture),
                billboard=_BLENDED * (material.color[3] < 1),
                **common,
            )
            for material in mesh.materials
        ] or [FACE.pack(**common)]
        data = b"".join(face + PUSH + bytes(4) + POP for face in faces)
        return np.frombuffer(data, ">u4").reshape(len(faces), -1)

    def _corner_offsets(self, mesh: Mesh) -> NDArray[np.uint32]:
        normals, colors = mesh.normals, mesh.colors
        if normals is None and not _is_baked(mesh):
            normals = face_normals(mesh).repeat(mesh.face_sizes, axis=0)
        corners, rows = _distinct(mesh.corner_vertices, [normals, mesh.uvs, colors])
        positions = mesh.positions.take(mesh.corner_vertices[corners], axis=0)
        normals, uvs, colors = (
            None if values is None else values.take(corners, axis=0)
            for values in (normals, mesh.uvs, colors)
        )
        if colors is not None:
            self._has_colors = True
            self._has_alpha |= bool((colors[:, 3] < 1).any())
            self._clipped += int(np.count_nonzero(colors > 1 + 1e-6))
        shown = None if colors is None else packed(colors)
        return self._pools.vertices(positions, normals, uvs, shown).take(rows)


def _is_baked(mesh: Mesh) -> bool:
    return mesh.is_baked and mesh.colors is not None


def _distinct(vertices: NDArray[Any], layers: list[Any]) -> tuple[NDArray[Any], NDArray[Any]]:
    """A corner for each vertex, then those that differ from it; and each corner's place there."""
    chosen, own = split_corners(vertices, vertices.max() + 1, layers)
    is_used = chosen >= 0
    rows = (np.cumsum(is_used) - 1).take(vertices)
    rows[own] = np.count_nonzero(is_used) + np.arange(len(own))
    return np.concatenate([chosen[is_used], own]), rows
