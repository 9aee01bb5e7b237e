"""The color attributes that bakes own on a mesh. No other attribute is ever touched."""

from collections.abc import Iterable

from bpy.types import Attribute, Mesh

from ...core.baking.options import BakeOptions
from ..scene import arrays
from ..scene.arrays import Floats
from . import proofs

_RESERVED = tuple(f"{name}_" for name in BakeOptions().attribute_names().values())


def baked_names(mesh: Mesh) -> list[str]:
    return [name for name in mesh.color_attributes.keys() if is_baked(mesh, name)]  # noqa: SIM118


def is_baked(mesh: Mesh, name: str) -> bool:
    """The default names count even after a join, or a trip through another format."""
    if _is_reserved(name):
        return True
    record = mesh.drm_bake.layers.get(name)
    layer: Attribute | None = mesh.color_attributes.get(name)
    if record is None or layer is None:
        return False
    # Edit Mode shows no values.
    return not record.proof or mesh.is_editmode or proofs.holds(layer, record.proof)


def claim(mesh: Mesh, name: str, colors: Floats | None = None) -> None:
    """Make a color attribute a bake's. Giving its `colors` saves reading them."""
    if not _is_reserved(name):
        layer, records = mesh.color_attributes[name], mesh.drm_bake.layers
        colors = arrays.read(layer.data, "color", 4) if colors is None else colors
        record = records.get(name) or records.add()
        record.name, record.proof = name, proofs.take(layer, colors)


def _is_reserved(name: str) -> bool:
    return f"{name}_".startswith(_RESERVED)


def write(mesh: Mesh, name: str, colors: Floats, domain: str, data_type: str) -> None:
    attribute: Attribute | None = mesh.attributes.get(name)
    if attribute is None:
        attribute = mesh.color_attributes.new(name, data_type, domain)
    elif (attribute.domain, attribute.data_type) != (domain, data_type):
        rendered = mesh.attributes.default_color_name
        mesh.attributes.remove(attribute)
        attribute = mesh.color_attributes.new(name, data_type, domain)
        mesh.attributes.default_color_name = rendered
    arrays.write_colors(attribute, colors)
    claim(mesh, name, colors)


def remove(mesh: Mesh, names: Iterable[str]) -> None:
    owned = mesh.drm_bake.layers
    for name in names:
        if name in mesh.attributes:
            mesh.attributes.remove(mesh.attributes[name])
        if name in owned:
            owned.remove(owned.find(name))


def carry_over(old: Mesh, new: Mesh) -> None:
    """Copy baked layers to a regenerated mesh, if it has the same elements."""
    if (len(old.vertices), len(old.loops)) == (len(new.vertices), len(new.loops)):
        for name in baked_names(old):
            layer = old.attributes[name]
            write(new, name, arrays.read(layer.data, "color", 4), layer.domain, layer.data_type)
