import json
import subprocess
import sys

import pytest

from drm_lights import Flashing, Infinite, read_lights, write_lights
from drm_lights.addon.exchange.files import save_scene
from support.exchange import Gltf, assert_same_probe
from support.lights import random_lights
from support.scenes import add_grid, add_light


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
    assert status == 0
    assert f"{baked}: COLOR_0 holds the bake, in linear color" in messages.splitlines()
    assert run("convert", baked, "-o", unlit, "--unlit")[0] == 0
    written = Gltf(unlit)
    assert written.values(written.primitives[0], "COLOR_0") == pytest.approx(0.2)
    assert "KHR_materials_unlit" in json.dumps(written.json["materials"])


def test_what_a_bake_loses_is_told_of_the_output(scene, run, tmp_path):
    add_grid()
    add_light(Infinite(behaviors=[Flashing()]))
    save_scene(source := tmp_path / "ground.blend")
    output, report = tmp_path / "baked.x3d", tmp_path / "report.json"
    messages = run("bake", source, "-o", output, "--report", report)[2]
    assert f"warning: {output}: Other programs lose flashing" in messages
    assert any("flashing" in note for note in json.loads(report.read_text())["files"][0]["notes"])


def test_the_output_may_not_replace_a_file_that_the_input_uses(scene, run, tmp_path):
    add_grid()
    save_scene(tmp_path / "tile.gltf")
    source = (tmp_path / "tile.gltf").rename(tmp_path / "original.gltf")
    status, _, messages = run("convert", source, "-o", tmp_path / "tile.gltf")
    assert (status, "tile.bin, which the output would replace" in messages) == (1, True)


def test_the_output_may_not_replace_an_inlined_file(run, tmp_path):
    (part := tmp_path / "part.wrl").write_text(text := "#VRML V2.0 utf8\nPointLight {}")
    (tmp_path / "town.wrl").write_text('#VRML V2.0 utf8\nInline { url "PART.WRL" }')
    status, _, messages = run("convert", tmp_path / "town.wrl", "-o", part)
    assert (status, "would replace" in messages, part.read_text()) == (1, True, text)


@pytest.mark.parametrize("option", [["--unlit"], ["--airport", "OMDB"]])
def test_an_option_for_another_format_is_wrong_usage(run, tmp_path, option):
    write_lights(Infinite(), tmp_path / "sun.json")
    status, _, messages = run("convert", tmp_path / "sun.json", "-o", tmp_path / "a.x3d", *option)
    assert (status, f"{option[0]} is for" in messages) == (2, True)
