"""Loading numba and compiling the kernels on a thread, so that the interface never waits for it."""

from functools import cache
from pathlib import Path
from tempfile import TemporaryDirectory
from threading import Thread


def start(rays: bool = False) -> None:
    is_done(rays)


def is_done(rays: bool = False) -> bool:
    """Whether the kernels can be called without delay. Starts loading them if nothing has.

    Those that cast `rays` take longer and bring in Embree, so they load only on request.
    """
    return not (_thread(False).is_alive() or _thread(rays).is_alive())


@cache
def _thread(rays: bool) -> Thread:
    thread = Thread(target=_load_rays if rays else _load, name="DRM Lights kernels", daemon=True)
    thread.start()
    return thread


def _load() -> None:
    from ...core.baking import warm_up as baking
    from ...core.shading import warm_up as shading

    shading.warm_up()
    baking.warm_up()


def _load_rays() -> None:
    from ...core.baking.warm_up import warm_up_rays
    from ...core.lights import Omni
    from ...core.viewing.rendering import render_lights
    from ...core.viewing.shots import Shot

    warm_up_rays()
    with TemporaryDirectory() as folder:
        render_lights(Omni(location=(0, 0, 1)), Path(folder, "lamp.png"), Shot(size=(16, 16)))
