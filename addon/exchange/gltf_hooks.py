"""Letting Blender's glTF add-on find the hooks, which it looks for on enabled add-ons only."""

from collections.abc import Iterator
from contextlib import ExitStack, contextmanager

import bpy

_ROOT = __name__.removesuffix(".addon.exchange.gltf_hooks")


@contextmanager
def hooks_found() -> Iterator[None]:
    """List this package among the add-ons, if a script registered it without enabling it."""
    if _ROOT in bpy.context.preferences.addons:
        yield
        return
    bpy.context.preferences.addons.new().module = _ROOT
    try:
        yield
    finally:
        if _ROOT in (addons := bpy.context.preferences.addons):
            addons.remove(addons[_ROOT])


def register(undo: ExitStack) -> None:
    # With a window, Blender would save the entry with the user's preferences.
    if bpy.app.background:
        undo.enter_context(hooks_found())
