"""Putting points in spatial order, and cutting that order into compact blocks."""

import numpy as np
from numpy.typing import NDArray

from .compiler import compiled, inlined, kernel
from .culling import Indices, Points, bounds, scattered, vector_at
from .vectorized import larger, smaller

Seams = NDArray[np.uint8]
"""For each place in an order, how large the cells are that meet just before it, or 0 if none do.

A Z-order curve leaps from one large cell to the next. Blocks that end at the leaps have boxes of
less than half the area, which fewer lamps reach.
"""

TIGHT_BLOCK = 256
"""The most points in a block where lamps are culled: a larger one meets more of them."""

_MOST_BITS = 15
_POINTS_PER_CELL = TIGHT_BLOCK // 4
_CROWDED = TIGHT_BLOCK * 4
_BOX_SAMPLES = 1024


def spatial_order(points: Points, indices: Indices) -> Indices:
    """`indices`, ordered so that runs of them lie close together. The points must be finite."""
    order = np.empty_like(indices)
    sort_into(points, indices, order, np.zeros(len(indices), np.uint8))
    return order


def sort_into(
    points: Points, indices: Indices, order: Indices, seams: Seams, level: int = 255
) -> None:
    """Fill in `spatial_order`, and its `seams`, which must be zero."""
    ends = sort_once(points, indices, np.empty(len(indices), np.uint16), order, seams, level)
    sizes = np.diff(ends, prepend=0)
    # A detailed airport on a wide terrain falls into few cells, which get a grid of their own.
    for cell in np.flatnonzero((sizes > _CROWDED) & (sizes < len(indices))):
        run = slice(ends[cell] - sizes[cell], ends[cell])
        sort_into(points, order[run].copy(), order[run], seams[run], level - _MOST_BITS)


@inlined
def _code(codes: Indices, axis: int, place: float, last: float) -> np.int32:
    return codes[axis, np.uint32(smaller(larger(place, 0.0), last))]


@kernel
def sort_once(
    points: Points,
    indices: Indices,
    keys: NDArray[np.uint16],
    out: Indices,
    seams: Seams,
    level: int,
) -> Indices:
    """Sort points by their cell along a Z-order curve. Returns where each cell ends in `out`."""
    # The grid covers a sample. The few points outside of it join the cells at its rim.
    picks = scattered(len(indices), _BOX_SAMPLES)
    for i in range(len(picks)):
        picks[i] = indices[picks[i]]
    x0, y0, z0, x1, y1, z1 = bounds(points, picks)
    extent = (x1 - x0, y1 - y0, z1 - z0)
    bits = 1
    while bits < _MOST_BITS and _POINTS_PER_CELL << bits < len(indices):
        bits += 1

    # Each bit of a key halves the cells' longest side. codes[axis, cell] holds an axis's bits.
    codes = np.zeros((3, 1 << bits), np.int32)
    cells = np.zeros(3, np.int32)
    cells[0] = cells[1] = cells[2] = 1
    for bit in range(bits - 1, -1, -1):
        axis = 0
        for other in (1, 2):
            if extent[other] / cells[other] > extent[axis] / cells[axis]:
                axis = other
        cells[axis] *= 2
        for cell in range(cells[axis] - 1, -1, -1):
            codes[axis, cell] = codes[axis, cell >> 1] | ((cell & 1) << bit)

    ends = np.zeros(1 << bits, np.int32)
    per_x, last_x = cells[0] / (extent[0] + 1e-30), cells[0] - 1.0
    per_y, last_y = cells[1] / (extent[1] + 1e-30), cells[1] - 1.0
    per_z, last_z = cells[2] / (extent[2] + 1e-30), cells[2] - 1.0
    for i in range(len(indices)):
        x, y, z = vector_at(points, indices[i])
        keys[i] = key = np.uint16(
            _code(codes, 0, (x - x0) * per_x, last_x)
            | _code(codes, 1, (y - y0) * per_y, last_y)
            | _code(codes, 2, (z - z0) * per_z, last_z)
        )
        ends[key] += 1
    total = 0
    for cell in range(len(ends)):
        if 0 < total < len(seams):
            halvings = bits
            while not cell & (1 << (bits - halvings)):
                halvings -= 1
            seams[total] = max(seams[total], level - halvings)
        ends[cell], total = total, total + ends[cell]
    for i in range(len(indices)):
        key = keys[i]
        out[np.uint32(ends[key])] = indices[i]
        ends[key] += 1
    return ends


@compiled
def _next_cut(seams: Seams, start: int, most: int) -> int:
    if start + most >= len(seams):
        return len(seams)
    best = 0
    for length in range(most // 4, most + 1):
        best = max(best, int(seams[np.uint64(start + length)]) << 20 | length)
    return start + (best & ((1 << 20) - 1))


@kernel
def cuts(seams: Seams, most: int) -> Indices:
    """The ends of stretches of at most `most` places, from 0 on, at the largest seams."""
    found = np.zeros(len(seams) // (most // 4) + 2, np.int32)
    count = 0
    while found[count] < len(seams):
        found[count + 1] = _next_cut(seams, found[count], most)
        count += 1
    return found[: count + 1]


@kernel
def block_boxes(points: Points, indices: Indices, edges: Indices) -> Points:
    """The lowest and then the highest corner of each block between two of the `edges`."""
    corners = np.zeros((2 * (len(edges) - 1), 3), np.float64)
    for block in range(len(edges) - 1):
        box = bounds(points, indices[edges[block] : edges[block + 1]])
        for axis in range(3):
            corners[2 * block, axis], corners[2 * block + 1, axis] = box[axis], box[3 + axis]
    return corners
