"""glTF's `KHR_lights_punctual`, and the matrices of its nodes."""

import math
from collections.abc import Mapping, Sequence
from typing import Any

import numpy as np
from numpy.typing import NDArray

from ..errors import InputError, unknown
from ..lights import Infinite, Positional, Source, VrmlSpot
from .axes import pose_of
from .nearest import INVERSE_SQUARE, LUX_PER_UNIT, physical, unlimited_radius

PUNCTUAL = "KHR_lights_punctual"
EXTENSION = "DRM_lights"

_TYPES: dict[str, type[Source]] = {"directional": Infinite, "point": Positional, "spot": VrmlSpot}
_NAMES = {light_class: name for name, light_class in _TYPES.items()}


def to_punctual(nearest: Source) -> dict[str, Any]:
    light = physical(nearest)
    values: dict[str, Any] = {
        "name": light.name,
        "type": _NAMES[type(light)],
        "color": light.diffuse_color,
        "intensity": float(f"{light.intensity * LUX_PER_UNIT:.9g}"),
    }
    if isinstance(light, Positional):
        values["range"] = max(light.radius, 1e-6)
    if isinstance(light, VrmlSpot):
        outer = math.radians(light.cut_off_angle)
        # glTF wants the inner cone strictly inside the outer.
        inner = min(math.radians(light.beam_width), outer * 0.999)
        values["spot"] = {"innerConeAngle": inner, "outerConeAngle": outer}
    return values


def from_punctual(values: Mapping[str, Any], world: NDArray[np.float64]) -> Source:
    """The light of a node with this matrix. Its range does not grow with the node's scale."""
    if values["type"] not in _TYPES:
        raise unknown("type of light", values["type"], _TYPES)
    color, intensity = values.get("color", (1, 1, 1)), values.get("intensity", 1) / LUX_PER_UNIT
    fields = {"diffuse_color": color, "specular_color": color, "intensity": intensity}
    if values["type"] != "directional":
        fields |= INVERSE_SQUARE
        fields["radius"] = values.get("range") or unlimited_radius(max(intensity, 0))
    if values["type"] == "spot":
        cone = values.get("spot", {})
        angles = cone.get("innerConeAngle", 0), cone.get("outerConeAngle", math.pi / 4)
        fields["beam_width"], fields["cut_off_angle"] = (
            min(max(math.degrees(angle), 0.001), 90) for angle in angles
        )
    return _TYPES[values["type"]](**fields, **pose_of(world))


def parents_of(nodes: Sequence[Any]) -> dict[int, int]:
    return {child: index for index, node in enumerate(nodes) for child in node.children or ()}


def world_matrices(nodes: Sequence[Any]) -> NDArray[np.float64]:
    """For objects with the members of glTF nodes, in the file's own axes."""
    matrices = np.tile(np.eye(4), (len(nodes), 1, 1))
    if not nodes:
        return matrices
    rotations = np.array([node.rotation or (0, 0, 0, 1) for node in nodes], np.float64)
    x, y, z, w = (rotations / np.linalg.norm(rotations, axis=1, keepdims=True).clip(1e-30)).T
    turns = [
        (1 - 2 * (y * y + z * z), 2 * (x * y - z * w), 2 * (x * z + y * w)),
        (2 * (x * y + z * w), 1 - 2 * (x * x + z * z), 2 * (y * z - x * w)),
        (2 * (x * z - y * w), 2 * (y * z + x * w), 1 - 2 * (x * x + y * y)),
    ]
    scales = np.array([node.scale or (1, 1, 1) for node in nodes])
    matrices[:, :3, :3] = np.moveaxis(np.array(turns), 2, 0) * scales[:, None]
    matrices[:, :3, 3] = [node.translation or (0, 0, 0) for node in nodes]
    parents = parents_of(nodes)
    order = [index for index in range(len(nodes)) if index not in parents]
    for index in order:
        if nodes[index].matrix:
            matrices[index] = np.reshape(nodes[index].matrix, (4, 4)).T
        if index in parents:
            matrices[index] = matrices[parents[index]] @ matrices[index]
        order += nodes[index].children or ()
        if len(order) > len(nodes):
            break
    if len(order) != len(nodes):
        raise InputError("its nodes do not form trees: one is missing, shared or its own ancestor")
    return matrices
