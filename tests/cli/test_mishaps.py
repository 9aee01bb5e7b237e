"""A full disk, a killed process, a read-only machine and two bakes at once never cost a file."""

import os
import signal
import subprocess
import sys
from contextlib import contextmanager
from pathlib import Path

import bpy
import pytest

from drm_lights.cli import main
from support.batches import files_in, level_in, save_sun, save_tile, started, wait_for
from support.tools import require_tool

pytestmark = pytest.mark.skipif(os.name == "nt", reason="needs Unix limits and signals")

TILE, OUT = Path("плитки/滑走路 é.blend"), Path("ночь")
PAUSE_IN_A_WRITE = """
import os, sys, time

def pause(event, arguments):
    if event == "open" and "/.partial-" in (path := str(arguments[0])) and path.endswith({!r}):
        os.mkdir("paused")
        time.sleep(100)

sys.addaudithook(pause)
"""


@pytest.fixture(autouse=True)
def tile(scene, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    save_sun(tmp_path / "sun.json")
    save_tile(tmp_path / TILE, cuts=30)


def bake(mode, suffix="blend", lights="sun.json"):
    """The arguments of a single bake or of a batch, and the file that either writes."""
    output = OUT / f"{TILE.stem}.{suffix}"
    places = {"single": [TILE, "-o", output], "batch": [TILE.parent, "-o", OUT, "--format", suffix]}
    return ["bake", *places[mode], "--lights", lights], output


@contextmanager
def full_disk():
    """No file can grow past 2,000 bytes."""
    import resource

    before = resource.getrlimit(resource.RLIMIT_FSIZE)
    resource.setrlimit(resource.RLIMIT_FSIZE, (2000, before[1]))
    try:
        yield
    finally:
        resource.setrlimit(resource.RLIMIT_FSIZE, before)


@contextmanager
def paused_in_a_write(command, output):
    """A running command that is about to replace an earlier output."""
    output.parent.mkdir()
    output.write_text("earlier")
    Path("sitecustomize.py").write_text(PAUSE_IN_A_WRITE.format(output.suffix))
    with pytest.MonkeyPatch.context() as patch:
        patch.setenv("PYTHONPATH", str(Path.cwd()), prepend=os.pathsep)
        with started(*command) as process:
            wait_for(Path("paused").exists)
            yield process


@pytest.mark.parametrize(
    ("mode", "suffix"),
    [("batch", "blend"), *(("single", s) for s in ("blend", "glb", "ply", "x3d", "flt", "csv"))],
)
def test_a_full_disk_fails_by_name_and_keeps_the_earlier_output(capsys, mode, suffix):
    bpy.ops.wm.save_as_mainfile(filepath=str(TILE.resolve()), compress=True)  # as Blender 5 does
    command, output = bake(mode, suffix)
    assert main(list(map(str, command))) == 0
    earlier, files = output.read_bytes(), files_in(OUT)
    capsys.readouterr()
    with full_disk():
        status = main(list(map(str, command)))
    assert status == 1 and f"error: {output}: " in capsys.readouterr().err
    assert (output.read_bytes(), files_in(OUT)) == (earlier, files)


@pytest.mark.skipif(sys.platform != "linux", reason="needs /dev/full")
def test_a_full_disk_under_standard_output_is_named():
    with Path("/dev/full").open("w") as full:
        command = [sys.executable, "-m", "drm_lights", "check", "sun.json"]
        done = subprocess.run(command, stdout=full, stderr=subprocess.PIPE, text=True)
    assert (done.returncode, done.stderr) == (1, "error: [Errno 28] No space left on device\n")


@pytest.mark.parametrize(
    ("mode", "suffix", "stop"),
    [
        ("single", "blend", signal.SIGTERM),
        ("single", "glb", signal.SIGINT),  # inside an operator, which rewords any exception
        ("batch", "blend", signal.SIGINT),
        ("batch", "glb", signal.SIGTERM),
        ("fixture", "json", signal.SIGTERM),
    ],
)
def test_a_command_that_is_stopped_in_a_write_leaves_no_trace(mode, suffix, stop):
    output = OUT / "papi.json"
    command = ["fixture", "papi", "-o", output]
    if mode != "fixture":
        command, output = bake(mode, suffix)
    with paused_in_a_write(command, output) as process:
        for member in (process, *process.children()):  # as a terminal or a farm does
            member.send_signal(stop)
        _, messages = process.communicate()
    assert process.returncode == 130 and "error:" not in messages
    assert (list(OUT.iterdir()), output.read_text()) == ([output], "earlier")


@pytest.mark.parametrize("suffix", ["blend", "glb"])
def test_a_worker_that_is_killed_in_a_write_leaves_no_trace(suffix):
    command, output = bake("batch", suffix)
    with paused_in_a_write(command, output) as process:
        process.children()[0].kill()
        assert "Blender crashed (Killed" in process.communicate()[1]
    assert (list(OUT.iterdir()), output.read_text()) == ([output], "earlier")


@pytest.mark.parametrize("mode", ["single", "batch"])
def test_what_a_killed_bake_leaves_is_not_taken_for_a_scene(run, mode):
    command, output = bake(mode)
    with paused_in_a_write(command, output) as process:
        for member in (process, *process.children()):
            member.kill()
    assert output.read_text() == "earlier" and len(files_in(OUT)) == 2
    output.unlink()
    status, _, messages = run("bake", OUT, f"{OUT}/**/*.blend", "-o", "again")
    assert status == 1 and "no scenes found" in messages


@pytest.mark.parametrize("mode", ["single", "batch"])
def test_two_bakes_to_one_output_leave_one_of_them_whole(mode):
    dim, bright = (save_sun(Path(f"{level}.json"), level) for level in (0.25, 0.75))
    (one, output), (other, _) = bake(mode, lights=dim), bake(mode, lights=bright)
    with started(*one) as first, started(*other) as second:
        for process in (first, second):
            _, messages = process.communicate()
            assert process.returncode == 0, messages
    assert level_in(output.resolve()) in (0.25, 0.75) and files_in(OUT) == [output.name]


def test_bakes_need_no_writable_install_or_cache(tmp_path):
    """Both compile their kernels, so they run side by side and do not optimize."""
    read_only = [require_tool("bwrap"), "--ro-bind", "/", "/", "--dev", "/dev"]
    read_only += ["--bind", tmp_path, tmp_path, "--setenv", "TMPDIR", tmp_path]
    read_only += ["--setenv", "NUMBA_OPT", "0"]
    command = [*read_only, sys.executable, "-m", "drm_lights", "bake", TILE, "--lights", "sun.json"]
    bakes = [subprocess.Popen([*command, "-o", output]) for output in ("one.blend", OUT)]
    assert [process.wait() for process in bakes] == [0, 0]
    assert level_in(tmp_path / "one.blend") == level_in(tmp_path / OUT / TILE.name) == 0.5
