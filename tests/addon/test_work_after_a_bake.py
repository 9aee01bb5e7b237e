"""People go on working on a baked scene. The next bake, and Clear Bake, must cope."""

import bpy
import numpy as np
import pytest

from drm_lights import Infinite
from drm_lights.addon.bake.pipeline import Bake, bake
from drm_lights.core.baking.options import BakeOptions
from support.copies import (
    LAMP,
    assert_lit_as_it_stands,
    displayed_shape,
    instance,
    inventory,
    lamp_places,
    lamp_post,
    scatter,
)
from support.scenes import add_box, add_collection, add_grid, add_light, colors, displayed

pytestmark = pytest.mark.usefixtures("scene")


@pytest.fixture
def post(scene):
    """The baked instance of a lamp post, beside a lit square."""
    add_grid(), add_light(LAMP)
    owner = instance(lamp_post(), location=(5, 0, 0))
    bpy.ops.drm_lights.bake()
    return owner


def select(*objects):
    bpy.ops.object.select_all(action="DESELECT")
    for obj in objects:
        obj.select_set(True)
    bpy.context.view_layer.objects.active = objects[0]


def names():
    return sorted(bpy.context.scene.objects.keys())


@pytest.mark.parametrize("action", ["bake", "clear_bake"])
def test_what_stood_in_for_a_deleted_instance_goes_too(post, action):
    post.instance_collection.objects["Pole"].rotation_euler.z = 0  # no offset from its owner
    bpy.ops.drm_lights.bake()
    select(post)
    bpy.ops.object.delete()
    getattr(bpy.ops.drm_lights, action)()
    assert names() == ["Ground", "Positional"]


def test_a_stand_in_that_was_cut_loose_is_the_users(post):
    select(bpy.data.objects["Copy/Pole"])
    bpy.ops.object.parent_clear(type="CLEAR_KEEP_TRANSFORM")
    bpy.ops.object.transform_apply()
    bpy.data.objects.remove(post)
    bpy.ops.drm_lights.bake()
    assert displayed_shape()[-1, 0] == pytest.approx(5, abs=0.2)
    assert_lit_as_it_stands()


@pytest.mark.parametrize("action", ["bake", "clear_bake"])
def test_what_was_joined_into_a_stand_in_is_not_lost(post, action):
    select(joined := bpy.data.objects["Copy/Pole"], bpy.data.objects["Ground"])
    bpy.ops.object.join()
    getattr(bpy.ops.drm_lights, action)()
    assert (len(joined.data.vertices), len(lamp_places())) == (8 + 4, 2)


@pytest.mark.parametrize("how", ["instanced", "linked", "overridden"])
def test_a_baked_library_asset_is_never_doubled_or_damaged(tmp_path, how):
    street, path = add_collection("Street"), str(tmp_path / "street.blend")
    instance(lamp_post(), collection=street)
    add_box(collection=street, location=(0, 4, 0)).modifiers.new("Array", "ARRAY")
    bpy.ops.drm_lights.bake()
    bpy.data.libraries.write(path, {street})
    bpy.ops.wm.read_homefile(use_empty=True, use_factory_startup=True)
    with bpy.data.libraries.load(path, link=True) as (_, loaded):
        loaded.collections = ["Street"]
    (street,), context = loaded.collections, bpy.context
    if how == "instanced":
        instance(street, location=(1, 0, 0))
    else:
        context.scene.collection.children.link(street)
    if how == "overridden":
        street.override_hierarchy_create(context.scene, context.view_layer, do_fully_editable=True)
        if street in (children := context.scene.collection.children).values():
            children.unlink(street)
        assert children[0].override_library
    add_grid()
    shape, lamps = displayed_shape(), lamp_places()
    for action in (bpy.ops.drm_lights.bake, bpy.ops.drm_lights.clear_bake):
        action()
        np.testing.assert_allclose(displayed_shape(), shape, atol=1e-5)
        assert lamp_places() == lamps
    assert len(shape) == 28


def test_a_duplicate_of_a_stand_in_is_the_users(post):
    select(bpy.data.objects["Copy/Pole"])
    bpy.ops.object.duplicate()
    bpy.context.object.name, bpy.context.object.location.y = "Another", 2
    shape = displayed_shape()
    bpy.ops.drm_lights.bake()
    assert_lit_as_it_stands()
    bpy.ops.drm_lights.clear_bake()
    bpy.ops.drm_lights.bake()
    np.testing.assert_allclose(displayed_shape(), shape, atol=1e-5)


