"""Finding the baked layers of a mesh, and giving them back their names after an import."""

from collections.abc import Mapping

from bpy.types import Mesh, Scene

from ..bake import layers


def baked_layers(mesh: Mesh, scene: Scene) -> list[str]:
    """The one that is shown comes first. An evaluated mesh may have lost its own list of them."""
    recorded = tuple(f"{name}_" for name in scene.drm_bake.records.keys())  # noqa: SIM118
    names = [
        name
        for name in mesh.color_attributes.keys()  # noqa: SIM118
        if layers.is_baked(mesh, name) or f"{name}_".startswith(recorded)
    ]
    return sorted(names, key=lambda name: name != mesh.attributes.active_color_name)


def restore_layers(mesh: Mesh, names: Mapping[str, str]) -> None:
    """`names` maps imported attributes to the layers that they hold, the shown one first."""
    present = {stored: name for stored, name in names.items() if stored in mesh.color_attributes}
    for stored, name in present.items():
        mesh.attributes[stored].name = name
        layers.claim(mesh, name)
    if shown := next(iter(present.values()), None):
        mesh.attributes.active_color_name = shown
        if mesh.attributes.default_color_name not in mesh.color_attributes:
            mesh.attributes.default_color_name = shown
