"""Tiles on disk, and the command as a process of its own."""

import json
import os
import subprocess
import sys
import time
from contextlib import contextmanager

import bpy
import numpy as np
import psutil
import pytest

from drm_lights import Infinite, LightDocument, write_lights
from support.scenes import add_grid, colors

needs_pipes = pytest.mark.skipif(os.name == "nt", reason="holds a worker up with a named pipe")


def save_tile(path, **grid):
    """A level square, alone in its file."""
    bpy.ops.wm.read_homefile(use_empty=True, use_factory_startup=True)
    add_grid(**grid)
    return save(path)


def save(path):
    path.parent.mkdir(parents=True, exist_ok=True)
    bpy.context.preferences.filepaths.save_version = 0
    bpy.ops.wm.save_as_mainfile(filepath=str(path))
    return path


def save_sun(path, level=0.5, variables=None, **fields):
    """A sun straight overhead, which gives level ground exactly `level`."""
    sun = Infinite(name="Sun", diffuse_color=(level,) * 3, **fields)
    write_lights(LightDocument(lights=(sun,), variables=variables or {}), path)
    return path


def level_in(path):
    """The one value that all the meshes of a baked file hold."""
    bpy.ops.wm.open_mainfile(filepath=str(path))
    values = np.concatenate([colors(obj) for obj in bpy.data.objects if obj.type == "MESH"])
    assert np.ptp(values) < 1e-5
    return round(float(values[0, 0]), 4)


def files_in(folder):
    paths = (path for path in folder.rglob("*") if path.is_file() and path.suffix != ".jsonl")
    return sorted(path.relative_to(folder).as_posix() for path in paths)


def statuses(report):
    return [entry["status"] for entry in json.loads(report.read_text())["files"]]


@contextmanager
def started(*arguments, module="drm_lights"):
    """A running command. It and its children are ended afterward."""
    command = [sys.executable, "-m", module, *map(str, arguments)]
    with psutil.Popen(
        command, stdout=subprocess.PIPE, stderr=subprocess.PIPE, text=True
    ) as process:
        try:
            yield process
        finally:
            if process.poll() is None:
                for member in (*process.children(recursive=True), process):
                    member.kill()


def wait_for(condition, seconds=120):
    deadline = time.monotonic() + seconds
    while not (result := condition()):
        assert time.monotonic() < deadline, "gave up waiting"
        time.sleep(0.02)
    return result
