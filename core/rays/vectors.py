"""Vectors as tuples, which compiled code keeps in registers."""

import math
from typing import Any

from numpy.typing import NDArray

from ..shading.arrays import vector_at
from ..shading.compiler import inlined

Vector = tuple[float, float, float]


@inlined
def row(array: NDArray[Any], i: int) -> Vector:
    x, y, z = vector_at(array, i)
    return x + 0.0, y + 0.0, z + 0.0


@inlined
def minus(a: Vector, b: Vector) -> Vector:
    return a[0] - b[0], a[1] - b[1], a[2] - b[2]


@inlined
def times(a: Vector, factor: float) -> Vector:
    return a[0] * factor, a[1] * factor, a[2] * factor


@inlined
def along(start: Vector, step: Vector, count: float) -> Vector:
    return start[0] + step[0] * count, start[1] + step[1] * count, start[2] + step[2] * count


@inlined
def dot(a: Vector, b: Vector) -> float:
    return a[0] * b[0] + a[1] * b[1] + a[2] * b[2]


@inlined
def cross(a: Vector, b: Vector) -> Vector:
    return a[1] * b[2] - a[2] * b[1], a[2] * b[0] - a[0] * b[2], a[0] * b[1] - a[1] * b[0]


@inlined
def norm(a: Vector) -> float:
    return math.sqrt(dot(a, a))


@inlined
def unit(a: Vector) -> Vector:
    """Zero stays zero."""
    return times(a, 1 / max(norm(a), 1e-150))


@inlined
def corners(vertices: NDArray[Any], triangles: NDArray[Any], i: int) -> tuple[Vector, ...]:
    a, b, c = triangles[i, 0], triangles[i, 1], triangles[i, 2]
    return row(vertices, a), row(vertices, b), row(vertices, c)


@inlined
def box_around(a: Vector, b: Vector, c: Vector) -> tuple[float, float, float, float, float, float]:
    """The lowest x, y, z and the highest x, y, z."""
    x0, y0, z0 = min(a[0], b[0], c[0]), min(a[1], b[1], c[1]), min(a[2], b[2], c[2])
    return x0, y0, z0, max(a[0], b[0], c[0]), max(a[1], b[1], c[1]), max(a[2], b[2], c[2])
