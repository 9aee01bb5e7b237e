"""Each handle is grabbed where geometry says that it must be, and dragged to a known place."""

import math

import bpy
from mathutils import Vector

import drm_lights as drm
from drm_lights.addon.gizmos.figures import AIM_DISTANCE
from drm_lights.addon.gizmos.paint import View
from drm_lights.core.lights import InlineColor, Lobe, Rotating
from support.scenes import add_grid, add_light, add_object, scene_lights
from support.viewport import drawn, look, select

RED = InlineColor(color=(1, 0, 0))
NORTH = {"name": "L", "direction": (0, 1, 0)}  # so that across is +X, and up is +Z
X, Y, Z = Vector((1, 0, 0)), Vector((0, 1, 0)), Vector((0, 0, 1))


def scenario(ui):
    overlay = ui.area().spaces.active.overlay
    overlay.show_floor = overlay.show_ortho_grid = overlay.show_cursor = False
    parts = spot, modifiers, vrml_spot, planes, volume, parents_and_units, animation, aim
    for part in parts:
        yield from part(ui)


def light():
    return scene_lights().lights[0]


def only(ui, new_light, **view):
    bpy.data.batch_remove([*bpy.data.objects])
    select(add_light(new_light))
    yield from look(ui, **{"tilt": 0, "turn": 0, "distance": 25} | view)


def lobe_length(ui):
    """In scene units."""
    with ui.inside():
        (figure,) = drawn(ui).figures.values()
        return figure.lobe_size(View.of(bpy.context), 150) / figure.unit


def swing(ui, side, degrees, length=1, ahead=Y, origin=(0, 0, 0)):
    angle = math.radians(degrees)
    direction = math.cos(angle) * ahead + math.sin(angle) * side
    return ui.pixel(Vector(origin) + direction * length * lobe_length(ui))


def near(value, expected, tolerance):
    assert abs(value - expected) <= tolerance, f"{value} is not {expected}"


def push_undo(ui):
    with ui.inside():
        bpy.ops.ed.undo_push()


def spot(ui):
    yield from only(ui, drm.Spot(radius=8, **NORTH), tilt=40, turn=50, distance=35)
    push_undo(ui)
    yield from ui.drag(swing(ui, X, 30), swing(ui, X, 50), release=False)
    yield from ui.screenshot("handle_dragging")
    yield from ui.send("LEFTMOUSE", "RELEASE", swing(ui, X, 50))
    near(light().lobe.horizontal_width, 100, 2)
    yield from look(ui, tilt=80, turn=70, distance=35)
    yield from ui.drag(swing(ui, -Z, 30), swing(ui, -Z, 15))
    near(light().lobe.vertical_width, 30, 2)
    yield from ui.drag(ui.pixel(8 * Y), ui.pixel(10 * Y))
    near(light().radius, 10, 0.1)
    yield from ui.press("Z", ctrl=True)
    near(light().radius, 8, 1e-5)
    near(light().lobe.vertical_width, 30, 2)
    yield from ui.press("Z", ctrl=True)
    assert light().lobe.vertical_width == 60
    near(light().lobe.horizontal_width, 100, 2)
    yield from ui.redraw()
    assert drawn(ui).figures["L"].light == light()


def modifiers(ui):
    yield from only(ui, drm.PyramidDirectional(**NORTH))
    yield from ui.drag(swing(ui, X, 30), swing(ui, X, 43), ctrl=True)
    assert light().lobe.horizontal_width == 85
    yield from ui.drag(swing(ui, X, 42.5), swing(ui, X, 72.5), shift=True)
    near(light().lobe.horizontal_width, 85 + 6, 1)
    before = light()
    half = before.lobe.horizontal_width / 2
    yield from ui.drag(swing(ui, -X, half), swing(ui, -X, 150), release=False)
    near(light().lobe.horizontal_width, 300, 2)
    yield from ui.send("ESC", "PRESS", ui.center())
    yield from ui.send("LEFTMOUSE", "RELEASE", ui.center())
    assert light() == before
    bpy.context.scene.drm_overlay.show_handles = False
    yield from ui.redraw()
    yield from ui.drag(swing(ui, X, half), swing(ui, X, 80))
    assert light() == before
    bpy.context.scene.drm_overlay.show_handles = True


def vrml_spot(ui):
    yield from only(ui, drm.VrmlSpot(**NORTH))
    yield from ui.drag(swing(ui, -X, 20), swing(ui, -X, 120))
    assert light().cut_off_angle == 90
    yield from ui.drag(swing(ui, X, 15), swing(ui, X, 40))
    near(light().beam_width, 40, 1)


