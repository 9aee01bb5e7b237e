"""The Geometry Nodes modifier that a bake puts last, where modifiers make the mesh that is shown.

It stores colors that are kept aside on a copy of the evaluated mesh, and drops the geometry
that generated objects stand in for. Surfaces take no nodes: theirs is a Build that never starts.
"""

import json
from typing import Any

import bpy
from bpy.types import Modifier, NodeTree, Object

from ..scene.nodes import add_node
from . import layers

NAME = "DRM Bake"

EVERYTHING, MESH, NOTHING = "everything", "mesh", "nothing"
"""What the modifier lets through."""

OBJECT_TYPES = ("MESH", "CURVE", "FONT", "CURVES", "POINTCLOUD", "SURFACE")

_SIGNATURE = "drm_bake"
_LAST_FRAME = 1_048_574
_COUNTS = {"POINT": "Point Count", "CORNER": "Face Corner Count"}


def find(obj: Object) -> list[Modifier]:
    return [
        modifier
        for modifier in obj.modifiers
        if (modifier.type == "NODES" and _SIGNATURE in (modifier.node_group or ()))
        or (modifier.type == "BUILD" and modifier.frame_start == _LAST_FRAME)
    ]


def add(obj: Object, colors: Object | None, keep: str) -> None:
    modifier: Any = obj.modifiers.new(NAME, "BUILD" if obj.type == "SURFACE" else "NODES")
    modifier.show_in_editmode = False
    modifier.use_pin_to_last = True
    if modifier.type == "BUILD":
        modifier.frame_start = _LAST_FRAME
        return
    stored = (
        [colors.data.attributes[name] for name in layers.baked_names(colors.data)] if colors else []
    )
    modifier.node_group = _node_group([(a.name, a.domain, a.data_type) for a in stored], keep)
    socket = modifier.node_group.interface.items_tree["Colors"].identifier
    if hasattr(modifier, "properties"):  # Blender 5.2 and later
        getattr(modifier.properties.inputs, socket).value = colors
    else:
        modifier[socket] = colors
    obj.drm_bake.colors = colors


def node_groups() -> list[NodeTree]:
    return [tree for tree in bpy.data.node_groups if tree.get(_SIGNATURE) and not tree.library]


def _node_group(stored: list[tuple[str, str, str]], keep: str) -> NodeTree:
    """All objects with the same layers share one group."""
    signature = json.dumps([stored, keep])
    for tree in node_groups():
        if tree[_SIGNATURE] == signature:
            return tree
    tree = bpy.data.node_groups.new(NAME, "GeometryNodeTree")
    tree[_SIGNATURE] = signature
    tree.interface.new_socket("Geometry", in_out="OUTPUT", socket_type="NodeSocketGeometry")
    tree.interface.new_socket("Geometry", socket_type="NodeSocketGeometry")
    tree.interface.new_socket("Colors", socket_type="NodeSocketObject")

    given = add_node(tree, "NodeGroupInput")
    geometry = given["Geometry"]
    if keep == MESH:
        geometry = add_node(tree, "GeometryNodeSeparateComponents", geometry)["Mesh"]
    aside = add_node(tree, "GeometryNodeObjectInfo", given["Colors"])["Geometry"]
    for name, domain, data_type in stored:
        color = _sampled(tree, geometry, aside, name, domain)
        geometry = add_node(
            tree,
            "GeometryNodeStoreNamedAttribute",
            geometry,
            None,
            name,
            color,
            data_type=data_type,
            domain=domain,
        )["Geometry"]
    add_node(tree, "NodeGroupOutput", None if keep == NOTHING else geometry)
    return tree


def _sampled(tree: NodeTree, geometry: Any, aside: Any, name: str, domain: str) -> Any:
    """By index on the mesh that was baked; by position at, say, another subdivision level."""
    colored = {"data_type": "FLOAT_COLOR"}
    color = add_node(tree, "GeometryNodeInputNamedAttribute", name, **colored)["Attribute"]
    index = add_node(tree, "GeometryNodeInputIndex")["Index"]
    exact = add_node(tree, "GeometryNodeSampleIndex", aside, color, index, domain=domain, **colored)
    place = _inside_face(tree) if domain == "CORNER" else None
    nearest = add_node(
        tree, "GeometryNodeSampleNearestSurface", aside, color, None, place, **colored
    )
    counts = [
        add_node(tree, "GeometryNodeAttributeDomainSize", g)[_COUNTS[domain]]
        for g in (geometry, aside)
    ]
    same = add_node(tree, "FunctionNodeCompare", *counts, data_type="INT", operation="EQUAL")[
        "Result"
    ]
    return add_node(
        tree, "GeometryNodeSwitch", same, nearest["Value"], exact["Value"], input_type="RGBA"
    )["Output"]


def _inside_face(tree: NodeTree) -> Any:
    """A place just off each corner, which is nearer to its own face than to the others there."""
    corner = add_node(tree, "GeometryNodeInputPosition")["Position"]
    center = add_node(
        tree, "GeometryNodeFieldOnDomain", corner, domain="FACE", data_type="FLOAT_VECTOR"
    )["Value"]
    mixed = add_node(tree, "ShaderNodeMix", 1e-3, corner, center, data_type="VECTOR")
    return next(socket for socket in mixed if socket.enabled)
