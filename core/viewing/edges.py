"""Finding where a grid of colors needs more samples."""

import numpy as np
from numpy.typing import NDArray


def edges(colors: NDArray[np.float32], step: float) -> NDArray[np.bool_]:
    """The cells that differ from a neighbor by more than `step` in any channel."""
    found = np.zeros(colors.shape[:2], np.bool_)
    for channel in np.moveaxis(colors, 2, 0):
        for marks, values in ((found, channel), (found.T, channel.T)):
            steps = np.abs(np.diff(values, axis=0)) > step
            marks[1:] |= steps
            marks[:-1] |= steps
    return found
