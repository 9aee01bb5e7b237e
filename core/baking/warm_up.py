"""Compiling the kernels of a bake ahead of their first use."""

import numpy as np

from ..lights import Positional
from ..rays import Casters
from ..shading import Rig, Surfaces
from .coarseness import find_coarse
from .lookouts import Lookouts
from .probes import triangles_in_reach
from .shadows import Shadows

_TRIANGLE = np.array([[0, 1, 2]], np.int32)


def warm_up() -> None:
    """Those with which every bake looks for coarse meshes."""
    find_coarse(Rig(Positional()), _surfaces(), [1], lambda _: _TRIANGLE, 1.0)


def warm_up_rays() -> None:
    """Those of shadows and refinement. This loads Embree."""
    rig, surfaces, first = Rig(Positional()), _surfaces(), np.zeros(1, np.int32)
    casters, lookouts = Casters(surfaces.points / 2, _TRIANGLE), Lookouts(surfaces)
    lookouts.add_mesh(range(3), np.array([3], np.int32), _TRIANGLE[0])
    Shadows(casters, rig, np.ones(1), {}).visibility(lookouts, first, first)
    casters.first_hits(np.zeros((1, 3)), np.ones((1, 3)))
    triangles_in_reach(rig, first, surfaces.points, _TRIANGLE)


def _surfaces() -> Surfaces:
    return Surfaces(np.eye(3), np.ones((3, 3), np.float32), [("", range(3))])
