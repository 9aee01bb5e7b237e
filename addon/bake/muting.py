"""Switching off the geometry and the instances that stand-ins replace, and back on."""

import json
from collections.abc import Collection
from contextlib import ExitStack
from itertools import compress
from typing import Any, NamedTuple

import bpy
import numpy as np
from bpy.types import Modifier, Object, Scene

from ..scene import arrays
from ..scene.visibility import set_until_exit
from . import last_modifier

COPIES_CHILDREN = ("VERTS", "FACES")
"""The instance types that make an object's children its templates."""

_NO_SURFACE = 10_000.0  # a grid so coarse misses every metaball, and leaves them editable


class _Switch(NamedTuple):
    item: Any
    name: str
    off: Any


def can_mute(obj: Object) -> bool:
    return obj.instance_type == "COLLECTION" or obj.type in ("META", *last_modifier.OBJECT_TYPES)


def is_muted(obj: Object) -> bool:
    """Not once its modifiers are applied, when the stand-ins are all that is left of them."""
    state = obj.drm_bake
    return bool(
        state.muted_instancer or last_modifier.find(obj) or (state.switched and _switched(obj))
    )


def needs_unmuting(obj: Object) -> bool:
    state = obj.drm_bake
    return bool(state.colors or state.switched) or is_muted(obj)


def copies_children(obj: Object) -> bool:
    """Whether it instances by vertices or faces, or would if it were not muted."""
    return _before(obj).get("instance_type", obj.instance_type) in COPIES_CHILDREN


def mute(owner: Object, colors: Object | None) -> None:
    """Leave only the owner's own mesh, with the `colors` that are kept aside for it."""
    if owner.instance_type == "COLLECTION":
        owner.drm_bake.muted_instancer, owner.instance_type = True, "NONE"
        return
    if owner.type != "META":
        is_hidden = owner.instance_type in COPIES_CHILDREN and not owner.show_instancer_for_render
        stays = owner.type == "MESH" and not is_hidden
        last_modifier.add(owner, colors, last_modifier.MESH if stays else last_modifier.NOTHING)
    before = {}
    for key, (item, name, off) in _switches(owner).items():
        if getattr(item, name) != off:
            before[key] = getattr(item, name)
            setattr(item, name, off)
    owner.drm_bake.switched = json.dumps(before) if before else ""


def unmute(obj: Object) -> None:
    """Give an object back its own geometry. The holder of its colors is left to the caller."""
    state = obj.drm_bake
    if state.muted_instancer:
        state.muted_instancer, obj.instance_type = False, "COLLECTION"
    if state.switched:
        for item, name, before in _switched(obj):
            setattr(item, name, before)
        state.switched = ""
    if state.colors:
        state.colors = None
    for modifier in last_modifier.find(obj):
        obj.modifiers.remove(modifier)


def unmute_until_exit(stack: ExitStack, scene: Scene) -> set[Object]:
    """Returns the objects that were `switched`."""
    switched = set()
    for obj in scene.objects:
        if obj.instance_collection and obj.drm_bake.muted_instancer:
            set_until_exit(stack, obj, "instance_type", "COLLECTION")
        elif obj.data:
            for modifier in last_modifier.find(obj):
                set_until_exit(stack, modifier, "show_viewport", False)
                set_until_exit(stack, modifier, "show_render", False)
            if obj.drm_bake.switched:
                switched.add(obj)
                for switch in _switched(obj):
                    set_until_exit(stack, *switch)
    for obj in _hidden_templates():
        if obj.parent in switched or not _has_muted_parent(obj):
            set_until_exit(stack, obj, "hide_render", False)
    return switched


def particle_instancers(obj: Object) -> list[Modifier]:
    return [
        modifier
        for modifier in obj.modifiers
        if modifier.type == "PARTICLE_SYSTEM"
        and modifier.particle_system.settings.render_type in ("OBJECT", "COLLECTION")
    ]


def hide_templates(owners: Collection[Object]) -> None:
    """A render leaves out templates only while they are instanced, so hide those of these muted
    owners. Those whose owner is no longer muted show again.
    """
    for obj in _hidden_templates():
        if not _has_muted_parent(obj):
            obj.drm_bake.hidden_template = obj.hide_render = False
    for obj in bpy.data.objects if owners else ():
        if obj.parent in owners and not (obj.hide_render or obj.drm_bake.stands_in_for):
            obj.drm_bake.hidden_template = obj.hide_render = True


def _hidden_templates() -> list[Object]:
    hidden = arrays.read(bpy.data.objects, "hide_render", dtype=np.bool_)
    objects = compress(bpy.data.objects, hidden.tolist()) if hidden.any() else ()
    return [obj for obj in objects if obj.drm_bake.hidden_template]


def _has_muted_parent(obj: Object) -> bool:
    return bool(obj.parent and obj.parent.drm_bake.switched)


def _switches(obj: Object) -> dict[str, _Switch]:
    """By keys that survive renaming."""
    switches = {"instance_type": _Switch(obj, "instance_type", "NONE")}
    for name in ("resolution", "render_resolution") if obj.type == "META" else ():
        switches[name] = _Switch(obj.data, name, _NO_SURFACE)
    for modifier in particle_instancers(obj):
        for name in ("show_viewport", "show_render"):
            switches[f"{modifier.persistent_uid} {name}"] = _Switch(modifier, name, False)
    return switches


def _before(obj: Object) -> dict[str, Any]:
    return json.loads(obj.drm_bake.switched or "{}")


def _switched(obj: Object) -> list[tuple[Any, str, Any]]:
    """Each switch with its earlier value, unless the user has set it since."""
    before = _before(obj)
    return [
        (item, name, before[key])
        for key, (item, name, off) in _switches(obj).items()
        if key in before and getattr(item, name) == off
    ]
