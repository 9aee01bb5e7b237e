import math

import bpy
import numpy as np
import pytest
from mathutils import Euler

from drm_lights import Infinite, LightString, Omni, Positional
from drm_lights.addon.bake.pipeline import bake
from drm_lights.addon.scene import arrays
from drm_lights.core.baking.options import BakeOptions
from support.scenes import (
    add_box,
    add_collection,
    add_grid,
    add_light,
    add_mesh,
    add_native_light,
    add_object,
    colors,
)

pytestmark = pytest.mark.usefixtures("scene")


def shares(*objects, **options):
    """For each object, the share of the unshadowed light that arrives, and NaN where is none."""
    bpy.ops.drm_lights.bake(**options)
    plain = [colors(obj)[:, 0] for obj in objects]
    bpy.ops.drm_lights.bake(shadows=True, **options)
    found = [
        colors(obj)[:, 0] / np.where(full > 1e-6, full, np.nan)
        for obj, full in zip(objects, plain, strict=True)
    ]
    return found if len(found) > 1 else found[0]


def places(obj):
    """The places of an object's values, in its own frame."""
    mesh = obj.data
    is_per_corner = mesh.attributes["drm_light"].domain == "CORNER"
    return arrays.positions(mesh)[arrays.corner_vertices(mesh) if is_per_corner else slice(None)]


def add_sphere(radius, location, flipped=False):
    bpy.ops.mesh.primitive_uv_sphere_add(radius=radius, location=location)
    obj = bpy.context.object
    obj.data.shade_smooth()
    if flipped:
        obj.data.flip_normals()
    return obj


def join(*objects):
    with bpy.context.temp_override(active_object=objects[0], selected_editable_objects=objects):
        bpy.ops.object.join()
    return objects[0]


def roofed_ground(scale=1.0, at=(0, 0, 0)):
    """A lamp over a square roof, whose shadow reaches 2.1 from the middle of the ground."""
    ground = add_grid(size=8 * scale, cuts=16, location=at)
    roof = add_grid("Roof", 2.1 * scale, location=np.add(at, (0, 0, 2 * scale)))
    add_light(Positional(location=np.add(at, (0, 0, 4 * scale)), radius=100 * scale))
    return ground, roof


def test_there_are_no_shadows_unless_asked_for():
    ground, _ = roofed_ground()
    bpy.ops.drm_lights.bake()
    assert colors(ground).min() > 0.5


@pytest.mark.parametrize("scale, corner", [(1, 0), (0.005, 0), (0.005, 49_990), (10_000, 0)])
def test_a_shadow_has_the_outline_that_geometry_gives(scale, corner):
    add_grid("Terrain", 100_000)
    ground, _ = roofed_ground(scale, (corner, corner, 0))
    found = shares(ground)
    assert found.tolist() == (np.abs(places(ground)).max(axis=1) > 2.1 * scale).tolist()


def test_a_suns_shadow_is_shifted_and_keeps_its_size():
    ground = add_grid(size=8, cuts=16)
    add_grid("Roof", 2.1, location=(0, 0, 2))
    add_light(Infinite(direction=(1, 0, -1)))
    found = shares(ground)
    assert found.tolist() == (np.abs(places(ground) - (2, 0, 0)).max(axis=1) > 1.05).tolist()


@pytest.mark.parametrize("size, at", [(0.01, 0), (0.01, 4e4), (1, 0), (1, 4e4), (1e5, 0)])
@pytest.mark.parametrize("domain", ["POINT", "CORNER"])
@pytest.mark.parametrize("shape", ["sphere", "box", "plane"])
def test_a_convex_shape_never_shadows_itself(shape, domain, size, at):
    rng = np.random.default_rng(4)
    obj = {
        "sphere": lambda: add_sphere(size, (0, 0, 0)),
        "box": lambda: add_box(size=(size, size / 30, size)),
        "plane": lambda: add_grid(size=size, cuts=9),
    }[shape]()
    obj.location, obj.rotation_euler, obj.scale = (at, at, 0), (0.3, 0.7, 0.2), (1, -1, 1)
    for direction in rng.normal(size=(6, 3)):
        add_light(Infinite(direction=direction))
        place = direction / np.linalg.norm(direction) * 4 * size + obj.location
        add_light(Positional(location=place, radius=1e7))
    assert np.nanmin(shares(obj, domain=domain)) > 0.999