@pytest.mark.parametrize("with_children", [False, True])
def test_a_duplicate_of_a_baked_instance_gets_its_own_light(post, with_children):
    select(post, *(post.children_recursive if with_children else ()))
    bpy.ops.object.duplicate(linked=True)
    bpy.context.object.location.y = 3
    post.name = "Renamed"
    bpy.ops.drm_lights.bake()
    assert (len(displayed_shape()), len(lamp_places())) == (4 + 2 * 8, 3)
    assert_lit_as_it_stands()


def test_an_instance_that_is_hidden_from_render_loses_its_stand_ins(post):
    post.hide_render = True
    bpy.ops.drm_lights.bake()
    assert names() == ["Copy", "Ground", "Positional"]
    assert post.instance_type == "COLLECTION"


def test_an_excluded_collection_keeps_its_bake():
    add_grid(), add_light(LAMP)
    instance(lamp_post(), collection=add_collection("Street"))
    bpy.ops.drm_lights.bake()
    before = inventory()
    bpy.context.view_layer.layer_collection.children["Street"].exclude = True
    bpy.ops.drm_lights.bake()
    assert inventory() == before


def test_deleting_the_last_modifier_doubles_nothing():
    scatter(ground := add_grid(size=6), lamp_post())
    shape, lamps = displayed_shape(), lamp_places()
    bpy.ops.drm_lights.bake()
    ground.modifiers.remove(ground.modifiers["DRM Bake"])
    bpy.ops.drm_lights.bake()
    assert lamp_places() == lamps
    np.testing.assert_allclose(displayed_shape(), shape, atol=1e-5)


def test_deleting_the_modifier_that_stores_the_colors_leaves_nothing_behind():
    add_light(LAMP)
    (box := add_box()).modifiers.new("Array", "ARRAY")
    bpy.ops.drm_lights.bake()
    before = inventory()
    box.modifiers.remove(box.modifiers["DRM Bake"])
    bpy.ops.drm_lights.bake()
    assert inventory() == before


def test_applying_the_modifiers_keeps_the_stand_ins():
    scatter(ground := add_grid(size=6), lamp_post())
    shape, lamps = displayed_shape(), lamp_places()
    bpy.ops.drm_lights.bake()
    select(ground)
    bpy.ops.object.convert(target="MESH")
    bpy.ops.drm_lights.bake()
    assert lamp_places() == lamps
    np.testing.assert_allclose(displayed_shape(), shape, atol=1e-5)


@pytest.mark.parametrize("action", ["bake", "clear_bake"])
def test_a_child_of_a_stand_in_stays_in_place(post, action):
    sign = add_box("Sign", parent=bpy.data.objects["Copy/Pole"], location=(0, 0, 2))
    shape = displayed_shape()
    getattr(bpy.ops.drm_lights, action)()
    np.testing.assert_allclose(displayed_shape(), shape, atol=1e-5)
    assert sign.parent == post


def test_a_selected_stand_in_can_be_baked_again_and_again(post):
    select(bpy.data.objects["Copy/Pole"])
    for _ in range(2):
        assert bake(bpy.context, BakeOptions(selected_only=True)).baked == ["Copy"]


@pytest.mark.parametrize(
    "action, after", [("bake", ("EDIT_MESH", "Copy/Pole")), ("clear_bake", ("OBJECT", "Copy"))]
)
def test_from_edit_mode_on_a_stand_in(post, action, after):
    select(bpy.data.objects["Copy/Pole"])
    bpy.ops.object.mode_set(mode="EDIT")
    getattr(bpy.ops.drm_lights, action)()
    assert (bpy.context.mode, bpy.context.object.name) == after


def test_edit_mode_on_several_objects_is_restored():
    add_light(LAMP)
    select(first := add_grid(), second := add_grid(location=(3, 0, 0)))
    bpy.ops.object.mode_set(mode="EDIT")
    bpy.ops.drm_lights.bake()
    assert (first.mode, second.mode) == ("EDIT", "EDIT")
    bpy.ops.object.mode_set(mode="OBJECT")
    assert_lit_as_it_stands()


