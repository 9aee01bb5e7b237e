"""Scenes in which the viewport differs from a render, names collide, or numbers degenerate."""

import math

import bpy
import numpy as np
import pytest
from mathutils import Matrix

from drm_lights import Infinite, InputError, Omni
from drm_lights.addon.bake import freshness
from drm_lights.addon.bake.pipeline import bake
from drm_lights.core.baking.options import BakeOptions
from support.copies import (
    LAMP,
    assert_lit_as_it_stands,
    displayed_shape,
    instance,
    lamp_places,
    lamp_post,
    scatter,
)
from support.scenes import (
    add_box,
    add_collection,
    add_grid,
    add_light,
    add_object,
    colors,
    displayed,
)

pytestmark = pytest.mark.usefixtures("scene")


def test_a_collection_that_is_both_shown_and_instanced_is_not_doubled():
    street = add_collection("Street")
    street.instance_offset = (1, 2, 0)
    instance(lamp_post(), collection=street)
    instance(street, "Next street", location=(0, 9, 0))
    shape, lamps = displayed_shape(), lamp_places()
    for _ in range(2):
        assert bake(bpy.context, BakeOptions()).lamps == 2
        np.testing.assert_allclose(displayed_shape(), shape, atol=1e-5)
        assert lamp_places() == lamps
        assert_lit_as_it_stands()
        assert freshness.out_of_date(bpy.context) == []


def test_a_modifier_that_only_renders_is_baked():
    add_light(LAMP)
    array = add_box().modifiers.new("Array", "ARRAY")
    array.relative_offset_displace.x, array.show_viewport = 2, False
    for _ in range(2):
        bpy.ops.drm_lights.bake()
    assert not array.show_viewport and freshness.out_of_date(bpy.context) == []
    assert_lit_as_it_stands(tolerance=1e-3)
    array.show_viewport = True
    assert_lit_as_it_stands()


def test_lights_from_a_modifier_that_does_not_render_do_not_shine():
    ground = add_grid()
    add_light(Infinite())
    scatter(spawner := add_grid("Spawner"), lamp_post())
    spawner.modifiers[0].show_render = False
    bpy.ops.drm_lights.bake()
    assert (colors(ground) == 1).all() and freshness.out_of_date(bpy.context) == []


def test_sharp_edges_stay_sharp_at_another_subdivision_level():
    add_light(Infinite())
    subdivision = add_box().modifiers.new("Subdivision", "SUBSURF")
    subdivision.subdivision_type = "SIMPLE"
    bpy.ops.drm_lights.bake()
    subdivision.levels += 1
    assert_lit_as_it_stands()


@pytest.mark.parametrize("switch", ["hide_render", "hide_viewport"])
@pytest.mark.parametrize("instanced", [False, True])
def test_keyframed_visibility(switch, instanced):
    ground, home = add_grid(), add_collection("Home", in_scene=not instanced)
    if instanced:
        instance(home)
    add_light(Infinite())
    lamp = add_light(Infinite(intensity=2), home)
    for frame, hidden in ((10, True), (1, False)):
        setattr(lamp, switch, hidden)
        lamp.keyframe_insert(switch, frame=frame)
    for frame, level in ((10, 1 if switch == "hide_render" else 3), (1, 3)):
        bpy.ops.drm_lights.bake(use_frame=True, frame=frame)
        assert (colors(ground) == level).all()


def test_a_light_whose_viewport_switch_is_driven_shines():
    ground, lamp = add_grid(), add_light(Infinite())
    lamp.driver_add("hide_viewport").driver.expression = "1"
    bpy.context.view_layer.update()
    bpy.ops.drm_lights.bake()
    assert (colors(ground) == 1).all() and lamp.hide_viewport


@pytest.mark.parametrize("how", ["exclude", "hide_render"])
def test_a_light_set_that_is_switched_off_bakes_and_is_not_out_of_date(how):
    ground = add_grid()
    add_light(Infinite(), night := add_collection("Night"))
    switched = bpy.context.view_layer.layer_collection.children[0] if how == "exclude" else night
    setattr(switched, how, True)
    bpy.ops.drm_lights.bake(light_set="Night")
    assert (colors(ground, "drm_light_Night") == 1).all() and getattr(switched, how)
    assert freshness.out_of_date(bpy.context) == []


def test_a_light_on_a_bone_follows_the_pose():
    bpy.ops.object.armature_add()
    rig, lamp = bpy.context.object, add_light(LAMP.replace(location=(0, 0, 0)))
    lamp.parent, lamp.parent_type, lamp.parent_bone = rig, "BONE", rig.pose.bones[0].name
    rig.pose.bones[0].location.x, rig.hide_viewport = 2, True
    assert lamp_places() == [[2, 0, 1]]


