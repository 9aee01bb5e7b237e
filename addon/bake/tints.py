"""The surface colors that a bake can multiply its light by."""

import numpy as np
from bpy.types import Material, Mesh

from ..scene import arrays
from ..scene.arrays import Floats
from ..scene.materials import base_color
from ..scene.survey import Placement
from . import layers


def surface_color(placement: Placement, multiply: str) -> tuple[Floats | None, str]:
    """RGBA and its domain, which is "" for one color all over. None stands for white."""
    mesh = placement.mesh
    assert mesh is not None
    if multiply == "PAINT":
        data = placement.source.data
        return _paint(mesh, data if isinstance(data, Mesh) else mesh)
    if multiply == "MATERIAL":
        return _material(mesh, placement.materials())
    return None, ""


def _paint(mesh: Mesh, original: Mesh) -> tuple[Floats | None, str]:
    """The layer that renders, or else the first. Never a bake, so baking twice changes nothing."""
    painted = [
        layer for layer in mesh.color_attributes if not layers.is_baked(original, layer.name)
    ]
    if not painted:
        return None, ""
    layer = min(painted, key=lambda layer: layer.name != mesh.attributes.default_color_name)
    return arrays.read(layer.data, "color", 4), layer.domain


def _material(mesh: Mesh, materials: list[Material | None]) -> tuple[Floats, str]:
    colors = np.array([base_color(material) for material in materials or [None]], np.float32)
    indices = arrays.attribute(mesh, "material_index", "value", dtype=np.int32)
    if not indices.any():
        return colors[0], ""
    return np.repeat(
        colors.take(indices, axis=0, mode="clip"), arrays.face_sizes(mesh), axis=0
    ), "CORNER"
