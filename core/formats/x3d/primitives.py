"""Geometry that is given by a few measures. Meshes here are still +Y up."""

from collections.abc import Callable
from typing import Any

import numpy as np
from numpy.typing import NDArray

from ...errors import InputError
from ...scene import Mesh
from ..polygons import grid_quads, unit_vectors
from .frames import rotation_matrix
from .tree import Element

SEGMENTS = 32

_BANDS = {"Sphere": SEGMENTS // 2, "Cylinder": 3, "Cone": 2, "Disk2D": 1}
_SQUARE = np.array([[0, 0], [1, 0], [1, 1], [0, 1]], np.float32)
_BOX_FACES = [[1, 5, 7, 3], [4, 0, 2, 6], [5, 4, 6, 7], [0, 1, 3, 2], [3, 7, 6, 2], [0, 4, 5, 1]]


def mesh_of(positions: NDArray[Any], *faces: NDArray[Any]) -> Mesh:
    """Each of `faces` has a row of vertices for each face."""
    sizes = np.concatenate([np.full(len(rows), rows.shape[1], np.int32) for rows in faces])
    corners = np.concatenate([rows.ravel() for rows in faces]).astype(np.int32)
    return Mesh(positions.astype(np.float64).reshape(-1, 3), sizes, corners)


def _box(element: Element) -> Mesh:
    corners = np.indices((2, 2, 2)).reshape(3, -1).T - 0.5
    mesh = mesh_of(corners * element.vector("size", (2, 2, 2), "length"), np.array(_BOX_FACES))
    mesh.uvs = np.tile(_SQUARE, (6, 1))
    return mesh


def _sphere(element: Element) -> Mesh:
    radius = element.number("radius", 1, "length")
    angles = np.linspace(0, np.pi, SEGMENTS // 2 + 1)
    normals = np.stack([np.sin(angles), -np.cos(angles)], axis=1)
    normals[-1, 0] = 0
    return _lathe([(normals * radius, normals)])


def _cylinder(element: Element) -> Mesh:
    radius = element.number("radius", 1, "length")
    return _frustum(element, radius, radius)


def _cone(element: Element) -> Mesh:
    return _frustum(element, element.number("bottomRadius", 1, "length"), 0)


def _frustum(element: Element, lower: float, upper: float) -> Mesh:
    half = element.number("height", 2, "length") / 2
    parts = {
        "bottom": ([(0, -half), (lower, -half)], (0, -1)),
        "side": ([(lower, -half), (upper, half)], (2 * half, lower - upper)),
        "top": ([(upper, half), (0, half)], (0, 1)),
    }
    return _lathe(
        [
            (np.array(outline, float), np.array([normal, normal], float))
            for name, (outline, normal) in parts.items()
            if element.flag(name, True) and (outline[0][0] or outline[1][0])
        ]
    )


def _lathe(parts: list[tuple[NDArray[Any], NDArray[Any]]]) -> Mesh:
    """Outlines of (radius, height) with their normals, turned about Y from the back."""
    turns = np.linspace(0, 1, SEGMENTS + 1)
    angles = 2 * np.pi * (turns % 1)

    def turned(outline: NDArray[Any]) -> NDArray[Any]:
        radii, heights = outline.T[..., None]
        axes = np.broadcast_arrays(-radii * np.sin(angles), heights, -radii * np.cos(angles))
        return np.stack(axes, axis=-1).reshape(-1, 3) + 0.0

    corners = [np.empty((0, 8))]
    for outline, normals in parts:
        points = turned(outline)
        uvs = np.stack(np.meshgrid(turns, np.linspace(0, 1, len(outline))), axis=-1).reshape(-1, 2)
        if normals[0, 0] == normals[1, 0] == 0 and (radius := np.abs(outline[:, 0]).max()):
            uvs = 0.5 + points[:, ::2] * (1, -normals[0, 1]) / (2 * radius)
        values = np.hstack([points, turned(unit_vectors(normals)), uvs])
        corners.append(values[grid_quads(len(outline), len(turns)).ravel()])
    table = np.concatenate(corners)
    positions, vertices = np.unique(table[:, :3], axis=0, return_inverse=True)
    mesh = mesh_of(positions, vertices.reshape(-1, 4))
    mesh.normals, mesh.uvs = table[:, 3:6].astype(np.float32), table[:, 6:].astype(np.float32)
    return mesh


def _rectangle(element: Element) -> Mesh:
    mesh = _flat((_SQUARE - 0.5) * element.vector("size", (2, 2), "length"), 4)
    mesh.uvs = _SQUARE.copy()
    return mesh


def _disk(element: Element) -> Mesh:
    radii = element.number("outerRadius", 1, "length"), element.number("innerRadius", 0, "length")
    mesh = _lathe([(np.array([[radii[0], 0], [radii[1], 0]]), np.array([[0, 1.0], [0, 1.0]]))])
    mesh.positions = mesh.positions @ rotation_matrix(1, 0, 0, np.pi / 2).T
    mesh.normals = None
    return mesh


def _flat(points: NDArray[Any], face_size: int) -> Mesh:
    faces = np.arange(len(points)).reshape(-1, face_size)
    return mesh_of(np.pad(points, ((0, 0), (0, 1))), faces)


PRIMITIVES: dict[str, Callable[[Element], Mesh]] = {
    "Box": _box,
    "Cone": _cone,
    "Cylinder": _cylinder,
    "Disk2D": _disk,
    "Rectangle2D": _rectangle,
    "Sphere": _sphere,
    "TriangleSet2D": lambda element: _flat(element.rows("vertices", 6, "length").reshape(-1, 2), 3),
}


def corners_at_most(element: Element) -> int:
    """What a primitive or an Extrusion will come to, without building it."""
    if element.type == "Extrusion":
        return 4 * len(_section(element)) * len(_spine(element))
    return 4 * SEGMENTS * _BANDS.get(element.type, 0)


def extrusion(element: Element) -> Mesh:
    section, spine = _section(element), _spine(element)
    if len(spine) < 2 or len(section) < 2:
        raise InputError("spine and crossSection need two points each")
    scales, turns = _rows(element, "scale", [[1, 1]]), _rows(element, "orientation", [[0, 0, 1, 0]])
    turns[:, 3] *= element.unit("angle")
    along = np.arange(len(spine))
    frames = _spine_frames(spine) @ np.array([rotation_matrix(*turn) for turn in turns]).take(
        along, axis=0, mode="clip"
    )
    scaled = section * scales.take(along, axis=0, mode="clip")[:, None]
    points = spine[:, None] + scaled @ frames[:, :, ::2].transpose(0, 2, 1)

    vertices = np.arange(len(spine) * len(section)).reshape(len(spine), -1)
    is_ring = (section[0] == section[-1]).all()
    if is_ring:
        vertices[:, -1] = vertices[:, 0]
    if np.array_equal(points[0], points[-1]):
        vertices[-1] = vertices[0]
    quads = grid_quads(*vertices.shape)
    faces = [vertices.ravel()[quads]]
    uvs = [
        np.stack(np.meshgrid(_shares(section), _shares(spine)), -1).reshape(-1, 2)[quads.ravel()]
    ]
    outline = np.arange(len(section) - is_ring)
    for name, row, order in (("beginCap", 0, outline[::-1]), ("endCap", -1, outline)):
        if element.flag(name, True):
            faces.append(vertices[row, order][None])
            uvs.append((section[order] - section.min(0)) / (np.ptp(section, axis=0).max() or 1))
    mesh = mesh_of(points, *faces)
    mesh.uvs = np.concatenate(uvs).astype(np.float32)
    return mesh


def _section(element: Element) -> NDArray[np.float64]:
    return _rows(element, "crossSection", [[1, 1], [1, -1], [-1, -1], [-1, 1], [1, 1]], "length")


def _spine(element: Element) -> NDArray[np.float64]:
    return _rows(element, "spine", [[0, 0, 0], [0, 1, 0]], "length")


def _rows(
    element: Element, name: str, default: list[list[float]], unit: str = ""
) -> NDArray[np.float64]:
    given = element.rows(name, len(default[0]), unit)
    return given if len(given) else np.array(default, np.float64)


def _shares(points: NDArray[np.float64]) -> NDArray[np.float64]:
    """How far along a line each of its points is, from 0 to 1."""
    lengths = np.cumsum(np.linalg.norm(np.diff(points, axis=0, prepend=points[:1]), axis=1))
    return lengths / (lengths[-1] or 1)


def _spine_frames(spine: NDArray[np.float64]) -> NDArray[np.float64]:
    """At each point, the axes as columns: Y along the spine, and Z square to its bend."""
    is_new = np.append(True, np.diff(spine, axis=0).any(axis=1))
    points = spine[is_new]
    is_closed = len(points) > 2 and (points[0] == points[-1]).all()
    padded = points[np.r_[-2 if is_closed else 0, : len(points), 1 if is_closed else -1]]
    ahead, behind = padded[2:] - points, padded[:-2] - points
    y, z = unit_vectors(ahead - behind), np.cross(unit_vectors(ahead), unit_vectors(behind))
    bends = np.flatnonzero(np.linalg.norm(z, axis=1) > 1e-6)
    if not len(bends):
        x0, y0, z0 = y[0]
        turn = rotation_matrix(z0 if x0 or z0 else 1, 0, -x0, np.arctan2(np.hypot(x0, z0), y0))
        return np.broadcast_to(turn, (len(spine), 3, 3))
    z = unit_vectors(z[bends])
    z[1:] *= np.cumprod(np.where((z[1:] * z[:-1]).sum(axis=1) < 0, -1, 1))[:, None]
    z = z[np.maximum(np.searchsorted(bends, np.arange(len(points)), "right") - 1, 0)]
    return np.stack([np.cross(y, z), y, z], axis=-1)[np.cumsum(is_new) - 1]
