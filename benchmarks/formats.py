"""The readers and writers on a baked town of 1M vertices and 2,000 lights.

The measure is Blender's own glTF export of the same scene, without the add-on's hooks.
Name extensions to time only those, as in `python benchmarks/formats.py .glb .x3d`.
"""

import logging
import sys
from collections.abc import Callable
from functools import partial
from pathlib import Path
from tempfile import TemporaryDirectory

import bpy
from scenes import town
from timing import machine, seconds

from drm_lights.addon.exchange.files import open_scene, save_scene
from drm_lights.addon.exchange.gltf_hooks import hooks_found
from drm_lights.cli.blender import blender
from drm_lights.core.formats.kinds import KINDS


def once(work: Callable[..., object], *arguments: object, **options: object) -> float:
    return seconds(partial(work, *arguments, **options), runs=1)


def airport(path: Path) -> Path:
    """A runway with approach lights, and lit taxiways of 2,400 nodes."""
    ends = "09 25 55 0 0 3 2 1 0 27 25 55.03 0 0 3 2 1 0"
    rows = ["I", "1100", "1 0 0 0 TEST Test", f"100 45 1 0 0.25 1 3 0 {ends}"]
    for line in range(100):
        nodes = (f"{25.001 + line / 5000} {55 + node / 2400} 1 101" for node in range(23))
        rows += ["120 Taxiway", *(f"111 {node}" for node in nodes), "115 25.001 55.01"]
    path.write_text("\n".join([*rows, "99", ""]))
    return path


def measure(folder: Path, suffixes: list[str]) -> list[str]:
    town()
    bpy.ops.drm_lights.bake()
    logging.disable(logging.INFO)
    export = partial(bpy.ops.export_scene.gltf, filepath=str(folder / "own.glb"))
    addons = bpy.context.preferences.addons
    addons.remove(addons["drm_lights"])
    plain = seconds(export, runs=3)
    with hooks_found():
        annotated = seconds(partial(export, export_lights=True), runs=3)
    rows = [
        f"| Blender's glTF export | {plain:.1f} s | 1.00 | | | |",
        f"| the same, annotated | {annotated:.1f} s | {annotated / plain:.2f} | | | |",
    ]
    paths = [folder / f"town{suffix}" for suffix in suffixes]
    writes = [once(save_scene, path) for path in paths]
    for path, write in zip(paths, writes, strict=True):
        read, megabytes = once(open_scene, path), path.stat().st_size / 1e6
        times = " | ".join(f"{time:.1f} s | {time / plain:.2f}" for time in (write, read))
        rows.append(f"| `{path.suffix}` | {times} | {megabytes:.0f} MB |")
    read = once(open_scene, airport(folder / "apt.dat"))
    return [*rows, f"| `.dat`, an airport | | | {read:.1f} s | | |"]


def main() -> None:
    suffixes = sys.argv[1:] or [kind.suffixes[0] for kind in KINDS if kind.writable]
    with TemporaryDirectory() as folder, blender():
        rows = measure(Path(folder), suffixes)
    print(f"{machine()}\n")
    print("| Format | Export | Ratio | Import | Ratio | Size |", "|---" * 6 + "|", *rows, sep="\n")


if __name__ == "__main__":
    main()
