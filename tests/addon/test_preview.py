import bpy
import numpy as np
import pytest

from drm_lights import Flashing, Infinite, Omni, Positional, Spot
from drm_lights.addon.preview.drawing import picture
from support.lights import random_lights
from support.scenes import add_box, add_collection, add_grid, add_light, add_object, colors


@pytest.fixture
def preview(scene):
    settings = bpy.context.window_manager.drm_preview
    settings.live, settings.layer = True, "light"
    yield settings
    bpy.context.window_manager.drm_preview.live = False


def shown(name="Ground"):
    patches = picture(bpy.context).patches
    (rows,) = (p.colors[m.span] for p in patches for m in p.members if m.name == name)
    return rows[:, :3]


def test_after_any_edits_the_preview_equals_a_bake(scene, preview):
    ground, box = add_grid(size=120, cuts=150), add_box(location=(3, 0, 2))
    lights = [add_light(light) for light in random_lights(seed=1, each=1)]
    beacon = add_light(Positional(location=(50, 50, 3), radius=9, behaviors=[Flashing()]))
    inside = add_light(Spot(location=(3, 0, 9), attached_to=["Ground"]))
    edits = [
        lambda: setattr(lights[1], "location", (-40, 30, 5)),
        lambda: scene.frame_set(20),
        lambda: setattr(box, "location", (-9, 4, 2)),
        lambda: setattr(inside.drm_light, "override_infinite_lights", True),
        lambda: setattr(box, "parent", ground),
        lambda: bpy.data.objects.remove(lights[0]),
        lambda: setattr(beacon, "name", "Renamed"),
        lambda: setattr(lights[2], "hide_render", True),
        lambda: setattr(ground.data.vertices[0], "co", (0, 0, 7)),
    ]
    for edit in edits:
        shown()
        edit()
        expected = [shown(), shown("Box")]
        bpy.ops.drm_lights.bake()
        for obj, values in zip((ground, box), expected, strict=True):
            np.testing.assert_allclose(values, colors(obj), rtol=1e-4, atol=1e-6)
        preview.live = True


def test_only_what_a_light_reaches_is_recomputed(preview):
    add_grid(size=800, cuts=500)
    add_light(Infinite())
    lamp = add_light(Positional(location=(0, 0, 3), radius=10))
    total = len(shown())
    lamp.location.x = 5
    assert shown().max() > 1.9
    assert 0 < picture(bpy.context).lighting.relit < total / 8


def test_instances_are_lit_where_they_stand(preview):
    kit = add_collection("Kit", in_scene=False)
    add_grid("Tile", collection=kit)
    for name, x in (("Near", 0), ("Far", 50)):
        add_object(name, instance_type="COLLECTION", instance_collection=kit, location=(x, 0, 0))
    add_light(Positional(location=(0, 0, 3), radius=10))
    assert shown("Near/Tile#0").all() and not shown("Far/Tile#0").any()
    bpy.data.objects["Far"].location.x = 1
    assert shown("Far/Tile#0").all()


def test_bakes_and_files_stay_as_they_are_and_loading_forgets(preview, tmp_path):
    ground, sun = add_grid(), add_light(Infinite(intensity=0.5))
    bpy.ops.drm_lights.bake()
    bpy.ops.wm.save_as_mainfile(filepath=str(tmp_path / "half.blend"))
    preview.false_color = True
    np.testing.assert_array_equal(shown(), 0.5)
    preview.live, sun.drm_light.intensity = True, 2
    np.testing.assert_array_equal(shown(), 2)
    assert ground.data.color_attributes.keys() == ["drm_light"]
    np.testing.assert_array_equal(colors(ground), 0.5)
    bpy.ops.wm.open_mainfile(filepath=str(tmp_path / "half.blend"))
    bpy.context.window_manager.drm_preview.live = True
    np.testing.assert_array_equal(shown(), 0.5)


def test_solo_changes_the_preview_and_not_the_bake(preview):
    ground = add_grid()
    add_light(Infinite(name="Dim", intensity=0.25))
    add_light(Infinite(name="Bright"))
    bpy.ops.drm_lights.solo(light="Dim")
    np.testing.assert_array_equal(shown(), 0.25)
    bpy.ops.drm_lights.bake()
    np.testing.assert_array_equal(colors(ground), 1.25)


def test_solo_ends_with_its_light(preview):
    add_grid()
    dim, _ = add_light(Infinite(name="Dim", intensity=0.25)), add_light(Infinite())
    bpy.ops.drm_lights.solo(light="Dim")
    bpy.data.objects.remove(dim)
    np.testing.assert_array_equal(shown(), 1)


def test_auto_shows_the_signal_of_an_active_light_point(preview):
    add_grid()
    add_light(Infinite())
    point, preview.layer = add_light(Omni(primary={"color": (1, 0, 0)})), "auto"
    assert shown()[0].tolist() == [1, 1, 1]
    bpy.context.view_layer.objects.active = point
    assert shown()[0].tolist() == [1, 0, 0]


def test_one_click_shows_another_baked_attribute(preview):
    ground = add_grid()
    ground.modifiers.new("More", "SUBSURF")
    add_light(Infinite(ambient_color=(0.25, 0.25, 0.25)))
    bpy.ops.drm_lights.bake(separate_terms=True)
    np.testing.assert_allclose(shown(), 1.25, rtol=1e-6)
    bpy.ops.drm_lights.show_bake(attribute="drm_ambient")
    np.testing.assert_array_equal(shown(), 0.25)


@pytest.mark.parametrize("mode", ["EDIT", "VERTEX_PAINT"])
def test_a_mesh_is_left_uncovered_while_it_is_worked_on(preview, mode):
    bpy.context.view_layer.objects.active = add_grid()
    add_light(Infinite())
    assert shown().all()
    bpy.ops.object.mode_set(mode=mode)
    assert not picture(bpy.context).patches
    bpy.ops.object.mode_set(mode="OBJECT")
    assert shown().all()
