import bpy
import pytest

from drm_lights import Flashing, Infinite, Omni, Positional, Rotating, Spot
from drm_lights.addon.scene.animation import animation_curves
from drm_lights.addon.ui import light_list, presets
from drm_lights.addon.ui.probe_panel import read_cursor
from drm_lights.addon.ui.starters import STARTERS
from support.scenes import add_box, add_grid, add_light, add_object, scene_lights

ops = bpy.ops.drm_lights


def active(light):
    obj = bpy.context.view_layer.objects.active = add_light(light)
    obj.select_set(True)
    return obj


def test_a_removed_behavior_takes_its_keyframes_along(scene):
    obj = active(Omni(behaviors=[Flashing(period=period) for period in (2, 3, 4)]))
    behaviors = obj.drm_light.behaviors
    for index in (0, 2):
        behaviors[index].keyframe_insert("period")
    twin = obj.copy()
    ops.remove_behavior(index=0)
    scene.frame_set(2)
    assert [behavior.period for behavior in behaviors] == [3, 4]
    assert [c.data_path for c in animation_curves(obj)] == ["drm_light.behaviors[1].period"]
    assert len(animation_curves(twin)) == 2


def test_links_and_keyframes_follow_a_renamed_variable(scene):
    ops.add_variable()
    variable = scene.drm_lights.variables[0]
    for frame in (1, 21):
        variable.value = frame
        variable.keyframe_insert("value", frame=frame)
    obj = active(Omni(control="variable > 18"))
    variable.label = "time of day"
    assert obj.drm_light.control == "time_of_day > 18"
    scene.frame_set(1)
    assert variable.value == 1
    with pytest.raises(RuntimeError, match="still used by Omni"):
        ops.remove_variable(index=0)


def test_lights_keep_their_color_as_its_table_is_edited(scene):
    ops.add_color_table()
    ops.add_color(table=0)
    table = scene.drm_lights.color_tables[0]
    table.colors[1].color = (0, 1, 0)
    active(Omni(primary={"table": "Colors", "index": 1}))
    table.label = "Aviation"
    ops.remove_color(table=0, index=0)
    assert scene_lights().resolved()[0].primary.color == (0, 1, 0)
    for remove in (ops.remove_color, ops.remove_color_table):
        with pytest.raises(RuntimeError, match="still used"):
            remove(index=0)


def test_changing_class_keeps_shared_fields(scene):
    active(Spot(radius=7, diffuse_color=(1, 0, 0))).drm_light.light_class = "vrml_spot"
    (light,) = scene_lights()
    assert (light.CLASS, light.radius, light.diffuse_color) == ("vrml_spot", 7, (1, 0, 0))


def test_copy_to_selected_keeps_places_and_attachments(scene):
    add_box("Hangar").select_set(True)
    active(Positional(name="To", location=(4, 0, 0), attached_to=["Hangar"]))
    active(Spot(name="From", radius=7, behaviors=[Rotating(period=3)]))
    ops.copy_to_selected()
    lights = {light.name: light for light in scene_lights()}
    kept = {"name": "To", "location": (4, 0, 0), "attached_to": ("Hangar",)}
    assert len(lights) == 2 and lights["To"] == lights["From"].replace(**kept)


def test_presets(scene, tmp_path, monkeypatch):
    monkeypatch.setattr(presets, "_folder", lambda: tmp_path)
    active(Spot(radius=7, behaviors=[Flashing()], active_light_value=False))
    before = scene_lights()
    ops.save_preset(name="My Lamp")
    for name, starter in STARTERS.items():
        ops.apply_preset(name=name)
        assert type(scene_lights().lights[0]) is type(starter)
    ops.apply_preset(name="My Lamp")
    assert scene_lights() == before
    with pytest.raises(RuntimeError, match="exists already"):
        ops.save_preset(name="my lamp")
    ops.remove_preset(name="My Lamp")
    assert not list(tmp_path.iterdir())


