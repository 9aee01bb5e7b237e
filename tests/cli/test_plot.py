from xml.etree import ElementTree

import pytest

from drm_lights import Spot, Volume, write_lights


@pytest.fixture
def lights(tmp_path):
    path = tmp_path / "lights.json"
    write_lights([Spot(name="A"), Spot(name="B", location=(5, 0, 0)), Volume(name="Glow")], path)
    return path


def titles(path):
    texts = ElementTree.parse(path).getroot().findall("{*}text")
    return [text.text for text in texts if text.text.endswith(")")]


def test_lights_with_one_pattern_share_a_row(run, lights, tmp_path):
    assert run("plot", lights, "-o", tmp_path / "all.svg")[0] == 0
    assert titles(tmp_path / "all.svg") == ["A, B (Spot)", "Glow (Volume)"]
    run("plot", lights, "-o", tmp_path / "one.svg", "--light", "Glow")
    assert titles(tmp_path / "one.svg") == ["Glow (Volume)"]


def test_refusals_write_nothing(run, lights, tmp_path):
    status, _, messages = run("plot", lights, "-o", tmp_path / "x.svg", "--light", "Glo")
    assert status == 1 and 'did you mean "Glow"?' in messages
    assert run("plot", lights, "-o", tmp_path / "x.png")[0] == 2
    assert list(tmp_path.iterdir()) == [lights]
