"""The meshes and materials of a scene, as a stage for pictures."""

import json
from typing import Any

import numpy as np
from bpy.types import Image, Material, Mesh, Scene

from ...core.baking.options import DEFAULT_ATTRIBUTE, BakeOptions
from ...core.errors import unknown
from ...core.formats.srgb import from_srgb
from ...core.lights.colors import BLACK, WHITE
from ...core.shading.placing import place_normals, place_points
from ...core.viewing.options import ViewOptions
from ...core.viewing.stage import Body, Finish, Floats, Stage
from ..bake.casters import triangle_corners
from ..scene import arrays
from ..scene.materials import base_color
from ..scene.survey import Placement, Survey

_ALL = np.empty(0, np.int32)


def read_stage(survey: Survey, options: ViewOptions) -> Stage:
    """Every mesh that the camera sees, as it is displayed."""
    placements = [
        p
        for p in survey.placements
        if p.mesh and p.mesh.polygons and p.source.visible_camera and p.owner.visible_camera
    ]
    if options.attribute:
        present = {name for p in placements for name in p.mesh.color_attributes.keys()}  # noqa: SIM118
        if options.attribute not in present:
            raise unknown("color attribute", options.attribute, sorted(present))
    bakes = _bakes(survey.scene)
    numbers: dict[tuple[Material | None, bool], int] = {}
    bodies = []
    for placement in placements:
        name = "" if options.relight else options.attribute or _shown_bake(placement.mesh, bakes)
        name = name if name in placement.mesh.color_attributes else ""
        has_color = name in bakes and bakes[name].multiply == "MATERIAL"
        slots = [
            numbers.setdefault((material, has_color), len(numbers))
            for material in placement.materials() or [None]
        ]
        if body := _body(survey, placement, name, slots):
            bodies.append(body)
    return Stage(bodies, [_finish(*key) for key in numbers], survey.parents)


def _bakes(scene: Scene) -> dict[str, BakeOptions]:
    """The options of each bake by its light attribute, the newest first."""
    bakes = {
        entry.name: BakeOptions.from_json(json.loads(entry.options))
        for entry in reversed(scene.drm_bake.records)
    }
    return bakes | {DEFAULT_ATTRIBUTE: bakes.get(DEFAULT_ATTRIBUTE, BakeOptions())}


def _shown_bake(mesh: Mesh, bakes: dict[str, BakeOptions]) -> str:
    """The active color attribute if it is a bake, as in the viewport, or else any bake."""
    names = (mesh.attributes.active_color_name, *bakes)
    return next((name for name in names if name in bakes and name in mesh.color_attributes), "")


def _body(survey: Survey, placement: Placement, attribute: str, slots: list[int]) -> Body | None:
    mesh, matrix = placement.mesh, survey.to_meters(placement)
    vertices = np.empty((len(mesh.vertices), 3))
    if not place_points(arrays.positions(mesh), _ALL, matrix, vertices):
        return None
    corners = triangle_corners(mesh)
    triangles = arrays.corner_vertices(mesh)[corners]
    if attribute:
        layer = mesh.color_attributes[attribute]
        colors = arrays.read(layer.data, "color", 4)[:, :3]
        values = colors[corners if layer.domain == "CORNER" else triangles]
    else:
        normals = arrays.read(mesh.corner_normals, "vector", 3)
        place_normals(normals, matrix)
        values = normals[corners]
    finishes = np.full(len(triangles), slots[0], np.int32)
    if (indices := arrays.attribute(mesh, "material_index", "value", dtype=np.int32)).any():
        faces = arrays.read(mesh.loop_triangle_polygons, "value", dtype=np.int32)
        finishes = np.array(slots, np.int32).take(indices[faces], mode="clip")
    uvs = None
    if mesh.uv_layers and any(map(_texture, placement.materials())):
        layer = next((uv for uv in mesh.uv_layers if uv.active_render), mesh.uv_layers[0])
        uvs = arrays.read(layer.uv, "vector", 2)[corners]
    return Body(placement.name, vertices, triangles, values, bool(attribute), finishes, uvs)


def _finish(material: Material | None, is_in_bake: bool) -> Finish:
    color, emission = base_color(material)[:3], BLACK
    for node in material.node_tree.nodes if material and material.node_tree else ():
        if node.type == "EMISSION":
            color, (glow, strength) = BLACK, (node.inputs["Color"], node.inputs["Strength"])
        elif node.type == "BSDF_PRINCIPLED":
            glow, strength = node.inputs["Emission Color"], node.inputs["Emission Strength"]
        else:
            continue
        if node.outputs[0].is_linked and not glow.is_linked:
            emission = tuple(strength.default_value * part for part in glow.default_value[:3])
    image = _texture(material)
    return Finish(WHITE if is_in_bake or image else color, emission, image and _texels(image))


def _texture(material: Material | None) -> Image | None:
    """The image that is plugged straight into the base color."""
    for link in material.node_tree.links if material and material.node_tree else ():
        shader = link.to_node
        is_color = shader.type in ("BSDF_PRINCIPLED", "BSDF_DIFFUSE")
        if is_color and link.to_socket == shader.inputs[0] and link.from_node.type == "TEX_IMAGE":
            image = link.from_node.image
            return image if image and image.size[0] else None
    return None


def _texels(image: Any) -> Floats:
    texels = np.empty(len(image.pixels), np.float32)
    image.pixels.foreach_get(texels)
    texels = texels.reshape(image.size[1], image.size[0], -1)[..., :3]
    if not image.is_float and image.colorspace_settings.name == "sRGB":
        texels = from_srgb(texels)
    return texels
