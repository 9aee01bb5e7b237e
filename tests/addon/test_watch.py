import bpy
import pytest

from drm_lights import LightString, Omni, Positional, Spot
from drm_lights.addon.scene.watch import watched
from support.scenes import add_collection, add_grid, add_light, add_object, scene_lights


@pytest.fixture
def look(scene):
    """Returns what changed since the last call, having checked the watch against a fresh read."""
    revision = 0

    def changes(valid=True):
        nonlocal revision
        watch = watched(bpy.context)
        if valid:
            fresh = {light.name: light for light in scene_lights().resolved()}
            assert {light.name: light for light in watch.lights()} == fresh
        found, revision = watch.changes_since(revision), watch.revision
        return found

    return changes


@pytest.fixture
def pair(look):
    lights = add_light(Spot(name="A")), add_light(Positional(name="B"))
    assert sorted(look().lights) == ["A", "B"]
    return lights


def entries():
    return watched(bpy.context).entries


def test_an_edit_rereads_only_its_light(look, pair):
    other = entries()["B"]
    pair[0].location.x = 4
    assert look() == (["A"], [], False)
    pair[0].drm_light.radius = 7
    assert look() == (["A"], [], False)
    pair[0].select_set(True)
    assert look() == ([], [], False)
    assert entries()["B"] is other


def test_lights_follow_their_parents(look, pair):
    pair[0].parent = mast = add_object("Mast")
    assert look().hierarchy
    mast.scale = (2, 2, 2)
    assert look() == (["A"], [], False)
    mast.name = "Tower"
    assert look().lights == ["A"]


def test_a_new_object_rereads_only_the_lights_that_it_bears_on(look, pair):
    other = entries()["B"]
    add_light(Spot(name="C", attached_to=[add_grid().name]))
    assert look().lights == ["C"]
    add_object("Arm").parent = pair[0]
    assert look().lights == ["A"]
    bpy.data.objects["Ground"].name = "Apron"
    assert look().lights == ["C"]
    bpy.data.batch_remove([bpy.data.objects[name] for name in ("Arm", "Apron")])
    assert sorted(look().lights) == ["A", "C"]
    assert entries()["B"] is other
    pair[0].name, pair[1].name, pair[0].name = "X", "A", "B"
    assert sorted(look().lights) == ["A", "B"]


def test_lights_come_and_go(look, pair):
    pair[0].name = "C"
    assert sorted(look().lights) == ["A", "C"]
    pair[0].hide_render = True
    assert look().lights == ["C"]
    pair[0].hide_render = False
    assert look().lights == ["C"]
    pair[1].hide_set(True)
    assert look(valid=False).lights == ["B"]
    pair[0].hide_set(True)
    pair[1].hide_set(False)
    assert list(entries()) == ["B"]
    pair[1].location.z = 1
    bpy.context.view_layer.update()
    bpy.data.objects.remove(pair[1])
    assert not entries()


def test_a_collection_that_is_not_rendered_takes_its_lights_along(look):
    add_light(Omni(name="A"), collection := add_collection("Night"))
    look()
    collection.hide_render = True
    assert look().lights == ["A"]


def test_instances_follow_their_source_and_their_owner(look):
    source = add_light(Spot(name="A"), collection := add_collection("Post", in_scene=False))
    owner = add_object("Row", instance_type="COLLECTION", instance_collection=collection)
    look()
    (name,) = entries()
    owner.location.x = 3
    assert look().lights == [name]
    source.drm_light.radius = 3
    assert look().lights == [name]
    add_light(Omni(name="B"), collection)
    assert look().hierarchy
    assert len(entries()) == 2


def test_frames_variables_tables_and_units(look, pair, scene):
    pair[0].keyframe_insert("location", frame=1)
    pair[0].location.x = 9
    pair[0].keyframe_insert("location", frame=25)
    scene.frame_set(1)
    night, table = scene.drm_lights.variables.add(), scene.drm_lights.color_tables.add()
    night.name, table.name = "night", "palette"
    table.colors.add()
    pair[1].drm_light.control, pair[1].drm_light.diffuse_color_table = "night", "palette"
    look()
    scene.frame_set(25)
    assert look().lights == ["A"]
    assert watched(bpy.context).time == 1
    night.value = 1
    assert look().lights == ["B"]
    table.colors[0].color = (1, 0, 0)
    assert look().lights == ["B"]
    scene.unit_settings.scale_length = 0.01
    assert sorted(look().lights) == ["A", "B"]


def test_an_invalid_light_keeps_its_error_and_hides_no_other(look, pair, scene):
    pair[0].scale = (0, 0, 0)
    add_light(Omni(name="C")).drm_light.control = "fog"
    assert [light.name for light in watched(bpy.context).lights()] == ["B"]
    assert entries()["A"].error.startswith('light "A": its scale is zero')
    assert entries()["C"].error.startswith('light "C": control: unknown variable "fog"')
    pair[0].scale = (1, 1, 1)
    scene.drm_lights.variables.add().name = "fog"
    assert sorted(look().lights) == ["A", "C"]


def test_meshes_and_strings(look, pair):
    ground = add_grid()
    string = add_light(Omni(name="S", string=LightString(offsets=[(0, 0, 0), (1, 0, 0)])))
    look()
    ground.location.z = 1
    assert look() == ([], ["Ground"], False)
    string.data.vertices[1].co.x = 5
    assert look().lights == ["S"]


def test_undo_and_loading_drop_all_that_was_kept(look, pair):
    bpy.ops.ed.undo_push()
    pair[0].location.x = 4
    bpy.ops.ed.undo_push()
    watched(bpy.context).kept(list).append(pair[0])
    assert watched(bpy.context).kept(list) == [pair[0]]
    bpy.ops.ed.undo()
    assert not watched(bpy.context).kept(list)
    watched(bpy.context).kept(list).append(bpy.data.objects["A"])
    assert entries()["A"].light.location == (0, 0, 0)
    bpy.ops.wm.read_homefile(use_empty=True, use_factory_startup=True)
    assert not watched(bpy.context).kept(list)
    assert not entries()
