"""The menus and file browsers, and Blender's own glTF exporter with the installed extension."""

import bpy

from drm_lights import Infinite, Spot
from support.scenes import add_grid, add_light, colors, scene_lights


def file_browser():
    windows = bpy.context.window_manager.windows
    spaces = (area.spaces.active for window in windows for area in window.screen.areas)
    return next((s for s in spaces if s.type == "FILE_BROWSER" and s.active_operator), None)


def scenario(ui):
    add_grid()
    add_light(Infinite(name="Sun", intensity=0.25))
    add_light(Spot(name="Spot", location=(0, 0, -3), radius=25))
    with ui.inside():
        bpy.ops.drm_lights.bake()
        bpy.ops.export_scene.gltf(filepath=str(ui.folder / "own.glb"))
        bpy.ops.drm_lights.export_lights(filepath=str(ui.folder / "ours.gltf"), unlit=True)
        bpy.ops.drm_lights.export_lights(filepath=str(ui.folder / "ours.x3d"))
    for name in ("own.glb", "ours.gltf", "ours.x3d"):
        bpy.data.batch_remove([*bpy.data.objects])
        with ui.inside():
            bpy.ops.drm_lights.import_lights(filepath=str(ui.folder / name))
        assert {light.name: type(light) for light in scene_lights()} == {
            "Sun": Infinite,
            "Spot": Spot,
        }
        assert abs(colors(bpy.data.objects["Ground"]) - 0.25).max() < 1e-3

    for menu in ("import", "export"):
        yield from ui.hover(ui.center())
        with ui.inside():
            bpy.ops.wm.call_menu(name=f"DRM_LIGHTS_MT_{menu}")
        yield from ui.screenshot(f"exchange-{menu}-menu")
        yield from ui.press("ESC")

    bpy.context.preferences.view.filebrowser_display_type = "SCREEN"
    with ui.inside():
        bpy.ops.drm_lights.export_lights("INVOKE_DEFAULT", suffix=".glb")
    yield from ui.until(file_browser)
    yield from ui.screenshot("exchange-export-dialog")
    assert file_browser().params.filename == "untitled.glb"
