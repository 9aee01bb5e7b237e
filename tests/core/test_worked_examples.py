"""Literal numbers from the standard's examples and from its equations worked by hand."""

import numpy as np
import pytest

from drm_lights import (
    BlendDirectional,
    ConeDirectional,
    Infinite,
    Omni,
    Positional,
    PyramidDirectional,
    Spot,
    Volume,
    VrmlSpot,
    illuminate,
    light_at,
    signal_at,
)
from support.lights import at_angles

NORTH = (0, 1, 0)
GREEN = {"color": (0, 1, 0), "intensity_level": 0.8}
RED = {"color": (1, 0, 0), "intensity_level": 0.8}


def lobe(horizontal, vertical):
    widths = {"horizontal_width": horizontal, "vertical_width": vertical}
    return {"direction": NORTH, "lobe": widths}


DIM_CONE = ConeDirectional(**lobe(40, 40), primary=GREEN, minimum_color_intensity=0.2)
FULL_CONE = ConeDirectional(**lobe(90, 90), use_full_intensity=True, minimum_color_intensity=0.5)
TWO_COLORS = ConeDirectional(**lobe(70, 90), primary=GREEN, secondary=RED, use_full_intensity=True)
SPLIT = TWO_COLORS.replace(has_plane=True, plane_angular_offset=20)
PYRAMID = PyramidDirectional(
    **lobe(60, 60), primary=GREEN | {"intensity_level": 0.9}, secondary={"color": (1, 0, 0)}
)
BLEND = BlendDirectional(
    **lobe(90, 90),
    secondary={"color": (1, 0, 0)},
    upper_plane_angular_offset=1.5,
    lower_plane_angular_offset=-2.5,
)
CUBE = Volume(shape="box", size=(2000, 2000, 2000), primary={"intensity_level": 0.95})
TWO_WAY = ConeDirectional(**lobe(180, 180), primary=GREEN, secondary=RED, use_full_intensity=True)
BAND = PyramidDirectional(**lobe(225, 10), use_full_intensity=True)


@pytest.mark.parametrize(
    ("light", "eye", "expected"),
    [
        (DIM_CONE, at_angles(15), (0, 0.35, 0)),
        (DIM_CONE, at_angles(25), (0, 0.2, 0)),
        (FULL_CONE, at_angles(40), 1.0),
        (FULL_CONE, at_angles(50), 0.5),
        (TWO_COLORS, at_angles(vertical=40), (0, 0.8, 0)),
        (TWO_COLORS, at_angles(40), (0.8, 0, 0)),
        (SPLIT, at_angles(vertical=25), (0, 0.8, 0)),
        (SPLIT, at_angles(vertical=15), (0.8, 0, 0)),
        (SPLIT.replace(secondary=None), at_angles(vertical=15), (0, 0.8, 0)),
        (SPLIT.replace(use_full_intensity=False), at_angles(vertical=9), (0.64, 0, 0)),
        (PYRAMID, at_angles(10), (0, 0.6, 0)),
        (PYRAMID, at_angles(35), (1, 0, 0)),
        (PYRAMID, at_angles(24, 27), (0, 0.09, 0)),
        (BLEND, at_angles(vertical=10), 1.0),
        (BLEND, at_angles(vertical=-0.5), (1, 0.5, 0.5)),
        (BLEND, at_angles(vertical=-10), (1, 0, 0)),
        (BLEND, at_angles(vertical=-50), 0),
        (BLEND.replace(secondary=None), at_angles(vertical=-10), 1.0),
        (CUBE, (353.5534, 353.5534, 0), 0.61412),
        (CUBE.replace(shape="sphere"), (300, 0, 400), 0.475),
        (CUBE.replace(shape="cylinder"), (300, 450, 400), 0.475),
        (CUBE, (1001, 0, 0), 0),
        (Omni(primary=RED), (5, -3, 1), (0.8, 0, 0)),
        (Omni(light_extinguishing_range=10), (0, 10, 0), 1.0),
        (Omni(light_extinguishing_range=10), (0, 10.01, 0), 0),
        (TWO_WAY, at_angles(80), (0, 0.8, 0)),
        (TWO_WAY, at_angles(100), (0.8, 0, 0)),
        (TWO_WAY.replace(invisible_behind=True), at_angles(100), 0),
        (BAND, (100, -30, 8), 1.0),
        (BAND, (100, -30, 10), 0),
        (BAND, at_angles(113), 0),
        (FULL_CONE.replace(**lobe(360, 360)), (0, -10, 0), 1.0),
        (BAND.replace(**lobe(360, 10)), (0, -10, 0), 1.0),
        (DIM_CONE, (0, 0, 0), (0, 0.8, 0)),
    ],
)
def test_what_an_eye_sees(light, eye, expected):
    np.testing.assert_allclose(signal_at(light, eye), np.broadcast_to(expected, 3), atol=1e-5)


