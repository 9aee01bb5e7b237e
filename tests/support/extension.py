"""The built extension, and a real Blender that has it installed."""

import os
import subprocess
import sys
from dataclasses import dataclass
from pathlib import Path

PROJECT = Path(__file__).resolve().parents[2]


def build_zip(folder, *pythons):
    platform = {"linux": "linux-x64", "win32": "windows-x64", "darwin": "macos-arm64"}[sys.platform]
    options = [
        "--platform",
        platform,
        "--output",
        folder,
        *(["--python", *pythons] if pythons else []),
    ]
    output = subprocess.check_output([sys.executable, PROJECT / "build.py", *options], text=True)
    return Path(output.strip())


@dataclass
class Blender:
    """A Blender program with user settings of its own."""

    program: str
    home: Path

    def run(self, *arguments, launcher=(), **environment):
        return subprocess.run(
            [*launcher, self.program, *map(str, arguments)],
            env=os.environ | {"BLENDER_USER_RESOURCES": str(self.home)} | environment,
            cwd=self.home,
            capture_output=True,
            text=True,
            timeout=500,
            check=False,
        )

    def command(self, *arguments):
        return self.run("--background", "--command", "drm_lights", *arguments)
