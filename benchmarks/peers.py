"""What stock Blender offers for the same job: a Geometry Nodes loop, and Cycles' vertex bake."""

import math
from functools import partial

import bpy
import numpy as np
from scenes import QUADRATIC_ATTENUATION, Stage

from drm_lights.addon.scene import arrays
from drm_lights.addon.scene.nodes import add_node


def node_loop(stage: Stage, selective: bool) -> bpy.types.Modifier:
    """A repeat zone that adds one light in each round to the attribute `nodes`.

    Normals are stored once. If `selective`, a selection keeps each round's arithmetic to the
    vertices in a spot's range, which is the fastest loop that we know how to build.
    """
    model = stage.lights[0]
    tree = bpy.data.node_groups.new("Light loop", "GeometryNodeTree")
    for side in ("INPUT", "OUTPUT"):
        tree.interface.new_socket("Geometry", in_out=side, socket_type="NodeSocketGeometry")
    node = partial(add_node, tree)

    def scalar(operation: str, *inputs: object) -> bpy.types.NodeSocket:
        return node("ShaderNodeMath", *inputs, operation=operation)[0]

    def vector(operation: str, *inputs: object) -> bpy.types.NodeSocket:
        outputs = node("ShaderNodeVectorMath", *inputs, operation=operation)
        return next(socket for socket in outputs if socket.enabled)

    def named(name: str) -> bpy.types.NodeSocket:
        return node("GeometryNodeInputNamedAttribute", name, data_type="FLOAT_VECTOR")["Attribute"]

    def store(*inputs: object) -> bpy.types.NodeSocket:
        return node("GeometryNodeStoreNamedAttribute", *inputs, data_type="FLOAT_VECTOR")[0]

    start, end = (tree.nodes.new(f"GeometryNodeRepeat{side}") for side in ("Input", "Output"))
    start.pair_with_output(end)
    start.inputs["Iterations"].default_value = len(stage.lights)
    ground = store(node("NodeGroupInput")[0], None, "normal", node("GeometryNodeInputNormal")[0])
    tree.links.new(ground, start.inputs["Geometry"])

    lamps = node("GeometryNodeObjectInfo", _lamp_cloud(stage))["Geometry"]
    position = node("GeometryNodeInputPosition")[0]
    location, color = (
        node(
            "GeometryNodeSampleIndex",
            lamps,
            value,
            start.outputs["Iteration"],
            data_type="FLOAT_VECTOR",
        )[0]
        for value in (position, named("color"))
    )
    offset = vector("SUBTRACT", location, position)
    distance = vector("LENGTH", offset)
    divisor = scalar(
        "MULTIPLY_ADD", scalar("MULTIPLY", distance, distance), QUADRATIC_ATTENUATION, 1
    )
    facing = scalar("MAXIMUM", vector("DOT_PRODUCT", offset, named("normal")), 0)
    weight = scalar("DIVIDE", facing, scalar("MULTIPLY", divisor, distance))
    in_range = None
    if model.half_angle < 180:
        edge = scalar("MULTIPLY", distance, math.cos(math.radians(model.half_angle)))
        in_cone = scalar("GREATER_THAN", vector("DOT_PRODUCT", offset, (0, 0, 1)), edge)
        weight = scalar("MULTIPLY", weight, in_cone)
        if selective:
            apart = vector("DISTANCE", location, position)
            in_range = node("FunctionNodeCompare", apart, model.radius, operation="LESS_EQUAL")[0]
        else:
            weight = scalar("MULTIPLY", weight, scalar("LESS_THAN", distance, model.radius))
    total = vector("MULTIPLY_ADD", color, weight, named("nodes"))
    tree.links.new(
        store(start.outputs["Geometry"], in_range, "nodes", total), end.inputs["Geometry"]
    )
    node("NodeGroupOutput", end.outputs["Geometry"])

    modifier = stage.terrain.modifiers.new("Light loop", "NODES")
    modifier.node_group = tree
    return modifier


def run_node_loop(stage: Stage) -> bpy.types.Mesh:
    stage.terrain.update_tag(refresh={"DATA"})
    return stage.terrain.evaluated_get(bpy.context.evaluated_depsgraph_get()).data


def prepare_cycles(stage: Stage) -> None:
    """Native lights in the same places, for a direct diffuse bake to the attribute `cycles`."""
    scene = bpy.context.scene
    for light in stage.lights:
        data = bpy.data.lights.new("Native", "SPOT" if light.half_angle < 180 else "POINT")
        data.color, data.shadow_soft_size = light.diffuse_color, 0
        data.energy = 4 * math.pi**2 / QUADRATIC_ATTENUATION
        if data.type == "SPOT":
            data.spot_size, data.spot_blend = math.radians(2 * light.half_angle), 0
        obj = bpy.data.objects.new("Native", data)
        obj.location = light.location
        scene.collection.objects.link(obj)
    scene.render.engine = "CYCLES"
    colors = stage.terrain.data.color_attributes
    colors.active_color = colors.new("cycles", "FLOAT_COLOR", "POINT")
    stage.terrain.select_set(True)
    bpy.context.view_layer.objects.active = stage.terrain


def run_cycles(stage: Stage, samples: int = 1) -> np.ndarray:
    bpy.context.scene.cycles.samples = samples
    stage.terrain.data.attributes.active_color_name = "cycles"
    bpy.ops.object.bake(type="DIFFUSE", pass_filter={"DIRECT"}, target="VERTEX_COLORS")
    return arrays.read(stage.terrain.data.attributes["cycles"].data, "color", 4)[:, :3]


def _lamp_cloud(stage: Stage) -> bpy.types.Object:
    mesh = bpy.data.meshes.new("Lamps")
    mesh.from_pydata([light.location for light in stage.lights], [], [])
    colors = np.float32([light.diffuse_color for light in stage.lights])
    mesh.attributes.new("color", "FLOAT_VECTOR", "POINT").data.foreach_set("vector", colors.ravel())
    return bpy.data.objects.new("Lamps", mesh)
