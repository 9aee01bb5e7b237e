"""Allard's law: how much of a light reaches an eye through the air, and how far it is seen.

Distances and visibilities are meters. Every function takes numbers or arrays.
"""

from typing import Any

import numpy as np
from numpy.typing import ArrayLike, NDArray

NAUTICAL_MILE = 1852.0
THRESHOLD = 2e-7
"""The least illuminance, in lux, at which an eye sees a light at night."""
NOMINAL_VISIBILITY = 10 * NAUTICAL_MILE
"""The visibility for which charts give the range of a light."""
ASSUMED_CANDELA = 1000.0
"""Stands in for a `candela_value` of 0, which means unknown. Its nominal range is 9.4 NM."""

# Meteorological visibility is the distance over which the air lets 5% of the light through.
_EXTINCTION = -float(np.log(0.05))
_NEAREST = 1e-3

Reals = NDArray[np.floating[Any]]


def candela_or_assumed(candela_value: ArrayLike) -> Reals:
    return np.where(np.equal(candela_value, 0), ASSUMED_CANDELA, candela_value)


def transmission(distance: ArrayLike, visibility: float) -> Reals:
    """The share of the light that the air lets through. An infinite visibility is a vacuum."""
    return np.asarray(np.exp(np.multiply(distance, -_EXTINCTION / visibility)))


def illuminance(candela: ArrayLike, distance: ArrayLike, visibility: float) -> Reals:
    """The lux at an eye, from the candela that a light sends toward it."""
    spread = np.square(np.maximum(distance, _NEAREST))
    return np.asarray(np.multiply(candela, transmission(distance, visibility)) / spread)


def candela_for_range(distance: ArrayLike, visibility: float = NOMINAL_VISIBILITY) -> Reals:
    """The intensity of a light that is just seen from this far."""
    return THRESHOLD / illuminance(1.0, distance, visibility)


def nominal_range(candela: ArrayLike, visibility: float = NOMINAL_VISIBILITY) -> Reals:
    """How far a light is seen. With another visibility than the default: its luminous range."""
    # With w = k d and k half the extinction per meter, the law reads w exp(w) = k vacuum_range.
    vacuum_range = np.sqrt(np.divide(candela, THRESHOLD))
    product = vacuum_range * _EXTINCTION / (2 * visibility)
    w = np.log1p(product)
    for _ in range(12):  # Newton's method, which starts within 5 of the root for any real light
        w = (w * w + product * np.exp(-w)) / (1 + w)
    return np.asarray(vacuum_range * np.exp(-w))
