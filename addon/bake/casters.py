"""The triangles of a scene that stop light."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np
from bpy.types import Mesh

from ...core.rays import Casters
from ...core.shading.placing import place_points
from ..scene import arrays
from ..scene.arrays import Indices
from ..scene.survey import Placement, Survey

_ALL = np.empty(0, np.int32)


@dataclass
class SceneTriangles:
    casters: Casters
    placements: Sequence[Placement]
    firsts: Indices
    """Placement i has the triangles from `firsts[i]` up to `firsts[i + 1]`."""


def casts_shadows(placement: Placement) -> bool:
    """The switch is Blender's own: Object Properties > Visibility > Ray Visibility > Shadow."""
    return placement.source.visible_shadow and placement.owner.visible_shadow


def scene_casters(survey: Survey) -> Casters:
    """All that casts shadows, selected or not. It stays valid when the scene changes."""
    return scene_triangles(survey).casters


def scene_triangles(
    survey: Survey, placements: Sequence[Placement] | None = None
) -> SceneTriangles:
    """The faces of these placements, or of all that cast shadows, in world meters."""
    if placements is None:
        placements = list(filter(casts_shadows, survey.placements))
    meshes = {placement.mesh for placement in placements} - {None}  # instances share theirs
    local = {
        mesh: (arrays.positions(mesh), arrays.corner_vertices(mesh).take(corners))
        for mesh in meshes
        if len(corners := triangle_corners(mesh))
    }
    solid = [placement for placement in placements if placement.mesh in local]
    shapes = [local[placement.mesh] for placement in solid]
    firsts = np.cumsum([0, *(len(own) for _, own in shapes)])
    vertices = np.empty((sum(len(positions) for positions, _ in shapes), 3))
    triangles, used = np.empty((firsts[-1], 3), np.int32), 0
    for placement, (positions, own), matrix, first in zip(
        solid, shapes, survey.all_to_meters(solid), firsts.tolist(), strict=False
    ):
        place_points(positions, _ALL, matrix, vertices[used : used + len(positions)])
        outward = own[:, ::-1] if placement.matrix.is_negative else own
        np.add(outward, used, out=triangles[first : first + len(own)])
        used += len(positions)
    return SceneTriangles(Casters(vertices, triangles), solid, firsts)


def triangle_corners(mesh: Mesh) -> Indices:
    """The three corners of each triangle, as Blender draws and exports the faces."""
    return arrays.read(mesh.loop_triangles, "loops", 3, np.uint32).view(np.int32)
