from concurrent.futures import ThreadPoolExecutor

import numpy as np
import pytest

from drm_lights.core.rays import Casters

CUBE = np.array([(x, y, z) for x in (-1, 1) for y in (-1, 1) for z in (-1, 1)]) / 2
QUADS = np.array(
    [(0, 1, 3, 2), (2, 3, 7, 6), (6, 7, 5, 4), (4, 5, 1, 0), (2, 6, 4, 0), (7, 3, 1, 5)]
)
CUBE_TRIANGLES = QUADS[:, [0, 1, 2, 0, 2, 3]].reshape(-1, 3)


def soup(corners):
    return Casters(corners, np.arange(np.size(corners) // 3))


def solved(corners, starts, ends):
    """The first hit of each segment, from a linear system for each segment and triangle."""
    a, b, c = (corners[None, :, i] for i in range(3))
    columns = np.broadcast_arrays(b - a, c - a, (starts - ends)[:, None])
    right = (starts[:, None] - a)[..., None]
    u, v, t = np.moveaxis(np.linalg.solve(np.stack(columns, -1), right)[..., 0], -1, 0)
    t[(u < 0) | (v < 0) | (u + v > 1) | (t < 0) | (t > 1)] = np.inf
    return t.min(axis=1), np.where(np.isfinite(t.min(axis=1)), t.argmin(axis=1), -1)


@pytest.mark.parametrize("scale, offset", [(0.01, 0), (1, 1e5), (0.01, 6e6), (5e4, 0)])
def test_first_hits_agree_with_linear_algebra(scale, offset):
    rng = np.random.default_rng(1)
    corners = (rng.uniform(-1, 1, (60, 1, 3)) + rng.normal(0, 0.2, (60, 3, 3))) * scale + offset
    starts, ends = rng.uniform(-1, 1, (2, 300, 3)) * scale + offset
    fractions, triangles = solved(corners, starts, ends)
    casters = soup(corners)
    hits = casters.first_hits(starts, ends)
    assert 30 < np.isfinite(fractions).sum() < 270
    assert hits.triangles.tolist() == triangles.tolist()
    assert hits.fractions == pytest.approx(fractions, abs=1e-9)
    assert casters.blocked(starts, ends).tolist() == (triangles >= 0).tolist()


def test_a_centimeter_prop_at_the_corner_of_a_100_km_slope_has_a_sharp_outline():
    slope = [(x, y, 0.03 * x + 0.01 * y) for x in (-5e4, 5e4) for y in (-5e4, 5e4)]
    foot = np.array([49_990.0, 49_990.0, 0.04 * 49_990])
    prop = (CUBE * 0.01 + foot + (0, 0, 0.006))[CUBE_TRIANGLES]
    casters = soup(np.concatenate([np.array(slope)[[(0, 2, 3), (0, 3, 1)]], prop]))
    across = np.array([-0.00501, -0.00499, 0, 0.00499, 0.00501])
    ground = foot + np.outer(across, (1, 0, 0.03))
    blocked = casters.blocked(ground, np.add(ground, (0, 0, 1e5)), (0, 0, 1))
    assert blocked.tolist() == [False, True, True, True, False]
    buried = ground[:1] - (0, 0, 1e-4)
    assert casters.blocked(buried, np.add(buried, (0, 0, 1e5)), (0, 0, 1)).all()


def test_nothing_slips_between_triangles_or_cells():
    side = 200  # enough triangles for several cells
    x, y = (axis.ravel() for axis in np.meshgrid(*[np.linspace(-9000, 9000, side)] * 2))
    vertices = np.column_stack([x, y, 20 * np.sin(x / 700) * np.cos(y / 900)])
    first = np.arange(side * side).reshape(side, side)[:-1, :-1].reshape(-1, 1)
    triangles = np.add(first, [0, 1, side + 1, 0, side + 1, side]).reshape(-1, 3)
    seams = np.concatenate([vertices, vertices[triangles[:, :2]].mean(axis=1)])
    seams = seams[np.abs(seams).max(axis=1) < 8999]
    casters = Casters(vertices, triangles)
    with ThreadPoolExecutor(4) as pool:
        slants = [(0, 0, 5), (3, 3, 5), (-4, 1, 5), (0, 2, 9)]
        results = list(pool.map(lambda s: casters.blocked(seams - s, seams + s), slants))
    assert np.all(results)


def test_a_surface_that_a_segment_only_touches_does_not_stop_it():
    rng = np.random.default_rng(2)
    corners = rng.normal(0, 500, (3, 3))
    casters = soup(corners)
    on, normal = rng.dirichlet([1, 1, 1], 200) @ corners, casters.normals(0)
    grazing = on[::-1] + normal * 0.01
    assert not casters.blocked(on, grazing).any()
    assert not casters.blocked(grazing, on).any()
    assert not casters.blocked(on, grazing, normal).any()
    assert casters.blocked(on, on + normal, -normal).all()


def test_broken_triangles_and_empty_input_are_harmless():
    good = [(0, 0, 1), (4, 0, 1), (0, 4, 1)]
    broken = [[(np.nan, 0, 2), *good[1:]], [(np.inf, 0, 2), *good[1:]], [good[0]] * 3]
    casters = soup([*broken, good])
    assert casters.first_hits((1, 1, 3), [(1, 1, 0), (1, 1, 3)]).triangles.tolist() == [3, -1]
    assert casters.blocked(np.empty((0, 3)), (0, 0, 0)).tolist() == []
    assert soup([]).blocked((0, 0, 0), (1, 1, 1)).tolist() == [False]


def test_weights_give_back_the_point():
    rng = np.random.default_rng(3)
    corners, weights = rng.normal(size=(20, 3, 3)), rng.dirichlet([1, 1, 1], 20)
    points = np.einsum("ij,ijk->ik", weights, corners)
    assert soup(corners).weights(np.arange(20), points) == pytest.approx(weights)


def test_an_empty_cell_stops_nothing():
    """The box of this triangle touches cells that the triangle itself misses."""
    casters = soup([[(0, 0, 0), (9e4, 0, 0), (0, 9e4, 0)]])
    places, up = np.array([(8e4, 8e4, 0), (10, 10, 0)]), np.array([0, 0, 1])
    assert casters.blocked(places - up, places + up).tolist() == [False, True]
