"""One light on one object. The light points along the object's -Z, with +Y as its vertical axis."""

import math
from typing import Any

import bpy
import numpy as np
from bpy.types import Collection, Object
from mathutils import Matrix, Vector
from numpy.typing import ArrayLike, NDArray

from ...core.errors import InputError
from ...core.lights import BEHAVIOR_CLASSES, LIGHT_CLASSES, Light, Source
from . import bindings
from .properties import DATA_VERSION, NO_LIGHT
from .strings import string_mesh

_ICON_SIZE = 0.25  # meters


def carries_light(obj: Object | None) -> bool:
    return obj is not None and obj.drm_light.light_class != NO_LIGHT


def carries_string(obj: Object) -> bool:
    return carries_light(obj) and obj.drm_light.string_mode != "SINGLE"


def read_light(obj: Object, unit: float) -> Light:
    """The light in its object's own frame, without its name, string and attachments."""
    settings = obj.drm_light
    if settings.version > DATA_VERSION:
        raise InputError("this light was saved by a newer DRM Lights; update to use it")
    light = bindings.read(settings, LIGHT_CLASSES[settings.light_class], unit)
    changes: dict[str, Any] = {}
    if lean := settings.axis_lean:
        changes["vertical_axis"] = tuple(leaning_axes(lean).tolist())
    if settings.behaviors:
        changes["behaviors"] = tuple(
            bindings.read(item, BEHAVIOR_CLASSES[item.behavior_class], unit)
            for item in settings.behaviors
        )
    return light.replace_unchecked(changes) if changes else light


def leaning_axes(leans: ArrayLike) -> NDArray[np.float64]:
    """The vertical axis in the object's own frame, for one `axis_lean` or for many."""
    return np.array([np.zeros_like(leans), np.cos(leans), 0 - np.sin(leans)]).T


def write_light(obj: Object, light: Light, unit: float) -> None:
    """Store a light that is given in the object's own frame. The object does not move."""
    settings = obj.drm_light
    settings.light_class = light.CLASS
    bindings.write(settings, light, unit)
    settings.axis_lean = math.pi / 2 - Vector(light.direction).angle(light.vertical_axis)
    if abs(settings.axis_lean) < 1e-6:
        settings.axis_lean = 0
    settings.behaviors.clear()
    for behavior in light.behaviors:
        item = settings.behaviors.add()
        item.behavior_class = behavior.CLASS
        bindings.write(item, behavior, unit)
    settings.attached_to.clear()
    for name in light.attached_to if isinstance(light, Source) else ():
        settings.attached_to.add().name = name


def new_carrier(light: Light, collection: Collection, unit: float) -> Object:
    """A new object for a light that is given in world meters."""
    backward = -np.array(light.direction) / np.linalg.norm(light.direction)
    across = np.cross(light.vertical_axis, backward)
    across /= np.linalg.norm(across)
    axes = np.array([across, np.cross(backward, across), backward])
    local = light.transformed(np.column_stack([axes, -axes @ light.location]).tolist())

    mesh = None if light.string is None else string_mesh(local, unit)
    obj = bpy.data.objects.new(light.name or light.LABEL, mesh)
    obj.empty_display_type, obj.empty_display_size = "SPHERE", _ICON_SIZE / unit
    obj.location = [coordinate / unit for coordinate in light.location]
    obj.rotation_euler = Matrix(axes.T.tolist()).to_euler()
    write_light(obj, local, unit)
    obj.drm_light.string_mode = "SINGLE" if mesh is None else "VERTICES"
    collection.objects.link(obj)
    return obj
