"""Which objects a light falls on, and which one lies under a point."""

from typing import NamedTuple

import numpy as np
from bpy.types import Context, Object
from mathutils import Matrix, Vector
from mathutils.bvhtree import BVHTree

from ...core.baking.options import BakeOptions
from ...core.errors import InputError
from ...core.inspection.scope import overrides
from ...core.lights import Source
from ..scene import arrays
from ..scene.survey import Survey
from ..scene.watch import watched

NEAR_A_SURFACE = 0.1  # meters; the cursor is placed by the depth buffer, which is not exact


class Contact(NamedTuple):
    name: str
    """Of the placed mesh."""
    normal: arrays.Floats


def lit_by(context: Context, carrier: Object) -> set[Object]:
    """The objects with a vertex to which the light, switched on and at rest, gives anything."""
    from ...core.shading import Rig, Shading
    from ..bake.sampling import sample
    from ..bake.targets import Home, Target

    lights, entries = [], watched(context).entries.values()
    if all(entry.placement.source != carrier for entry in entries):
        raise InputError(f'light "{carrier.name}": it is hidden, or disabled in renders')
    for entry in entries:
        if entry.placement.source == carrier:
            if entry.light is None:
                raise InputError(entry.error)
            lights.append(entry.light.replace(active_light_value=True, behaviors=()))
        elif entry.light is not None and overrides(entry.light):
            lights.append(entry.light.replace(intensity=0))
    survey = Survey(context)
    placements = [p for p in survey.placements if p.mesh is not None and p.mesh.polygons]
    targets = [Target(placement, Home.OWN_MESH) for placement in placements]
    surfaces, _, broken = sample(survey, targets, BakeOptions())
    if not surfaces.objects:
        return set()
    layers = ["light"] if all(isinstance(light, Source) for light in lights) else ["signal"]
    (colors,) = Shading(Rig(lights), surfaces, layers).run()
    return {
        target.placement.owner
        for target in targets
        if target not in broken and colors[target.span.start : target.span.stop, :3].any()
    }


def surface_at(context: Context, point: Vector) -> Contact | None:
    """The mesh that a point, in scene units, lies on."""
    from ...core.shading.placing import place_normals

    survey = Survey(context)
    nearest, found = NEAR_A_SURFACE / survey.unit, None
    for placement in survey.placements:
        mesh, matrix = placement.mesh, placement.matrix
        if mesh is None or mesh.is_editmode or not mesh.polygons:
            continue
        local, vertices = _in_own_space(matrix, point), arrays.positions(mesh).T
        boxed = [
            min(max(v, axis.min()), axis.max()) for v, axis in zip(local[:], vertices, strict=True)
        ]
        if (matrix @ Vector(boxed) - point).length > nearest:
            continue
        source = placement.source.evaluated_get(survey.depsgraph)
        if source.data == mesh:  # Blender keeps this tree from call to call
            _, place, normal, _ = source.closest_point_on_mesh(local)
        else:
            faces = np.split(arrays.corner_vertices(mesh), np.cumsum(arrays.face_sizes(mesh))[:-1])
            tree = BVHTree.FromPolygons(vertices.T.tolist(), [face.tolist() for face in faces])
            place, normal, *_ = tree.find_nearest(local)
        if place is None or not (distance := (matrix @ place - point).length) <= nearest:
            continue
        facing = np.array([normal[:]], np.float32)
        place_normals(facing, survey.to_meters(placement))
        if facing.any():  # or else its scale has left no surface
            nearest, found = distance, Contact(placement.name, facing[0])
    return found


def _in_own_space(matrix: Matrix, point: Vector) -> Vector:
    if matrix.determinant() != 0:
        return matrix.inverted_safe() @ point
    flat = np.array(matrix.to_3x3())
    return Vector(np.linalg.pinv(flat) @ (point - matrix.translation)[:])
