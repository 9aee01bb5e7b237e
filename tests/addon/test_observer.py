import json
import math

import bpy
import pytest

import drm_lights as drm
from drm_lights.core.observing import Expectation, GlidePath, write_expectations
from support.routes import add_curve
from support.scenes import add_box, add_light, add_object
from support.signals import papi


@pytest.fixture
def settings(scene):
    for light in papi():
        add_light(light)
    return scene.drm_observer


def observed():
    bpy.ops.drm_lights.observe()
    return [(row.state, row.place) for row in bpy.context.window_manager.drm_observed.stretches]


def test_the_camera_is_the_default_eye(scene, settings):
    with pytest.raises(RuntimeError, match="give the scene a camera"):
        observed()
    scene.camera = add_object("Camera", bpy.data.cameras.new("Camera"), location=(0, -1000, 52.4))
    assert [state for state, _ in observed()] == ["red", "red", "white", "white"]
    assert bpy.context.window_manager.drm_observed.summary == "4 lamps: 2 white, 2 red"


def test_settings_from_a_newer_version_are_refused_and_keep_their_number(settings):
    settings.version = 2
    with pytest.raises(RuntimeError, match="saved by a newer DRM Lights"):
        observed()
    assert settings.version == 2


def test_a_sweep_around_a_center_with_and_without_terrain(settings):
    settings.path_class, settings.only = "elevations", "PAPI 4"
    settings.center = add_object("Aim", location=(0, 0, 0))
    settings.elevations.end = math.radians(8)
    add_box("Hill", size=(200, 10, 2 * 95 * math.tan(math.radians(1))), location=(0, -100, 0))
    assert observed() == [("hidden", "0° to 1°"), ("red", "1° to 2.5°"), ("white", "2.5° to 8°")]
    settings.use_terrain = False
    assert observed() == [("red", "0° to 2.5°"), ("white", "2.5° to 8°")]


def test_a_curve_is_followed_in_meters_at_the_current_frame(scene):
    scene.unit_settings.scale_length = 0.5
    add_light(drm.Omni(light_extinguishing_range=30, behaviors=[drm.Strobing(period=2)]))
    scene.drm_observer.path_class = "polyline"
    scene.drm_observer.curve = add_curve("Route", [(0, 0, 0), (100, 0, 0)], location=(20, 0, 0))
    assert observed() == [("white", "0 m to 20 m"), ("dark", "20 m to 50 m")]
    scene.frame_set(30)
    assert observed() == [("off", "0 m to 50 m")]


def test_expectations_and_the_saved_report(settings, tmp_path):
    expected = [Expectation(path=GlidePath(slope=slope), each="red") for slope in (2, 3)]
    write_expectations(expected, tmp_path / "expected.json")
    settings.path_class, settings.expectations = "glide_path", str(tmp_path / "expected.json")
    bpy.ops.drm_lights.check_expectations()
    results = bpy.context.window_manager.drm_observed
    assert (results.score, results.active_verdict) == ("1 of 2 expectations passed", 1)

    bpy.ops.drm_lights.save_observation(filepath=str(tmp_path / "report.json"))
    report = json.loads((tmp_path / "report.json").read_text())
    assert (len(report["lamps"]), report["passed"]) == (4, False)
    with pytest.raises(RuntimeError, match="this is the expectation file"):
        bpy.ops.drm_lights.save_observation(filepath=settings.expectations)

    bpy.ops.wm.read_homefile(use_empty=True, use_factory_startup=True)
    assert not bpy.context.window_manager.drm_observed.verdicts
