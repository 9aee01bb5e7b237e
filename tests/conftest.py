import os
from pathlib import Path

import pytest

SAMPLES = Path(__file__).resolve().parents[2] / "shared" / "samples"


@pytest.fixture(scope="session")
def samples():
    """The folder of public sample files, which is not part of the project."""
    if not SAMPLES.is_dir():
        (pytest.fail if os.environ.get("CI") else pytest.skip)(f"no public samples in {SAMPLES}")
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
