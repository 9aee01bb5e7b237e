"""The light nodes of a file that is read, before any annotation is looked at."""

from collections.abc import Iterable
from types import SimpleNamespace
from typing import NamedTuple

import numpy as np

from ...lights import Light
from ..notes import LEFT_OUT, Notes
from . import layouts
from .colors import NO_COLOR, WHITE, looked_up
from .layouts import LIGHT_FACES, Op
from .loading import Element
from .palettes import entry_of
from .points import Lamps, Look, lights_of
from .sources import read_foreign
from .timing import animation_in_node, animation_in_palette, is_supported


class PlacedSource(NamedTuple):
    node: SimpleNamespace
    entry: SimpleNamespace
    unit: float


Native = Lamps | PlacedSource


def read_native(element: Element, notes: Notes) -> Native | None:
    """None for a node that is no light."""
    palettes, unit = element.file.palettes, element.file.unit
    if element.opcode == Op.LIGHT_SOURCE:
        node = layouts.LIGHT_SOURCE.unpack(element.data)
        return PlacedSource(node, entry_of(palettes.sources, node.index, "light source"), unit)
    if element.opcode == Op.FACE:
        return _light_face(element)
    if element.opcode == Op.LIGHT_POINT:
        fields = layouts.LIGHT_POINT.unpack(element.data)
        animation = animation_in_node(fields)
    elif element.opcode == Op.INDEXED_LIGHT_POINT:
        node = layouts.INDEXED_LIGHT_POINT.unpack(element.data)
        fields = entry_of(palettes.appearances, node.appearance, "light point appearance")
        entry = palettes.animations.get(node.animation)
        animation = animation_in_palette(entry) if entry else None
    else:
        return None
    if animation and not is_supported(animation):
        notes.add(LEFT_OUT, f'the Morse code or long sequence of "{element.name}"')
    back = NO_COLOR
    if not fields.flags & layouts.NO_BACK_COLOR:
        back = int(looked_up(palettes.colors, np.array([fields.back_color]))[0]) & WHITE
    look = Look(*(getattr(fields, name, 0) for name in Look._fields))
    look = look._replace(
        back_color=back,
        diameter=look.diameter * unit,
        visibility_range=look.visibility_range * unit,
    )
    return _listed(element, look)._replace(animation=animation)


def foreign_lights(native: Native, name: str) -> Iterable[Light]:
    if isinstance(native, Lamps):
        return lights_of(native, name)
    return [read_foreign(*native).replace_unchecked({"name": name})]


def _listed(element: Element, look: Look) -> Lamps:
    faces = element.file.faces
    start, count = faces.lists.spans(element.number)
    rows, vertices = faces.lists.rows[start : start + count], faces.vertices
    return Lamps(
        look, None, vertices.positions[rows], vertices.normals[rows], vertices.colors[rows]
    )


def _light_face(element: Element) -> Lamps | None:
    """Up to revision 15.2, a string of lights was a face with a special draw type."""
    faces = element.file.faces
    style = faces.numbers[: element.file.records.counts[Op.FACE]].searchsorted(element.number)
    if (draw_type := faces.draw_types[style]) not in LIGHT_FACES:
        return None
    lamps = _listed(element, Look(sides=LIGHT_FACES.index(draw_type)))
    lamps.colors[lamps.colors == NO_COLOR] = faces.colors[style]
    if element.vector is not None:
        lamps.normals[:] = element.vector
    return lamps
