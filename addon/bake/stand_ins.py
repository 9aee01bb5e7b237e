"""Real objects in place of instances, curves and text, which cannot hold colors of their own.

The user's object stays, muted, as the parent of what replaces it.
"""

from collections.abc import Iterator, Mapping, Sequence
from contextlib import ExitStack, contextmanager
from typing import Any

import bpy
from bpy.types import Collection, Mesh, Object, Scene

from ...core.lights import Light
from ..scene.carriers import new_carrier
from ..scene.native import is_native
from ..scene.survey import Placement, Survey
from ..scene.visibility import set_until_exit
from ..scene.writing import link_aggregates
from . import last_modifier


def generated_objects(scene: Scene) -> dict[Object, Object]:
    """Each stand-in, with the object that it replaces a part of.

    One whose owner was deleted is the user's own from then on.
    """
    owners = {}
    for obj in scene.objects:
        owner = obj
        while owner.parent and owner.drm_bake.stands_in_for:
            owner = owner.parent
        if owner != obj and (owner.drm_bake.muted_instancer or last_modifier.find(owner)):
            owners[obj] = owner
    return owners


@contextmanager
def unmuted(scene: Scene) -> Iterator[None]:
    """Let the user's objects give their own geometry and instances for a while."""
    with ExitStack() as stack:
        for obj in scene.objects:
            if obj.instance_collection and obj.drm_bake.muted_instancer:
                set_until_exit(stack, obj, "instance_type", "COLLECTION")
            elif obj.modifiers:
                for modifier in last_modifier.find(obj):
                    set_until_exit(stack, modifier, "show_viewport", False)
        yield


def generate(
    survey: Survey,
    placements: Sequence[Placement],
    meshes: Mapping[Placement, Mesh],
    lights: Mapping[Placement, Light],
    owner: Object,
    collection: Collection,
) -> list[Object]:
    """Objects for the instances of one owner, in the same hierarchy, so that scopes stay.

    Returns those with a mesh.
    """
    anchor = _anchor(owner, collection)
    objects = {p.name: _stand_in(p, meshes.get(p), owner, collection) for p in placements}
    matrices = {placement.name: placement.matrix for placement in placements}
    carriers = []
    for placement in placements:
        obj, parent = objects[placement.name], survey.parents[placement.name]
        obj.parent = objects.get(parent, anchor)
        outer = matrices.get(parent, survey.matrices[placement.owner])
        # Unlike location, rotation and scale, this matrix can hold the shear of nested instances.
        obj.matrix_parent_inverse = outer.inverted_safe() @ placement.matrix
        if placement in lights:
            light = lights[placement].replace(name=f"{obj.name}/Light")
            carriers.append(carrier := new_carrier(light, collection, survey.unit))
            carrier.drm_bake.stands_in_for = f"{label(placement)}/light"
            carrier.parent, carrier.matrix_parent_inverse = obj, placement.matrix.inverted_safe()
    link_aggregates(carriers, objects | {owner.name_full: owner})
    return [objects[placement.name] for placement in meshes]


def _stand_in(
    placement: Placement, mesh: Mesh | None, owner: Object, collection: Collection
) -> Object:
    source = placement.source
    native_light = source.data if placement.is_object and is_native(source) else None
    name = f"{owner.name}/{'Baked' if source == owner else source.name}"
    obj = _generated(name, mesh or native_light, label(placement), collection)
    if mesh:
        obj.visible_shadow = source.visible_shadow and owner.visible_shadow
        if mesh.shape_keys:  # they are applied already
            obj.shape_key_clear()
    return obj


def _anchor(owner: Object, collection: Collection) -> Object:
    """What stand-ins hang from. A curve would move its own children onto its path."""
    if owner.type != "CURVE":
        return owner
    anchor = _generated(f"{owner.name}/Origin", None, "origin", collection)
    anchor.parent = owner
    anchor.constraints.new("COPY_TRANSFORMS").target = owner
    return anchor


def _generated(name: str, data: Any, stands_in_for: str, collection: Collection) -> Object:
    obj = bpy.data.objects.new(name, data)
    obj.empty_display_size = 0.01
    obj.drm_bake.stands_in_for = stands_in_for
    collection.objects.link(obj)
    return obj


def label(placement: Placement) -> str:
    """Tells the instances of one owner apart from bake to bake."""
    return ".".join(map(str, placement.path))
