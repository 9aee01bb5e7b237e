"""Mesh data from an object's own space into world meters."""

import numpy as np

from ..lights.fields import LARGEST
from .compiler import kernel
from .culling import Indices, Points
from .surfaces import Floats


@kernel
def place_points(local: Floats, picks: Indices, matrix: Points, world: Points) -> bool:
    """Transform the picked points, or all if none is picked. False if any is not finite."""
    finite = True
    for i in range(len(world)):
        source = picks[i] if len(picks) else i
        x, y, z = local[source, 0], local[source, 1], local[source, 2]
        for row in range(3):
            value = matrix[row, 0] * x + matrix[row, 1] * y + matrix[row, 2] * z + matrix[row, 3]
            finite &= abs(value) <= LARGEST
            world[i, row] = value
    return finite


@kernel
def place_normals(normals: Floats, matrix: Points) -> None:
    """Turn normals in place. They do not stay of unit length.

    The cofactors are the inverse transpose up to scale, and exist for a flattened object too.
    """
    turn = np.zeros((3, 3), np.float64)
    determinant = largest = 0.0
    for row in range(3):
        for column in range(3):
            r1, r2, c1, c2 = (row + 1) % 3, (row + 2) % 3, (column + 1) % 3, (column + 2) % 3
            turn[row, column] = matrix[r1, c1] * matrix[r2, c2] - matrix[r1, c2] * matrix[r2, c1]
            largest = max(largest, abs(turn[row, column]))
        determinant += matrix[row, 0] * turn[row, 0]
    scale = (-1 if determinant < 0 else 1) / max(largest, 1e-300)
    for i in range(len(normals)):
        x, y, z = normals[i, 0] * scale, normals[i, 1] * scale, normals[i, 2] * scale
        for row in range(3):
            normals[i, row] = turn[row, 0] * x + turn[row, 1] * y + turn[row, 2] * z


@kernel
def clear_loose_normals(normals: Floats, corner_vertices: Indices) -> None:
    """Zero the normals of vertices that no face uses; Blender makes theirs up."""
    used = np.zeros(len(normals), np.bool_)
    for vertex in corner_vertices:
        used[np.uint32(vertex)] = True
    for vertex in range(len(normals)):
        if not used[vertex]:
            normals[vertex, 0] = normals[vertex, 1] = normals[vertex, 2] = 0
