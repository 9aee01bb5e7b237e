import bpy
import numpy as np
import pytest

from drm_lights import Spot
from drm_lights.addon.gizmos.aiming import Turner
from drm_lights.core.shapes.poses import aimed, frame
from support.scenes import add_light, add_object, scene_lights


@pytest.mark.parametrize("mode", ["XYZ", "ZXY", "QUATERNION", "AXIS_ANGLE"])
@pytest.mark.parametrize("scale", [(1, 1, 1), (2, 3, -1)])
def test_a_light_turns_to_its_target_under_any_transform(scene, mode, scale):
    obj = add_light(Spot(direction=(1, 2, -1)))
    obj.rotation_mode, obj.scale, obj.delta_rotation_euler = mode, scale, (0.2, 0, 0.1)
    obj.parent = add_object("Mast", scale=(3, -1, 0.5), rotation_euler=(0.3, 0.5, 1))
    bpy.context.view_layer.update()
    (before,) = scene_lights()
    start, target = frame(before.direction, before.vertical_axis), np.array([0, -0.6, -0.8])
    turner = Turner(obj)
    turner.turn(start.T @ aimed(start, target))
    assert scene_lights().lights[0].direction == pytest.approx(target, abs=1e-5)
    assert obj.scale[:] == scale
    turner.restore()
    assert scene_lights().lights == (before,)
