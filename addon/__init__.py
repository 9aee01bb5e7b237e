"""The Blender side: it imports `core`, and never the reverse."""

import atexit
import ctypes
import sys
from collections.abc import Callable
from contextlib import ExitStack
from importlib import import_module

import bpy

# In the order of registration. Each module may list what it adds to Blender:
#   MODULES     in a package, its modules that add something
#   CLASSES     classes to register
#   PROPERTIES  (owner type, name, property)
#   MENUS       (name of a menu or panel, draw function to append)
#   HANDLERS    (name in bpy.app.handlers, function)
#   DRAWING     (stage, function that draws in each 3D viewport)
#   TIMERS      functions that it may give to bpy.app.timers, and that must stop with the add-on
# and may define register(undo), which pushes onto an ExitStack whatever reverses it.
_MODULES = (
    "ui.warm_up",
    "scene.properties",
    "scene.watch",
    "bake.properties",
    "preview",  # before the other drawing, which goes on top of it
    "ui",
    "gizmos",
    "view",
    "observer",
    "refine",
    "fixtures",
    "exchange",
    "ui.jobs",  # last, so that a running job is canceled before anything is unregistered
)

_undo = ExitStack()


def register(command: Callable[[list[str]], int]) -> None:
    """`command` serves `blender --command drm_lights`. A failure leaves nothing registered."""
    unregister()
    with ExitStack() as undo:
        for name in _MODULES:
            _register_module(f"{__name__}.{name}", undo)
        handle = bpy.utils.register_cli_command("drm_lights", command)
        undo.callback(bpy.utils.unregister_cli_command, handle)
        _undo.push(undo.pop_all())


def unregister() -> None:
    _undo.close()


def _register_module(path: str, undo: ExitStack) -> None:
    module = vars(import_module(path))
    for name in module.get("MODULES", ()):
        _register_module(f"{path}.{name}", undo)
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
    for stage, draw in module.get("DRAWING", ()):
        handle = bpy.types.SpaceView3D.draw_handler_add(draw, (), "WINDOW", stage)
        undo.callback(bpy.types.SpaceView3D.draw_handler_remove, handle, "WINDOW")
    for timer in module.get("TIMERS", ()):
        undo.callback(_stop, timer)
    if "register" in module:
        module["register"](undo)


def _stop(timer: Callable[[], float | None]) -> None:
    if bpy.app.timers.is_registered(timer):
        bpy.app.timers.unregister(timer)


def _release_blender() -> None:
    """Blender as a Python module shuts down when the last reference to `bpy` goes. If registered
    classes or a cache keep some module's globals alive, it never does, and the process hangs."""
    unregister()
    # Python's last act is to clear the globals of the modules that still exist.
    others = [module for module in sys.modules.values() if module is not bpy]
    ctypes.pythonapi.Py_IncRef(ctypes.py_object(others))


if not bpy.app.binary_path:
    atexit.register(_release_blender)
