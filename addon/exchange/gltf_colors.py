"""The bake in a glTF mesh: exact in attributes of its own, and cut at 1 in `COLOR_0`."""

import copy
import re
from itertools import count
from typing import Any

import bpy
import numpy as np

from ...core.formats.annotations import VERSION
from ...core.formats.notes import Remark
from ...core.formats.punctual import EXTENSION
from ...core.formats.srgb import clipping_note
from ...core.wording import listed
from .bakes import baked_layers
from .exporting import Exported

UNLIT = "KHR_materials_unlit"

_FLOAT = 5126
_DTYPES: dict[int, Any] = {5121: np.uint8, 5123: np.uint16, _FLOAT: np.float32}


class BakedColors:
    def __init__(self, exported: Exported, replaces_paint: bool) -> None:
        names = sorted({name for layers in exported.layers.values() for name in layers})
        self.stored_names: dict[str, str] = {}
        for name in names:
            stored = "_" + re.sub(r"\W", "_", name, flags=re.ASCII).upper()
            while stored in self.stored_names.values():
                stored += "_"
            self.stored_names[name] = stored
        self._replaces_paint = replaces_paint
        self._clipped = 0
        self._has_bake = False
        self._painted: dict[str, None] = {}

    def put_first(self, mesh: Any, blender_mesh: Any) -> None:
        """Make the layer that is shown the `COLOR_0` of every primitive."""
        baked = baked_layers(blender_mesh, bpy.context.scene)
        layers = {self.stored_names[name]: name for name in baked if name in self.stored_names}
        shown = next(iter(layers), None)
        has_paint = len(blender_mesh.color_attributes) > len(baked)
        for primitive in mesh.primitives:
            if shown in (attributes := primitive.attributes):
                ours = {"version": VERSION, "layers": layers, "in_color_0": True}
                ours = mesh.extensions.setdefault(EXTENSION, ours)
                colors = _values(attributes[shown])[:, :3]
                clipped = colors.clip(0, 1)
                old = attributes.get("COLOR_0")
                if has_paint and old and _is_paint(_values(old)[:, :3], clipped):
                    if not self._replaces_paint and primitive.material is not None:
                        # The material shows it, and nobody asked us to change that.
                        ours["in_color_0"] = False
                        continue
                    self._painted[mesh.name] = None
                else:
                    old = None
                _set_colors(attributes, _like(attributes[shown], clipped), old)
                self._clipped += int(np.count_nonzero(colors > 1 + 1e-6))
                self._has_bake = True

    def finish(self, gltf: Any, unlit: bool) -> None:
        meshes = [mesh for mesh in gltf.meshes if EXTENSION in (mesh.extensions or {})]
        if meshes:
            declare(gltf, EXTENSION)
        copies: dict[int | None, int] = {}
        for primitive in (p for mesh in meshes for p in mesh.primitives if unlit):
            if primitive.material not in copies:
                copies[primitive.material] = len(gltf.materials)
                gltf.materials.append(_unlit_copy(gltf, primitive.material))
                declare(gltf, UNLIT)
            primitive.material = copies[primitive.material]

    def notes(self) -> list[str]:
        notes = [Remark("COLOR_0 holds the bake, in linear color")] * self._has_bake
        if self._painted:
            notes.append(
                f"The paint of {listed(self._painted)} moved to COLOR_1, which viewers ignore; "
                "bake with Multiply set to Paint to see both"
            )
        return notes + clipping_note(self._clipped)


def declare(gltf: Any, extension: str) -> None:
    if extension not in gltf.extensions_used:
        gltf.extensions_used.append(extension)


def _values(accessor: Any) -> Any:
    dtype = _DTYPES[accessor.component_type]
    values = np.frombuffer(accessor.buffer_view.data, dtype).reshape(accessor.count, -1)
    return values if dtype is np.float32 else values / np.iinfo(dtype).max


def _like(accessor: Any, colors: Any) -> Any:
    new, view = copy.copy(accessor), accessor.buffer_view
    new.buffer_view = type(view)(colors.astype(np.float32).tobytes(), view.bufferViewTarget)
    new.component_type, new.type, new.normalized = _FLOAT, "VEC3", None
    return new


def _is_paint(colors: Any, bake: Any) -> bool:
    """Blender also fills `COLOR_0` with white, or with the bake itself."""
    return not ((colors == 1).all() or np.allclose(colors.clip(0, 1), bake, atol=1e-4))


def _set_colors(attributes: dict[str, Any], first: Any, second: Any) -> None:
    others = [attributes.pop(name) for name in sorted(attributes) if name.startswith("COLOR_")]
    bake = _values(first)
    others = [other for other in others[1:] if _is_paint(_values(other)[:, :3], bake)]
    for number, accessor in zip(count(), filter(None, [first, second, *others])):
        attributes[f"COLOR_{number}"] = accessor


def _unlit_copy(gltf: Any, index: int | None) -> Any:
    from io_scene_gltf2.io.com.gltf2_io import Material

    material = (
        Material.from_dict({"name": "Baked"}) if index is None else copy.copy(gltf.materials[index])
    )
    material.extensions = {UNLIT: {}}
    return material
