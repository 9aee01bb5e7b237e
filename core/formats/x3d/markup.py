"""Parsing X3D's XML encoding. A DOCTYPE is accepted and never fetched; entities are refused."""

import re
from typing import Any
from uuid import uuid4
from xml.parsers.expat import ErrorString

from defusedxml import DefusedXmlException
from defusedxml.ElementTree import DefusedXMLParser, ParseError

from ...errors import InputError
from ..limits import too_deep
from .tree import MOST_DEPTH, Builder, Element, Prototype

_LONG_LIST = re.compile(rb"""=(["'])([-+.0-9eE \t\r\n,]{100000,}+)\1""")
_VERSION = re.compile(r"\s*(\d{1,3})\.(\d{1,3})")
_NOT_FIELDS = {"DEF", "containerField", "class", "id", "style"}
_PASSED_OVER = {"component", "meta", "IMPORT", "EXPORT"}
_CONTAINER_FIELDS = {
    "Appearance": "appearance",
    "Color": "color",
    "ColorRGBA": "color",
    "Coordinate": "coord",
    "CoordinateDouble": "coord",
    "GeoCoordinate": "coord",
    "Normal": "normal",
    "TextureCoordinate": "texCoord",
    "MultiTextureCoordinate": "texCoord",
    "TextureCoordinateGenerator": "texCoord",
    "TextureTransform": "textureTransform",
}


def parse_xml(data: bytes, builder: Builder) -> None:
    target = _Target(builder)
    try:
        target.parser.feed(_LONG_LIST.sub(target.set_aside, data))
        target.parser.close()
    except InputError as error:
        raise InputError(f"line {target.line}: {error}") from None
    except DefusedXmlException:
        raise InputError("it declares an XML entity, and entities are never expanded") from None
    except ParseError as error:
        cause = ErrorString(error.code)
        raise InputError(f"line {error.position[0]}: the XML is cut or broken: {cause}") from None
    except (LookupError, ValueError) as error:
        raise InputError(f"its XML encoding cannot be read: {error}") from None


class _Target:
    """Builds elements as the tags come. Each open tag has a holder for what is inside it."""

    def __init__(self, builder: Builder) -> None:
        self.parser = DefusedXMLParser(target=self)
        # A DOCTYPE could give every tag a long default value.
        self.parser.parser.specified_attributes = True
        self.line = 1
        self._builder = builder
        self._open: list[tuple[str, Any]] = []
        self._long_lists: dict[str, str] = {}

    def set_aside(self, match: re.Match[bytes]) -> bytes:
        """Expat scans an attribute anew for each megabyte of it, so long ones go around it."""
        key = uuid4().hex
        self._long_lists[key] = match[2].decode()
        return b"=" + match[1] + key.encode() + b"\n" * match[2].count(b"\n") + match[1]

    def start(self, tag: str, attributes: dict[str, str]) -> None:
        self.line = self.parser.parser.CurrentLineNumber
        if len(self._open) > MOST_DEPTH:
            raise too_deep(MOST_DEPTH)
        if self._long_lists:
            attributes = {k: self._long_lists.get(v[:32], v) for k, v in attributes.items()}
        tag = tag.rpartition("}")[2]
        self._open.append((tag, self._holder(tag, attributes)))

    def end(self, _: str) -> None:
        tag, holder = self._open.pop()
        if tag == "ProtoBody":
            self._builder.end_body()
        elif tag in ("ProtoDeclare", "ExternProtoDeclare"):
            self._builder.declare(holder)
        elif isinstance(holder, Element):
            self._builder.finish(holder)

    def _holder(self, tag: str, attributes: dict[str, str]) -> Any:
        file = self._builder.file
        if not self._open:
            if tag != "X3D":
                raise InputError(f"not X3D: the outermost tag is <{tag:.40}>")
            version = _VERSION.match(attributes.get("version", ""))
            file.version = (int(version[1]), int(version[2])) if version else (3, 0)
            return None
        outer = self._open[-1][1]
        name = attributes.get("name", "")
        match tag, outer:
            case "Scene", None:
                return file.roots
            case "unit", None:
                factor = attributes.get("conversionFactor", "")
                self._builder.set_unit(attributes.get("category", ""), factor)
            case "ROUTE", _:
                file.routes += 1
            case "ProtoDeclare", _:
                return Prototype(Element(name, file, self.line))
            case "ExternProtoDeclare", _:
                urls = Element(name, file, self.line, fields=attributes).strings("url")
                return Prototype(Element(name, file, self.line), urls)
            case "ProtoInterface", Prototype():
                return outer.declaration
            case "ProtoBody", Prototype():
                self._builder.begin_body(outer)
                return outer.body
            case "IS", Element():
                return outer.links
            case "connect", dict():
                outer[attributes.get("nodeField", "")] = attributes.get("protoField", "")
            case "field" | "fieldValue", Element():
                outer.fields[name] = attributes.get("value", [])
                return outer.fields[name] if "value" not in attributes else None
            case _, Element() | list() if tag not in _PASSED_OVER | {"ProtoBody"}:
                return self._element(tag, attributes, outer)
            case _ if tag not in _PASSED_OVER | {"head", "field"}:
                raise InputError(f"<{tag:.40}> cannot stand inside <{self._open[-1][0]:.40}>")
        return None

    def _element(self, tag: str, attributes: dict[str, str], outer: Any) -> Element | None:
        if used := attributes.get("USE"):
            element = self._builder.used(used)
        else:
            node_type = attributes.pop("name", "") if tag == "ProtoInstance" else tag
            element = self._builder.new(node_type, attributes.get("DEF", ""), self.line)
            element.fields = {k: v for k, v in attributes.items() if k not in _NOT_FIELDS}
        if isinstance(outer, Element):
            name = attributes.get("containerField") or _container_field(element, outer)
            outer = outer.fields.setdefault(name, [])
            if not isinstance(outer, list):
                raise InputError(f"{name:.40} is given both as an attribute and as a node")
        outer.append(element)
        return Element(tag, element.file, self.line) if used else element


def _container_field(element: Element, parent: Element) -> str:
    """The field that a node fills if it names none. An instance goes where its body would."""
    if element.prototype and element.prototype.body:
        element = element.prototype.body[0]
    if element.type.startswith("Metadata"):
        return "value" if parent.type == "MetadataSet" else "metadata"
    if element.type in _CONTAINER_FIELDS:
        return _CONTAINER_FIELDS[element.type]
    if element.type.endswith("Material"):
        return "material"
    if element.type.endswith("Texture"):
        return "texture"
    return "geometry" if parent.type == "Shape" else "children"
