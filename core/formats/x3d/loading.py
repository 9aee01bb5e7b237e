"""The files of one scene: opening them, following Inline and PROTO, and what is left out."""

import io
import os
import re
from collections import Counter
from pathlib import Path
from urllib.parse import unquote

from ...errors import InputError, located
from ...files import MEGABYTE, read_bytes
from ...wording import listed
from ..limits import NODES, Budget, Limit, too_deep
from ..links import Finder
from ..notes import LEFT_OUT, Notes
from ..unzipping import Unzipped
from .classic import parse_classic
from .markup import parse_xml
from .tree import MOST_DEPTH, Builder, Element, File, Prototype

MOST_MEGABYTES = 1024

_XML = re.compile(rb"(\xef\xbb\xbf)?\s*<|\xff\xfe<|\xfe\xff\0<")


class Loader:
    def __init__(self) -> None:
        self.files: dict[Path, File] = {}
        self._bytes = Budget(
            Limit(MOST_MEGABYTES * MEGABYTE, "bytes, unzipped and with prototypes written out")
        )
        self._elements = Budget(NODES)
        self._instances: dict[Element, Element] = {}
        self._notes = Notes()
        self._finder, self.note = Finder(self._notes), self._notes.add
        self._unsupported: dict[Element, None] = {}

    def load(self, path: Path) -> File:
        path = Path(os.path.realpath(path))
        if path not in self.files:
            data = self._read(path)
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
        raise InputError(f"{element.place}: {too_deep(MOST_DEPTH)}, or a prototype contains itself")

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

    def _read(self, path: Path) -> bytes:
        data = read_bytes(path, MOST_MEGABYTES)
        if data.startswith(b"\x1f\x8b"):
            unzipped = io.BytesIO()
            for piece in iter(Unzipped(io.BytesIO(data)).read1, b""):
                unzipped.write(piece)
                self._bytes.check(unzipped.tell())
            data = unzipped.getvalue()
        self._bytes.spend(len(data))
        return data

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