@pytest.mark.parametrize("size, at", [(0.01, 0), (0.01, 4e4), (3, 0), (3, 4e4), (3e4, 0)])
@pytest.mark.parametrize("domain", ["POINT", "CORNER"])
def test_no_light_leaks_into_the_corners_of_a_closed_room(domain, size, at):
    rng = np.random.default_rng(5)
    room = add_box(size=(size, 20 * size, size), location=(at, at, 0))
    room.rotation_euler = (0.3, 0.7, 0.2)
    room.data.flip_normals()
    for direction in [*rng.normal(size=(20, 3)), *np.array(Euler((0.3, 0.7, 0.2)).to_matrix()).T]:
        add_light(Infinite(direction=direction))
        place = direction / np.linalg.norm(direction) * 15 * size + room.location
        add_light(Positional(location=place, radius=1e7))
    assert np.nanmax(shares(room, domain=domain)) == 0


def test_a_lamp_on_the_ceiling_lights_the_whole_room_and_nothing_outside():
    room = add_box(size=(40, 3, 3), location=(0, 0, 1.5))
    room.data.flip_normals()
    street = add_grid(size=100, cuts=9, location=(0, 0, -0.5))
    add_light(Positional(location=(15, 0, 3)))
    inside, outside = shares(room, street)
    assert np.nanmin(inside) == 1
    assert np.nanmax(outside) == 0


@pytest.mark.parametrize("sunk", [0, 0.5])
@pytest.mark.parametrize("smooth", [False, True])
def test_the_foot_of_a_wall_is_lit_though_it_is_in_the_ground(smooth, sunk):
    add_grid(size=50, cuts=3)
    house = add_box(size=(8, 6, 5), location=(0, 0, 2.5 - sunk))
    if smooth:
        house.data.shade_smooth()
    add_light(Positional(location=(20, 15, 3)))
    found = shares(house)
    assert np.isfinite(found[places(house)[:, 2] < 0]).any()
    assert np.nanmin(found) == 1


def test_a_wall_under_a_roof_does_not_count_as_sunk():
    gable = add_mesh("Gable", [(-4, 0, 0), (4, 0, 0), (0, 0, 3)], [(0, 1, 2)], smooth=False)
    eaves = [(x, y, z) for y in (-9, 9) for x, z in ((-8, -3), (0, 3), (8, -3))]
    add_mesh("Roof", eaves, [(0, 1, 4, 3), (1, 2, 5, 4)], smooth=False)
    add_light(Infinite(direction=(0, 1, -2)))
    assert shares(gable).tolist() == [0, 0, 0]


@pytest.mark.parametrize("smooth", [False, True])
@pytest.mark.parametrize("cuts, vertex", [(1, (2, 2)), (2, (0, 0)), (4, (1, 0))])
@pytest.mark.parametrize("lamp", [(0.5, -0.7, 6), (4, 4, 5)])
def test_a_thin_post_on_a_vertex_does_not_black_out_the_floor(lamp, cuts, vertex, smooth):
    floor = add_grid(size=4, cuts=cuts, smooth=smooth)
    add_box("Post", (0.1, 0.1, 2), location=(*vertex, 1))
    add_light(Positional(location=lamp))
    found = shares(floor)
    assert found[(places(floor)[:, :2] == vertex).all(axis=1)].min() >= 0.75
    assert found.mean() > 0.85


def test_a_vertex_under_a_thin_wall_carries_no_light_to_the_far_side():
    floor = add_grid(size=4, cuts=2)
    add_box("Wall", (0.05, 30, 3), location=(0, 0, 1.5), rotation_euler=(0, 0, 0.004))
    add_light(Positional(location=(3, 0, 1)))
    found = shares(floor)
    assert found.tolist() == (places(floor)[:, 0] > 0).tolist()


def test_a_vertex_at_the_bottom_of_a_funnel_is_not_under_a_post():
    rim = [(math.cos(a), math.sin(a), 2) for a in np.arange(8) * math.pi / 4]
    funnel = add_mesh("Funnel", [*rim, (0, 0, 0)], [(i, (i + 1) % 8, 8) for i in range(8)])
    add_light(Positional(location=(9, 1, 3)))
    assert shares(funnel)[8] == 0


def test_the_shadow_switch_and_hiding_from_render_stop_casting():
    ground, roof = roofed_ground()
    roof.visible_shadow = False
    assert shares(ground).min() == 1
    roof.visible_shadow, roof.hide_render = True, True
    assert shares(ground).min() == 1
    roof.hide_render, roof.hide_viewport = False, True
    assert shares(ground).min() == 0


def test_an_object_that_casts_nothing_still_receives():
    ground, _ = roofed_ground()
    ground.visible_shadow = False
    assert shares(ground).min() == 0


def test_unselected_meshes_cast():
    ground, roof = roofed_ground()
    ground.select_set(True)
    assert shares(ground, selected_only=True).min() == 0
    assert "drm_light" not in roof.data.attributes


