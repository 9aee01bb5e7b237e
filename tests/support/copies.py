"""Scenes with instances, and checks of what they display."""

import bpy
import numpy as np

from drm_lights import Positional
from drm_lights.addon.scene.nodes import add_node
from support.reference import reference
from support.scenes import add_box, add_collection, add_light, add_object, displayed, scene_lights

LAMP = Positional(location=(3, 1, 4), quadratic_attenuation_factor=0.1)


def instance(copied, name="Copy", **properties):
    return add_object(name, instance_type="COLLECTION", instance_collection=copied, **properties)


def scatter(onto, thing, keep_ground=True):
    """Instance an object or a collection at each vertex, with Geometry Nodes."""
    tree = bpy.data.node_groups.new("Scatter", "GeometryNodeTree")
    for side in ("INPUT", "OUTPUT"):
        tree.interface.new_socket("Geometry", in_out=side, socket_type="NodeSocketGeometry")
    ground = add_node(tree, "NodeGroupInput")[0]
    if isinstance(thing, bpy.types.Collection):
        copied = add_node(tree, "GeometryNodeCollectionInfo", thing)[0]
    else:
        copied = add_node(tree, "GeometryNodeObjectInfo", thing, thing.type != "MESH")["Geometry"]
    copies = add_node(tree, "GeometryNodeInstanceOnPoints", ground, None, copied)[0]
    joined = add_node(tree, "GeometryNodeJoinGeometry", copies)[0]
    if keep_ground:
        tree.links.new(ground, joined.node.inputs[0])
    add_node(tree, "NodeGroupOutput", joined)
    onto.modifiers.new("Scatter", "NODES").node_group = tree


def lamp_post():
    post = add_collection("Post", in_scene=False)
    pole = add_box("Pole", (0.2, 0.2, 3), collection=post, rotation_euler=(0, 0, 0.5))
    add_light(LAMP.replace(location=(1, 0, 2)), post).parent = pole
    return post


def inventory():
    blocks = (bpy.data.objects, bpy.data.meshes, bpy.data.node_groups)
    state = {(o.name, o.data and o.data.name, o.instance_type, len(o.modifiers)) for o in blocks[0]}
    return state, [len(block) for block in blocks]


def displayed_shape():
    points = [
        copy.matrix_world @ vertex.co
        for copy in bpy.context.evaluated_depsgraph_get().object_instances
        if copy.object.type == "MESH"
        for vertex in copy.object.data.vertices
    ]
    return np.sort(points, axis=0)


def lamp_places():
    return sorted(np.round(light.location, 4).tolist() for light in scene_lights())


def assert_lit_as_it_stands(name="drm_light", lights=None, tolerance=2e-4):
    points, normals, baked = displayed(name)
    expected = sum(reference(light, points, normals)[0] for light in lights or scene_lights())
    assert expected.any()
    np.testing.assert_allclose(baked, expected, atol=tolerance)
