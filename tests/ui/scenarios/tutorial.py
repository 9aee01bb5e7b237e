"""Follows docs/tutorial.md step by step, and takes its pictures and the README's."""

import math

import bpy
import numpy as np
from mathutils import Vector

from drm_lights.addon.bake.freshness import out_of_date
from drm_lights.addon.gizmos.aiming import aim_place
from drm_lights.addon.gizmos.paint import View
from drm_lights.addon.ui import warm_up
from drm_lights.addon.ui.bake_operators import status
from support import panels
from support.extension import PROJECT
from support.scenes import displayed, scene_lights
from support.viewport import drawn, look, select

# How far below the top of the sidebar its buttons are.
LIVE_PREVIEW, LAYERS, BAKE = 46, 66, 124
SQUARE = {"at": (2.2, 4.6, 1.8), "distance": 23, "tilt": 72, "turn": 25}
CLOSE_UP = {"at": (1.9, 5.4, 2.0), "distance": 18.5, "tilt": 75, "turn": 36}
WALL = Vector((-5, 5, 2.5))
ABOVE, BELOW = (-5, 5, 3), (-5, 5, 1.7)
POOL, BESIDE_POOL = (1.4, 2.9, 0), (4, -3, 0)
DIGITS = ("ZERO", "ONE", "TWO", "THREE", "FOUR", "FIVE", "SIX", "SEVEN", "EIGHT", "NINE")
KEYS = {str(digit): key for digit, key in enumerate(DIGITS)} | {".": "PERIOD", "-": "MINUS"}


def scenario(ui):
    for step in (night, spot, cone, bake, export):
        yield from step(ui)


def add(ui, light_class):
    with ui.inside():
        bpy.ops.drm_lights.add(light_class=light_class)
    return bpy.context.object.drm_light


def light():
    return next(each for each in scene_lights() if each.name == bpy.context.object.name)


def transform(ui, key, axis, amount):
    yield from ui.send("MOUSEMOVE", "NOTHING", ui.center())
    for letter in key + axis + str(amount):
        yield from ui.send(KEYS.get(letter, letter), "PRESS", ui.center(), unicode=letter)
    yield from ui.send("RET", "PRESS", ui.center())
    yield


def move(ui, *amounts):
    for axis, amount in zip("XYZ", amounts, strict=True):
        yield from transform(ui, "G", axis, amount)


def click(ui, down, across=125):
    sidebar = ui.region(kind="UI")
    yield from ui.press("LEFTMOUSE", (sidebar.x + across, sidebar.y + sidebar.height - down))


def active_figure(ui):
    """The active light as it is drawn, and the size of its lobe."""
    figure = drawn(ui).figures[bpy.context.object.name]
    with ui.inside():
        return figure, figure.lobe_size(
            View.of(bpy.context), bpy.context.scene.drm_overlay.lobe_size
        )


def drag(ui, field, value, picture=None):
    yield from ui.redraw()
    figure, size = active_figure(ui)
    handle = next(handle for handle in figure.handles if handle.field == field)
    start, end = (
        ui.pixel(figure.matrix @ Vector(handle.position(at, size))) for at in (handle.value, value)
    )
    yield from ui.drag(start, end, release=False, ctrl=True)
    if picture:
        yield from ui.screenshot(picture)
    yield from ui.send("LEFTMOUSE", "RELEASE", end, ctrl=True)
    yield from ui.redraw()


def night(ui):
    bpy.context.preferences.system.viewport_aa = "OFF"  # slow without a graphics card
    page = (PROJECT / "docs" / "tutorial.md").read_text("utf-8")
    with ui.inside():
        exec(page.split("```python")[1].split("```")[0], {})
        bpy.ops.drm_lights.night_view()
    space = ui.area().spaces.active
    space.show_region_toolbar = space.show_region_tool_header = space.show_gizmo_navigate = False
    for clutter in ("floor", "axis_x", "axis_y", "cursor", "text"):
        setattr(space.overlay, f"show_{clutter}", False)
    yield from look(ui, **SQUARE)
    yield from panels.show_sidebar(ui)
    (unlit,) = yield from panels.screen_colors(ui, "tutorial_unlit", [POOL])
    assert unlit.max() < 70, unlit
    yield from click(ui, LIVE_PREVIEW)
    assert bpy.context.window_manager.drm_preview.live
    settings = add(ui, "infinite")
    with ui.inside():
        bpy.ops.drm_lights.apply_preset(name="Moonlight")
    settings.intensity = 0.06
    yield from transform(ui, "R", "Y", 60)
    yield from transform(ui, "G", "Z", 20)
    yield from ui.until(warm_up.is_done)


