"""The bake operator on scenes that differ from the two headline ones, each at two sizes."""

from collections.abc import Callable

import bpy
import numpy as np
import scenes
from timing import machine, seconds

from drm_lights import Infinite, LightDocument, Positional
from drm_lights.addon.scene import arrays
from drm_lights.addon.scene.writing import add_as_collection
from drm_lights.core.lights import LIGHT_CLASSES

VERTICES_PER_LAMP = 500


def town(scale: int) -> scenes.Stage:
    """A tenth of the town at scale 1, with the same density of lamps and vertices."""
    side = round((100_000 * scale) ** 0.5)
    return scenes.town(side, side * side // VERTICES_PER_LAMP, 2 * side)


def shuffled(scale: int) -> None:
    mesh = town(scale).terrain.data
    order = np.random.default_rng(0).permutation(len(mesh.vertices))
    points, quads = arrays.positions(mesh), arrays.corner_vertices(mesh).reshape(-1, 4)
    bpy.data.meshes.remove(mesh)
    scenes.add_quads("Shuffled", points[order], np.argsort(order)[quads])


def corners(scale: int) -> None:
    town(scale).terrain.data.shade_flat()


def unlike_lamps(scale: int) -> None:
    """No two lights can be read as copies of one model."""
    town(scale)
    for number, obj in enumerate(bpy.data.collections["Lights"].objects):
        obj.drm_light.radius += number / 1000


def mixed_classes(scale: int) -> None:
    town(scale)
    for number, obj in enumerate(bpy.data.collections["Lights"].objects):
        light_class = list(LIGHT_CLASSES)[number % len(LIGHT_CLASSES)]
        obj.drm_light.light_class = "positional" if light_class == "infinite" else light_class
        obj.drm_light.light_extinguishing_range = 60


def scatter(count: int, make: Callable[[], bpy.types.Object]) -> list[bpy.types.Object]:
    objects = [make() for _ in range(count)]
    for number, obj in enumerate(objects):
        obj.location = (number % 100 * 10, number // 100 * 10, 0)
        bpy.context.scene.collection.objects.link(obj)
    return objects


def lit_prop() -> bpy.types.Object:
    """A scene with a sun, and a small mesh that is in no collection."""
    add_as_collection(LightDocument.of(Infinite()), scenes.new_file(), "Lights")
    prop = scenes.add_terrain(4, 5)
    bpy.context.scene.collection.objects.unlink(prop)
    return prop


def objects(scale: int) -> None:
    mesh = lit_prop().data
    scatter(1000 * scale, lambda: bpy.data.objects.new("Prop", mesh.copy()))


def instances(scale: int) -> None:
    prop = lit_prop()
    collection = bpy.data.collections.new("Prop")
    collection.objects.link(prop)
    for obj in scatter(500 * scale, lambda: bpy.data.objects.new("Copy", None)):
        obj.instance_type, obj.instance_collection = "COLLECTION", collection


def scopes(scale: int) -> None:
    """Chains of 20 nested rooms, each with a light of its own."""
    mesh = lit_prop().data
    rooms = scatter(200 * scale, lambda: bpy.data.objects.new("Room", mesh.copy()))
    for number, room in enumerate(rooms):
        room.parent = rooms[number - 1] if number % 20 else None
    lamp = Positional(apply_to_children=True, radius=1e6)
    lamps = [lamp.replace(attached_to=(room.name,)) for room in rooms]
    add_as_collection(LightDocument.of(lamps), bpy.context.scene, "Lamps")


def one_class(name: str) -> Callable[[int], None]:
    def build(scale: int) -> None:
        scenes.hall(round((100_000 * scale) ** 0.5))
        for obj in bpy.data.collections["Lights"].objects:
            settings = obj.drm_light
            settings.light_class, settings.cut_off_angle, settings.size = name, 90, (500,) * 3
            settings.lobe_horizontal_width = settings.lobe_vertical_width = np.radians(179)

    return build


CASES: dict[str, Callable[[int], object]] = {
    "Town: 0.1M vertices, 200 spots": town,
    "The same, vertices shuffled": shuffled,
    "The same, on corners": corners,
    "The same, each spot of its own radius": unlike_lamps,
    "The same, classes mixed": mixed_classes,
    "1,000 objects": objects,
    "500 collection instances": instances,
    "200 scopes, nested 20 deep": scopes,
    **{f"Hall: 0.1M vertices, 64 `{name}`": one_class(name) for name in LIGHT_CLASSES},
}


def timed(build: Callable[[int], object], scale: int) -> float:
    build(scale)
    bpy.ops.drm_lights.bake()
    return seconds(bpy.ops.drm_lights.bake, 3)


if __name__ == "__main__":
    results = {name: (timed(build, 1), timed(build, 10)) for name, build in CASES.items()}
    print(f"\n{machine()}\n\n| Scene | Seconds | Ten times the size | Growth |\n|---|--:|--:|--:|")
    for name, (small, large) in results.items():
        print(f"| {name} | {small:.3f} | {large:.3f} | {large / small:.1f}x |")
