"""Segments on their way into Embree, and its hits on their way back.

`chosen` lists segments by index. `spans` holds, for each of those, the fractions of its length
between which it is still to be traced.
"""

import numpy as np

from ..shading.compiler import inlined, kernel
from ..shading.culling import Indices, Points
from ..shading.surfaces import Floats
from .vectors import Vector, along, corners, cross, dot, minus, norm, put, row, unit

_NUDGE = 4.0  # roundings by which a start is moved, so that Embree sees it on its own side
_UNDECIDED = 1e-3  # a nudge that leaves a plane by less runs along it


@kernel
def crossing(
    box: Points,
    padding: float,
    starts: Points,
    ends: Points,
    candidates: Indices,
    fractions: Points,
    any_hit: bool,
) -> tuple[Indices, Points]:
    """The candidates that could still get their answer in a box, and their spans inside it."""
    chosen, spans = np.empty(len(candidates), np.int32), np.empty((len(candidates), 2))
    count = 0
    for ray in candidates:
        if any_hit and fractions[ray] <= 1:
            continue
        first, last = 0.0, min(fractions[ray], 1.0)
        for axis in range(3):
            start, step = starts[ray, axis], ends[ray, axis] - starts[ray, axis]
            low, high = box[0, axis] - padding - start, box[1, axis] + padding - start
            if step != 0:
                low, high = low / step, high / step
                first, last = max(first, min(low, high)), min(last, max(low, high))
            elif low > 0 or high < 0:
                last = -1.0
        step = minus(row(ends, ray), row(starts, ray))
        if first <= last and 0 < dot(step, step) < np.inf:
            chosen[count], spans[count, 0], spans[count, 1] = ray, first, last
            count += 1
    return chosen[:count], spans[:count]


@inlined
def _nudge(nudges: Floats, ray: int) -> Vector:
    return row(nudges, ray) if len(nudges) else (0.0, 0.0, 0.0)


@kernel
def aim(
    starts: Points,
    ends: Points,
    nudges: Floats,
    chosen: Indices,
    spans: Points,
    origin: Points,
    rounding: float,
) -> tuple[Floats, Floats, Floats]:
    """Embree's origins, directions and lengths, for a cell around `origin`."""
    origins = np.empty((len(chosen), 3), np.float32)
    directions, lengths = np.empty_like(origins), np.empty(len(chosen), np.float32)
    center = (origin[0], origin[1], origin[2])
    for i, ray in enumerate(chosen):
        start = along(minus(row(starts, ray), center), _nudge(nudges, ray), _NUDGE * rounding)
        step = minus(minus(row(ends, ray), center), start)
        put(origins, i, along(start, step, spans[i, 0]))
        put(directions, i, unit(step))
        lengths[i] = (spans[i, 1] - spans[i, 0]) * norm(step)
    return origins, directions, lengths


@kernel
def settle(
    vertices: Points,
    triangles: Indices,
    sources: Indices,
    starts: Points,
    ends: Points,
    nudges: Floats,
    chosen: Indices,
    spans: Points,
    primitives: Indices,
    distances: Floats,
    rounding: float,
    stride: float,
    fractions: Points,
    hit_triangles: Indices,
) -> int:
    """Record each hit whose plane truly parts the ends of its segment.

    The segments with another kind of hit are moved to the front of `chosen`, with spans that begin
    `stride` beyond it. Returns their number.
    """
    kept = 0
    for i in range(len(chosen)):
        if primitives[i] < 0:
            continue
        ray, triangle = chosen[i], sources[primitives[i]]
        a, b, c = corners(vertices, triangles, triangle)
        normal = unit(cross(minus(b, a), minus(c, a)))
        start, end = row(starts, ray), row(ends, ray)
        before, after = dot(minus(start, a), normal), dot(minus(end, a), normal)
        side = before
        if abs(before) <= rounding:
            side = dot(_nudge(nudges, ray), normal)
            side = side if abs(side) > _UNDECIDED else 0.0
        if side * after < 0 and abs(after) > rounding:
            fraction = max(before / (before - after), 0.0)
            if fraction < fractions[ray]:
                fractions[ray], hit_triangles[ray] = fraction, triangle
            continue
        first, last = spans[i, 0] + (distances[i] + stride) / norm(minus(end, start)), spans[i, 1]
        if first < last:
            chosen[kept], spans[kept, 0], spans[kept, 1] = ray, first, last
            kept += 1
    return kept
