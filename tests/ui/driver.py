"""Runs inside a Blender window, and steps the generator `scenario(ui)` of one scenario file.

Each `yield` lets Blender handle events and redraw; `yield from` the methods of `ui` that wait.
A scenario imports the installed extension as `drm_lights`, and may use `support`.
"""

import importlib
import importlib.util
import os
import runpy
import sys
import time
import traceback
from pathlib import Path

import bpy
from bpy_extras.view3d_utils import location_3d_to_region_2d

EXTENSION = "bl_ext.user_default.drm_lights"
HERE = Path(__file__).resolve().parent


class ExtensionAlias:
    """Makes `drm_lights.x` the very module that the extension knows under its long name."""

    def find_spec(self, name, path, target=None):
        is_ours = name.partition(".")[0] == "drm_lights"
        return importlib.util.spec_from_loader(name, self, is_package=True) if is_ours else None

    def create_module(self, spec):
        return None

    def exec_module(self, module):
        name = module.__name__
        sys.modules[name] = importlib.import_module(EXTENSION + name.removeprefix("drm_lights"))


class Interface:
    def __init__(self, folder):
        self.folder = folder
        """For the scenario's own files."""

    @property
    def window(self):
        return bpy.context.window_manager.windows[0]

    def area(self, kind="VIEW_3D"):
        return next(area for area in self.window.screen.areas if area.type == kind)

    def region(self, area="VIEW_3D", kind="WINDOW"):
        return next(region for region in self.area(area).regions if region.type == kind)

    def inside(self, area="VIEW_3D"):
        """A `with` block in which operators run as if called from an editor."""
        return bpy.context.temp_override(
            window=self.window, area=self.area(area), region=self.region(area)
        )

    def pixel(self, location):
        """Where a point of the scene lies in the window."""
        region = self.region()
        x, y = location_3d_to_region_2d(region, region.data, location)
        return region.x + x, region.y + y

    def center(self, area="VIEW_3D"):
        region = self.region(area)
        return region.x + region.width / 2, region.y + region.height / 2

    def redraw(self, times=2):
        for _ in range(times):
            for area in self.window.screen.areas:
                area.tag_redraw()
            yield

    def until(self, condition, seconds=180):
        deadline = time.monotonic() + seconds
        while not condition():
            assert time.monotonic() < deadline, "waited in vain"
            yield

    def send(self, kind, value, at, **modifiers):
        self.window.event_simulate(kind, value, x=round(at[0]), y=round(at[1]), **modifiers)
        yield

    def hover(self, at):
        """Gizmos and buttons notice the mouse only after it has moved over them."""
        for offset in (3, 1, 0):
            yield from self.send("MOUSEMOVE", "NOTHING", (at[0] + offset, at[1]))

    def press(self, key, at=None, **modifiers):
        """A key or, with LEFTMOUSE, a click."""
        at = at or self.center()
        yield from self.hover(at)
        yield from self.send(key, "PRESS", at, **modifiers)
        yield from self.send(key, "RELEASE", at, **modifiers)
        yield

    def drag(self, start, end, release=True, **modifiers):
        yield from self.hover(start)
        yield from self.send("LEFTMOUSE", "PRESS", start)
        for share in (0.25, 0.5, 0.75, 1):
            at = [a + share * (b - a) for a, b in zip(start, end, strict=True)]
            yield from self.send("MOUSEMOVE", "NOTHING", at, **modifiers)
        if release:
            yield from self.send("LEFTMOUSE", "RELEASE", end, **modifiers)
        yield

    def screenshot(self, name):
        yield from self.redraw(3)
        request = self.folder / f"{name}.screenshot"
        request.touch()
        yield from self.until(lambda: not request.exists())


def steps(name, folder):
    yield
    ui = Interface(folder)
    yield from ui.press("ESC")  # closes the splash screen
    bpy.data.batch_remove([*bpy.data.objects])
    yield from runpy.run_path(str(HERE / "scenarios" / f"{name}.py"))["scenario"](ui)
    yield from ui.redraw()
    print("SCENARIO PASSED")


def advance():
    try:
        next(running)
    except StopIteration:
        pass
    except BaseException:
        traceback.print_exc()
    else:
        return 0.02
    sys.stdout.flush()
    sys.stderr.flush()
    os._exit(0)


sys.meta_path.insert(0, ExtensionAlias())
sys.path.append(str(HERE.parent))
bpy.context.preferences.view.show_splash = False
running = steps(sys.argv[-2], Path(sys.argv[-1]))
bpy.app.timers.register(advance, first_interval=0.2, persistent=True)
