"""Array work on polygons that reading and writing share."""

import numpy as np
from numpy.typing import NDArray

from ...scene import Mesh
from ..x3d.polygons import _following as following_corners
from ..x3d.polygons import starts_of, unit_vectors

__all__ = ["face_normals", "following_corners"]


def face_normals(mesh: Mesh) -> NDArray[np.float32]:
    starts = starts_of(mesh.face_sizes)
    points = mesh.positions.take(mesh.corner_vertices, axis=0)
    points -= points[starts].repeat(mesh.face_sizes, axis=0)
    areas = np.cross(points, points[following_corners(mesh.face_sizes)])
    return unit_vectors(np.add.reduceat(areas, starts)).astype(np.float32)
