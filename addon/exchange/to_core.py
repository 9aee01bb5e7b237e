"""The current Blender scene as a core scene."""

from pathlib import Path
from tempfile import TemporaryDirectory
from typing import Any

import bpy
import numpy as np
from bpy.types import Context, Image
from bpy.types import Material as BlenderMaterial

from ...core.lights import Source
from ...core.scene import Material, Mesh, Node, Scene
from ...core.wording import listed
from ..scene import arrays
from ..scene.materials import base_color
from ..scene.reading import scene_lights
from ..scene.survey import Placement, Survey
from .bakes import baked_layers

_ALONE_IN_BLENDER = ("CAMERA", "VOLUME", "POINTCLOUD", "CURVES", "GPENCIL", "GREASEPENCIL")


def core_scene(context: Context, texture_folder: Path | None) -> Scene:
    """What is shown, with modifiers applied. Images without a file are for `texture_folder`."""
    survey = Survey(context)
    lights = scene_lights(survey)
    scene = Scene(lights.document, notes=lights.notes)
    meshes = _Meshes(survey, texture_folder, scene)
    strings = {p for p, light in zip(lights.placements, scene.lights, strict=True) if light.string}
    shapes = {
        p.name: meshes.of(p)
        for p in survey.placements
        if p.mesh is not None and (p.mesh.polygons if p in strings else p.mesh.vertices)
    }
    groups = {n for light in scene.lights if isinstance(light, Source) for n in light.attached_to}
    groups |= set(survey.parents.values())
    carriers = {placement.name for placement in lights.placements}
    # A parent that is not rendered still holds its children.
    matrices = {obj.name_full: obj.matrix_world for obj in context.scene.objects}
    matrices |= {placement.name: placement.matrix for placement in survey.placements}
    wanted = [
        p.name
        for p in survey.placements
        if p.name in shapes or p.name in groups or (p.kind == "EMPTY" and p.name not in carriers)
    ]
    wanted += filter(None, (survey.parents.get(p.name) for p in lights.placements))

    nodes: dict[str, Node] = {}
    for name in wanted:
        chain = []
        while name in matrices and name not in nodes:
            chain.append(name)
            name = survey.parents.get(name, "")
        for link in reversed(chain):
            matrix = np.array(matrices[link], np.float64).copy()
            matrix[:3, 3] *= survey.unit
            parent = survey.parents.get(link)
            nodes[link] = Node(link, parent if parent in nodes else None, matrix, shapes.get(link))
    scene.nodes = list(nodes.values())
    for index, placement in enumerate(lights.placements):
        host = placement.name if placement.name in nodes else survey.parents.get(placement.name)
        if host in nodes:
            scene.light_parents[index] = host
    if others := [p.name for p in survey.placements if p.kind in _ALONE_IN_BLENDER]:
        scene.notes.append(f"Left out objects that are neither mesh nor light: {listed(others)}")
    if texture_folder and meshes.further_layers:
        names = listed(sorted(meshes.further_layers))
        scene.notes.append(f"The format holds only the baked layer that is shown; left out {names}")
    return scene


