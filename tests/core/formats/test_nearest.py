import numpy as np
import pytest

from drm_lights import (
    ConeDirectional,
    Flashing,
    Infinite,
    LightDocument,
    LightString,
    Lobe,
    Omni,
    Positional,
    Spot,
    VrmlSpot,
    light_at,
)
from drm_lights.core.formats.nearest import further_lamps, losses, nearest, physical
from support.lights import at_angles, random_lights


def test_every_class_becomes_a_valid_plain_light_in_the_same_place():
    for light in random_lights(seed=1):
        native = nearest(light)
        assert type(native) in (Positional, VrmlSpot, Infinite)
        assert native.replace() == native  # which checks every field
        assert (native.location, native.direction) == (light.location, light.direction)


def test_a_spot_40_degrees_wide_lights_19_degrees_off_axis_and_not_21():
    spot = Spot(direction=(0, 1, 0), lobe=Lobe(horizontal_width=40, vertical_width=40))
    assert light_at(nearest(spot), [at_angles(19), at_angles(21)])[:, 0].tolist() == [1, 0]


def test_a_color_above_1_moves_into_the_intensity():
    light = Positional(diffuse_color=(4, 2, 0), ambient_color=(1, 1, 1), intensity=0.5)
    assert max(nearest(light).diffuse_color) == 1
    np.testing.assert_allclose(light_at(nearest(light), [(1, 0, 0)]), [(2.5, 1.5, 0.5)])


@pytest.mark.parametrize(("radius", "distance"), [(100, 10), (4, 2)])
@pytest.mark.parametrize("factors", [(1, 0, 0), (0, 0, 0), (0.1, 0.2, 0.01), (0, 0, 3)])
@pytest.mark.parametrize("clamp", [False, True])
def test_the_inverse_square_light_is_as_bright_at_the_stated_distance(
    radius, distance, factors, clamp
):
    names = (f"{term}_attenuation_factor" for term in ("constant", "linear", "quadratic"))
    light = Positional(
        radius=radius, clamp_attenuation=clamp, **dict(zip(names, factors, strict=True))
    )
    near, far = light_at(physical(light), [(distance / 2, 0, 0), (distance, 0, 0)])
    np.testing.assert_allclose([near / 4, far], light_at(light, [(distance, 0, 0)] * 2), rtol=1e-5)


def test_only_a_string_that_lights_surfaces_gets_a_light_for_each_lamp():
    string = LightString(offsets=[(1, 0, 0), (5, 0, 0), (9, 0, 0)])
    street, points = Positional(string=string, radius=5), [(0, 0, 0), (5, 0, 1), (13, 0, 0)]
    natives = [nearest(street), *further_lamps(street)]
    np.testing.assert_allclose(light_at(natives, points), light_at(street, points))
    assert further_lamps(Omni(string=string)) == []
    assert any("lamps of strings" in line for line in losses(LightDocument.of(Omni(string=string))))


def test_losses_name_the_lights_and_leave_out_what_the_format_keeps():
    beacon = ConeDirectional(name="Beacon", behaviors=[Flashing()], secondary={})
    document = LightDocument.of([beacon, Infinite(name="Sun"), Positional(name="Bulb")])
    assert losses(document, kept={"points", "lobe", "attenuation"}) == [
        "Other programs lose flashing and motion: Beacon",
        "Other programs lose secondary colors: Beacon",
        "Other programs lose the radius: Bulb",
    ]
