"""Many objects beside one mesh, and ten towns beside one. Memory is read from Linux's /proc.

Each scene is opened and baked in processes of its own, as in a batch. In one long process a small
scene would reuse memory that the allocator has kept, and a large one would not.
"""

import json
import re
import statistics
import subprocess
import sys
import tempfile
from functools import partial
from pathlib import Path

import bpy
import scenes
from timing import machine, seconds

OBJECTS, SIDE = 10_000, 10


def many_objects() -> None:
    terrain = scenes.town(2).terrain
    bpy.data.objects.remove(terrain)
    patch = scenes.add_terrain(18, SIDE)
    for number in range(1, OBJECTS):
        obj = bpy.data.objects.new("Patch", patch.data.copy())
        obj.location = (number % 100 * 20 - 990, number // 100 * 20 - 990, 0)
        bpy.context.scene.collection.objects.link(obj)


SCENES = {
    "Town: one mesh of 1M vertices, 2,000 lights": scenes.town,
    f"The same in {OBJECTS:,} objects": many_objects,
    "10M vertices, 20,000 lights": partial(scenes.town, 3163, 20_000, 6326),
}


def gigabytes(kind: str) -> float:
    status = Path("/proc/self/status").read_text()
    return int(re.findall(rf"{kind}:\s*(\d+)", status)[0]) * 1024 / 1e9


def measure(blend: Path) -> None:
    scenes.town(200, 10, 200)
    bpy.ops.drm_lights.bake()  # loads the kernels
    bpy.ops.wm.open_mainfile(filepath=str(blend))
    bpy.context.view_layer.update()
    Path("/proc/self/clear_refs").write_text("5")  # resets the peak
    before, first = gigabytes("VmRSS"), seconds(bpy.ops.drm_lights.bake, 1)
    extra = gigabytes("VmHWM") - before
    blend.with_suffix(".json").write_text(
        json.dumps([first, seconds(bpy.ops.drm_lights.bake, 3), extra])
    )


def medians(blend: Path) -> list[float]:
    runs = []
    for _ in range(3):
        subprocess.run([sys.executable, __file__, blend], check=True, capture_output=True)
        runs.append(json.loads(blend.with_suffix(".json").read_text()))
    return list(map(statistics.median, zip(*runs, strict=True)))


def main() -> None:
    results = {}
    with tempfile.TemporaryDirectory() as folder:
        for name, build in SCENES.items():
            build()
            blend = Path(folder, f"{len(results)}.blend")
            bpy.ops.wm.save_as_mainfile(filepath=str(blend), compress=False)
            scenes.new_file()
            results[name] = medians(blend)
    town = next(iter(results.values()))
    print(
        f"\n{machine()}\n\n| Scene | First bake | Baking again | Extra memory |\n|---|--:|--:|--:|"
    )
    for name, (first, again, extra) in results.items():
        times = f"{first:.2f} s ({first / town[0]:.1f}x) | {again:.2f} s ({again / town[1]:.1f}x)"
        print(f"| {name} | {times} | {extra:.2f} GB |")


if __name__ == "__main__":
    measure(Path(sys.argv[1])) if sys.argv[1:] else main()
