"""The files of one scene: opening them, following Inline and PROTO, and what is left out."""

import gzip
import io
import os
import re
import zlib
from collections import Counter
from pathlib import Path
from urllib.parse import unquote

from ...errors import InputError, located
from ...files import MEGABYTE, read_bytes
from ...wording import listed
from ..budget import Budget
from ..links import Finder
from ..notes import LEFT_OUT, Notes
from .classic import parse_classic
from .markup import parse_xml
from .tree import MOST_DEPTH, MOST_ELEMENTS, Builder, Element, File, Prototype, too_deep

MOST_MEGABYTES = 1024
MOST_GZIP_RATIO = 200
GZIP_GRACE_MEGABYTES = 32
MOST_CORNERS = 60_000_000

_XML = re.compile(rb"(\xef\xbb\xbf)?\s*<|\xff\xfe<|\xfe\xff\0<")


class Loader:
    def __init__(self) -> None:
        self.files: dict[Path, File] = {}
        self.corners = Budget("face corners and points", MOST_CORNERS)
        self._bytes = Budget("bytes, with prototypes written out", MOST_MEGABYTES * MEGABYTE)
        self._elements = Budget("nodes, with those that prototypes make", MOST_ELEMENTS)
        self._instances: dict[Element, Element] = {}
        self._notes = Notes()
        self._finder, self.note = Finder(self._notes), self._notes.add
        self._unsupported: dict[Element, None] = {}

    def load(self, path: Path) -> File:
        path = Path(os.path.realpath(path))
        if path not in self.files:
            data = _unzipped(read_bytes(path, MOST_MEGABYTES))
            self._bytes.spend(len(data))
            builder = Builder(File(path, is_inlined=bool(self.files)), self._elements)
            if _XML.match(data):
                parse_xml(data, builder)
            else:
                # Old files have Latin-1 in their comments.
                parse_classic(data.decode("utf-8-sig", "replace"), builder)
            self.files[path] = builder.file
        return self.files[path]

    def linked(self, urls: list[str], element: Element) -> File | None:
        if path := self.find(urls, element):
            with located(f"{element.place}: {path.name}"):
                return self.load(path)
        return None

    def find(self, urls: list[str], element: Element) -> Path | None:
        """The first of the alternatives that is a local file."""
        names = (url.partition("#")[0] for url in urls)
        spellings = [spelling for name in names for spelling in (name, unquote(name))]
        return self._finder.find(spellings, element.file.path.parent)

    def expanded(self, element: Element) -> Element:
        """What an element stands for, which is itself unless it is an instance of a prototype."""
        for _ in range(MOST_DEPTH):
            if element.prototype is None:
                return element
            if element not in self._instances:
                self._instances[element] = self._instantiate(element, element.prototype)
            element = self._instances[element]
        raise InputError(f"{element.place}: {too_deep()}, or a prototype contains itself")

    def child(self, element: Element | None, name: str, *types: str) -> Element | None:
        """The node in a field. If `types` are given, another one is listed as left out."""
        for child in element.elements(name)[:1] if element else ():
            child = self.expanded(child)
            if not types or child.type in types:
                return child
            self.leave_out(child)
        return None

    def leave_out(self, element: Element) -> None:
        self._unsupported[element] = None

    def notes(self) -> list[str]:
        counts = Counter(f"{element.type:.80}" for element in self._unsupported)
        counts["ROUTE"] += sum(file.routes for file in self.files.values())
        kinds = [f"{kind} ({count:,})" for kind, count in sorted(counts.items()) if count]
        notes = [f"{LEFT_OUT}: {listed(kinds, 100)}"] if kinds else []
        return notes + self._notes.lines()

    def _instantiate(self, instance: Element, prototype: Prototype) -> Element:
        if prototype.urls is not None:
            external = self._external(prototype.urls, prototype.declaration)
            # Without its file, it is taken for a node that browsers have built in.
            stand_in = Element(instance.type, instance.file, instance.line, instance.name)
            stand_in.fields, stand_in.prototype = instance.fields, external
            return stand_in
        with located(instance.place):
            self._elements.check(prototype.size)
            self._elements.spend(len(prototype.varying))
            return prototype.instantiate(instance, self._bytes)

    def _external(self, urls: list[str], declaration: Element) -> Prototype | None:
        file = self.linked(urls, declaration)
        if file is None:
            return None
        names = [url.partition("#")[2] for url in urls if "#" in url] or file.prototypes
        for name in names:
            if name in file.prototypes:
                return file.prototypes[name]
        self.note("These prototypes are not in their files", declaration.type)
        return None


def _unzipped(data: bytes) -> bytes:
    if not data.startswith(b"\x1f\x8b"):
        return data
    in_proportion = max(MOST_GZIP_RATIO * len(data), GZIP_GRACE_MEGABYTES * MEGABYTE)
    limit = min(in_proportion, MOST_MEGABYTES * MEGABYTE)
    try:
        unzipped = gzip.GzipFile(fileobj=io.BytesIO(data)).read(limit + 1)
    except (OSError, EOFError, zlib.error):
        raise InputError("the gzip data is cut or broken") from None
    if len(unzipped) > limit:
        raise InputError(f"it unzips to more than the limit of {limit // MEGABYTE:,} MB")
    return unzipped
