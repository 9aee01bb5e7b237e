import json
import math
from pathlib import Path

import bpy
import numpy as np
import pytest

import drm_lights
from drm_lights import (
    Flashing,
    Infinite,
    Moving,
    Omni,
    Positional,
    Rig,
    Spot,
    illuminate,
    read_lights,
)
from drm_lights.core.lights import LIGHT_CLASSES
from support.lights import random_lights
from support.scenes import (
    add_collection,
    add_grid,
    add_light,
    add_mesh,
    add_object,
    colors,
    scene_lights,
)

DATA = Path(__file__).parents[1] / "data"
PLACEMENT = {"name", "location", "direction", "vertical_axis", "string"}

pytestmark = pytest.mark.usefixtures("scene")


def assert_same_lights(found, expected):
    """Settings come back as typed; the placement within float32."""
    by_name = {light.name: light for light in found}
    assert len(by_name) == len(expected)
    for light in expected:
        twin = by_name[light.name]
        for name in light.FIELDS.keys() - PLACEMENT - {"behaviors"}:
            assert getattr(twin, name) == getattr(light, name), (light.name, name)
        for ours, theirs in zip(twin.behaviors, light.behaviors, strict=True):
            assert ours.to_json() == {
                k: pytest.approx(v, abs=1e-6) for k, v in theirs.to_json().items()
            }
        for ours, theirs in zip(twin.lamps(), light.lamps(), strict=True):
            if ours.ndim == 2 and not np.allclose(ours, theirs, atol=1e-5):
                unit = [v / np.linalg.norm(v, axis=1, keepdims=True) for v in (ours, theirs)]
                np.testing.assert_allclose(*unit, atol=1e-5)
        np.testing.assert_allclose(twin.lamps()[0], light.lamps()[0], atol=1e-5)
        np.testing.assert_allclose(twin.lamps()[3], light.lamps()[3])


@pytest.mark.parametrize("name", LIGHT_CLASSES)
def test_add_makes_a_light_with_every_default_stored(scene, name):
    scene.cursor.location = (1, 2, 3)
    bpy.ops.drm_lights.add(light_class=name)
    (light,), settings = scene_lights(), bpy.context.object.drm_light
    assert light.location == (1, 2, 3)
    assert all(
        getattr(light, field) == light.DEFAULTS[field] for field in light.FIELDS.keys() - PLACEMENT
    )
    assert settings.version == 1
    assert all(
        map(settings.is_property_set, ["control", "axis_lean", "string_spacing", "string_aim"])
    )


@pytest.mark.parametrize("unit", [1, 0.3048])
def test_lights_survive_import_save_and_export(scene, tmp_path, unit):
    scene.unit_settings.scale_length = unit
    lights = random_lights(0)
    drm_lights.write_lights(lights, tmp_path / "in.json")
    bpy.ops.drm_lights.import_lights(filepath=str(tmp_path / "in.json"))
    bpy.ops.wm.save_as_mainfile(filepath=str(tmp_path / "a.blend"))
    bpy.ops.wm.open_mainfile(filepath=str(tmp_path / "a.blend"))
    bpy.ops.drm_lights.export_lights(filepath=str(tmp_path / "out.json"))
    assert_same_lights(read_lights(tmp_path / "out.json"), lights)


def test_a_version_1_blend_file_opens_whole():
    bpy.ops.wm.open_mainfile(filepath=str(DATA / "version-1.blend"))
    found, expected = scene_lights(), read_lights(DATA / "version-1.json")
    assert_same_lights(found, expected)
    assert (found.variables, found.color_tables) == (expected.variables, expected.color_tables)
    assert bpy.context.scene.drm_bake.options.exposure == 1.5
    assert bpy.data.objects["Post"].drm_light.string_spacing == 7
    bpy.ops.drm_lights.clear_bake()
    assert not [obj.name for obj in bpy.data.objects if "/" in obj.name or obj.name.startswith(".")]
    assert not [mesh.name for mesh in bpy.data.meshes if mesh.color_attributes]


def test_a_light_from_a_newer_version_is_refused_and_left_alone():
    ground, lamp = add_grid(), add_light(Spot(name="Future"))
    lamp.drm_light.version = 2
    with pytest.raises(RuntimeError, match=r"Future.*newer DRM Lights"):
        bpy.ops.drm_lights.bake()
    assert (lamp.drm_light.version, len(ground.data.color_attributes)) == (2, 0)


