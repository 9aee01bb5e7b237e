"""Elements as the text of each encoding. One that comes a second time is printed as `USE`."""

from collections.abc import Iterator
from typing import Any
from xml.sax.saxutils import escape

import numpy as np

from .numerals import format_numbers
from .tree import Element, quoted

_SINGLE_STRINGS = {"name", "title"}
_XML_HEAD = (
    b'<?xml version="1.0" encoding="UTF-8"?>\n<X3D profile="Immersive" version="4.0">\n<Scene>\n'
)


def spelled(value: Any) -> str:
    """A flag, a number or a few numbers, as the text of a field."""
    if isinstance(value, bool):
        return str(value).lower()
    return " ".join(f"{number + 0.0:.12g}" for number in np.ravel(value).tolist())


def print_xml(roots: list[Element]) -> Iterator[bytes]:
    yield _XML_HEAD
    seen: set[Element] = set()
    for element in roots:
        yield from _xml(element, "children", "", seen)
    yield b"</Scene>\n</X3D>\n"


def print_classic(roots: list[Element]) -> Iterator[bytes]:
    return _statements(b"#X3D V4.0 utf8\nPROFILE Immersive\n", roots)


def print_vrml(roots: list[Element]) -> Iterator[bytes]:
    return _statements(b"#VRML V2.0 utf8\n", roots)


def _xml(element: Element, container: str, indent: str, seen: set[Element]) -> Iterator[bytes]:
    if element in seen:
        yield f"{indent}<{element.type} USE='{element.name}'/>\n".encode()
        return
    seen.add(element)
    start = f"{indent}<{element.type}" + f" DEF='{element.name}'" * bool(element.name)
    yield (start + " containerField='metadata'" * (container == "metadata")).encode()
    children = []
    for name, value in element.fields.items():
        if isinstance(value, np.ndarray):
            yield f" {name}='".encode()
            yield from format_numbers(value)
            yield b"'"
        elif isinstance(value, str):
            yield f" {name}='{value}'".encode()
        elif strings := element.strings(name):
            text = strings[0] if name in _SINGLE_STRINGS else " ".join(map(quoted, strings))
            text = escape(text, {"'": "&apos;"})
            yield f" {name}='{text}'".encode()
        else:
            children += [(name, child) for child in value]
    yield b">\n" if children else b"/>\n"
    for name, child in children:
        yield from _xml(child, name, indent + "  ", seen)
    if children:
        yield f"{indent}</{element.type}>\n".encode()


def _statements(head: bytes, roots: list[Element]) -> Iterator[bytes]:
    yield head
    seen: set[Element] = set()
    for element in roots:
        yield from _classic(element, "", seen)


def _classic(element: Element, indent: str, seen: set[Element]) -> Iterator[bytes]:
    if element in seen:
        yield f"USE {element.name}\n".encode()
        return
    seen.add(element)
    yield (f"DEF {element.name} " * bool(element.name) + f"{element.type} {{\n").encode()
    inner = indent + "  "
    for name, value in element.fields.items():
        yield f"{inner}{name} ".encode()
        if isinstance(value, np.ndarray):
            yield b"["
            yield from format_numbers(value)
            yield f"{inner}]\n".encode()
        elif isinstance(value, str):
            yield f"{value.upper()}\n".encode()
        elif strings := element.strings(name):
            text = f"\n{inner}  ".join(map(quoted, strings))
            yield (f"{text}\n" if name in _SINGLE_STRINGS else f"[{text}]\n").encode()
        elif name == "children":
            yield b"[\n"
            for child in value:
                yield f"{inner}  ".encode()
                yield from _classic(child, inner + "  ", seen)
            yield f"{inner}]\n".encode()
        else:
            yield from _classic(value[0], inner, seen)
    yield f"{indent}}}\n".encode()
