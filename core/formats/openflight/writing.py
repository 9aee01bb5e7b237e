"""A `Scene` as a file."""

from collections import Counter, defaultdict
from pathlib import Path
from typing import Any

import numpy as np

from ...errors import located
from ...files import PathLike
from ...lights import Light, LightPoint
from ...scene import Mesh, Node, Scene
from ..annotations import VERSION, light_json, shared_json
from ..axes import check_transform, is_flat
from ..limits import MOST_DEPTH, too_deep
from ..nearest import LOSSES, further_lamps, losses, nearest
from ..notes import Notes
from ..staging import staged
from . import layouts
from .comments import LIGHT, SCENE, comment_records
from .layouts import LONGEST_BODY, MESH_SUFFIX, POP, PUSH, Layout, Op, fitted, record
from .meshes import FaceWriter
from .points import Lamps, digest, nodes_of
from .pools import Pools, check_size
from .restoring import Matrix
from .sources import node_record
from .timing import kept_behaviors

# A light or a placed mesh takes the remaining levels.
MOST_GROUP_DEPTH = MOST_DEPTH - 8
_MOST_INSTANCES = 0x7FFF
_KEPT = {"behaviors", "lamps", "points", "secondary", "ambient", "specular", "attenuation"}


def write_scene(scene: Scene, path: PathLike) -> list[str]:
    """Returns what programs that ignore the annotations will not get."""
    with located(path):
        writer = _Writer(scene, Path(path).resolve().parent)
        check_size(sum(map(len, writer.records)))
    with staged(Path(path), scene.images) as temporary, temporary.open("wb") as file:
        file.writelines(writer.records)
    return writer.notes()


