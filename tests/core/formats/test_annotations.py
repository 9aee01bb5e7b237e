import pytest

from drm_lights import (
    ColorIndex,
    Flashing,
    InputError,
    LightDocument,
    LightString,
    Omni,
    Positional,
    Spot,
)
from drm_lights.core.formats import annotations
from drm_lights.core.formats.edits import follow_edits
from drm_lights.core.formats.nearest import nearest, physical
from support.lights import random_lights


def edited(record, **changes):
    implied = physical(nearest(record))
    return follow_edits(record, implied, implied.replace(**changes))


def test_records_come_back_exactly():
    for light in random_lights(seed=2):
        assert annotations.read_light(annotations.as_text(annotations.light_json(light))) == light
    shared = LightDocument(variables={"h\xf6he": 1.5}, color_tables={"Air": [(1, 0, 0.1)]})
    assert annotations.read_shared(annotations.as_text(annotations.shared_json(shared))) == shared


@pytest.mark.parametrize(
    ("text", "cause"),
    [
        ('{"version": 2, "light": {}}', "newer DRM Lights"),
        ('{"version": 1, "light": {"class": "spot", "radius": -1}}', "radius"),
        ('{"version": 1, "light": {"cla', "line 1"),
        ("[]", "JSON object"),
    ],
)
def test_a_faulty_annotation_is_refused(text, cause):
    with pytest.raises(InputError, match=f"DRM annotation: .*{cause}"):
        annotations.read_light(text)


def test_a_missing_table_is_refused():
    with pytest.raises(InputError, match='color table "Air"'):
        annotations.with_lights(LightDocument(), [Omni(primary=ColorIndex(table="Air"))])


def test_rounding_is_no_edit():
    for light in random_lights(seed=3, extent=1e4):
        native = physical(nearest(light))
        rounded = {"location": [float(f"{value:.7g}") for value in native.location]}
        assert edited(light, intensity=native.intensity * 1.000001, **rounded) is light


def test_a_string_turns_about_its_first_lamp():
    string = LightString(offsets=[(1, 0, 0), (3, 0, 0)])
    turned = edited(Omni(direction=(1, 0, 0), string=string), direction=(0, 1, 0))
    assert turned.lamps()[0].ravel() == pytest.approx([1, 0, 0, 1, 2, 0])


def test_a_light_point_takes_a_new_color_and_brightness():
    light = Omni(candela_value=100, behaviors=[Flashing()])
    brighter = physical(nearest(light)).intensity * 3
    light = edited(light, intensity=brighter, diffuse_color=(0, 1, 0))
    assert (light.candela_value, *light.primary.color) == pytest.approx((300, 0, 1, 0))
    assert light.behaviors == (Flashing(),)


def test_a_light_that_was_off_and_is_given_intensity_is_as_bright_as_asked():
    light = edited(Positional(active_light_value=False, intensity=7), intensity=50)
    assert physical(light).intensity == pytest.approx(50)


def test_a_light_of_another_type_keeps_its_name_behaviors_and_scope():
    scope = {"apply_to_children": True, "attached_to": ["House"]}
    spot = Spot(name="Lamp", behaviors=[Flashing()], **scope)
    found = follow_edits(spot, nearest(spot), Positional(radius=3))
    assert found == Positional(name="Lamp", behaviors=[Flashing()], radius=3, **scope)
