"""Writing and reading OpenFlight, beside Blender's own glTF export of the same scene."""

import tempfile
from functools import partial
from pathlib import Path

import bpy
import numpy as np
from timing import machine, seconds
from x3d import baked_town

from drm_lights import ConeDirectional, LightDocument
from drm_lights.core.formats.openflight import read_scene, write_scene
from drm_lights.core.scene import Scene


def airport(lights: int, lamps_each: int) -> Scene:
    rng = np.random.default_rng(0)
    string = {"offsets": np.arange(lamps_each)[:, None] * (15, 0, 0)} if lamps_each > 1 else None
    lamp = ConeDirectional(direction=(0, 1, 0.05), string=string)
    places = rng.uniform(-2000, 2000, (lights, 3))
    return Scene(LightDocument.of(lamp.replace(location=place) for place in places))


def row(label: str, scene: Scene, path: Path, gltf: float = 0) -> str:
    write = seconds(partial(write_scene, scene, path), runs=1)
    read = seconds(partial(read_scene, path), runs=1)
    times = [f"{t:.2f} s" + (f" ({t / gltf:.1f}x)" if gltf else "") for t in (write, read)]
    cells = label, f"{path.stat().st_size / 1e6:.1f} MB", f"{gltf:.2f} s" if gltf else "", *times
    return f"| {' | '.join(cells)} |"


def main() -> None:
    rows = []
    with tempfile.TemporaryDirectory() as folder:
        path = Path(folder, "scene.flt")
        for side, lamps in ((100, 20), (1000, 2000)):
            scene = baked_town(side, lamps)
            export = partial(bpy.ops.export_scene.gltf, filepath=f"{folder}/town.glb")
            gltf = seconds(partial(export, export_vertex_color="ACTIVE"), runs=2)
            rows.append(row(f"{side**2:,} vertices, {lamps:,} lights", scene, path, gltf))
        rows.append(row("10,000 lamps in 100 strings", airport(100, 100), path))
        rows.append(row("10,000 separate light points", airport(10_000, 1), path))
    print(f"{machine()}\n")
    print("| Scene | Size | Blender's glTF export | Write | Read |")
    print("|---" * 5 + "|", *rows, sep="\n")


if __name__ == "__main__":
    main()
