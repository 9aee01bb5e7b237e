"""The Blender side: it imports `core`, and never the reverse."""

from collections.abc import Callable
from contextlib import ExitStack
from importlib import import_module
from typing import Any

import bpy

# In the order of registration. Each module may list what it adds to Blender:
#   CLASSES     classes to register
#   PROPERTIES  (owner type, name, property)
#   MENUS       (name of a menu or panel, draw function to append)
#   HANDLERS    (name in bpy.app.handlers, function)
# and may define register(undo), which pushes onto an ExitStack whatever reverses it.
_MODULES = (
    "scene.properties",
    "bake.properties",
    "ui.light_operators",
    "ui.document_operators",
    "ui.bake_operators",
    "ui.panels",
)

_undo = ExitStack()


def register(command: Callable[[list[str]], int]) -> None:
    """`command` serves `blender --command drm_lights`. A failure leaves nothing registered."""
    unregister()
    with ExitStack() as undo:
        for name in _MODULES:
            _register_module(vars(import_module(f".{name}", __name__)), undo)
        # Blender as a Python module runs no commands, and crashes on exit if one is registered.
        if bpy.app.binary_path:
            handle = bpy.utils.register_cli_command("drm_lights", command)
            undo.callback(bpy.utils.unregister_cli_command, handle)
        _undo.push(undo.pop_all())


def unregister() -> None:
    _undo.close()


def _register_module(module: dict[str, Any], undo: ExitStack) -> None:
    for cls in module.get("CLASSES", ()):
        bpy.utils.register_class(cls)
        undo.callback(bpy.utils.unregister_class, cls)
    for owner, name, definition in module.get("PROPERTIES", ()):
        setattr(owner, name, definition)
        undo.callback(delattr, owner, name)
    for name, draw in module.get("MENUS", ()):
        getattr(bpy.types, name).append(draw)
        undo.callback(getattr(bpy.types, name).remove, draw)
    for name, handler in module.get("HANDLERS", ()):
        getattr(bpy.app.handlers, name).append(bpy.app.handlers.persistent(handler))
        undo.callback(getattr(bpy.app.handlers, name).remove, handler)
    if "register" in module:
        module["register"](undo)
