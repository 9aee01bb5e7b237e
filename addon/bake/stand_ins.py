"""Real objects in place of instances, curves and text, which cannot hold colors of their own.

The user's object stays, muted, as the parent of what replaces it.
"""

from collections import defaultdict
from collections.abc import Iterator, Mapping, Sequence
from contextlib import ExitStack, contextmanager
from functools import cache
from typing import Any

import bpy
import numpy as np
from bpy.types import Collection, Mesh, Object, Scene
from mathutils import Matrix

from ...core.lights import Light
from ..scene import arrays
from ..scene.carriers import new_carrier
from ..scene.native import is_native
from ..scene.survey import Placement, Survey
from ..scene.visibility import set_until_exit
from ..scene.writing import link_aggregates
from . import last_modifier

_RAY_SWITCHES = [
    f"visible_{ray}"
    for ray in ("camera", "diffuse", "glossy", "transmission", "volume_scatter", "shadow")
]


def generated_objects(scene: Scene) -> dict[Object, Object]:
    """Each stand-in, with the object that it replaces a part of, or with the topmost stand-in if
    that was deleted. One that was duplicated, cut loose or added to is the user's own instead.
    """
    if not (labeled := _labeled()):
        return {}
    children = defaultdict(list)  # with each original after its duplicates
    for obj in sorted(labeled, key=lambda obj: (any(obj.location), obj.name), reverse=True):
        children[obj.parent].append(obj)
    owners = {obj: obj for obj in children.pop(None, ()) if _parent_was_deleted(obj)}
    instancers = cache(_instancers)  # the user may have deleted the modifier that mutes one
    tops = [obj for obj in children.keys() - labeled if is_muted(obj) or obj in instancers()]
    waiting = [*owners, *tops]
    while waiting:
        parent = waiting.pop()
        originals = {obj.drm_bake.stands_in_for: obj for obj in children[parent]}.values()
        owners |= dict.fromkeys(originals, owners.get(parent, parent))
        waiting += originals
    members = set(scene.objects)
    return {
        obj: owner
        for obj, owner in owners.items()
        if (obj in members or owner in members) and not _has_grown(obj)
    }


def release_the_rest(scene: Scene, generated: Mapping[Object, Object]) -> None:
    """Make the stand-ins that the user has taken over ordinary objects for good."""
    if taken := _labeled().difference(generated):
        for obj in taken.intersection(scene.objects):
            obj.drm_bake.stands_in_for = ""


def is_muted(obj: Object) -> bool:
    return bool(obj.drm_bake.muted_instancer or last_modifier.find(obj))


@contextmanager
def unmuted(scene: Scene) -> Iterator[None]:
    """Let the user's objects give their own geometry and instances for a while."""
    with ExitStack() as stack:
        for obj in scene.objects:
            if obj.instance_collection and obj.drm_bake.muted_instancer:
                set_until_exit(stack, obj, "instance_type", "COLLECTION")
            elif obj.data and obj.modifiers:
                for modifier in last_modifier.find(obj):
                    set_until_exit(stack, modifier, "show_viewport", False)
                    set_until_exit(stack, modifier, "show_render", False)
        yield


def generate(
    survey: Survey,
    placements: Sequence[Placement],
    meshes: Mapping[Placement, Mesh],
    lights: Mapping[Placement, Light],
    owner: Object,
    collections: Sequence[Collection],
) -> list[Object]:
    """Objects for the instances of one owner, in the same hierarchy, so that scopes stay.

    Returns those with a mesh.
    """
    anchor = _anchor(owner, collections)
    objects = {p.name: _stand_in(p, meshes.get(p), owner, collections) for p in placements}
    matrices = {placement.name: placement.matrix for placement in placements}
    carriers = []
    for placement in placements:
        obj, parent = objects[placement.name], survey.parents[placement.name]
        outer = matrices.get(parent, survey.matrices[placement.owner])
        _hang(obj, objects.get(parent, anchor), outer.inverted_safe() @ placement.matrix)
        if placement in lights:
            light = lights[placement].replace(name=f"{obj.name}/Light")
            carriers.append(carrier := new_carrier(light, collections[0], survey.unit))
            _enlist(carrier, f"{label(placement)}/light", collections[1:])
            _hang(carrier, obj, placement.matrix.inverted_safe() @ carrier.matrix_basis)
            carrier.matrix_basis = Matrix()
    link_aggregates(carriers, objects | {owner.name_full: owner})
    return [objects[placement.name] for placement in meshes]


def _stand_in(
    placement: Placement, mesh: Mesh | None, owner: Object, collections: Sequence[Collection]
) -> Object:
    source = placement.source
    native_light = source.data if placement.is_object and is_native(source) else None
    name = f"{owner.name}/{'Baked' if source == owner else source.name}"
    obj = _generated(name, mesh or native_light, label(placement), collections)
    if mesh:
        obj.drm_bake.vertex_count = len(mesh.vertices)
        for switch in _RAY_SWITCHES:
            if not (getattr(source, switch) and getattr(owner, switch)):
                setattr(obj, switch, False)
    if placement.is_object:
        for key, value in source.items():  # exporters pass custom properties on to games
            if not key.startswith("drm_"):
                obj[key] = value
    return obj


def _anchor(owner: Object, collections: Sequence[Collection]) -> Object:
    """What stand-ins hang from. A curve would move its own children onto its path."""
    if owner.type != "CURVE":
        return owner
    anchor = _generated(f"{owner.name}/Origin", None, "origin", collections)
    _hang(anchor, owner, Matrix())
    anchor.constraints.new("COPY_TRANSFORMS").target = owner
    return anchor


def _generated(
    name: str, data: Any, stands_in_for: str, collections: Sequence[Collection]
) -> Object:
    obj = bpy.data.objects.new(name, data)
    obj.empty_display_size = 0.01
    _enlist(obj, stands_in_for, collections)
    return obj


def _enlist(obj: Object, stands_in_for: str, collections: Sequence[Collection]) -> None:
    obj.drm_bake.stands_in_for = stands_in_for
    for collection in collections:
        collection.objects.link(obj)


def _hang(obj: Object, parent: Object, offset: Matrix) -> None:
    """Unlike location, rotation and scale, the parent inverse can hold the shear of instances."""
    offset[3][0] = -0.0  # so that even a null offset is told from none: see `_parent_was_deleted`
    obj.parent, obj.matrix_parent_inverse = parent, offset


def _parent_was_deleted(obj: Object) -> bool:
    """Clear Parent resets the parent inverse, and deleting the parent does not."""
    return np.array(obj.matrix_parent_inverse, float).tobytes() != np.eye(4).tobytes()


def _has_grown(obj: Object) -> bool:
    """Other meshes may have been joined into it, of which it holds the only copy."""
    return obj.type == "MESH" and 0 < obj.drm_bake.vertex_count < len(obj.data.vertices)


def _labeled() -> set[Object]:
    """What bakes made, and duplicates of it, less what was both cut loose and moved."""
    objects = bpy.data.objects
    moved = arrays.read(objects, "location", 3).any(axis=1).tolist()
    return {
        obj
        for obj, is_moved in zip(objects, moved, strict=True)
        if (not is_moved or obj.parent) and obj.drm_bake.stands_in_for
    }


def _instancers() -> set[Object]:
    instances = bpy.context.evaluated_depsgraph_get().object_instances
    return {instance.parent.original for instance in instances if instance.is_instance}


def label(placement: Placement) -> str:
    """Tells the instances of one owner apart from bake to bake."""
    return ".".join(map(str, placement.path))
