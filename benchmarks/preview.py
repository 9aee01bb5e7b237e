"""The live preview while a light is dragged, and the interface's work with 500 and 5,000 lights."""

import itertools
import time
from collections.abc import Callable, Iterator

import bpy
import scenes
from timing import machine, seconds

from drm_lights.addon.gizmos.overlay import Overlay
from drm_lights.addon.preview.drawing import picture
from drm_lights.addon.scene.watch import watched
from drm_lights.addon.ui import light_list, light_panel, warm_up
from drm_lights.addon.ui.probe_panel import read_cursor


def row(label: str, *times: float) -> None:
    print(f"| {label} | " + " | ".join(f"{1000 * each:,.1f} ms" for each in times) + " |")


def interface(count: int) -> Iterator[tuple[str, float]]:
    """Blender's own update after each edit is not timed, except inside an operator."""
    scenes.town(side=100, lamps=count)
    context, operators, overlay = bpy.context, bpy.ops.drm_lights, Overlay()
    manager, lights = context.window_manager, list(bpy.data.collections["Lights"].objects)
    steps = itertools.count(1)

    def redraw() -> None:
        watch = watched(context)
        overlay.update(context, watch)
        light_list.listed_rows(context)
        light_panel.scope_in_words(watch, lights[0].name)

    def redraw_after(edit: Callable[[int], object], runs: int = 5) -> float:
        return seconds(redraw, runs, lambda: (edit(next(steps)), context.view_layer.update()))

    yield "The first redraw, which reads and sorts", redraw_after(bool, 1)
    yield "A redraw with no change", redraw_after(bool)
    yield "after moving a light", redraw_after(lambda n: setattr(lights[0].location, "x", n))
    yield "after a click in the list", redraw_after(lambda n: setattr(manager, "drm_light_row", n))
    yield "after a search", redraw_after(lambda n: setattr(manager, "drm_light_search", str(n)))
    yield "after adding a light", redraw_after(lambda n: operators.add(light_class="spot"))
    yield "The probe, after edits pause", seconds(lambda: read_cursor(context), 3)
    yield "Select What It Lights", seconds(operators.select_lit, 3)
    for light in lights:
        light.select_set(True)
    yield "Copy Settings to Selected, to all", seconds(operators.copy_to_selected, 1)


def main() -> None:
    while not warm_up.is_done():
        time.sleep(0.05)
    context, steps = bpy.context, itertools.count()

    def drag() -> None:
        bpy.data.collections["Lights"].objects[0].location.x = next(steps)
        context.view_layer.update()

    print(f"{machine()}. The GPU's share is not included.\n\n| Work | Time |\n|---|---:|")
    scenes.town()
    context.window_manager.drm_preview.live = True
    row("Town: switching the preview on", seconds(lambda: picture(context), runs=1))
    row("Town: a step of dragging a light", seconds(lambda: picture(context), 21, drag))
    row("Town: a redraw with no change", seconds(lambda: picture(context), 21))

    context.window_manager.drm_preview.live = False
    small, large = dict(interface(500)), dict(interface(5000))
    print("\n| Overlay, list and panel | 500 lights | 5,000 lights |\n|---|---:|---:|")
    for label in small:
        row(label, small[label], large[label])


if __name__ == "__main__":
    main()
