"""Real objects in place of instances, curves and the like, which cannot hold colors of their own.

The user's object stays, muted, as the parent of what replaces it. This module tells them apart.
"""

from collections import defaultdict
from collections.abc import Iterator
from contextlib import ExitStack, contextmanager
from functools import cache
from itertools import compress
from typing import NamedTuple

import bpy
import numpy as np
from bpy.types import Object, Scene
from mathutils import Matrix

from ..scene import arrays
from .muting import copies_children, is_muted, unmute_until_exit

ANCHOR = "origin"
"""The label of the empty that stand-ins hang from where their owner `needs_anchor`."""


class Census(NamedTuple):
    generated: dict[Object, Object]
    """Each stand-in, with the object that it replaces a part of, or with the topmost stand-in if
    that was deleted."""
    taken_over: set[Object]
    """Those that were duplicated, cut loose or added to, and so are the user's own."""

    def release_taken_over(self) -> None:
        """Make them ordinary objects for good."""
        for obj in self.taken_over:
            obj.drm_bake.stands_in_for = ""


def generated_objects(scene: Scene) -> dict[Object, Object]:
    return take_census(scene).generated


def take_census(scene: Scene) -> Census:
    if not (labeled := _labeled()):
        return Census({}, set())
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
    generated = {
        obj: owner
        for obj, owner in owners.items()
        if (obj in members or owner in members) and not _has_grown(obj)
    }
    return Census(generated, labeled.difference(generated) & members)


@contextmanager
def unmuted(scene: Scene) -> Iterator[None]:
    """Let the user's objects give their own geometry and instances for a while."""
    with ExitStack() as stack:
        instancers = set(filter(copies_children, unmute_until_exit(stack, scene)))
        for obj in scene.objects if instancers else ():
            if obj.parent in instancers and obj.drm_bake.stands_in_for == ANCHOR:
                stack.callback(hang, obj, obj.parent, Matrix())
                obj.parent = None  # or every stand-in would be copied to every vertex
        yield


def needs_anchor(owner: Object) -> bool:
    """A curve would move its own children onto its path, and some instancers would copy them."""
    return owner.type == "CURVE" or copies_children(owner)


def hang(obj: Object, parent: Object, offset: Matrix) -> None:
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
    objects = bpy.data.objects.values()
    x, y, z = arrays.read(bpy.data.objects, "location", 3).reshape(-1, 3).T != 0
    unmoved = compress(objects, (~(x | y | z)).tolist())
    candidates = {*unmoved, *(obj for obj in objects if obj.parent)}
    return {obj for obj in candidates if obj.drm_bake.stands_in_for}


def _instancers() -> set[Object]:
    instances = bpy.context.evaluated_depsgraph_get().object_instances
    return {instance.parent.original for instance in instances if instance.is_instance}
