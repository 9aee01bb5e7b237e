import bpy
import numpy as np
import pytest
from bpy_extras.object_utils import world_to_camera_view
from mathutils import Vector

from drm_lights.addon.view.rendering import render_scene
from drm_lights.core.errors import InputError
from drm_lights.core.lights import Flashing, Infinite, Omni, Positional
from drm_lights.core.viewing.options import ViewOptions
from drm_lights.core.viewing.shots import Shot
from support.pictures import brightest, read_picture
from support.scenes import add_box, add_collection, add_grid, add_light, add_object

FROM_ABOVE = Shot(eye=(0, 0, 5), look_at=(0, 0, 0), size=(16, 16), field_of_view=20)
HALF, FIFTH = 187.5, 123.6  # linear 0.5 and 0.2 as sRGB bytes


@pytest.fixture
def render(scene, tmp_path):
    def render(shot=FROM_ABOVE, **options):
        options = ViewOptions(sky=0, visibility=1e9, **options)
        (frame,) = render_scene(bpy.context, tmp_path / "picture.png", shot, options)
        return read_picture(frame.path) * 255

    return render


def mean(pixels):
    return pytest.approx(pixels.mean(axis=(0, 1)).tolist(), abs=0.5)


def paint(obj, color):
    material = bpy.data.materials.new("Paint")
    material.use_nodes = True
    shader = material.node_tree.nodes["Principled BSDF"]
    shader.inputs["Base Color"].default_value = (*color, 1)
    obj.data.materials.append(material)
    return shader


@pytest.mark.parametrize("multiply", ["NONE", "MATERIAL"])
@pytest.mark.parametrize("domain", ["POINT", "CORNER"])
def test_the_material_multiplies_the_bake_once(render, multiply, domain):
    paint(add_grid(), (1, 0.4, 0))
    add_light(Infinite(intensity=0.5))
    bpy.ops.drm_lights.bake(multiply=multiply, domain=domain)
    assert mean(render()) == [HALF, FIFTH, 0]


def test_a_picture_shows_the_bake_unless_told_to_relight(render):
    add_grid()
    sun = add_light(Infinite(intensity=0.5))
    assert mean(render()) == [HALF] * 3
    bpy.ops.drm_lights.bake()
    sun.drm_light.intensity = 0.2
    assert mean(render()) == [HALF] * 3
    assert mean(render(relight=True)) == [FIFTH] * 3
    assert mean(render(relight=True, exposure=np.log2(2.5))) == [HALF] * 3


def test_an_attribute_can_be_chosen(render):
    add_grid()
    sun = add_light(Infinite(intensity=0.5))
    bpy.ops.drm_lights.bake(attribute="day")
    sun.drm_light.intensity = 0.2
    bpy.ops.drm_lights.bake(attribute="night")
    assert mean(render(attribute="day")) == [HALF] * 3
    assert mean(render(attribute="night")) == [FIFTH] * 3
    with pytest.raises(InputError, match='did you mean "night"'):
        render(attribute="nihgt")


def test_unbaked_meshes_keep_to_the_scope_of_lights(render):
    add_grid("Left", location=(-1, 0, 0)), add_grid("Right", location=(1, 0, 0))
    add_light(Infinite(intensity=0.5, apply_to_children=True, attached_to=["Right"]))
    pixels = render()
    assert (mean(pixels[:, :8]), mean(pixels[:, 8:])) == ([0] * 3, [HALF] * 3)


def test_each_face_shows_its_own_material_and_emission(render):
    ground = add_grid(cuts=2)
    paint(ground, (1, 0, 0))
    glowing = paint(ground, (0, 0, 0))
    glowing.inputs["Emission Color"].default_value = (0, 0.1, 0, 1)
    glowing.inputs["Emission Strength"].default_value = 2
    ground.data.polygons[3].material_index = 1
    add_light(Infinite(intensity=0.5))
    pixels = render()
    assert (mean(pixels[:8]), mean(pixels[8:, 8:])) == ([HALF, 0, 0], [0, FIFTH, 0])


