"""Compiling ahead of time the kernels with which every bake looks for coarse meshes."""

import numpy as np

from ..lights import Positional
from ..shading import Rig, Surfaces
from .coarseness import find_coarse


def warm_up() -> None:
    triangle = Surfaces(np.eye(3), np.ones((3, 3), np.float32), [("", range(3))])
    find_coarse(Rig(Positional()), triangle, [1], lambda _: np.array([[0, 1, 2]], np.int32), 1.0)
