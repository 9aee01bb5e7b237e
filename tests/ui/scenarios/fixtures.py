import math

import bpy
import gpu
import numpy as np
from mathutils import Vector

from drm_lights.addon.ui import warm_up
from drm_lights.core.lights import Infinite
from support.fixtures import lamps_of
from support.scenes import add_light, add_object, scene_lights


def add_a_papi(ui):
    with ui.inside():
        bpy.ops.wm.call_menu(name="DRM_LIGHTS_MT_airfield")
    yield from ui.redraw()
    yield from ui.press("P")
    assert [light.name for light in scene_lights()] == [f"PAPI {n}" for n in (1, 2, 3, 4)]


def add_from_the_menu(ui):
    with ui.inside():
        bpy.ops.wm.call_menu(name="DRM_LIGHTS_MT_add")
    yield from ui.screenshot("fixtures_menu")
    yield from ui.press("ESC")
    yield from add_a_papi(ui)
    yield from ui.press("Z", ctrl=True)
    assert not scene_lights()

    yield from add_a_papi(ui)
    bpy.context.window_manager.operators[-1].properties.glide_slope = math.radians(5)
    with ui.inside():
        bpy.ops.ed.undo_redo()
    yield from ui.press("F9")
    yield from ui.screenshot("fixtures_adjust")
    yield from ui.press("ESC")
    settings = [light.upper_plane_angular_offset for light in scene_lights()]
    assert np.allclose(settings, [5.525, 5.192, 4.858, 4.525], atol=1e-3), settings
    bpy.data.batch_remove([*bpy.data.objects])


def play_back_dubai(ui):
    scene, space = bpy.context.scene, ui.area().spaces.active
    with ui.inside():
        bpy.ops.drm_lights.import_lights(filepath=str(ui.folder / "OMDB.dat"), airport="OMDB")
        add_light(Infinite(name="Moon", diffuse_color=(0.022, 0.026, 0.04)))
        bpy.ops.drm_lights.bake()
        bpy.ops.drm_lights.night_view()
    flashers = lamps_of(scene_lights(), "12L ALSF-2 flashers")
    ahead = Vector(flashers[-1] - flashers[0]).normalized()
    camera = scene.camera = add_object("Camera", bpy.data.cameras.new("Camera"))
    camera.location = Vector(flashers[0]) - 600 * ahead + Vector((0, 0, 88))
    camera.rotation_euler = (ahead - Vector((0, 0, 0.055))).to_track_quat("-Z", "Y").to_euler()
    camera.data.lens, camera.data.clip_start, camera.data.clip_end = 80, 5, 20_000
    space.region_3d.view_perspective, space.region_3d.view_camera_zoom = "CAMERA", 28
    space.overlay.show_overlays = space.show_gizmo = space.show_region_toolbar = False
    yield from ui.screenshot("fixtures_dubai")

    (x, y), region, light_by_frame = ui.pixel(flashers[0]), ui.region(), {}

    def measure():
        data = gpu.types.Buffer("FLOAT", 21 * 21 * 4)
        corner = int(x - region.x) - 10, int(y - region.y) - 10
        gpu.state.active_framebuffer_get().read_color(*corner, 21, 21, 4, 0, "FLOAT", data=data)
        light_by_frame[scene.frame_current] = np.frombuffer(data, np.float32)[2::4].sum()

    bpy.types.SpaceView3D.draw_handler_add(measure, (), "WINDOW", "POST_VIEW")
    with ui.inside():
        bpy.ops.screen.animation_play()
    yield from ui.until(lambda: {7, 13} <= light_by_frame.keys())
    with ui.inside():
        bpy.ops.screen.animation_cancel()
    # The outermost flasher fires every 12 frames.
    assert light_by_frame[13] > light_by_frame[7] + 1, light_by_frame


def scenario(ui):
    yield from ui.until(warm_up.is_done)
    with ui.inside():
        bpy.ops.ed.undo_push()
    yield from add_from_the_menu(ui)
    yield from play_back_dubai(ui)
