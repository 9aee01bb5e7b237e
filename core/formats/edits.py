"""Carrying what another program changed in a native light over to its DRM record."""

from typing import Any

import numpy as np

from ..lights import InlineColor, Light, LightPoint, Lobe, Source
from ..lights.records import Record
from .axes import frame_of
from .nearest import physical

_POSE = ("location", "direction", "vertical_axis")
_NOT_NATIVE = {*_POSE, "name", "behaviors", "control", "string"}
_BEYOND_TYPE = {"name", "behaviors", "control", "apply_to_children", "attached_to"}
_BEYOND_TYPE |= {"override_positional_lights", "override_infinite_lights"}
_TOLERANCE = 1e-4  # files hold float32, or six digits


def follow_edits(record: Light, implied: Light, found: Light) -> Light:
    """The annotated light, with whatever another program changed in the native one.

    `implied` is what the reader makes of the native light that is written for `record`, and
    `found` is what it made of the one in the file, both in world meters and ignoring annotations.
    Where they agree, the result is `record` itself.
    """
    if type(found) is not type(implied):
        kept = _BEYOND_TYPE & found.FIELDS.keys() & record.FIELDS.keys()
        return found.replace(**{name: getattr(record, name) for name in kept})
    edited = {
        name
        for name in found.FIELDS.keys() - _NOT_NATIVE
        if not _agree(getattr(implied, name), getattr(found, name))
    }
    light = _follow_motion(record, implied, found)
    if not edited:
        return light
    changes = {name: getattr(found, name) for name in edited & record.FIELDS.keys()}
    if "active_light_value" in edited:
        changes["control"] = ""
    if isinstance(found, Source):
        changes |= _translated(record, implied, found, edited)
    return light.replace(**changes)


def _agree(ours: Any, theirs: Any) -> bool:
    if isinstance(ours, Record) and type(ours) is type(theirs):
        return all(_agree(getattr(ours, name), getattr(theirs, name)) for name in ours.FIELDS)
    if isinstance(ours, tuple) and isinstance(theirs, tuple):
        return len(ours) == len(theirs) and all(map(_agree, ours, theirs))
    if isinstance(ours, float) and isinstance(theirs, float):
        return abs(ours - theirs) <= _TOLERANCE * max(abs(ours), abs(theirs)) + 1e-9
    return bool(ours == theirs)


def _follow_motion(record: Light, implied: Light, found: Light) -> Light:
    before, after = frame_of(implied), frame_of(found)
    is_turned = np.abs(after - before)[:3, :3].max() > _TOLERANCE
    slack = _TOLERANCE + 1e-6 * np.abs(before[:3, 3]).max()
    if not is_turned:
        shift = after[:3, 3] - before[:3, 3]
        if np.abs(shift).max() <= slack:
            return record
        return record.replace(location=record.location + shift)
    return record.transformed((after @ np.linalg.inv(before)).tolist())


def _translated(record: Any, implied: Any, found: Any, edited: set[str]) -> dict[str, Any]:
    """The edits of a point, spot or directional light, in the terms of the record's class."""
    changes: dict[str, Any] = {}
    if "cut_off_angle" in edited and "lobe" in record.FIELDS:
        scale = found.cut_off_angle / implied.cut_off_angle
        changes["lobe"] = Lobe(
            **{name: min(getattr(record.lobe, name) * scale, 360) for name in Lobe.FIELDS}
        )
    gain = 1.0
    if "intensity" in edited and implied.intensity:
        gain = found.intensity / implied.intensity
    elif "intensity" in edited:
        # A format without a switch holds a light that is off as one without intensity.
        changes |= {"active_light_value": True, "control": ""}
        if isinstance(record, Source):
            per_unit = record.replace(intensity=1, active_light_value=True)
            changes["intensity"] = found.intensity / physical(per_unit).intensity
    if isinstance(record, LightPoint):
        return changes | _for_light_point(record, found, edited, gain)
    changes.setdefault("intensity", record.intensity * gain)
    if "diffuse_color" in edited and isinstance(record.diffuse_color, tuple):
        # The native color was scaled down to 1.
        peak = max(*record.diffuse_color, 1)
        changes["diffuse_color"] = tuple(channel * peak for channel in found.diffuse_color)
    return changes


def _for_light_point(
    record: LightPoint, found: Any, edited: set[str], gain: float
) -> dict[str, Any]:
    changes: dict[str, Any] = {}
    primary, level = record.primary, record.primary.intensity_level
    if "diffuse_color" in edited:
        primary = InlineColor(color=found.diffuse_color, intensity_level=level)
    if record.candela_value:
        changes["candela_value"] = record.candela_value * gain
    else:
        primary = primary.replace(intensity_level=level * gain)
    if "radius" in edited:
        changes["light_extinguishing_range"] = found.radius
    return changes | {"primary": primary}
