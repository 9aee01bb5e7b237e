import bpy
import numpy as np
import pytest
from numpy.lib.stride_tricks import sliding_window_view

import drm_lights
from drm_lights.addon.exchange.files import open_scene, save_scene
from drm_lights.core.lights import (
    BlendDirectional,
    ConeDirectional,
    Flashing,
    Infinite,
    Omni,
    Positional,
    Rotating,
    Spot,
    VrmlSpot,
)
from support.pictures import read_picture
from support.scenes import (
    add_box,
    add_collection,
    add_grid,
    add_light,
    add_native_light,
    add_object,
    colors,
    scene_lights,
)

SIDE = 64  # pixels, and vertices
AIMED = {"location": (-3, 1, 6), "direction": (0.5, -0.2, -1), "vertical_axis": (1, 2, 0.3)}
WARM = {"diffuse_color": (1, 0.6, 0.3), "intensity": 2}
FADING = {"linear_attenuation_factor": 0.1, "quadratic_attenuation_factor": 0.02}


def lobe(horizontal, vertical):
    return {"horizontal_width": horizontal, "vertical_width": vertical}


LIGHTS = {
    "infinite": Infinite(**AIMED, **WARM),
    "positional": Positional(**AIMED, **WARM, **FADING, radius=10),
    "clamped": Positional(
        **AIMED, **FADING, constant_attenuation_factor=0, clamp_attenuation=True
    ).replace(location=(0, 0, 3)),
    "spot": Spot(
        **AIMED,
        **WARM,
        **FADING,
        lobe=lobe(100, 50),
        horizontal_drop_off_rate=0.01,
        vertical_drop_off_rate=0.02,
    ),
    "band": Spot(
        location=(0, 0, 2), direction=(1, 0, 0), lobe=lobe(300, 150), vertical_drop_off_rate=0.01
    ),
    "narrow": Spot(location=(0, 0, 900), lobe=lobe(1, 0.5), radius=2000, vertical_drop_off_rate=1),
    "vrml_spot": VrmlSpot(**AIMED, **WARM, beam_width=20, cut_off_angle=50, fall_off=2),
    "cone": ConeDirectional(
        **AIMED, lobe=lobe(90, 70), illuminates=True, minimum_color_intensity=0.2, candela_value=9
    ),
    "blend": BlendDirectional(
        **AIMED,
        lobe=lobe(80, 80),
        illuminates=True,
        secondary={"color": (1, 0.1, 0.1)},
        upper_plane_angular_offset=20,
        lower_plane_angular_offset=-5,
    ),
}


class Floor:
    """A white floor under a camera that has one pixel on each of its vertices."""

    def __init__(self, scene, folder):
        self.scene, self.path = scene, folder / "render.exr"
        self.grid = add_grid(size=20, cuts=SIDE + 1)
        material = bpy.data.materials.new("White")
        material.use_nodes = True
        tree = material.node_tree
        white = tree.nodes.new("ShaderNodeBsdfDiffuse")
        white.inputs["Color"].default_value = (1, 1, 1, 1)
        tree.links.new(white.outputs[0], tree.nodes["Material Output"].inputs[0])
        self.grid.data.materials.append(material)
        scene.camera = add_object("Camera", bpy.data.cameras.new("Camera"), location=(0, 0, 0.5))
        scene.camera.data.type, scene.camera.data.ortho_scale = "ORTHO", 20 * SIDE / (SIDE + 1)
        render, cycles = scene.render, scene.cycles
        render.engine, render.resolution_x, render.resolution_y = "CYCLES", SIDE, SIDE
        render.image_settings.file_format, render.filepath = "OPEN_EXR", str(self.path)
        cycles.samples, cycles.use_denoising, cycles.filter_width = 32, False, 0.01
        cycles.max_bounces = cycles.light_sampling_threshold = 0

    def rendered(self):
        bpy.ops.render.render(write_still=True)
        return read_picture(self.path)

    def baked(self):
        bpy.ops.drm_lights.bake()
        return colors(self.grid).reshape(SIDE + 2, SIDE + 2, 3)


