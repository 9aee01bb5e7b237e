"""Opening and watching the add-on's panels in a real window."""

import importlib
from collections import Counter
from functools import partial
from pathlib import Path

import bpy
import numpy as np

SCREENSHOTS = Path(__file__).resolve().parents[2] / "output" / "screenshots"

_MODULES = (
    "light_panel",
    "light_list",
    "preview_panel",
    "probe_panel",
    "bake_panel",
    "shared_panels",
)

drawn = Counter()
"""How often each panel has been drawn."""
sentences = []
"""Every paragraph that a panel has shown."""


def arrange(opened=lambda title: True, shown=lambda panel: True):
    """Register the panels anew: open, with the chosen parts open, and reporting what they draw.

    Blender has no call that opens a panel. Returns the names of the panels.
    """
    modules = [importlib.import_module(f"drm_lights.addon.ui.{name}") for name in _MODULES]
    text = importlib.import_module("drm_lights.addon.ui.text")
    for module in [*modules, text]:
        if hasattr(module, "sub_panel"):
            module.sub_panel = partial(_sub_panel, opened)
        if hasattr(module, "paragraph") and not isinstance(module.paragraph, partial):
            module.paragraph = partial(_paragraph, module.paragraph)
    panels = [c for module in modules for c in module.CLASSES if issubclass(c, bpy.types.Panel)]
    for panel in panels:
        bpy.utils.unregister_class(panel)
        content = panel.__bases__[0]
        # Under its old name, a panel would stay as it was last drawn.
        panel.bl_idname, panel.bl_options = f"{panel.__name__}_open", set()
        panel.draw = _counting(content.draw)
        panel.poll = _polling(getattr(content, "poll", bool), shown)
        bpy.utils.register_class(panel)
    _hide_others(panels)
    return {panel.__name__ for panel in panels}


def _hide_others(kept):
    """Clear the tab of its other panels, so that clicks land where they are meant to."""
    others = [
        panel
        for panel in bpy.types.Panel.__subclasses__()
        if panel.is_registered and getattr(panel, "bl_category", "") == "DRM" and panel not in kept
    ]
    for panel in reversed(others):
        bpy.utils.unregister_class(panel)
    for panel in others:
        panel.poll = _polling(bool, lambda name: False)
        bpy.utils.register_class(panel)


def show_sidebar(ui):
    ui.area().spaces.active.show_region_ui = True
    yield from ui.until(lambda: ui.region(kind="UI").width > 1)
    yield from ui.redraw(4)
    ui.region(kind="UI").active_panel_category = "DRM"
    yield from ui.redraw()


def says(ui, words):
    """Wait until a panel shows these words, with no help from a forced redraw."""
    sentences.clear()
    yield from ui.until(lambda: any(words in sentence for sentence in sentences), seconds=40)


def screen(ui, name):
    """The sRGB bytes of the window, from the bottom row up."""
    yield from ui.screenshot(name)
    image = bpy.data.images.load(str(SCREENSHOTS / f"{name}.png"))
    width, height = image.size
    pixels = np.empty((height, width, 4), np.float32)
    image.pixels.foreach_get(pixels.ravel())
    bpy.data.images.remove(image)
    return 255 * pixels[..., :3]


def screen_colors(ui, name, locations):
    """What the viewport shows at some points of the scene."""
    pixels = yield from screen(ui, name)
    return np.array([pixels[int(y), int(x)] for x, y in map(ui.pixel, locations)])


def _sub_panel(opened, layout, title, closed=False):
    header, body = layout.panel(f"{id(opened)}{title}", default_closed=not opened(title))
    header.label(text=title)
    return body


def _paragraph(paragraph, layout, text, *arguments, **options):
    sentences.append(text)
    paragraph(layout, text, *arguments, **options)


def _counting(draw):
    def counted(panel, context):
        draw(panel, context)
        drawn[type(panel).__name__] += 1

    return counted


def _polling(poll, shown):
    return classmethod(lambda panel, context: shown(panel.__name__) and poll(context))
