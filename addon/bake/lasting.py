"""Lasting meshes for the targets that cannot hold colors. Evaluated ones soon go away."""

import zlib
from collections.abc import Mapping
from contextlib import ExitStack
from typing import Any

import bpy
import numpy as np
from bpy.types import Material, Mesh, Object

from ..scene import arrays
from . import clearing, layers
from .targets import Home, Target


def prepare_meshes(
    cleanup: ExitStack, targets: list[Target], generated: Mapping[Object, Object]
) -> None:
    """Give each such target the mesh of its last bake if that is unchanged, or else a new one.

    Deleting meshes takes Blender long. `cleanup` deletes the new ones that no object gets.
    """
    if not (targets := [target for target in targets if target.home is not Home.OWN_MESH]):
        return
    stand_ins = {(owner, obj.drm_bake.stands_in_for): obj for obj, owner in generated.items()}
    free = clearing.holders_of({target.placement.owner for target in targets}).union(generated)
    digests: dict[tuple[Mesh, Object], Any] = {}  # instances share theirs
    copies: list[Mesh] = []
    cleanup.callback(clearing.remove_unused, copies)
    for target in targets:
        owner, is_held = target.placement.owner, target.home is Home.LAST_MODIFIER
        old = owner.drm_bake.colors if is_held else stand_ins.get((owner, target.label))
        earlier = old.data if old and old.type == "MESH" else None
        key = target.mesh, target.placement.source
        if earlier and key not in digests:
            digests[key] = _digest(target.mesh, target.original, target.placement.materials())
        if (
            earlier
            and earlier.users == 1
            and old in free
            and not earlier.shape_keys
            and _digest(earlier, earlier, list(earlier.materials)) == digests[key]
        ):
            target.lasting = earlier
        else:
            target.lasting = _copy(target)
            copies.append(target.lasting)
            if earlier:
                layers.carry_over(earlier, target.lasting)  # those of other light sets
        free.discard(old)
    kept = set(copies)
    # Shape keys are applied already. In Blender 4.2 a copied mesh does not know its own.
    clearing.remove_blocks([keys for keys in bpy.data.shape_keys if keys.user in kept])


def _copy(target: Target) -> Mesh:
    mesh: Mesh = target.mesh.copy()
    for slot, material in enumerate(target.placement.materials()):
        mesh.materials[slot] = material
    layers.remove(mesh, layers.baked_names(target.original))  # lit where the source stands
    return mesh


def _digest(mesh: Mesh, original: Mesh, materials: list[Material | None]) -> tuple[Any, ...]:
    """Equal for two meshes that differ only in their baked layers."""
    baked = layers.baked_names(original)
    attributes = {
        (name, attribute.domain, zlib.crc32(arrays.values_of(attribute)))
        for name, attribute in mesh.attributes.items()
        if name not in baked and attribute.data_type != "STRING"
    }
    faces = arrays.read(mesh.polygons, "loop_start", dtype=np.int32)
    shading = arrays.read(mesh.corner_normals, "vector", 3) if mesh.has_custom_normals else b""
    return attributes, materials, zlib.crc32(faces), zlib.crc32(shading)
