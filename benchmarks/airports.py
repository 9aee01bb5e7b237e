"""Importing airports: Dubai, and Dubai at the end of a file of 300 MB.

python benchmarks/airports.py [OMDB.dat]
"""

import sys
import tempfile
import tracemalloc
from functools import partial
from pathlib import Path

import bpy
from timing import machine, seconds

import drm_lights
from drm_lights.addon.exchange.files import import_scene
from drm_lights.core.formats.apt import read_scene

DUBAI = Path(__file__).resolve().parents[2] / "shared" / "samples" / "apt" / "OMDB.dat"


def write_world(path: Path, airport: bytes, megabytes: int) -> None:
    """Other airports of about 8 kB each, as in X-Plane's own file, and then this one."""
    rows = airport[airport.index(b"\n100 ") :][:8000].rpartition(b"\n")[0]
    with path.open("wb") as file:
        while (size := file.tell()) < megabytes * 1e6:
            file.write(b"1 0 0 0 X%X Elsewhere%s\n" % (size, rows))
        file.write(airport)


def main() -> None:
    dubai = Path(sys.argv[1]) if sys.argv[1:] else DUBAI
    drm_lights.register()
    clear = partial(bpy.ops.wm.read_homefile, use_empty=True, use_factory_startup=True)
    rows = []
    with tempfile.TemporaryDirectory() as folder:
        write_world(world := Path(folder, "apt.dat"), dubai.read_bytes(), 300)
        for path, runs in ((dubai, 5), (world, 1)):
            read = seconds(partial(read_scene, path, "OMDB"), runs)
            imported = seconds(partial(import_scene, bpy.context, path, "OMDB"), runs, clear)
            tracemalloc.start()
            lamps = sum(light.lamp_count for light in read_scene(path, "OMDB").lights)
            peak = tracemalloc.get_traced_memory()[1]
            tracemalloc.stop()
            rows.append(
                f"| {path.stat().st_size / 1e6:.1f} MB | {lamps:,} | {read:.2f} s "
                f"| {imported:.2f} s | {peak / 1e6:.0f} MB |"
            )
    print(f"{machine()}\n")
    print("| File | Lamps of Dubai | Read | Import into Blender | Peak memory of the read |")
    print("|---" * 5 + "|", *rows, sep="\n")


if __name__ == "__main__":
    main()
