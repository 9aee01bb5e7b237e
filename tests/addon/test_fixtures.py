import math

import bpy
import numpy as np
import pytest

from drm_lights.addon.exchange.files import import_scene
from drm_lights.core import fixtures
from support.airports import FIELD, write_airports
from support.fixtures import failures, lamps_of
from support.routes import add_curve
from support.scenes import colors, scene_lights


@pytest.mark.parametrize("unit", [1, 0.01])
@pytest.mark.parametrize("name", fixtures.FIXTURES)
def test_an_operator_adds_its_fixture_at_the_cursor(scene, name, unit):
    scene.unit_settings.scale_length = unit
    scene.cursor.location = np.array([10, 20, 3]) / unit
    assert getattr(bpy.ops.drm_lights, f"add_{name}")() == {"FINISHED"}
    added, expected = scene_lights(), fixtures.FIXTURES[name](location=(10, 20, 3))
    assert len(added) == len(expected)
    for light in expected:
        assert lamps_of(added, light.name) == pytest.approx(light.lamps()[0], abs=2e-3)
    assert failures(added, fixtures.FIXTURES[name].expectations(location=(10, 20, 3))) == []


def test_the_selected_empty_carries_the_fixture(scene):
    bpy.ops.drm_lights.add_papi(glide_slope=math.radians(4), side="right", name="Left of 09")
    (root,) = bpy.context.selected_objects
    root.rotation_euler.z, root.location.x = -math.pi / 2, 500
    values = {"glide_slope": 4, "side": "right", "heading": 90, "location": (500, 0, 0)}
    assert failures(scene_lights(), fixtures.papi.expectations(name="Left of 09", **values)) == []


def test_lamps_follow_the_selected_curve(scene):
    curve = add_curve("Road", [(0, 0, 0), (50, 0, 0)])
    curve.location, curve.scale = (0, 7, 1), (2, 2, 2)
    curve.select_set(True)
    bpy.ops.drm_lights.add_street_lamps(spacing=50, height=8, offset=3)
    expected = np.array([(x, 4, 9) for x in (0, 50, 100)])
    assert lamps_of(scene_lights(), "Street Lamps heads") == pytest.approx(expected, abs=1e-4)


def test_unreadable_notation_adds_nothing(scene):
    with pytest.raises(RuntimeError, match="Fl >>X"):
        bpy.ops.drm_lights.add_marine_light(notation="Fl X")
    assert not bpy.data.objects


def test_an_airports_pavement_takes_a_bake(scene, tmp_path):
    import_scene(bpy.context, write_airports(tmp_path, FIELD))
    bpy.ops.drm_lights.add_floodlight(location=(0, -40, 0))
    bpy.ops.drm_lights.bake()
    assert colors(scene.objects["Runway 36/18"])[:, 0].max() > 0.5
