"""Observing, checking expectations, and saving the report."""

from pathlib import Path

import bpy
from bpy.props import EnumProperty, StringProperty
from bpy.types import Context, Operator
from bpy_extras.io_utils import ExportHelper

from ...core.errors import InputError
from ...core.observing.reports import WRITERS, write_report, writer_for
from ..ui.jobs import Job, Steps
from .observing import expectation_file, scene_report, show


class DRM_LIGHTS_OT_observe(Job, Operator):
    """List what an eye sees of each light point along the path, at the current frame"""

    bl_idname = "drm_lights.observe"
    bl_label = "Observe"
    bl_options = set[str]()

    def steps(self, context: Context) -> Steps:
        yield 0
        results = context.window_manager.drm_observed
        results.stretches.clear()
        show(scene_report(context, along_path=True, expectations=False), results)
        self.report({"INFO"}, results.summary)


class DRM_LIGHTS_OT_check_expectations(Job, Operator):
    """Check the scene's light points against the expectation file"""

    bl_idname = "drm_lights.check_expectations"
    bl_label = "Check Expectations"
    bl_options = set[str]()

    def steps(self, context: Context) -> Steps:
        yield 0
        results = context.window_manager.drm_observed
        results.verdicts.clear()
        report = scene_report(context, along_path=False, expectations=True)
        show(report, results)
        self.report({"INFO" if report.passed else "WARNING"}, report.score())


class DRM_LIGHTS_OT_save_observation(Job, Operator, ExportHelper):
    """Observe, check the expectations if there are any, and write the report"""

    bl_idname = "drm_lights.save_observation"
    bl_label = "Save Report"
    bl_options = set[str]()

    filter_glob: StringProperty(default=";".join(f"*{s}" for s in WRITERS), options={"HIDDEN"})
    filename_ext: EnumProperty(
        name="Format", items=[(s, s[1:].upper(), "", number) for number, s in enumerate(WRITERS)]
    )

    def steps(self, context: Context) -> Steps:
        yield 0
        path, expectations = Path(bpy.path.abspath(self.filepath)), expectation_file(context)
        writer_for(path)
        if expectations and path.resolve() == expectations.resolve():
            raise InputError(f"{path}: this is the expectation file; choose another name")
        report = scene_report(context, along_path=True, expectations=bool(expectations))
        write_report(report, path)
        show(report, context.window_manager.drm_observed)
        self.report({"INFO"}, f"Wrote {path}")


CLASSES = (DRM_LIGHTS_OT_observe, DRM_LIGHTS_OT_check_expectations, DRM_LIGHTS_OT_save_observation)
