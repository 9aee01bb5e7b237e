"""Between the +Y up of glTF and X3D and our +Z up, and between lights and matrices."""

import math
from typing import Any

import numpy as np
from numpy.typing import NDArray

from ..errors import InputError
from ..lights import Light

Z_UP_FROM_Y_UP = np.array([[1.0, 0, 0, 0], [0, 0, -1, 0], [0, 1, 0, 0], [0, 0, 0, 1]])

_MOST_STRETCH = 1e4


def z_up(vectors: NDArray[Any]) -> NDArray[Any]:
    return np.stack([vectors[..., 0], 0 - vectors[..., 2], vectors[..., 1]], axis=-1)


def y_up(vectors: NDArray[Any]) -> NDArray[Any]:
    return np.stack([vectors[..., 0], vectors[..., 2], 0 - vectors[..., 1]], axis=-1)


def frame_of(light: Light) -> NDArray[np.float64]:
    """The 4 x 4 matrix of an object that shines along its -Z, with +Y as the vertical axis."""
    # In plain numbers, which are several times faster than arrays of three.
    length, (ux, uy, uz), (x, y, z) = (
        math.hypot(*light.direction),
        light.vertical_axis,
        light.location,
    )
    bx, by, bz = (-value / length for value in light.direction)
    along = bx * ux + by * uy + bz * uz
    up = ux - bx * along, uy - by * along, uz - bz * along
    ux, uy, uz = (value / math.hypot(*up) for value in up)
    return np.array(
        [
            (uy * bz - uz * by, ux, bx, x),
            (uz * bx - ux * bz, uy, by, y),
            (ux * by - uy * bx, uz, bz, z),
            (0, 0, 0, 1),
        ]
    )


def pose_of(world: NDArray[np.float64]) -> dict[str, Any]:
    """The fields of a light that shines along a matrix's -Z."""
    up, backward, location = world[:3, 1:].T.tolist()
    length, height = math.hypot(*backward), math.hypot(*up)
    if not length * height:  # files hide a node by scaling it to nothing
        return {"location": tuple(location)}
    return {
        "location": tuple(location),
        "direction": tuple(-value / length for value in backward),
        "vertical_axis": tuple(value / height for value in up),
    }


def check_transform(world: NDArray[np.float64]) -> None:
    if not np.abs(world).max() < 1e30:
        raise InputError("its transform, with those above it, is not finite or too large")


def is_flat(world: NDArray[np.float64]) -> bool:
    """Whether the matrix is too near to flat for a child's matrix to undo it."""
    scales = np.linalg.svd(world[:3, :3], compute_uv=False)
    return bool(scales[0] >= scales[2] * _MOST_STRETCH)
