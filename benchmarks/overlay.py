"""What the viewport overlay costs a redraw: in Python, and in calls to the graphics driver."""

import statistics
import time
from collections.abc import Callable

import bpy
import gpu
import numpy as np
from mathutils import Matrix
from scenes import new_file, town
from timing import machine

from drm_lights import ConeDirectional, LightDocument
from drm_lights.addon.gizmos.overlay import Overlay
from drm_lights.addon.gizmos.paint import Drawing, View
from drm_lights.addon.scene.watch import watched
from drm_lights.addon.scene.writing import add_as_collection
from drm_lights.addon.ui import warm_up
from drm_lights.core.lights import Flashing, LightString, Rotating
from drm_lights.core.shading.warm_up import warm_up as load_kernels

VIEW = View(Matrix.Scale(1e-3, 4), Matrix.Identity(4), 64, 64)


def start_graphics() -> None:
    if hasattr(gpu, "init"):
        gpu.init()
    else:
        render = bpy.context.scene.render
        render.engine, render.resolution_percentage = "BLENDER_WORKBENCH", 1
        bpy.ops.render.render()


def clocked(method: str) -> list[float]:
    """From now on, the list gets the time of each call to a method of `Drawing`."""
    times, original = [], getattr(Drawing, method)

    def timed(*arguments: object) -> object:
        started = time.perf_counter()
        result = original(*arguments)
        times.append(time.perf_counter() - started)
        return result

    setattr(Drawing, method, timed)
    return times


# Every call to the driver is in `draw`, which calls `upload`.
UPLOADS, DRAWS = clocked("upload"), clocked("draw")


def row(case: str, overlay: Overlay, edit: Callable[[int], object]) -> None:
    """Without a graphics card, the draw calls include the rendering itself."""
    context, runs = bpy.context, []
    for step in range(2, 10):
        edit(step)
        context.view_layer.update()
        UPLOADS.clear()
        DRAWS.clear()
        started = time.perf_counter()
        overlay.update(context, watched(context))
        overlay.draw(VIEW, context.scene.drm_overlay)
        whole = time.perf_counter() - started
        runs.append((whole - sum(DRAWS), sum(UPLOADS), sum(DRAWS) - sum(UPLOADS)))
    python, upload, drawing = (
        1e3 * statistics.median(part) for part in zip(*runs[1:], strict=True)
    )
    print(f"| {case} | {python:.2f} | {upload:.2f} | {len(UPLOADS)} | {drawing:.1f} |")


def select(obj: bpy.types.Object) -> bpy.types.Object:
    obj.select_set(True)
    bpy.context.view_layer.objects.active = obj
    return obj


def main() -> None:
    load_kernels()
    while not warm_up.is_done():
        time.sleep(0.05)
    print(f"{machine()}, {gpu.platform.renderer_get()}\n")
    print(
        "| Redraw | Python, ms | Upload, ms | Draw calls | Their time, ms |\n|---"
        + "|---:" * 4
        + "|"
    )
    town(side=2)
    overlay, lights = Overlay(), bpy.data.collections["Lights"].objects
    spot, other = select(lights[0]), lights[1]
    row("2,000 spots", overlay, lambda _: None)
    row("moving the selected one", overlay, lambda n: setattr(spot.location, "x", n))
    row("moving another", overlay, lambda n: setattr(other.location, "x", n))
    row("widening one", overlay, lambda n: setattr(spot.drm_light, "lobe_vertical_width", n / 9))

    places = np.random.default_rng(1).uniform(-900, 900, (100_000, 3))
    beacons = [ConeDirectional(location=at, behaviors=[Rotating()]) for at in places[:2000]]
    string = ConeDirectional(string=LightString(offsets=places), behaviors=[Flashing()])
    for case, shown in (("2,000 rotating lights", beacons), ("100,000 flashing lamps", [string])):
        scene, overlay = new_file(), Overlay()
        obj = select(add_as_collection(LightDocument.of(shown), scene, "Lights").objects[0])
        row(case, overlay, lambda _: None)
        row("in playback", overlay, scene.frame_set)
    row("moving the string", overlay, lambda n: setattr(obj.location, "x", n))


if __name__ == "__main__":
    start_graphics()
    with gpu.types.GPUOffScreen(VIEW.width, VIEW.height).bind():
        main()
