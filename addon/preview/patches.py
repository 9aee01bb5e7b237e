"""The meshes on screen, in groups that are sampled, lit and drawn together."""

from collections.abc import Iterator, Sequence
from functools import cached_property
from typing import Any, NamedTuple

import numpy as np
from mathutils import Matrix

from ...core.baking.options import BakeOptions
from ...core.shading import Rig
from ...core.shading.arrays import Indices, Points
from ...core.shading.culling import lamps_in_reach
from ...core.shading.ordering import spatial_order
from ..bake.sampling import sample
from ..bake.stage import triangle_values
from ..bake.targets import Home, Target
from ..scene.survey import Placement, Survey

# A patch is one draw call, and is sent to the GPU whole when any of it changes.
_MOST_MEMBERS = 256
_MOST_CORNERS = 1 << 18
_BLOCK = 2048  # points that are found to be in a light's reach, or out of it, together


class Member(NamedTuple):
    name: str
    matrix: Matrix
    owner: int
    """The session UID of the real object that puts it into the scene."""
    depends_on: tuple[str, str]
    """The names of the real objects that give it its place and its shape."""
    span: range
    triangles: range


class Patch:
    def __init__(self, survey: Survey, placements: Sequence[Placement], domain: str) -> None:
        targets = [Target(placement, Home.OWN_MESH) for placement in placements]
        surfaces, _, broken = sample(survey, targets, BakeOptions(domain=domain))
        self.points, self.normals = surfaces.points, surfaces.normals
        self.members: list[Member] = []
        parts, first = [], 0
        for target in targets:
            placement = target.placement
            triangles = triangle_values(target) + np.int32(target.span.start)
            if target in broken:
                rows = slice(target.span.start, target.span.stop)
                self.points[rows], self.normals[rows], triangles = 0, 0, triangles[:0]
            names = placement.owner.name_full, placement.source.name_full
            drawn, first = range(first, first + len(triangles)), first + len(triangles)
            owner = placement.owner.session_uid
            self.members.append(
                Member(placement.name, placement.matrix, owner, names, target.span, drawn)
            )
            parts.append(triangles)
        self.owners = {member.owner for member in self.members}
        self.triangles = np.concatenate(parts)
        self.colors = np.zeros((len(self.points), 4), np.float32)
        self.gpu: dict[str, Any] = {}
        """What drawing has made of it. Whoever changes `colors` calls `recolored`."""

    def recolored(self) -> None:
        self.gpu.pop("batch", None)

    def within_reach(self, rigs: Sequence[Rig]) -> Indices:
        """In rising order, the points that any lamp of these rigs may reach."""
        order, corners = self._blocks
        ends = np.arange(len(corners), dtype=np.int32)
        reached = np.zeros(len(order), np.bool_)
        for rig in rigs:
            tables, every = (rig.tables.lights, rig.lamps), np.arange(len(rig.lamps), dtype="i4")
            if len(near := lamps_in_reach(*tables, every, corners, ends)):
                for block, box in enumerate(ends.reshape(-1, 2)):
                    if len(lamps_in_reach(*tables, near, corners, box)):
                        reached[order[block * _BLOCK : (block + 1) * _BLOCK]] = True
        return np.flatnonzero(reached).astype(np.int32)

    @cached_property
    def _blocks(self) -> tuple[Indices, Points]:
        """The points in spatial order, and two opposite corners of the box around each block."""
        order = spatial_order(self.points, np.arange(len(self.points), dtype=np.int32))
        ordered, starts = self.points.take(order, axis=0), np.arange(0, len(order), _BLOCK)
        boxes = [extreme.reduceat(ordered, starts) for extreme in (np.minimum, np.maximum)]
        return order, np.hstack(boxes).reshape(-1, 3)


def drawable(survey: Survey) -> list[Placement]:
    """The meshes with faces, except those that are being edited or painted."""
    return [
        placement
        for placement in survey.placements
        if placement.mesh is not None
        and placement.source.mode == "OBJECT"
        and not placement.mesh.is_editmode  # through another object that shares it
        and placement.source.display_type in ("SOLID", "TEXTURED")
        and placement.mesh.polygons
    ]


def grouped(placements: Sequence[Placement]) -> Iterator[list[Placement]]:
    """The members of one patch after another. A large mesh is a patch of its own."""
    group: list[Placement] = []
    total = 0
    for placement in placements:
        assert placement.mesh is not None
        corners = len(placement.mesh.loops)
        if group and (len(group) == _MOST_MEMBERS or total + corners > _MOST_CORNERS):
            yield group
            group, total = [], 0
        group.append(placement)
        total += corners
    if group:
        yield group
