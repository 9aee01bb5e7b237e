"""Sentences in panels. Blender cuts a long label short, so they are broken into lines."""

import textwrap

import bpy
from bpy.types import UILayout

from .graphics import text_width

_MARGINS, _ICON_WIDTH = 48, 22  # pixels at a scale of 1
_SLACK = 1.05  # a line's letters may be wider than the text's average


def paragraph(layout: UILayout, text: str, icon: str = "NONE", alert: bool = False) -> None:
    if not text:
        return
    context, has_icon = bpy.context, icon != "NONE"
    preferences = context.preferences
    width = context.region.width / preferences.system.ui_scale - _MARGINS - _ICON_WIDTH * has_icon
    letter = text_width(text, preferences.ui_styles[0].widget.points) / len(text)
    characters = int(width / max(letter * _SLACK, 1))
    column = layout.column(align=True)
    column.alert, column.scale_y = alert, 0.85
    for line in textwrap.wrap(text, max(characters, 6)):
        column.label(text=line, icon=icon, translate=False)
        icon = "BLANK1" if has_icon else icon


def problem(layout: UILayout, error: object) -> None:
    message = str(error)
    paragraph(layout, message[:1].upper() + message[1:], "ERROR", alert=True)
