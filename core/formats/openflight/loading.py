"""The files of one scene as a graph of nodes, with instances and external references linked."""

import os
from collections import defaultdict
from dataclasses import dataclass, field
from functools import cached_property
from pathlib import Path
from typing import Any

import numpy as np
from numpy.typing import NDArray

from ...errors import InputError, located
from ...files import MEGABYTE, read_bytes
from ...lights import LightDocument
from ..annotations import opened, read_shared
from ..limits import CORNERS, MOST_DEPTH, NODES, Budget, Limit, too_deep
from ..links import Finder
from ..names import LONGEST_NAME
from ..notes import LEFT_OUT, Notes
from . import layouts
from .comments import LIGHT, SCENE, annotation_in
from .faces import Faces
from .layouts import LIGHT_FACES, MOST_MEGABYTES, Op, text_of
from .palettes import read_palettes
from .scanning import OTHER_NODES, Indices, Records

MOST_FILES = 20_000
OLDEST_REVISION = 1420

_FIRST_WITH_COLOR_INDEX = 1510
_WITH_WRONG_PALETTE_FLAGS = 1541
_UNNAMED = (Op.INSTANCE_REFERENCE, Op.INSTANCE_DEFINITION, Op.EXTERNAL_REFERENCE)
# Bounds, the steps that made a matrix, and an editor's settings hold nothing of the scene.
_BOOKKEEPING = {0, 53, 74, *range(76, 84), 94, 97, *range(105, 110), 112, 114, 119, 132}
_UNSUPPORTED = OTHER_NODES | {
    Op.DEGREE_OF_FREEDOM: "degree of freedom motion", Op.MORPH_VERTEX_LIST: "morphing",
    52: "multitexture", 90: "linkage", 93: "sound palette", 133: "shader",
}  # fmt: skip


@dataclass(eq=False)
class Element:
    """A node, with its ancillary records. Faces are not nodes here, unless they need to be."""

    file: "File"
    number: int
    opcode: int
    data: bytes
    name: str = ""
    matrix: NDArray[np.float64] | None = None
    copies: int = 1
    annotation: str = ""
    """Of the light that it stands for."""
    holds_shared: bool = False
    """Whether the scene's annotation stands on it."""
    vector: Any = None
    children: list["Element"] = field(default_factory=list)
    polygons: Indices | None = None

    @property
    def place(self) -> str:
        place = self.file.records.place(self.number) + f' ("{self.name:.80}")' * bool(self.name)
        return f"{self.file.path.name}: {place}" if self.file.is_external else place