def test_an_instance_in_two_scenes_shows_once_in_each(scene):
    owner, other = instance(lamp_post()), bpy.data.scenes.new("Other")
    other.collection.objects.link(owner)
    bpy.ops.drm_lights.bake()
    assert sorted(other.objects.keys()) == names()
    with bpy.context.temp_override(scene=other, view_layer=other.view_layers[0]):
        bpy.ops.drm_lights.bake()
        assert len(displayed_shape()) == 8
        bpy.ops.drm_lights.clear_bake()
    assert names() == other.objects.keys() == ["Copy"]


def test_a_bake_that_was_joined_into_another_mesh_is_cleared():
    baked = add_grid()
    add_light(Infinite())
    bpy.ops.drm_lights.bake()
    select(plain := add_box(), baked)
    bpy.ops.object.join()
    bpy.ops.drm_lights.clear_bake()
    assert not plain.data.color_attributes


def test_a_duplicate_keeps_its_colors_when_the_original_is_cleared():
    add_light(LAMP)
    (box := add_box()).modifiers.new("Array", "ARRAY")
    bpy.ops.drm_lights.bake()
    select(box)
    bpy.ops.object.duplicate()
    select(box)
    bpy.ops.drm_lights.clear_bake(selected_only=True)
    bpy.data.objects.remove(box)
    assert_lit_as_it_stands()


def test_an_appended_bake_is_replaced_and_cleared(tmp_path):
    street, path = add_collection("Street"), str(tmp_path / "street.blend")
    instance(lamp_post(), collection=street)
    add_box(collection=street, location=(0, 4, 0)).modifiers.new("Array", "ARRAY")
    bpy.ops.drm_lights.bake()
    bpy.data.libraries.write(path, {street})
    bpy.ops.wm.read_homefile(use_empty=True, use_factory_startup=True)
    with bpy.data.libraries.load(path) as (_, loaded):
        loaded.collections = ["Street"]
    bpy.context.scene.collection.children.link(loaded.collections[0])
    add_light(LAMP.replace(name="Main"))
    bpy.ops.drm_lights.bake()
    assert (len(displayed_shape()), len(lamp_places())) == (24, 2)
    assert_lit_as_it_stands()
    bpy.ops.drm_lights.clear_bake()
    assert names() == ["Box", "Copy", "Main"]


def test_undo_and_redo_between_bakes(post):
    bpy.ops.ed.undo_push()
    before, dim = inventory(), displayed()[2]
    bpy.data.objects["Positional"].drm_light.intensity = 3
    bpy.ops.drm_lights.bake()
    bpy.ops.ed.undo_push()
    bpy.ops.ed.undo()
    assert np.array_equal(displayed()[2], dim)
    bpy.ops.ed.redo()
    bpy.ops.drm_lights.bake()
    assert inventory() == before
    assert_lit_as_it_stands()


def test_the_layer_that_renders_stays_so_on_another_domain():
    mesh = add_grid().data
    add_light(LAMP)
    bpy.ops.drm_lights.bake()
    mesh.color_attributes.new("Paint", "BYTE_COLOR", "POINT")
    bpy.ops.drm_lights.bake(domain="CORNER")
    assert mesh.attributes.default_color_name == "drm_light"


def test_a_layer_that_is_no_longer_lit_goes_after_a_modifier_is_added():
    ground = add_grid()
    add_light(LAMP)
    bpy.ops.drm_lights.bake(separate_terms=True)
    ground.modifiers.new("Array", "ARRAY")
    bpy.ops.drm_lights.bake()
    shown = ground.evaluated_get(bpy.context.evaluated_depsgraph_get()).data
    assert shown.color_attributes.keys() == ["drm_light"]


def test_a_bake_that_comes_back_from_gltf_with_its_custom_properties_is_kept(post, tmp_path):
    path = str(tmp_path / "street.glb")
    bpy.ops.export_scene.gltf(filepath=path, export_extras=True)
    bpy.ops.wm.read_homefile(use_empty=True, use_factory_startup=True)
    bpy.ops.import_scene.gltf(filepath=path)
    shape, lamps = displayed_shape(), lamp_places()
    bpy.ops.drm_lights.bake()
    assert lamp_places() == lamps and len(lamps) == 2
    np.testing.assert_allclose(displayed_shape(), shape, atol=1e-5)


