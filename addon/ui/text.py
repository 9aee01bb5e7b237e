"""Sentences in panels. Blender cuts a long label short, so they are broken into lines."""

import bpy
from bpy.types import UILayout

from .graphics import wrapped

_MARGINS, _ICON_WIDTH, _NARROWEST = 52, 22, 70  # pixels at a scale of 1


def paragraph(layout: UILayout, text: str, icon: str = "NONE", alert: bool = False) -> None:
    context, has_icon = bpy.context, icon != "NONE"
    preferences = context.preferences
    width = context.region.width / preferences.system.ui_scale - _MARGINS - _ICON_WIDTH * has_icon
    column = layout.column(align=True)
    column.alert, column.scale_y = alert, 0.85
    for line in wrapped(text, max(width, _NARROWEST), preferences.ui_styles[0].widget.points):
        column.label(text=line, icon=icon, translate=False)
        icon = "BLANK1" if has_icon else icon


def problem(layout: UILayout, error: object) -> None:
    message = str(error)
    paragraph(layout, message[:1].upper() + message[1:], "ERROR", alert=True)