FADING = Positional(linear_attenuation_factor=0.1, quadratic_attenuation_factor=0.01, radius=50)
ELLIPSE = Spot(**lobe(60, 40), horizontal_drop_off_rate=0.02, vertical_drop_off_rate=0.03)
STEEP = Spot(**lobe(120, 120), horizontal_drop_off_rate=0.05, vertical_drop_off_rate=0.05)
VRML = VrmlSpot(direction=NORTH)


@pytest.mark.parametrize(
    ("light", "point", "expected"),
    [
        (FADING, (10, 0, 0), 1 / 3),
        (FADING, (0, 50, 0), 1 / 31),
        (FADING, (51, 0, 0), 0),
        (Positional(constant_attenuation_factor=0.5), (1, 0, 0), 2),
        (Positional(constant_attenuation_factor=0.5, clamp_attenuation=True), (1, 0, 0), 1),
        (Positional(constant_attenuation_factor=0), (7, 0, 0), 1),
        (Positional(constant_attenuation_factor=1e-9), (7, 0, 0), 1e6),
        (Positional(active_light_value=False), (1, 0, 0), 0),
        (ELLIPSE, at_angles(10, 10), 0.56),
        (ELLIPSE, at_angles(25, 15), 0),
        (STEEP, at_angles(30, 30), 0),
        (VRML, at_angles(14), 1),
        (VRML, at_angles(17.5), 0.5),
        (VRML.replace(fall_off=2), at_angles(17.5), 0.25),
        (VRML.replace(fall_off=0), at_angles(19.9), 1),
        (VRML.replace(fall_off=0), at_angles(20.1), 0),
        (VRML.replace(beam_width=40), at_angles(19.9), 1),
        (VRML.replace(beam_width=40), at_angles(20.1), 0),
        (VRML.replace(constant_attenuation_factor=0.5), at_angles(0), 1),
        (Infinite(intensity=3), (1e6, 0, 1e6), 3),
    ],
)
def test_light_on_a_point_that_faces_it(light, point, expected):
    np.testing.assert_allclose(light_at(light, point), [expected] * 3, rtol=1e-5, atol=1e-6)


def test_the_three_terms():
    lamp = Positional(
        location=(0, 3, 4),
        ambient_color=(0.1, 0, 0),
        diffuse_color=(0, 1, 0),
        specular_color=(0, 0, 1),
        intensity=2,
    )
    # Light and eye are on one line, so n·l and n·h are both 4/5.
    terms = illuminate(lamp, (0, 0, 0), (0, 0, 5), eye=(0, 6, 8), shininess=2)
    np.testing.assert_allclose(terms["ambient"], (0.2, 0, 0), atol=1e-6)
    np.testing.assert_allclose(terms["diffuse"], (0, 1.6, 0), atol=1e-6)
    np.testing.assert_allclose(terms["specular"], (0, 0, 1.28), atol=1e-5)
    np.testing.assert_allclose(terms["light"], (0.2, 1.6, 1.28), atol=1e-5)
    np.testing.assert_allclose(light_at(lamp, (0, 0, 0), (0, 0, 1)), (0.2, 1.6, 0), atol=1e-6)


@pytest.mark.parametrize(("point", "normal"), [((0, 0, -1), (0, 0, -1)), ((0, 0, 0), None)])
def test_a_surface_that_faces_away_or_lies_at_the_light_gets_ambient_alone(point, normal):
    lamp = Spot(ambient_color=(0.25, 0.25, 0.25))
    assert light_at(lamp, point, normal, eye=(0, 0, -5)).tolist() == [0.25] * 3


def test_a_light_point_lights_surfaces_only_if_it_illuminates():
    lamp = Omni(location=(0, 3, 4), primary=RED)
    assert not light_at(lamp, (0, 0, 0), (0, 0, 1)).any()
    lit = light_at(lamp.replace(illuminates=True), (0, 0, 0), (0, 0, 1))
    np.testing.assert_allclose(lit, (0.64, 0, 0), atol=1e-6)
