"""Array work on polygons that readers and writers share."""

import math
from dataclasses import replace
from typing import Any

import numpy as np
from numpy.typing import NDArray

from ..scene import Mesh

Indices = NDArray[Any]

CORNER_VALUES = ("normals", "uvs", "colors")
_MOST_NEIGHBORS = 64


def starts_of(sizes: Indices) -> Indices:
    return np.cumsum(sizes, dtype=np.int64) - sizes


def ranks_in(sizes: Indices) -> Indices:
    """0, 1, 2, … within each of the runs."""
    return np.arange(sizes.sum()) - np.repeat(starts_of(sizes), sizes)


def run_sizes(indices: Indices) -> Indices:
    """The lengths of the runs between negative entries. The last need not be closed."""
    sizes = np.diff(np.flatnonzero(indices < 0), prepend=-1, append=len(indices)) - 1
    return sizes[sizes > 0]


def grid_quads(rows: int, columns: int) -> Indices:
    """The corners of the quads between points that are stored row by row."""
    first = np.arange(rows - 1)[:, None] * columns + np.arange(columns - 1)
    return first.reshape(-1, 1) + np.array([0, 1, columns + 1, columns])


def with_corners(mesh: Mesh, corners: Indices, sizes: Indices) -> Mesh:
    values = {n: v[corners] for n in CORNER_VALUES if (v := getattr(mesh, n)) is not None}
    vertices = mesh.corner_vertices[corners]
    return replace(mesh, face_sizes=sizes.astype(np.int32), corner_vertices=vertices, **values)


def reversed_corners(sizes: Indices) -> Indices:
    return np.repeat(starts_of(sizes) + sizes - 1, sizes) - ranks_in(sizes)


def reversed_faces(mesh: Mesh) -> Mesh:
    return with_corners(mesh, reversed_corners(mesh.face_sizes), mesh.face_sizes)


def without_slivers(mesh: Mesh) -> Mesh:
    """Without corners that repeat the one before, and faces left with fewer than three."""
    sizes, vertices = mesh.face_sizes, mesh.corner_vertices
    kept = vertices != vertices[following_corners(sizes)]
    if kept.all() and sizes.min(initial=3) >= 3:
        return mesh
    left = np.add.reduceat(kept, starts_of(sizes), dtype=np.int32)
    return with_corners(mesh, kept & np.repeat(left >= 3, sizes), left[left >= 3])


def without_loose_vertices(mesh: Mesh) -> Mesh:
    vertices = mesh.corner_vertices
    if (
        len(vertices) >= len(mesh.positions)
        and np.bincount(vertices, None, len(mesh.positions)).all()
    ):
        return mesh
    used, places = np.unique(vertices, return_inverse=True)
    return replace(mesh, positions=mesh.positions[used], corner_vertices=places.astype(np.int32))


def face_normals(mesh: Mesh) -> NDArray[np.float32]:
    starts = starts_of(mesh.face_sizes)
    spokes = mesh.positions.take(mesh.corner_vertices, axis=0)
    spokes -= spokes[starts].repeat(mesh.face_sizes, axis=0)
    # Each face starts at its own origin, so the step into the next face adds nothing.
    areas = np.add.reduceat(np.cross(spokes, np.roll(spokes, -1, axis=0)), starts)
    return unit_vectors(areas).astype(np.float32) + 0  # which leaves no negative zero


def creased_normals(mesh: Mesh, crease_angle: float) -> NDArray[np.float32]:
    """For each corner, the mean normal of the faces at its vertex within the angle of its own."""
    sizes, vertices = mesh.face_sizes, mesh.corner_vertices
    own = face_normals(mesh).repeat(sizes, axis=0)
    if crease_angle <= 0:
        return own
    means = np.stack([np.bincount(vertices, axis) for axis in own.T], axis=1)
    normals = unit_vectors(means).astype(np.float32)[vertices]
    # Faces within half the angle of their mean are within the angle of each other.
    strays = np.einsum("ij,ij->i", own, normals) < math.cos(min(crease_angle / 2, math.pi))
    corners = np.flatnonzero(np.bincount(vertices, strays)[vertices])
    corners = corners[np.argsort(vertices[corners], kind="stable")]
    own, vertices = own[corners], vertices[corners]
    sums, least = own.copy(), math.cos(min(crease_angle, math.pi))
    first = np.arange(len(corners))
    for step in range(1, _MOST_NEIGHBORS):
        first = first[first + step < len(corners)]
        first = first[vertices[first] == vertices[first + step]]
        smooth = first[np.einsum("ij,ij->i", own[first], own[first + step]) > least]
        sums[smooth] += own[smooth + step]
        sums[smooth + step] += own[smooth]
        if not len(first):
            break
    normals[corners] = unit_vectors(sums)
    return normals


def unit_vectors(vectors: NDArray[Any]) -> NDArray[Any]:
    lengths = np.sqrt(np.einsum("...i,...i->...", vectors, vectors))[..., None]
    return vectors / np.where(lengths > 0, lengths, 1)


def following_corners(sizes: Indices) -> Indices:
    """The next corner around each corner's face."""
    following, starts = np.arange(1, sizes.sum() + 1), starts_of(sizes)
    following[starts + sizes - 1] = starts
    return following
