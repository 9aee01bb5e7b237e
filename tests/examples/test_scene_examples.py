import bpy
import pytest

from drm_lights.addon.exchange.files import open_scene
from drm_lights.addon.scene.units import seconds
from support.fixtures import seen
from support.pictures import read_picture
from support.scenes import colors, scene_lights
from support.tasks import run_task

TASKS = {"airfield": ["example"], "harbor": ["python", "examples/harbor.py"]}


@pytest.mark.parametrize(
    ("name", "lit", "signals", "expected"),
    [
        ("airfield", "Apron", "PAPI*", ["red", "red", "white", "white"]),
        ("harbor", "Water", "Coaster*", ["green", "red", "white", "white"]),
    ],
)
def test_an_example_writes_a_baked_scene_and_its_picture(
    scene, tmp_path, name, lit, signals, expected
):
    assert run_task(*TASKS[name], tmp_path / "output") == 0
    red, green, _ = read_picture(tmp_path / "output" / f"{name}.png")[..., :3].T
    assert ((red > 0.8) & (green < 0.4)).any()
    assert ((green > 0.8) & (red < 0.4)).any()

    open_scene(tmp_path / "output" / f"{name}.blend")
    scene = bpy.context.scene
    assert colors(scene.objects[lit]).max() > 0.5
    shown = seen(scene_lights(), scene.camera.location, only=signals, time=seconds(scene))
    assert sorted(shown.values()) == expected
