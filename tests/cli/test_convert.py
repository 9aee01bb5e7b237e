import json
import subprocess
import sys

import pytest

from drm_lights import Infinite, read_lights, write_lights
from drm_lights.addon.exchange.files import save_scene
from support.exchange import Gltf, assert_same_probe
from support.lights import random_lights
from support.scenes import add_grid


def test_lights_survive_a_chain_of_every_format(scene, run, tmp_path):
    write_lights(lights := random_lights(seed=8, each=1), source := tmp_path / "start.json")
    for suffix in (".glb", ".x3dv", ".usdz", ".flt", ".ply", ".blend", ".csv", ".wrl.gz", ".json"):
        output = tmp_path / f"next{suffix}"
        assert run("convert", source, "-o", output)[0] == 0
        source = output
    assert_same_probe(lights, read_lights(source))


def test_core_formats_need_no_blender(tmp_path):
    write_lights(random_lights(seed=8, each=1), tmp_path / "a.json")
    script = """import sys; sys.modules["bpy"] = None
from drm_lights.cli import main
steps = "convert a.json -o a.x3d; convert a.x3d -o a.flt; convert a.flt -o a.ply; check a.x3d a.flt"
print([main(step.split()) for step in [*steps.split(";"), "convert a.json -o a.glb"]])"""
    done = subprocess.run(
        [sys.executable, "-c", script], cwd=tmp_path, capture_output=True, text=True
    )
    assert done.stdout.splitlines()[-1] == "[0, 0, 0, 0, 1]"
    assert "this needs Blender" in done.stderr


def test_a_bake_goes_straight_to_gltf_and_can_be_made_unlit(scene, run, tmp_path):
    add_grid()
    save_scene(tmp_path / "ground.blend")
    write_lights(Infinite(intensity=0.2), tmp_path / "sun.json")
    baked, unlit = tmp_path / "baked.glb", tmp_path / "unlit.glb"
    status, _, messages = run(
        "bake", tmp_path / "ground.blend", "--lights", tmp_path / "sun.json", "-o", baked
    )
    assert (status, "linear" in messages) == (0, True)
    assert run("convert", baked, "-o", unlit, "--unlit")[0] == 0
    written = Gltf(unlit)
    assert written.values(written.primitives[0], "COLOR_0") == pytest.approx(0.2)
    assert "KHR_materials_unlit" in json.dumps(written.json["materials"])


@pytest.mark.parametrize("option", [["--unlit"], ["--airport", "OMDB"]])
def test_an_option_for_another_format_is_wrong_usage(run, tmp_path, option):
    write_lights(Infinite(), tmp_path / "sun.json")
    status, _, messages = run("convert", tmp_path / "sun.json", "-o", tmp_path / "a.x3d", *option)
    assert (status, f"{option[0]} is for" in messages) == (2, True)
