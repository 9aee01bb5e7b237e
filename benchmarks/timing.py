"""Timing and printing that the benchmarks share."""

import os
import platform
import statistics
import time
from collections.abc import Callable


def seconds(
    work: Callable[[], object], runs: int = 5, before: Callable[[], object] = lambda: None
) -> float:
    """The median time of `work`. `before` runs ahead of each run, and is not timed."""
    times = []
    for _ in range(runs):
        before()
        started = time.perf_counter()
        work()
        times.append(time.perf_counter() - started)
    return statistics.median(times)


def machine() -> str:
    import bpy

    return f"Blender {bpy.app.version_string}, {platform.machine()}, {os.cpu_count()} cores"
