"""Many objects beside one mesh, and ten towns beside one. Memory is read from Linux's /proc."""

import re
from pathlib import Path

import bpy
import scenes
from timing import machine, seconds

OBJECTS, SIDE = 10_000, 10


def bake_seconds() -> float:
    """Of a first bake: there is no layer to reuse."""

    def clear() -> None:
        bpy.ops.drm_lights.clear_bake()
        bpy.context.view_layer.update()

    bpy.ops.drm_lights.bake()
    return seconds(bpy.ops.drm_lights.bake, 5, before=clear)


def many_objects() -> float:
    terrain = scenes.town(2).terrain
    bpy.data.objects.remove(terrain)
    patch = scenes.add_terrain(18, SIDE)
    for number in range(1, OBJECTS):
        obj = bpy.data.objects.new("Patch", patch.data.copy())
        obj.location = (number % 100 * 20 - 990, number // 100 * 20 - 990, 0)
        bpy.context.scene.collection.objects.link(obj)
    return bake_seconds()


def memory(kind: str) -> float:
    status = Path("/proc/self/status").read_text()
    return int(re.findall(rf"{kind}:\s*(\d+)", status)[0]) * 1024 / 1e9


def main() -> None:
    scenes.town()
    town = bake_seconds()
    apart = many_objects()
    scenes.town(3163, 20_000, 6326)
    bpy.context.view_layer.update()
    Path("/proc/self/clear_refs").write_text("5")  # resets the peak
    before = memory("VmRSS")
    bpy.ops.drm_lights.bake()
    extra = memory("VmHWM") - before
    large = bake_seconds()
    print(f"\n{machine()}\n\n| Scene | Seconds | Beside the town |\n|---|--:|---|")
    print(f"| Town: one mesh of 1M vertices, 2,000 lights | {town:.3f} | |")
    print(f"| The same in {OBJECTS:,} objects | {apart:.2f} | {apart - town:.2f} s more |")
    print(
        f"| 10M vertices, 20,000 lights | {large:.2f} | {large / town:.1f}x; {extra:.2f} GB extra |"
    )


if __name__ == "__main__":
    main()
