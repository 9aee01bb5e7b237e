"""How many threads may compute."""

import os

from .errors import InputError


def thread_count(default: int | None = None) -> int:
    """`DRM_LIGHTS_THREADS`, or else `default`, or else the cores that this process may use."""
    if not (text := os.environ.get("DRM_LIGHTS_THREADS", "").strip()):
        return default or _cores()
    if not text.isdecimal() or not int(text):
        raise InputError(f"DRM_LIGHTS_THREADS must be a whole number from 1, not {text!r}")
    return int(text)


def _cores() -> int:
    return len(os.sched_getaffinity(0)) if hasattr(os, "sched_getaffinity") else os.cpu_count() or 1
