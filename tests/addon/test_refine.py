import bpy
import numpy as np
import pytest
from mathutils.bvhtree import BVHTree
from mathutils.interpolate import poly_3d_calc

from drm_lights import Infinite, Lobe, Omni, Positional, Spot, VrmlSpot, light_at
from drm_lights.addon.bake.pipeline import Bake, bake
from drm_lights.addon.bake.refining import refine_steps
from drm_lights.addon.scene import arrays
from drm_lights.core.baking.options import BakeOptions
from drm_lights.core.baking.report import BakeReport
from support.scenes import add_box, add_grid, add_light, add_mesh, add_object, colors

pytestmark = pytest.mark.usefixtures("scene")

SPOT = Spot(location=(3, 1, 10), lobe=Lobe(horizontal_width=60, vertical_width=60))
SOFT_SPOT = VrmlSpot(location=(3, 1, 10), beam_width=10, cut_off_angle=30)


def refine(**options):
    report = BakeReport()
    list(refine_steps(bpy.context, BakeOptions(**options), report))
    return report


def warnings(**options):
    return "\n".join(bake(bpy.context, BakeOptions(**options)).warnings)


def shown_at(obj, places):
    """The baked red that Blender's triangles show at places in the object's frame."""
    mesh, baked = obj.data, colors(obj)[:, 0]
    triangles = [triangle.vertices[:] for triangle in mesh.loop_triangles]
    points = arrays.positions(mesh)
    tree = BVHTree.FromPolygons(points.tolist(), triangles)
    found = []
    for place in places:
        corners = list(triangles[tree.find_nearest(place)[2]])
        found.append(baked[corners] @ poly_3d_calc(points[corners].tolist(), place))
    return np.array(found)


def topology(obj):
    """The area, the length of open edges, and Euler's number. A crack would change the last two."""
    import bmesh  # which exists only once bpy is loaded

    mesh = bmesh.new()
    mesh.from_mesh(obj.data)
    return (
        sum(face.calc_area() for face in mesh.faces),
        sum(edge.calc_length() for edge in mesh.edges if not edge.is_manifold),
        len(mesh.verts) - len(mesh.edges) + len(mesh.faces),
    )


def test_a_large_quad_under_a_spot_is_reported_until_it_is_refined():
    ground = add_grid(size=40)
    add_light(SPOT)
    assert "Too coarse for the light: Ground" in warnings()
    assert "Refine" in warnings()
    assert colors(ground).max() == 0
    assert bpy.ops.drm_lights.refine() == {"FINISHED"}
    assert warnings() == ""
    assert shown_at(ground, [(3, 1, 0), (3, 7.2, 0)]) == pytest.approx([1, 0], abs=0.02)


@pytest.mark.parametrize(
    "size, cuts, light",
    [
        (40, 4, SPOT),
        (5000, 1, SPOT.replace(location=(1234, 567, 10), direction=(1, 0, -1))),
        (20_000, 200, SPOT.replace(location=(1234, 567, 10))),
        (60, 1, Positional(location=(0, 0, 5))),
    ],
)
def test_meshes_that_miss_their_light_are_reported(size, cuts, light):
    add_grid(size=size, cuts=cuts)
    add_light(light)
    add_light(Infinite())
    assert "Too coarse" in warnings()


@pytest.mark.parametrize(
    "size, cuts, light",
    [
        (40, 30, SPOT),
        (40, 20, SOFT_SPOT),
        (200, 200, SPOT),
        (4, 1, Positional(location=(0, 0, 3))),
        (40, 1, Infinite()),
        (40, 1, Omni(location=(0, 0, 1))),
        (40, 1, SPOT.replace(direction=(0, 0, 1))),
        (40, 1, SPOT.replace(intensity=0.01)),
        (40, 1, SPOT.replace(active_light_value=False)),
        (40, 1, SPOT.replace(apply_to_children=True, attached_to=("Other",))),
    ],
)
def test_meshes_that_show_their_light_are_not_reported(size, cuts, light):
    add_grid(size=size, cuts=cuts)
    add_object("Other")
    add_light(light)
    assert warnings() == ""


def test_the_coarse_mesh_is_found_among_many_fine_ones():
    for number in range(40):
        add_box(size=(0.2, 0.2, 0.2), location=(number / 10, 0, 1))
    add_grid(size=40)
    add_light(SPOT)
    assert "light: Ground." in warnings() or "light: Ground, and perhaps" in warnings()


