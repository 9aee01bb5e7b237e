"""Adding lights to the nodes that Blender's glTF exporter has made."""

from collections.abc import Sequence
from typing import Any

import numpy as np
from bpy.types import Object
from mathutils import Matrix

from ...core.formats import annotations
from ...core.formats.axes import Z_UP_FROM_Y_UP, frame_of
from ...core.formats.nearest import further_lamps, nearest
from ...core.formats.punctual import (
    EXTENSION,
    PUNCTUAL,
    parents_of,
    to_punctual,
    world_matrices,
)
from ...core.lights import Source
from .exporting import Exported, NodeFinder
from .gltf_colors import declare


class LightNodes:
    def __init__(
        self, gltf: Any, exported: Exported, sources: Sequence[Object | None], is_y_up: bool
    ) -> None:
        self.gltf, self.exported = gltf, exported
        self.axes = Z_UP_FROM_Y_UP if is_y_up else np.eye(4)
        worlds = self.axes @ world_matrices(gltf.nodes)
        self.finder = NodeFinder(sources, worlds[:, :3, 3].copy())
        worlds[:, :3] *= exported.unit
        self.worlds, self.parents = worlds, parents_of(gltf.nodes)
        self.root = self.axes @ np.diag([*[exported.unit] * 3, 1])
        self.fixed = {channel.target.node for clip in gltf.animations for channel in clip.channels}
        """Nodes that cannot be turned to face as a light does."""

    def add_lights(self, with_natives: bool) -> None:
        gltf, exported = self.gltf, self.exported
        for placement in exported.aggregates:
            if (index := self.finder.find(placement.source, placement)) is not None:
                _annotate(gltf.nodes[index], {"name": placement.name})
        lights = zip(exported.carriers, exported.document, exported.resolved, strict=True)
        for placement, authored, light in lights:
            index = self.finder.find(placement.source, placement)
            is_own = index is not None
            if index is None and placement.path:
                index = self.finder.find(placement.owner, placement)
            if index is None:
                continue  # the user left it out of this export
            native, lamps = nearest(light), further_lamps(light) if with_natives else []
            node = gltf.nodes[index]
            is_bare = not (node.children or lamps) and node.mesh is None and node.camera is None
            if is_own and is_bare and index not in self.fixed:
                self._pose(node, native, self.parents.get(index))
                self.fixed.add(index)
                self.worlds[index] = frame_of(native)
            else:
                if is_own:
                    _annotate(node, {"name": placement.name})
                node = self._add_child(index, native)
            _annotate(node, {"light": _kept_whole(authored.to_json())})
            if with_natives:
                self._add_native(node, native)
            for lamp in lamps:
                _annotate(node := self._add_child(index, lamp), {"further_lamp": True})
                self._add_native(node, lamp)
        if exported.document:
            gltf.extensions[EXTENSION] = _kept_whole(annotations.shared_json(exported.document))
            declare(gltf, EXTENSION)
        if exported.unit != 1:
            self._scale_to_meters()

    def _add_child(self, parent: int, light: Source) -> Any:
        nodes = self.gltf.nodes
        node = _new_node(name=light.name)
        self._pose(node, light, parent)
        nodes[parent].children = [*(nodes[parent].children or ()), len(nodes)]
        nodes.append(node)
        return node

    def _pose(self, node: Any, light: Source, parent: int | None) -> None:
        """Under an unevenly scaled parent too, the node's -Z and its Y-Z plane come out right."""
        outer = self.root if parent is None else self.worlds[parent]
        inverse = Matrix(outer[:3, :3].tolist()).inverted_safe()
        offset = np.subtract(light.location, outer[:3, 3])
        direction, up, translation = (
            np.array([light.direction, light.vertical_axis, offset]) @ np.array(inverse).T
        ).tolist()
        local = light.replace_unchecked({"direction": direction, "vertical_axis": up})
        turn = Matrix(frame_of(local)[:3, :3].tolist()).to_quaternion()
        node.translation, node.rotation = translation, [turn.x, turn.y, turn.z, turn.w]
        node.scale = node.matrix = None

    def _add_native(self, node: Any, light: Source) -> None:
        lights = self.gltf.extensions.setdefault(PUNCTUAL, {}).setdefault("lights", [])
        node.extensions[PUNCTUAL] = {"light": len(lights)}
        lights.append(to_punctual(light))
        declare(self.gltf, PUNCTUAL)

    def _scale_to_meters(self) -> None:
        """Blender writes scene units as if they were meters."""
        for scene in self.gltf.scenes:
            if scene.nodes:
                root = _new_node(
                    name="Meters", children=scene.nodes, scale=[self.exported.unit] * 3
                )
                scene.nodes = [len(self.gltf.nodes)]
                self.gltf.nodes.append(root)


def _new_node(**members: Any) -> Any:
    from io_scene_gltf2.io.com.gltf2_io import Node

    return Node.from_dict(members)


def _annotate(node: Any, members: dict[str, Any]) -> None:
    node.extensions = node.extensions or {}
    node.extensions.setdefault(EXTENSION, {"version": annotations.VERSION}).update(members)


def _kept_whole(values: dict[str, Any]) -> dict[str, Any]:
    """With tuples for lists. The exporter drops empty lists, and is slow to walk long ones."""
    return {
        key: _kept_whole(value)
        if type(value) is dict
        else tuple(value)
        if type(value) is list
        else value
        for key, value in values.items()
    }
