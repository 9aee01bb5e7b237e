"""Hiding glare behind what a depth buffer holds."""

import numpy as np
from numpy.typing import ArrayLike

from .camera import Camera
from .glare import Glare
from .stage import Floats

_ROUNDING = 4 * 2.0**-24  # of a 24-bit buffer
# A light's own icon is in the buffer too, and from afar its wires cover these few pixels.
_ICON_PIXELS, _ICON_METERS = 8, 0.3


def unhidden(
    spots: Glare, camera: Camera, buffer: Floats, projection: ArrayLike, unit: float
) -> Glare:
    """The spots that no surface covers. `buffer` and `projection` are OpenGL's.

    The farthest pixel around a lamp decides, since the ground under it may fill its own pixel.
    Where nothing was drawn, lamps show even from beyond the far clipping plane.
    """
    height, width = buffer.shape
    columns = np.clip(spots.x.astype(np.intp), 1, width - 2)
    middles = np.clip(spots.y.astype(np.intp), 1, height - 2) * width + columns
    farthest = buffer.take(middles, mode="clip")
    for step in (-width - 1, -width + 1, width - 1, width + 1):
        np.maximum(farthest, buffer.take(middles + step, mode="clip"), out=farthest)
    icons = np.minimum(_ICON_PIXELS / camera.pixels_per_meter(spots.depths)[1], _ICON_METERS)
    z = (spots.slack + icons - spots.depths.astype(np.float64)) / unit
    (zz, zw), (wz, ww) = np.array(projection, np.float64)[2:, 2:]
    depths = (zz * z + zw) / np.maximum(wz * z + ww, 1e-30) / 2 + 0.5
    return spots.only(np.minimum(depths, 1) <= farthest + _ROUNDING)
