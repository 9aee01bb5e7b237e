import pytest

import drm_lights as drm
from drm_lights.core import fixtures
from support.airports import FIELD, write_airports
from support.fixtures import seen


def test_a_papi_and_its_check(run, tmp_path):
    papi, expected = tmp_path / "papi.json", tmp_path / "expected.json"
    options = ("--glide-slope", 4, "-o", papi)
    assert run("fixture", "papi", "--heading", 0, *options, "--expectations", expected)[0] == 0
    assert (
        sorted(seen(drm.read_lights(papi), (0, -1000, 70)).values()) == ["red"] * 2 + ["white"] * 2
    )
    assert run("observe", papi, "--expect", expected)[0] == 0
    run("fixture", "papi", "--heading", 180, *options)
    status, output, _ = run("observe", papi, "--expect", expected)
    assert status == 1
    assert "FAIL  PAPI: on slope" in output


@pytest.mark.parametrize("name", fixtures.FIXTURES)
def test_the_command_writes_what_the_function_gives(run, tmp_path, name):
    assert run("fixture", name.replace("_", "-"), "-o", tmp_path / "out.json")[0] == 0
    assert list(drm.read_lights(tmp_path / "out.json")) == fixtures.FIXTURES[name]()


def test_lamps_along_points(run, tmp_path):
    line = ("--point", -60, 0, 0, "--point", 0, 0, 0, "--point", 0, 30, 0)
    _, output, _ = run("fixture", "street-lamps", *line, "-o", tmp_path / "out.json")
    assert "2 lights, 8 lamps" in output


def test_unreadable_notation_is_wrong_usage(run, tmp_path):
    status, _, errors = run(
        "fixture", "marine-light", "--notation", "Fl X", "-o", tmp_path / "a.json"
    )
    assert status == 2
    assert 'column 4 of "Fl >>X"' in errors
    assert not list(tmp_path.iterdir())


def test_a_format_that_needs_blender(run, tmp_path):
    assert run("fixture", "ship", "-o", tmp_path / "ship.glb")[0] == 0
    assert run("convert", tmp_path / "ship.glb", "-o", tmp_path / "ship.json")[0] == 0
    assert len(drm.read_lights(tmp_path / "ship.json")) == 5


@pytest.mark.parametrize("suffix", [".flt", ".blend", ".glb", ".x3d"])
def test_an_airport_keeps_its_lights_and_its_origin_through_a_format(run, tmp_path, suffix):
    moved = FIELD.replace("1 100 0 0 XTST", "1 5669 0 0 XTST")
    source, between = write_airports(tmp_path, "1 0 0 0 A Other", moved), tmp_path / f"a{suffix}"
    status, _, warnings = run("convert", source, "--airport", "xtst", "-o", between)
    assert (status, "windsocks" in warnings) == (0, True)
    assert run("convert", between, "-o", tmp_path / "back.json")[0] == 0
    lights = drm.read_lights(tmp_path / "back.json")
    origin = {"origin_latitude": 0, "origin_longitude": 10, "origin_elevation": 1727.91}
    assert lights.variables == origin
    colors = seen(lights, (0, -663 - 2000, 122.3), only="36 PAPI*").values()
    assert sorted(colors) == ["red", "red", "white", "white"]


def test_a_negative_number_may_have_an_exponent(run, tmp_path):
    assert (
        run("fixture", "obstruction", "--location", "-1e3", 0, 0, "-o", tmp_path / "a.json")[0] == 0
    )
    assert drm.read_lights(tmp_path / "a.json").lights[0].location == (-1000, 0, 0)


def test_too_long_a_line_is_refused(run, tmp_path):
    line = ("--point", 0, 0, 0, "--point", 0, 4e7, 0)
    status, _, errors = run("fixture", "taxiway", *line, "-o", tmp_path / "a.json")
    assert status == 2 and "limit of 500,000 lamps in a row" in errors
