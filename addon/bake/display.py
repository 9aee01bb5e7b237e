"""Making the viewport show baked colors."""

from collections.abc import Iterator

import bpy
from bpy.types import Mesh, Scene

from . import layers
from .targets import is_foreign


def show_colors() -> None:
    """Let solid shading show each mesh's active color attribute, with no light of its own."""
    bpy.context.window_manager.drm_preview.live = False  # it would cover them
    for screen in bpy.data.screens:
        for area in screen.areas:
            if area.type == "VIEW_3D":
                shading = area.spaces.active.shading
                shading.color_type, shading.light = "VERTEX", "FLAT"


def baked_attributes(scene: Scene) -> list[str]:
    return sorted({name for _, names in _baked_meshes(scene) for name in names})


def show_attribute(scene: Scene, name: str) -> None:
    """Make a baked attribute the active color of every mesh that has it, and show that."""
    for mesh, names in _baked_meshes(scene):
        if name in names and not is_foreign(mesh):
            mesh.attributes.active_color_name = name
            mesh.update_tag()
    show_colors()


def _baked_meshes(scene: Scene) -> Iterator[tuple[Mesh, list[str]]]:
    """Each mesh with the bakes that it shows, which a last modifier may hold for it."""
    for obj in scene.objects:
        if obj.type == "MESH":
            yield obj.data, layers.baked_names((obj.drm_bake.colors or obj).data)
