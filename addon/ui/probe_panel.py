"""What each light gives at the 3D cursor, and why a light gives nothing."""

from collections import Counter
from typing import TYPE_CHECKING, NamedTuple

import numpy as np
from bpy.types import Context, UILayout

from ...core.errors import InputError
from ...core.lights import LightDocument
from ...core.wording import counted
from ..scene.watch import watched
from .deferred import Deferred
from .lit_objects import surface_at
from .places import in_sidebar, sub_panel
from .text import paragraph, problem

if TYPE_CHECKING:
    from ...core.inspection.explain import Share

_MOST_ROWS = 8


class Reading(NamedTuple):
    on: str | None
    """The mesh under the cursor, whose scope and normal count."""
    totals: dict[str, list[float]]
    giving: list["Share"]
    """The strongest first."""
    dark: list["Share"]
    """The nearest first."""
    by_name: dict[str, "Share"]


def read_cursor(context: Context) -> Reading:
    from ...core.inspection.explain import explain, strongest_first
    from ...core.shading import Rig

    watch, cursor = watched(context), context.scene.cursor.location
    on, normal = surface_at(context, cursor) or (None, None)
    point = np.array(cursor[:]) * watch.survey.unit
    rig = Rig(watch.lights(), watch.time)
    authored = tuple(entry.authored for entry in watch.entries.values() if entry.light)
    document = LightDocument().replace_unchecked({"lights": authored})
    (shares,) = explain(document, rig, point, normal, on=on, parents=watch.survey.parents)
    giving = strongest_first([share for share in shares if not share.reason])
    places = np.reshape([light.location for light in rig.lights], (-1, 3))
    nearest = np.argsort(np.linalg.norm(places - point, axis=1)).tolist()
    totals = {
        layer: np.reshape([getattr(share, layer) for share in giving], (-1, 3)).sum(axis=0).tolist()
        for layer, is_present in (("light", rig.lights_surfaces), ("signal", rig.has_points))
        if is_present
    }
    dark = [shares[index] for index in nearest if shares[index].reason]
    return Reading(on, totals, giving, dark, {share.name: share for share in shares})


def _read_or_fail(context: Context) -> Reading | InputError:
    try:
        return read_cursor(context)
    except InputError as error:
        return error


reading = Deferred(_read_or_fail)


class Probe:
    bl_label = "Probe at 3D Cursor"
    bl_options = {"DEFAULT_CLOSED"}
    layout: UILayout

    def draw(self, context: Context) -> None:
        layout, found = self.layout, reading.get(context, context.scene.cursor.location[:])
        if found is None:
            layout.label(text="Preparing the light kernels…", icon="TIME")
        elif isinstance(found, InputError):
            problem(layout, found)
        elif not found.by_name:
            layout.label(text="The scene has no DRM lights")
        else:
            _draw_reading(layout, found, context.object.name_full if context.object else "")


def _draw_reading(layout: UILayout, found: Reading, active: str) -> None:
    place = f"On {found.on}" if found.on else "In the air, facing every light"
    layout.label(text=place, icon="CURSOR", translate=False)
    column = layout.column(align=True)
    for layer, color in found.totals.items():
        row = column.split(factor=0.25)
        row.label(text=layer.title())
        row.label(text="   ".join(f"{channel:.3g}" for channel in color))
    share = found.by_name.get(active)
    if share and share not in found.giving[:_MOST_ROWS] + found.dark[:_MOST_ROWS]:
        paragraph(layout, f"{share.name}: {share.in_words()}", "OBJECT_DATA")
    column = layout.column(align=True)
    for share in found.giving[:_MOST_ROWS]:
        part = share.light_share or share.signal_share
        column.progress(factor=part, text=f"{share.name}: {share.in_words()}", translate=False)
    if weaker := found.giving[_MOST_ROWS:]:
        layout.label(text=f"and {counted(len(weaker), 'weaker light')}")
    if found.dark and (body := sub_panel(layout, "Giving Nothing")):
        for share in found.dark[:_MOST_ROWS]:
            paragraph(body, f"{share.name}: {share.reason}", "LIGHT")
        farther = Counter(share.reason.partition(":")[0] for share in found.dark[_MOST_ROWS:])
        for reason, count in farther.most_common(_MOST_ROWS):
            paragraph(body, f"{count:,} more: {reason}", "LIGHT")


CLASSES = (in_sidebar(Probe, "probe"),)
