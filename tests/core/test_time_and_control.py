import numpy as np
import pytest

from drm_lights import (
    ColorIndex,
    ConeDirectional,
    Flashing,
    InputError,
    LightDocument,
    LightString,
    Moving,
    Omni,
    Positional,
    Rig,
    Rotating,
    Strobing,
    Twinkling,
    light_at,
    signal_at,
)


def on_at(light, times):
    rig = Rig(light)
    return np.array([rig.at(time).lamps["on"] for time in times]).T.astype(int).tolist()


def test_flashing_strobing_and_groups():
    times = [0, 0.99, 1, 1.49, 1.5, 2.1, 3, 3.6]
    flash = Flashing(period=2, delay=1, duration=0.5)
    assert on_at(Omni(behaviors=[flash]), times) == [[0, 0, 1, 1, 0, 0, 1, 0]]
    assert on_at(Omni(behaviors=[Strobing(period=2)]), times) == [[1, 1, 0, 0, 0, 1, 0, 0]]
    assert on_at(Omni(behaviors=[flash, flash.replace(delay=2)]), times) == [
        [0, 0, 1, 1, 0, 1, 1, 0]
    ]
    assert on_at(Omni(behaviors=[flash], active_light_value=False), [1]) == [[0]]


def test_a_flash_on_a_frame_boundary_is_not_lost_to_rounding():
    light = Omni(behaviors=[Flashing(period=0.1, duration=1 / 30)])
    assert on_at(light, np.arange(300) / 30) == [[1, 0, 0] * 100]


def test_phases_run_a_flash_along_a_string():
    string = LightString(offsets=np.zeros((3, 3)), phases=[0, 1, 2])
    rabbit = Omni(string=string, behaviors=[Flashing(period=3, duration=1)])
    assert on_at(rabbit, [0.5, 1.5, 2.5]) == np.eye(3).tolist()


@pytest.mark.parametrize(("period", "east"), [(8, 1), (-8, -1)])
def test_a_beacon_aimed_up_sweeps_a_level_circle_clockwise(period, east):
    beacon = ConeDirectional(direction=(0, 4, 3), behaviors=[Rotating(period=period)])
    np.testing.assert_allclose(Rig(beacon, 2).lamps["forward"], [(0.8 * east, 0, 0.6)], atol=1e-6)
    np.testing.assert_allclose(signal_at(Rig(beacon, 2), (4 * east, 0, 3)), 1, atol=1e-5)
    assert not signal_at(Rig(beacon, 2), (0, 4, 3)).any()


def test_a_source_moves_at_its_speed_after_its_delay():
    lamp = Positional(radius=1, behaviors=[Moving(speed=5, delay=1, direction=(0, 3, 4))])
    assert Rig(lamp, 0.5).lamps["location"].tolist() == [[0, 0, 0]]
    np.testing.assert_allclose(Rig(lamp, 3).lamps["location"], [(0, 6, 8)])
    assert light_at(Rig(lamp, 3), [(0, 6, 7.5), (0, 0, 0.5)])[:, 0].tolist() == [1, 0]


def test_twinkling_is_irregular_and_repeatable():
    star = Omni(behaviors=[Twinkling(seed=1)], string=LightString(offsets=np.zeros((2, 3))))
    times = np.arange(0, 60, 0.125)
    first, second = on_at(star, times)
    assert [first, second] == on_at(star, times)
    assert first != second
    assert first != on_at(star.replace(behaviors=[Twinkling(seed=2)]), times)[0]
    assert 0.5 < np.mean(first) < 0.9
    assert len(set(np.diff(np.flatnonzero(np.diff(first))))) > 4


def controlled(expression, **variables):
    light = Omni(name="Beacon", control=expression, active_light_value=False)
    document = LightDocument(lights=[light], variables={"time_of_day": 12, "visibility": 9000})
    return Rig(document, variables=variables).lamps["on"][0]


def test_a_control_link_replaces_the_switch():
    rule = "time_of_day >= 18 or visibility < 5000"
    assert not controlled(rule)
    assert controlled(rule, time_of_day=21)
    assert controlled(rule, visibility=800)
    assert controlled("not 6 < abs(time_of_day - 24) % 24 < 18 and true", time_of_day=3)


@pytest.mark.parametrize(
    ("expression", "message"),
    [
        ("true or time_of_dya", 'Beacon.*control: unknown variable "time_of_dya".*time_of_day'),
        ("9 ** 9 ** 9", "may hold only"),
        ("'a' * 99999999", "may hold only"),
        ("visibility.__class__", "may hold only"),
        ("open(1)", 'unknown variable "open"'),
        ("visibility / 0", "cannot evaluate"),
        ("min", "cannot evaluate|unknown variable"),
        ("visibility <", "cannot read"),
        ("-" * 900 + "1", "more than 200 terms"),
    ],
)
def test_a_bad_expression_is_a_clear_error(expression, message):
    with pytest.raises(InputError, match=message):
        controlled(expression)


def test_one_table_entry_colors_sources_and_points():
    amber = ColorIndex(table="field", index=1, intensity_level=0.5)
    lights = [Omni(primary=amber), Positional(diffuse_color=amber)]
    document = LightDocument(lights=lights, color_tables={"field": [(1, 1, 1), (1, 0.5, 0)]})
    assert Rig(document).toward((1, 0, 0)).tolist() == [[0.5, 0.25, 0]] * 2
    with pytest.raises(InputError, match="light 1: primary: index 1 is past the end"):
        Rig(document.replace(color_tables={"field": [(1, 1, 1)]}))
