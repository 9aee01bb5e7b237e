"""Blocks hold each point once, inside boxes that are true and tight."""

import numpy as np
import pytest

from drm_lights import Rig
from drm_lights.core.shading import Shading, Surfaces
from drm_lights.core.shading.equations import BLOCK
from drm_lights.core.shading.ordering import BOXED, SORTED, arrange, runs_of, spatial_order
from support.lights import random_lights


def cloud(seed, count, extent):
    return np.random.default_rng(seed).uniform(-extent, extent, (count, 3))


def ground(side):
    x, y = np.meshgrid(np.arange(side), np.arange(side))
    return np.column_stack([x.ravel(), y.ravel(), np.zeros(side * side)])


def every(points):
    return np.arange(len(points), dtype=np.int32)


SHAPES = {
    "none": np.zeros((0, 3)),
    "one": np.ones((1, 3)),
    "coincident": np.ones((40_000, 3)),
    "line": cloud(1, 40_000, 100) * (1, 0, 0),
    "ground": ground(217),
    "cloud": cloud(2, 40_000, 1),
    "far outliers": np.vstack([cloud(3, 40_000, 1), cloud(4, 3, 1e10)]),
    "every scale": cloud(5, 40_000, 1) * np.geomspace(1e-20, 1e10, 40_000)[:, None],
}


@pytest.mark.parametrize("effort", [BOXED, SORTED])
@pytest.mark.parametrize("points", SHAPES.values(), ids=SHAPES)
def test_blocks_hold_each_point_once_in_its_box(points, effort):
    seen = np.zeros(len(points))
    for run in runs_of(*arrange(points, every(points), effort)):
        blocks = np.split(run.indices, run.edges[1:-1])
        for block, (low, high) in zip(blocks, run.corners.reshape(-1, 2, 3), strict=True):
            assert 0 < len(block) <= BLOCK
            assert np.array_equal([low, high], [points[block].min(0), points[block].max(0)])
            np.add.at(seen, block, 1)
    assert (seen == 1).all()


@pytest.mark.parametrize("side", [300, 371, 512])
def test_the_boxes_on_flat_ground_hardly_overlap(side):
    points = np.random.default_rng(6).permutation(ground(side))
    corners = np.vstack([run.corners for run in runs_of(*arrange(points, every(points), SORTED))])
    widths = corners[1::2] - corners[::2] + 1
    assert (widths[:, 0] * widths[:, 1]).sum() < 1.5 * side**2


def test_a_dense_cluster_in_a_wide_scene_is_still_sorted_into_small_blocks():
    points = np.vstack([cloud(14, 1000, 1e5), cloud(15, 100_000, 50), np.zeros((3000, 3))])
    order = spatial_order(points, every(points))
    assert np.median(np.ptp(points[order[:102_400]].reshape(-1, 256, 3), axis=1)) < 35


def test_sorting_ahead_changes_nothing(monkeypatch):
    monkeypatch.setenv("DRM_LIGHTS_THREADS", "3")
    rig, points = Rig(random_lights(7, extent=100)), cloud(8, 120_000, 100)
    ahead = Surfaces(points)
    ahead.sort_while_reading(light_count=1000)
    assert len(ahead.sorting) == 2
    assert np.array_equal(Shading(rig, ahead).run(), Shading(rig, Surfaces(points)).run())
