"""The manual's commands and code run as printed, and its links and generated pages hold."""

import doctest
import json
import re
import runpy
import shlex
import shutil
import socket
import tomllib
from contextlib import ExitStack
from importlib import import_module
from pathlib import Path

import bpy
import pytest

import drm_lights
from drm_lights.cli import main
from support.batches import started
from support.extension import PROJECT
from support.scenes import add_box, add_grid, add_object
from support.tasks import run_task

PAGES = [PROJECT / "README.md", *sorted((PROJECT / "docs").glob("*.md"))]
SCENES = ["town.blend", "airfield.blend", "harbor.blend", "tiles/a.blend", "tiles/north/b.blend"]
SCENES += ["harbor.glb", "harbor.x3d", "harbor.wrl", "airfield.flt", "yard.blend"]
SCENES += ["output/airfield.blend"]
# What the manual calls its JSON examples, by their format.
JSON_FILES = {"drm-lights": "lights.json", "drm-expectations": "expected.json"}


def blocks(page):
    return re.findall(r"^```(\w+)\n(.*?)^```", page.read_text("utf-8"), re.DOTALL | re.MULTILINE)


def commands_in_prose(page):
    """Those that are whole, unlike `drm-lights bake` or `drm-lights fixture KIND --help`."""
    pattern = r"`(drm-lights [^`]*\.(?:json|blend)\b[^`]*|(?:python|pip) [^`]+)`"
    return re.findall(pattern, page.read_text("utf-8"))


def save_json(text):
    Path(JSON_FILES[json.loads(text)["format"]]).write_text(text)


@pytest.fixture(scope="module")
def readers_files(tmp_path_factory, samples):
    """The files that the manual assumes its reader has."""
    folder = tmp_path_factory.mktemp("manual")
    with pytest.MonkeyPatch.context() as patch:
        patch.chdir(folder)
        save_json(dict(blocks(PROJECT / "docs" / "document.md"))["json"])
        Path("points.csv").write_text("x,y,z\n12,0,0\n0,0,0\n")
        shutil.copy(samples / "apt" / "OMDB.dat", "apt.dat")
        for name in ("lighthouse", "highway"):
            lights = runpy.run_path(str(PROJECT / "examples" / f"{name}.py"))[name]
            drm_lights.write_lights(lights, f"{name}.json")
        assert main(["fixture", "papi", "-o", "papi.json"]) == 0

        drm_lights.register()
        bpy.ops.wm.read_homefile(use_empty=True, use_factory_startup=True)
        bpy.ops.drm_lights.import_lights(filepath="lights.json")
        add_grid(size=60, cuts=30), add_box(location=(10, 0, 1))
        scene = bpy.context.scene
        scene.camera = add_object("Camera", bpy.data.cameras.new("Camera"), location=(0, 0, 80))
        scene.render.resolution_percentage = 10
        bpy.ops.drm_lights.bake()
        bpy.ops.wm.save_as_mainfile(filepath=str(folder / "scene.blend"))
        for name in SCENES:
            assert main(["convert", "scene.blend", "-o", name]) == 0
    return folder


def check_python(script, *arguments):
    """The examples and the build run whole in their own tests, so here a task only starts."""
    assert (PROJECT / script).is_file()
    if script == "tools/run.py":
        task, *rest = arguments
        if task == "python":
            check_python(*rest)
        elif task != "example":
            assert run_task(task, *rest, "--help") == 0


def check_pip(verb, target):
    """tests/packaging installs the project; a wrong extra would only get a warning there."""
    extras = re.fullmatch(r"\.(?:\[(.+)\])?", target)[1]
    project = tomllib.loads((PROJECT / "pyproject.toml").read_text("utf-8"))["project"]
    assert verb == "install"
    assert not extras or set(extras.split(",")) <= project["optional-dependencies"].keys()


def free_port():
    with socket.create_server(("127.0.0.1", 0)) as server:
        return server.getsockname()[1]


def run_commands(text, run):
    """A line after a `$ ` command is one that it prints. Dask runs until the block ends."""
    shown, port = text.startswith("$ "), free_port()
    text = text.replace(":8786", f":{port}")
    with ExitStack() as background:
        for entry in re.split(r"^\$ " if shown else r"(?<!\\)\n", text, flags=re.MULTILINE):
            command, *printed = entry.replace("\\\n", "").splitlines() or [""]
            program, *words = shlex.split(command.partition(" # ")[0]) or [""]
            if program == "drm-lights":
                small = ["--size", "64", "36"] if words[0] == "render" else []
                status, output, messages = run(*words, *small)
                fails = any("FAIL" in line or "error:" in line for line in printed)
                assert bool(status) == fails, (command, messages)
                for line in printed:
                    assert line.strip(" .") in output + messages, (command, output)
            elif program == "dask":
                words += ["--port", port] if words[0] == "scheduler" else []
                background.enter_context(started(*words, module="dask"))
            elif program:
                {"python": check_python, "pip": check_pip}[program](*words)


@pytest.mark.parametrize(
    "page",
    [page for page in PAGES if blocks(page) or commands_in_prose(page)],
    ids=lambda p: p.name,
)
def test_the_examples_of_a_page_run(page, readers_files, run, tmp_path, monkeypatch):
    monkeypatch.chdir(shutil.copytree(readers_files, tmp_path / "files"))
    for language, text in [*blocks(page), *(("sh", line) for line in commands_in_prose(page))]:
        if language == "python":
            bpy.ops.wm.open_mainfile(filepath=str(Path("scene.blend").resolve()))
            exec(compile(text, page.name, "exec"), {"bpy": bpy})
        elif language == "json":
            save_json(text)
        else:
            assert language in ("sh", "console")
            run_commands(text, run)


@pytest.mark.parametrize("page", PAGES, ids=lambda page: page.name)
def test_every_link_leads_somewhere(page):
    for name, anchor in re.findall(r"\]\((?!http)([^)#]*)#?([^)]*)\)", page.read_text("utf-8")):
        target = page.parent / name if name else page
        assert target.exists(), name
        if anchor:
            headings = re.findall(r"^#+ (.*)", target.read_text("utf-8"), re.MULTILINE)
            assert anchor in [re.sub(r"[^\w -]", "", h.lower()).replace(" ", "-") for h in headings]


def test_the_readme_lists_every_page():
    readme = PAGES[0].read_text("utf-8")
    assert [page.name for page in PAGES[1:] if f"(docs/{page.name})" not in readme] == []


def test_the_generated_pages_are_current():
    for path, text in runpy.run_path(str(PROJECT / "tools" / "reference.py"))["pages"]().items():
        assert path.read_text("utf-8") == text, "run tools/reference.py"


def test_the_examples_in_docstrings_hold():
    paths = [path for path in (PROJECT / "core").rglob("*.py") if ">>> " in path.read_text("utf-8")]
    names = (".".join(path.relative_to(PROJECT).with_suffix("").parts) for path in paths)
    results = [doctest.testmod(import_module(f"drm_lights.{name}")) for name in names]
    assert results and all(result.attempted and not result.failed for result in results)
