import math

import addon_utils
import bpy
import numpy as np

from drm_lights import Flashing, Omni, Positional, Spot
from drm_lights.addon.preview import drawing
from drm_lights.addon.scene import watch
from drm_lights.addon.ui import jobs, warm_up
from support import panels
from support.scenes import add_box, add_grid, add_light, add_mesh, add_object
from support.viewport import look, select

EXTENSION = "bl_ext.user_default.drm_lights"
NAME = "誘導路の灯火 Große 💡"


def caption(ui):
    with ui.inside():
        return drawing._caption(bpy.context)


def orange(pixels):
    return (pixels[..., 0] > 200) & (pixels[..., 2] < 100)


def borders(ui):
    """Meshes that are black in the preview have no bright rim, and keep their selection outline."""
    space = ui.area().spaces.active
    space.show_gizmo = space.overlay.show_overlays = False
    add_grid(size=6)
    box = add_box(size=(1, 1, 1), location=(0, 0, 0.5))
    add_light(Positional(name="Far", location=(0, 0, 500), radius=1))
    yield from look(ui, distance=16, turn=25)
    x, y = map(int, ui.center())
    middle = np.s_[y - 150 : y + 150, x - 300 : x + 300]
    pixels = (yield from panels.screen(ui, "mishaps_rim"))[middle]
    assert pixels.min() < 2 and pixels.max() <= pixels[0, 0].max() + 3
    space.overlay.show_overlays = True
    select(box)
    pixels = (yield from panels.screen(ui, "mishaps_outline"))[middle]
    assert orange(pixels).sum() > 200
    space.show_object_viewport_mesh = False
    pixels = (yield from panels.screen(ui, "mishaps_no_meshes"))[middle]
    assert (pixels.max(axis=2) < 2).sum() < 50
    space.show_gizmo = space.show_object_viewport_mesh = True


def odd_objects(ui):
    ground = bpy.data.objects["Ground"]
    add_light(Omni(name="Beacon", location=(2, 0, 2), behaviors=[Flashing()]))
    lamp = add_light(Spot(name=NAME, location=(0, 0, 4)))
    select(lamp)
    add_mesh("Empty", [])
    add_mesh("Loose", [(0, 0, 0)])
    add_mesh("Nowhere", [(0, 0, 0), (1, 0, 0), (math.nan, 1, 0)], [(0, 1, 2)])
    add_box("Flat", scale=(0, 0, 0))
    add_box("Lost").delta_location = math.nan, 0, 0
    string = add_mesh("No Lamps", []).drm_light
    string.light_class, string.string_mode = "omni", "VERTICES"
    yield from panels.says(ui, "No Lamps: its string has no lamps")

    for field, value, before, cause in (
        ("scale", (0, 0, 0), (1, 1, 1), "scale is zero"),
        ("location", (math.nan, 0, 0), (0, 0, 4), "not finite"),
        ("rotation_euler", (0, math.nan, 0), (0, 0, 0), "not finite"),
    ):
        setattr(lamp, field, value)
        yield from panels.says(ui, cause)
        assert caption(ui).endswith("leaves out 1 invalid light")
        yield from ui.screenshot(f"mishaps_{field}")
        setattr(lamp, field, before)
    lamp.drm_light.control = "夜間照明が点灯している時間帯かどうか > 0"
    yield from panels.says(ui, "夜間照明")
    yield from ui.screenshot("mishaps_names")
    lamp.drm_light.control = ""
    with ui.inside():
        bpy.ops.drm_lights.select_lit("INVOKE_DEFAULT")
    yield from ui.until(lambda: not jobs.running())
    assert bpy.data.objects["Box"].select_get()

    # Edit Mode: on a mesh that another object shares, and on a string of lamps.
    add_object("Twin", ground.data, location=(7, 0, 0))
    lamps = add_light(Omni(name="Row", string={"offsets": [(0, y, 1) for y in range(3)]}))
    for obj in (ground, lamps, bpy.data.objects["No Lamps"]):
        select(obj)
        with ui.inside():
            bpy.ops.ed.undo_push()
            bpy.ops.object.mode_set(mode="EDIT")
            bpy.ops.ed.undo_push()
            bpy.ops.mesh.primitive_plane_add("EXEC_DEFAULT", True)
        yield from ui.screenshot(f"mishaps_edit_{obj.name}")
        yield from ui.press("Z", ctrl=True)
        with ui.inside():
            bpy.ops.object.mode_set(mode="OBJECT")
        yield from ui.redraw()


def scenario(ui):
    preview = bpy.context.window_manager.drm_preview
    preview.live = True
    yield from ui.until(warm_up.is_done)
    yield from borders(ui)
    shown = ("light", "probe", "lights")
    panels.arrange(
        lambda title: title in ("Giving Nothing", "Pattern"),
        lambda name: any(f"PT_{part}_s" in name for part in shown),
    )
    yield from panels.show_sidebar(ui)
    yield from odd_objects(ui)
    select(bpy.data.objects[NAME])
    path = str(ui.folder / f"{NAME}.blend")
    bpy.ops.wm.save_as_mainfile(filepath=path)

    # Deleting the soloed light, undo and redo.
    with ui.inside():
        bpy.ops.drm_lights.solo(light=NAME)
        bpy.ops.ed.undo_push()
    yield from ui.redraw()
    assert caption(ui) == "Live preview: light, solo"
    yield from ui.press("DEL")
    assert NAME not in bpy.data.objects and caption(ui) == "Live preview: light"
    preview.false_color = True
    yield from ui.press("Z", ctrl=True)
    assert NAME in bpy.data.objects
    yield from ui.press("Z", ctrl=True, shift=True)
    assert NAME not in bpy.data.objects

    # Deleting the scene on display frees all that was kept of it.
    with ui.inside():
        first = bpy.context.scene
        bpy.ops.scene.new(type="EMPTY")
    yield from ui.redraw()
    ui.window.scene = first
    yield from ui.redraw()
    with ui.inside():
        bpy.ops.scene.delete("EXEC_DEFAULT", True)
    yield from ui.redraw()
    assert caption(ui) == "Live preview: no DRM light to show"
    add_box()
    yield from ui.redraw()
    assert len(watch._watches) == 1
    yield from ui.press("Z", ctrl=True)

    for load in (bpy.ops.wm.read_homefile, lambda: bpy.ops.wm.open_mainfile(filepath=path)):
        load()
        yield from ui.redraw()
        bpy.context.window_manager.drm_preview.live = True
        yield from ui.redraw()
    assert caption(ui) == "Live preview: light"

    for switch in (addon_utils.disable, addon_utils.enable):
        switch(EXTENSION, default_set=True)
        yield from ui.redraw()
    bpy.context.window_manager.drm_preview.live = True
    assert bpy.data.objects[NAME].drm_light.light_class == "spot"
    yield from ui.screenshot("mishaps_end")