@pytest.mark.parametrize("tolerance", [0.05, 0.01])
def test_refine_meets_the_tolerance_with_fewer_vertices_than_a_grid(tolerance):
    ground, grid = add_grid(size=40), add_grid("Grid", 40)
    add_light(SOFT_SPOT)
    ground.select_set(True)
    bpy.ops.drm_lights.refine(refine_tolerance=tolerance, refine_spacing=0.01, selected_only=True)
    assert len(grid.data.vertices) == 4
    grid = add_grid("Grid", 40, cuts=int(2 * len(ground.data.vertices) ** 0.5))
    bpy.ops.drm_lights.bake()
    places = np.random.default_rng(1).uniform((-4, -6, 0), (10, 8, 0), (1500, 3))
    true = light_at(SOFT_SPOT, places, (0, 0, 1))[:, 0]
    refined, uniform = (shown_at(obj, places).clip(0) for obj in (ground, grid))
    assert np.abs(refined - true).max() < 1.3 * tolerance
    assert refined[true == 0].max() < 0.3 * tolerance
    on_screen = np.abs(np.power([refined, uniform], 1 / 2.2) - true ** (1 / 2.2)).max(axis=1)
    assert on_screen[0] < on_screen[1] / 2


def test_a_small_pool_on_a_huge_face_is_found():
    ground = add_grid(size=5000)
    add_light(SPOT.replace(location=(1234, 567, 10), direction=(1, 0, -1)))
    bpy.ops.drm_lights.bake(refine=True)
    assert shown_at(ground, [(1244, 567, 0)]) == pytest.approx(0.5**0.5, abs=0.02)


def test_faces_far_from_the_light_stay_as_they_are():
    ground = add_grid(size=200, cuts=20)
    before = arrays.positions(ground.data)
    add_light(SPOT)
    bpy.ops.drm_lights.refine()
    after = arrays.positions(ground.data)
    assert after[: len(before)].tolist() == before.tolist()
    assert np.abs(after[len(before) :]).max() <= 20
    assert np.count_nonzero(arrays.face_sizes(ground.data) == 4) >= 400 - 16


@pytest.mark.parametrize("budget", [1, 7, 300])
def test_the_budget_holds_for_all_meshes_together_and_leaves_no_crack(budget):
    grids = [add_grid(size=40, location=(0, 0, -z)) for z in (0, 1)]
    add_light(SPOT)
    report = refine(refine_budget=budget)
    assert sum(len(grid.data.vertices) for grid in grids) == 8 + budget
    assert "budget" in report.warnings[0]
    for grid in grids:
        assert topology(grid) == pytest.approx((1600, 160, 1))


def test_uvs_materials_weights_paint_and_shape_keys_are_kept():
    outline = [(-9, -9), (9, -9), (9, 0), (0, 0), (0, 9), (-9, 9), (9, 9)]
    obj = add_mesh("Yard", [(x, y, 0) for x, y in outline], [range(6), (3, 2, 6, 4)])
    mesh = obj.data
    mesh.polygons[1].material_index = 1
    for name in "AB":
        mesh.materials.append(bpy.data.materials.new(name))

    def expected_uvs():
        islands = arrays.read(obj.data.polygons, "material_index", dtype=np.int32)
        shifts = np.repeat(islands, arrays.face_sizes(obj.data))[:, None]
        return arrays.positions(obj.data)[arrays.corner_vertices(obj.data), :2] / 18 + shifts

    mesh.uv_layers.new().data.foreach_set("uv", expected_uvs().astype(np.float32).ravel())
    paint, group = (
        mesh.color_attributes.new("Paint", "FLOAT_COLOR", "POINT"),
        obj.vertex_groups.new(),
    )
    for index, (x, _) in enumerate(outline):
        paint.data[index].color = ((x + 9) / 18, 0, 0, 0.5)
    for index, (x, _) in enumerate(outline):
        group.add([index], (x + 9) / 18, "REPLACE")
    obj.shape_key_add()
    raised = obj.shape_key_add(name="Raised")
    raised.value = 0
    for point in raised.data:
        point.co.z = point.co.x
    add_light(SOFT_SPOT)
    names, before = set(mesh.attributes.keys()), topology(obj)

    bpy.ops.drm_lights.refine()
    mesh, (x, y, z) = obj.data, arrays.positions(obj.data).T
    assert len(x) > 200 and not z.any() and not mesh.has_custom_normals
    assert (mesh.name, len(bpy.data.meshes)) == ("Yard", 1)
    assert {name for name in mesh.attributes.keys() if name[0] != "."} <= names  # noqa: SIM118
    assert topology(obj) == pytest.approx(before)
    assert all(f.material_index == (f.center.x > 0 and f.center.y > 0) for f in mesh.polygons)
    assert arrays.read(mesh.uv_layers[0].data, "uv", 2) == pytest.approx(expected_uvs(), abs=1e-5)
    assert colors(obj, "Paint")[:, 0] == pytest.approx((x + 9) / 18, abs=1e-5)
    weights = [sum(entry.weight for entry in vertex.groups) for vertex in mesh.vertices]
    assert weights == pytest.approx((x + 9) / 18, abs=1e-5)
    keyed = arrays.read(mesh.shape_keys.key_blocks["Raised"].data, "co", 3)
    assert keyed == pytest.approx(np.column_stack([x, y, x]), abs=1e-5)


