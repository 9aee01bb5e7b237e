"""Packed colors: sRGB bytes in one number, with red in the lowest."""

from typing import Any

import numpy as np
from numpy.typing import ArrayLike, NDArray

from ..srgb import from_srgb, to_srgb_bytes

Packed = NDArray[np.int32]

WHITE, NO_COLOR, OPAQUE = 0xFFFFFF, -1, 0xFF000000
SHADES = 128
"""Of each entry of the color palette."""

_LINEAR = from_srgb(np.arange(256) / 255).astype(np.float32)


def packed(colors: ArrayLike) -> Packed:
    """From rows of linear RGB or RGBA."""
    return _joined(to_srgb_bytes(np.array(colors, np.float32, ndmin=2)[:, :3]))


def linear(colors: ArrayLike) -> NDArray[np.float32]:
    """Rows of opaque RGBA. What has no color is white."""
    values = _LINEAR.take(_channels(colors))
    values[:, 3] = 1
    return values


def looked_up(palette: Packed, indices: NDArray[Any]) -> Packed:
    entries, shades = np.divmod(indices, SHADES)
    is_known = (entries >= 0) & (entries < len(palette))
    colors = np.full(len(indices), NO_COLOR, np.int32)
    brightest = _channels(palette[entries[is_known]])
    colors[is_known] = _joined(np.rint(brightest * (shades[is_known, None] / (SHADES - 1))))
    return colors


def _channels(colors: ArrayLike) -> NDArray[np.uint8]:
    return np.ascontiguousarray(colors, "<i4").view(np.uint8).reshape(-1, 4)


def _joined(channels: NDArray[Any]) -> Packed:
    values = np.zeros((len(channels), 4), np.uint8)
    values[:, :3] = channels[:, :3]
    return values.view("<i4").ravel()
