"""Start-up, and one job through each way of asking for it. Each time is of a whole process."""

import os
import shutil
import subprocess
import sys
import tempfile
from functools import partial
from pathlib import Path

import bpy
import numpy as np
import scenes
from timing import machine, seconds

import drm_lights

PROJECT = Path(__file__).resolve().parents[1]
COMMAND = [sys.executable, "-m", "drm_lights"]
ENABLE = """
import time, bpy
started = time.perf_counter()
import drm_lights
drm_lights.register()
print(time.perf_counter() - started)
"""


def run(*command: object, **environment: str) -> str:
    arguments = list(map(str, command))
    done = subprocess.run(arguments, env=os.environ | environment, capture_output=True, check=True)
    return done.stdout.decode()


def timed(*command: object, runs: int = 5, **environment: str) -> float:
    return seconds(partial(run, *command, **environment), runs)


def measure(folder: Path) -> dict[str, float]:
    stage = scenes.town()
    bpy.ops.wm.save_as_mainfile(filepath=str(folder / "town.blend"))
    drm_lights.write_lights(stage.lights, "town.json")
    drm_lights.write_lights(stage.lights[:10], "few.json")
    points = np.random.default_rng(0).uniform((-1000, -1000, 0), (1000, 1000, 0), (10**6, 3))
    for name, count in (("few.csv", 10), ("many.csv", len(points))):
        np.savetxt(name, points[:count], "%.3f", ",", header="x,y,z", comments="")
    probe, bake = ["probe", "few.json", "few.csv"], ["bake", "town.blend", "-o", "out.blend"]
    run(*COMMAND, *probe), run(*COMMAND, *bake), drm_lights.light_at(stage.lights, points)
    rig = drm_lights.Rig(stage.lights)

    times = {
        "`drm-lights --help`": timed(*COMMAND, "--help"),
        "`check`, 10 lights": timed(*COMMAND, "check", "few.json"),
        "`check`, 2,000 lights": timed(*COMMAND, "check", "town.json"),
        "`probe`, 10 lights and 10 points": timed(*COMMAND, *probe),
        "`probe`, 2,000 lights and 1M points": timed(
            *COMMAND, "probe", "town.json", "many.csv", runs=1
        ),
        "The same, with `--json`": timed(
            *COMMAND, "probe", "town.json", "many.csv", "--json", runs=1
        ),
        "`light_at` on the same, in a running process": seconds(
            lambda: drm_lights.light_at(rig, points)
        ),
        "`light_at`, one point": seconds(lambda: drm_lights.light_at(rig, points[0]), 99),
        "`drm-lights bake` of the town, file to file": timed(*COMMAND, *bake, runs=3),
        "The first `probe` on a machine": timed(*COMMAND, *probe, runs=1, DRM_LIGHTS_CACHE="a"),
        "The first `bake` on a machine": timed(*COMMAND, *bake, runs=1, DRM_LIGHTS_CACHE="b"),
        "The same, with shadows": timed(*COMMAND, *bake, "--shadows", runs=1, DRM_LIGHTS_CACHE="c"),
        "Enabling the add-on": min(float(run(sys.executable, "-c", ENABLE)) for _ in range(3)),
    }
    if blender := shutil.which(os.environ.get("DRM_LIGHTS_BLENDER", "blender")):
        home = {"BLENDER_USER_RESOURCES": str(folder)}
        platform = {"linux": "linux-x64", "win32": "windows-x64", "darwin": "macos-arm64"}
        build = [sys.executable, PROJECT / "build.py", "--platform", platform[sys.platform]]
        archive = run(*build, "--output", folder).strip()
        run(
            blender,
            "--command",
            "extension",
            "install-file",
            "-er",
            "user_default",
            archive,
            **home,
        )
        command = [blender, "--background", "--command", "drm_lights", *bake]
        run(*command, **home)
        times["`blender --command drm_lights bake` of the town"] = timed(*command, runs=3, **home)
    return times


if __name__ == "__main__":
    with tempfile.TemporaryDirectory() as temporary:
        os.chdir(temporary)
        results = measure(Path(temporary))
        os.chdir(PROJECT)
    print(f"\n{machine()}\n\n| Job | Seconds |\n|---|--:|")
    for job, time in results.items():
        print(f"| {job} | {time:.3g} |")