def test_bent_faces_keep_their_shape():
    obj = add_grid(size=30, cuts=3)
    for vertex, z in zip(obj.data.vertices, np.random.default_rng(2).normal(size=16), strict=True):
        vertex.co.z = z
    triangles = [triangle.vertices[:] for triangle in obj.data.loop_triangles]
    surface = BVHTree.FromPolygons(arrays.positions(obj.data).tolist(), triangles)
    add_light(SOFT_SPOT)
    bpy.ops.drm_lights.refine()
    assert len(obj.data.vertices) > 200
    assert max(surface.find_nearest(t.center)[3] for t in obj.data.loop_triangles) < 1e-5


def test_a_smooth_shape_stays_smooth_and_closed():
    bpy.ops.mesh.primitive_ico_sphere_add(subdivisions=2, radius=6)
    ball = bpy.context.object
    ball.data.shade_smooth()
    before = topology(ball)
    add_light(SOFT_SPOT)
    bpy.ops.drm_lights.refine()
    mesh = ball.data
    assert len(mesh.vertices) > 200
    assert topology(ball) == pytest.approx(before)
    outward = arrays.positions(mesh)[arrays.corner_vertices(mesh)]
    outward /= np.linalg.norm(outward, axis=1, keepdims=True)
    assert arrays.read(mesh.corner_normals, "vector", 3) == pytest.approx(outward, abs=0.01)


def test_a_flat_shaded_box_keeps_its_sharp_edges():
    box = add_box(size=(8, 8, 4), scale=(-1, 3, 1))
    add_light(SOFT_SPOT)
    bpy.ops.drm_lights.refine()
    assert len(box.data.vertices) > 200 and not box.data.has_custom_normals
    assert topology(box) == pytest.approx((256, 0, 2))
    assert not any(face.use_smooth for face in box.data.polygons)


def test_faces_that_share_an_edge_three_ways_or_lie_back_to_back_survive():
    points = [(0, -9, 0), (0, 9, 0), (9, 0, 0), (-9, 0, 0), (0, 0, 2), (4, 4, 4)]
    obj = add_mesh("Fin", points, [(0, 2, 1), (0, 1, 3), (0, 1, 4), (0, 4, 1)], smooth=False)
    area = topology(obj)[0]
    add_light(SOFT_SPOT)
    bpy.ops.drm_lights.refine()
    assert len(obj.data.vertices) > 200
    assert topology(obj)[0] == pytest.approx(area)


def test_with_shadows_the_edge_of_a_shadow_is_refined():
    ground = add_grid(size=8, cuts=4)
    add_grid("Roof", 2.6, location=(0, 0, 2))
    add_light(Infinite())
    bpy.ops.drm_lights.refine()
    assert len(ground.data.vertices) == 25
    bpy.ops.drm_lights.bake(shadows=True, refine=True)
    assert shown_at(ground, [(1.15, 0.3, 0), (1.45, 0.3, 0)]) == pytest.approx([0, 1])


def test_only_the_linked_duplicate_under_the_light_changes():
    lit = add_grid(size=40)
    far = add_object("Far", lit.data, location=(500, 0, 0))
    add_light(SPOT)
    assert refine().made_single_user == ["Ground"]
    assert len(far.data.vertices) == 4 < len(lit.data.vertices)


def test_a_mesh_that_modifiers_reshape_is_named_and_left_alone():
    ground = add_grid(size=40)
    ground.modifiers.new("Smooth", "SUBSURF")
    add_light(SPOT)
    (warning,) = refine().warnings
    assert warning.startswith("Did not refine Ground")
    assert len(ground.data.vertices) == 4


