"""The kernel that adds up many lamps on many points."""

import numpy as np
from numpy.typing import NDArray

from .compiler import compiled, inlined, kernel, private_copy, scratch
from .culling import Indices, Points, bounds, may_reach, point_at
from .equations import BLOCK, SAMPLES, evaluate, offset_along, seen_color, set_sample
from .tables import Row, Table, layout
from .vectorized import ONE, TINY, ZERO, f32, larger, length, power, select, smaller, split

Floats = NDArray[np.float32]

TERMS = ("ambient", "diffuse", "specular", "signal")
AMBIENT, DIFFUSE, SPECULAR, SIGNAL = range(len(TERMS))

UNSHADOWED, LIST_RAYS, APPLY_RAYS = range(3)
"""Shadows take two passes that meet the same lit pairs of point and lamp in the same order."""

WORKSPACE = layout(
    exact=("f8", (3, BLOCK)),
    position=("f4", (3, BLOCK)),
    rest=("f4", (3, BLOCK)),
    normal=("f4", (3, BLOCK)),
    to_eye=("f4", (3, BLOCK)),
    lacks_normal=("f4", BLOCK),
    facing=("f4", BLOCK),
    shadow=("f4", BLOCK),
    weight=("f4", BLOCK),
    sums=("f4", (len(TERMS), 3, BLOCK)),
    mixed=("f4", (3, BLOCK)),
)
VIEW = layout(has_eye="?", eye=("f8", 3), shininess="f4")


@compiled
def _load(work: Row, points: Points, normals: Floats, indices: Indices, view: Row) -> None:
    """Copy a block into separate x, y and z rows, which is what vector instructions want."""
    count = len(indices)
    for i in range(count):
        work.exact[0, i], work.exact[1, i], work.exact[2, i] = point_at(points, indices[i])
        x, y, z = point_at(normals, indices[i]) if len(normals) else (ZERO, ZERO, ZERO)
        work.normal[0, i], work.normal[1, i], work.normal[2, i] = x, y, z
    for axis in range(3):
        for i in range(count):
            work.position[axis, i], work.rest[axis, i] = split(work.exact[axis, i])
    for i in range(count):
        size = length(work.normal[0, i], work.normal[1, i], work.normal[2, i])
        work.lacks_normal[i] = select(size > ZERO, ZERO, ONE)
        work.shadow[i] = ONE
        for axis in range(3):
            work.normal[axis, i] /= larger(size, TINY)
    if view.has_eye:
        for i in range(count):
            x = f32(view.eye[0] - work.exact[0, i])
            y = f32(view.eye[1] - work.exact[1, i])
            z = f32(view.eye[2] - work.exact[2, i])
            size = larger(length(x, y, z), TINY)
            work.to_eye[0, i], work.to_eye[1, i], work.to_eye[2, i] = x / size, y / size, z / size
    for term in range(len(TERMS)):
        for channel in range(3):
            for i in range(BLOCK):
                work.sums[term, channel, i] = ZERO


@inlined
def _offset(light: Row, lamp: Row, work: Row, i: int) -> tuple[f32, f32, f32]:
    return (
        offset_along(0, light, lamp, work.position[0, i], work.rest[0, i]),
        offset_along(1, light, lamp, work.position[1, i], work.rest[1, i]),
        offset_along(2, light, lamp, work.position[2, i], work.rest[2, i]),
    )


@compiled
def _face(light: Row, lamp: Row, work: Row, samples: Row, count: int) -> None:
    """The samples of a block for one lamp, and max(0, n·l). At the lamp itself that is 0."""
    light, lamp = private_copy(light), private_copy(lamp)
    for i in range(count):
        x, y, z = _offset(light, lamp, work, i)
        d = length(x, y, z)
        toward = -(x * work.normal[0, i] + y * work.normal[1, i] + z * work.normal[2, i])
        work.facing[i] = larger(toward + work.lacks_normal[i] * d, ZERO) / larger(d, TINY)
        set_sample(samples, i, lamp, x, y, z)


@compiled
def _highlight(light: Row, lamp: Row, work: Row, samples: Row, count: int, shininess: f32) -> None:
    """Blinn's term as the block's weights. A point without a normal faces the lamp."""
    light, lamp = private_copy(light), private_copy(lamp)
    for i in range(count):
        x, y, z = _offset(light, lamp, work, i)
        scale = -ONE / larger(samples.d[i], TINY)
        x, y, z = x * scale, y * scale, z * scale
        hx, hy, hz = x + work.to_eye[0, i], y + work.to_eye[1, i], z + work.to_eye[2, i]
        alignment = (
            hx * (work.normal[0, i] + work.lacks_normal[i] * x)
            + hy * (work.normal[1, i] + work.lacks_normal[i] * y)
            + hz * (work.normal[2, i] + work.lacks_normal[i] * z)
        ) / larger(length(hx, hy, hz), TINY)
        highlight = power(smaller(alignment, ONE), shininess) * samples.primary[i] * work.shadow[i]
        work.weight[i] = select(work.facing[i] > ZERO, highlight, ZERO)


