import addon_utils
import bpy
import numpy as np
from mathutils import Euler

from drm_lights import Infinite, Spot
from drm_lights.addon.ui import jobs, warm_up
from drm_lights.core.inspection.false_color import bands
from support import panels
from support.scenes import add_box, add_grid, add_light

EXTENSION = "bl_ext.user_default.drm_lights"
PLACES = [(-2.6, 0.3, 0), (3.4, 0.3, 0)]
LIT, DARK = (188, 137, 0), (0, 0, 0)  # linear (0.5, 0.25, 0), in sRGB


def baked():
    return [mesh.name for mesh in bpy.data.meshes if mesh.color_attributes]


def shows(ui, name, expected):
    colors = yield from panels.screen_colors(ui, name, PLACES)
    assert np.allclose(colors, expected, atol=5), (name, colors)


def click_bake(ui):
    sidebar = ui.region(kind="UI")
    yield from ui.press("LEFTMOUSE", (sidebar.x + 100, sidebar.y + sidebar.height - 50))


def scenario(ui):
    preview, space = bpy.context.window_manager.drm_preview, ui.area().spaces.active
    space.overlay.show_overlays = False
    space.show_gizmo = False
    space.region_3d.view_rotation = Euler((0.7, 0, 0)).to_quaternion()
    add_grid(size=12, cuts=120)
    add_box(location=(0, 3, 1))
    colors = {"ambient_color": (0.5, 0.25, 0), "diffuse_color": (0, 0, 0)}
    lamp = add_light(Spot(name="Lamp", location=(-3, 0, 3), **colors))
    lamp.select_set(True)
    bpy.context.view_layer.objects.active = lamp
    panels.arrange(lambda title: title == "Last Bake", lambda name: "PT_bake" in name)
    yield from panels.show_sidebar(ui)
    preview.live = True
    yield from ui.until(warm_up.is_done)
    with ui.inside():
        bpy.ops.ed.undo_push()
    yield from shows(ui, "preview_live", [LIT, DARK])

    # The colors follow while the light is still being moved.
    yield from ui.press("G")
    yield from ui.press("X")
    yield from ui.send("SIX", "PRESS", ui.center(), unicode="6")
    yield from shows(ui, "preview_dragging", [DARK, LIT])
    yield from ui.press("RET")
    yield from ui.press("Z", ctrl=True)
    yield from shows(ui, "preview_undone", [LIT, DARK])
    space.region_3d.view_perspective = "ORTHO"
    yield from shows(ui, "preview_orthographic", [LIT, DARK])
    space.region_3d.view_perspective = "PERSP"
    assert not baked()

    # Enough lamps that the bake lasts until Esc arrives.
    slow = [
        add_light(Infinite(diffuse_color=(0, 0, 0), string={"offsets": np.zeros((20000, 3))})),
        add_grid("Fine", cuts=400, location=(0, 0, -1)),
    ]
    preview.live = False
    yield from click_bake(ui)
    yield from ui.until(lambda: baked() or (jobs.running() and jobs.running().done))
    yield from ui.send("ESC", "PRESS", ui.center())
    yield from ui.until(lambda: not jobs.running())
    assert not baked() and not bpy.context.scene.drm_bake.records
    bpy.data.batch_remove(slow)

    preview.live = True
    with ui.inside():
        bpy.ops.ed.undo_push()
    yield from click_bake(ui)
    yield from panels.says(ui, "Baked 1 light onto 2 objects")
    assert len(baked()) == 2 and not preview.live
    yield from shows(ui, "preview_baked", [LIT, DARK])
    assert not any("Out of date" in sentence for sentence in panels.sentences)
    yield from ui.press("Z", ctrl=True)
    assert not baked()
    yield from ui.press("Z", ctrl=True, shift=True)
    assert len(baked()) == 2

    lamp = bpy.data.objects["Lamp"]
    lamp.location.x = 3
    yield from panels.says(ui, "Out of date: drm_light")
    preview.false_color = True
    band = next(band for band in bands(1) if band.lowest == 0.25)  # the luminance is 0.285
    yield from shows(ui, "preview_false_bake", [np.multiply(band.color, 255), DARK])
    preview.live = True
    yield from shows(ui, "preview_false_live", [DARK, np.multiply(band.color, 255)])

    panels.arrange(lambda title: True, lambda name: "PT_preview" in name or "PT_probe" in name)
    with ui.inside():
        bpy.ops.drm_lights.apply_preset(name="Street Lamp")
        bpy.data.objects["Ground"].select_set(True)
        bpy.ops.view3d.localview(frame_selected=False)
    yield from ui.screenshot("preview_local_view")
    with ui.inside():
        bpy.ops.view3d.localview(frame_selected=False)
    lamp.location = 0, -1, 3
    yield from ui.screenshot("preview_false_color")

    addon_utils.disable(EXTENSION, default_set=True)
    assert not hasattr(bpy.types, "DRM_LIGHTS_PT_presets")
    yield from shows(ui, "preview_disabled", [LIT, DARK])
    addon_utils.enable(EXTENSION, default_set=True)
    assert bpy.data.objects["Lamp"].drm_light.light_class == "spot"
    with ui.inside():
        bpy.ops.drm_lights.clear_bake()
    lamp.drm_light.active_light_value = False
    add_light(Spot(location=(3, 0, 3), **colors))
    preview = bpy.context.window_manager.drm_preview
    preview.live, preview.false_color = True, False
    yield from shows(ui, "preview_reenabled", [DARK, LIT])
