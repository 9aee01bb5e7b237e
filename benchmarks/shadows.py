"""A town of 5,000 box buildings with shadows, beside Cycles' vertex bake at one sample."""

import bpy
import numpy as np
import peers
import scenes
from timing import machine, seconds

from drm_lights.addon.scene import arrays

BUILDINGS = 5000
BOX = np.array([(x, y, z) for x in (-0.5, 0.5) for y in (-0.5, 0.5) for z in (0, 1)])
FACES = np.array(
    [(0, 1, 3, 2), (2, 3, 7, 6), (6, 7, 5, 4), (4, 5, 1, 0), (2, 6, 4, 0), (7, 3, 1, 5)]
)


def building_corners(size: float) -> np.ndarray:
    """Boxes that reach into the ground and stay under the lamps."""
    rng = np.random.default_rng(2)
    places = rng.uniform((-size / 2, -size / 2, -2), (size / 2, size / 2, -2), (BUILDINGS, 3))
    return places[:, None] + BOX * rng.uniform((6, 6, 6), (14, 14, 9.5), (BUILDINGS, 1, 3))


def add_buildings(corners: np.ndarray) -> bpy.types.Object:
    faces = FACES + len(BOX) * np.arange(len(corners))[:, None, None]
    obj = scenes.add_quads("Buildings", corners.reshape(-1, 3), faces.reshape(-1, 4))
    obj.data.shade_flat()
    return obj


def bake_time(runs: int = 3, **options: bool) -> float:
    return seconds(lambda: bpy.ops.drm_lights.bake(**options), runs)


def ground_light(stage: scenes.Stage) -> np.ndarray:
    return arrays.read(stage.terrain.data.attributes["drm_light"].data, "color", 4)[:, :3]


def main() -> None:
    stage = scenes.town()
    for obj in bpy.data.collections["Lights"].objects:  # Cycles knows only the inverse square
        obj.drm_light.constant_attenuation_factor = 0
    corners = building_corners(stage.size)
    buildings = add_buildings(corners)
    bpy.ops.drm_lights.bake(shadows=True)
    plain, unshadowed = bake_time(), ground_light(stage)
    shadowed, ours = bake_time(shadows=True), ground_light(stage)
    darkened = (ours < 0.999 * unshadowed).any(axis=1).sum() / unshadowed.any(axis=1).sum()

    collection = bpy.context.scene.collection
    collection.objects.unlink(buildings)
    separate = [add_buildings(one[None]) for one in corners]
    bpy.ops.drm_lights.bake()
    apart = bake_time(1, shadows=True)
    assert np.allclose(ground_light(stage), ours, atol=1e-6)
    bpy.data.batch_remove(separate)
    collection.objects.link(buildings)

    peers.prepare_cycles(stage)
    layers = buildings.data.color_attributes
    layers.active_color = layers.new("cycles", "FLOAT_COLOR", "CORNER")
    buildings.select_set(True)
    theirs = []
    cycles = seconds(lambda: theirs.append(peers.run_cycles(stage)), 1)
    error = np.sqrt(np.mean((theirs[0] - ours) ** 2) / np.mean(ours**2))

    print(f"\n{machine()}; shadows darken {darkened:.0%} of the lit ground\n")
    print("| Bake | Time | Against Cycles | RMS difference on the ground |\n|---|---|---|---|")
    print(f"| No shadows | {plain:.2f} s | | |")
    print(f"| Shadows, buildings in one mesh | {shadowed:.2f} s | {cycles / shadowed:.1f}x | |")
    print(f"| Shadows, {BUILDINGS:,} objects | {apart:.2f} s | {cycles / apart:.1f}x | |")
    print(f"| Cycles, 1 sample, buildings in one mesh | {cycles:.1f} s | 1x | {error:.0%} |")
    print(f"\nCycles' total light on the ground is {theirs[0].sum() / ours.sum():.1%} of ours.")


if __name__ == "__main__":
    main()
