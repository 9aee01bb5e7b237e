"""Blender's units of length and time, in meters and seconds."""

from bpy.types import Scene

_FLOAT32_STEP = 2.0**-23


def meters_per_unit(scene: Scene) -> float:
    units = scene.unit_settings
    return 1.0 if units.system == "NONE" else as_typed(units.scale_length)


def seconds(scene: Scene) -> float:
    """The time that behaviors see. Frame 1 is time 0, wherever the playback range starts."""
    return (scene.frame_current_final - 1) * as_typed(scene.render.fps_base) / scene.render.fps


def as_typed(value: float) -> float:
    """The short number that a float32 stands for, so that 360 does not read back as 360.00001."""
    for digits in ("%.6g", "%.7g"):
        if abs((short := float(digits % value)) - value) <= _FLOAT32_STEP * abs(value):
            return short
    return value
