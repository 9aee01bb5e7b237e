import bpy
import gpu
import numpy as np
from mathutils import Vector

from drm_lights.addon.ui import warm_up
from drm_lights.core.lights import BlendDirectional, Flashing, Infinite, Omni
from support.pictures import read_picture
from support.scenes import add_box, add_grid, add_light, add_object

RED, GREEN, WARM = (1, 0.02, 0.01), (0, 1, 0.3), (1, 0.85, 0.62)
SLOPE, BEACON, BEHIND = (-45, 300, 1), (60, 100, 30), (90, 200, 10)
FLUSH, FAR = (0, 0, 0), (-900, 6000, 300)


def airfield():
    def row(name, color, candela, places):
        string = {"offsets": places}
        add_light(Omni(name=name, primary={"color": color}, candela_value=candela, string=string))

    row("Edge", WARM, 2000, [(x, y, 0.3) for y in range(60, 2000, 60) for x in (-23, 23)])
    row("Threshold", GREEN, 3000, [(x, 0, 0) for x in range(-24, 25, 3)])
    row("Approach", WARM, 6000, [(x, -y, 1) for y in range(30, 400, 30) for x in range(-2, 3)])
    planes = {"upper_plane_angular_offset": 3.02, "lower_plane_angular_offset": 2.98}
    add_light(
        BlendDirectional(location=SLOPE, direction=(0, -1, 0), secondary={"color": RED}, **planes)
    )
    flashing = [Flashing(period=1, duration=0.5)]
    add_light(Omni(name="Beacon", location=BEACON, primary={"color": RED}, behaviors=flashing))
    add_light(Omni(location=BEHIND, primary={"color": GREEN}))
    add_light(Omni(location=FAR, primary={"color": RED}, candela_value=1e5))
    add_light(Infinite(direction=(1, 0.5, -0.6), diffuse_color=(0.008, 0.012, 0.02)))
    add_grid(size=6000)
    return add_box("Hangar", (30, 30, 30), location=(85, 150, 15))


class Screen:
    """What the viewport has drawn over the scene, read back after the extension's handler."""

    def __init__(self, ui):
        self.ui = ui
        bpy.types.SpaceView3D.draw_handler_add(self.read, (), "WINDOW", "POST_VIEW")

    def read(self):
        width, height = gpu.state.viewport_get()[2:]
        data = gpu.types.Buffer("FLOAT", width * height * 4)
        gpu.state.active_framebuffer_get().read_color(0, 0, width, height, 4, 0, "FLOAT", data=data)
        self.pixels = np.frombuffer(data, np.float32).reshape(height, width, 4)[..., :3]

    def color_at(self, place):
        (x, y), region = self.ui.pixel(place), self.ui.region()
        red, green, _ = self.pixels[int(y - region.y), int(x - region.x)]
        if max(red, green) < 0.2:
            return "dark"
        return "red" if red > 2 * green else "green" if green > 2 * red else "white"


def look(camera, eye, target=(0, 200, 0)):
    camera.location = eye
    camera.rotation_euler = (Vector(target) - Vector(eye)).to_track_quat("-Z", "Y").to_euler()


def scenario(ui):
    scene, space = bpy.context.scene, ui.area().spaces.active
    hangar, screen = airfield(), Screen(ui)
    scene.camera = add_object("Camera", bpy.data.cameras.new("Camera"))
    scene.camera.data.clip_start, scene.camera.data.clip_end = 1, 4000
    look(scene.camera, (0, -500, 50))
    space.region_3d.view_perspective, space.region_3d.view_camera_zoom = "CAMERA", 28
    for name in dir(bpy.types):  # the panels above View would push it out of the screenshot
        if name.startswith("DRM_LIGHTS_PT_") and name.endswith("_sidebar"):
            bpy.utils.unregister_class(getattr(bpy.types, name))
    space.overlay.show_overlays, space.show_region_ui = False, True
    with ui.inside():
        bpy.ops.drm_lights.night_view()
    yield from ui.until(warm_up.is_done)
    bpy.ops.drm_lights.bake()
    yield from ui.redraw()
    ui.region(kind="UI").active_panel_category = "DRM"
    yield from ui.screenshot("view")

    def colors(*places):
        return [screen.color_at(place) for place in places]

    seen = colors(SLOPE, BEACON, BEHIND, FLUSH, FAR)
    assert seen == ["white", "red", "dark", "green", "red"], seen

    look(scene.camera, (0, -500, 30))
    scene.frame_set(15)
    hangar.location.z = -50
    yield from ui.redraw()
    assert colors(SLOPE, BEACON, BEHIND) == ["red", "dark", "green"]

    scene.frame_set(1)
    bpy.data.objects["Beacon"].drm_light.primary_color = GREEN
    scene.drm_view.options.visibility = 900
    yield from ui.screenshot("view_fog")
    assert colors(BEACON, FAR) == ["green", "dark"]

    space.overlay.show_overlays, space.show_gizmo = True, False
    view = space.region_3d
    view.view_location, view.view_rotation = BEACON, (0.8, 0.6, 0, 0)
    for view.view_perspective in ("ORTHO", "PERSP"):
        for view.view_distance in (3, 100, 300):
            yield from ui.redraw()
            assert colors(BEACON) == ["green"], (view.view_perspective, view.view_distance)
    yield from ui.screenshot("view_overlays")
    space.overlay.show_overlays = scene.drm_view.show_points = False
    yield from ui.redraw()
    assert colors(BEACON) == ["dark"]

    # From the interface, a picture is named in the file browser, and opens in a window.
    scene.render.resolution_percentage = 10
    with ui.inside():
        bpy.ops.drm_lights.render("INVOKE_DEFAULT", use_view=True)
    yield from ui.redraw(5)
    window = bpy.context.window_manager.windows[-1]
    (browser,) = window.screen.areas
    browser.spaces.active.params.directory = bytes(ui.folder)
    browser.spaces.active.params.filename = "view.png"
    with bpy.context.temp_override(window=window, area=browser):
        bpy.ops.file.execute()
    yield from ui.until(lambda: "view.png" in bpy.data.images)
    pixels = read_picture(ui.folder / "view.png")
    assert pixels.shape[:2] == (ui.region().height, ui.region().width)
    assert pixels[len(pixels) // 2, pixels.shape[1] // 2, 1] > 0.6
    yield from ui.screenshot("view_picture")
