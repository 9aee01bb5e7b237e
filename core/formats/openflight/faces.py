"""The faces and mesh nodes of a file that is read, as one table."""

import struct
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from ...errors import InputError, located
from ..limits import Budget
from ..notes import LEFT_OUT, Notes
from ..polygons import ranks_in, starts_of
from .colors import WHITE, Packed, looked_up
from .layouts import (
    FACE,
    FACE_HAS_NO_COLOR,
    FACE_IS_HIDDEN,
    FACE_IS_PACKED,
    LIGHT_FACES,
    WIREFRAMES,
    Op,
)
from .scanning import Indices, Records
from .vertices import VertexLists, Vertices, read_palette, read_pool

_STRIP, _FAN, _QUAD_STRIP, _POLYGON = range(1, 5)
_PRIMITIVE_HEAD = struct.Struct(">4xHHI")
_STYLE = ("texture", "material", "transparency", "light_mode")


class _Polygons(NamedTuple):
    styles: Indices
    starts: Indices
    sizes: Indices


class Faces:
    """A *style* is a face record, or a mesh record, which many polygons share."""

    def __init__(
        self, records: Records, palette: Packed, unit: float, is_old: bool, corners: Budget
    ) -> None:
        self._records = records
        corners.spend(_corners_at_most(records))
        self.lists = VertexLists(records)
        self.vertices = read_palette(records, palette, unit)
        faces, meshes = records.find(Op.FACE), records.find(Op.MESH)
        self.numbers = np.concatenate([faces, meshes])
        table = records.table(faces, FACE)
        if len(meshes):
            # A mesh record is a face record with four spare bytes after its name.
            found = [records.whole(number)[4:84] for number in meshes]
            rows = b"".join(data + FACE.blank[len(data) :] for data in found)
            table = np.frombuffer(table.view(np.uint8).tobytes() + rows, FACE.dtype)
        self._table = table
        self.draw_types = table["draw_type"].copy()
        self.styles = {name: table[name].astype(np.int32) for name in _STYLE}
        self.colors = _colors(table, palette, is_old)
        self.rows = self.lists.rows
        self.polygons = _Polygons(np.arange(len(faces)), *self.lists.spans(faces))
        if len(meshes):
            self._add_meshes(
                dict(zip(meshes.tolist(), range(len(faces), len(table)), strict=True)),
                palette,
                unit,
            )

    def by_node(self, holders: Indices, notes: Notes) -> dict[int, Indices]:
        """The polygons to show under each node, given the node that holds each style."""
        styles, _, sizes = self.polygons
        is_kept = ~np.isin(self.draw_types, LIGHT_FACES)[styles]
        for what, is_such in {
            "hidden faces": (self._table["flags"] & FACE_IS_HIDDEN != 0)[styles],
            "lines and points": np.isin(self.draw_types, WIREFRAMES)[styles] | (sizes < 3),
        }.items():
            if count := np.count_nonzero(is_such & is_kept):
                notes.add(LEFT_OUT, f"{what} ({count:,})")
                is_kept &= ~is_such
        if count := np.count_nonzero(self._table["billboard"] > 1):
            notes.add(LEFT_OUT, f"the turning of billboards ({count:,})")
        kept = np.flatnonzero(is_kept)
        kept = kept[np.argsort(holders[styles[kept]], kind="stable")]
        nodes = holders[styles[kept]]
        firsts = np.flatnonzero(np.diff(nodes, prepend=-1))
        return dict(zip(nodes[firsts].tolist(), np.split(kept, firsts[1:]), strict=False))

    def _add_meshes(self, styles: dict[int, int], palette: Packed, unit: float) -> None:
        records, pools, spans = self._records, [self.vertices], {}
        count, numbers = len(self.vertices.positions), records.find(Op.LOCAL_VERTEX_POOL)
        for number, mesh in zip(numbers, records.owners(numbers).tolist(), strict=True):
            with located(records.place(number)):
                pools.append(read_pool(records.whole(number), palette, unit))
            spans[mesh] = count, len(pools[-1].positions)
            count += len(pools[-1].positions)
        rows, polygons, start = [self.rows], [self.polygons], len(self.rows)
        numbers = records.find(Op.MESH_PRIMITIVE)
        for number, mesh in zip(numbers, records.parents(numbers).tolist(), strict=True):
            with located(records.place(number)):
                if mesh not in spans or mesh not in styles:
                    raise InputError("a mesh primitive stands under no mesh with a vertex pool")
                corners = _primitive(records.whole(number), spans[mesh][1])
            sizes = np.full(len(corners), corners.shape[1])
            polygons.append(
                _Polygons(np.full(len(sizes), styles[mesh]), start + starts_of(sizes), sizes)
            )
            rows.append(corners.ravel() + spans[mesh][0])
            start += corners.size
        self.vertices = Vertices(*map(np.concatenate, zip(*pools, strict=True)))
        self.polygons = _Polygons(*map(np.concatenate, zip(*polygons, strict=True)))
        self.rows = np.concatenate(rows)

    def corners(self, polygons: Indices) -> Indices:
        """The rows in `vertices` of the corners of some polygons."""
        starts, sizes = self.polygons.starts[polygons], self.polygons.sizes[polygons]
        if np.array_equal(starts[1:], starts[:-1] + sizes[:-1]):
            return self.rows[starts[0] : starts[-1] + sizes[-1]]
        return self.rows[np.repeat(starts, sizes) + ranks_in(sizes)]


