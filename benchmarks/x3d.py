"""Writing and reading X3D and VRML97, beside Blender's own glTF export of the same scene."""

import tempfile
from functools import partial
from pathlib import Path

import bpy
import numpy as np
from scenes import town
from timing import machine, seconds

from drm_lights import LightDocument
from drm_lights.core.formats.x3d import read_scene, write_scene
from drm_lights.core.scene import Mesh, Node, Scene


def baked_town(side: int, lamps: int) -> Scene:
    """Also leaves the same scene open in Blender."""
    stage = town(side, lamps)
    bpy.ops.drm_lights.bake()
    data = stage.terrain.data

    def values(
        items: bpy.types.bpy_prop_collection, name: str, width: int, dtype: type
    ) -> np.ndarray:
        array = np.empty((len(items), width), dtype)
        items.foreach_get(name, array.ravel())
        return array

    corners = values(data.loops, "vertex_index", 1, np.int32).ravel()
    mesh = Mesh(
        values(data.vertices, "co", 3, np.float32).astype(np.float64),
        np.full(len(data.polygons), 4, np.int32),
        corners,
        normals=values(data.corner_normals, "vector", 3, np.float32),
        colors=values(data.color_attributes["drm_light"].data, "color", 4, np.float32)[corners],
        is_baked=True,
    )
    return Scene(LightDocument.of(stage.lights), [Node("Terrain", mesh=mesh)])


def main() -> None:
    rows = []
    with tempfile.TemporaryDirectory() as folder:
        for side, lamps in ((100, 20), (1000, 2000)):
            scene = baked_town(side, lamps)
            export = partial(bpy.ops.export_scene.gltf, filepath=f"{folder}/town.glb")
            gltf = seconds(partial(export, export_vertex_color="ACTIVE"), runs=2)
            for suffix in (".x3d", ".x3dv", ".wrl"):
                path = Path(folder, "town" + suffix)
                write = seconds(partial(write_scene, scene, path), runs=1)
                read = seconds(partial(read_scene, path), runs=1)
                times = " | ".join(f"{t:.2f} s ({t / gltf:.1f}x)" for t in (write, read))
                size = f"{path.stat().st_size / 1e6:.0f} MB"
                rows.append(
                    f"| {side**2:,} | {lamps:,} | {suffix} | {size} | {gltf:.2f} s | {times} |"
                )
    print(f"{machine()}\n")
    print("| Vertices | Lights | Format | Size | Blender's glTF export | Write | Read |")
    print("|---" * 7 + "|", *rows, sep="\n")


if __name__ == "__main__":
    main()
