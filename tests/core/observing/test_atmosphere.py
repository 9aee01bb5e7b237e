import math

import numpy as np
import pytest

from drm_lights.core.observing import atmosphere
from drm_lights.core.observing.atmosphere import NAUTICAL_MILE, THRESHOLD

MILES = np.array([2, 5, 10, 15, 20])
CANDELA = np.array([5.0, 76.7, 1372, 13806, 109760])


def test_the_nominal_ranges_of_the_light_lists():
    assert atmosphere.candela_for_range(MILES * NAUTICAL_MILE) == pytest.approx(CANDELA, rel=2e-3)
    assert atmosphere.nominal_range(CANDELA) / NAUTICAL_MILE == pytest.approx(MILES, rel=1e-3)


def test_the_intensities_of_ships_lights():
    visibility = NAUTICAL_MILE * math.log(0.05) / math.log(0.8)
    candela = atmosphere.candela_for_range(np.arange(1, 7) * NAUTICAL_MILE, visibility)
    assert candela == pytest.approx([0.9, 4.3, 12, 27, 52, 94], rel=0.05)


@pytest.mark.parametrize("visibility", [1, 50, 18520, 1e6, math.inf])
def test_a_light_is_at_the_threshold_at_its_range(visibility):
    candela = np.logspace(-4, 10, 50)
    distance = atmosphere.nominal_range(candela, visibility)
    assert atmosphere.illuminance(candela, distance, visibility) == pytest.approx(
        THRESHOLD, rel=1e-9, abs=0
    )


def test_a_vacuum_leaves_the_inverse_square():
    assert atmosphere.illuminance(100, 10, math.inf) == 1
    assert np.isfinite(atmosphere.illuminance(100, 0, 1000))
    assert atmosphere.nominal_range(0) == 0


def test_an_unknown_intensity_is_assumed():
    assumed, given = atmosphere.candela_or_assumed([0, 12])
    assert given == 12
    assert atmosphere.nominal_range(assumed) / NAUTICAL_MILE == pytest.approx(9.4, abs=0.05)
