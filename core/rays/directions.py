"""Evenly spread unit vectors. They lie on a golden-angle spiral, so nothing is random."""

import numpy as np

from ..shading.arrays import Points

_GOLDEN_ANGLE = np.pi * (3 - np.sqrt(5))


def over_sphere(count: int) -> Points:
    return _spiral(1 - (2 * np.arange(count) + 1) / count)


def over_hemisphere(count: int) -> Points:
    """Around +Z, and denser toward it, as light counts by the cosine."""
    return _spiral(np.sqrt(1 - (np.arange(count) + 0.5) / count))


def _spiral(heights: Points) -> Points:
    angles, radii = _GOLDEN_ANGLE * np.arange(len(heights)), np.sqrt(1 - heights**2)
    return np.column_stack([radii * np.cos(angles), radii * np.sin(angles), heights])