def spot(ui):
    settings = add(ui, "spot")
    yield from move(ui, 2, 3.5, 5.5)
    settings.diffuse_color, settings.radius = (1, 0.6, 0.22), 10
    yield from drag(ui, "lobe_vertical_width", 90)
    yield from drag(ui, "lobe_horizontal_width", 100, "tutorial_spot")
    assert light().location == (2, 3.5, 5.5)
    assert (light().lobe.horizontal_width, light().lobe.vertical_width) == (100, 90)
    settings.horizontal_drop_off_rate, settings.vertical_drop_off_rate = 0.02, 0.022
    pool, beside = yield from panels.screen_colors(ui, "tutorial_soft", [POOL, BESIDE_POOL])
    assert pool[0] > 180 > pool[2] and beside[0] < beside[2] < 100, (pool, beside)


def cone(ui):
    settings = add(ui, "cone_directional")
    yield from move(ui, -5, -1, 2.5)
    yield from look(ui, **SQUARE | {"at": WALL})  # or the sight would be off the screen
    yield from ui.drag(ui.pixel(aim_place(*active_figure(ui))), ui.pixel(WALL))
    assert math.degrees(Vector(light().direction).angle((0, 1, 0))) < 1, light().direction
    settings.primary_color = 0, 1, 0.15
    settings.has_secondary, settings.secondary_color = True, (1, 0.02, 0.02)
    settings.minimum_color_intensity = 0.002
    yield from drag(ui, "lobe_horizontal_width", 50)
    yield from drag(ui, "lobe_vertical_width", 35)
    settings.has_plane = True
    bpy.context.scene.drm_overlay.lobe_size = 200
    yield from look(ui, **CLOSE_UP)
    yield from drag(ui, "plane_angular_offset", -3, "tutorial_cone")
    assert (light().lobe.horizontal_width, light().lobe.vertical_width) == (50, 35)
    assert light().plane_angular_offset == -3

    settings.illuminates = True
    yield from click(ui, LAYERS)
    assert bpy.context.window_manager.drm_preview.layer == "light"
    yield from ui.hover(ui.center("OUTLINER"))
    yield from ui.screenshot("tutorial_authoring")


def assert_is_baked():
    points, _, colors = displayed()
    above, below, pool, beside = (
        colors[np.linalg.norm(points - place, axis=1).argmin()]
        for place in (ABOVE, BELOW, POOL, BESIDE_POOL)
    )
    assert above[1] > 3 * above[0] and below[0] > 3 * below[1], (above, below)
    assert pool[0] > 0.5 > pool[2] and beside[0] < beside[2] < 0.2, (pool, beside)


def bake(ui):
    assert not any(mesh.color_attributes for mesh in bpy.data.meshes)
    bpy.context.scene.drm_bake.options.shadows = True
    yield from look(ui, **SQUARE)
    select()
    yield from click(ui, BAKE)
    yield from ui.until(lambda: status.report)
    first = status.report
    bpy.data.objects["Spot"].drm_light.intensity = 1.2
    yield from ui.until(lambda: out_of_date(bpy.context))
    yield from ui.redraw()
    yield from click(ui, BAKE)
    yield from ui.until(lambda: status.report is not first)
    assert not out_of_date(bpy.context)
    assert ui.area().spaces.active.shading.color_type == "VERTEX"
    assert_is_baked()
    assert {*bpy.data.objects["Grid"].data.color_attributes.keys()} == {"drm_light", "drm_signal"}
    yield from ui.hover(ui.center("OUTLINER"))
    yield from ui.screenshot("tutorial_baked")


def export(ui):
    def shapes():
        return {each.name: (type(each), getattr(each, "lobe", None)) for each in scene_lights()}

    path, before = str(ui.folder / "square.glb"), shapes()
    with ui.inside():
        bpy.ops.drm_lights.export_lights(filepath=path, unlit=True)
        bpy.data.batch_remove([*bpy.data.objects])
        bpy.ops.drm_lights.import_lights(filepath=path)
    assert len(before) == 3 and shapes() == before
    assert_is_baked()
    yield
