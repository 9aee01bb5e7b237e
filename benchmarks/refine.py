"""Error and vertex count of Refine against uniform subdivision, on a quad of 40 m under a spot."""

import time

import bpy
import numpy as np
import scenes
from timing import machine

from drm_lights import Light, LightDocument, Lobe, Spot, VrmlSpot, light_at
from drm_lights.addon.bake.casters import scene_casters
from drm_lights.addon.scene import arrays
from drm_lights.addon.scene.survey import Survey
from drm_lights.addon.scene.writing import add_as_collection
from drm_lights.core.formats.srgb import to_srgb_bytes

SIZE, LARGEST_SIDE = 40, 1000
LIGHTS = {
    "Hard rim": Spot(location=(3, 1, 10), lobe=Lobe(horizontal_width=60, vertical_width=60)),
    "Soft rim": VrmlSpot(location=(3, 1, 10), beam_width=10, cut_off_angle=30),
}
PLACES = np.random.default_rng(1).uniform(-SIZE / 2, SIZE / 2, (100_000, 3)) * (1, 1, 0)


def floor(light: Light, side: int) -> bpy.types.Object:
    add_as_collection(LightDocument.of(light), scenes.new_file(), "Lights")
    obj = scenes.add_terrain(SIZE, side)
    flat = arrays.positions(obj.data) * np.float32([1, 1, 0])
    obj.data.vertices.foreach_set("co", flat.ravel())
    obj.data.update()
    return obj


def baked_errors(obj: bpy.types.Object, light: Light) -> tuple[float, float]:
    """The RMS and the largest difference between the mesh and the true light, in sRGB levels."""
    bpy.ops.drm_lights.bake()
    baked = arrays.read(obj.data.attributes["drm_light"].data, "color", 4)[:, 0]
    surface, up = scene_casters(Survey(bpy.context)), np.array([0, 0, 1])
    hits = surface.first_hits(PLACES + up, PLACES - up).triangles
    shown = (baked[surface.triangles[hits]] * surface.weights(hits, PLACES)).sum(axis=1)
    both = to_srgb_bytes(np.column_stack([shown, light_at(light, PLACES, up)[:, 0]]))
    errors = both[:, 0].astype(int) - both[:, 1]
    return float(np.sqrt(np.mean(errors**2))), float(np.abs(errors).max())


def row(name: str, light: Light, tolerance: float, spacing: float) -> str:
    obj, started = floor(light, 2), time.perf_counter()
    bpy.ops.drm_lights.refine(refine_tolerance=tolerance, refine_spacing=spacing)
    took, count = time.perf_counter() - started, len(obj.data.vertices)
    rms, largest = baked_errors(obj, light)
    side = round(count**0.5)
    grid_rms, grid_largest = baked_errors(floor(light, side), light)
    while side < LARGEST_SIDE and baked_errors(floor(light, side), light)[0] > rms:
        side = min(round(side * 1.25), LARGEST_SIDE)
    bound = "about" if side < LARGEST_SIDE else "at least"
    return (
        f"| {name} | {tolerance} | {spacing} m | {count:,} | {took:.2f} s "
        f"| {rms:.2f} / {largest:.0f} | {grid_rms:.2f} / {grid_largest:.0f} "
        f"| {bound} {side**2:,} ({side**2 / count:.0f}x) |"
    )


if __name__ == "__main__":
    row("Compiling", LIGHTS["Soft rim"], 0.5, 5)
    rows = [
        row(name, light, *settings)
        for name, light in LIGHTS.items()
        for settings in ((0.05, 0.4), (0.02, 0.1))
    ]
    print(f"\n{machine()}; errors in sRGB levels of 255\n")
    print("| Light | Tolerance | Spacing | Vertices | Time | Error, RMS / largest ", end="")
    print("| Error of a grid with as many | Grid for the same RMS |\n" + "|---" * 8 + "|")
    print(*rows, sep="\n")
