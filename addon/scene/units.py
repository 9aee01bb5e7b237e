"""Blender's units of length and time, in meters and seconds."""

from bpy.types import Scene

from ...core.float32 import as_typed


def meters_per_unit(scene: Scene) -> float:
    units = scene.unit_settings
    return 1.0 if units.system == "NONE" else as_typed(units.scale_length)


def seconds(scene: Scene) -> float:
    """The time that behaviors see. Frame 1 is time 0, wherever the playback range starts."""
    return (scene.frame_current_final - 1) * as_typed(scene.render.fps_base) / scene.render.fps