class _Meshes:
    """Converts each mesh and material once, however often it is placed."""

    def __init__(self, survey: Survey, texture_folder: Path | None, scene: Scene) -> None:
        self.survey, self.texture_folder, self.scene = survey, texture_folder, scene
        self.further_layers: set[str] = set()
        self._meshes: dict[tuple[Any, ...], Mesh] = {}
        self._materials: dict[BlenderMaterial | None, Material] = {None: Material()}
        self._images: dict[Image, Path | None] = {}

    def of(self, placement: Placement) -> Mesh:
        materials = placement.materials()
        key = (placement.mesh, *materials)
        if key not in self._meshes:
            self._meshes[key] = self._convert(placement.mesh, materials)
        return self._meshes[key]

    def _convert(self, source: Any, materials: list[BlenderMaterial | None]) -> Mesh:
        positions = arrays.positions(source).astype(np.float64) * self.survey.unit
        mesh = Mesh(positions, arrays.face_sizes(source), arrays.corner_vertices(source))
        has_faces = len(mesh.face_sizes) > 0

        def colors(name: str) -> arrays.Floats:
            layer = source.attributes[name]
            values = arrays.read(layer.data, "color", 4)
            is_spread = has_faces and layer.domain == "POINT"
            return values.take(mesh.corner_vertices, axis=0) if is_spread else values

        baked = baked_layers(source, self.survey.scene)
        mesh.layers, mesh.is_baked = {name: colors(name) for name in baked}, bool(baked)
        self.further_layers.update(baked[1:])
        if baked:
            mesh.colors = mesh.layers[baked[0]]
        elif names := source.color_attributes.keys():
            default = source.attributes.default_color_name
            mesh.colors = colors(default if default in names else names[0])
        if not has_faces:
            return mesh
        if source.normals_domain == "POINT":
            normals = arrays.read(source.vertex_normals, "vector", 3)
            mesh.normals = normals.take(mesh.corner_vertices, axis=0)
        elif source.normals_domain == "CORNER":
            mesh.normals = arrays.read(source.corner_normals, "vector", 3)
        if uv := next((layer for layer in source.uv_layers if layer.active_render), None):
            mesh.uvs = arrays.attribute(source, uv.name, "vector", 2)
        if any(materials):
            mesh.materials = [self._material(material) for material in materials]
            if len(materials) > 1 and "material_index" in source.attributes:
                indices = arrays.attribute(source, "material_index", "value", dtype=np.int32)
                mesh.face_materials = indices.clip(0, len(materials) - 1)
        return mesh

    def _material(self, material: Any) -> Material:
        if material not in self._materials:
            nodes = material.node_tree.nodes if material.node_tree else ()
            shader = next((n for n in nodes if n.type in ("BSDF_PRINCIPLED", "BSDF_DIFFUSE")), None)
            image, tint = _image_into(shader.inputs[0]) if shader else (None, None)
            red, green, blue = (tint or base_color(material))[:3]
            alpha = shader.inputs.get("Alpha") if shader else None
            opacity = alpha.default_value if alpha and not alpha.is_linked else 1.0
            if image and image not in self._images:
                self._images[image] = self._file_of(image)
            color = (red, green, blue, opacity)
            self._materials[material] = Material(material.name, color, self._images.get(image))
        return self._materials[material]

    def _file_of(self, image: Image) -> Path | None:
        path = Path(bpy.path.abspath(image.filepath, library=image.library)).resolve()
        if self.texture_folder is None:
            return None
        if image.source == "FILE" and not image.packed_file and not image.is_dirty:
            return path
        name = bpy.path.clean_name(Path(image.name).stem)
        while any(taken.stem.lower() == name.lower() for taken in self.scene.images):
            name += f"_{len(self._images)}"
        suffix = {"JPEG": ".jpg", "TARGA": ".tga", "OPEN_EXR": ".exr", "IRIS": ".rgb"}.get(
            image.file_format, f".{image.file_format.lower()}"
        )
        path = self.texture_folder / (name + suffix)
        try:
            is_packed = image.packed_file and not image.is_dirty
            self.scene.images[path] = image.packed_file.data if is_packed else _encoded(image)
        except RuntimeError:
            self.scene.notes.append(f'Left out the image "{image.name}", which Blender cannot save')
            return None
        return path


def _encoded(image: Image) -> bytes:
    """Saving the image itself would mark it as saved, and Blender would let its changes go."""
    copy = bpy.data.images.new("", *image.size, alpha=True, float_buffer=image.is_float)
    try:
        pixels = np.empty(len(image.pixels), np.float32)
        image.pixels.foreach_get(pixels)
        copy.pixels.foreach_set(pixels)
        copy.file_format = image.file_format
        with TemporaryDirectory() as folder:
            copy.save(filepath=str(path := Path(folder, "image")))
            return path.read_bytes()
    finally:
        bpy.data.images.remove(copy)


def _image_into(socket: Any) -> tuple[Image | None, tuple[float, ...] | None]:
    """The image that feeds a color socket, and the plain color that multiplies it."""
    tint, sockets, seen = None, [socket], set()
    for current in sockets:
        for link in current.links:
            node = link.from_node
            if node.type == "TEX_IMAGE" and node.image:
                return node.image, tint or (1.0, 1.0, 1.0)
            if node not in seen:
                seen.add(node)
                inputs = [item for item in node.inputs if item.enabled and item.type == "RGBA"]
                sockets += inputs
                if getattr(node, "blend_type", "") == "MULTIPLY":
                    tint = next((tuple(i.default_value) for i in inputs if not i.is_linked), tint)
    return None, tint
