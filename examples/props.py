"""Simple scenery for the airfield and the harbor, and the steps that finish both."""

import logging
import sys
from collections.abc import Iterable, Sequence
from pathlib import Path

import bpy
import numpy as np
from mathutils import Matrix, Vector, noise

import drm_lights as drm
from drm_lights.addon.scene.writing import add_as_collection
from drm_lights.addon.view.properties import view_options
from drm_lights.addon.view.rendering import render_scene

Point = Sequence[float]
Box = tuple[Point, Point]
"""The middle of its base, and its size."""

random = np.random.default_rng(7)


def start() -> None:
    log = logging.getLogger("drm_lights")  # says why the first bake on a machine takes a while
    log.setLevel(logging.INFO)
    log.addHandler(logging.StreamHandler())
    drm.register()
    bpy.ops.wm.read_homefile(use_empty=True, use_factory_startup=True)


def paint(name: str, color: Point, glows: bool = False) -> bpy.types.Material:
    material = bpy.data.materials.new(name)
    if material.node_tree is None:
        material.use_nodes = True
    inputs = material.node_tree.nodes["Principled BSDF"].inputs
    material.diffuse_color = inputs["Base Color"].default_value = (*color, 1)
    inputs["Emission Color"].default_value = (*color, 1)
    inputs["Emission Strength"].default_value = float(glows)
    return material


def shape(material: bpy.types.Material, vertices: Iterable, faces: Iterable) -> bpy.types.Object:
    mesh = bpy.data.meshes.new(material.name)
    mesh.from_pydata(list(vertices), [], list(faces))
    mesh.materials.append(material)
    obj = bpy.data.objects.new(material.name, mesh)
    bpy.context.collection.objects.link(obj)
    return obj


def sheet(material: bpy.types.Material, points: np.ndarray) -> None:
    """A smooth surface through rows of points."""
    index = np.arange(points[..., 0].size).reshape(points.shape[:2])
    quads = np.stack([index[:-1, :-1], index[:-1, 1:], index[1:, 1:], index[1:, :-1]], axis=-1)
    obj = shape(material, points.reshape(-1, 3).tolist(), quads.reshape(-1, 4).tolist())
    obj.data.shade_smooth()


def ground(material: bpy.types.Material, xs: Point, ys: Point, z: float) -> None:
    sheet(material, np.stack(np.broadcast_arrays(*np.meshgrid(xs, ys), z), axis=-1))


def ribbon(material: bpy.types.Material, line: Sequence[Point], width: float, z: float) -> None:
    """A road along a line, with vertices close enough to hold pools of light."""
    corners = np.array(line, float)
    reached = np.cumsum(np.linalg.norm(np.diff(corners, axis=0, prepend=corners[:1]), axis=1))
    steps = np.linspace(0, reached[-1], int(reached[-1] / 4) + 2)
    middle = np.column_stack([np.interp(steps, reached, axis) for axis in corners.T])
    right = np.cross(np.gradient(middle, axis=0), (0, 0, 1))
    right /= np.linalg.norm(right, axis=1, keepdims=True)
    across = np.linspace(-width / 2, width / 2, int(width / 4) + 2)
    sheet(material, middle[:, None] + across[:, None] * right[:, None] + (0, 0, z))


def relief(x: float, y: float, foot: float, height: float) -> float:
    """The height of a ridge that rises northward from y = `foot`."""
    rise = np.sin(np.clip((y - foot) / (10 * height), 0, 2))
    return (
        height * rise * (1 + 0.8 * noise.fractal((x / height / 12, y / height / 12, 0.4), 1, 2, 5))
    )


def hills(foot: float, height: float) -> None:
    xs, ys = np.linspace(-30, 30, 241) * height, foot + np.linspace(0, 18, 49) * height
    points = [[(x, y, relief(x, y, foot, height)) for x in xs] for y in ys]
    sheet(paint("Hills", (0.05, 0.07, 0.07)), np.array(points))


def boxes(material: bpy.types.Material, items: Iterable[Box]) -> bpy.types.Object:
    unit = np.array([(x, y, z) for x in (-0.5, 0.5) for y in (-0.5, 0.5) for z in (0, 1)])
    sides = [(0, 1, 3, 2), (4, 6, 7, 5), (0, 4, 5, 1), (2, 3, 7, 6), (0, 2, 6, 4), (1, 5, 7, 3)]
    corners = np.array([unit * size + base for base, size in items])
    faces = np.add.outer(8 * np.arange(len(corners)), sides)
    return shape(material, corners.reshape(-1, 3).tolist(), faces.reshape(-1, 4).tolist())


