import bpy
from mathutils import Euler

from drm_lights import VrmlSpot
from support.scenes import add_box, add_grid, add_light, colors


def ground():
    """Undo replaces every object."""
    return bpy.data.objects["Ground"]


def scenario(ui):
    add_grid(size=40)
    add_box(size=(2, 2, 3), location=(1, 0, 1.3))
    add_light(VrmlSpot(location=(-4, 1, 10), direction=(0.4, 0, -1), cut_off_angle=35))
    bpy.context.scene.drm_bake.options.shadows = True
    with ui.inside():
        bpy.ops.ed.undo_push()
        bpy.ops.drm_lights.refine("INVOKE_DEFAULT", True)
    yield from ui.until(lambda: not ui.window.modal_operators)  # it waits for its kernels
    assert len(ground().data.vertices) > 500
    yield from ui.press("Z", ctrl=True)
    yield from ui.until(lambda: len(ground().data.vertices) == 4, seconds=20)

    with ui.inside():
        bpy.ops.drm_lights.bake("INVOKE_DEFAULT", refine=True)
    yield from ui.until(lambda: "drm_light" in ground().data.attributes)
    behind_box = [abs(v.co.x - 3) < 0.8 and abs(v.co.y) < 0.8 for v in ground().data.vertices]
    assert colors(ground()).max() > 0.9
    assert colors(ground())[behind_box].max() == 0

    view = ui.region().data
    view.view_location, view.view_distance = (1, 0, 0), 24
    view.view_rotation = Euler((0.7, 0, 0.3)).to_quaternion()
    yield from ui.screenshot("shadows")
    ground().show_wire = ground().show_all_edges = True
    bpy.context.preferences.themes[0].view_3d.wire = (0.9, 0.4, 0.1)
    yield from ui.screenshot("refine")
