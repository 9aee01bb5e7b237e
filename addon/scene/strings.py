"""Light strings on meshes and curves."""

from collections.abc import Iterator
from contextlib import contextmanager
from typing import Any

import bpy
import numpy as np
from bpy.types import Attribute, Mesh, Object
from numpy.typing import NDArray

from ...core.errors import InputError
from ...core.float32 import as_typed
from ...core.lights import Light, LightString
from ...core.polylines import spaced_along
from . import arrays

_ATTRIBUTES = {
    "directions": "drm_direction",
    "vertical_axes": "drm_vertical_axis",
    "phases": "drm_phase",
}


def read_string(evaluated: Object, linear: NDArray[np.float64], unit: float) -> LightString:
    """The lamps of an evaluated object, where `linear` takes its own axes to world meters."""
    settings = evaluated.original.drm_light
    if settings.string_mode == "CURVE":
        spacing = as_typed(settings.string_spacing * unit)
        offsets, tangents = spaced_along(polylines(evaluated, linear), spacing)
        values = {
            "offsets": offsets,
            "directions": tangents if settings.string_aim == "SHAPE" else None,
        }
    elif evaluated.type == "MESH":
        with _as_mesh(evaluated) as mesh:
            values = _at_vertices(mesh, linear, settings.string_aim == "SHAPE")
    else:
        raise InputError("only a mesh can carry a lamp at each vertex")
    if step := as_typed(settings.string_phase_step):
        values["phases"] = values.get("phases", 0) + step * np.arange(len(values["offsets"]))
    return LightString(**values)


def string_mesh(light: Light, unit: float) -> Mesh:
    """A mesh of loose vertices for a string that is given in its object's own frame."""
    assert light.string is not None
    mesh = bpy.data.meshes.new(light.name)
    mesh.vertices.add(light.lamp_count)
    mesh.vertices.foreach_set("co", (light.string.offsets / unit).astype(np.float32).ravel())
    for field, name in _ATTRIBUTES.items():
        if (values := getattr(light.string, field)) is not None:
            kind, member = ("FLOAT_VECTOR", "vector") if values.ndim > 1 else ("FLOAT", "value")
            stored = mesh.attributes.new(name, kind, "POINT")
            stored.data.foreach_set(member, values.astype(np.float32).ravel())
    return mesh


@contextmanager
def _as_mesh(evaluated: Object) -> Iterator[Mesh]:
    """Unlike the object's own data, this holds its values in Edit Mode too."""
    try:
        yield evaluated.to_mesh()
    finally:
        evaluated.to_mesh_clear()


def _at_vertices(mesh: Mesh, linear: NDArray[np.float64], along_normals: bool) -> dict[str, Any]:
    values = {"offsets": arrays.positions(mesh) @ linear.T}
    if along_normals:
        if np.linalg.det(linear) == 0:
            raise InputError("its scale is zero along an axis, so its normals point nowhere")
        values["directions"] = arrays.read(mesh.vertex_normals, "vector", 3) @ np.linalg.inv(linear)
    for field, name in _ATTRIBUTES.items():
        stored: Attribute | None = mesh.attributes.get(name)
        if stored is None:
            continue
        kind = "FLOAT" if field == "phases" else "FLOAT_VECTOR"
        if (stored.domain, stored.data_type) != ("POINT", kind):
            raise InputError(f"the attribute {name} must hold a {kind} for each vertex")
        if field == "phases":
            values[field] = arrays.read(stored.data, "value")
        else:
            values[field] = (
                arrays.read(stored.data, "vector", 3) @ (linear / np.abs(linear).max()).T
            )
    return values


def polylines(evaluated: Object, linear: NDArray[np.float64]) -> list[NDArray[np.float64]]:
    """The corners of each spline of a curve, under a 3 x 3 matrix."""
    if evaluated.type != "CURVE":
        raise InputError("it must be a curve")
    with _as_mesh(evaluated) as mesh:
        if mesh is None or not mesh.edges:
            return []
        if mesh.polygons:
            raise InputError("the curve must have no bevel, extrusion or fill")
        points, edges = arrays.positions(mesh) @ linear.T, arrays.edge_vertices(mesh)
    splines = np.split(edges, np.flatnonzero(edges[1:, 0] != edges[:-1, 1]) + 1)
    return [points[np.append(spline[:, 0], spline[-1, 1])] for spline in splines]
