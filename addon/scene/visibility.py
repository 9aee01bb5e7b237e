"""What a render shows. Scripts get only the viewport's dependency graph, which may differ."""

from collections import defaultdict
from collections.abc import Iterator
from contextlib import ExitStack, contextmanager
from itertools import compress
from typing import Any, NamedTuple

import bpy
import numpy as np
from bpy.types import Collection, Context, LayerCollection, Object, ViewLayer

from . import arrays


class Mismatch(NamedTuple):
    """A viewport switch of an object, collection or modifier, and what a render has for it."""

    item: Any
    switch: str
    rendered: bool


def rendered_objects(view_layer: ViewLayer) -> set[Object]:
    return {
        obj
        for layer in _rendered_collections(view_layer.layer_collection)
        for obj in layer.collection.objects
        if not obj.hide_render
    }


def is_rendered(collection: Collection, view_layer: ViewLayer) -> bool:
    layers = _rendered_collections(view_layer.layer_collection)
    return any(layer.collection == collection for layer in layers)


def set_until_exit(stack: ExitStack, owner: Any, name: str, value: Any) -> None:
    if (before := getattr(owner, name)) != value:
        stack.callback(setattr, owner, name, before)
        setattr(owner, name, value)


@contextmanager
def as_rendered(context: Context) -> Iterator[None]:
    """Let the viewport show for a while exactly the objects and modifiers that a render would."""
    view_layer = context.view_layer
    with ExitStack() as stack:
        hidden = [
            *_mismatches(bpy.data.objects, "hide_viewport", "hide_render"),
            *_mismatches(bpy.data.collections, "hide_viewport", "hide_render"),
        ]
        if hidden:  # hiding deselects
            stack.callback(_select, list(view_layer.objects.selected), view_layer)
        for item, switch, rendered in (*hidden, *geometry_mismatches()):
            animation = getattr(item.id_data, "animation_data", None)
            if driver := animation and animation.drivers.find(item.path_from_id(switch)):
                set_until_exit(stack, driver, "mute", True)
            set_until_exit(stack, item, switch, rendered)
        for layer in _rendered_collections(view_layer.layer_collection):
            set_until_exit(stack, layer, "hide_viewport", False)
        view_layer.update()
        for obj in _with_closed_eye(view_layer):
            stack.callback(obj.hide_set, True, view_layer=view_layer)
            obj.hide_set(False, view_layer=view_layer)
        yield


def include_until_exit(stack: ExitStack, collection: Collection, layer: LayerCollection) -> None:
    """Tick the box of a collection wherever it lies below `layer`."""
    for child in layer.children:
        if child.collection == collection:
            set_until_exit(stack, child, "exclude", False)
        else:
            include_until_exit(stack, collection, child)


def geometry_mismatches() -> list[Mismatch]:
    """The switches that give an object other geometry in the viewport than in a render."""
    objects = bpy.data.objects
    return _mismatches(objects, "show_instancer_for_viewport", "show_instancer_for_render") + [
        Mismatch(modifier, "show_viewport", modifier.show_render)
        for obj in objects
        if obj.data
        for modifier in obj.modifiers
        if modifier.show_viewport != modifier.show_render
    ]


def _rendered_collections(layer: LayerCollection) -> Iterator[LayerCollection]:
    if not layer.collection.hide_render:
        if not layer.exclude:
            yield layer
        for child in layer.children:
            yield from _rendered_collections(child)


def _mismatches(items: Any, for_viewport: str, for_render: str) -> list[Mismatch]:
    shown, rendered = (
        arrays.read(items, name, dtype=np.bool_) for name in (for_viewport, for_render)
    )
    if np.array_equal(shown, rendered):
        return []
    return [
        Mismatch(item, for_viewport, getattr(item, for_render))
        for item in compress(items, shown != rendered)
    ]


def _with_closed_eye(view_layer: ViewLayer) -> list[Object]:
    shown = view_layer.depsgraph.objects  # counting them is far faster than asking each
    if len(shown) == len(view_layer.objects) and not view_layer.id_data.background_set:
        return []
    return [obj for obj in view_layer.objects if obj.hide_get(view_layer=view_layer)]


def _select(objects: list[Object], view_layer: ViewLayer) -> None:
    view_layer.update()
    for obj in objects:
        obj.select_set(True, view_layer=view_layer)


def collections_of_each() -> dict[Object, set[Collection]]:
    """The local collections that show each object. `users_collection` searches all each time."""
    found = defaultdict(set)
    for scene in (scene for scene in bpy.data.scenes if not scene.library):
        for collection in (scene.collection, *scene.collection.children_recursive):
            is_foreign = collection.library or collection.override_library
            for obj in collection.objects:
                found[obj].add(scene.collection if is_foreign else collection)
    return found
