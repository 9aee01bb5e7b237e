"""Leaving Edit Mode and the paint modes, in which mesh data cannot be read or written."""

from collections.abc import Iterator
from contextlib import contextmanager

import bpy
from bpy.types import Context


@contextmanager
def object_mode(context: Context) -> Iterator[None]:
    view_layer = context.view_layer
    active = view_layer.objects.active
    if active is None or active.mode in ("OBJECT", "POSE"):
        yield
        return
    mode, identity = active.mode, active.session_uid
    bpy.ops.object.mode_set(mode="OBJECT")
    try:
        yield
    finally:
        view_layer.update()
        if (active := view_layer.objects.active) and active.session_uid == identity:
            bpy.ops.object.mode_set(mode=mode)