def test_a_bad_document_imports_nothing(tmp_path):
    lights = [{"class": "spot"}, {"class": "spot", "name": "Bad", "radius": -1}]
    (tmp_path / "a.json").write_text(json.dumps({"format": "drm-lights", "lights": lights}))
    with pytest.raises(RuntimeError, match=r'a\.json: light 2 \("Bad"\): radius: .* from 0 to'):
        bpy.ops.drm_lights.import_lights(filepath=str(tmp_path / "a.json"))
    assert not bpy.data.objects and not bpy.data.collections


def test_a_light_follows_its_parents_and_the_largest_scale():
    parent = add_object(
        "Mast", location=(10, 0, 0), rotation_euler=(math.pi / 2, 0, 0), scale=(1, 3, -2)
    )
    lamp = add_light(Spot(location=(0, 1, 0), radius=5, behaviors=[Moving(direction=(0, 1, 0))]))
    lamp.parent = parent
    (light,) = scene_lights()
    np.testing.assert_allclose(light.location, (10, 0, 3), atol=1e-6)
    np.testing.assert_allclose(light.direction, (0, -1, 0), atol=1e-6)
    np.testing.assert_allclose(light.vertical_axis, (0, 0, 1), atol=1e-6)
    np.testing.assert_allclose(light.behaviors[0].direction, (0, 0, 1), atol=1e-6)
    assert (light.radius, light.lobe, light.attached_to) == (
        pytest.approx(15),
        Spot().lobe,
        ("Mast",),
    )


def test_a_light_with_zero_scale_is_named():
    add_light(Spot(name="Flat")).scale.z = 0
    with pytest.raises(drm_lights.InputError, match=r"Flat.*scale is zero"):
        scene_lights()


def test_duplicates_are_independent_and_undo_restores():
    bpy.ops.drm_lights.add(light_class="spot")
    bpy.ops.ed.undo_push(message="one light")
    bpy.ops.object.duplicate()
    bpy.context.object.drm_light.radius = 7
    bpy.ops.ed.undo_push(message="two lights")
    assert sorted(light.radius for light in scene_lights()) == [7, 100]
    bpy.ops.ed.undo()
    assert [light.radius for light in scene_lights()] == [100]


def test_a_linked_light_shines(scene, tmp_path):
    bpy.data.libraries.write(
        str(tmp_path / "library.blend"), {add_light(Infinite(name="Sun", intensity=2))}
    )
    bpy.data.objects.remove(bpy.data.objects["Sun"])
    with bpy.data.libraries.load(str(tmp_path / "library.blend"), link=True) as (_, loaded):
        loaded.objects = ["Sun"]
    scene.collection.objects.link(loaded.objects[0])
    ground = add_grid()
    bpy.ops.drm_lights.bake()
    np.testing.assert_allclose(colors(ground), 2)


def test_any_object_can_carry_a_light_and_changing_class_keeps_shared_fields():
    settings = add_grid("Shade").drm_light
    settings.light_class = "spot"
    settings.radius = 12
    settings.light_class = "vrml_spot"
    (light,) = scene_lights()
    assert (light.name, light.CLASS, light.radius, light.clamp_attenuation) == (
        "Shade",
        "vrml_spot",
        12,
        True,
    )


def test_keyframes_behaviors_and_variables_follow_the_timeline(scene):
    ground, lamp = add_grid(), add_light(Infinite(behaviors=[Flashing(period=2, duration=1)]))
    hour = scene.drm_lights.variables.add()
    hour.name, lamp.drm_light.control = "hour", "hour < 20"
    for frame, intensity, hour.value in ((1, 1, 18), (13, 3, 18), (20, 3, 22)):
        lamp.drm_light.intensity = intensity
        lamp.keyframe_insert("drm_light.intensity", frame=frame)
        hour.keyframe_insert("value", frame=frame)
    for frame, expected in ((1, 1), (13, 3), (20, 0), (-10, 0)):
        bpy.ops.drm_lights.bake(use_frame=True, frame=frame)
        np.testing.assert_allclose(colors(ground), expected)
    assert scene.frame_current == 1


def test_the_unit_scale_turns_distances_into_meters(scene):
    scene.unit_settings.scale_length = 0.01
    bpy.ops.drm_lights.add(light_class="positional")
    lamp, points = (
        bpy.context.object,
        add_mesh("Points", [(200, 0, 0), (9_999, 0, 0), (10_001, 0, 0)]),
    )
    lamp.drm_light.linear_attenuation_factor = 0.5
    bpy.ops.drm_lights.bake()
    np.testing.assert_allclose(colors(points)[:, 0], (0.5, 1 / 50.995, 0), rtol=1e-5)