def planes(ui):
    def plane(degrees, length):
        """Seen from the side without perspective."""
        return swing(ui, Z, degrees, length * math.cos(math.radians(20)))

    side = {"tilt": 90, "turn": 90, "projection": "ORTHO"}
    yield from only(ui, drm.ConeDirectional(has_plane=True, secondary=RED, **NORTH), **side)
    yield from ui.drag(plane(0, 1.15), plane(12, 1.15), ctrl=True)
    assert light().plane_angular_offset == 12
    yield from only(ui, drm.BlendDirectional(secondary=RED, **NORTH), **side)
    yield from ui.drag(plane(0, 1.15), plane(10, 1.15), ctrl=True)
    yield from ui.drag(plane(0, 1.3), plane(20, 1.3))
    assert light().lower_plane_angular_offset == light().upper_plane_angular_offset == 10
    yield from ui.drag(plane(10, 1.3), plane(-8, 1.3))
    near(light().lower_plane_angular_offset, -8, 0.6)


def volume(ui):
    yield from only(ui, drm.Volume(shape="box", size=(8, 4, 6), **NORTH), tilt=60, turn=30)
    yield from ui.drag(ui.pixel(-4 * X), ui.pixel(-5.51 * X), ctrl=True)
    yield from ui.drag(ui.pixel(2 * Z), ui.pixel(3 * Z))
    assert light().size[::2] == (11, 6)
    near(light().size[1], 6, 0.1)
    yield from only(ui, drm.Omni(name="L", light_extinguishing_range=6))
    yield from ui.drag(ui.pixel(6 * X), ui.pixel(8 * X))
    near(light().light_extinguishing_range, 8, 0.1)


def parents_and_units(ui):
    bpy.context.scene.unit_settings.scale_length = 0.01
    yield from only(ui, drm.Spot(radius=0.03, **NORTH), distance=35)
    obj, origin = bpy.context.object, Vector((2, 1, 0))
    obj.parent = add_object("Mast", location=origin, rotation_euler=(0, 0, math.pi / 2))
    obj.parent.scale = (2, 1, 0.5)  # the radius is now 6 units, toward -X
    yield from ui.redraw()
    yield from ui.drag(ui.pixel(origin - 6 * X), ui.pixel(origin - 9 * X))
    near(light().radius, 0.09, 0.001)
    near(obj.drm_light.radius, 4.5, 0.05)
    yield from ui.drag(*(swing(ui, Y, angle, 1, -X, origin) for angle in (30, 60)))
    near(light().lobe.horizontal_width, 120, 2)
    bpy.context.scene.unit_settings.scale_length = 1


def animation(ui):
    scene = bpy.context.scene
    yield from only(ui, drm.ConeDirectional(behaviors=[Rotating(period=4)], **NORTH))
    obj = bpy.context.object
    for frame, x, width in ((1, 0, 60), (25, -3, 40)):
        obj.location.x, obj.drm_light.lobe_horizontal_width = x, math.radians(width)
        obj.keyframe_insert("location", frame=frame)
        obj.keyframe_insert("drm_light.lobe_horizontal_width", frame=frame)
    scene.frame_set(1)
    yield from ui.until(lambda: drawn(ui).time is not None)
    scene.frame_set(25)  # a quarter turn: it faces +X
    scene.tool_settings.use_keyframe_insert_auto = True
    yield from ui.redraw()
    yield from ui.drag(*(swing(ui, Y, angle, 1, X, -3 * X) for angle in (20, 45)), ctrl=True)
    scene.tool_settings.use_keyframe_insert_auto = False
    scene.frame_set(1)
    assert light().lobe.horizontal_width == 60
    scene.frame_set(25)
    assert light().lobe.horizontal_width == 90
    scene.frame_set(1)


def aim(ui):
    wide = Lobe(horizontal_width=80, vertical_width=40)
    yield from only(ui, drm.Spot(lobe=wide, location=(0, 0, 4), **NORTH), tilt=60, turn=60)
    obj, target = bpy.context.object, Vector((4, 2, 0))
    obj.parent = add_object("Mast", scale=(2, 0.5, 1), rotation_euler=(0, 0, 0.3))
    add_grid(size=30)
    push_undo(ui)
    yield from ui.redraw()
    before = light()
    handle = swing(ui, X, 0, AIM_DISTANCE, Vector(before.direction), before.location)
    yield from ui.drag(handle, ui.pixel(target), release=False)
    yield from ui.screenshot("handle_aiming")
    yield from ui.send("LEFTMOUSE", "RELEASE", ui.pixel(target))
    direction = Vector(light().direction)
    near(math.degrees(direction.angle(target - 4 * Z)), 0, 0.7)
    near(direction.cross(light().vertical_axis).z, 0, 1e-4)  # it is still level
    yield from ui.press("Z", ctrl=True)
    assert light() == before
