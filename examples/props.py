"""Simple scenery for the airfield and the harbor, and the steps that finish both."""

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


def hills(material: bpy.types.Material, xs: Point, ys: Point, height: float) -> None:
    """A ridge that rises from the first of `ys`."""
    rises = np.sin(np.linspace(0, 2.2, len(ys)))
    points = [
        [
            (x, y, height * rise * (1 + noise.fractal((x / 3500, y / 3500, 0.4), 1, 2, 5)))
            for x in xs
        ]
        for y, rise in zip(ys, rises, strict=True)
    ]
    sheet(material, np.array(points))


def boxes(material: bpy.types.Material, items: Iterable[Box]) -> bpy.types.Object:
    unit = np.array([(x, y, z) for x in (-0.5, 0.5) for y in (-0.5, 0.5) for z in (0, 1)])
    sides = [(0, 1, 3, 2), (4, 6, 7, 5), (0, 4, 5, 1), (2, 3, 7, 6), (0, 2, 6, 4), (1, 5, 7, 3)]
    corners = np.array([unit * size + base for base, size in items])
    faces = np.add.outer(8 * np.arange(len(corners)), sides)
    return shape(material, corners.reshape(-1, 3).tolist(), faces.reshape(-1, 4).tolist())


def tube(material: bpy.types.Material, rings: Sequence[tuple[Point, float]]) -> bpy.types.Object:
    """A round body through centers that lie in a row, each with its radius."""
    axis = (Vector(rings[-1][0]) - Vector(rings[0][0])).normalized()
    spokes = [
        Matrix.Rotation(i * np.pi / 8, 3, axis) @ axis.orthogonal().normalized() for i in range(17)
    ]
    sheet(material, np.array([[Vector(at) + r * spoke for spoke in spokes] for at, r in rings]))


def windows(material: bpy.types.Material, buildings: Iterable[Box], lit: float) -> None:
    """Panes on all four walls. `lit` is the share of them that glow."""
    panes = []
    for (x, y, z), (width, depth, height) in buildings:
        for floor in np.arange(z + 2, z + height - 2, 3.6):
            for along in np.arange(2.5 - width / 2, width / 2 - 2, 4):
                panes.append(((x + along, y, floor), (2.6, depth + 0.2, 1.7)))
            for along in np.arange(2.5 - depth / 2, depth / 2 - 2, 4):
                panes.append(((x, y + along, floor), (width + 0.2, 2.6, 1.7)))
    boxes(material, [pane for pane in panes if random.random() < lit])


def town(name: str, center: Point, radius: float, streets: int) -> list[drm.Light]:
    """The far lights of streets that thin out from a center."""
    lamps = []
    for _ in range(streets):
        turn = random.choice([0.35, 0.35 + np.pi / 2]) + random.normal(0, 0.1)
        steps = (
            np.arange(random.integers(4, 18))[:, None]
            * 38
            * np.array([np.cos(turn), np.sin(turn), 0])
        )
        lamps.append(center + random.normal(0, radius / 2, 3) * (1, 1, 0) + steps + (0, 0, 8))
    kinds = {
        "sodium": ((1, 0.5, 0.12), lamps[streets // 4 :]),
        "white": ((0.9, 0.95, 1), lamps[: streets // 4]),
    }
    return [
        drm.Omni(
            name=f"{name} {kind}",
            primary=drm.InlineColor(color=color),
            candela_value=250,
            random_area_light=True,
            string=drm.LightString(offsets=np.concatenate(places)),
        )
        for kind, (color, places) in kinds.items()
    ]


def moon(direction: Point) -> drm.Light:
    return drm.Infinite(
        name="Moon",
        direction=direction,
        diffuse_color=(0.05, 0.075, 0.14),
        ambient_color=(0.008, 0.012, 0.024),
    )


def finish(
    name: str, lights: list[drm.Light], eye: Point, target: Point, lens: float, **view: float
) -> None:
    """Bake, and write a .blend and a picture into output/, or the folder that the user named."""
    scene = bpy.context.scene
    add_as_collection(drm.LightDocument.of(lights), scene, "Lights")
    scene.camera = bpy.data.objects.new("Camera", bpy.data.cameras.new("Camera"))
    scene.collection.objects.link(scene.camera)
    scene.camera.location = eye
    scene.camera.rotation_euler = (Vector(target) - Vector(eye)).to_track_quat("-Z", "Y").to_euler()
    scene.camera.data.lens, scene.camera.data.clip_start, scene.camera.data.clip_end = (
        lens,
        1,
        60_000,
    )
    scene.render.resolution_x, scene.render.resolution_y = 1440, 720
    for option, value in view.items():
        setattr(scene.drm_view.options, option, value)

    bpy.ops.drm_lights.bake()

    folder = Path(sys.argv[1] if sys.argv[1:] else "output").resolve()
    render_scene(bpy.context, folder / f"{name}.png", options=view_options(scene))
    bpy.ops.wm.save_as_mainfile(filepath=str(folder / f"{name}.blend"), compress=True)
    print(f"Wrote {folder / name}.png and {name}.blend")