def test_library_meshes_cast(tmp_path):
    ground, roof = roofed_ground()
    bpy.data.libraries.write(str(tmp_path / "roof.blend"), {roof.data})
    with bpy.data.libraries.load(str(tmp_path / "roof.blend"), link=True) as (_, linked):
        linked.meshes = ["Roof"]
    roof.data = linked.meshes[0]
    assert shares(ground).min() == 0


def test_instances_cast_as_placed_in_every_bake():
    ground = add_grid(size=12, cuts=12)
    kit = add_collection("Kit", in_scene=False)
    add_grid("Roof", 1, collection=kit, location=(0, 0, 2))
    for x in (-3, 4):
        add_object("Copy", instance_type="COLLECTION", instance_collection=kit, location=(x, 0, 0))
    add_light(Infinite())
    found = shares(ground)
    assert places(ground)[found == 0].tolist() == [[-3, 0, 0], [4, 0, 0]]


def test_shadows_spare_ambient_light_and_signals():
    ground = add_grid(size=1)
    add_grid("Roof", 9, location=(0, 0, 1))
    add_light(Positional(location=(0, 0, 4), ambient_color=(0.25, 0.25, 0.25)))
    add_light(Omni(location=(0, 0, 4), illuminates=True))
    bpy.ops.drm_lights.bake(shadows=True, use_eye=True, eye=(0, 0, 0.5))
    assert colors(ground) == pytest.approx(0.25)
    assert colors(ground, "drm_signal") == pytest.approx(1)


def test_points_without_faces_get_shadows():
    cloud = add_mesh("Cloud", [(0, 0, 0), (5, 0, 0)])
    add_grid("Roof", location=(0, 0, 1))
    add_light(Infinite())
    assert shares(cloud).tolist() == [0, 1]


LAMP = (0, 0, 4)
HOUSINGS = {
    "case": lambda: add_box(size=(0.8, 0.3, 0.2), location=LAMP),
    "bulb": lambda: add_sphere(0.03, LAMP),
    "globe": lambda: add_sphere(0.5, LAMP),
    "tube": lambda: add_box(size=(2.4, 0.06, 0.06), location=LAMP),
    "bulb in thick glass on a pole": lambda: join(
        add_sphere(0.03, LAMP),
        add_sphere(0.25, LAMP, flipped=True),
        add_sphere(0.26, LAMP),
        add_box(size=(0.05, 0.05, 9), location=(0, 0, 8.7)),
    ),
}


@pytest.mark.parametrize("housing", HOUSINGS)
def test_a_housing_lets_its_lamp_out(housing):
    ground = add_grid(size=60, cuts=12)
    HOUSINGS[housing]()
    add_light(Positional(location=LAMP))
    assert shares(ground).min() == 1
    assert shares(ground, housing_radius=0).max() == 0


def test_each_lamp_of_a_string_gets_out_of_its_housing():
    ground = add_grid(size=20, cuts=4)
    offsets = [(x, 0, 0) for x in (-6, 0, 6)]
    join(*(add_box(size=(0.3, 0.3, 0.3), location=np.add(LAMP, offset)) for offset in offsets))
    add_light(Positional(location=LAMP, string=LightString(offsets=np.array(offsets, float))))
    assert shares(ground).min() == 1


def test_a_housing_still_shadows_other_lamps():
    ground = add_grid(size=8, cuts=2)
    HOUSINGS["globe"]()
    add_light(Positional(location=LAMP, diffuse_color=(0, 1, 0)))
    add_light(Positional(location=(0, 0, 9), diffuse_color=(1, 0, 0)))
    bpy.ops.drm_lights.bake(shadows=True)
    assert colors(ground)[4].tolist() == pytest.approx([0, 1, 0])


def test_the_wall_behind_a_housing_stays_tight():
    ground = add_grid(size=20, cuts=9)
    wall = add_grid("Wall", 30, cuts=100, rotation_euler=(0, math.pi / 2, 0))
    join(wall, add_box(size=(0.4, 0.4, 0.4), location=(0.15, 0, 4)))
    add_light(Positional(location=(0.15, 0, 4)))
    found = shares(ground)
    assert found.tolist() == (places(ground)[:, 0] > 0).tolist()


def test_a_room_is_no_housing_even_as_the_lamps_parent():
    ground = add_grid(size=20, cuts=4)
    room = add_box(size=(2, 2, 2), location=LAMP)
    add_light(Positional(location=(0, 0, 0))).parent = room
    assert shares(ground).max() == 0
    room.scale = (0.6, 0.6, 0.6)
    assert shares(ground).min() == 1


