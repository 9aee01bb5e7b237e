import numpy as np
import pytest

import drm_lights as drm
from drm_lights.core.lights import InlineColor, LightString, Lobe, Rotating
from drm_lights.core.shading import Rig
from drm_lights.core.shapes.classes import shape_of
from drm_lights.core.shapes.poses import Lamps, aimed, frame
from drm_lights.core.shapes.sampling import fading_distances, lobe_surface
from drm_lights.core.shapes.shape import OUTLINE_SEGMENTS
from support.lights import random_lights

RED, GREEN = InlineColor(color=(1, 0, 0)), InlineColor(color=(0, 1, 0))
WIDTHS = [(2, 1), (70, 40), (20, 170), (179, 90), (225, 10), (300, 160), (360, 30), (40, 360)]


def lobe(horizontal, vertical):
    return Lobe(horizontal_width=horizontal, vertical_width=vertical)


@pytest.mark.parametrize("widths", WIDTHS)
@pytest.mark.parametrize("light_class", [drm.ConeDirectional, drm.PyramidDirectional])
def test_the_rim_runs_where_the_light_ends(light_class, widths):
    light = light_class(lobe=lobe(*widths), use_full_intensity=True)
    rim = shape_of(light).beam.rim().reshape(-1, 1, 3)
    rim = rim[rim[:, 0, 2] > -0.999]  # straight behind, a width of 360 has no edge
    around = np.random.default_rng(1).normal(scale=1e-3, size=(200, 3))
    lit = Rig(light).pattern(0, rim + around)[..., 0] > 0
    assert len(rim) > 20
    assert lit.any(axis=1).all()
    assert not lit.all(axis=1).any()


def test_a_lobe_is_as_long_as_the_light_is_intense():
    primary = InlineColor(color=(0, 0.5, 0), intensity_level=0.8)
    light = drm.ConeDirectional(lobe=lobe(40, 40), primary=primary, minimum_color_intensity=0.2)
    inside, outside, _ = lobe_surface(shape_of(light.replace(light_extinguishing_range=0.1)))
    x, y, z = inside.corners.reshape(-1, 3).T
    off_axis, length = np.degrees(np.arctan2(np.hypot(x, y), z)), np.sqrt(x * x + y * y + z * z)
    assert length[abs(off_axis - 15) < 0.1] == pytest.approx(0.35 / 0.8, abs=0.01)
    assert np.linalg.norm(outside.corners, axis=-1) == pytest.approx(0.2 / 0.8, abs=0.01)
    assert np.allclose(inside.colors, (0, 0.5, 0), atol=1e-5)


def test_the_plane_splits_the_colors_and_the_back_is_missing():
    light = drm.ConeDirectional(
        lobe=lobe(360, 360),
        primary=GREEN,
        secondary=RED,
        has_plane=True,
        plane_angular_offset=20,
        invisible_behind=True,
        use_full_intensity=True,
    )
    corners, colors = lobe_surface(shape_of(light)).inside
    above = corners.mean(axis=1) @ (0, np.cos(np.radians(20)), -np.sin(np.radians(20)))
    assert np.allclose(colors[above > 1e-4], (0, 1, 0), atol=1e-4)
    assert np.allclose(colors[above < -1e-4], (1, 0, 0), atol=1e-4)
    assert corners[..., 2].min() > -1e-4
    sides = np.cross(corners[:, 1] - corners[:, 0], corners[:, 2] - corners[:, 0])
    assert np.linalg.norm(sides, axis=1).sum() / 2 == pytest.approx(2 * np.pi, rel=0.03)


@pytest.mark.parametrize(
    ("light", "expected"),
    [
        (drm.Positional(quadratic_attenuation_factor=0.01, intensity=5), {0.5: 10, 0.1: 30}),
        (drm.Spot(linear_attenuation_factor=0.1, radius=50), {0.5: 10}),
        (
            drm.Positional(constant_attenuation_factor=0, linear_attenuation_factor=1),
            {0.5: 2, 0.1: 10},
        ),
        (drm.Positional(), {}),
        (drm.Volume(size=(5, 5, 20)), {0.5: 5, 0.1: 9}),
    ],
)
def test_rings(light, expected):
    assert fading_distances(shape_of(light)) == pytest.approx(expected, rel=1e-3)


@pytest.mark.parametrize("light", random_lights(4), ids=lambda light: light.name)
def test_every_class_has_an_outline_and_handles_that_follow(light):
    shape = shape_of(light)
    assert 0 < len(shape.outline()) <= OUTLINE_SEGMENTS
    for handle in shape.handles():
        wanted = np.clip(0.7 * handle.value + 1, handle.minimum, handle.maximum)
        target = handle.position(wanted, 2)
        found = handle.followed(handle.value, 2, lambda at, to=target: np.linalg.norm(at - to))
        assert found == pytest.approx(wanted, abs=0.01)


def test_snapping_stays_in_range():
    width, *_, radius = shape_of(drm.Spot()).handles()
    assert [width.snapped(value, False) for value in (0.3, 43, 359)] == [5, 45, 360]
    assert width.snapped(43.2, True) == 43
    assert [radius.snapped(123.4, fine) for fine in (False, True)] == [120, 123]


def test_lamps_turn_with_time():
    string = LightString(offsets=[(0, 0, 0), (5, 0, 0)], phases=[0, 1])
    beacons = drm.Omni(direction=(0, 1, 0), string=string, behaviors=[Rotating(period=4)])
    lamps = Lamps([drm.Spot(active_light_value=False), beacons])
    assert np.allclose(lamps.at(1).directions, [(0, 0, -1), (1, 0, 0), (0, 1, 0)], atol=1e-6)
    assert lamps.at(None).locations[:, 0].tolist() == [0, 0, 5]
    assert lamps.at(None).on.tolist() == [False, True, True]


def test_aiming_keeps_a_level_light_level_and_does_not_spin_a_downward_one():
    east, north, up = np.eye(3)
    level = aimed(frame(north, up), np.array([1.0, 0, -1]))
    assert np.allclose(level[[0, 2]], [-north, (east - up) / np.sqrt(2)])
    assert np.allclose(aimed(frame(-up, north), np.array([1.0, 0, -1]))[1], north)


@pytest.mark.filterwarnings("error")
@pytest.mark.parametrize("widths", [*WIDTHS, (60, 60), (180, 180), (360, 360), (1e-3, 360)])
@pytest.mark.parametrize("angle", [0, 2, 4, 10, -30, 90, 180])
def test_planes_may_run_through_the_grid_and_through_each_other(widths, angle):
    common = {"lobe": lobe(*widths), "secondary": RED}
    for light in (
        drm.BlendDirectional(
            upper_plane_angular_offset=angle, lower_plane_angular_offset=angle, **common
        ),
        drm.ConeDirectional(
            has_plane=True, plane_angular_offset=angle, invisible_behind=True, **common
        ),
    ):
        corners = np.concatenate([part.corners for part in lobe_surface(shape_of(light))[:2]])
        assert np.linalg.norm(corners, axis=-1).max() == pytest.approx(1, abs=0.02)
