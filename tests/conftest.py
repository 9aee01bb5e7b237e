import os
from pathlib import Path

import pytest

from support.extension import Blender, build_zip
from support.tools import missing, require_tool

SAMPLES = Path(__file__).resolve().parents[2] / "shared" / "samples"


@pytest.fixture(scope="session")
def samples():
    """The folder of public sample files, which is not part of the project."""
    if not SAMPLES.is_dir():
        missing(f"no public samples in {SAMPLES}")
    return SAMPLES


@pytest.fixture
def scene():
    """An empty scene in real Blender, with the add-on registered."""
    import bpy

    import drm_lights

    if not hasattr(bpy.types.Object, "drm_light"):
        drm_lights.register()
    bpy.ops.wm.read_homefile(use_empty=True, use_factory_startup=True)
    return bpy.context.scene


@pytest.fixture
def run(capfd):
    """Run a `drm-lights` command in this process. Returns its status, output and messages."""
    from drm_lights.cli import main

    def run_command(*arguments):
        capfd.readouterr()
        status = main([str(argument) for argument in arguments])
        return status, *capfd.readouterr()

    return run_command


@pytest.fixture(scope="session")
def blender(tmp_path_factory):
    """The Blender program named by DRM_LIGHTS_BLENDER, or on the path, with the zip installed."""
    program = require_tool(os.environ.get("DRM_LIGHTS_BLENDER", "blender"))
    real = Blender(program, tmp_path_factory.mktemp("blender"))
    version = "import sys; print('Python %d.%d' % sys.version_info[:2])"
    python = (
        real.run("--background", "--python-expr", version).stdout.split("Python ")[1].split()[0]
    )
    archive = build_zip(real.home, python)
    real.run("--command", "extension", "install-file", "--repo=user_default", "--enable", archive)
    assert (real.home / "extensions/user_default/drm_lights/__init__.py").exists()
    return real
