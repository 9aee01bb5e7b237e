import subprocess
import sys

import bpy

from drm_lights import Omni, Spot, write_lights
from support.scenes import add_light


def test_each_file_is_judged_and_dark_lights_are_named(run, tmp_path):
    lights = [Spot(), Spot(name="Off", active_light_value=False), Spot(radius=0)]
    write_lights([*lights, Omni(primary={"color": (0, 0, 0)})], tmp_path / "good.json")
    (tmp_path / "bad.json").write_text(
        '{"format": "drm-lights", "lights": [{"class": "spot", "radius": -1}]}'
    )
    status, output, messages = run(
        "check", *(tmp_path / f"{name}.json" for name in ("bad", "absent", "good"))
    )
    assert (status, output) == (1, f"{tmp_path / 'good.json'}: valid, 4 lights\n")
    assert [line.split(".json: ")[1] for line in messages.splitlines()] == [
        "light 1: radius: must be a number from 0 to 1e+10 meters, not -1",
        "No such file or directory",
        'light 2 ("Off") has no effect: it is switched off',
        "light 3 has no effect: its radius is 0",
        "light 4 has no effect: it has no color",
    ]


def test_a_scene_is_checked_through_blender(run, scene, tmp_path):
    add_light(Spot(name="Flood")).drm_light.control = "dusk"
    bpy.ops.wm.save_as_mainfile(filepath=str(tmp_path / "a.blend"))
    status, _, messages = run("check", tmp_path / "a.blend")
    assert status == 1
    assert 'a.blend: light 1 ("Flood"): control: unknown variable "dusk"' in messages


def test_wrong_usage_has_status_2(run):
    assert [run(*arguments)[0] for arguments in ([], ["check"], ["bakes"], ["--help"])] == [
        2,
        2,
        2,
        0,
    ]


def test_checking_a_document_loads_neither_numba_nor_blender(tmp_path):
    write_lights(Spot(), tmp_path / "a.json")
    command = [sys.executable, "-X", "importtime", "-m", "drm_lights", "check", tmp_path / "a.json"]
    imported = subprocess.run(command, capture_output=True, text=True, check=True).stderr.split()
    assert "numpy" in imported
    assert not {"numba", "bpy"} & set(imported)
