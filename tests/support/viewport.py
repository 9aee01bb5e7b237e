"""Setting up and reading the viewport in a window scenario."""

import math

import bpy
from mathutils import Euler

from drm_lights.addon.gizmos.overlay import overlay_of


def look(ui, at=(0, 0, 0), distance=20, tilt=65, turn=45, projection="PERSP"):
    view = ui.region().data
    view.view_location, view.view_distance, view.view_perspective = at, distance, projection
    view.view_rotation = Euler((math.radians(tilt), 0, math.radians(turn))).to_quaternion()
    yield from ui.redraw()


def select(*objects):
    for obj in bpy.context.scene.objects:
        obj.select_set(obj in objects)
    bpy.context.view_layer.objects.active = objects[0] if objects else None


def drawn(ui):
    with ui.inside():
        return overlay_of(bpy.context)
