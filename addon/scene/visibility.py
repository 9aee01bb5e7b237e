"""What a render shows. Scripts get only the viewport's dependency graph, which may differ."""

from collections.abc import Iterator
from contextlib import ExitStack, contextmanager
from typing import Any

import bpy
import numpy as np
from bpy.types import Collection, Context, LayerCollection, Object, Scene, ViewLayer

from . import arrays


def rendered_objects(view_layer: ViewLayer) -> set[Object]:
    return {
        obj
        for layer in _rendered_collections(view_layer.layer_collection)
        for obj in layer.collection.objects
        if not obj.hide_render
    }


def set_until_exit(stack: ExitStack, owner: Any, name: str, value: Any) -> None:
    if (before := getattr(owner, name)) != value:
        stack.callback(setattr, owner, name, before)
        setattr(owner, name, value)


@contextmanager
def as_rendered(context: Context) -> Iterator[None]:
    """Let the viewport show for a while exactly the objects that a render would."""
    view_layer = context.view_layer
    with ExitStack() as stack:
        mismatched = [*_mismatched(bpy.data.objects), *_mismatched(bpy.data.collections)]
        if mismatched:
            # Hiding deselects.
            stack.callback(_select, list(view_layer.objects.selected), view_layer)
        for item in mismatched:
            set_until_exit(stack, item, "hide_viewport", item.hide_render)
        for layer in _rendered_collections(view_layer.layer_collection):
            set_until_exit(stack, layer, "hide_viewport", False)
        view_layer.update()
        for obj in [obj for obj in view_layer.objects if obj.hide_get(view_layer=view_layer)]:
            stack.callback(obj.hide_set, True, view_layer=view_layer)
            obj.hide_set(False, view_layer=view_layer)
        yield


def _rendered_collections(layer: LayerCollection) -> Iterator[LayerCollection]:
    if not layer.collection.hide_render:
        if not layer.exclude:
            yield layer
        for child in layer.children:
            yield from _rendered_collections(child)


def _mismatched(items: Any) -> list[Any]:
    hidden = [arrays.read(items, name, dtype=np.bool_) for name in ("hide_viewport", "hide_render")]
    differs = hidden[0] != hidden[1]
    return (
        [item for item, flag in zip(items, differs, strict=True) if flag] if differs.any() else []
    )


def _select(objects: list[Object], view_layer: ViewLayer) -> None:
    view_layer.update()
    for obj in objects:
        obj.select_set(True, view_layer=view_layer)


def collection_of_each(scene: Scene) -> dict[Object, Collection]:
    """A local collection for each object. `users_collection` would search them all each time."""
    collections = [scene.collection, *scene.collection.children_recursive]
    return {
        obj: scene.collection if collection.library or collection.override_library else collection
        for collection in sorted(collections, key=lambda collection: not collection.hide_render)
        for obj in collection.objects
    }