def test_a_refined_mesh_needs_no_more():
    ground = add_grid(size=40)
    add_light(SOFT_SPOT)
    bpy.ops.drm_lights.bake(refine=True)
    count = len(ground.data.vertices)
    bpy.ops.drm_lights.bake(refine=True)
    assert len(ground.data.vertices) == count


@pytest.mark.parametrize("until", [0.001, 0.9])
def test_canceling_a_bake_takes_back_its_refinement(until):
    ground = add_grid(size=40)
    mesh = ground.data
    add_light(SPOT)
    steps = Bake(bpy.context, BakeOptions(refine=True)).steps()
    next(share for share in steps if share > until)
    assert len(bpy.data.meshes) == 2
    steps.close()
    assert list(bpy.data.meshes) == [ground.data] == [mesh]
    assert len(mesh.vertices) == 4 and not mesh.color_attributes


def test_options_come_from_the_panel_unless_given():
    ground = add_grid(size=40)
    add_light(SPOT)
    bpy.context.scene.drm_bake.options.refine_budget = 10
    bpy.ops.drm_lights.refine()
    bpy.ops.drm_lights.refine(refine_budget=5)
    assert len(ground.data.vertices) == 4 + 10 + 5


def test_refine_works_from_edit_mode_and_in_other_units():
    bpy.context.scene.unit_settings.scale_length = 0.01
    ground = bpy.context.view_layer.objects.active = add_grid(size=4000)
    add_light(SOFT_SPOT)
    bpy.ops.object.mode_set(mode="EDIT")
    bpy.ops.drm_lights.bake(refine=True)
    assert ground.mode == "EDIT"
    bpy.ops.object.mode_set(mode="OBJECT")
    assert shown_at(ground, [(300, 100, 0)]) == pytest.approx(1, abs=0.03)


def test_custom_normals_and_marked_edges_are_kept():
    ground = add_grid(size=40, cuts=2)
    ground.data.normals_split_custom_set_from_vertices([(0.6, 0, 0.8)] * 9)
    for edge in ground.data.edges:
        edge.use_seam = all(ground.data.vertices[v].co.y == 0 for v in edge.vertices)
    add_light(SOFT_SPOT)
    bpy.ops.drm_lights.refine()
    mesh = ground.data
    assert np.abs(arrays.read(mesh.corner_normals, "vector", 3) - (0.6, 0, 0.8)).max() < 0.01
    on_seam = (arrays.positions(mesh)[arrays.edge_vertices(mesh), 1] == 0).all(axis=1)
    assert [edge.use_seam for edge in mesh.edges] == on_seam.tolist()
    assert on_seam.sum() > 10


def test_a_deformed_mesh_is_refined_where_it_is_displayed():
    ground = add_grid(size=40, location=(100, 0, 0))
    ground.shape_key_add()
    moved = ground.shape_key_add()
    moved.value = 1
    for point in moved.data:
        point.co.x -= 100
    add_light(SOFT_SPOT)
    bpy.ops.drm_lights.bake(refine=True)
    assert shown_at(ground, [(3, 1, 0)]) == pytest.approx(1, abs=0.03)


def test_the_command_refines_and_casts_shadows(run, tmp_path):
    add_grid(size=40)
    add_grid("Roof", location=(3, 1, 5))
    add_light(SPOT)
    scene, baked = tmp_path / "yard.blend", tmp_path / "baked.blend"
    bpy.ops.wm.save_as_mainfile(filepath=str(scene))
    status, _, messages = run("bake", scene, "-o", tmp_path / "coarse.blend")
    assert status == 0 and "Too coarse for the light: Ground" in messages
    status, _, messages = run("bake", scene, "-o", baked, "--shadows", "--refine")
    assert status == 0 and "Too coarse" not in messages
    bpy.ops.wm.open_mainfile(filepath=str(baked))
    shown = shown_at(bpy.data.objects["Ground"], [(3, 1, 0), (6, 1, 0)])
    assert shown == pytest.approx([0, 10 / 109**0.5], abs=0.02)


def test_a_bake_under_a_custom_name_stays_one_when_it_is_refined():
    add_box(size=(40, 40, 1)), add_light(Infinite())
    bpy.ops.drm_lights.bake(attribute="Col")
    add_light(SPOT)
    assert bake(bpy.context, BakeOptions(attribute="Col", refine=True, refine_budget=50)).generated