def _corners_at_most(records: Records) -> int:
    """Each index of a strip or fan makes a triangle."""
    listed = records.lengths[records.find(Op.VERTEX_LIST)].sum() // 4
    primitives = (records.whole(number) for number in records.find(Op.MESH_PRIMITIVE))
    return int(listed) + 3 * sum(min(_head(data)[2], len(data)) for data in primitives)


def _head(primitive: bytes) -> tuple[int, ...]:
    """Its type, the bytes of an index, and how many there are."""
    return _PRIMITIVE_HEAD.unpack_from(primitive.ljust(_PRIMITIVE_HEAD.size, b"\0"))


def _colors(table: NDArray[Any], palette: Packed, is_old: bool) -> Packed:
    colors, flags = (table["color"] & WHITE).astype(np.int32), table["flags"].astype(np.uint32)
    is_indexed = flags & FACE_IS_PACKED == 0
    indices = table["old_color_index"].view(">u2") if is_old else table["color_index"]
    colors[is_indexed] = looked_up(palette, indices[is_indexed]) & WHITE
    colors[flags & FACE_HAS_NO_COLOR != 0] = WHITE
    colors[(table["texture_white"] != 0) & (table["texture"] >= 0)] = WHITE
    return colors


def _primitive(data: bytes, vertex_count: int) -> Indices:
    """A row of vertices for each polygon."""
    kind, width, count = _head(data)
    if not _STRIP <= kind <= _POLYGON or width not in (1, 2, 4):
        raise InputError(f"a mesh primitive of type {kind} with {width}-byte indices is unknown")
    if _PRIMITIVE_HEAD.size + count * width > len(data):
        raise InputError(f"a mesh primitive does not hold the {count:,} indices that it states")
    indices = np.frombuffer(data, f">u{width}", count, _PRIMITIVE_HEAD.size).astype(np.int64)
    if count and indices.max() >= vertex_count:
        raise InputError(f"index {indices.max():,} is past a pool of {vertex_count:,} vertices")
    if kind == _POLYGON:
        return indices[None]
    if kind == _QUAD_STRIP:
        return indices[np.add.outer(np.arange(0, count - 3, 2), (0, 1, 3, 2))]
    triangles = np.arange(count - 2)[:, None] + np.arange(3)
    if kind == _FAN:
        triangles[:, 0] = 0
    else:
        triangles[1::2] = triangles[1::2, (1, 0, 2)]
    return indices[triangles]