@inlined
def _add(work: Row, term: int, i: int, color: Floats, weight: f32) -> None:
    red, green, blue = color[0], color[1], color[2]
    work.sums[term, 0, i] += weight * red
    work.sums[term, 1, i] += weight * green
    work.sums[term, 2, i] += weight * blue


@compiled
def _add_source(light: Row, lamp: Row, work: Row, samples: Row, count: int, view: Row) -> None:
    light = private_copy(light)
    if light.ambient_color[0] + light.ambient_color[1] + light.ambient_color[2] > ZERO:
        for i in range(count):
            _add(work, AMBIENT, i, light.ambient_color, samples.primary[i])
    for i in range(count):
        weight = samples.primary[i] * work.facing[i] * work.shadow[i]
        _add(work, DIFFUSE, i, light.diffuse_color, weight)
    if view.has_eye:
        _highlight(light, lamp, work, samples, count, view.shininess)
        for i in range(count):
            _add(work, SPECULAR, i, light.specular_color, work.weight[i])


@compiled
def _add_point(light: Row, work: Row, samples: Row, count: int) -> None:
    light = private_copy(light)
    illuminates = select(light.illuminates, ONE, ZERO)
    for channel in range(3):
        for i in range(count):
            seen = seen_color(light, samples, i, channel)
            work.sums[SIGNAL, channel, i] += seen
            work.sums[DIFFUSE, channel, i] += seen * work.facing[i] * work.shadow[i] * illuminates


@compiled
def _store(work: Row, indices: Indices, mixes: Floats, layers: Floats) -> None:
    """Add to each layer its mix of the terms."""
    for layer in range(len(layers)):
        ambient, diffuse = mixes[layer, AMBIENT], mixes[layer, DIFFUSE]
        specular, signal = mixes[layer, SPECULAR], mixes[layer, SIGNAL]
        for channel in range(3):
            for i in range(len(indices)):
                work.mixed[channel, i] = (
                    ambient * work.sums[AMBIENT, channel, i]
                    + diffuse * work.sums[DIFFUSE, channel, i]
                    + specular * work.sums[SPECULAR, channel, i]
                    + signal * work.sums[SIGNAL, channel, i]
                )
        for i in range(len(indices)):
            for channel in range(3):
                layers[layer, np.uint32(indices[i]), channel] += work.mixed[channel, i]


@kernel
def shade(
    lights: Table,
    lamps: Table,
    points: Points,
    normals: Floats,
    indices: Indices,
    views: Table,
    mixes: Floats,
    layers: Floats,
    candidates: Indices,
    shadow_pass: int,
    rays: Indices,
    visibility: Floats,
) -> int:
    """Add the candidate lamps to `layers` at `indices`. Returns the number of shadow rays.

    `LIST_RAYS` adds nothing, and writes the point of each ray to `rays[0]` and its lamp to
    `rays[1]`. `APPLY_RAYS` scales the direct light by the `visibility` of those rays.
    """
    work, samples, view = scratch(WORKSPACE), scratch(SAMPLES), views[0]
    ray = 0
    for start in range(0, len(indices), BLOCK):
        block = indices[start : start + BLOCK]
        box, count, loaded = bounds(points, block), len(block), False
        for candidate in candidates:
            lamp = lamps[candidate]
            light = lights[lamp.light]
            if not may_reach(light, lamp, box):
                continue
            if not loaded:
                _load(work, points, normals, block, view)
                loaded = True
            _face(light, lamp, work, samples, count)
            evaluate(light, samples, count)
            if shadow_pass != UNSHADOWED and (light.illuminates or not light.is_point):
                for i in range(count):
                    if work.facing[i] * (samples.primary[i] + samples.secondary[i]) > ZERO:
                        if shadow_pass == LIST_RAYS:
                            rays[0, ray], rays[1, ray] = block[i], candidate
                        else:
                            work.shadow[i] = visibility[ray]
                        ray += 1
            if shadow_pass == LIST_RAYS:
                continue
            if light.is_point:
                _add_point(light, work, samples, count)
            else:
                _add_source(light, lamp, work, samples, count, view)
        if loaded and shadow_pass != LIST_RAYS:
            _store(work, block, mixes, layers)
    return ray
