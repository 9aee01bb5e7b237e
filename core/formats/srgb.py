"""Linear colors in formats that stop at 1, or hold sRGB bytes."""

from typing import Any

import numpy as np
from numpy.typing import NDArray

from ..wording import counted


def to_srgb(linear: NDArray[Any]) -> NDArray[Any]:
    return np.where(linear <= 0.0031308, linear * 12.92, 1.055 * linear ** (1 / 2.4) - 0.055)


def from_srgb(shown: NDArray[Any]) -> NDArray[Any]:
    return np.where(shown <= 0.04045, shown / 12.92, ((shown + 0.055) / 1.055) ** 2.4)


def to_srgb_bytes(colors: NDArray[Any]) -> NDArray[np.uint8]:
    """Rows of linear RGB or RGBA. Alpha stays linear."""
    values = np.clip(colors, 0, 1)
    values[..., :3] = to_srgb(values[..., :3])
    return np.rint(values * 255).astype(np.uint8)


def clipping_note(count: int) -> list[str]:
    advice = "bake with less exposure or a tone map to keep them"
    return [f"Clipped {counted(count, 'color value')} above 1; {advice}"] if count else []
