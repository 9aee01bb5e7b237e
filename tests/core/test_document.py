import json
from pathlib import Path

import jsonschema
import pytest

from drm_lights import InputError, Omni, Spot, read_lights, write_lights
from drm_lights.core.formats import document
from drm_lights.core.lights import BEHAVIOR_CLASSES, LIGHT_CLASSES
from support.lights import random_lights

VERSION_1 = Path(__file__).parents[1] / "data" / "version-1.json"


def text_of(*lights):
    return json.dumps({"format": "drm-lights", "version": 1, "lights": lights})


@pytest.fixture
def read(tmp_path):
    def read_text(text, encoding="utf-8"):
        (tmp_path / "night.json").write_text(text, encoding)
        return read_lights(tmp_path / "night.json")

    return read_text


def test_random_lights_survive_and_match_the_schema(tmp_path):
    write_lights(random_lights(0), tmp_path / "a.json")
    assert list(read_lights(tmp_path / "a.json")) == random_lights(0)
    jsonschema.validate(json.loads((tmp_path / "a.json").read_text()), document.schema())


def test_a_version_1_document_opens_whole():
    stored, opened = json.loads(VERSION_1.read_text("utf-8")), read_lights(VERSION_1)
    assert document.to_json(opened) == stored
    assert {light.CLASS for light in opened} == set(LIGHT_CLASSES)
    assert {b.CLASS for light in opened for b in light.behaviors} == set(BEHAVIOR_CLASSES)
    jsonschema.validate(stored, document.schema())


def test_what_is_left_out_takes_its_default(read):
    spot, sideways, vrml = read(
        text_of(
            {"class": "spot"}, {"class": "omni", "direction": [1, 0, 0]}, {"class": "vrml_spot"}
        )
    )
    assert (spot.direction, spot.vertical_axis, spot.radius) == ((0, 0, -1), (0, 1, 0), 100)
    assert sideways.vertical_axis == (0, 0, 1)
    assert (spot.clamp_attenuation, vrml.clamp_attenuation) == (False, True)


def test_letter_case_and_a_byte_order_mark_change_nothing(read):
    text = text_of({"Class": "SPOT", "Radius": 5, "name": "Flutlicht Süd"})
    assert list(read(text, "utf-8-sig")) == [Spot(radius=5, name="Flutlicht Süd")]


@pytest.mark.parametrize(
    ("fields", "message"),
    [
        (
            {"lobe": {"vertical_width": 400}},
            "lobe: vertical_width: must be a number above 0 and at most 360 degrees, not 400",
        ),
        ({"raduis": 1}, 'unknown field "raduis"; did you mean "radius"'),
        ({"radius": -1}, "radius: must be a number from 0 to"),
        ({"radius": "5"}, "radius: must be a number"),
        ({"radius": True}, "radius: must be a number"),
        ({"radius": 10**400}, "radius: must be a number"),
        ({"location": [0, 1]}, "location: must be three numbers"),
        ({"diffuse_color": [1, -1, 0]}, "diffuse_color: must be three numbers from 0"),
        ({"direction": [0, 0, 0]}, "direction: must be .* not all zero"),
        ({"vertical_axis": [0, 0, 2]}, "vertical_axis: must not be parallel"),
        ({"active_light_value": "no"}, "active_light_value: must be true or false"),
        ({"attached_to": "Hangar"}, "attached_to: must be a list"),
        ({"class": "spott"}, 'unknown class "spott"; did you mean "spot"'),
        ({"behaviors": [{"class": "rotating", "period": 0}]}, "behaviors: behavior 1: period"),
        ({"string": {}}, "string: offsets: is missing"),
        ({"string": {"offsets": [[0, 0, 0]], "phases": [1, 2]}}, "string: phases: has 2 entries"),
        ({"string": {"offsets": [[0, 0, 0]], "directions": [[0, 0, 0]]}}, "string: lamp 1"),
        ({"diffuse_color": {"table": "none"}}, 'diffuse_color: unknown color table "none"'),
    ],
)  # fmt: skip
def test_a_bad_field_is_named_with_its_file_light_and_range(read, fields, message):
    with pytest.raises(InputError, match=rf'night.json: light 2 \("Flood"\): {message}'):
        read(text_of({"class": "omni"}, {"class": "spot", "name": "Flood"} | fields))


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ("", "line 1, column 1"),
        ('{"format": "drm-lights",\n "lights": [,]}', "line 2, column 13"),
        ("[]", "not a light document"),
        ('{"format": "drm-lights", "version": 2}', "newer DRM Lights"),
        ('{"format": "drm-lights", "lights": [], "lights": []}', '"lights" is given twice'),
        (text_of({"class": "spot", "radius": float("nan")}), "radius: must be a number"),
        (text_of({}), '"class" is missing'),
        pytest.param("[" * 200_000, "nested too deeply", id="deep"),
    ],
)
def test_a_bad_file_is_refused_with_its_cause(read, text, message):
    with pytest.raises(InputError, match=f"night.json: .*{message}"):
        read(text)


@pytest.mark.parametrize(
    ("text", "cause"),
    [
        ("\n", "empty"),
        ('{"lights": [', "ends too early"),
        ('// Apron\n{"lights": []}', "no comments"),
        ('{"lights": [],\n}', "trailing comma"),
    ],
)
def test_a_slip_of_the_hand_is_named(read, text, cause):
    with pytest.raises(InputError, match=f"night.json: line .*{cause}"):
        read(text)


def test_an_oversized_file_is_refused_unread(tmp_path):
    with (tmp_path / "huge.json").open("wb") as file:
        file.truncate(257 << 20)
    with pytest.raises(InputError, match="larger than the limit of 256 MB"):
        read_lights(tmp_path / "huge.json")


def test_a_failed_write_leaves_no_trace(tmp_path):
    (tmp_path / "taken.json").mkdir()
    with pytest.raises(InputError, match=r"taken\.json: "):
        write_lights(Omni(), tmp_path / "taken.json")
    assert [path.name for path in tmp_path.iterdir()] == ["taken.json"]
