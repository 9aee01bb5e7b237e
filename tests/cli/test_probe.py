import json

import numpy as np
import pytest

from drm_lights import Flashing, Infinite, Omni, Positional, light_at, read_lights, write_lights
from drm_lights.cli import probe


@pytest.fixture
def files(tmp_path):
    lights = [
        Positional(name='Lamp "A"', location=(0, 0, 2), radius=5, quadratic_attenuation_factor=1),
        Infinite(name="Sun", intensity=0.6),
        Omni(name="Beacon", primary={"color": (1, 0, 0)}, behaviors=[Flashing()]),
        Infinite(name="Shade", intensity=0, attached_to=["Hall"], override_infinite_lights=True),
    ]
    write_lights(lights, tmp_path / "lights.json")
    (tmp_path / "points.csv").write_text("x,y,z\n0,0,0\n9,0,0\n")
    return tmp_path / "lights.json", tmp_path / "points.csv"


def test_csv(run, files):
    status, output, _ = run("probe", *files, "--time", 0.75)
    rows = [list(map(float, line.split(","))) for line in output.splitlines()[1:]]
    assert status == 0
    assert rows[0] == pytest.approx([0, 0, 0, 0.8, 0.8, 0.8, 0, 0, 0])
    assert rows[1] == pytest.approx([9, 0, 0, 0.6, 0.6, 0.6, 0, 0, 0])


def test_json_has_each_share_and_reason(run, files):
    near, far = json.loads(run("probe", *files, "--json")[1])["points"]
    assert near["signal"] == [1, 0, 0]
    assert [share["light_share"] for share in near["lights"]] == pytest.approx([0.25, 0.75, 0, 0])
    assert (near["lights"][0]["name"], near["lights"][0]["reason"]) == ('Lamp "A"', None)
    assert far["lights"][0]["reason"] == "out of range: it reaches 5 m"


def test_explain_in_words(run, files):
    output = run("probe", *files, "--explain", "--within", "Hall", "Floor")[1]
    assert '  Lamp "A"  100.0% of the light\n' in output
    assert "  Sun       overridden by Shade\n" in output


def test_a_large_probe_explains_only_on_request(run, files, monkeypatch):
    monkeypatch.setattr(probe, "MOST_SHARES_UNASKED", 7)
    _, output, messages = run("probe", *files, "--json")
    assert "lights" not in json.loads(output)["points"][0] and "--explain" in messages
    assert "lights" in json.loads(run("probe", *files, "--json", "--explain")[1])["points"][0]


def test_no_lights(run, files):
    write_lights([], files[0])
    assert json.loads(run("probe", *files, "--json")[1])["points"][0]["lights"] == []


def test_a_bad_point_is_named(run, files):
    files[1].write_text("x,y,z\n0,zero,0\n")
    status, output, messages = run("probe", *files)
    assert (status, output) == (1, "") and "line 2, column y" in messages


def test_many_points_are_printed_exactly(run, files):
    points = np.random.default_rng(0).normal(size=(9000, 3)) * np.logspace(-9, 7, 9000)[:, None]
    np.savetxt(files[1], points, "%.17g", ",")
    light = light_at(read_lights(files[0]), points)
    table = np.loadtxt(run("probe", *files)[1].splitlines(), delimiter=",", skiprows=1)
    assert (table[:, :3] == points).all() and (table[:, 3:6].astype("f4") == light).all()
    listed = json.loads(run("probe", *files, "--json")[1])["points"]
    assert [point["position"] for point in listed] == points.tolist()
    shares = [sum(share["light"][0] for share in point["lights"]) for point in listed]
    assert shares == pytest.approx([point["light"][0] for point in listed], rel=1e-5)
