"""Putting points in spatial order, and finding the lamps that can reach a run of them."""

import math
from typing import Any

import numpy as np
from numpy.typing import NDArray

from .compiler import compiled, inlined, kernel
from .equations import BLOCK
from .tables import Row, Table
from .vectorized import larger, smaller

Points = NDArray[np.float64]
Indices = NDArray[np.int32]
Box = tuple[float, float, float, float, float, float]

_MOST_BITS = 15
_POINTS_PER_CELL = BLOCK // 4
_CROWDED = BLOCK * 4
_ROUNDING = 1e-5  # what float32 can move an edge by, as a share of the distance


@inlined
def point_at(vectors: NDArray[Any], index: np.int32) -> tuple[Any, Any, Any]:
    row = np.uint32(index)  # spares the test for a negative index
    return vectors[row, 0], vectors[row, 1], vectors[row, 2]


@compiled
def bounds(points: Points, indices: Indices) -> Box:
    """The lowest x, y, z and the highest x, y, z."""
    x0 = y0 = z0 = math.inf
    x1 = y1 = z1 = -math.inf
    for index in indices:
        x, y, z = point_at(points, index)
        x0, y0, z0 = smaller(x, x0), smaller(y, y0), smaller(z, z0)
        x1, y1, z1 = larger(x, x1), larger(y, y1), larger(z, z1)
    return x0, y0, z0, x1, y1, z1


@kernel
def sort_once(points: Points, indices: Indices, keys: NDArray[np.uint16], out: Indices) -> Indices:
    """Sort points by their cell along a Z-order curve. Returns where each cell ends in `out`."""
    x0, y0, z0, x1, y1, z1 = bounds(points, indices)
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
    per_x = cells[0] / (extent[0] * (1 + 1e-9) + 1e-30)
    per_y = cells[1] / (extent[1] * (1 + 1e-9) + 1e-30)
    per_z = cells[2] / (extent[2] * (1 + 1e-9) + 1e-30)
    for i, index in enumerate(indices):
        x, y, z = point_at(points, index)
        keys[i] = (
            codes[0, np.uint32((x - x0) * per_x)]
            | codes[1, np.uint32((y - y0) * per_y)]
            | codes[2, np.uint32((z - z0) * per_z)]
        )
        ends[keys[i]] += 1
    total = 0
    for cell in range(len(ends)):
        ends[cell], total = total, total + ends[cell]
    for i, index in enumerate(indices):
        out[np.uint32(ends[keys[i]])] = index
        ends[keys[i]] += 1
    return ends


def spatial_order(points: Points, indices: Indices) -> Indices:
    """`indices`, ordered so that runs of them lie close together. The points must be finite."""
    order = np.empty_like(indices)
    ends = sort_once(points, indices, np.empty(len(indices), np.uint16), order)
    sizes = np.diff(ends, prepend=0)
    # A detailed airport on a wide terrain falls into few cells, which get a grid of their own.
    for cell in np.flatnonzero((sizes > _CROWDED) & (sizes < len(indices))):
        run = slice(ends[cell] - sizes[cell], ends[cell])
        order[run] = spatial_order(points, order[run])
    return order


@inlined
def may_reach(light: Row, lamp: Row, box: Box) -> bool:
    """False only if the lamp's sphere or cone surely misses the box."""
    x, y, z = lamp.location[0], lamp.location[1], lamp.location[2]
    x0, y0, z0, x1, y1, z1 = box[0] - x, box[1] - y, box[2] - z, box[3] - x, box[4] - y, box[5] - z
    gap_x, gap_y = larger(larger(x0, -x1), 0.0), larger(larger(y0, -y1), 0.0)
    gap_z = larger(larger(z0, -z1), 0.0)
    reach = light.reach * (1 + _ROUNDING)
    if gap_x * gap_x + gap_y * gap_y + gap_z * gap_z > reach * reach:
        return False
    if light.cone_cosine == -1:
        return True
    x, y, z = (x0 + x1) / 2, (y0 + y1) / 2, (z0 + z1) / 2
    half_x, half_y, half_z = x1 - x, y1 - y, z1 - z
    fx, fy, fz = lamp.forward[0], lamp.forward[1], lamp.forward[2]
    along = x * fx + y * fy + z * fz
    x, y, z = x - along * fx, y - along * fy, z - along * fz
    aside = math.sqrt(x * x + y * y + z * z)
    if light.cone_cosine < 0:  # not convex, so only the box's bounding sphere is a safe test
        extent = math.sqrt(half_x * half_x + half_y * half_y + half_z * half_z)
    else:  # toward the plane that touches the cone nearest to the box
        outward, back = light.cone_cosine / larger(aside, 1e-300), light.cone_sine
        extent = half_x * abs(outward * x - back * fx) + half_y * abs(outward * y - back * fy)
        extent += half_z * abs(outward * z - back * fz)
    outside_cone = aside * light.cone_cosine - along * light.cone_sine
    slack = _ROUNDING * (aside + abs(along) + half_x + half_y + half_z)
    return bool(outside_cone <= extent + slack)


@kernel
def lamps_in_reach(
    lights: Table, lamps: Table, candidates: Indices, points: Points, indices: Indices
) -> Indices:
    """The candidates that are on and may reach some of the points."""
    box = bounds(points, indices)
    kept = np.zeros(len(candidates), np.int32)
    count = 0
    for candidate in candidates:
        lamp = lamps[candidate]
        if lamp.on and may_reach(lights[lamp.light], lamp, box):
            kept[count] = candidate
            count += 1
    return kept[:count]
