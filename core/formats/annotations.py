"""The full DRM record that travels beside a format's native light.

A writer stores `light_json` on each native light and `shared_json` once.
"""

import json
from collections.abc import Iterable
from typing import Any

from ..errors import InputError, located
from ..lights import Light, LightDocument
from ..lights.fields import Named, Text
from .document import parse_json

VERSION = 1

FURTHER_LAMP = {"version": VERSION, "further_lamp": True}
"""The annotation of a native light that only repeats a lamp of a string."""

_LIGHT = LightDocument.FIELDS["lights"].item  # type: ignore[attr-defined]


def light_json(light: Light) -> dict[str, Any]:
    """For a light as authored, in world meters with +Z up, whatever the file's own axes are."""
    return {"version": VERSION, "light": light.to_json()}


def shared_json(document: LightDocument) -> dict[str, Any]:
    """The variables and color tables."""
    values = document.replace_unchecked({"lights": ()}).to_json()
    del values["lights"]
    return {"version": VERSION} | values


def as_text(annotation: dict[str, Any]) -> str:
    """One line of ASCII."""
    return json.dumps(annotation, separators=(",", ":"))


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
