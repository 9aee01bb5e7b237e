import bpy
from mathutils import Vector

from drm_lights.addon.ui import warm_up
from drm_lights.core.lights import Rotating, Spot
from support import panels
from support.pictures import read_picture
from support.scenes import add_grid, add_light, add_object


def generated():
    return [obj for obj in bpy.context.scene.objects if obj.type == "LIGHT"]


def aims_along(direction):
    return generated()[0].matrix_world.col[2].xyz.angle(-Vector(direction)) < 1e-3


def scenario(ui):
    scene, space = bpy.context.scene, ui.area().spaces.active
    add_grid(size=40)
    beam = {"location": (0, 0, 3), "direction": (1, 0, -1), "diffuse_color": (1, 0.6, 0.3)}
    lobe = {"horizontal_width": 90, "vertical_width": 40}
    spot = add_light(Spot(name="Beam", **beam, lobe=lobe, behaviors=[Rotating(period=4)]))
    yield from ui.until(warm_up.is_done)
    bpy.ops.drm_lights.add_render_lights()
    yield from ui.redraw()
    assert generated()[0].data.type == "SPOT" and aims_along((1, 0, -1))

    spot.location.z = 4
    yield from ui.until(lambda: generated()[0].location.z == 4, 20)
    scene.frame_set(25)
    yield from ui.until(lambda: aims_along((0, -1, -1)), 20)
    other = add_light(Spot(location=(-6, 0, 3)))
    yield from ui.until(lambda: len(generated()) == 2, 20)
    bpy.data.objects.remove(other)
    yield from ui.until(lambda: len(generated()) == 1, 20)

    scene.render.engine = "CYCLES"
    scene.cycles.samples = scene.cycles.preview_samples = 2
    scene.cycles.use_denoising = False
    yield from ui.until(lambda: generated()[0].data.use_nodes, 20)

    # A render from the interface runs on a thread of its own, while the sidebar still draws.
    bpy.context.view_layer.objects.active = spot
    yield from panels.show_sidebar(ui)
    scene.camera = add_object("Camera", bpy.data.cameras.new("Camera"), location=(0, 0, 30))
    scene.render.resolution_x = scene.render.resolution_y = 32
    scene.render.fps, scene.frame_end, scene.render.filepath = 1, 3, str(ui.folder / "#")
    bpy.context.preferences.view.render_display_type = "NONE"
    with ui.inside():
        bpy.ops.render.render("INVOKE_DEFAULT", animation=True)
    yield from ui.until(lambda: (ui.folder / "3.png").exists())
    yield from ui.until(lambda: not bpy.app.is_job_running("RENDER"))
    first, third = (read_picture(ui.folder / f"{frame}.png")[16, :, 0] for frame in (1, 3))
    assert first[22] > first[9] + 0.2 and third[9] > third[22] + 0.2
    yield from ui.until(lambda: aims_along((1, 0, -1)), 20)

    space.shading.type = "RENDERED"
    yield from ui.redraw(40)
    yield from ui.screenshot("render_lights")
    space.shading.type = "SOLID"
    bpy.ops.drm_lights.remove_render_lights()
    yield from ui.redraw(5)
    assert not generated()
