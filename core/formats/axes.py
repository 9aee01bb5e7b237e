"""Between the +Y up of glTF and X3D, and our +Z up."""

from typing import Any

import numpy as np
from numpy.typing import NDArray

Z_UP_FROM_Y_UP = np.array([[1.0, 0, 0, 0], [0, 0, -1, 0], [0, 1, 0, 0], [0, 0, 0, 1]])


def z_up(vectors: NDArray[Any]) -> NDArray[Any]:
    return np.stack([vectors[..., 0], 0 - vectors[..., 2], vectors[..., 1]], axis=-1)


def y_up(vectors: NDArray[Any]) -> NDArray[Any]:
    return np.stack([vectors[..., 0], vectors[..., 2], 0 - vectors[..., 1]], axis=-1)
