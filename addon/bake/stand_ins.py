"""Real objects in place of instances, curves and text, which cannot hold colors of their own.

The user's object stays, muted, as the parent of what replaces it.
"""

from collections.abc import Iterator, Mapping, Sequence
from contextlib import ExitStack, contextmanager

import bpy
from bpy.types import Mesh, Object, Scene
from mathutils import Matrix

from ...core.lights import Light
from ..scene.carriers import new_carrier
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
) -> list[Object]:
    """Objects for the instances of one owner, in the same hierarchy, so that scopes stay."""
    made: dict[str, tuple[Object, Matrix]] = {}
    carriers, owner_matrix = [], survey.matrices[placements[0].owner]
    collection = next(c for c in owner.users_collection if not c.library)
    for placement in placements:
        source = placement.source
        is_native_light = placement.is_object and source.type == "LIGHT" and placement not in lights
        data = meshes.get(placement) or (source.data if is_native_light else None)
        obj = bpy.data.objects.new(
            f"{owner.name}/{source.name}" if source != owner else f"{owner.name}/Baked", data
        )
        obj.empty_display_size = 0.01
        obj.drm_bake.stands_in_for = label(placement)
        if placement in meshes:
            data.name = obj.name
            obj.visible_shadow = source.visible_shadow and owner.visible_shadow
            if data.shape_keys:  # they are applied already
                obj.shape_key_clear()
        collection.objects.link(obj)
        made[placement.name] = (obj, placement.matrix)
        if placement in lights:
            carrier = new_carrier(
                lights[placement].replace(name=obj.name + "/Light"), collection, survey.unit
            )
            carrier.drm_bake.stands_in_for = label(placement) + "/light"
            carrier.parent, carrier.matrix_parent_inverse = obj, placement.matrix.inverted_safe()
            carriers.append(carrier)
    for placement in placements:
        obj = made[placement.name][0]
        obj.parent, world = made.get(survey.parents[placement.name], (owner, owner_matrix))
        # Unlike location, rotation and scale, this matrix can hold the shear of nested instances.
        obj.matrix_parent_inverse = world.inverted_safe() @ placement.matrix
    objects = {name: obj for name, (obj, _) in made.items()}
    link_aggregates(carriers, objects | {owner.name_full: owner})
    return [*objects.values(), *carriers]


def label(placement: Placement) -> str:
    """Tells the instances of one owner apart from bake to bake."""
    return ".".join(map(str, placement.path))
