"""The first bake, the next one and Clear Bake, for each way of placing many copies."""

import tempfile
from collections.abc import Callable
from pathlib import Path

import bpy
import scaling
from timing import machine, seconds

COUNT = 400


def separate(count: int) -> list[bpy.types.Object]:
    mesh = scaling.lit_prop().data
    return scaling.scatter(count, lambda: bpy.data.objects.new("Prop", mesh.copy()))


def linked(count: int) -> None:
    mesh = scaling.lit_prop().data
    scaling.scatter(count, lambda: bpy.data.objects.new("Prop", mesh))


def modified(count: int) -> None:
    for obj in separate(count):
        obj.modifiers.new("Triangulate", "TRIANGULATE")


def collections(count: int) -> None:
    prop, collection = scaling.lit_prop(), bpy.data.collections.new("Prop")
    collection.objects.link(prop)
    for obj in scaling.scatter(count, lambda: bpy.data.objects.new("Copy", None)):
        obj.instance_type, obj.instance_collection = "COLLECTION", collection


def on_vertices(count: int) -> None:
    prop, points = scaling.lit_prop(), bpy.data.meshes.new("Points")
    points.from_pydata([(i % 100 * 10, i // 100 * 10, 0) for i in range(count)], [], [])
    (prop.parent,) = scaling.scatter(1, lambda: bpy.data.objects.new("Points", points))
    prop.parent.instance_type = "VERTS"
    bpy.context.scene.collection.objects.link(prop)


CASES: dict[str, Callable[[int], object]] = {
    "Meshes": separate,
    "Linked duplicates": linked,
    "Meshes with a modifier": modified,
    "Collection instances": collections,
    "Instances of one object": on_vertices,
}


def timed(build: Callable[[int], object], count: int) -> list[float]:
    """Without a window, Blender piles up notices of changes, and walks them for each deletion.

    Reopening the file drops them, as a window does at every redraw.
    """
    build(count)
    update = bpy.context.view_layer.update
    bakes = [seconds(bpy.ops.drm_lights.bake, 1, update) for _ in range(2)]
    with tempfile.TemporaryDirectory() as folder:
        bpy.ops.wm.save_as_mainfile(filepath=(path := str(Path(folder, "baked.blend"))))
        bpy.ops.wm.open_mainfile(filepath=path)
    return [*bakes, seconds(bpy.ops.drm_lights.clear_bake, 1, bpy.context.view_layer.update)]


if __name__ == "__main__":
    timed(separate, 2)
    results = {name: (timed(case, COUNT), timed(case, 10 * COUNT)) for name, case in CASES.items()}
    print(f"\n{machine()}; seconds for {10 * COUNT:,} copies, and the growth from {COUNT}\n")
    print("| Copies | First bake | Next bake | Clear Bake |\n|---|--:|--:|--:|")
    for name, times in results.items():
        cells = (f"{large:.2f} ({large / small:.0f}x)" for small, large in zip(*times, strict=True))
        print(f"| {name} | {' | '.join(cells)} |")
