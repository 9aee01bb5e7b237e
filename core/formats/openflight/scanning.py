"""Finding the records of a file and the node that each belongs to, a whole array at a time."""

import struct
from collections.abc import Iterable
from typing import Any

import numpy as np
from numpy.typing import NDArray

from ...errors import InputError
from ..limits import MOST_DEPTH, too_deep
from .layouts import FACE, POP, PUSH, VERTICES, Layout, Op

Indices = NDArray[Any]

MOST_RECORDS = 60_000_000
MOST_RUNS = 5_000_000

OTHER_NODES = {
    87: "road segment", 91: "sound", 92: "road path", 95: "text", 98: "clip region",
    100: "extension", 115: "adaptive terrain", 126: "curve", 127: "road construction",
}  # fmt: skip
NODES = (
    Op.HEADER, Op.GROUP, Op.OBJECT, Op.FACE, Op.DEGREE_OF_FREEDOM, Op.BINARY_SEPARATING_PLANE,
    Op.INSTANCE_REFERENCE, Op.INSTANCE_DEFINITION, Op.EXTERNAL_REFERENCE, Op.LEVEL_OF_DETAIL,
    Op.MESH, Op.SWITCH, Op.LIGHT_SOURCE, Op.LIGHT_POINT, Op.INDEXED_LIGHT_POINT,
    Op.LIGHT_POINT_SYSTEM, *OTHER_NODES,
)  # fmt: skip

_HEAD = struct.Struct(">HH")
_BLOCK = 1 << 18
_SWAPPED_POP = b"\x0b\0\x04\0"  # how some old programs end a file
_FIXED = [blank[:4] for blank in (PUSH, POP, FACE.blank, *(v.blank for v in VERTICES.values()))]
_VARYING = (Op.VERTEX_LIST, Op.LONG_ID)
# Whether a short record is a common one, by the low bytes of its opcode and length.
_IS_COMMON = np.zeros((256, 256), bool)
_IS_COMMON[[head[1] for head in _FIXED], [head[3] for head in _FIXED]] = True
_IS_COMMON[_VARYING, 8::4] = True


class Records:
    """The records of a file, by their number. Those of extensions have the opcode 0."""

    def __init__(self, data: bytes) -> None:
        if data[:2] != b"\0\1":
            raise InputError("not an OpenFlight file, which starts with a header record")
        self.data = data[:-4] + POP if data.endswith(_SWAPPED_POP) else data
        self.offsets = _scan(self.data)
        heads = self.at(self.offsets, ">u4")
        self.opcodes, self.lengths = (heads >> 16).astype(np.uint16), heads & 0xFFFF
        self.counts = np.bincount(self.opcodes, minlength=256)
        self._hide(Op.PUSH_EXTENSION, Op.POP_EXTENSION)
        self._hide(Op.PUSH_ATTRIBUTE, Op.POP_ATTRIBUTE)
        self.nodes = self.find(*NODES)
        self._link()

    def find(self, *opcodes: int) -> Indices:
        present = [opcode for opcode in opcodes if self.counts[opcode]]
        return np.flatnonzero(_among(self.opcodes, present)) if present else np.empty(0, int)

    def place(self, number: int) -> str:
        return f"byte {self.offsets[number]:,}"

    def whole(self, number: int) -> bytes:
        """A record with its continuations."""
        start = self.offsets[number]
        parts = [self.data[start : start + self.lengths[number]]]
        while (number := number + 1) < len(self.opcodes):
            if self.opcodes[number] != Op.CONTINUATION:
                break
            start = self.offsets[number]
            parts.append(self.data[start + 4 : start + self.lengths[number]])
        return b"".join(parts)

    def at(self, offsets: Indices, dtype: Any) -> NDArray[Any]:
        """The values that start at these bytes."""
        count = max(len(self.data) - np.dtype(dtype).itemsize + 1, 0)
        return np.ndarray(count, dtype, self.data, strides=(1,))[offsets]

    def table(self, numbers: Indices, layout: Layout) -> NDArray[Any]:
        """`Layout.unpack` for many records."""
        size, lengths = layout.dtype.itemsize, self.lengths[numbers]
        if lengths.min(initial=size) >= size:
            return self.at(self.offsets[numbers], f"V{size}").view(layout.dtype)
        rows, lengths = layout.new(len(numbers)), lengths.clip(max=size)
        for length in np.unique(lengths):
            same = lengths == length
            found = self.at(self.offsets[numbers[same]], f"V{length}").view(np.uint8)
            rows.view(np.uint8).reshape(-1, size)[same, :length] = found.reshape(-1, length)
        return rows

    def owners(self, numbers: Indices) -> Indices:
        """The nodes that ancillary records follow."""
        return self.nodes[np.searchsorted(self.nodes, numbers) - 1]

    def parents(self, numbers: Indices) -> Indices:
        """The nodes that records were pushed under, or else the header."""
        return self._pushed_by[self._enclosing(numbers)]

    def _hide(self, opening: Op, closing: Op) -> None:
        if self.counts[opening]:
            is_inside = self._depths_of((opening,), (closing,)) > 0
            self.opcodes[is_inside] = 0

    def _depths_of(self, opening: Iterable[Op], closing: Iterable[Op]) -> Indices:
        """How many levels are open after each record."""
        steps = _among(self.opcodes, opening).view(np.int8)
        depths = np.cumsum(steps - _among(self.opcodes, closing), dtype=np.int32)
        if depths[-1] > 0:
            raise InputError("the file is cut: it ends inside a node")
        if depths.max() > MOST_DEPTH:
            raise InputError(f"{self.place(int(depths.argmax()))}: {too_deep()}")
        # Spare pops at the very end do no harm.
        if (is_early := depths < 0).any() and (self.opcodes[is_early.argmax() :] != Op.POP).any():
            raise InputError(f"{self.place(int(is_early.argmax()))}: a pop has no push before it")
        return depths

    def _link(self) -> None:
        opening = (Op.PUSH, Op.PUSH_SUBFACE)
        self._depths = self._depths_of(opening, (Op.POP, Op.POP_SUBFACE))
        pushes = self.find(*opening)
        # Sorted by depth and then by place, so that a search finds the last one of a depth.
        self._pushes = np.sort(np.append(self._keys(pushes), 0), kind="stable")
        pushes = self._pushes & 0xFFFFFFFF
        nodes = np.sort(self._keys(self.nodes), kind="stable")
        owners = nodes[np.searchsorted(nodes, self._pushes - (1 << 32)).clip(1) - 1] & 0xFFFFFFFF
        # Instances may be defined between the header and its push.
        owners[(self._depths[pushes] == 1) & (self.opcodes[pushes - 1] == Op.POP)] = 0
        outer = self._enclosing(pushes, 1)
        for push in np.flatnonzero(owners < pushes[outer]):  # it follows no node
            owners[push] = owners[outer[push]]
        if not (self.opcodes[owners[1:]] != Op.INSTANCE_DEFINITION)[outer[1:] == 0].any():
            raise InputError("the file is cut or empty: it ends before its first node")
        self._pushed_by = owners

    def _keys(self, numbers: Indices) -> Indices:
        return self._depths[numbers].astype(np.int64) << 32 | numbers

    def _enclosing(self, numbers: Indices, levels_up: int = 0) -> Indices:
        return np.searchsorted(self._pushes, self._keys(numbers) - (levels_up << 32)).clip(1) - 1


