"""Where panels appear: in the sidebar's DRM tab, and in a tab of the Properties editor."""

from typing import Any

from bpy.types import Panel, UILayout


class InSidebar:
    """A mixin for the panels of the tab."""

    bl_space_type, bl_region_type, bl_category = "VIEW_3D", "UI", "DRM"


def in_sidebar(content: type, name: str) -> type[Panel]:
    """The panel `DRM_LIGHTS_PT_<name>_sidebar`, with the label and the drawing of `content`."""
    return type(f"DRM_LIGHTS_PT_{name}_sidebar", (content, InSidebar, Panel), {})


def in_properties(content: Any, name: str, tab: str) -> type[Panel]:
    """The panel `DRM_LIGHTS_PT_<name>`. Among Blender's own, its label has to say whose it is."""
    place = {"bl_space_type": "PROPERTIES", "bl_region_type": "WINDOW", "bl_context": tab}
    label = {"bl_label": f"DRM {content.bl_label}"}
    return type(f"DRM_LIGHTS_PT_{name}", (content, Panel), place | label)


def sub_panel(layout: UILayout, title: str, closed: bool = False) -> UILayout | None:
    """The body of a collapsible part of a panel, or None while it is collapsed."""
    header, body = layout.panel(f"drm_lights_{title}", default_closed=closed)
    header.label(text=title)
    return body
