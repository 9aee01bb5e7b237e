import bpy
import numpy as np

from support.scenes import add_grid, colors


def scenario(ui):
    ground = add_grid(size=12, cuts=60)
    bpy.context.scene.cursor.location = (0, 0, 5)
    with ui.inside():
        bpy.ops.drm_lights.add(light_class="spot")
        bpy.ops.drm_lights.bake("INVOKE_DEFAULT")
    yield from ui.until(lambda: "drm_light" in ground.data.attributes)
    assert np.isclose(colors(ground).max(), 1)
    assert ui.area().spaces.active.shading.color_type == "VERTEX"
    yield from ui.screenshot("first_bake")
