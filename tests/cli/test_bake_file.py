"""`drm-lights bake` on one file."""

import json
import os
import subprocess
import sys

import bpy
import pytest

from drm_lights import Flashing
from support.batches import level_in, save, save_sun, save_tile, started, statuses
from support.scenes import add_grid, colors, scene_lights

EXPORTERS = {
    "glb": "export_scene.gltf",
    "usda": "wm.usd_export",
    "fbx": "export_scene.fbx",
    "obj": "wm.obj_export",
    "ply": "wm.ply_export",
}


@pytest.fixture(autouse=True)
def tile_and_sun(scene, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    save_sun(tmp_path / "sun.json")
    save_tile(tmp_path / "tile.blend")


@pytest.fixture
def bake(run, tmp_path):
    """Bake with the sun, and give the level that the output holds."""

    def bake_file(source="tile.blend", *options, output="out.blend"):
        status, _, messages = run("bake", source, "-o", output, "--lights", "sun.json", *options)
        assert status == 0, messages
        return level_in(tmp_path / output)

    return bake_file


def export(path, operator, **options):
    group, name = operator.split(".")
    getattr(getattr(bpy.ops, group), name)(filepath=str(path), **options)


def save_scene_that_links(path, library):
    bpy.ops.wm.read_homefile(use_empty=True, use_factory_startup=True)
    with bpy.data.libraries.load(str(library), link=True) as (_, wanted):
        wanted.meshes = ["Ground"]
    add_grid("Local")["uses"] = wanted.meshes[0]
    save(path)


def test_one_file_holds_its_lights_and_starts_no_process(run, tmp_path, monkeypatch):
    monkeypatch.setattr(sys, "executable", str(tmp_path / "no-python"))
    before = (tmp_path / "tile.blend").read_bytes()
    status, output, _ = run(*["bake", "tile.blend", "-o", "out.blend", "--lights", "sun.json"])
    assert status == 0
    assert "Baked 1 light onto 1 object (4 values)" in output
    assert level_in(tmp_path / "out.blend") == 0.5
    assert [light.name for light in scene_lights()] == ["Sun"]
    assert (tmp_path / "tile.blend").read_bytes() == before
    assert {path.name for path in tmp_path.iterdir()} == {"tile.blend", "sun.json", "out.blend"}


@pytest.mark.parametrize("suffix", EXPORTERS)
def test_every_input_format(bake, tmp_path, suffix):
    export(tmp_path / f"tile.{suffix}", EXPORTERS[suffix])
    assert bake(f"tile.{suffix}") == 0.5


@pytest.mark.parametrize("suffix", ["blend", *EXPORTERS])
def test_a_corrupt_input_fails_by_name(run, tmp_path, suffix):
    (tmp_path / f"bad.{suffix}").write_text("This is not a scene")
    arguments = f"bad.{suffix} -o out.blend --lights sun.json --report report.json"
    status, _, messages = run("bake", *arguments.split())
    assert status == 1
    assert f"error: bad.{suffix}: " in messages
    assert statuses(tmp_path / "report.json") == ["failed"]
    assert not (tmp_path / "out.blend").exists()


def test_baking_an_output_again_replaces_its_lights_and_their_variables(bake, tmp_path):
    save_sun(tmp_path / "sun.json", variables={"day": 0}, control="day")
    assert bake() == 0
    save_sun(tmp_path / "sun.json", 0.25, variables={"day": 1}, control="day")
    assert bake("out.blend", "--in-place") == 0.25
    assert len(scene_lights()) == 1
    assert bake("out.blend", "--in-place", "--set", "day=false") == 0


@pytest.mark.parametrize(
    ("option", "level"),
    [
        ("--time 0.005", 0.5),
        ("--time 0.015", 0),  # within the same frame
        ("--time 2.005", 0.5),
        ("--time -0.5", 0),
        ("--frame 2", 0),
        ("--frame 51", 0.5),
    ],
)
def test_a_time_or_a_frame_is_chosen(bake, tmp_path, option, level):
    bpy.context.scene.render.fps = 25
    save(tmp_path / "tile.blend")
    save_sun(tmp_path / "sun.json", behaviors=(Flashing(period=2, duration=0.01),))
    assert bake("tile.blend", *option.split()) == level


@pytest.mark.parametrize("time", [0.1, 0.3, 0.7, 10.1, 100.3])
@pytest.mark.parametrize("stretch", [100, 200])
def test_a_flash_is_on_from_its_very_start(bake, tmp_path, time, stretch):
    bpy.context.scene.render.frame_map_new = stretch
    save(tmp_path / "tile.blend")
    save_sun(tmp_path / "sun.json", behaviors=(Flashing(delay=time, period=500, duration=0.01),))
    assert bake("tile.blend", "--time", time) == 0.5


def test_a_time_beyond_the_last_frame_is_refused(run):
    status, _, messages = run("bake", "tile.blend", "-o", "out.blend", "--time", "1e6")
    assert status == 1
    assert "beyond Blender's last frame" in messages


@pytest.mark.parametrize(
    ("suffix", "operator", "options", "part"),
    [
        ("gltf", "export_scene.gltf", {"export_format": "GLTF_SEPARATE"}, "tile.bin"),
        ("obj", "wm.obj_export", {}, "tile.mtl"),
        ("usda", None, {}, "part.usda"),
        ("blend", None, {}, "part.blend"),
    ],
)
def test_resume_sees_a_change_in_a_file_that_the_input_draws_on(
    bake, tmp_path, suffix, operator, options, part
):
    source = tmp_path / f"tile.{suffix}"
    if operator:
        export(source, operator, **options)
    elif suffix == "usda":
        export(tmp_path / part, "wm.usd_export")
        source.write_text('#usda 1.0\n(\n upAxis = "Z"\n subLayers = [@./part.usda@]\n)\n')
    else:
        save_scene_that_links(source, save(tmp_path / part))

    def resume():
        bake(source, "--resume", "--report", "report.json")
        return statuses(tmp_path / "report.json")[0]

    assert [resume(), resume()] == ["baked", "up_to_date"]
    (tmp_path / part).write_bytes((tmp_path / part).read_bytes())
    assert resume() == "baked"


def test_a_library_of_the_input_is_not_replaced(run, tmp_path):
    before = (tmp_path / "tile.blend").read_bytes()
    save_scene_that_links(tmp_path / "town.blend", tmp_path / "tile.blend")
    status, _, messages = run("bake", "town.blend", "-o", "tile.blend", "--lights", "sun.json")
    assert status == 1
    assert "error: town.blend: it uses tile.blend" in messages
    assert (tmp_path / "tile.blend").read_bytes() == before


def test_the_command_exits_with_only_its_result_on_standard_output():
    with started("bake", "tile.blend", "-o", "out.blend", "--lights", "sun.json") as process:
        output, _ = process.communicate(timeout=200)
    assert process.returncode == 0
    assert [line.split()[0] for line in output.splitlines()] == ["Baked", "Wrote"]


def test_a_report_that_cannot_be_written_stops_the_bake_at_once(run, tmp_path):
    arguments = "tile.blend -o out.blend --lights sun.json --report tile.blend/report.json"
    status, _, messages = run("bake", *arguments.split())
    assert status == 1
    assert "error: tile.blend/report.json: " in messages
    assert not (tmp_path / "out.blend").exists()


@pytest.mark.parametrize("output", ["out.blend", "folder"])
def test_without_bpy_the_message_says_how_to_get_it(tmp_path, monkeypatch, output):
    (tmp_path / "site").mkdir()
    (tmp_path / "site/sitecustomize.py").write_text("import sys; sys.modules['bpy'] = None")
    paths = filter(None, [str(tmp_path / "site"), os.environ.get("PYTHONPATH")])
    monkeypatch.setenv("PYTHONPATH", os.pathsep.join(paths))
    arguments = f"-m drm_lights bake tile.blend -o {output} --report report.json"
    done = subprocess.run([sys.executable, *arguments.split()], capture_output=True, text=True)
    assert done.returncode == 1
    assert done.stderr.count("error: this needs Blender") == 1
    assert "Traceback" not in done.stderr
    assert json.loads((tmp_path / "report.json").read_text())["counts"]["unfinished"] == 1


@pytest.mark.parametrize("suffix", ["glb", "x3d"])
def test_baking_an_output_again_does_not_double_the_added_lights(bake, run, suffix):
    once = bake()
    assert run("bake", "tile.blend", "-o", f"lit.{suffix}", "--lights", "sun.json")[0] == 0
    assert bake(f"lit.{suffix}") == once
    assert len(scene_lights()) == 1


def test_a_public_scene_is_lit_by_its_own_lights(run, samples, tmp_path):
    status, output, _ = run("bake", samples / "gltf/castle/test_lights.glb", "-o", "out.blend")
    assert (status, "Baked 3 lights onto 145 objects" in output) == (0, True)
    bpy.ops.wm.open_mainfile(filepath=str(tmp_path / "out.blend"))
    assert all(colors(obj).any() for obj in bpy.data.objects if obj.type == "MESH")