class _Writer:
    def __init__(self, scene: Scene, folder: Path) -> None:
        self._scene, self._notes, self._pools = scene, Notes(), Pools(folder)
        self._faces, self._resolved = FaceWriter(self._pools), scene.lights.resolved()
        self._children: dict[str | None, list[Node]] = defaultdict(list)
        self._lights: dict[str | None, list[int]] = defaultdict(list)
        for node in scene.nodes:
            self._children[node.parent].append(node)
        for index in range(len(scene.lights)):
            self._lights[scene.light_parents.get(index)].append(index)
        self._uses = Counter(node.mesh for node in scene.nodes)
        self._instances: dict[Mesh, int] = {}
        self._definitions: list[Any] = []
        self._body: list[Any] = []
        self._fill(None, np.eye(4), 0)
        names = self._pools.material_names
        annotation = {"version": VERSION, "shared": shared_json(scene.lights), "materials": names}
        origin = {name: scene.lights.variables.get(name, 0) for name in layouts.ORIGIN}
        header = layouts.HEADER.pack(**origin) + comment_records(SCENE, annotation)
        self.records = [header, *self._pools.records(), PUSH, *self._definitions, *self._body, POP]

    def notes(self) -> list[str]:
        return losses(self._scene.lights, _KEPT) + self._notes.lines() + self._faces.notes()

    def _fill(self, name: str | None, frame: Matrix, depth: int) -> None:
        """`frame` is the group's world matrix as a reader will work it out."""
        for node in self._children[name]:
            self._add_node(node, frame, depth + 1)
        if self._lights[name]:
            # Lights stand in world coordinates, so that no parent's scale bends their lobes.
            undoing, left = _placed(np.eye(4), frame)
            for index in self._lights[name]:
                self._add_light(index, undoing, left)

    def _add_node(self, node: Node, outer: Matrix, depth: int) -> None:
        with located(f'"{node.name}"'):
            if depth > MOST_GROUP_DEPTH:
                raise too_deep(MOST_GROUP_DEPTH)
            check_transform(node.world_from_local)
            matrix, frame = _placed(node.world_from_local, outer)
            content = self._mesh_records(node.name, node.mesh) if node.mesh else []
        if (self._children[node.name] or self._lights[node.name]) and is_flat(frame):
            # Nothing could be placed inside a flattened group, so only its mesh is flattened.
            inner = _named(layouts.GROUP, f"{node.name} flat") + matrix
            content, matrix, frame = content and [inner, PUSH, *content, POP], b"", outer
        self._body += [_named(layouts.GROUP, node.name), matrix, PUSH, *content]
        self._fill(node.name, frame, depth)
        self._body.append(POP)

    def _mesh_records(self, name: str, mesh: Mesh) -> list[Any]:
        if not len(mesh.face_sizes):
            if len(mesh.positions):
                self._notes.add("Meshes without faces are left out", name)
            return []
        if mesh not in self._instances:
            holder = _named(layouts.OBJECT, name + MESH_SUFFIX)
            records = [holder, PUSH, self._faces.records(mesh), POP]
            if self._uses[mesh] == 1 or len(self._instances) > _MOST_INSTANCES:
                return records
            number = self._instances[mesh] = len(self._instances)
            self._definitions += [
                layouts.INSTANCE_DEFINITION.pack(number=number),
                PUSH,
                *records,
                POP,
            ]
        return [layouts.INSTANCE_REFERENCE.pack(number=self._instances[mesh])]

    def _add_light(self, index: int, matrix: bytes, frame: Matrix) -> None:
        light, content = self._resolved[index], []
        placement: dict[str, Any] = {"index": index}
        if matrix:
            placement["frame"] = frame[:3].ravel().tolist()
        if isinstance(light, LightPoint):
            nodes = nodes_of(light)
            placement["digest"] = digest(nodes)
            for number, lamps in enumerate(nodes, 1):
                content.append(self._point_records(f"{light.name or light.LABEL} {number}", lamps))
            if not light.active_light_value:
                content = [layouts.LIGHT_POINT_SYSTEM.pack(id=b"off"), PUSH, *content, POP]
        natives = (
            [nearest(light), *further_lamps(light)] if getattr(light, "illuminates", True) else []
        )
        for native in natives:
            content += [node_record(native, self._pools.source(native)), _long_id(native.name)]
        self._note_losses(light, len(natives))
        authored = light_json(self._scene.lights.lights[index])
        annotation = {"version": VERSION, "placement": placement, "record": authored}
        group = _named(layouts.GROUP, light.name) + comment_records(LIGHT, annotation)
        self._body += [group, matrix, PUSH, *content, POP]

    def _point_records(self, name: str, lamps: Lamps) -> bytes:
        pools = self._pools
        indices = {
            "appearance": pools.look(lamps.look),
            "animation": pools.animation(lamps.animation),
        }
        offsets = pools.vertices(lamps.positions, lamps.normals, None, lamps.colors)
        data = offsets.astype(">u4").tobytes()
        # OpenSceneGraph reads several vertex lists, but no continuation of one.
        lists = (
            record(Op.VERTEX_LIST, data[n : n + LONGEST_BODY])
            for n in range(0, len(data), LONGEST_BODY)
        )
        return b"".join([_named(layouts.INDEXED_LIGHT_POINT, name, **indices), PUSH, *lists, POP])

    def _note_losses(self, light: Light, source_count: int) -> None:
        is_point = isinstance(light, LightPoint)
        kept = kept_behaviors(light) if is_point else ()
        for what, is_lost in {
            LOSSES["behaviors"]: len(kept) < len(light.behaviors),
            "the light that further lamps of a string cast": 0 < source_count < light.lamp_count,
            "candela values": getattr(light, "candela_value", 0),
            "the secondary color outside a volume": "shape" in light.FIELDS
            and getattr(light, "secondary", None),
        }.items():
            if is_lost:
                self._notes.add_loss(what, light)


def _placed(world_from_local: Matrix, outer: Matrix) -> tuple[bytes, Matrix]:
    """The matrix record, if one is needed, and the world matrix that its 32-bit numbers give."""
    matrix = np.linalg.solve(outer, world_from_local).astype(np.float32)
    if np.abs(matrix - np.eye(4)).max() < 1e-9:
        return b"", outer
    return layouts.MATRIX.pack(rows=matrix.T), outer @ matrix


def _named(layout: Layout, name: str, **fields: Any) -> bytes:
    return layout.pack(id=fitted(name, 8), **fields) + _long_id(name)


def _long_id(name: str) -> bytes:
    text = fitted(name, LONGEST_BODY)
    return record(Op.LONG_ID, text + b"\0") if len(text) > 7 else b""