def test_scope_follows_the_hierarchy_and_survives_renaming():
    outside, hangar = add_grid("Outside"), add_object("Hangar")
    floor = add_grid("Floor", parent=hangar)
    add_light(Infinite(intensity=1))
    add_light(Infinite(intensity=2, apply_to_children=True)).parent = hangar
    add_light(
        Infinite(
            intensity=4,
            apply_to_children=True,
            override_infinite_lights=True,
            attached_to=["Hangar"],
        )
    )
    add_light(Infinite(intensity=8, apply_to_children=True, attached_to=["Elsewhere"]))
    hangar.name = "Shed"
    bpy.ops.drm_lights.bake()
    assert (colors(outside)[0, 0], colors(floor)[0, 0]) == (1, 6)


def test_lights_inside_nested_instances_count():
    post, pair = add_collection("Post", in_scene=False), add_collection("Pair", in_scene=False)
    add_light(Positional(location=(0, 0, 4)), post)
    for x in (0, 1):
        add_object(
            "Post",
            None,
            pair,
            location=(x, 0, 0),
            instance_type="COLLECTION",
            instance_collection=post,
        )
    for y in (10, 20):
        add_object("Pair", location=(0, y, 0), instance_type="COLLECTION", instance_collection=pair)
    lights = scene_lights()
    assert sorted(light.location for light in lights) == [
        (0, 10, 4),
        (0, 20, 4),
        (1, 10, 4),
        (1, 20, 4),
    ]
    assert len({light.name for light in lights}) == 4


def test_a_string_on_vertices_takes_normals_and_phases():
    settings = add_grid(location=(0, 0, 5), rotation_euler=(math.pi / 2, 0, 0)).drm_light
    settings.light_class, settings.string_mode, settings.string_aim = (
        "cone_directional",
        "VERTICES",
        "SHAPE",
    )
    settings.string_phase_step = 0.25
    locations, directions, _, phases = scene_lights().lights[0].lamps()
    np.testing.assert_allclose(locations, [(-1, 0, 4), (1, 0, 4), (-1, 0, 6), (1, 0, 6)], atol=1e-6)
    np.testing.assert_allclose(directions, [(0, -1, 0)] * 4, atol=1e-6)
    assert phases.tolist() == [0, 0.25, 0.5, 0.75]


def test_a_string_on_a_curve_is_spaced_in_the_world():
    curve = bpy.data.curves.new("Taxiway", "CURVE")
    curve.dimensions = "3D"
    for corners, closed in (
        ([(0, 0), (15, 0), (15, 15)], False),
        ([(0, 50), (10, 50), (10, 60), (0, 60)], True),
    ):
        spline = curve.splines.new("POLY")
        spline.points.add(len(corners) - 1)
        spline.points.foreach_set("co", [value for corner in corners for value in (*corner, 0, 1)])
        spline.use_cyclic_u = closed
    settings = add_object("Taxiway", curve, scale=(2, 2, 2)).drm_light
    settings.light_class, settings.string_mode, settings.string_aim = "omni", "CURVE", "SHAPE"
    settings.string_spacing = 20
    locations, directions, _, _ = scene_lights().lights[0].lamps()
    expected = [(0, 0), (20, 0), (30, 10), (30, 30), (0, 100), (20, 100), (20, 120), (0, 120)]
    np.testing.assert_allclose(locations[:, :2], expected, atol=1e-5)
    np.testing.assert_allclose(directions[1:3], [(1, 0, 0), (0, 1, 0)], atol=1e-6)


def test_a_large_string_is_one_object_and_saves_compactly(tmp_path):
    offsets = np.random.default_rng(0).uniform(0, 1000, (100_000, 3))
    add_light(Omni(string={"offsets": offsets}))
    bpy.data.libraries.write(str(tmp_path / "a.blend"), set(bpy.data.objects))
    assert (tmp_path / "a.blend").stat().st_size < 20 * len(offsets)
    np.testing.assert_allclose(Rig(scene_lights()).lamps["location"], offsets, atol=1e-3)


def test_the_bake_equals_the_probe():
    lights, ground = random_lights(1), add_grid(size=50, cuts=40)
    for light in lights:
        add_light(light)
    bpy.ops.drm_lights.bake(separate_terms=True, use_eye=True, eye=(1, 2, 30), shininess=8)
    points = [vertex.co for vertex in ground.data.vertices]
    for layer, expected in illuminate(
        lights, points, (0, 0, 1), eye=(1, 2, 30), shininess=8
    ).items():
        assert expected.any()
        np.testing.assert_allclose(colors(ground, f"drm_{layer}"), expected, rtol=1e-4, atol=1e-4)
