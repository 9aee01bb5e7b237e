"""Fitting light into the range that an output can hold."""

import numpy as np
from numpy.typing import NDArray

from .options import BakeOptions


def fit_range(colors: NDArray[np.float32], options: BakeOptions) -> int:
    """Tone-map or clamp RGBA colors in place. Returns how many channels were clipped."""
    rgb = colors[..., :3]
    if options.tone_map == "REINHARD":
        rgb /= 1 + rgb
    elif options.tone_map == "CLAMP" or options.precision == "BYTE":
        clipped = np.count_nonzero(colors > 1 + 1e-6)
        np.minimum(colors, 1, out=colors)
        return int(clipped)
    return 0
