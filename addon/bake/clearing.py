"""Taking out what bakes put into a scene."""

from collections.abc import Collection, Iterable

import bpy
from bpy.types import ID, Mesh, Object, Scene

from . import last_modifier, layers
from .stand_ins import generated_objects
from .targets import is_foreign


def clear(scene: Scene, owners: Collection[Object] | None = None) -> int:
    """Remove the bakes of these objects, or of all. Returns how many objects had one."""
    generated = generated_objects(scene)
    chosen = set(scene.objects) if owners is None else set(owners)
    chosen = {generated.get(obj, obj) for obj in chosen if not obj.library}
    cleared, leftovers = set(), [obj for obj, owner in generated.items() if owner in chosen]
    for obj in chosen:
        if obj.drm_bake.muted_instancer or last_modifier.find(obj):
            cleared.add(obj)
            leftovers += unmute(obj)
        if obj.type == "MESH" and not is_foreign(obj.data):
            if names := layers.baked_names(obj.data):
                cleared.add(obj)
                layers.remove(obj.data, names)
            _restore_active_color(obj)
    unused = [mesh for obj in cleared if (mesh := _share_again(obj))]
    discard_unused(discard_objects(leftovers).union(unused))
    if owners is None:
        scene.drm_bake.records.clear()
    return len(cleared)


def unmute(obj: Object) -> list[Object]:
    """Give an object back its own geometry. Returns the holder of its colors, to discard."""
    if obj.drm_bake.muted_instancer:
        obj.drm_bake.muted_instancer, obj.instance_type = False, "COLLECTION"
    for modifier in last_modifier.find(obj):
        obj.modifiers.remove(modifier)
    if colors := obj.drm_bake.colors:
        obj.drm_bake.colors = None
    return [colors] if colors else []


def discard_objects(objects: Iterable[Object]) -> set[Mesh]:
    """Delete generated objects in one go, as each call scans the file. Returns their meshes."""
    if doomed := set(objects):
        # A duplicate of a baked object shares the holder of its colors.
        doomed -= {obj.drm_bake.colors for obj in bpy.data.objects}
    meshes = {obj.data for obj in doomed if obj.type == "MESH"}
    _remove(doomed)
    return meshes


def discard_unused(meshes: Iterable[Mesh]) -> None:
    _remove([block for block in (*meshes, *last_modifier.node_groups()) if not block.users])


def _remove(blocks: Collection[ID]) -> None:
    if blocks:  # even an empty call has the whole scene evaluated anew
        bpy.data.batch_remove(blocks)


def _restore_active_color(obj: Object) -> None:
    attributes, colors = obj.data.attributes, obj.data.color_attributes
    if attributes.default_color_name not in colors:
        attributes.default_color_name = colors[0].name if colors else ""
    if attributes.active_color_name not in colors:
        attributes.active_color_name = attributes.default_color_name


def _share_again(obj: Object) -> Mesh | None:
    """Relink a mesh that a bake made single-user, unless it was edited. Returns the spare copy."""
    if obj.type != "MESH" or is_foreign(copy := obj.data) or not copy.drm_bake.copied_from:
        return None
    shared = bpy.data.meshes.get((copy.drm_bake.copied_from, None))
    copy.drm_bake.copied_from = ""
    if (
        shared in (None, copy)
        or copy.users > 1
        or copy.shape_keys
        or list(copy.materials) != list(shared.materials)
        or copy.unit_test_compare(mesh=shared) != "Same"
    ):
        return None
    obj.data = shared
    return copy
