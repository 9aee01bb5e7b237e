"""Starting Blender for the commands that need it."""

import ctypes
import os
import sys
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path

from ..core.errors import InputError, located
from ..core.formats.kinds import kind_of, read_scene
from ..core.lights import LightDocument
from .console import warn
from .stopping import raise_if_stopped

_HOW_TO_GET_IT = (
    "this needs Blender. Either install its Python module, on Python 3.11 or 3.13, with "
    '`pip install ".[blender]"` in the project\'s folder, or install the extension and run '
    "`blender --background --command drm_lights ...`"
)


@contextmanager
def blender() -> Iterator[None]:
    """Blender with the add-on registered. Whatever it prints goes to standard error."""
    with _output_to_stderr():
        try:
            import bpy
        except ModuleNotFoundError:
            raise InputError(_HOW_TO_GET_IT) from None
        except ImportError as error:
            raise InputError(f"Blender's Python module does not load: {error}") from None
        if not hasattr(bpy.types.Object, "drm_light"):
            from .. import register

            register()
        try:
            yield
        finally:
            raise_if_stopped()


def load_lights(path: Path) -> LightDocument:
    """The lights of a file of any format."""
    if not kind_of(path).needs_blender:
        scene = read_scene(path)
        warn(path, scene.notes)
        return scene.lights
    with blender():
        import bpy

        from ..addon.exchange.files import authored_lights, open_scene

        warn(path, open_scene(path))
        with located(path):
            lights = authored_lights(bpy.context)
            lights.document.resolved()
    warn(path, lights.notes)
    return lights.document


@contextmanager
def _output_to_stderr() -> Iterator[None]:
    """Blender prints from C, so the file descriptor itself has to point elsewhere."""
    sys.stdout.flush()
    saved = os.dup(1)
    os.dup2(2, 1)
    try:
        yield
    finally:
        sys.stdout.flush()
        ctypes.CDLL("ucrtbase" if os.name == "nt" else None).fflush(None)
        os.dup2(saved, 1)
        os.close(saved)
