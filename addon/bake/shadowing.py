"""Shadows and ambient occlusion in a bake."""

from collections.abc import Iterator, Sequence

import numpy as np

from ...core.baking.lookouts import Lookouts
from ...core.baking.options import BakeOptions
from ...core.baking.shadows import Shadows
from ...core.shading import Rig, Shading, Surfaces
from ..scene import arrays
from ..scene.survey import Placement, Survey
from .casters import scene_triangles
from .targets import Target

_PER_CORNER = np.empty(0, np.int32)
_PARENT_FACTOR = 2  # a mesh that holds a light is likelier to be its housing


def scene_shadows(
    survey: Survey, rig: Rig, carriers: Sequence[Placement], options: BakeOptions
) -> Shadows:
    """`carriers` are those of the rig's first lights."""
    scene = scene_triangles(survey)
    firsts = scene.firsts.tolist()
    faces = {p.name: slice(firsts[i], firsts[i + 1]) for i, p in enumerate(scene.placements)}
    radii, bodies = np.full(len(rig.lights), options.housing_radius), {}
    for index, carrier in enumerate(carriers):
        if rig.lights[index].string is None and carrier.name in faces:
            bodies[int(rig.tables.first_lamps[index])] = faces[carrier.name]
        if survey.parents.get(carrier.name) in faces:
            radii[index] *= _PARENT_FACTOR
    return Shadows(scene.casters, rig, radii[rig.lamps["light"]], bodies)


def lookouts_of(targets: Sequence[Target], surfaces: Surfaces) -> Lookouts:
    lookouts = Lookouts(surfaces)
    for target in targets:
        mesh = target.mesh
        picks = arrays.corner_vertices(mesh) if target.domain == "POINT" else _PER_CORNER
        lookouts.add_mesh(target.span, arrays.face_sizes(mesh), picks)
    return lookouts
