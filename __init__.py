"""The lights of the SEDRIS Data Representation Model, for Python and for Blender."""

from importlib import import_module
from typing import TYPE_CHECKING, Any

if TYPE_CHECKING:
    from .core.errors import InputError as InputError
    from .core.formats.document import read_lights as read_lights
    from .core.formats.document import write_lights as write_lights
    from .core.lights import *  # noqa: F403
    from .core.observing import *  # noqa: F403
    from .core.shading import *  # noqa: F403

__version__ = "0.1.0"

# Names load on first use, which keeps numba out of `--help` and out of Blender's start-up.
_MODULES = {
    ".core.errors": "InputError",
    ".core.formats.document": "read_lights write_lights",
    ".core.lights": """BlendDirectional ColorIndex ConeDirectional Flashing Infinite InlineColor
        Light LightDocument LightPoint LightString Lobe Moving Omni Positional PyramidDirectional
        Rotating Source Spot Strobing Twinkling Volume VrmlSpot""",
    ".core.observing": """Bearings Elevations Expectation Eye GlidePath Polyline observe
        read_expectations verify write_expectations""",
    ".core.shading": "Rig illuminate light_at signal_at",
}
_HOMES = {name: module for module, names in _MODULES.items() for name in names.split()}

# Blender's glTF add-on looks for these names on the root module of every enabled add-on.
_GLTF_HOOKS = {
    "glTF2ExportUserExtension": ".addon.exchange.gltf_export",
    "glTF2ImportUserExtension": ".addon.exchange.gltf_import",
}


def __getattr__(name: str) -> Any:
    if name in _GLTF_HOOKS:
        return import_module(_GLTF_HOOKS[name], __name__).Hooks
    if name not in _HOMES:
        raise AttributeError(f"module {__name__!r} has no attribute {name!r}")
    return getattr(import_module(_HOMES[name], __name__), name)


def __dir__() -> list[str]:
    return sorted([*_HOMES, "register", "unregister"])


def register() -> None:
    """Add the properties, operators and panels to Blender."""
    from . import addon, cli

    addon.register(cli.main)


def unregister() -> None:
    from . import addon

    addon.unregister()
