"""Numbers that were stored in 32 bits."""

import numpy as np
from numpy.typing import NDArray

_STEP = 2.0**-23


def as_typed(value: float) -> float:
    """The short number that a float32 stands for, so that 360 does not read back as 360.00001."""
    for digits in ("%.6g", "%.7g"):
        if abs((short := float(digits % value)) - value) <= _STEP * abs(value):
            return short
    return value


def shortest(values: NDArray[np.float32]) -> NDArray[np.float64]:
    """`as_typed` for numbers that no unit has touched. These turn back into the same bits."""
    distinct, which = np.unique(values, return_inverse=True)
    return distinct.astype(str).astype(np.float64)[which].reshape(values.shape)
