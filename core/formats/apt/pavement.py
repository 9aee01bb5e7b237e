"""Plain pavement to bake on: a mesh for each runway and helipad, and one for each surface."""

from collections import defaultdict
from collections.abc import Iterator

import numpy as np
from mapbox_earcut import triangulate_float64

from ...fixtures.fixture import world_from_fixture
from ...fixtures.lamps import Places, rows, spanning
from ...scene import Material, Mesh
from ..polygons import grid_quads
from .lighting import Course
from .plane import Plane
from .rows import WATER, Airport

# Overlapping surfaces lie in this order from the top, or they would flicker through each other.
_SURFACES = {
    "Asphalt": ((0.12, 0.12, 0.13), (1, *range(20, 39))),
    "Concrete": ((0.35, 0.34, 0.32), (2, *range(50, 58))),
    "Gravel": ((0.3, 0.27, 0.22), (5,)),
    "Dirt": ((0.25, 0.17, 0.1), (4,)),
    "Lakebed": ((0.45, 0.4, 0.3), (12,)),
    "Snow": ((0.8, 0.82, 0.85), (14,)),
    "Grass": ((0.08, 0.16, 0.05), (3,)),
    "Water": ((0.02, 0.06, 0.1), (WATER,)),
}
_NAMES = {code: name for name, (_, codes) in _SURFACES.items() for code in codes}
_TRANSPARENT = 15
_LAYER = 0.01  # meters
_CELL = 15  # meters
_MOST_CELLS = 400  # along one side


def pavement(airport: Airport, plane: Plane) -> Iterator[tuple[str, Mesh]]:
    """Named meshes in world coordinates, at or just under z = 0."""
    for number, strip in enumerate(airport.strips):
        if name := _surface(airport, strip.surface):
            (near, far), (course, _) = strip.ends, Course.both(strip, plane)
            first, last = -near.blast_pad, course.length + far.blast_pad
            frame = world_from_fixture(tuple(course.start), course.heading)
            depth = _LAYER * number / len(airport.strips)
            slab = _slab(name, frame, strip.width, (first, last), -depth)
            yield f"Runway {near.name}/{far.name}", slab
    for pad in airport.helipads:
        if name := _surface(airport, pad.surface):
            frame = world_from_fixture(
                plane.point(pad.place), plane.heading(pad.place, pad.heading)
            )
            along = (-pad.length / 2, pad.length / 2)
            yield f"Helipad {pad.name}", _slab(name, frame, pad.width, along, _LAYER)

    areas = defaultdict(list)
    for feature in airport.features:
        if feature.surface is not None and (name := _surface(airport, feature.surface)):
            rings = [chain._replace(is_closed=True) for chain in feature.chains]
            if rings:
                areas[name].append(plane.stretches(rings))
    for name, outlines in areas.items():
        points, triangles = _triangulated(outlines)
        points[:, 2] = -_LAYER * (2 + list(_SURFACES).index(name))
        if len(triangles):
            yield f"Pavement {name}", _mesh(name, points, triangles)


def _surface(airport: Airport, code: int) -> str:
    """The name of a surface, or "" for one that only marks what a picture shows already."""
    if code == _TRANSPARENT:
        airport.left_out["transparent surfaces"] += 1
        return ""
    airport.left_out[f"surfaces of type {code}, shown as asphalt"] += code not in _NAMES
    return _NAMES.get(code, "Asphalt")


def _slab(surface: str, frame: Places, width: float, along: tuple[float, float], z: float) -> Mesh:
    xs, ys = (
        first + spanning(last - first, max(_CELL, (last - first) / _MOST_CELLS))
        for first, last in ((-width / 2, width / 2), along)
    )
    points = rows(xs, ys, z) @ frame[:3, :3].T + frame[:3, 3]
    return _mesh(surface, points, grid_quads(len(ys), len(xs)))


def _triangulated(areas: list[list[list[Places]]]) -> tuple[Places, np.ndarray]:
    """Each area is its outline and its holes, and each of those a list of stretches."""
    points, triangles, count = [], [], 0
    for area in areas:
        rings = [np.concatenate([stretch[:-1] for stretch in ring]) for ring in area]
        corners = np.concatenate(rings)
        ends = np.cumsum([len(ring) for ring in rings], dtype=np.uint32)
        indices = triangulate_float64(corners[:, :2].copy(), ends)
        triangles.append(indices.reshape(-1, 3).astype(np.int64) + count)
        points.append(corners)
        count += len(corners)
    used, corner_vertices = np.unique(np.concatenate(triangles), return_inverse=True)
    return np.concatenate(points)[used], corner_vertices.reshape(-1, 3)


def _mesh(surface: str, points: Places, faces: np.ndarray) -> Mesh:
    return Mesh(
        points,
        np.full(len(faces), faces.shape[1], np.int32),
        faces.astype(np.int32).ravel(),
        normals=np.tile(np.array([0, 0, 1], np.float32), (faces.size, 1)),
        materials=[Material(surface, (*_SURFACES[surface][0], 1.0))],
    )
