import math

import bpy
import numpy as np
import pytest

from drm_lights import Infinite
from support.scenes import add_grid, add_light, add_native_light, colors, scene_lights


def cycles_bake(obj):
    bpy.context.scene.render.engine, bpy.context.scene.cycles.samples = "CYCLES", 16
    layers = obj.data.color_attributes
    layers.active_color = layers.new("cycles", "FLOAT_COLOR", "POINT")
    obj.select_set(True)
    bpy.context.view_layer.objects.active = obj
    bpy.ops.object.bake(type="DIFFUSE", pass_filter={"DIRECT"}, target="VERTEX_COLORS")
    return colors(obj, "cycles")


@pytest.mark.parametrize("unit", [1, 0.1])
@pytest.mark.parametrize(("kind", "energy"), [("POINT", 300), ("SUN", 2), ("SPOT", 300)])
def test_a_converted_light_agrees_with_cycles(scene, kind, energy, unit):
    scene.unit_settings.scale_length = unit
    ground = add_grid(size=2, cuts=6)
    lamp = add_native_light(
        kind, location=(0.3, 0, 4), energy=energy, color=(1, 0.6, 0.3), shadow_soft_size=0
    )
    lamp.rotation_euler.x = 0.3
    if kind == "SPOT":
        lamp.data.spot_size = math.radians(120)
    bpy.ops.drm_lights.bake()
    on_the_fly = colors(ground)
    np.testing.assert_allclose(on_the_fly, cycles_bake(ground), rtol=0.01)
    assert lamp.drm_light.light_class == "none"
    bpy.ops.drm_lights.convert()
    lamp.data.energy = 0
    bpy.ops.drm_lights.bake()
    np.testing.assert_allclose(colors(ground), on_the_fly, rtol=1e-5)


def test_the_bake_says_what_it_converted_and_left_out(scene, capfd):
    add_grid(), add_native_light("SUN"), add_native_light("AREA", "Panel")
    bpy.ops.drm_lights.bake()
    printed = capfd.readouterr().out
    assert "converted 1 Blender light on the fly" in printed
    assert "not DRM lights: Panel" in printed


def test_blender_lights_do_not_join_drm_lights(scene):
    add_native_light("SUN"), add_light(Infinite(name="Moon"))
    assert [light.name for light in scene_lights()] == ["Moon"]
