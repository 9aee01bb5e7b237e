"""Sentences in panels. Blender cuts a long label short, so they are broken into lines."""

import textwrap

import bpy
from bpy.types import UILayout

_CHARACTER_WIDTH, _MARGINS, _ICON_WIDTH = 5.7, 48, 22  # pixels at a scale of 1


def paragraph(layout: UILayout, text: str, icon: str = "NONE", alert: bool = False) -> None:
    context, has_icon = bpy.context, icon != "NONE"
    width = context.region.width / context.preferences.system.ui_scale
    characters = int((width - _MARGINS - _ICON_WIDTH * has_icon) / _CHARACTER_WIDTH)
    column = layout.column(align=True)
    column.alert, column.scale_y = alert, 0.85
    for line in textwrap.wrap(text, max(characters, 12)):
        column.label(text=line, icon=icon, translate=False)
        icon = "BLANK1" if has_icon else icon


def problem(layout: UILayout, error: object) -> None:
    message = str(error)
    paragraph(layout, message[:1].upper() + message[1:], "ERROR", alert=True)
