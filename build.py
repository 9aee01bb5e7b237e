"""Build the extension zips with Blender's own builder, and check them with its validator."""

import argparse
import hashlib
import importlib.util
import json
import shutil
import subprocess
import sys
import tempfile
import tomllib
from pathlib import Path

ROOT = Path(__file__).resolve().parent
SOURCES = ("__init__.py", "addon", "cli", "core", "LICENSE", "README.md")
PYTHONS = ("3.11", "3.13")  # Blender 4.2 to 5.0, and 5.1 to 5.3
WHEEL_TAGS = {
    "linux-x64": ("manylinux_2_28_x86_64", "manylinux_2_27_x86_64", "manylinux2014_x86_64"),
    "windows-x64": ("win_amd64",),
    "macos-arm64": ("macosx_14_0_arm64",),
}


def wheels(platform: str, python: str) -> list[Path]:
    """The project's dependencies, less numpy: Blender has its own. They are kept in build/."""
    project = tomllib.loads((ROOT / "pyproject.toml").read_text("utf-8"))["project"]
    digest = hashlib.sha256(repr(project["dependencies"]).encode()).hexdigest()[:8]
    folder = ROOT / "build" / "wheels" / f"{platform}-{python}-{digest}"
    if not folder.exists():
        partial = folder.with_name(f"{folder.name}-partial")
        shutil.rmtree(partial, ignore_errors=True)
        options = [
            "--quiet",
            "--only-binary=:all:",
            f"--python-version={python}",
            f"--dest={partial}",
        ]
        options += [f"--platform={tag}" for tag in WHEEL_TAGS[platform]]
        run("-m", "pip", "download", *options, *project["dependencies"])
        partial.rename(folder)
    return [wheel for wheel in folder.glob("*.whl") if not wheel.name.startswith("numpy-")]


def build(platform: str, pythons: list[str], output: Path) -> Path:
    manifest = (ROOT / "blender_manifest.toml").read_text("utf-8")
    about = tomllib.loads(manifest)
    archive = output / f"{about['id']}-{about['version']}-{platform}.zip"
    output.mkdir(parents=True, exist_ok=True)
    with tempfile.TemporaryDirectory() as temporary:
        stage = Path(temporary)
        for name in SOURCES:
            copy = shutil.copytree if (ROOT / name).is_dir() else shutil.copy
            copy(ROOT / name, stage / name)
        (stage / "wheels").mkdir()
        for python in pythons:
            for wheel in wheels(platform, python):
                shutil.copy(wheel, stage / "wheels")
        listed = json.dumps(sorted(f"./wheels/{w.name}" for w in (stage / "wheels").iterdir()))
        every_platform = f"platforms = {json.dumps(about['platforms'])}"
        manifest = manifest.replace(
            every_platform, f'platforms = ["{platform}"]\nwheels = {listed}'
        )
        (stage / "blender_manifest.toml").write_text(manifest, "utf-8")
        run(builder(), "build", f"--source-dir={stage}", f"--output-filepath={archive}")
    run(builder(), "validate", archive)
    return archive


def builder() -> Path:
    """Blender's `blender_ext.py`, which runs under plain Python."""
    bpy = importlib.util.find_spec("bpy")
    if bpy is None or bpy.origin is None:
        sys.exit("build.py takes Blender's builder from bpy; run `python tools/run.py build`")
    return next(Path(bpy.origin).parent.glob("*/scripts/addons_core/bl_pkg/cli/blender_ext.py"))


def run(*arguments: str | Path) -> None:
    subprocess.run([sys.executable, *arguments], check=True, stdout=sys.stderr)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--platform", nargs="+", choices=WHEEL_TAGS, default=list(WHEEL_TAGS))
    parser.add_argument("--python", nargs="+", choices=PYTHONS, default=list(PYTHONS))
    parser.add_argument("--output", type=Path, default=ROOT / "dist")
    arguments = parser.parse_args()
    for platform in arguments.platform:
        print(build(platform, arguments.python, arguments.output))


if __name__ == "__main__":
    main()