@pytest.mark.parametrize("name", ["Weights", "UVMap", "position"])
def test_a_name_that_is_taken_skips_the_mesh(name):
    taken = add_grid("Taken")
    taken.vertex_groups.new(name="Weights"), taken.data.uv_layers.new(name="UVMap")
    add_light(LAMP)
    with pytest.raises(InputError, match=f'"{name}"'):
        bake(bpy.context, BakeOptions(attribute=name, overwrite=True))
    assert not taken.data.color_attributes


@pytest.mark.parametrize("name", ["material_index", "sharp_edge", "custom_normal"])
def test_blenders_own_attribute_names_are_refused(name):
    add_grid(), add_light(LAMP)
    with pytest.raises(InputError, match=f'"{name}"'):
        bake(bpy.context, BakeOptions(attribute=name))


def test_long_names_in_any_script():
    post = lamp_post()
    post.objects["Pole"].name = "Фонарь" * 5
    for x in range(2):
        instance(post, "滑走路灯" * 5, location=(3 * x, 0, 0))
    for _ in range(2):
        bpy.ops.drm_lights.bake(attribute="Lumière 光")
    assert len(displayed_shape()) == 16
    assert_lit_as_it_stands("Lumière 光")


def test_a_mesh_that_is_nowhere_casts_no_shadow():
    ground = add_grid()
    add_light(Infinite())
    broken = add_box("Broken", location=(9, 0, 0))
    broken.data.attributes["position"].data[0].vector = (np.nan, 0, 0)
    broken.data.update()
    report = bake(bpy.context, BakeOptions(shadows=True))
    assert list(report.skipped) == ["Broken"] and (colors(ground) == 1).all()


@pytest.mark.parametrize("scale", [(1, 1, 0), (0, 1, 1)])
def test_a_flattened_string_is_named(scale):
    add_grid(location=(0, 0, 5))
    string = add_grid("String", scale=scale)
    string.data.transform(Matrix.Rotation(math.pi / 2, 4, "Y"))
    string.drm_light.light_class = Omni.CLASS
    string.drm_light.string_mode, string.drm_light.string_aim = "VERTICES", "SHAPE"
    with pytest.raises(InputError, match='light "String"'):
        bake(bpy.context, BakeOptions())


def test_an_instance_of_zero_scale_does_not_stop_the_bake():
    add_light(LAMP)
    props = add_collection("Props", in_scene=False)
    add_box(collection=props), add_object("Marker", collection=props)
    instance(props), instance(props, "Gone", scale=(0, 0, 0))
    assert bake(bpy.context, BakeOptions(shadows=True)).baked == ["Copy", "Gone"]
    bpy.data.batch_remove(bpy.data.objects["Gone"].children)
    assert displayed()[2].any()


def test_lights_that_are_all_off_bake_black():
    ground = add_grid()
    add_light(Infinite(active_light_value=False))
    bpy.ops.drm_lights.bake()
    assert not colors(ground).any()


def test_an_instance_with_hair_is_named_and_keeps_it():
    add_grid(), add_light(LAMP)
    post, hair = lamp_post(), bpy.data.hair_curves.new("Moss")
    hair.add_curves([2])
    add_object("Moss", hair, post)
    owner = instance(post)
    assert list(bake(bpy.context, BakeOptions()).skipped) == ["Copy"]
    assert owner.instance_type == "COLLECTION"


def test_stand_ins_keep_ray_visibility_and_custom_properties():
    post = lamp_post()
    pole = post.objects["Pole"]
    pole.visible_camera, pole["collider"] = False, {"shape": "box"}
    instance(post, visible_glossy=False)
    bpy.ops.drm_lights.bake()
    made = bpy.data.objects["Copy/Pole"]
    assert (made.visible_camera, made.visible_glossy, made.visible_diffuse) == (False, False, True)
    assert made["collider"].to_dict() == {"shape": "box"}


def test_a_light_scoped_to_a_stand_in_lights_its_instance():
    ground = add_grid()
    instance(lamp_post())
    bpy.ops.drm_lights.bake()
    dim, pole = colors(ground), colors(bpy.data.objects["Copy/Pole"])
    sun = add_light(Infinite(apply_to_children=True))
    sun.drm_light.attached_to.add().object = bpy.data.objects["Copy/Pole"]
    for _ in range(2):
        bpy.ops.drm_lights.bake()
        assert np.array_equal(colors(ground), dim)
        assert (colors(bpy.data.objects["Copy/Pole"]) - pole).max() == pytest.approx(1)


def test_a_refined_mesh_with_shape_keys_saves(tmp_path):
    ground = add_grid(size=20)
    ground.shape_key_add(), add_light(LAMP)
    bpy.ops.drm_lights.bake(refine=True, refine_budget=20)
    bpy.ops.wm.save_as_mainfile(filepath=str(tmp_path / "a.blend"))
    assert len(bpy.data.shape_keys) == 1 and len(ground.data.vertices) > 4
