"""The options of a bake, its progress and report, and whether it still matches the scene."""

from typing import NamedTuple

from bpy.types import Context, UILayout

from ...core.baking.options import BakeOptions
from ...core.errors import InputError
from ...core.wording import listed
from ..bake.display import baked_attributes
from ..scene import bindings
from ..scene.units import meters_per_unit
from . import jobs
from .bake_operators import status
from .deferred import Deferred
from .fields import draw_section, sections
from .places import in_properties, in_sidebar, sub_panel
from .text import paragraph, problem


class Bakes(NamedTuple):
    attributes: list[str]
    out_of_date: list[str]


def _bakes(context: Context) -> Bakes:
    from ..bake.freshness import out_of_date

    return Bakes(baked_attributes(context.scene), out_of_date(context))


bakes = Deferred(_bakes)


def _known_bakes(context: Context) -> Bakes:
    records = context.scene.drm_bake.records
    known = bakes.get(context, (len(records), jobs.running() is None)) if records else None
    return known or Bakes([], [])


def draw_bake_button(layout: UILayout, context: Context) -> None:
    """The button or the progress of a running job, and the mark of bakes that are out of date."""
    row = layout.row(align=True)
    row.scale_y = 1.3
    if (job := jobs.running()) is None:
        row.operator("drm_lights.bake", text="Bake", icon="RENDER_STILL")
        row.operator("drm_lights.clear_bake", text="", icon="TRASH")
    else:
        row.progress(factor=job.done, text=f"{job.done:.0%}. Esc cancels")
    if stale := _known_bakes(context).out_of_date:
        problem(layout, f"Out of date: {listed(stale)}")


def _draw_attributes(layout: UILayout, context: Context) -> None:
    """A button that shows each baked attribute."""
    column = layout.column(align=True)
    for name in _known_bakes(context).attributes:
        show = column.operator(
            "drm_lights.show_bake", text=name, icon="GROUP_VCOL", translate=False
        )
        show.attribute = name


class Bake:
    bl_label = "Bake"
    layout: UILayout

    def draw(self, context: Context) -> None:
        layout, stored = self.layout, context.scene.drm_bake.options
        layout.use_property_split, layout.use_property_decorate = True, False
        draw_bake_button(layout, context)
        unused: set[str] = set()
        try:
            options = bindings.read(stored, BakeOptions, meters_per_unit(context.scene))
            unused = options.unused_fields()
        except InputError as error:
            problem(layout, error)
        _draw_attributes(layout, context)
        draw_section(layout, stored, BakeOptions, "", unused)
        report = status.report_for(context.scene)
        if report and (body := sub_panel(layout, "Last Bake")):
            paragraph(body, report.summary(), "CHECKMARK")
            for icon, lines in (("ERROR", report.problems()), ("INFO", report.changes())):
                for line in lines:
                    paragraph(body, line, icon)
        for section in sections(BakeOptions):
            if body := sub_panel(layout, section, closed=True):
                if section == "Refine":
                    row = body.row(align=True)
                    row.operator("drm_lights.refine", text="Refine", icon="MOD_TRIANGULATE")
                    row.operator("drm_lights.bake", text="Refine and Bake").refine = True
                draw_section(body, stored, BakeOptions, section, unused)


CLASSES = (in_sidebar(Bake, "bake"), in_properties(Bake, "bake", "render"))