EDITS = {
    "moved": lambda pole, light: setattr(pole, "location", (0, 0, 1)),
    "scaled": lambda pole, light: setattr(pole, "delta_scale", (2, 2, 2)),
    "reshaped": lambda pole, light: setattr(pole.data.vertices[0], "co", (0, 0, 9)),
    "given a modifier": lambda pole, light: pole.modifiers.new("Array", "ARRAY"),
    "given another mesh": lambda pole, light: setattr(pole, "data", bpy.data.meshes["Ground"]),
    "its light dimmed": lambda pole, light: setattr(light.drm_light, "intensity", 0.5),
    "its light moved": lambda pole, light: setattr(light, "location", (0, 0, 1)),
}


@pytest.mark.parametrize("edit", EDITS)
def test_a_stand_in_that_was_changed_follows_its_source_again(post, edit):
    before, shape, lamps = names(), displayed_shape(), lamp_places()
    EDITS[edit](bpy.data.objects["Copy/Pole"], bpy.data.objects["Copy/Positional.001/Light"])
    bpy.ops.drm_lights.bake()
    assert (names(), lamp_places()) == (before, lamps)
    np.testing.assert_allclose(displayed_shape(), shape, atol=1e-5)
    assert_lit_as_it_stands()


def test_stand_ins_follow_their_owner_to_another_collection(post):
    bpy.context.scene.collection.objects.unlink(post)
    (street := add_collection("Street")).objects.link(post)
    bpy.ops.drm_lights.bake()
    assert set(street.objects) == {post, *post.children_recursive}
    assert sorted(bpy.context.scene.collection.objects.keys()) == ["Ground", "Positional"]


def test_a_light_stays_scoped_to_a_stand_in_that_is_replaced(post):
    bpy.data.objects["Copy/Pole"].location.z = 1
    bpy.ops.drm_lights.bake()
    (aggregate,) = bpy.data.objects["Copy/Positional.001/Light"].drm_light.attached_to
    assert aggregate.object == bpy.data.objects["Copy/Pole"]


def test_a_bake_that_is_canceled_leaves_no_mesh_behind(post):
    post.instance_collection.objects["Pole"].data.vertices[0].co.z = -9
    before, steps = inventory(), Bake(bpy.context, BakeOptions()).steps()
    next(steps)
    steps.close()
    assert inventory() == before


def paint(mesh, name, background):
    """A new layer with one stroke on it."""
    layer = mesh.color_attributes.new(name, "FLOAT_COLOR", "POINT")
    layer.data.foreach_set("color", [*background, 1] * len(layer.data))
    layer.data[7].color = (1, 0, 0, 1)
    mesh.update()


@pytest.mark.parametrize("background", [(0, 0, 0), (1, 1, 1)])
@pytest.mark.parametrize("light", [LAMP, Infinite(), Infinite(intensity=0)])
def test_paint_under_the_name_of_a_deleted_bake_is_the_users(light, background):
    ground, _ = add_grid(cuts=70), add_light(light)
    bpy.ops.drm_lights.bake(attribute="Col", separate_terms=True)
    for name in ("Col", "Col_diffuse"):
        ground.data.attributes.remove(ground.data.attributes[name])
        paint(ground.data, name, background)
    painted = colors(ground, "Col")
    with pytest.raises(RuntimeError, match='no bake made its attribute "Col"'):
        bpy.ops.drm_lights.bake(attribute="Col")
    bpy.ops.drm_lights.clear_bake()
    assert ground.data.color_attributes.keys() == ["Col", "Col_diffuse"]
    assert np.array_equal(colors(ground, "Col"), painted)


@pytest.mark.parametrize("name", ["drm_light.001", "drm_lightmap"])
def test_a_name_that_only_begins_like_a_bakes_is_the_users(name):
    paint(mesh := add_grid(cuts=3).data, name, (0, 0, 0))
    bpy.ops.drm_lights.clear_bake()
    assert name in mesh.color_attributes


@pytest.mark.parametrize("edit", ["subdivide", "quads_convert_to_tris", "flip_normals", "poke"])
@pytest.mark.parametrize("options", [{}, {"domain": "CORNER", "precision": "BYTE"}])
def test_a_bake_under_a_custom_name_stays_one_when_its_mesh_is_edited(edit, options):
    select(ground := add_grid(cuts=4))
    add_light(LAMP)
    bpy.ops.drm_lights.bake(attribute="Col", **options)
    bpy.ops.object.mode_set(mode="EDIT")
    bpy.ops.mesh.select_all(action="SELECT")
    getattr(bpy.ops.mesh, edit)()
    bpy.ops.drm_lights.clear_bake()
    assert not ground.data.color_attributes
