"""The Refine operator. Options that it is not given come from the bake panel."""

from bpy.types import Context, Operator

from ...core.baking.options import BakeOptions
from ...core.baking.report import BakeReport
from ..scene import bindings
from ..scene.units import meters_per_unit
from ..ui.jobs import Job, Steps


class DRM_LIGHTS_OT_refine(Job, Operator):
    """Add vertices where the light between them is wrong. The shape, UVs and materials stay"""

    bl_idname = "drm_lights.refine"
    bl_label = "Refine for DRM Lights"

    def steps(self, context: Context) -> Steps:
        from ..bake.refining import refine_steps

        unit = meters_per_unit(context.scene)
        own = bindings.read(self, BakeOptions, unit)
        given = filter(self.properties.is_property_set, BakeOptions.FIELDS)
        options = bindings.read(context.scene.drm_bake.options, BakeOptions, unit)
        options, report = options.replace(**{n: getattr(own, n) for n in given}), BakeReport()
        yield from refine_steps(context, options, report)
        for line in report.changes() or ["Refine added no vertices"]:
            self.report({"INFO"}, line)
        self.warn(report.problems())


DRM_LIGHTS_OT_refine.__annotations__ = bindings.declare([BakeOptions], options={"SKIP_SAVE"})

CLASSES = (DRM_LIGHTS_OT_refine,)