def tube(material: bpy.types.Material, rings: Sequence[tuple[Point, float]]) -> None:
    """A round body through centers that lie in a row, each with its radius."""
    axis = (Vector(rings[-1][0]) - Vector(rings[0][0])).normalized()
    spokes = [
        Matrix.Rotation(i * np.pi / 8, 3, axis) @ axis.orthogonal().normalized() for i in range(17)
    ]
    sheet(material, np.array([[Vector(at) + r * spoke for spoke in spokes] for at, r in rings]))


def posts(lights: Iterable[drm.Light]) -> None:
    """A post under each lamp that lights the ground from above."""
    lamps = [at for light in lights if isinstance(light, drm.Spot) for at in light.lamps()[0]]
    poles = [((x, y + 0.6, 0), (z / 50, z / 50, z - 0.5)) for x, y, z in lamps if z > 6]
    boxes(paint("Posts", (0.05, 0.05, 0.06)), poles)


def windows(buildings: Iterable[Box], lit: float) -> bpy.types.Object:
    """Panes on all four walls. `lit` is the share of them that glow."""
    panes = []
    for (x, y, z), (width, depth, height) in buildings:
        for floor in np.arange(z + 2, z + height - 2, 3.6):
            for along in np.arange(2.5 - width / 2, width / 2 - 2, 4):
                panes.append(((x + along, y, floor), (2.6, depth + 0.2, 1.7)))
            for along in np.arange(2.5 - depth / 2, depth / 2 - 2, 4):
                panes.append(((x, y + along, floor), (width + 0.2, 2.6, 1.7)))
    glow = paint("Windows", (0.7, 0.48, 0.22), glows=True)
    return boxes(glow, [pane for pane in panes if random.random() < lit])


def town(
    name: str, center: Point, radius: float, streets: int, hills: Point, candela: float = 250
) -> list[drm.Light]:
    """The far lights of streets that thin out from a center, and climb the hills."""
    sodium, white = [], []
    for _ in range(streets):
        turn = random.choice([0.35, 0.35 + np.pi / 2]) + random.normal(0, 0.2)
        steps = np.outer(38 * np.arange(random.integers(3, 12)), (np.cos(turn), np.sin(turn)))
        places = center + random.normal(0, radius / 2, 2) + steps
        lamps = sodium if random.random() < 0.75 else white
        lamps += [(x, y, 8 + relief(x, y, *hills)) for x, y in places]
    return [
        drm.Omni(
            name=f"{name} {kind}",
            primary=drm.InlineColor(color=color),
            candela_value=candela,
            random_area_light=True,
            string=drm.LightString(offsets=lamps),
        )
        for kind, color, lamps in (
            ("sodium", (1, 0.5, 0.12), sodium),
            ("white", (0.9, 0.95, 1), white),
        )
    ]


def moon(direction: Point) -> drm.Light:
    return drm.Infinite(
        name="Moon",
        direction=direction,
        diffuse_color=(0.05, 0.075, 0.14),
        specular_color=(0.05, 0.075, 0.14),
        ambient_color=(0.008, 0.012, 0.024),
    )


def camera(eye: Point, target: Point, lens: float) -> None:
    scene, data = bpy.context.scene, bpy.data.cameras.new("Camera")
    data.lens, data.clip_start, data.clip_end = lens, 1, 60_000
    scene.camera = bpy.data.objects.new("Camera", data)
    scene.camera.location = eye
    scene.camera.rotation_euler = (Vector(target) - Vector(eye)).to_track_quat("-Z", "Y").to_euler()
    scene.collection.objects.link(scene.camera)
    scene.render.resolution_x, scene.render.resolution_y = 1440, 720


def add_lights(lights: list[drm.Light]) -> None:
    add_as_collection(drm.LightDocument.of(lights), bpy.context.scene, "Lights")


def save(name: str, **view: float) -> None:
    """Write a picture and a .blend into output/, or into the folder that the user named."""
    scene, folder = bpy.context.scene, Path(sys.argv[1] if sys.argv[1:] else "output").resolve()
    for option, value in view.items():
        setattr(scene.drm_view.options, option, value)
    render_scene(bpy.context, folder / f"{name}.png", options=view_options(scene))
    bpy.ops.wm.save_as_mainfile(filepath=str(folder / f"{name}.blend"), compress=True)
    print(f"Wrote {folder / name}.png and {name}.blend")
