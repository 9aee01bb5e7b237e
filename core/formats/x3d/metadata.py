"""Where annotations stand: in a node's metadata or, since VRML97 has none, in one WorldInfo."""

import re
from typing import Annotated, Any

from ...errors import InputError, located
from ...lights import LightDocument
from ...lights.fields import LARGEST, Flag, ListOf, Named, Number, Text, Whole
from ...lights.records import Record
from ..annotations import VERSION, as_text, shared_json
from ..document import parse_json
from ..names import UniqueNames
from .tree import MARK, Element

_NAME = Text("", longest=100_000)
_NOT_IN_NAMES = re.compile(r"[^A-Za-z0-9_]")
_KEYWORDS = {"AS", "COMPONENT", "DEF", "EXPORT", "EXTERNPROTO", "FALSE", "IMPORT", "IS", "META"}
_KEYWORDS |= {"NULL", "PROFILE", "PROTO", "ROUTE", "TO", "TRUE", "UNIT", "USE", "eventIn"}
_KEYWORDS |= {"eventOut", "exposedField", "field", "initializeOnly", "inputOnly", "inputOutput"}
_KEYWORDS |= {"outputOnly", "false", "true"}


class Label(Record):
    """What a Transform or a Shape stands for."""

    name: Annotated[str, _NAME] = ""
    """Of the node, or of the shape's material. A DEF name cannot hold every character."""
    has_material: Annotated[bool, Flag("")] = False
    color: Annotated[tuple[float, ...], ListOf("", Number("", -LARGEST))] = ()
    """Of the material of a baked shape, which has no Material node."""


class Placement(Record):
    """How a light was written, which tells later edits from the writer's own doing."""

    index: Annotated[int, Whole("")] = 0
    type: Annotated[str, Text("")] = "PointLight"
    native: Annotated[dict[str, str], Named("", Text(""))] = None  # type: ignore[assignment]
    divisor: Annotated[float, Number("", 0, 1e300, above_minimum=True)] = 1.0
    """The native intensity and attenuation were both divided by this."""
    frame: Annotated[tuple[float, ...], ListOf("", Number("", -1e300, 1e300))] = ()
    """The first three rows of the group's world matrix."""
    group: Annotated[str, _NAME] = ""
    is_scoped: Annotated[bool, Flag("")] = False
    parent: Annotated[str, _NAME] = ""


def annotation_of(element: Element) -> dict[str, Any] | None:
    """The parsed annotation of a node that we wrote."""
    texts = (
        [element.file.annotations[element.name]] if element.name in element.file.annotations else []
    )
    for metadata in element.elements("metadata"):
        # Editors gather their own metadata and what they found in one set.
        for item in (metadata, *metadata.elements("value")):
            if item.type == "MetadataString" and item.strings("name") == [MARK]:
                texts = item.strings("value")
    if not texts:
        return None
    with located("DRM annotation"):
        values = parse_json(texts[0])
        if not isinstance(values, dict):
            raise InputError("must be a JSON object")
        return values


def label_of(element: Element) -> Label | None:
    values = annotation_of(element)
    if values is None or values.get("version") != VERSION:
        return None
    with located("DRM annotation"):
        return Label.from_json(_part(values))


def placement_in(annotation: dict[str, Any]) -> Placement:
    with located("DRM annotation"):
        return Placement.from_json(_part(annotation))


def _part(annotation: dict[str, Any]) -> dict[str, Any]:
    part = annotation.get("x3d")
    return part if isinstance(part, dict) else {}


class Annotator:
    """Gives the writer's nodes their DEF names and annotations."""

    def __init__(self, document: LightDocument, is_vrml: bool) -> None:
        self._is_vrml = is_vrml
        self._unique = UniqueNames("{}_{}", 2, {MARK, *_KEYWORDS})
        self._info = [f"{MARK} {as_text(shared_json(document))}"]
        self.world_info = Element("WorldInfo", fields={"title": [MARK], "info": self._info})

    def named(self, element: Element, wish: str) -> Element:
        stem = _NOT_IN_NAMES.sub("_", wish[:60]) or element.type
        element.name = self._unique("_" * stem[0].isdigit() + stem)
        return element

    def annotated(
        self, element: Element, wish: str, part: Record | None, values: Any = None
    ) -> Element:
        values = dict(values or {"version": VERSION})
        if part is not None:
            given = part.to_json().items()
            values["x3d"] = {k: v for k, v in given if getattr(part, k) != part.DEFAULTS[k]}
        text = as_text(values)
        self.named(element, wish)
        if self._is_vrml:
            self._info.append(f"{element.name} {text}")
        else:
            metadata = Element("MetadataString", fields={"name": [MARK], "value": [text]})
            # The schema wants metadata ahead of other children.
            element.fields = {"metadata": [metadata]} | element.fields
        return element
