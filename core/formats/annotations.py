"""The full DRM record that travels beside a format's native light, and edits made around it.

A writer stores `light_text` on each native light and `shared_text` once. A reader passes the
record, the native light that the writer made of it, and the one that it found to `follow_edits`.
"""

import json
from collections.abc import Iterable
from typing import Any

import numpy as np
from numpy.typing import NDArray

from ..errors import InputError, located
from ..lights import InlineColor, Light, LightDocument, LightPoint, Lobe, Source
from ..lights.fields import Named, Text
from ..lights.records import Record
from .document import parse_json
from .nearest import physical

VERSION = 1

FURTHER_LAMP = json.dumps({"version": VERSION, "further_lamp": True})
"""The annotation of a native light that only repeats a lamp of a string."""

_LIGHT = LightDocument.FIELDS["lights"].item  # type: ignore[attr-defined]
_POSE = ("location", "direction", "vertical_axis")
_NOT_NATIVE = {*_POSE, "name", "behaviors", "control", "string"}
_BEYOND_TYPE = {"name", "behaviors", "control", "apply_to_children", "attached_to"}
_BEYOND_TYPE |= {"override_positional_lights", "override_infinite_lights"}
_TOLERANCE = 1e-4  # files hold float32, or six digits


def light_json(light: Light) -> dict[str, Any]:
    """For a light as authored, in world meters with +Z up, whatever the file's own axes are."""
    return {"version": VERSION, "light": light.to_json()}


def shared_json(document: LightDocument) -> dict[str, Any]:
    """The variables and color tables."""
    values = document.replace_unchecked({"lights": ()}).to_json()
    del values["lights"]
    return {"version": VERSION} | values


def light_text(light: Light) -> str:
    """One line of ASCII."""
    return json.dumps(light_json(light), separators=(",", ":"))


def shared_text(document: LightDocument) -> str:
    return json.dumps(shared_json(document), separators=(",", ":"))


def read_light(annotation: Any) -> Light | None:
    """The light in an annotation, as text or parsed. None for `FURTHER_LAMP`, which is skipped."""
    with located("DRM annotation"):
        values = opened(annotation)
        return None if values.get("further_lamp") else _LIGHT.clean(values.get("light"))


def read_shared(annotation: Any) -> LightDocument:
    """A document with the variables and color tables of an annotation, and no lights."""
    with located("DRM annotation"):
        return LightDocument.from_json(opened(annotation) | {"lights": ()})


def read_layers(annotation: Any) -> dict[str, str]:
    """The baked layer that each attribute of a mesh holds. The one that is shown comes first."""
    with located("DRM annotation: layers"):
        return Named("", Text("")).clean(opened(annotation).get("layers"))


def with_lights(shared: LightDocument, lights: Iterable[Light]) -> LightDocument:
    """The document that a reader returns. Refuses a table or variable that is missing."""
    document = shared.replace_unchecked({"lights": tuple(lights)})
    document.resolved()
    return document


def resolved(light: Light, shared: LightDocument) -> Light:
    """One annotated light as `nearest` takes it."""
    return shared.replace_unchecked({"lights": (light,)}).resolved()[0]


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


def frame_of(light: Light) -> NDArray[np.float64]:
    """The 4 x 4 matrix of an object that shines along its -Z, with +Y as the vertical axis."""
    backward = -np.array(light.direction) / np.linalg.norm(light.direction)
    up = light.vertical_axis - backward * (backward @ light.vertical_axis)
    up /= np.linalg.norm(up)
    (ux, uy, uz), (bx, by, bz), (x, y, z) = up.tolist(), backward.tolist(), light.location
    return np.array(
        [
            (uy * bz - uz * by, ux, bx, x),
            (uz * bx - ux * bz, uy, by, y),
            (ux * by - uy * bx, uz, bz, z),
            (0, 0, 0, 1),
        ]
    )


def opened(annotation: Any) -> dict[str, Any]:
    """The members of an annotation, once its version is checked."""
    values = parse_json(annotation) if isinstance(annotation, str) else annotation
    if not isinstance(values, dict):
        raise InputError(f"must be a JSON object, not {values!r:.80}")
    if (version := values.get("version")) != VERSION:
        is_newer = isinstance(version, int) and version > VERSION
        cause = "from a newer DRM Lights; update to open it" if is_newer else "unknown"
        raise InputError(f"version {version!r:.80} is {cause}")
    return {key: value for key, value in values.items() if key != "version"}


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
