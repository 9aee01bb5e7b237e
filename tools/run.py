"""Run the example, the tests or the build, in an environment that this script sets up."""

import argparse
import hashlib
import os
import shutil
import subprocess
import sys
from collections.abc import Callable
from pathlib import Path

ROOT = Path(__file__).resolve().parents[1]

TASKS = {
    "example": ["examples/airfield.py"],
    "test": ["-m", "pytest"],
    "build": ["build.py"],
    "python": [],
}
# Each release of Blender's module exists for one version of Python only.
PYTHON_FOR_BLENDER = {"4.2": "3.11", "4.5": "3.11", "5.2": "3.13", "5.3": "3.13"}
PYTHON_FOR_BLENDER["none"] = (ROOT / ".python-version").read_text("utf-8").strip()


def find_python(version: str) -> str | None:
    pyenv = Path(os.environ.get("PYENV_ROOT", Path.home() / ".pyenv"))
    candidates = [[sys.executable], [f"python{version}"], ["py", f"-{version}"]]
    candidates += [[str(path)] for path in pyenv.glob(f"versions/{version}.*/bin/python")]
    ask = "import sys, ensurepip; print('%d.%d' % sys.version_info[:2], sys.executable)"
    for command in candidates:
        if shutil.which(command[0]):
            answer = subprocess.run([*command, "-c", ask], capture_output=True, text=True).stdout
            if answer.startswith(f"{version} "):
                return answer.partition(" ")[2].strip()
    return None


def environment(blenders: list[str]) -> Path:
    """The Python of a current environment, for the first of these Blenders that can have one."""
    for blender in blenders:
        if base := find_python(PYTHON_FOR_BLENDER[blender]):
            break
    else:
        needed = " or ".join(PYTHON_FOR_BLENDER[blender] for blender in blenders)
        sys.exit(f"This needs Python {needed}, with venv. Install it and try again.")
    folder = ROOT / f".venv-{blender}"
    python = folder / ("Scripts/python.exe" if os.name == "nt" else "bin/python")
    stamp, wanted = folder / "installed", hashlib.sha256((ROOT / "pyproject.toml").read_bytes())
    if not stamp.exists() or stamp.read_bytes() != wanted.digest():
        print(f"Setting up {folder.name}. This happens once.", flush=True)
        subprocess.run([base, "-m", "venv", "--clear", folder], check=True)
        packages = ["--editable", f"{ROOT}[test]"]
        if blender != "none":
            packages.append(f"bpy=={blender}.*")
        if blender.startswith("4."):
            packages.append("numpy<2")  # what these modules were built against
        subprocess.run([python, "-m", "pip", "install", "--quiet", *packages], check=True)
        stamp.write_bytes(wanted.digest())
    return python


def main(argv: list[str], set_up: Callable[[list[str]], Path] = environment) -> int:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--blender", choices=PYTHON_FOR_BLENDER, help="default: 4.5, else 5.2")
    parser.add_argument("task", choices=TASKS)
    parser.add_argument("arguments", nargs=argparse.REMAINDER, help="passed on to the task")
    given = parser.parse_args(argv)
    try:
        python = set_up([given.blender] if given.blender else ["4.5", "5.2"])
    except subprocess.CalledProcessError:
        sys.exit("The environment could not be set up; see the messages above.")
    return subprocess.run([python, *TASKS[given.task], *given.arguments], cwd=ROOT).returncode


if __name__ == "__main__":
    sys.exit(main(sys.argv[1:]))
