import bpy

from drm_lights import ConeDirectional, Infinite, Lobe, Positional, Spot
from drm_lights.addon.ui import light_list, warm_up
from drm_lights.core.lights import BEHAVIOR_CLASSES, LIGHT_CLASSES
from support import panels
from support.scenes import add_box, add_grid, add_light


def activate(obj):
    for other in bpy.context.view_layer.objects:
        other.select_set(other == obj)
    bpy.context.view_layer.objects.active = obj


def scenario(ui):
    scene, properties = bpy.context.scene, ui.area("PROPERTIES").spaces.active
    yield from panels.show_sidebar(ui)
    yield from ui.screenshot("panels_empty")

    add_grid(size=16, cuts=80)
    hangar = add_box("Hangar", location=(-4, 3, 1))
    add_box("Door", (1, 0.2, 1), parent=hangar, location=(0, -1.1, -0.5))
    add_light(Infinite(name="Sun", direction=(1, 1, -2), intensity=0.1))
    add_light(Positional(name="Porch", location=(7, 7, 1), radius=3))
    add_light(Positional(name="Spare", location=(7, -7, 1), active_light_value=False))
    flood = add_light(Spot(name="Flood", location=(2, 0, 4), horizontal_drop_off_rate=0.03))
    inside = Positional(name="Work Light", location=(-4, 0, 3), attached_to=("Hangar",))
    work = add_light(inside.replace(apply_to_children=True, override_infinite_lights=True))
    slope = add_light(
        ConeDirectional(
            name="Slope",
            location=(0, 6, 1),
            direction=(0, -1, 0),
            lobe=Lobe(horizontal_width=100, vertical_width=50),
            secondary={"color": (1, 0, 0), "intensity_level": 0.8},
            has_plane=True,
            plane_angular_offset=-5,
            minimum_color_intensity=0.1,
        )
    )
    activate(flood)
    yield from ui.redraw()
    properties.context = "OBJECT"
    yield from ui.screenshot("panels_default")

    yield from ui.until(warm_up.is_done)
    names = panels.arrange()
    with ui.inside():
        bpy.ops.drm_lights.add_variable()
        bpy.ops.drm_lights.add_color_table()
        bpy.ops.drm_lights.add_color(table=0)
    scene.drm_lights.variables[0].label = "time_of_day"
    activate(work)
    yield from panels.says(ui, "Lights Hangar and 1 child; overrides Sun")
    scene.cursor.location = (-4, 3, 2)
    yield from panels.says(ui, "Sun: overridden by Work Light")
    scene.cursor.location = (6, 0, 0)
    yield from panels.says(ui, "Flood: outside the lobe")

    strip = add_grid("Strip", location=(5, -5, 1))
    activate(strip)
    strip.drm_light.light_class, strip.drm_light.string_mode = "omni", "VERTICES"
    with ui.inside():
        for name in BEHAVIOR_CLASSES:
            bpy.ops.drm_lights.add_behavior(behavior_class=name)
        bpy.ops.drm_lights.attach()
    strip.drm_light.has_secondary, strip.drm_light.primary_table = True, "Colors"
    for name in LIGHT_CLASSES:
        strip.drm_light.light_class = name
        panels.drawn.clear()
        yield from ui.redraw()
        assert panels.drawn["DRM_LIGHTS_PT_light"] and panels.drawn["DRM_LIGHTS_PT_light_sidebar"]
    for tab in ("RENDER", "SCENE", "OBJECT"):
        properties.context = tab
        yield from ui.redraw()
    assert set(panels.drawn) == names

    strip.drm_light.control = "time_of_dya > 18"
    yield from panels.says(ui, 'did you mean "time_of_day"?')
    strip.drm_light.control = "time_of_day > 18"
    yield from panels.says(ui, "The light is off now")
    strip.drm_light.primary_index = 7
    yield from panels.says(ui, "index 7 is past the end")
    strip.drm_light.primary_index = 1
    strip.hide_render = True
    yield from panels.says(ui, "disabled in renders")
    strip.hide_render = False

    def show(name, parts, opened):
        panels.arrange(opened.__contains__, lambda panel: any(f"PT_{p}_s" in panel for p in parts))
        yield from ui.redraw(8)
        yield from ui.screenshot(name)

    yield from show("panels_time", ["light"], ["Behaviors"])
    yield from show("panels_string", ["light"], ["Color", "Control Link", "String"])
    yield from show("panels_shared", ["variables", "color_tables", "bake"], ["Scene", "Output"])
    bpy.data.objects.remove(strip)
    activate(slope)
    yield from show("panels_pattern", ["light"], ["Lobe", "Plane", "Pattern"])
    activate(work)
    yield from show("panels_scope", ["light"], ["Attenuation", "Scope"])
    scene.cursor.location = (2.5, 0, 0)
    bpy.context.window_manager.drm_preview.live = True
    yield from show("panels_probe", ["lights", "probe"], ["Giving Nothing"])

    # The list is the first panel now. Its rows are sorted by name, and Flood comes first.
    sidebar = ui.region(kind="UI")
    left, right, first_row = sidebar.x, sidebar.x + sidebar.width, sidebar.y + sidebar.height - 77
    yield from ui.press("LEFTMOUSE", (left + 120, first_row))
    assert bpy.context.view_layer.objects.active == flood
    yield from ui.press("LEFTMOUSE", (right - 70, first_row))
    assert bpy.context.window_manager.drm_preview.solo == flood.session_uid
    yield from ui.press("LEFTMOUSE", (right - 50, first_row))
    assert not flood.drm_light.active_light_value
    # Each click is at another place, or it would be a double click.
    for search, found, x in (("cone", slope, 80), ("W*LIGHT", work, 110), ("", flood, 140)):
        bpy.context.window_manager.drm_light_search = search
        yield from ui.redraw()
        rows = light_list.listed_rows(bpy.context)
        assert (rows.shown, rows.total) == (1 if search else 6, 6)
        yield from ui.press("LEFTMOUSE", (left + x, first_row))
        assert bpy.context.view_layer.objects.active == found, search

    with ui.inside():
        bpy.ops.wm.call_panel(name="DRM_LIGHTS_PT_presets")
    yield from ui.screenshot("panels_presets")
    yield from ui.press("ESC")
