import csv
import io
import json

import bpy
import pytest

import drm_lights as drm
from drm_lights.core.observing import Expectation, GlidePath, write_expectations
from support.routes import add_curve
from support.scenes import add_box, add_light
from support.signals import papi


@pytest.fixture
def lights(tmp_path):
    drm.write_lights(papi(), tmp_path / "papi.json")
    return tmp_path / "papi.json"


@pytest.fixture
def expectations(tmp_path):
    on_slope = Expectation(name="On slope", path=GlidePath(), counts={"white": 2, "red": 2})
    write_expectations([on_slope], tmp_path / "expected.json")
    return tmp_path / "expected.json"


def test_the_table_gives_the_angles(run, lights):
    status, output, _ = run("observe", lights, "--elevations", "--start", 2, "--end", 4)
    assert status == 0
    assert "PAPI 2  white  3.167° to 4°" in output
    assert "2 white, 2 red  2.833° to 3.167°" in output


def test_a_circle_is_not_cut_at_north(run, lights):
    output = run("observe", lights, "--bearings", "--only", "PAPI 1")[1]
    assert output.count("350° to 10°") == 2


def test_the_exit_status_follows_the_expectations(run, lights, expectations):
    assert run("observe", lights, "--expect", expectations)[:2] == (
        0,
        "pass  On slope\n1 of 1 expectation passed\n",
    )
    drm.write_lights(papi(facing=1), lights)
    status, output, _ = run("observe", lights, "--expect", expectations, "--json")
    assert (status, json.loads(output)["passed"]) == (1, False)
    (row,) = csv.DictReader(
        io.StringIO(run("observe", lights, "--expect", expectations, "--csv")[1])
    )
    assert (row["passed"], row["failure"][:24]) == ("0", "expected 2 white, 2 red;")


def test_json_and_csv_hold_the_samples_and_the_changes(run, lights, tmp_path):
    outputs = "-o", tmp_path / "a.json", "-o", tmp_path / "a.CSV"
    assert run("observe", lights, "--elevations", "--steps", 10, *outputs)[0] == 0
    lamp = json.loads((tmp_path / "a.json").read_text())["lamps"][0]
    assert lamp["state"] == ["red"] * 4 + ["white"] * 7
    assert lamp["color"][0] == [1, 0, 0]
    assert lamp["changes"][0]["position"] == pytest.approx(3.5, abs=1e-4)
    rows = list(csv.DictReader(io.StringIO((tmp_path / "a.CSV").read_text())))
    assert len(rows) == 4 * 12
    assert (rows[4]["row"], rows[4]["state"]) == ("change", "white")
    assert float(rows[4]["position"]) == pytest.approx(3.5, abs=1e-4)
    assert float(rows[3]["z"]) == pytest.approx(52.4, abs=0.01)
    assert float(rows[0]["lux"]) == pytest.approx(1000 / (1000**2 + 13.5**2), rel=1e-4)


def test_names_stay_text(run, lights):
    names = ["=1+1", " @SUM(A1)", 'a,"b"', "two\nlines\x1b[2J"]
    drm.write_lights([drm.Omni(name=name) for name in names], lights)
    rows = csv.DictReader(io.StringIO(run("observe", lights, "--eye", 0, 0, 1, "--csv")[1]))
    assert [row["lamp"] for row in rows] == ["'=1+1", "' @SUM(A1)", 'a,"b"', "two�lines�[2J"]
    assert "\x1b" not in run("observe", lights, "--eye", 0, 0, 1)[1]


@pytest.mark.parametrize(
    ("options", "message"),
    [
        ([], "give --eye"),
        (["--bearings", "--heading", 4], "--heading needs --glide-path or --elevations"),
        (["--glide-path", 90], "slope: must be a number from -89 to 89"),
        (["--curve", "Route"], "--curve needs a scene"),
        (["--expect", "a.json", "--time", 2], "states its own"),
        (["--bearings", "-o", "a.pdf"], "cannot write this format"),
    ],
)
def test_wrong_usage(run, lights, options, message):
    status, _, messages = run("observe", lights, *options)
    assert status == 2
    assert message in messages


def test_an_input_is_never_overwritten(run, lights, expectations):
    before = expectations.read_bytes()
    assert run("observe", lights, "--expect", expectations, "-o", expectations)[0] == 2
    assert expectations.read_bytes() == before


def test_a_scene_gives_terrain_and_curves(run, scene, lights, expectations, tmp_path):
    add_light(papi()[0])
    add_box("Hill", size=(200, 10, 20), location=(0, -100, 0))
    add_curve("Route", [(0, -1000, 0), (0, -1000, 200)], hide_viewport=True, hide_render=True)
    blend = tmp_path / "field.blend"
    bpy.ops.wm.save_as_mainfile(filepath=str(blend))

    def changes(*options):
        (lamp,) = json.loads(run("observe", blend, "--curve", "Route", "--json", *options)[1])[
            "lamps"
        ]
        return [(change["before"], round(change["position"], 1)) for change in lamp["changes"]]

    assert changes() == [("hidden", round(1000 * 10 / 95, 1))]
    assert changes("--no-terrain") == [("red", 61.2)]
    status, output, _ = run("observe", lights, "--scene", blend, "--expect", expectations)
    assert status == 1
    assert "(4 hidden)" in output
    assert 'did you mean "Route"' in run("observe", blend, "--curve", "Rout")[2]
