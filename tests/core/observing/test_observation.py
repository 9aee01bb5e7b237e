import math

import numpy as np
import pytest

import drm_lights as drm
from drm_lights.core.observing import Bearings, Elevations, Eye, GlidePath, Polyline, observe
from drm_lights.core.observing.states import STATES, tally
from drm_lights.core.rays import Casters
from support.lights import random_light
from support.signals import GREEN, RED, WHITE, papi, sector, ship


def seen(lights, path, **options):
    return [tally(counts) for counts in observe(lights, path, **options).tallies.counts]


def states(lights, path, **options):
    return [STATES[state] for state in observe(lights, path, **options).spans.state]


def positions(lights, path, **options):
    return [change.position for change in observe(lights, path, **options).changes()]


def wall(y, height):
    corners = [(-500, y, -10), (500, y, -10), (500, y, height), (-500, y, height)]
    return Casters(np.array(corners, float), np.array([(0, 1, 2), (0, 2, 3)], np.int32))


@pytest.mark.parametrize(("whites", "height"), list(enumerate([34.9, 46.6, 52.4, 58.2, 69.9])))
def test_a_papi_from_a_kilometer_out(whites, height):
    assert seen(papi(), Eye(location=(0, -1000, height))) == [tally([whites, 4 - whites])]


def test_a_papi_set_to_four_degrees():
    assert seen(papi(4), GlidePath(slope=4)) == ["2 white, 2 red"]
    assert seen(papi(4), GlidePath(slope=2)) == ["4 red"]
    assert seen(papi(4), GlidePath(slope=4, heading=90)) == ["nothing"]


@pytest.mark.parametrize("steps", [1, 7, 360])
def test_angles_of_change_do_not_depend_on_the_step(steps):
    expected = [3.5, 3 + 10 / 60, 2 + 50 / 60, 2.5]
    assert positions(papi(), Elevations(), steps=steps) == pytest.approx(expected, abs=1e-4)


def test_a_ship_from_all_around():
    assert seen(ship(), Bearings(at=180)) == ["1 white, 1 red, 1 green"]
    assert seen(ship(), Eye(location=(1000, 0, 4))) == ["1 white, 1 green"]
    assert seen(ship(), Bearings(start=293, end=67), only="S*") == ["1 white"]


def test_bearings_run_from_the_ship_toward_the_light():
    light = sector("Sector", RED, 154, 233)
    north_by_east = np.array([math.sin(math.radians(10)), math.cos(math.radians(10)), 0])
    assert seen(light, Eye(location=1000 * north_by_east)) == ["1 red"]
    assert seen(light, Eye(location=-1000 * north_by_east)) == ["nothing"]
    changes = list(observe(light, Bearings()).changes())
    assert [(change.before, change.after) for change in changes] == [
        ("dark", "red"),
        ("red", "dark"),
    ]
    assert [change.bearing for change in changes] == pytest.approx([154, 233], abs=1e-4)


def test_a_sector_that_starts_at_north():
    light = sector("Sector", GREEN, 0, 110)
    assert seen(light, Bearings(at=115)) == ["nothing"]
    assert positions(light, Bearings()) == pytest.approx([0, 110], abs=1e-4)


def test_sectors_that_meet_leave_no_seam():
    lights = [sector("A", RED, 10, 123.4), sector("B", WHITE, 123.4, 350)]
    assert seen(lights, Bearings(start=10, end=350)) == ["1 red", "1 white"]


def test_a_sector_narrower_than_any_step_is_found():
    light = sector("Leading", WHITE, 40.013, 40.033)
    assert positions(light, Bearings(), steps=4) == pytest.approx([40.013, 40.033], abs=1e-4)


def test_a_short_range_beside_a_long_path_is_found():
    light = drm.Omni(location=(50_010, 3, 0), light_extinguishing_range=5)
    path = Polyline(points=[(0, 0, 0), (100_000, 0, 0)])
    assert positions(light, path) == pytest.approx([50_006, 50_014], abs=1e-3)


def test_a_light_fades_out_at_its_nominal_range():
    path = GlidePath(slope=0, start=30_000, end=100)
    light = drm.Omni(candela_value=1372)
    assert states(light, path) == ["white"]
    assert states(light, path, visibility=18_520) == ["faint", "white"]
    assert positions(light, path, visibility=18_520) == pytest.approx([18_520], abs=2)


def test_a_wall_hides_a_lamp_up_to_the_angle_of_its_top():
    observation = observe(drm.Omni(), Elevations(), wall(-100, 5))
    (change,) = observation.changes()
    assert (change.before, change.after) == ("hidden", "white")
    assert change.elevation == pytest.approx(math.degrees(math.atan(0.05)), abs=1e-3)
    assert observation.samples(0).lux[0] == 0


