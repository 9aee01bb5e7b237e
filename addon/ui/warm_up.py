"""Loading numba and compiling the kernels on a thread, so that the interface never waits for it."""

from functools import cache
from threading import Thread


def start() -> None:
    _thread()


def is_done() -> bool:
    """Whether the kernels can be called without delay. Starts loading them if nothing has."""
    return not _thread().is_alive()


@cache
def _thread() -> Thread:
    thread = Thread(target=_load, name="DRM Lights kernels", daemon=True)
    thread.start()
    return thread


def _load() -> None:
    from ...core.baking import warm_up as baking
    from ...core.shading import warm_up as shading

    shading.warm_up()
    baking.warm_up()