def test_an_image_texture_is_the_surface_color(render):
    bpy.ops.mesh.primitive_plane_add()
    shader = paint(bpy.context.object, (0, 1, 0))
    texture = shader.id_data.nodes.new("ShaderNodeTexImage")
    texture.image = bpy.data.images.new("Halves", 2, 1)
    texture.image.pixels = (100 / 255, 0, 0, 1, 0, 0, 150 / 255, 1)
    shader.id_data.links.new(texture.outputs[0], shader.inputs["Base Color"])
    add_light(Infinite())
    pixels = render()
    assert (mean(pixels[:, :8]), mean(pixels[:, 8:])) == ([100, 0, 0], [0, 0, 150])


@pytest.mark.parametrize("kind", ["PERSP", "ORTHO"])
@pytest.mark.parametrize("unit", [1, 0.3048])
def test_a_lamp_lies_where_blender_projects_it(scene, render, kind, unit):
    scene.unit_settings.scale_length = unit
    scene.render.resolution_x, scene.render.resolution_y = 160, 100
    data = bpy.data.cameras.new("Camera")
    data.type, data.ortho_scale, data.shift_x, data.shift_y = kind, 30, 0.1, -0.05
    scene.camera = add_object("Camera", data, location=(5, -40, 8), rotation_euler=(1.4, 0.3, 0.1))
    lamp = add_light(Omni(location=(3 * unit, 0, 2 * unit)))
    bpy.context.view_layer.update()
    x, y, _ = world_to_camera_view(scene, scene.camera, Vector(lamp.location))
    assert brightest(render(Shot())) == pytest.approx((160 * x, 100 * y), abs=0.6)


def test_what_a_render_shows_hides_lamps(render):
    add_light(Omni(location=(0, 0, -3)))
    parts = add_collection("Parts", in_scene=False)
    add_box(collection=parts)
    instancer = add_object("Copy", instance_type="COLLECTION", instance_collection=parts)
    instancer.hide_viewport = True
    assert not render().any()
    instancer.hide_render = True
    assert render().max() > 50


def test_a_sequence_follows_behaviors_and_keyframes_and_changes_nothing(scene, tmp_path):
    scene.render.fps, scene.render.resolution_x, scene.render.resolution_y = 2, 64, 64
    scene.camera = add_object("Camera", bpy.data.cameras.new("Camera"), location=(0, 0, 20))
    lamp = add_light(Omni(behaviors=[Flashing(period=1, duration=0.4)]))
    for frame, x in ((1, -4), (3, 4)):
        lamp.location.x = x
        lamp.keyframe_insert("location", frame=frame)
    scene.frame_start, scene.frame_end = 1, 3
    scene.frame_set(7)
    bpy.context.view_layer.objects.active = add_box(location=(99, 0, 0))
    bpy.ops.object.mode_set(mode="EDIT")
    blocks = set(bpy.data.user_map())

    bpy.ops.drm_lights.render(filepath=str(tmp_path / "f##"), animation=True)

    assert (scene.frame_current, bpy.context.mode) == (7, "EDIT_MESH")
    assert set(bpy.data.user_map()) == blocks
    first, second, third = (read_picture(tmp_path / f"f0{frame}.png") for frame in (1, 2, 3))
    assert brightest(first)[0] < 20 and brightest(third)[0] > 44
    assert second.max() < first.max() / 2


def test_fog_can_be_keyframed_and_is_in_meters_in_any_unit(scene, tmp_path):
    scene.unit_settings.scale_length = 0.01
    add_light(Omni())
    options = scene.drm_view.options
    options.keyframe_insert("visibility", frame=1)
    options.visibility = 200
    options.keyframe_insert("visibility", frame=2)
    shot = Shot(eye=(0, -5000, 10), size=(16, 16), frames=range(1, 3))
    assert [f.lamps_seen for f in render_scene(bpy.context, tmp_path / "x.png", shot)] == [1, 0]


def test_a_failure_is_reported_and_writes_nothing(scene, tmp_path):
    with pytest.raises(RuntimeError, match="no lights or meshes"):
        bpy.ops.drm_lights.render(filepath=str(tmp_path / "x.png"))
    add_light(Positional())
    scene.camera = add_object("Dome", bpy.data.cameras.new("Dome"))
    scene.camera.data.type = "PANO"
    with pytest.raises(RuntimeError, match='"Dome" is not a perspective'):
        bpy.ops.drm_lights.render(filepath=str(tmp_path / "x.png"))
    assert not list(tmp_path.iterdir())
