"""The live preview while a light is dragged, and the work behind the panels of a large scene."""

import itertools

import bpy
import scenes
from timing import machine, seconds

from drm_lights.addon.preview.drawing import picture
from drm_lights.addon.scene.watch import watched
from drm_lights.addon.ui import light_list, light_panel
from drm_lights.addon.ui.probe_panel import read_cursor
from drm_lights.core.shading.warm_up import warm_up


def row(label: str, time: float) -> None:
    print(f"| {label} | {1000 * time:,.1f} ms |")


def main() -> None:
    warm_up()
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

    scenes.town(side=100, lamps=5000)
    name = next(iter(watched(context).entries))
    rows = light_list.Rows()
    row("5,000 lights: the list, at first", seconds(lambda: rows.update(context), runs=1))
    row("5,000 lights: the list, while dragging", seconds(lambda: rows.update(context), 11, drag))
    in_words = seconds(lambda: light_panel.scope_in_words(watched(context), name), 11, drag)
    row("5,000 lights: the scope in words, while dragging", in_words)
    row("5,000 lights: the probe, after edits pause", seconds(lambda: read_cursor(context), 3))


if __name__ == "__main__":
    main()
