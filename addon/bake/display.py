"""Making the viewport show baked colors."""

import bpy


def show_colors() -> None:
    """Let solid shading show each mesh's active color attribute, with no light of its own."""
    for screen in bpy.data.screens:
        for area in screen.areas:
            if area.type == "VIEW_3D":
                shading = area.spaces.active.shading
                shading.color_type, shading.light = "VERTEX", "FLAT"
