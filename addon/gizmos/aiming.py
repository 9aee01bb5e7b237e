"""Aiming a light at the surface under the pointer."""

import math

import numpy as np
from bpy.types import Context, Object, Operator
from bpy_extras import view3d_utils
from mathutils import Matrix, Quaternion, Vector

from ...core.lights import Moving
from ...core.shapes.handles import AngleHandle
from ...core.shapes.poses import aimed, frame
from ...core.shapes.wires import FORWARD, Vectors, direction_at
from .dragging import Dragging, length_text
from .figures import AIM_DISTANCE, Figure

_TURNING_CONSTRAINTS = {
    "TRACK_TO",
    "DAMPED_TRACK",
    "LOCKED_TRACK",
    "COPY_ROTATION",
    "COPY_TRANSFORMS",
}
_ROTATIONS = {"QUATERNION": "rotation_quaternion", "AXIS_ANGLE": "rotation_axis_angle"}
_MOST_OWN_FACES = 16


def can_aim(figure: Figure, obj: Object) -> bool:
    """Not if turning the object would move its lamps, or if the object is not free to turn."""
    light = figure.light
    travels = light.string is not None or any(isinstance(b, Moving) for b in light.behaviors)
    is_steered = any(c.enabled and c.type in _TURNING_CONSTRAINTS for c in obj.constraints)
    return figure.shape.can_aim and not (travels or is_steered or any(obj.lock_rotation))


def aim_place(figure: Figure, lobe_size: float) -> Vector:
    return figure.matrix @ Vector(FORWARD * AIM_DISTANCE * lobe_size)


class Turner:
    """Turns an object's light by setting only the object's own rotation, whatever its parents."""

    def __init__(self, obj: Object) -> None:
        self.object, self.path = obj, _ROTATIONS.get(obj.rotation_mode, "rotation_euler")
        self._before = getattr(obj, self.path)[:]
        self._rotation = self._read()
        self._world = np.array(obj.matrix_world.to_3x3())
        self._local = np.array(self._rotation.to_matrix()) * (obj.scale * obj.delta_scale)[:]

    def turn(self, world_turn: Vectors) -> None:
        """Turn the light from where it first pointed, by a matrix for row vectors."""
        axes = np.array([(0, 0, -1), (0, 1, 0)])
        # A parent with an uneven scale bends angles, so the turn is worked out in its space.
        to_parent = self._local @ np.linalg.pinv(self._world)
        old, new = axes @ self._local.T, axes @ self._world.T @ world_turn @ to_parent.T
        self._write(Matrix(frame(*new).T @ frame(*old)).to_quaternion() @ self._rotation)

    def restore(self) -> None:
        setattr(self.object, self.path, self._before)

    def _read(self) -> Quaternion:
        if self.path == "rotation_axis_angle":
            return Quaternion(self._before[1:], self._before[0])
        if self.path == "rotation_quaternion":
            return Quaternion(self._before).normalized()
        return self.object.rotation_euler.to_quaternion()

    def _write(self, rotation: Quaternion) -> None:
        obj = self.object
        if self.path == "rotation_axis_angle":
            obj.rotation_axis_angle = (rotation.angle, *rotation.axis)
        elif self.path == "rotation_quaternion":
            rotation.make_compatible(self._rotation)
            obj.rotation_quaternion = rotation
        else:
            obj.rotation_euler = rotation.to_euler(obj.rotation_mode, obj.rotation_euler)


class DRM_LIGHTS_OT_aim(Dragging, Operator):
    """Drag onto a surface to point the light at it"""

    bl_idname = "drm_lights.aim"
    bl_label = "Aim DRM Light"

    def begin(self, context: Context) -> Vector:
        self.turner = Turner(self.object)
        return aim_place(self.figure, self.lobe_size)

    def move(self, context: Context, snap: bool, fine: bool) -> tuple[str, Vector]:
        place, surface = self._under_pointer(context)
        offset = place - self.figure.location
        x, y, z = offset.x, offset.y, offset.z
        bearing, elevation = map(math.degrees, (math.atan2(x, y), math.atan2(z, offset.xy.length)))
        if snap:
            step = AngleHandle.increments[fine]
            bearing, elevation = (round(angle / step) * step for angle in (bearing, elevation))
        across, up, ahead = direction_at(bearing, elevation)
        start = self.figure.frame
        self.turner.turn(start.T @ aimed(start, np.array([across, ahead, up])))
        text = f"Bearing: {bearing % 360:.1f}°   Elevation: {elevation:.1f}°"
        if surface and not snap:
            text += f"   {surface.name} at {length_text(offset.length * self.figure.unit, context)}"
        return text, place

    def restore(self) -> None:
        self.turner.restore()

    def insert_keyframe(self) -> None:
        self.object.keyframe_insert(self.turner.path)

    def _under_pointer(self, context: Context) -> tuple[Vector, Object | None]:
        """A point of a surface other than the light's own, or else one at the handle's depth."""
        pointed = context.region, context.region_data, self.pointer
        ray = view3d_utils.region_2d_to_vector_3d(*pointed)
        handle = aim_place(self.figure, self.lobe_size)
        origin = view3d_utils.region_2d_to_origin_3d(*pointed)
        depsgraph = context.evaluated_depsgraph_get()
        for _ in range(_MOST_OWN_FACES):
            is_hit, place, _normal, _face, obj, _matrix = context.scene.ray_cast(
                depsgraph, origin, ray
            )
            if not is_hit:
                break
            if obj.original != self.object:
                return place, obj
            origin = place + ray * self.view.length(0.5, place)
        return view3d_utils.region_2d_to_location_3d(*pointed, handle), None


CLASSES = (DRM_LIGHTS_OT_aim,)
