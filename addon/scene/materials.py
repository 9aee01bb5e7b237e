"""The plain color of a material."""

from bpy.types import Material


def base_color(material: Material | None) -> tuple[float, ...]:
    """RGBA of a Principled or Diffuse shader, else the viewport color, else white."""
    if material is None:
        return (1.0, 1.0, 1.0, 1.0)
    for node in material.node_tree.nodes if material.node_tree else ():
        if node.type in ("BSDF_PRINCIPLED", "BSDF_DIFFUSE") and not node.inputs[0].is_linked:
            return tuple(node.inputs[0].default_value)
    return tuple(material.diffuse_color)
