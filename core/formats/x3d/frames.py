"""Between X3D's +Y up and our +Z up, and between matrices and the fields of a Transform."""

import math

import numpy as np
from numpy.typing import NDArray

from ..axes import Z_UP_FROM_Y_UP
from .tree import Element

Array = NDArray[np.float64]

_TRANSFORM_FIELDS = {"translation", "rotation", "scale"}
_NEGLIGIBLE = 1e-7


def rotation_matrix(x: float, y: float, z: float, angle: float) -> Array:
    length = math.hypot(x, y, z)
    if length == 0 or angle == 0:
        return np.eye(3)
    x, y, z = x / length, y / length, z / length
    cross = np.array([[0, -z, y], [z, 0, -x], [-y, x, 0]])
    return np.eye(3) + math.sin(angle) * cross + (1 - math.cos(angle)) * cross @ cross


def parent_from_local(element: Element) -> Array:
    """The matrix of a grouping node, for +Z up."""
    matrix = np.eye(4)
    if element.type == "MatrixTransform":
        matrix[:3] = element.vector("matrix", tuple(matrix.flat)).reshape(4, 4).T[:3]
        matrix[:3, 3] *= element.unit("length")
    elif element.fields.keys() & _TRANSFORM_FIELDS:
        stretch = _rotation(element, "scaleOrientation")
        scale = element.vector("scale", (1, 1, 1))
        center = element.vector("center", (0, 0, 0), "length")
        matrix[:3, :3] = linear = _rotation(element, "rotation") @ (stretch * scale) @ stretch.T
        matrix[:3, 3] = element.vector("translation", (0, 0, 0), "length") + center
        matrix[:3, 3] -= linear @ center
    return Z_UP_FROM_Y_UP @ matrix @ Z_UP_FROM_Y_UP.T


def transform_fields(matrix: Array) -> dict[str, tuple[float, ...]]:
    """The fields of a Transform for any affine matrix, sheared or mirrored too."""
    matrix = Z_UP_FROM_Y_UP.T @ matrix @ Z_UP_FROM_Y_UP
    linear = matrix[:3, :3]
    scale, stretch = np.linalg.norm(linear, axis=0), np.eye(3)
    turn = linear / np.where(scale > 0, scale, 1)
    if np.abs(turn.T @ turn - stretch).max() > 5 * _NEGLIGIBLE:
        turn, scale, rows = np.linalg.svd(linear)
        if np.linalg.det(rows) < 0:
            turn, rows = -turn, -rows
        stretch = rows.T
    if np.linalg.det(turn) < 0:
        turn[:, 0], scale[0] = -turn[:, 0], -scale[0]
    fields = {}
    if matrix[:3, 3].any():
        fields["translation"] = tuple(matrix[:3, 3])
    if np.abs(scale - 1).max() > _NEGLIGIBLE:
        fields["scale"] = tuple(scale)
    for name, rotation in (("rotation", turn @ stretch.T), ("scaleOrientation", stretch)):
        if np.abs(rotation - np.eye(3)).max() > 1e-12:
            fields[name] = _axis_and_angle(rotation)
    return fields


def _rotation(element: Element, name: str) -> Array:
    x, y, z, angle = element.vector(name, (0, 0, 1, 0)).tolist()
    return rotation_matrix(x, y, z, angle * element.unit("angle"))


def _axis_and_angle(rotation: Array) -> tuple[float, ...]:
    # The axis is the direction that the rotation leaves alone, which holds at half a turn too.
    axis = np.linalg.svd(rotation - np.eye(3))[2][2]
    skew = rotation - rotation.T
    angle = math.atan2(axis @ (skew[2, 1], skew[0, 2], skew[1, 0]), np.trace(rotation) - 1)
    return (*(axis * math.copysign(1, angle)), abs(angle))
