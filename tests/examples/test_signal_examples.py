import subprocess
import sys
from pathlib import Path

import numpy as np
import pytest

import drm_lights as drm
from drm_lights.core.observing import Bearings, Expectation, Polyline, observe, verify

EXAMPLES = Path(__file__).parents[2] / "examples"
EARTH_CENTER = np.array([0, 0, -6_371_000])


@pytest.fixture(scope="module")
def written(tmp_path_factory):
    folder = tmp_path_factory.mktemp("examples")
    for name in ("lighthouse", "highway"):
        subprocess.run([sys.executable, EXAMPLES / f"{name}.py"], cwd=folder, check=True)
    return {path.stem: drm.read_lights(path) for path in folder.iterdir()}


@pytest.mark.parametrize(
    ("hour", "visibility", "lit"),
    [(21, 20_000, True), (3, 20_000, True), (12, 20_000, False), (12, 800, True)],
)
def test_the_lighthouse_follows_the_time_of_day_and_the_weather(written, hour, visibility, lit):
    lighthouse, variables = written["lighthouse"], {"time_of_day": hour, "visibility": visibility}
    expected = Expectation(
        path=Bearings(height=-25),
        any_time=True,
        variables=variables,
        each="white" if lit else "nothing",
    )
    assert verify(lighthouse, [expected])[0].passed
    assert drm.light_at(drm.Rig(lighthouse, 0, variables), [(0, 1000, 0)]).any() == lit


def test_every_lamp_of_the_highway_is_brightest_at_the_foot_of_its_pole(written):
    rig = drm.Rig(written["highway"])
    outward = rig.lamps["location"] - EARTH_CENTER
    feet = EARTH_CENTER + outward * (6_371_000 / np.linalg.norm(outward, axis=1))[:, None]
    assert np.linalg.norm(np.diff(feet, axis=0), axis=1).sum() == pytest.approx(100_000)
    assert feet[0, 2] == pytest.approx(-196.2, abs=0.1)
    assert drm.signal_at(rig, feet)[:, 0] == pytest.approx(1, abs=1e-4)

    (light,) = written["highway"]
    parallel = light.replace(string=light.string.replace(directions=None))
    assert drm.signal_at(parallel, feet[:1])[0, 0] == pytest.approx(1 - 0.45 / 75, abs=1e-4)

    drive = observe(written["highway"], Polyline(points=feet.tolist()))
    assert drive.tallies.counts.sum(axis=1).min() >= 1
    assert len(list(drive.changes())) == 2 * len(feet) - 2
