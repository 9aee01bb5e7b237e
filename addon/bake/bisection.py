"""Splitting the faces of one mesh, with all that they carry, and without cracks.

A triangle is always cut through the middle of its longest edge, and so is every other face on that
edge, after being cut until the edge is its longest too. That keeps triangles well shaped (Rivara's
longest-edge bisection). Faces that need no cut stay as they are.
"""

from itertools import chain

import bmesh
import numpy as np
from bmesh.types import BMEdge, BMFace, BMVert
from bmesh.utils import edge_split, face_split
from bpy.types import Mesh

from ...core.baking.interpolation import Facets, normalized
from ...core.shading.arrays import Points
from ..scene import arrays
from ..scene.arrays import Floats, Indices

Corners = tuple[BMVert, BMVert, BMVert]

# Attributes that ride along, so that Blender interpolates them.
_PLACE, _LIT_NORMAL, _OWN_NORMAL = "drm_refine_place", "drm_refine_lit", "drm_refine_normal"
_SAME_DIRECTION = np.cos(np.radians(0.5))
_LONGER = 1.0001  # so that rounding cannot send the search in a circle


class Bisection:
    """Works on `mesh`, which must be a copy.

    `places` are its vertices as displayed, in world meters, and `normals` those of its corners.
    `triangles` holds the vertices of its triangles, and `firsts` each face's first triangle.
    """

    def __init__(
        self, mesh: Mesh, places: Points, normals: Floats, triangles: Indices, firsts: Indices
    ) -> None:
        self.mesh, self.added = mesh, 0
        self._origin, self._triangles, self._firsts = places.mean(axis=0), triangles, firsts
        riders = {
            _PLACE: ("POINT", places - self._origin),
            _LIT_NORMAL: ("CORNER", normals),
            _OWN_NORMAL: ("CORNER", arrays.read(mesh.corner_normals, "vector", 3)),
        }
        for name, (domain, values) in riders.items():
            attribute = mesh.attributes.new(name, "FLOAT_VECTOR", domain)
            attribute.data.foreach_set("vector", values.astype(np.float32).ravel())
        self._bmesh = bmesh.new()
        self._bmesh.from_mesh(mesh)
        self._place = self._bmesh.verts.layers.float_vector[_PLACE]
        self._normal = self._bmesh.loops.layers.float_vector[_LIT_NORMAL]
        # Blender's own tables are void after the first cut.
        self._vertices, self._faces = list(self._bmesh.verts), list(self._bmesh.faces)
        self._whole = dict(zip(self._faces, range(len(self._faces)), strict=True))
        self._fresh: dict[BMFace, None] = {}

    def open_face(self, index: int) -> None:
        """Turn one of the mesh's own faces into the triangles that Blender draws for it."""
        if self._whole.pop(self._faces[index], None) is None:
            return
        pieces = {self._faces[index]: None}
        for triangle in self._triangles[self._firsts[index] : self._firsts[index + 1]].tolist():
            a, b, c = (self._vertices[vertex] for vertex in triangle)
            for start, end in ((a, b), (b, c), (c, a)):
                for loop in start.link_loops:
                    beside = (loop.link_loop_next.vert, loop.link_loop_prev.vert)
                    if loop.face in pieces and end not in beside and end in loop.face.verts:
                        pieces[face_split(loop.face, start, end)[0]] = None
                        break
        self._fresh |= pieces

    def split(self, corners: Corners, most: int) -> int:
        """Split a triangle, if it still exists. Returns the vertices added: `most` at most."""
        if (face := self._bmesh.faces.get(corners)) is None:
            return 0
        before, path = self.added, [self._longest_edge(face)]
        while path and self.added - before < most:
            length, edge = path[-1]
            for face in list(edge.link_faces):
                if face in self._whole:
                    self.open_face(self._whole[face])
            longest = max(map(self._longest_edge, edge.link_faces), key=lambda pair: pair[0])
            if longest[0] > _LONGER * length:
                path.append(longest)
            else:
                self._halve(path.pop()[1])
        return self.added - before

    def take_fresh(self, name: str) -> tuple[list[Corners], Facets]:
        """The triangles that were made since the last call."""
        faces = [face.loops[:] for face in self._fresh if len(face.loops) == 3]
        self._fresh = {}
        corners = [(a.vert, b.vert, c.vert) for a, b, c in faces]
        place, normal = self._place, self._normal
        places = [vertex[place][:] for vertex in chain.from_iterable(corners)]
        normals = [loop[normal][:] for loop in chain.from_iterable(faces)]
        return corners, Facets(
            name,
            np.array(places).reshape(-1, 3, 3) + self._origin,
            np.array(normals, np.float32).reshape(-1, 3, 3),
        )

    def finish(self) -> None:
        """Write the result to `mesh`, shaded as smoothly as it was."""
        mesh = self.mesh
        self._bmesh.to_mesh(mesh)
        wanted = normalized(arrays.attribute(mesh, _OWN_NORMAL, "vector", 3))
        for name in (_PLACE, _LIT_NORMAL, _OWN_NORMAL):
            mesh.attributes.remove(mesh.attributes[name])
        # New vertices lie on flat triangles, whose edges would now show on a smooth surface.
        agreement = np.einsum("ij,ij->i", wanted, arrays.read(mesh.corner_normals, "vector", 3))
        if agreement.min() < _SAME_DIRECTION:
            mesh.normals_split_custom_set(wanted.tolist())

    def free(self) -> None:
        self._bmesh.free()

    def _longest_edge(self, face: BMFace) -> tuple[float, BMEdge]:
        place, best = self._place, -1.0
        for edge in face.edges:
            start, end = edge.verts
            if (length := (start[place] - end[place]).length) > best:
                best, longest = length, edge
        return best, longest

    def _halve(self, edge: BMEdge) -> None:
        opposites = [(loop.face, loop.link_loop_prev.vert) for loop in edge.link_loops]
        middle = edge_split(edge, edge.verts[0], 0.5)[1]
        for face, opposite in opposites:
            self._fresh[face] = self._fresh[face_split(face, middle, opposite)[0]] = None
        self.added += 1
