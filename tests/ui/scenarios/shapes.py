import bpy
from mathutils import Vector

import drm_lights as drm
from drm_lights.addon.gizmos.overlay import MOST_IN_FULL
from drm_lights.addon.ui import warm_up
from drm_lights.core.lights import LIGHT_CLASSES, InlineColor, LightString, Lobe, Rotating
from support.scenes import add_light
from support.viewport import drawn, look, select

RED, GREEN, AMBER = (InlineColor(color=color) for color in ((1, 0, 0), (0, 1, 0.1), (1, 0.5, 0)))
WARM = {"diffuse_color": (1, 0.7, 0.3), "quadratic_attenuation_factor": 0.4, "radius": 6}
LEVEL = {"direction": (1, 0, 0)}


def lobe(horizontal, vertical):
    return Lobe(horizontal_width=horizontal, vertical_width=vertical)


GALLERY = {
    "positional": drm.Positional(**WARM),
    "spot": drm.Spot(lobe=lobe(70, 35), horizontal_drop_off_rate=0.015, **WARM, **LEVEL),
    "vrml_spot": drm.VrmlSpot(beam_width=15, cut_off_angle=32, **WARM, **LEVEL),
    "infinite": drm.Infinite(direction=(1, 0, -1)),
    "cone": drm.ConeDirectional(
        lobe=lobe(100, 70),
        primary=GREEN,
        secondary=RED,
        has_plane=True,
        plane_angular_offset=-5,
        minimum_color_intensity=0.15,
        invisible_behind=True,
        **LEVEL,
    ),
    "two_way": drm.ConeDirectional(
        lobe=lobe(180, 180), primary=GREEN, secondary=RED, use_full_intensity=True, **LEVEL
    ),
    "wide_cone": drm.ConeDirectional(lobe=lobe(360, 60), primary=AMBER, **LEVEL),
    "pyramid": drm.PyramidDirectional(lobe=lobe(70, 40), primary=AMBER, **LEVEL),
    "band": drm.PyramidDirectional(lobe=lobe(225, 20), use_full_intensity=True, **LEVEL),
    "blend": drm.BlendDirectional(
        secondary=RED, upper_plane_angular_offset=8, lower_plane_angular_offset=-8, **LEVEL
    ),
    "volume": drm.Volume(shape="cylinder", size=(9, 5, 9), primary=GREEN, **LEVEL),
    "omni": drm.Omni(primary=AMBER, light_extinguishing_range=6),
    "off": drm.ConeDirectional(primary=GREEN, active_light_value=False, **LEVEL),
    "invalid": drm.Omni(),
}


def scenario(ui):
    ui.area().spaces.active.overlay.show_cursor = False
    yield from look(ui, distance=26, turn=25)
    for name in LIGHT_CLASSES:
        with ui.inside():
            bpy.ops.drm_lights.add(light_class=name)
        yield from ui.redraw()
        assert list(drawn(ui).figures) == [bpy.context.object.name]
    yield from ui.until(lambda: drawn(ui).time is not None)  # redraws by itself once warm
    assert warm_up.is_done()
    yield from gallery(ui)
    yield from behaviors_and_strings(ui)
    yield from switches(ui)


def gallery(ui):
    for name, light in GALLERY.items():
        bpy.data.batch_remove([*bpy.data.objects])
        select(obj := add_light(light))
        obj.drm_light.control = "fog" if name == "invalid" else ""
        yield from ui.screenshot(f"shape_{name}")
        assert bool(drawn(ui).figures) == (name != "invalid")
    bpy.data.batch_remove([*bpy.data.objects])


def behaviors_and_strings(ui):
    for number, light in enumerate(GALLERY.values()):
        add_light(light.replace(location=(number % 7 * 3 - 9, 5 + number // 7 * 4, 0)))
    lamps = LightString(offsets=[(2 * x - 10, -5, 0) for x in range(11)])
    add_light(drm.ConeDirectional(primary=GREEN, direction=(0, -1, 0), string=lamps))
    beacon = add_light(GALLERY["pyramid"].replace(name="Beacon", behaviors=[Rotating(period=4)]))
    select(beacon)
    bpy.context.scene.frame_set(25)
    yield from ui.screenshot("shape_outlines")
    assert (Vector(drawn(ui).figures["Beacon"].frame[2]) - Vector((0, -1, 0))).length < 1e-5
    assert len(bpy.data.objects) > MOST_IN_FULL
    select(beacon, *bpy.data.objects)
    yield from ui.screenshot("shape_crowd")
    assert list(drawn(ui).figures) == ["Beacon"]
    select(beacon)


def switches(ui):
    yield from ui.redraw()
    assert drawn(ui).others.drawings(0)
    with ui.inside():
        bpy.ops.view3d.localview(frame_selected=False)
    yield from ui.redraw()
    assert list(drawn(ui).figures) == ["Beacon"]
    assert not drawn(ui).others.drawings(0)
    with ui.inside():
        bpy.ops.view3d.localview(frame_selected=False)
    yield from ui.hover(ui.center())
    with ui.inside():
        bpy.ops.wm.call_panel(name="VIEW3D_PT_overlay")
    yield from ui.screenshot("shape_switches")
    yield from ui.press("ESC")