def test_presets_and_variables_keep_names_in_any_script(scene, tmp_path, monkeypatch):
    monkeypatch.setattr(presets, "_folder", lambda: tmp_path)
    active(Spot())
    for name in ("街灯", "Straße 2.5 m", "../up"):
        ops.save_preset(name=name)
    assert {path.stem for path in tmp_path.iterdir()} == {"街灯", "Straße 2.5 m", "_._up"}
    ops.add_variable()
    variable, obj = scene.drm_lights.variables[0], active(Omni(control="variable < 1"))
    variable.label = "夜 m²"
    assert obj.drm_light.control == "夜_m2 < 1"
    assert all(light.active_light_value for light in scene_lights().resolved())


def test_a_light_from_a_library_takes_no_preset(scene, tmp_path):
    path = str(tmp_path / "library.blend")
    bpy.data.libraries.write(path, {add_light(Spot(name="Lamp"))})
    with bpy.data.libraries.load(path, link=True) as (_, linked):
        linked.objects = ["Lamp"]
    scene.collection.objects.link(linked.objects[0])
    bpy.context.view_layer.objects.active = linked.objects[0]
    with pytest.raises(RuntimeError, match="comes from a library"):
        ops.apply_preset(name="Bulb")


def test_the_list_is_sorted_and_its_search_follows_a_change_of_class(scene):
    lights = [add_light(Spot(name=name)) for name in ("b", "C", "a")]
    add_object("Spotless")

    def listed():
        rows = light_list.listed_rows(bpy.context)
        ordered = sorted(zip(rows.order, rows.flags, scene.objects.keys(), strict=True))
        return [name for _, flag, name in ordered if flag]

    bpy.context.window_manager.drm_light_search = "spot"
    assert listed() == ["a", "b", "C"]
    lights[0].drm_light.light_class = "omni"
    assert listed() == ["a", "C"]


def test_select_what_it_lights(scene):
    for name, x in (("Near", 0), ("Far", 50), ("Shut", 2)):
        add_grid(name, location=(x, 0, 0))
    add_light(Infinite(attached_to=["Shut"], override_positional_lights=True))
    active(Positional(location=(0, 0, 3), radius=10))
    ops.select_lit()
    assert [obj.name for obj in bpy.context.selected_objects] == ["Near"]
    bpy.context.object.hide_render = True
    with pytest.raises(RuntimeError, match="disabled in renders"):
        ops.select_lit()


@pytest.mark.parametrize("scale", [(1, 1, 0), (-1, 2, 1)])
def test_the_cursor_finds_a_flattened_or_mirrored_surface_but_no_collapsed_one(scene, scale):
    add_grid(scale=scale, location=(0, 0, -0.01))
    add_box(scale=(0, 0, 0))
    add_light(Infinite())
    reading = read_cursor(bpy.context)
    assert (reading.on, reading.totals["light"]) == ("Ground", [1, 1, 1])


def test_the_cursor_takes_the_scope_and_normal_of_the_surface_under_it(scene):
    add_box("Hangar", scale=(1, 1, 2))
    add_light(Infinite(name="Sun"))
    lamp = Positional(name="Lamp", location=(0, 0, 5), attached_to=["Hangar"])
    add_light(lamp.replace(override_infinite_lights=True))
    expected = {
        (0, 0, 2): ["overridden by Lamp", "100.0% of the light"],
        (0, 0, -2): ["overridden by Lamp", "the surface faces away"],
        (0, 0, 3): ["50.0% of the light"] * 2,
    }
    for place, words in expected.items():
        scene.cursor.location = place
        shares = read_cursor(bpy.context).by_name
        assert [shares[name].in_words() for name in ("Sun", "Lamp")] == words


def test_the_cursor_finds_the_surface_of_a_text(scene):
    bpy.ops.object.text_add()
    bpy.context.object.data.body = "\N{EM DASH}"
    add_light(Infinite(direction=(0, 0, 1)))
    evaluated = bpy.context.object.evaluated_get(bpy.context.evaluated_depsgraph_get())
    scene.cursor.location = evaluated.to_mesh().polygons[0].center
    assert read_cursor(bpy.context).dark[0].reason == "the surface faces away"
