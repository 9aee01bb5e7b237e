"""A full disk, a killed process and two bakes at once never cost a file."""

import os
import signal
import subprocess
import sys
from contextlib import contextmanager

import bpy
import pytest

from drm_lights.cli import main
from support.batches import files_in, level_in, save_sun, save_tile, started

pytestmark = pytest.mark.skipif(os.name == "nt", reason="needs Unix limits and signals")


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


@pytest.mark.parametrize("suffix", ["blend", "glb", "ply", "x3d", "flt", "csv"])
def test_a_full_disk_fails_by_name_and_keeps_the_earlier_output(scene, tmp_path, capsys, suffix):
    tile, output = save_tile(tmp_path / "tile.blend", cuts=30), tmp_path / "out" / f"a.{suffix}"
    bpy.ops.wm.save_as_mainfile(filepath=str(tile), compress=True)  # as Blender 5 does unasked
    command = list(
        map(str, ["bake", tile, "--lights", save_sun(tmp_path / "sun.json"), "-o", output])
    )
    assert main(command) == 0
    earlier, files = output.read_bytes(), files_in(output.parent)
    capsys.readouterr()
    with full_disk():
        status = main(command)
    assert status == 1 and f"error: {output}: " in capsys.readouterr().err
    assert (output.read_bytes(), files_in(output.parent)) == (earlier, files)


def test_a_process_that_is_killed_while_it_writes_keeps_the_earlier_output(tmp_path):
    (path := tmp_path / "night.json").write_text("earlier")
    script = f"""
import os, sys
from drm_lights.core.files import replacing
with replacing(sys.argv[1]) as temporary:
    temporary.write_text("half")
    os.kill(os.getpid(), {signal.SIGKILL:d})"""
    assert subprocess.run([sys.executable, "-c", script, path]).returncode == -signal.SIGKILL
    assert path.read_text() == "earlier"


def test_two_bakes_to_one_output_leave_one_of_them_whole(scene, tmp_path):
    tile, output = save_tile(tmp_path / "滑走路 é.blend"), tmp_path / "ночь" / "滑走路 é.blend"
    dim, bright = (save_sun(tmp_path / f"{level}.json", level) for level in (0.25, 0.75))
    command = ("bake", tile, "-o", output, "--lights")
    with started(*command, dim) as first, started(*command, bright) as second:
        for process in (first, second):
            _, messages = process.communicate()
            assert process.returncode == 0, messages
    assert level_in(output) in (0.25, 0.75) and files_in(output.parent) == [output.name]
