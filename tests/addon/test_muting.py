"""Surfaces, metaballs, and particle, vertex and face instances. Cycles judges what is shown."""

import bpy
import numpy as np
import pytest

from drm_lights import Infinite
from drm_lights.addon.bake import freshness
from drm_lights.addon.bake.pipeline import bake
from drm_lights.addon.exchange.files import open_scene, save_scene
from drm_lights.addon.scene.visibility import as_rendered
from drm_lights.core.baking.options import BakeOptions
from support.copies import LAMP, assert_lit_as_it_stands, inventory, lamp_places, lamp_post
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


def surface():
    bpy.ops.surface.primitive_nurbs_surface_sphere_add()


def metaballs():
    for x in range(2):
        bpy.ops.object.metaball_add(location=(x, 0, 0))
        bpy.context.object.data.render_resolution = bpy.context.object.data.resolution


def vertices(kind="VERTS", shows_itself=True):
    spawner = add_grid("Spawner", 4, 2, instance_type=kind, location=(0, 0.5, 0))
    spawner.show_instancer_for_viewport = spawner.show_instancer_for_render = shows_itself
    pole = add_box("Pole", (0.8, 1.4, 0.4), parent=spawner)
    add_box("Sign", (1.5, 0.3, 0.3), parent=pole, location=(0.3, 0, 0))
    add_light(LAMP.replace(location=(1, 0, 2))).parent = pole
    return spawner


def faces():
    return vertices("FACES", shows_itself=False)


def add_particles(**settings):
    emitter = add_grid("Emitter", 1)
    system = emitter.modifiers.new("Grass", "PARTICLE_SYSTEM").particle_system
    box = add_box(collection=add_collection("Aside", in_scene=False))
    defaults = {"count": 3, "render_type": "OBJECT", "instance_object": box, "particle_size": 1}
    for name, value in (defaults | settings).items():
        setattr(system.settings, name, value)
    return emitter


def hair():
    post = {"instance_collection": lamp_post(), "use_whole_collection": True}
    add_particles(type="HAIR", render_type="COLLECTION", **post)


def still_particles():
    add_particles(physics_type="NO", frame_end=1)


KINDS = [surface, metaballs, vertices, faces, hair, still_particles]


def silhouette(folder):
    """What Cycles shows from above."""
    scene = bpy.context.scene
    if scene.camera is None:
        scene.camera = add_object("Camera", bpy.data.cameras.new("Camera"), location=(0, 0, 20))
    render = scene.render
    render.engine, render.film_transparent, render.filepath = "CYCLES", True, str(folder / "a.png")
    render.resolution_x = render.resolution_y = 64
    scene.cycles.samples, scene.cycles.use_denoising = 1, False
    bpy.ops.render.render(write_still=True)
    return np.array(bpy.data.images.load(render.filepath).pixels)[3::4]


@pytest.mark.parametrize("build", KINDS)
def test_bake_again_reopen_and_clear(build, tmp_path):
    build()
    lamp = add_light(LAMP.replace(name="Main"))
    outline, before, lamps = silhouette(tmp_path), inventory(), lamp_places()
    assert not bake(bpy.context, BakeOptions()).skipped
    assert freshness.out_of_date(bpy.context) == []
    made = {obj.session_uid for obj in bpy.data.objects}

    lamp.drm_light.intensity = 2
    bpy.ops.drm_lights.bake()
    assert {obj.session_uid for obj in bpy.data.objects} == made
    bpy.ops.wm.save_as_mainfile(filepath=str(tmp_path / "a.blend"))
    bpy.ops.wm.open_mainfile(filepath=str(tmp_path / "a.blend"))
    assert outline.any() and np.array_equal(silhouette(tmp_path), outline)
    assert lamp_places() == lamps
    with as_rendered(bpy.context):
        assert_lit_as_it_stands()

    bpy.ops.drm_lights.clear_bake()
    assert inventory() == before and np.array_equal(silhouette(tmp_path), outline)
    assert not any(obj.hide_render for obj in bpy.data.objects)


@pytest.mark.parametrize("build", KINDS)
def test_they_cast_shadows(build):
    build()
    ground = add_grid(size=6, cuts=30, location=(0, 0, -9))
    add_light(Infinite(intensity=100))
    for _ in range(2):
        bpy.ops.drm_lights.bake(shadows=True)
        assert 0 < (colors(ground)[:, 0] < 50).mean() < 0.9


@pytest.mark.parametrize("build", KINDS)
def test_their_colors_reach_a_file(build, tmp_path):
    build(), add_light(LAMP)
    bpy.ops.drm_lights.bake()
    with as_rendered(bpy.context):
        shown = displayed()[2]
    save_scene(tmp_path / "a.glb")
    open_scene(tmp_path / "a.glb")
    assert displayed()[2].max() == pytest.approx(shown.max(), abs=1e-3)


def test_a_template_that_the_user_hid_stays_hidden():
    vertices()
    bpy.data.objects["Sign"].hide_render = True
    bpy.ops.drm_lights.bake()
    assert not [obj for obj in bpy.data.objects if "/Sign" in obj.name]
    bpy.ops.drm_lights.clear_bake()
    assert [obj.name for obj in bpy.data.objects if obj.hide_render] == ["Sign"]


def test_the_templates_of_a_deleted_instancer_show_again():
    spawner = vertices()
    bpy.ops.drm_lights.bake()
    bpy.data.objects.remove(spawner)
    assert bake(bpy.context, BakeOptions()).baked == ["Pole", "Sign"]
    assert sorted(obj.name for obj in bpy.data.objects if not obj.hide_render) == [
        "Pole",
        "Positional",
        "Sign",
    ]


@pytest.mark.parametrize(
    "settings",
    [
        {"frame_end": 1},
        {"type": "HAIR", "display_percentage": 50},
        {"type": "HAIR", "display_method": "PATH"},
        {"type": "HAIR", "child_type": "SIMPLE"},
    ],
)
def test_particles_that_are_simulated_or_not_all_displayed_are_named(settings):
    emitter = add_particles(**settings)
    emitter.show_instancer_for_viewport = False
    add_light(Infinite())
    report = bake(bpy.context, BakeOptions())
    assert list(report.skipped) == ["the instances of Emitter"] and not report.generated
    assert (colors(emitter) == 1).all() and freshness.out_of_date(bpy.context) == []


def test_applying_the_modifiers_of_an_emitter_keeps_the_stand_ins():
    emitter = add_particles(physics_type="NO", frame_end=1)
    add_light(LAMP)
    bpy.ops.drm_lights.bake()
    emitter.select_set(True)
    bpy.context.view_layer.objects.active = emitter
    bpy.ops.object.convert(target="MESH")
    assert not emitter.particle_systems
    assert len(bake(bpy.context, BakeOptions()).baked) == 1 + 3 == 1 + len(emitter.children)


def test_deleting_the_last_modifier_of_a_vertex_instancer_changes_nothing():
    spawner = vertices()
    bpy.ops.drm_lights.bake()
    before = inventory()
    spawner.modifiers.clear()
    bpy.ops.drm_lights.bake()
    assert inventory() == before
