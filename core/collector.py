"""Keeping Python's garbage collector from walking the same objects again and again."""

import gc
from collections.abc import Iterator
from contextlib import contextmanager


@contextmanager
def collector_paused() -> Iterator[None]:
    """For work that makes many lasting objects, and no garbage in cycles."""
    was_enabled = gc.isenabled()
    gc.disable()
    try:
        yield
    finally:
        if was_enabled:
            gc.enable()


@contextmanager
def old_objects_spared() -> Iterator[None]:
    """For work whose own garbage must still be collected."""
    gc.freeze()
    try:
        yield
    finally:
        gc.unfreeze()