def _among(opcodes: Indices, wanted: Iterable[int]) -> NDArray[np.bool_]:
    is_wanted = np.zeros(1 << 16, bool)
    is_wanted[list(wanted)] = True
    return is_wanted.take(opcodes)


def _scan(data: bytes) -> Indices:
    """Where the records start. Runs of faces and vertices are passed in one step."""
    guesses: dict[int, tuple[Indices, Indices, Indices]] = {}
    runs: list[Indices] = []
    singles: list[int] = []
    position = count = 0
    while position < len(data):
        if position + 4 > len(data):
            break
        opcode, length = _HEAD.unpack_from(data, position)
        if length < 4:
            if data.count(0, position) == len(data) - position:  # padding
                position = len(data)
                break
            raise InputError(f"byte {position:,}: a record cannot be {length} bytes long")
        if opcode < 256 > length and opcode != Op.PUSH and _IS_COMMON[opcode, length]:
            if position % 4 not in guesses:
                guesses[position % 4] = _guess(data, position)
            starts, ends, lasts = guesses[position % 4]
            first = starts.searchsorted(position)
            last = lasts[lasts.searchsorted(first)]
            runs.append(starts[first : last + 1])
            position, count = int(ends[last]), count + len(runs[-1])
        else:
            singles.append(position)
            position += length
        if count > MOST_RECORDS or len(runs) + len(singles) > MOST_RUNS:
            raise _too_many()
    if position != len(data):
        raise InputError(f"the file is cut: it ends at byte {len(data):,}, inside a record")
    return np.sort(np.concatenate([np.array(singles, np.int64), *runs]), kind="stable")


def _guess(data: bytes, start: int) -> tuple[Indices, Indices, Indices]:
    """The starts and ends of what look like common records, and the last of each chain of them.

    A guess that lies inside a true record only breaks a chain, since nothing leads to it.
    """
    words = np.frombuffer(data, "<u4", (len(data) - start) // 4, start)
    found, count = [], 0
    for first in range(0, len(words), _BLOCK):
        block = words[first : first + _BLOCK]
        short = np.flatnonzero(((block & 0x00FF00FF) == 0) & (block > 0xFFFFFF))
        heads = block[short]
        found.append(first + short[_IS_COMMON.take((heads & 0xFF00) | (heads >> 24))])
        if (count := count + len(found[-1])) > MOST_RECORDS:
            raise _too_many()
    places = np.concatenate(found)
    starts = start + 4 * places
    ends = starts + (words[places] >> 24)
    return starts, ends, np.flatnonzero(np.append(ends[:-1] != starts[1:], True))


def _too_many() -> InputError:
    return InputError(
        f"the file has more than the limit of {MOST_RECORDS:,} records, "
        f"or of {MOST_RUNS:,} that are not faces or vertices"
    )