def test_a_mesh_that_carries_a_light_never_blocks_it():
    ground = add_grid(size=20, cuts=4)
    add_box(size=(3, 3, 3), location=LAMP).drm_light.light_class = "positional"
    assert shares(ground).min() == 1


def test_an_open_shade_casts_its_shadow():
    ground = add_grid(size=20, cuts=4)
    add_grid("Shade", 0.2, location=(0, 0, 3.9))
    add_light(Positional(location=LAMP))
    assert shares(ground).tolist().count(0) == 1


SKY = Infinite(ambient_color=(0.5, 0.5, 0.5), diffuse_color=(0.25, 0.25, 0.25))


@pytest.mark.parametrize("radius", [0.5, 1, 2])
def test_occlusion_under_a_disk_is_its_form_factor(radius):
    ground = add_grid(size=200, cuts=2)
    bpy.ops.mesh.primitive_circle_add(
        vertices=256, radius=radius, fill_type="NGON", location=(0, 0, 1)
    )
    add_light(SKY)
    bpy.ops.drm_lights.bake(ambient_occlusion=True, separate_terms=True)
    open_share = 1 / (1 + radius**2)
    assert colors(ground, "drm_ambient")[4] == pytest.approx(0.5 * open_share, abs=0.5 / 64)
    assert colors(ground) - colors(ground, "drm_ambient") == pytest.approx(0.25)
    assert colors(ground)[0] == pytest.approx(0.75)


def test_occlusion_ends_at_its_distance_and_has_no_noise():
    ground = add_grid(size=4, cuts=8)
    add_grid("Roof", 100, location=(0, 0, 2))
    add_light(SKY)
    bpy.ops.drm_lights.bake(ambient_occlusion=True, shadows=True, occlusion_distance=4)
    assert np.unique(colors(ground)).tolist() == pytest.approx([0.5 * (2 / 4) ** 2])
    assert "drm_ambient" not in ground.data.attributes


def test_occlusion_without_ambient_light_says_so():
    add_grid()
    add_light(Infinite())
    (warning,) = bake(bpy.context, BakeOptions(ambient_occlusion=True)).warnings
    assert "no light has an ambient color" in warning


def cycles_bake(obj, samples, **kind):
    scene, layers = bpy.context.scene, obj.data.color_attributes
    scene.render.engine, scene.cycles.samples = "CYCLES", samples
    scene.cycles.use_adaptive_sampling = False
    layers.active_color = layers.new("cycles", "FLOAT_COLOR", "POINT")
    bpy.ops.object.select_all(action="DESELECT")
    obj.select_set(True)
    bpy.context.view_layer.objects.active = obj
    bpy.ops.object.bake(target="VERTEX_COLORS", **kind)
    return colors(obj, "cycles")[:, 0]


def add_yard():
    rng = np.random.default_rng(6)
    for place in rng.uniform((-6, -6, 1.5), (6, 6, 2.5), (8, 3)):
        add_box(size=(2, 1.5, 1), location=place, rotation_euler=rng.uniform(0, 3, 3))
    return add_grid(size=16, cuts=24)


def test_shadows_agree_with_a_converged_cycles_bake():
    ground = add_yard()
    inverse_square = {"constant_attenuation_factor": 0, "quadratic_attenuation_factor": 1 / 25}
    for place in [(-4, 1, 6), (5, -3, 7), (1, 6, 5)]:
        add_light(Positional(location=place, **inverse_square))
        add_native_light("POINT", location=place, energy=100 * math.pi**2, shadow_soft_size=0)
    assert 0.1 < (shares(ground) < 0.9).mean() < 0.6
    ours = colors(ground)[:, 0]
    errors = np.abs(ours - cycles_bake(ground, 1024, type="DIFFUSE", pass_filter={"DIRECT"}))
    # Cycles samples a little off each vertex, so the few on a shadow's edge may differ.
    assert np.median(errors) < 0.005
    assert (errors > 0.03).mean() < 0.01


def test_occlusion_agrees_with_a_converged_cycles_bake():
    ground = add_yard()
    add_light(Infinite(ambient_color=(1, 1, 1), diffuse_color=(0, 0, 0)))
    bpy.context.scene.world = bpy.data.worlds.new("World")
    bpy.context.scene.world.light_settings.distance = 5
    bpy.ops.drm_lights.bake(ambient_occlusion=True, occlusion_rays=512)
    ours = colors(ground)[:, 0]
    assert ours.min() < 0.7
    assert np.abs(ours - cycles_bake(ground, 1024, type="AO")).max() < 0.025