class File:
    def __init__(
        self, path: Path, data: bytes, inherited: dict[str, Any], loader: "Loader"
    ) -> None:
        self.path, self.is_external, self._loader = path, False, loader
        self.records = records = Records(data)
        self.header = header = layouts.HEADER.unpack(records.whole(0))
        if header.revision < OLDEST_REVISION:
            raise InputError(
                f"revision {header.revision} is older than 14.2; save it as a newer one"
            )
        if header.units not in layouts.METERS_PER_UNIT:
            raise InputError(f"the header has the unknown unit {header.units}")
        self.unit = layouts.METERS_PER_UNIT[header.units]
        self._comments: dict[int, list[str]] = defaultdict(list)
        for number, node in self._ancillaries(Op.COMMENT):
            self._comments[node].append(text_of(records.whole(number)[4:]))
        self.shared, material_names = self._read_annotation()
        self.palettes = read_palettes(records, path.parent, material_names)._replace(**inherited)
        is_old = header.revision < _FIRST_WITH_COLOR_INDEX
        self.faces = Faces(records, self.palettes.colors, self.unit, is_old, loader.corners)
        self.elements = self._read_elements(loader.notes)
        self._link_instances()
        self._list_left_out(loader.notes)

    def _list_left_out(self, notes: Notes) -> None:
        records = self.records
        objects = records.table(records.find(Op.OBJECT), layouts.OBJECT)
        if count := np.count_nonzero(objects["transparency"]):
            notes.add(LEFT_OUT, f"the transparency of whole objects ({count:,})")
        for opcode in np.flatnonzero(np.bincount(records.opcodes)).tolist():
            if opcode in _UNSUPPORTED or not (opcode in _BOOKKEEPING or opcode in list(Op)):
                kind = _UNSUPPORTED.get(opcode, f"record {opcode}")
                notes.add(LEFT_OUT, f"{kind} ({records.counts[opcode]:,})")
        if records.counts[Op.PUSH_EXTENSION]:
            notes.add(LEFT_OUT, f"extension ({records.counts[Op.PUSH_EXTENSION]:,})")

    def _read_annotation(self) -> tuple[LightDocument, Any]:
        # Another program may have moved it from the header to a group.
        for comments in self._comments.values():
            if text := annotation_in(comments, SCENE):
                with located("DRM annotation"):
                    values = opened(text)
                return read_shared(values.get("shared")), values.get("materials", [])
        return LightDocument(), []

    def _ancillaries(self, opcode: Op, among: Indices | None = None) -> list[tuple[int, int]]:
        numbers = self.records.find(opcode)
        owners = self.records.owners(numbers)
        if among is not None:
            numbers, owners = numbers[is_wanted := among[owners]], owners[is_wanted]
        return list(zip(numbers.tolist(), owners.tolist(), strict=True))

    def _read_elements(self, notes: Notes) -> dict[int, Element]:
        records, faces = self.records, self.faces
        parents = np.zeros(len(records.opcodes), np.int32)
        parents[records.nodes] = records.parents(records.nodes)
        is_element = np.zeros(len(parents), bool)
        is_element[records.nodes] = True
        is_light = np.isin(faces.draw_types, LIGHT_FACES)
        is_element[faces.numbers] = is_light | (
            records.opcodes[parents[faces.numbers]] == Op.SWITCH
        )
        is_element[records.owners(records.find(Op.MATRIX))] = True
        numbers = np.flatnonzero(is_element)
        self._loader.nodes.spend(len(numbers))

        def nearest_elements(nodes: Indices) -> Indices:
            while not (found := is_element[nodes]).all():
                nodes = np.where(found, nodes, parents[nodes])
            return nodes

        elements = {}
        for number, parent in zip(
            numbers.tolist(), nearest_elements(parents[numbers]).tolist(), strict=True
        ):
            opcode, data = int(records.opcodes[number]), records.whole(number)
            name = "" if opcode in _UNNAMED else text_of(data[4:12])
            element = elements[number] = Element(self, number, opcode, data, name)
            if comments := self._comments.get(number):
                element.annotation = annotation_in(comments, LIGHT)
                element.holds_shared = bool(annotation_in(comments, SCENE))
            if number and opcode != Op.INSTANCE_DEFINITION:
                elements[parent].children.append(element)
        for number, node in self._ancillaries(Op.LONG_ID, is_element):
            elements[node].name = text_of(records.whole(number)[4:])[:LONGEST_NAME]
        for number, node in self._ancillaries(Op.MATRIX):
            matrix = elements[node].matrix = np.eye(4)
            matrix[:3] = layouts.MATRIX.unpack(records.whole(number)).rows.T[:3]
            matrix[:3, 3] *= self.unit
        for number, node in self._ancillaries(Op.REPLICATE, is_element):
            if elements[node].matrix is not None:
                elements[node].copies += max(
                    layouts.REPLICATE.unpack(records.whole(number)).count, 0
                )
        for number, node in self._ancillaries(Op.VECTOR, is_element):
            elements[node].vector = layouts.VECTOR.unpack(records.whole(number)).direction
        for node, polygons in faces.by_node(nearest_elements(faces.numbers), notes).items():
            elements[node].polygons = polygons
        return elements

    def _link_instances(self) -> None:
        definitions = {
            layouts.INSTANCE_DEFINITION.unpack(element.data).number: element
            for element in self.of_kind(Op.INSTANCE_DEFINITION)
        }
        for element in self.of_kind(Op.INSTANCE_REFERENCE):
            number = layouts.INSTANCE_REFERENCE.unpack(element.data).number
            if number not in definitions:
                raise InputError(f"{element.place}: instance {number} is not defined")
            element.children.append(definitions[number])

    @cached_property
    def named(self) -> dict[str, Element]:
        """The first node of each name. Without a name, the whole file is meant."""
        return {e.name: e for e in reversed(self.elements.values())} | {"": self.elements[0]}

    def of_kind(self, opcode: Op) -> list[Element]:
        return [self.elements[number] for number in self.records.find(opcode).tolist()]


class Loader:
    def __init__(self) -> None:
        self.notes = Notes()
        self.finder = Finder(self.notes, drops_folders=True)
        self.files: dict[tuple[Any, ...], File] = {}
        self.nodes, self.corners = Budget(NODES), Budget(CORNERS)
        self._bytes = Budget(Limit(MOST_MEGABYTES * MEGABYTE, "bytes"))
        self._loads = Budget(Limit(MOST_FILES, "files"))

    def load(self, path: Path, inherited: dict[str, Any], chain: tuple[Path, ...] = ()) -> File:
        """`chain` holds the files that lead to this one."""
        path = Path(os.path.realpath(path))
        if path in chain:
            raise InputError("the file refers to itself")
        if 2 * len(chain) > MOST_DEPTH:
            raise too_deep()
        key = (path, *((name, id(palette)) for name, palette in inherited.items()))
        if key not in self.files:
            data = read_bytes(path, MOST_MEGABYTES)
            self._bytes.spend(len(data))
            self._loads.spend(1)
            file = self.files[key] = File(path, data, inherited, self)
            file.is_external = bool(chain)
            for element in file.of_kind(Op.EXTERNAL_REFERENCE):
                self._link(element, (*chain, path))
        return self.files[key]

    def _link(self, element: Element, chain: tuple[Path, ...]) -> None:
        file, fields = element.file, layouts.EXTERNAL_REFERENCE.unpack(element.data)
        name, _, node = text_of(fields.path).removesuffix(">").partition("<")
        if not (path := self.finder.find([name], file.path.parent)):
            return
        is_trusted = file.header.revision != _WITH_WRONG_PALETTE_FLAGS
        inherited = file.palettes.handed_down(fields.own_palettes) if is_trusted else {}
        with located(path.name):
            target = self.load(path, inherited, chain).named.get(node)
        element.name = element.name or path.stem
        if target:
            element.children.append(target)
        else:
            self.notes.add("These nodes are not in their files", f"{name}<{node}>")