def test_a_lens_within_the_diameter_hides_nothing():
    eye, lens = Eye(location=(0, -1000, 0)), wall(-0.1, 1)
    assert states(drm.Omni(), eye, terrain=lens) == ["hidden"]
    assert states(drm.Omni(light_diameter=0.3), eye, terrain=lens) == ["white"]


def test_flashes_at_a_time_and_at_any_time():
    eye = Eye(location=(0, -10, 0))
    light = drm.Omni(behaviors=[drm.Flashing(period=5, delay=1, duration=0.01)])
    assert states(light, eye) == ["off"]
    assert states(light, eye, time=6.005) == states(light, eye, any_time=True) == ["white"]
    for never in ({"behaviors": [drm.Flashing(duration=0)]}, {"active_light_value": False}):
        assert states(light.replace(**never), eye, any_time=True) == ["off"]


def test_a_turning_beam_at_any_time_is_its_brightest_over_a_turn():
    beacon = drm.ConeDirectional(
        direction=(1, 0, 0.1),
        lobe=drm.Lobe(horizontal_width=6, vertical_width=8),
        behaviors=[drm.Rotating(period=-2)],
    )
    rig, eye = drm.Rig(beacon), (-300, 400, 35)
    brightest = max(rig.at(time).toward(eye).max() for time in np.linspace(0, 2, 4000))
    observation = observe(beacon, Eye(location=eye), any_time=True, time=0.3)
    assert brightest > 0.5
    assert observation.samples(0).intensity == pytest.approx([brightest], abs=2e-3)
    assert seen(beacon, Bearings(distance=500, height=35), any_time=True) == ["1 white"]
    assert seen(beacon, Bearings(distance=500, height=200), any_time=True) == ["nothing"]


def test_a_blanked_turning_beam_needs_a_time():
    beacon = drm.ConeDirectional(direction=(1, 0, 0), behaviors=[drm.Rotating(), drm.Strobing()])
    assert states(beacon, Eye(location=(9, 0, 0))) == ["white"]
    with pytest.raises(drm.InputError, match="observe it at a given time"):
        observe(beacon, Eye(), any_time=True)


@pytest.mark.parametrize(
    ("pattern", "names"),
    [
        ("edge[2]", ["Edge[2]"]),
        ("E*[-2..-1]", ["Edge[4]", "Edge[5]"]),
        (["Bar [1]", "light 3"], ["Bar [1]", "light 3"]),
        (["Edge[1]", "Edge[1..2]"], ["Edge[1]", "Edge[2]"]),
    ],
)
def test_patterns_choose_lights_and_lamps(pattern, names):
    string = drm.LightString(offsets=np.arange(15).reshape(5, 3))
    lights = [drm.Omni(name="Edge", string=string), drm.Omni(name="Bar [1]"), drm.Omni()]
    observer = observe(lights, Eye(), only=pattern).observer
    assert [observer.name(lamp) for lamp in range(len(observer))] == names


@pytest.mark.parametrize(
    ("lights", "pattern", "message"),
    [
        (papi(), "PAIP 1", 'did you mean "PAPI 1"'),
        (papi(), "PAPI 1[2]", "has no lamp 2"),
        ([drm.Spot()], "*", "no light point"),
    ],
)
def test_choosing_nothing_is_an_error(lights, pattern, message):
    with pytest.raises(drm.InputError, match=message):
        observe(lights, Eye(), only=pattern)


@pytest.mark.parametrize(
    ("color", "name"),
    [
        ((1, 0.8, 0.5), "white"),
        ((0.2, 0, 0), "red"),
        ((1, 0.6, 0.15), "yellow"),
        ((0, 0.9, 0.5), "green"),
        ((0.05, 0.15, 1), "blue"),
        ((0, 0, 0), "dark"),
    ],
)
def test_colors_have_their_everyday_names(color, name):
    assert states(drm.Omni(primary=drm.InlineColor(color=color)), Eye()) == [name]


@pytest.mark.parametrize("seed", range(4))
def test_random_lights_look_as_the_probe_says_and_as_their_spans_say(seed):
    rng = np.random.default_rng(seed)
    classes = (drm.ConeDirectional, drm.PyramidDirectional, drm.BlendDirectional, drm.Volume)
    lights = [random_light(rng, kind) for kind in classes * 3]
    observation = observe(lights, Polyline(points=rng.uniform(-30, 30, (6, 3)).tolist()))
    spans, shares = observation.spans, observation.shares
    assert len(spans.lamp) > len(observation.observer)
    samples = [observation.samples(lamp) for lamp in range(len(observation.observer))]
    probed = drm.signal_at(lights, observation.path.eyes(shares))
    assert sum(sample.color for sample in samples) == pytest.approx(probed, abs=1e-3)
    for lamp, sample in enumerate(samples):
        rows = observation.spans_of(lamp)
        holding = np.searchsorted(spans.start[rows], shares, "right") - 1
        assert (spans.state[rows][holding] == sample.state).all()
