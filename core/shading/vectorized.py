"""Branch-free float32 arithmetic. A call into the C library would keep a loop from vectorizing."""

import math
from typing import TypeVar

import numpy as np

from .compiler import inlined

# A plain literal is a float64, and would widen everything that it touches.
f32 = np.float32
ZERO, HALF, ONE, TWO = f32(0), f32(0.5), f32(1), f32(2)
TINY = f32(1e-30)

Real = TypeVar("Real", f32, float)
Condition = bool | np.bool_

_DEGREES = f32(180 / math.pi)
_TAN_22_5 = f32(math.tan(math.pi / 8))
_LN_2 = f32(math.log(2))


@inlined
def select(condition: Condition, chosen: Real, otherwise: Real) -> Real:
    return chosen if condition else otherwise


@inlined
def larger(a: Real, b: Real) -> Real:
    return a if a > b else b


@inlined
def smaller(a: Real, b: Real) -> Real:
    return a if a < b else b


@inlined
def saturate(value: f32) -> f32:
    return smaller(larger(value, ZERO), ONE)


@inlined
def length(x: f32, y: f32, z: f32) -> f32:
    return np.sqrt(x * x + y * y + z * z)


@inlined
def hypot(x: f32, y: f32) -> f32:
    return np.sqrt(x * x + y * y)


@inlined
def split(value: float) -> tuple[f32, f32]:
    """A float64 as the nearest float32 and the rest."""
    nearest = f32(value)
    return nearest, f32(value - nearest)


@inlined
def difference(nearest: f32, rest: f32, origin: float) -> f32:
    """A `split` coordinate less `origin`. This is as exact 100 km out as at the world's origin."""
    origin_nearest, origin_rest = split(origin)
    return (nearest - origin_nearest) + (rest - origin_rest)


@inlined
def _odd_series(x: f32, square: f32) -> f32:
    """x (1 + s/3 + s²/5 + ...): atanh(x) for s = x², and atan(x) for s = -x²."""
    tail = f32(1 / 9) + square * (f32(1 / 11) + square * (f32(1 / 13) + square * f32(1 / 15)))
    return x * (
        ONE + square * (f32(1 / 3) + square * (f32(0.2) + square * (f32(1 / 7) + square * tail)))
    )


@inlined
def angle(y: f32, x: f32) -> f32:
    """atan2 in degrees, to float32 precision."""
    low, high = smaller(abs(x), abs(y)), larger(abs(x), abs(y))
    # Measuring from the diagonal keeps the series' argument small.
    near_diagonal = low > _TAN_22_5 * high
    slope = select(near_diagonal, low - high, low) / larger(
        select(near_diagonal, low + high, high), TINY
    )
    result = _odd_series(slope, -slope * slope) * _DEGREES + select(near_diagonal, f32(45), ZERO)
    result = select(abs(y) > abs(x), f32(90) - result, result)
    result = select(x < ZERO, f32(180) - result, result)
    return select(y < ZERO, -result, result)


@inlined
def power(base: f32, exponent: f32) -> f32:
    """base ** exponent for a base in [0, 1] and an exponent of 0 or more; 0 at a base of 0."""
    bits = f32(larger(base, TINY)).view(np.int32)
    octave = np.int32((bits - np.int32(0x3F3504F3)) >> 23)
    mantissa = np.int32(bits - (octave << 23)).view(np.float32)  # from √½ to √2
    ratio = (mantissa - ONE) / (mantissa + ONE)
    logarithm = f32(octave) + _odd_series(ratio, ratio * ratio) * (TWO / _LN_2)
    scaled = larger(logarithm * exponent, f32(-100))
    whole = np.floor(scaled + HALF)
    x = (scaled - whole) * _LN_2
    tail = f32(1 / 24) + x * (f32(1 / 120) + x * f32(1 / 720))
    fraction = ONE + x * (ONE + x * (HALF + x * (f32(1 / 6) + x * tail)))
    result = fraction * np.int32((np.int32(whole) + 127) << 23).view(np.float32)
    return select((base > ZERO) & (scaled > f32(-100)), result, ZERO)
