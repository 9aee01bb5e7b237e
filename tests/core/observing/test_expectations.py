import json

import pytest

import drm_lights as drm
from drm_lights.core.observing import (
    Bearings,
    Elevations,
    Expectation,
    Eye,
    GlidePath,
    Polyline,
    read_expectations,
    verify,
    write_expectations,
)
from support.signals import RED, papi, sector, ship

ON_SLOPE = ("white", "white", "red", "red")


def failure(lights, path, **fields):
    (verdict,) = verify(lights, [Expectation(path=path, **fields)])
    assert verdict.passed == (not verdict.failure)
    return verdict.failure


@pytest.mark.parametrize(
    ("right", "wrong", "message"),
    [
        ({"counts": {"White": 2, "red": 2}}, {"counts": {"red": 2}}, "expected 2 red; saw 2 white"),
        ({"colors": ["red", "white"]}, {"colors": "red"}, "expected red; saw 2 white, 2 red"),
        ({"each": "visible"}, {"each": "nothing"}, "expected nothing; saw"),
        ({"each": "red", "only": ["PAPI 1", "PAPI 2"]}, {"each": "red"}, "expected 4 red"),
        ({"left_to_right": ON_SLOPE}, {"left_to_right": ON_SLOPE[::-1]}, "saw white, white, red"),
        ({"minimum_intensity": 1}, {"minimum_intensity": 1.1}, "PAPI 1 has 1 at 8,000 m"),
    ],
)
def test_each_claim_can_pass_and_fail(right, wrong, message):
    assert not failure(papi(), GlidePath(), **right)
    assert message in failure(papi(), GlidePath(), **wrong)


def test_a_papi_that_faces_the_wrong_way_fails():
    assert failure(papi(4, facing=1), GlidePath(slope=4), counts={"white": 2, "red": 2}) == (
        "expected 2 white, 2 red; saw nothing from 8,000 m to 300 m (4 dark)"
    )
    assert failure(papi(facing=1), GlidePath(), minimum_intensity=0)


def test_left_and_right_are_the_pilots_own():
    assert not failure(papi(facing=1), GlidePath(heading=180), left_to_right=ON_SLOPE[::-1])
    assert not failure(ship(), Bearings(at=180), left_to_right=["green", "white", "red"])


def test_a_claim_holds_up_to_the_edge_and_no_further():
    light = sector("Sector", RED, 350, 110)
    assert not failure(light, Bearings(start=350, end=110), each="red", minimum_intensity=1)
    assert not failure(light, Bearings(start=110, end=350), colors=[])
    assert "from 110° to 110.01°" in failure(light, Bearings(start=350, end=110.01), each="red")


def test_a_fault_between_two_steps_is_caught():
    lights = [drm.Omni(name="Main"), sector("Stray", RED, 100.2, 100.3)]
    assert "from 100.2° to 100.3°" in failure(lights, Bearings(), colors="white", steps=2)


def test_a_misspelled_name_cannot_prove_that_nothing_is_seen():
    with pytest.raises(drm.InputError, match=r'expectation 1 \("Dark"\): unknown light point'):
        failure(papi(), Eye(), name="Dark", only="VASI*", each="nothing")


def test_a_file_keeps_every_field(tmp_path):
    expectations = (
        Expectation(name="Ö", path=Eye(location=(1, 2, 3)), each="nothing", only="A[1..3]", time=2),
        Expectation(path=GlidePath(center=(0, 1, 0)), counts={"red": 0}, visibility=800),
        Expectation(path=Elevations(at=0), colors=[], any_time=True, variables={"night": 1}),
        Expectation(path=Bearings(start=350, end=10), left_to_right=ON_SLOPE, steps=9),
        Expectation(path=Polyline(points=[(0, 0, 0), (1, 1, 1)]), minimum_intensity=0),
    )
    write_expectations(expectations, tmp_path / "a.json")
    assert read_expectations(tmp_path / "a.json") == expectations


@pytest.mark.parametrize(
    ("fields", "message"),
    [
        ({"each": None}, "expects nothing"),
        ({"path": None}, '"path" is missing'),
        ({"count": {}}, 'did you mean "counts"'),
        ({"each": "rde"}, 'did you mean "red"'),
        ({"counts": {"red": 1.5}}, "counts: red: must be a whole number"),
        ({"counts": {"red": 1, "RED": 2}}, "given twice"),
        ({"only": []}, "must hold a name"),
        ({"path": {"class": "bearings", "at": 400}}, "path: at: must be a number from 0 to 360"),
        ({"path": {"class": "bearings", "at": 4, "end": 9}}, 'either "at"'),
        ({"path": {"class": "polyline", "points": [[0, 0, 0]]}}, "at least two points"),
    ],
)
def test_a_bad_file_names_the_place_and_the_cause(tmp_path, fields, message):
    expectation = {"name": "Mine", "path": {"class": "eye"}, "each": "red"} | fields
    path = tmp_path / "bad.json"
    path.write_text(json.dumps({"format": "drm-expectations", "expectations": [expectation]}))
    with pytest.raises(drm.InputError, match=rf'bad.json: .*expectation 1 \("Mine"\): .*{message}'):
        read_expectations(path)


def test_an_empty_file_cannot_pass(tmp_path):
    (tmp_path / "a.json").write_text('{"format": "drm-expectations", "expectations": []}')
    with pytest.raises(drm.InputError, match="at least one"):
        read_expectations(tmp_path / "a.json")