@pytest.fixture
def floor(scene, tmp_path):
    return Floor(scene, tmp_path)


def assert_alike(rendered, baked):
    """Within 1% wherever there is light and no hard edge, and dark where the bake is."""
    around = sliding_window_view(baked, (3, 3), axis=(0, 1))
    lit = (around > 0.01 * baked.max()).all(axis=(3, 4))
    assert lit.sum() > 300
    error = np.abs(rendered[lit] / baked[1:-1, 1:-1][lit] - 1).max()
    assert error < 0.01
    assert rendered[~around.any(axis=(3, 4))].max(initial=0) < 1e-5


@pytest.mark.parametrize("name", LIGHTS)
def test_cycles_shows_a_light_as_it_bakes(floor, name):
    add_light(LIGHTS[name])
    bpy.ops.drm_lights.add_render_lights()
    assert_alike(floor.rendered(), floor.baked())


def test_cycles_matches_in_feet_and_on_a_scaled_object(scene, floor):
    scene.unit_settings.scale_length = 0.3048
    add_light(LIGHTS["spot"].replace(location=(-1, 0, 2), radius=1.5)).scale = (2, -1, 2)
    bpy.ops.drm_lights.add_render_lights()
    assert_alike(floor.rendered(), floor.baked())


def test_strings_and_instances_shine_from_each_lamp(scene, floor):
    post = add_collection("Post", in_scene=False)
    lamps = {"offsets": [(0, -5, 0), (0, 5, 0)]}
    add_light(Positional(location=(0, 0, 2), radius=4, string=lamps), post)
    for x in (-5, 5):
        add_object("Copy", instance_type="COLLECTION", instance_collection=post, location=(x, 0, 0))
    bpy.ops.drm_lights.add_render_lights()
    scene.cycles.samples, scene.cycles.use_adaptive_sampling = 256, False
    quarters = [
        image.reshape(2, SIDE // 2, 2, SIDE // 2, 3).mean(axis=(1, 3))
        for image in (floor.rendered(), floor.baked()[1:-1, 1:-1])
    ]
    assert quarters[0] == pytest.approx(quarters[1], rel=0.02)


def test_a_render_follows_edits_and_new_lights(floor):
    first = add_light(LIGHTS["positional"])
    bpy.ops.drm_lights.add_render_lights()
    floor.rendered()
    bpy.data.objects.remove(first)
    spot = add_light(LIGHTS["spot"])
    spot.location.x, spot.drm_light.lobe_vertical_width = 1, 1.4
    assert_alike(floor.rendered(), floor.baked())


@pytest.mark.parametrize("keeps_data", [False, True])
def test_an_animation_follows_behaviors_and_keyframes(scene, floor, tmp_path, keeps_data):
    scene.render.use_persistent_data = scene.render.use_motion_blur = keeps_data
    behaviors = [Rotating(period=5), Flashing(period=2, duration=0.5)]
    spot = add_light(LIGHTS["spot"].replace(vertical_axis=(0, 0, 1), behaviors=behaviors))
    for frame in (1, 3):
        spot.location.y = spot.drm_light.intensity = frame
        spot.keyframe_insert("location", frame=frame)
        spot.keyframe_insert("drm_light.intensity", frame=frame)
    scene.frame_set(1)
    bpy.ops.drm_lights.add_render_lights()
    scene.render.fps, scene.frame_end, scene.render.filepath = 1, 3, str(tmp_path / "#")
    bpy.ops.render.render(animation=True)
    assert not read_picture(tmp_path / "2.exr").any()
    for frame in (1, 3):
        scene.frame_set(frame)
        assert_alike(read_picture(tmp_path / f"{frame}.exr"), floor.baked())


@pytest.mark.parametrize(("frame", "is_on"), [(1, True), (2, False)])
def test_motion_blur_leaves_a_flash_in_its_frame(scene, floor, frame, is_on):
    add_light(LIGHTS["spot"].replace(behaviors=[Flashing(period=2, duration=0.1)]))
    bpy.ops.drm_lights.add_render_lights()
    scene.render.fps, scene.render.use_motion_blur = 1, True
    scene.frame_set(frame)
    assert floor.rendered().any() == is_on


def test_a_saved_file_renders_alike_without_the_extension(floor, tmp_path):
    spot = add_light(LIGHTS["spot"])
    bpy.ops.drm_lights.add_render_lights()
    spot.drm_light.lobe_vertical_width = 1.4
    baked = floor.baked()
    bpy.ops.wm.save_as_mainfile(filepath=str(tmp_path / "scene.blend"))
    drm_lights.unregister()
    bpy.ops.wm.open_mainfile(filepath=str(tmp_path / "scene.blend"))
    assert_alike(floor.rendered(), baked)


def test_shadows_are_off_as_in_the_drm_until_asked_for(scene, floor):
    add_light(Infinite())
    add_box(location=(0, 0, 3))
    bpy.ops.drm_lights.add_render_lights()
    assert floor.rendered()[32, 32, 0] == pytest.approx(1, rel=0.01)
    scene.drm_view.render_shadows = True
    assert floor.rendered()[32, 32, 0] == 0


def test_a_converted_light_shines_once_and_gets_its_data_back(floor):
    lamp = add_native_light("POINT", location=(0, 0, 5), energy=900, shadow_soft_size=0)
    own_data, alone = lamp.data, floor.rendered()
    lamp.select_set(True)
    bpy.ops.drm_lights.convert()
    blocks = set(bpy.data.user_map())
    bpy.ops.drm_lights.add_render_lights()
    assert floor.rendered() == pytest.approx(alone, rel=0.01)
    bpy.ops.drm_lights.remove_render_lights()
    assert lamp.data == own_data and not floor.scene.render.use_lock_interface
    assert set(bpy.data.user_map()) == blocks


@pytest.mark.parametrize("is_linked", [False, True])
def test_an_instanced_converted_light_shines_once(floor, tmp_path, is_linked):
    lamp = add_native_light("POINT", location=(0, 0, 5), energy=900, shadow_soft_size=0)
    alone = floor.rendered()
    lamp.select_set(True)
    bpy.ops.drm_lights.convert()
    post = add_collection("Post", in_scene=False)
    post.objects.link(lamp)
    floor.scene.collection.objects.unlink(lamp)
    if is_linked:
        bpy.data.libraries.write(str(tmp_path / "post.blend"), {post})
        with bpy.data.libraries.load(str(tmp_path / "post.blend"), link=True) as (_, loaded):
            loaded.collections = ["Post"]
        (post,) = loaded.collections
    add_object("Copy", instance_type="COLLECTION", instance_collection=post)
    bpy.ops.drm_lights.add_render_lights()
    assert floor.rendered() == pytest.approx(alone, rel=0.01)


def test_bakes_and_exports_do_not_see_render_lights(floor, capfd):
    spot = add_light(LIGHTS["spot"].replace(apply_to_children=True))
    lights, baked = scene_lights(), floor.baked()
    bpy.ops.drm_lights.add_render_lights()
    assert scene_lights() == lights
    assert (floor.baked() == baked).all()
    assert "Blender light" not in capfd.readouterr().out
    bpy.data.objects.remove(spot)
    assert not scene_lights()


@pytest.mark.parametrize("suffix", [".glb", ".usda", ".x3d"])
def test_an_exported_file_gets_no_render_lights(floor, tmp_path, suffix):
    add_light(LIGHTS["spot"])
    add_native_light("POINT", location=(0, 0, 5), energy=900).select_set(True)
    bpy.ops.drm_lights.convert()
    path = tmp_path / f"scene{suffix}"
    bpy.ops.drm_lights.add_render_lights()
    save_scene(path)
    assert b"Render" not in path.read_bytes()
    open_scene(path)
    intensities = sorted(light.intensity for light in scene_lights())
    assert intensities == pytest.approx([2, 900 / (4 * np.pi**2)], rel=1e-4)


def test_lamps_that_shine_alike_share_their_data(floor):
    for x in range(5):
        add_light(LIGHTS["spot"].replace(location=(x, 0, 5), direction=(x, 1, -1)))
    add_light(Omni())
    for _ in range(2):
        bpy.ops.drm_lights.add_render_lights()
    assert sum(obj.type == "LIGHT" for obj in bpy.data.objects) == 5
    assert (len(bpy.data.lights), len(bpy.data.images)) == (1, 2)
    add_light(LIGHTS["spot"].replace(diffuse_color=(0, 1, 0), intensity=7))
    bpy.ops.drm_lights.add_render_lights()
    assert (len(bpy.data.lights), len(bpy.data.images)) == (2, 2)
    add_light(LIGHTS["spot"].replace(radius=0.9 * LIGHTS["spot"].radius))
    bpy.ops.drm_lights.add_render_lights()
    assert (len(bpy.data.lights), len(bpy.data.images)) == (3, 2)


@pytest.mark.parametrize("name", ["positional", "spot", "cone"])
def test_a_light_keeps_nothing_of_the_one_that_its_data_was_copied_from(floor, name):
    light = LIGHTS[name]
    others = {
        "positional": {"radius": 3, "diffuse_color": (0, 9, 0), "linear_attenuation_factor": 1},
        "spot": {"radius": 3, "intensity": 0, "lobe": lobe(20, 30)},
        "cone": {"light_extinguishing_range": 3, "lobe": lobe(20, 30)},
    }
    other = light.replace(**others[name])
    before, _, after = map(add_light, (other, light, other))  # whichever way they are read
    bpy.ops.drm_lights.add_render_lights()
    bpy.data.batch_remove([before, after])
    assert_alike(floor.rendered(), floor.baked())


def test_other_engines_get_the_nearest_native_light(scene, floor):
    """Cycles is the judge here too, of the plain lights that EEVEE is given."""
    inverse_square = {"constant_attenuation_factor": 0, "quadratic_attenuation_factor": 1}
    add_light(Spot(**AIMED, **WARM, **inverse_square, lobe=lobe(70, 70)))
    scene.render.engine = "BLENDER_WORKBENCH"
    bpy.ops.drm_lights.add_render_lights()
    (data,) = bpy.data.lights
    assert (data.type, data.spot_size) == ("SPOT", pytest.approx(np.radians(70)))
    assert not bpy.data.images
    scene.drm_view.has_render_lights, scene.render.engine = False, "CYCLES"
    assert_alike(floor.rendered(), floor.baked())


def test_what_renders_cannot_show_is_reported(floor, capfd):
    add_light(Infinite(name="Moon", ambient_color=(0.1, 0.1, 0.1)))
    add_light(Positional(name="Cabin", apply_to_children=True, attached_to=["Ground"]))
    bpy.ops.drm_lights.add_render_lights()
    printed = capfd.readouterr().out
    assert "ignore the ambient color of Moon" in printed and "ignore the scope of Cabin" in printed


def test_too_many_lamps_or_none_are_refused_and_change_nothing(scene):
    with pytest.raises(RuntimeError, match="no DRM lights that light surfaces"):
        bpy.ops.drm_lights.add_render_lights()
    add_light(Positional(string={"offsets": np.zeros((10_001, 3))}))
    with pytest.raises(RuntimeError, match="limited to 10,000"):
        bpy.ops.drm_lights.add_render_lights()
    assert not (bpy.data.lights or bpy.data.collections or scene.drm_view.has_render_lights)
