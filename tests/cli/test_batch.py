"""`drm-lights bake` into a folder, on real worker processes."""

import json
import os
import shutil
import signal
from pathlib import Path

import bpy
import numpy as np
import pytest

from drm_lights import Positional, write_lights
from drm_lights.addon.exchange.files import open_scene
from support.batches import (
    files_in,
    level_in,
    needs_pipes,
    save,
    save_sun,
    save_tile,
    started,
    statuses,
    wait_for,
)
from support.scenes import add_grid, colors, displayed, scene_lights

COMMAND = ["bake", "tiles", "-o", "out", "--lights", "sun.json", "--report", "report.json"]
REPORT = Path("report.json")


@pytest.fixture(autouse=True)
def three_tiles(scene, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    save_sun(tmp_path / "sun.json")
    for name in "abc":
        save_tile(tmp_path / f"tiles/{name}.blend")


def block(name):
    """Make a tile one that never finishes opening."""
    Path(name).unlink()
    os.mkfifo(name)


def being_read(name):
    """Returns once a worker has reached a blocked tile, and leaves it waiting for data."""
    return Path(name).open("wb")


def test_a_corrupt_file_fails_alone(run, tmp_path):
    Path("tiles/b.blend").write_bytes(Path("tiles/b.blend").read_bytes()[:2000])
    status, output, messages = run(*COMMAND, "--jobs", 2)
    assert status == 1
    assert files_in(tmp_path / "out") == ["a.blend", "c.blend"]
    assert [level_in(tmp_path / "out" / name) for name in ("a.blend", "c.blend")] == [0.5, 0.5]
    assert "2 baked, 1 failed" in output
    assert f"Failed: {Path('tiles/b.blend')}" in output
    assert "[3/3]" in messages
    assert f"error: {Path('tiles/b.blend')}: " in messages
    report = json.loads(REPORT.read_text())
    assert report["counts"] == {"baked": 2, "up_to_date": 0, "failed": 1, "unfinished": 0}
    assert report["files"][0]["bake"]["baked"] == ["Ground"]
    assert "b.blend" in report["files"][1]["error"]


def test_tiles_meet_without_a_seam_and_hold_no_copy_of_the_lights(run, tmp_path):
    write_lights(Positional(location=(1, 0, 3), linear_attenuation_factor=0.2), "sun.json")
    save_tile(tmp_path / "tiles/a.blend", size=8, cuts=8, location=(-4, 0, 0))
    save_tile(tmp_path / "tiles/b.blend", size=8, cuts=8, location=(4, 0, 0))
    assert run(*COMMAND, "--jobs", 1)[0] == 0
    edges = []
    for name in "ab":
        bpy.ops.wm.open_mainfile(filepath=str(tmp_path / f"out/{name}.blend"))
        points, _, values = displayed()
        edges.append(values[points[:, 0] == 0, 0])
        assert not scene_lights()
    distances = np.hypot(np.arange(-4, 5), np.hypot(1, 3))
    np.testing.assert_allclose(edges, [3 / distances / (1 + 0.2 * distances)] * 2, rtol=1e-5)


def test_variables_reach_the_shared_lights_whatever_a_tile_holds(run, tmp_path):
    save_sun(tmp_path / "sun.json", variables={"day": 0, "clear": 1}, control="day and clear")
    own = bpy.context.scene.drm_lights.variables.add()
    own.name, own.value = "clear", 0
    save(tmp_path / "tiles/c.blend")
    assert run(*COMMAND, "-j", 1, "--set", "day=1")[0] == 0
    assert [level_in(tmp_path / f"out/{name}.blend") for name in "ac"] == [0.5, 0.5]
    status, _, messages = run(*COMMAND, "-j", 1, "--set", "dya=1")
    assert status == 1
    assert 'did you mean "day"' in messages


def test_resume_bakes_only_what_is_missing_or_stale(run, tmp_path):
    def resume(*options):
        assert run(*COMMAND, "--resume", "-j", 1, *options)[0] == 0
        return "".join(status[0] for status in statuses(REPORT))

    assert run(*COMMAND, "-j", 1)[0] == 0
    with Path("out/.drm-lights-bakes.jsonl").open("a") as ledger:
        ledger.write('{"version": 1, "outp')  # as if it had been killed
    assert resume() == "uuu"
    Path("out/a.blend").unlink()
    save_tile(tmp_path / "tiles/c.blend", size=3)
    assert resume() == "bub"
    Path("out/b.blend").write_text("damaged")
    assert resume() == "ubu"
    save_sun(tmp_path / "sun.json", 0.25)
    assert resume() == "bbb"
    assert resume("--exposure", 2) == "bbb"
    assert resume("--exposure", 2) == "uuu"
    assert level_in(tmp_path / "out/b.blend") == 1
    assert resume("--exposure", 2, "--time", 1) == "bbb"


def test_in_place_replaces_the_inputs_and_their_earlier_lights(run, tmp_path):
    assert run("bake", "tiles/a.blend", "-o", "tiles/a.blend", "--in-place", *COMMAND[4:])[0] == 0
    for wanted in ("baked", "up_to_date"):
        assert run(*COMMAND, "-o", "tiles", "--in-place", "--resume", "-j", 1)[0] == 0
        assert statuses(REPORT) == [wanted] * 3
    assert level_in(tmp_path / "tiles/a.blend") == 0.5


def test_outputs_beside_their_inputs_are_not_taken_for_inputs(run, tmp_path):
    shutil.rmtree("tiles")
    Path("tiles").mkdir()
    bpy.ops.wm.ply_export(filepath=str(tmp_path / "tiles/a.ply"))
    for wanted in ("baked", "up_to_date"):
        assert run(*COMMAND, "-o", "tiles", "--format", "blend", "--resume")[0] == 0
        assert statuses(REPORT) == [wanted]
    assert files_in(tmp_path / "tiles") == ["a.blend", "a.ply"]


@pytest.mark.parametrize("suffix", ["glb", "usdc", "ply"])
def test_a_folder_is_written_in_a_chosen_format(run, tmp_path, suffix):
    assert run(*COMMAND, "--format", suffix.upper(), "-j", 1)[0] == 0
    for name in "abc":
        open_scene(tmp_path / f"out/{name}.{suffix}")
        (mesh,) = (obj for obj in bpy.context.scene.objects if obj.type == "MESH")
        np.testing.assert_allclose(colors(mesh, mesh.data.color_attributes[0].name), 0.5, atol=0.01)


def test_unlit_reaches_the_workers(run):
    assert run(*COMMAND, "--format", "gltf", "--unlit", "-j", 1)[0] == 0
    assert "KHR_materials_unlit" in json.loads(Path("out/a.gltf").read_text())["extensionsUsed"]
    Path("out/b.bin").unlink()
    assert run(*COMMAND, "--format", "gltf", "--unlit", "--resume")[0] == 0
    assert statuses(REPORT) == ["up_to_date", "baked", "up_to_date"]


def test_textures_and_libraries_resolve_from_the_output(run, tmp_path):
    image = bpy.data.images.new("Grass", 2, 2)
    image.save(filepath=str(tmp_path / "tiles/grass.png"))
    bpy.data.libraries.write(str(tmp_path / "props.blend"), {bpy.data.materials.new("Bark")})
    bpy.ops.wm.open_mainfile(filepath=str(tmp_path / "tiles/a.blend"))
    with bpy.data.libraries.load(str(tmp_path / "props.blend"), link=True) as (_, wanted):
        wanted.materials = ["Bark"]
    bpy.data.meshes["Ground"].materials.append(wanted.materials[0])
    bpy.data.images.load(str(tmp_path / "tiles/grass.png")).use_fake_user = True
    bpy.ops.file.make_paths_relative()
    save(tmp_path / "tiles/a.blend")
    assert run(*COMMAND, "-o", "far/away/out", "-j", 1)[0] == 0
    bpy.ops.wm.open_mainfile(filepath=str(tmp_path / "far/away/out/a.blend"))
    assert all(path.startswith("//") for path in bpy.utils.blend_paths())
    found = {Path(path).resolve() for path in bpy.utils.blend_paths(absolute=True)}
    assert found == {tmp_path / "props.blend", tmp_path / "tiles/grass.png"}
    assert not bpy.data.materials["Bark"].is_missing


def test_scripts_never_run(run, tmp_path):
    script = f"open({str(tmp_path / 'ran')!r}, 'w').close()"
    text = bpy.data.texts.new("start.py")
    text.write(script)
    text.use_module = True
    add_grid("Driven").driver_add("location", 0).driver.expression = f"{script} or 0"
    save(tmp_path / "tiles/c.blend")
    Path("pickle.py").write_text(script)
    Path("ran").unlink(missing_ok=True)
    assert run(*COMMAND, "-j", 1)[0] == 0
    assert run("bake", "tiles/c.blend", "-o", "c.blend", *COMMAND[4:])[0] == 0
    assert not Path("ran").exists()
    bpy.ops.wm.open_mainfile(filepath=str(tmp_path / "tiles/c.blend"), use_scripts=True)
    assert Path("ran").exists()
    bpy.ops.wm.open_mainfile(filepath=str(tmp_path / "tiles/a.blend"), use_scripts=False)


@needs_pipes
def test_a_worker_is_reused_and_a_crash_fails_one_file(tmp_path, monkeypatch):
    monkeypatch.setenv("DRM_LIGHTS_THREADS", "3")
    block("tiles/b.blend")
    with started(*COMMAND, "-j", 1) as batch:
        first = wait_for(batch.children)[0]
        with being_read("tiles/b.blend"):
            assert batch.children() == [first]
            assert Path("out/a.blend").exists()
            assert first.environ()["DRM_LIGHTS_THREADS"] == "3"
            first.kill()
            # It had baked another file, so this one gets a second try, on a new worker.
            second = wait_for(lambda: set(batch.children()) - {first}).pop()
        with being_read("tiles/b.blend"):
            second.send_signal(signal.SIGSEGV)
        _, messages = batch.communicate()
    assert batch.returncode == 1
    assert "error: tiles/b.blend: Blender crashed (Segmentation fault" in messages
    assert statuses(REPORT) == ["baked", "failed", "baked"]
    assert files_in(tmp_path / "out") == ["a.blend", "c.blend"]


@needs_pipes
def test_a_file_that_hangs_fails_on_a_timeout(run):
    block("tiles/a.blend")
    status, _, messages = run("bake", "tiles/a.blend", "-o", "a.blend", "--timeout", 1)
    assert status == 1
    assert "error: tiles/a.blend: not done after 1 s" in messages


@needs_pipes
@pytest.mark.parametrize("stop", ["SIGINT", "SIGTERM"])
def test_an_interrupted_batch_leaves_no_worker_and_resumes(run, tmp_path, stop):
    block("tiles/b.blend")
    with started(*COMMAND, "-j", 1) as batch:
        wait_for(lambda: any("a.blend" in file.read_text() for file in Path().glob("out/.drm*")))
        workers = batch.children()
        batch.send_signal(getattr(signal, stop))
        _, messages = batch.communicate()
    assert batch.returncode == 130
    assert "Traceback" not in messages
    assert [worker.is_running() for worker in workers] == [False]
    assert statuses(REPORT) == ["baked", "unfinished", "unfinished"]
    Path("tiles/b.blend").unlink()
    save_tile(tmp_path / "tiles/b.blend")
    assert run(*COMMAND, "--resume", "-j", 1)[0] == 0
    assert statuses(REPORT) == ["up_to_date", "baked", "baked"]
