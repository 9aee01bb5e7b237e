"""Building small Blender scenes, and reading what they show."""

import bpy
import numpy as np

from drm_lights import LightDocument
from drm_lights.addon.exchange.files import authored_lights
from drm_lights.addon.scene import arrays
from drm_lights.addon.scene.writing import add_document


def add_object(name, data=None, collection=None, **properties):
    obj = bpy.data.objects.new(name, data)
    (collection or bpy.context.scene.collection).objects.link(obj)
    for key, value in properties.items():
        setattr(obj, key, value)
    return obj


def add_mesh(name, vertices, faces=(), smooth=True, **properties):
    mesh = bpy.data.meshes.new(name)
    mesh.from_pydata(np.asarray(vertices).tolist(), [], faces, shade_flat=not smooth)
    return add_object(name, mesh, **properties)


def add_grid(name="Ground", size=2.0, cuts=1, **properties):
    """A smooth square in the XY plane, centered on its origin, with `cuts` faces a side."""
    line, n = np.linspace(-size / 2, size / 2, cuts + 1).tolist(), cuts + 1
    corners = [row * n + column for row in range(cuts) for column in range(cuts)]
    faces = [(i, i + 1, i + n + 1, i + n) for i in corners]
    return add_mesh(name, [(x, y, 0) for y in line for x in line], faces, **properties)


def add_box(name="Box", size=(2, 2, 2), **properties):
    """A flat-shaded box, centered on its origin."""
    corners = [(x, y, z) for x in (-0.5, 0.5) for y in (-0.5, 0.5) for z in (-0.5, 0.5)]
    faces = [(0, 1, 3, 2), (2, 3, 7, 6), (6, 7, 5, 4), (4, 5, 1, 0), (2, 6, 4, 0), (7, 3, 1, 5)]
    return add_mesh(name, np.multiply(corners, size), faces, smooth=False, **properties)


def add_collection(name, in_scene=True):
    collection = bpy.data.collections.new(name)
    if in_scene:
        bpy.context.scene.collection.children.link(collection)
    return collection


def add_light(light, collection=None):
    """An object for a core light that is given in world meters."""
    scene = bpy.context.scene
    return add_document(LightDocument.of(light), scene, collection or scene.collection)[0]


def add_native_light(kind, name="Lamp", location=(0, 0, 0), **settings):
    data = bpy.data.lights.new(name, kind)
    for key, value in settings.items():
        setattr(data, key, value)
    return add_object(name, data, location=location)


def scene_lights():
    return authored_lights(bpy.context).document


def colors(obj, name="drm_light"):
    """The RGB values of an attribute, on the mesh as it is displayed."""
    mesh = obj.evaluated_get(bpy.context.evaluated_depsgraph_get()).data
    return arrays.read(mesh.attributes[name].data, "color", 4)[:, :3]


def displayed(name="drm_light"):
    """World positions, normals and colors of every mesh with faces on screen, instances too."""
    parts = []
    for instance in bpy.context.evaluated_depsgraph_get().object_instances:
        mesh = instance.object.data
        if instance.object.type == "MESH" and mesh.polygons:
            layer, matrix = mesh.attributes[name], np.array(instance.matrix_world, np.float64)
            points = arrays.positions(mesh) @ matrix[:3, :3].T + matrix[:3, 3]
            normals = mesh.vertex_normals
            if layer.domain == "CORNER":
                points, normals = points[arrays.corner_vertices(mesh)], mesh.corner_normals
            normals = arrays.read(normals, "vector", 3) @ np.linalg.inv(matrix[:3, :3])
            parts.append((points, normals, arrays.read(layer.data, "color", 4)[:, :3]))
    return [np.concatenate(part) for part in zip(*parts, strict=True)]
