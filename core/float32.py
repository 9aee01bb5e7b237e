"""Numbers that were stored in 32 bits."""

_STEP = 2.0**-23


def as_typed(value: float) -> float:
    """The short number that a float32 stands for, so that 360 does not read back as 360.00001."""
    for digits in ("%.6g", "%.7g"):
        if abs((short := float(digits % value)) - value) <= _STEP * abs(value):
            return short
    return value
