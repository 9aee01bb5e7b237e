"""Rays against triangles. Importing this loads numba; Embree is loaded by the first ray."""

from .casters import Casters, Hits

__all__ = ["Casters", "Hits"]
