"""The package as pip installs it, away from the checkout."""

import json
import os
import shutil
import site
import subprocess
import sys
import venv
import zipfile

import pytest

from support.extension import PROJECT
from support.tools import require_tool

SUN = '{"format": "drm-lights", "version": 1, "lights": [{"class": "infinite", "intensity": 2}]}'
CLEAN = {name: value for name, value in os.environ.items() if name != "PYTHONPATH"}


def run(*command, cwd, **environment):
    return subprocess.run(command, cwd=cwd, env=CLEAN | environment, capture_output=True, text=True)


@pytest.fixture(scope="module")
def repository(tmp_path_factory):
    """The working tree as a fresh repository."""
    folder, git = tmp_path_factory.mktemp("source") / "project", require_tool("git")
    shutil.copytree(
        PROJECT,
        folder,
        ignore=shutil.ignore_patterns(".*", "build", "dist", "output", "*.egg-info", "__pycache__"),
    )
    for arguments in (
        "init",
        "add .",
        "-c user.name=test -c user.email=test@example.invalid commit -m test",
    ):
        assert run(git, *arguments.split(), cwd=folder).returncode == 0
    return folder


@pytest.fixture
def folder(tmp_path):
    (tmp_path / "sun.json").write_text(SUN)
    (tmp_path / "points.csv").write_text("x,y,z\n0,0,0\n")
    (tmp_path / "floor.obj").write_text("v 0 0 0\nv 1 0 0\nv 0 0 -1\nf 1 2 3\n")
    venv.create(tmp_path / "env", with_pip=True)
    return tmp_path


def program(folder, name):
    return folder / "env" / ("Scripts" if os.name == "nt" else "bin") / name


def test_from_a_git_url_it_probes_and_says_how_to_get_blender(repository, folder):
    installed = run(program(folder, "pip"), "install", f"git+{repository.as_uri()}", cwd=folder)
    assert installed.returncode == 0, installed.stderr
    command = program(folder, "drm-lights")
    probed = run(command, "probe", "sun.json", "points.csv", "--json", cwd=folder)
    assert json.loads(probed.stdout)["points"][0]["light"] == [2, 2, 2]
    baked = run(command, "bake", "floor.obj", "--lights", "sun.json", "-o", "out.blend", cwd=folder)
    assert baked.returncode == 1
    assert "[blender]" in baked.stderr and "Traceback" not in baked.stderr


def test_the_built_wheel_is_whole_and_bakes(repository, folder):
    built = run(sys.executable, "-m", "pip", "wheel", "--no-deps", repository, cwd=folder)
    assert built.returncode == 0, built.stderr
    (wheel,) = folder.glob("*.whl")
    sources = {
        f"drm_lights/{path.relative_to(repository).as_posix()}"
        for package in ("addon", "cli", "core")
        for path in (repository / package).rglob("*.*")
    }
    assert sources <= set(zipfile.ZipFile(wheel).namelist())

    assert run(program(folder, "pip"), "install", "--no-deps", wheel, cwd=folder).returncode == 0
    # Borrowing Blender saves a large download. On PYTHONPATH, an editable install stays unseen.
    borrowed = os.pathsep.join(site.getsitepackages())
    arguments = ("bake", "floor.obj", "--lights", "sun.json", "-o", "out.blend")
    baked = run(program(folder, "drm-lights"), *arguments, cwd=folder, PYTHONPATH=borrowed)
    assert baked.returncode == 0, baked.stderr
    assert "Baked 1 light onto 1 object" in baked.stdout
    assert (folder / "out.blend").exists()
