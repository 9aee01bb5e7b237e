"""Array work on polygons that readers and writers share."""

import math
from collections.abc import Iterable
from dataclasses import replace
from typing import Any

import numpy as np
from mapbox_earcut import triangulate_float64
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


def proper_corners(vertices: Indices, sizes: Indices) -> tuple[Indices, Indices] | None:
    """Which corners stay, and how many each face keeps. None if all stay.

    A corner goes if the next one repeats it, and so does a face left with fewer than three.
    """
    kept = vertices != vertices[following_corners(sizes)]
    if kept.all() and sizes.min(initial=3) >= 3:
        return None
    left = np.add.reduceat(kept, starts_of(sizes), dtype=np.int32)
    left[left < 3] = 0
    return kept & np.repeat(left > 0, sizes), left


def without_slivers(mesh: Mesh) -> Mesh:
    if (proper := proper_corners(mesh.corner_vertices, mesh.face_sizes)) is None:
        return mesh
    corners, sizes = proper
    return with_corners(mesh, corners, sizes[sizes > 0])


def split_corners(
    vertices: Indices, vertex_count: int, layers: Iterable[NDArray[Any] | None]
) -> tuple[Indices, Indices]:
    """A corner of each vertex, or -1; and the corners whose values differ from that one's."""
    chosen = np.full(vertex_count, -1)
    chosen[vertices] = np.arange(len(vertices))
    partners, differs = chosen.take(vertices), np.zeros(len(vertices), bool)
    for values in layers:
        if values is not None:
            entries = np.flatnonzero(values.take(partners, axis=0) != values)
            differs[entries // values.shape[1]] = True
    return chosen, np.flatnonzero(differs)


def triangulated(
    positions: NDArray[np.float64], vertices: Indices, sizes: Indices, above: int
) -> tuple[Indices, Indices]:
    """The corners' vertices and the faces' sizes, once faces of over `above` corners are cut."""
    if not (is_large := sizes > above).any():
        return vertices, sizes
    triangles = []
    for start, size in zip(starts_of(sizes)[is_large], sizes[is_large], strict=True):
        ring = vertices[start : start + size]
        spokes = positions[ring] - positions[ring[0]]
        normal = np.cross(spokes, np.roll(spokes, -1, axis=0)).sum(axis=0)
        outline = np.delete(spokes, np.abs(normal).argmax(), axis=1).copy()
        cut = triangulate_float64(outline, np.array([size], np.uint32)).reshape(-1, 3)
        a, b, c = spokes[cut.T]
        triangles.append(
            ring[cut[:, ::-1] if np.cross(b - a, c - a).sum(axis=0) @ normal < 0 else cut]
        )
    cut = np.concatenate(triangles)
    return (
        np.append(vertices[np.repeat(~is_large, sizes)], cut),
        np.append(sizes[~is_large], np.full(len(cut), 3)),
    )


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
    if len(mesh.positions) > len(vertices):  # many small meshes may share one long list of points
        vertices = np.unique(vertices, return_inverse=True)[1].astype(np.int32)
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
