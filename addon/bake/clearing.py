"""Taking out what bakes put into a scene."""

from collections.abc import Collection, Iterable, Mapping

import bpy
from bpy.types import ID, Mesh, Object, Scene

from . import last_modifier, layers
from .stand_ins import generated_objects, is_muted, release_the_rest
from .targets import is_foreign


def clear(scene: Scene, owners: Collection[Object] | None = None) -> int:
    """Remove the bakes of these objects, or of all. Returns how many objects had one."""
    generated = generated_objects(scene)
    chosen = set(scene.objects) if owners is None else set(owners)
    chosen = {generated.get(obj, obj) for obj in chosen if not is_foreign(obj)}
    release_the_rest(scene, generated)
    stand_ins = {obj: owner for obj, owner in generated.items() if owner in chosen}
    cleared, holders = set(stand_ins.values()), []
    for obj in chosen:
        if is_muted(obj):
            cleared.add(obj)
            holders += unmute(obj)
        if obj.type == "MESH" and not is_foreign(obj.data):
            if names := layers.baked_names(obj.data):
                cleared.add(obj)
                layers.remove(obj.data, names)
            _restore_active_color(obj)
    unused = [mesh for obj in cleared if (mesh := _share_again(obj))]
    discard_unused(discard_objects(stand_ins, holders).union(unused))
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


def discard_objects(stand_ins: Mapping[Object, Object], holders: Iterable[Object]) -> set[Mesh]:
    """Delete generated objects in one go, as each call scans the file. Returns their meshes."""
    if doomed := set(holders):
        # A duplicate of a baked object shares the holder of its colors.
        doomed -= {obj.drm_bake.colors for obj in bpy.data.objects}
    if stand_ins:
        _hand_over(stand_ins)
        doomed.update(stand_ins)
    meshes = {obj.data for obj in doomed if isinstance(obj.data, Mesh)}
    remove_blocks(doomed)
    return meshes


def discard_unused(meshes: Iterable[Mesh]) -> None:
    remove_blocks([block for block in (*meshes, *last_modifier.node_groups()) if not block.users])


def remove_blocks(blocks: Collection[ID]) -> None:
    if blocks:  # even an empty call has the whole scene evaluated anew
        bpy.data.batch_remove(blocks)


def _hand_over(stand_ins: Mapping[Object, Object]) -> None:
    """Give the owners what the user did with their stand-ins: children, scopes and selection."""
    for obj in bpy.data.objects:
        if obj in stand_ins:
            continue
        if obj.parent in stand_ins:
            owner, world = stand_ins[obj.parent], obj.matrix_world.copy()
            if owner in stand_ins or owner.type == "CURVE":  # which would move it onto its path
                obj.parent, obj.matrix_basis = None, world
            else:
                before = obj.parent.matrix_world @ obj.matrix_parent_inverse
                obj.parent = owner
                obj.matrix_parent_inverse = owner.matrix_world.inverted_safe() @ before
        for aggregate in obj.drm_light.attached_to:
            if aggregate.object in stand_ins:
                aggregate.object = stand_ins[aggregate.object]
    objects = bpy.context.view_layer.objects
    present = set(objects)
    for owner in present.intersection(map(stand_ins.get, objects.selected)):
        owner.select_set(True)
    if (owner := stand_ins.get(objects.active)) and owner in present:
        objects.active = owner


def _restore_active_color(obj: Object) -> None:
    attributes, colors = obj.data.attributes, obj.data.color_attributes
    if attributes.default_color_name not in colors:
        attributes.default_color_name = colors[0].name if colors else ""
    if attributes.active_color_name not in colors:
        attributes.active_color_name = attributes.default_color_name


def _share_again(obj: Object) -> Mesh | None:
    """Relink a mesh that a bake made single-user, unless it was edited. Returns the spare copy."""
    copy = obj.data
    if not isinstance(copy, Mesh) or is_foreign(copy) or not copy.drm_bake.copied_from:
        return None
    shared: Mesh | None = bpy.data.meshes.get((copy.drm_bake.copied_from, None))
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
