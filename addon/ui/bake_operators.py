"""Baking and clearing."""

import time
from typing import Any

import bpy
from bpy.props import BoolProperty
from bpy.types import Context, Event, Operator

from ...core.baking.options import BakeOptions
from ...core.baking.report import BakeReport
from ...core.errors import InputError
from ...core.wording import counted
from ..bake.clearing import clear
from ..scene import bindings
from ..scene.modes import object_mode
from ..scene.units import meters_per_unit
from . import warm_up
from .operator import Reporting

_SECONDS_BETWEEN_REDRAWS = 0.1


class DRM_LIGHTS_OT_bake(Reporting, Operator):
    """Light every renderable mesh of the scene, and store the result as color attributes"""

    bl_idname = "drm_lights.bake"
    bl_label = "Bake DRM Lights"
    bl_options = {"UNDO"}

    def run(self, context: Context) -> None:
        from ..bake.pipeline import bake

        self._announce(bake(context, self._options(context)))

    def invoke(self, context: Context, event: Event) -> Any:
        """From the interface, options come from the panel and the bake can be canceled."""
        for name in bindings.leaves(BakeOptions):
            if not self.properties.is_property_set(name, ghost=False):
                setattr(self, name, getattr(context.scene.drm_bake.options, name))
        if bpy.app.background:
            return self.execute(context)
        warm_up.start()
        self._steps = None
        self._timer = context.window_manager.event_timer_add(0.01, window=context.window)
        context.window_manager.progress_begin(0, 100)
        context.window_manager.modal_handler_add(self)
        return {"RUNNING_MODAL"}

    def modal(self, context: Context, event: Event) -> Any:
        # Every other event is swallowed, because the scene must not change under the bake.
        if event.type == "ESC":
            self.cancel(context)
            self.report({"INFO"}, "Bake canceled; nothing was changed")
            return {"CANCELLED"}
        if event.type != "TIMER":
            return {"RUNNING_MODAL"}
        if not warm_up.is_done():
            context.workspace.status_text_set("Preparing the light kernels. Esc cancels")
            return {"RUNNING_MODAL"}
        try:
            return self._advance(context)
        except Exception as error:
            self.cancel(context)
            if isinstance(error, InputError):
                return self.fail(error)
            raise

    def cancel(self, context: Context) -> None:
        if self._steps is not None:
            self._steps.close()
        context.window_manager.event_timer_remove(self._timer)
        context.window_manager.progress_end()
        context.workspace.status_text_set(None)

    def _advance(self, context: Context) -> set[str]:
        from ..bake.pipeline import Bake

        if self._steps is None:
            self._job = Bake(bpy.context, self._options(context))
            self._steps = self._job.steps()
        deadline = time.perf_counter() + _SECONDS_BETWEEN_REDRAWS
        for done in self._steps:
            if time.perf_counter() > deadline:
                context.window_manager.progress_update(100 * done)
                context.workspace.status_text_set(f"Baking DRM lights: {done:.0%}. Esc cancels")
                return {"RUNNING_MODAL"}
        self.cancel(context)
        self._announce(self._job.report)
        return {"FINISHED"}

    def _options(self, context: Context) -> BakeOptions:
        return bindings.read(self, BakeOptions, meters_per_unit(context.scene))

    def _announce(self, report: BakeReport) -> None:
        for line in [*report.changes(), report.summary()]:
            self.report({"INFO"}, line)
        self.warn(report.problems())


DRM_LIGHTS_OT_bake.__annotations__ = bindings.declare([BakeOptions], options={"SKIP_SAVE"})


class DRM_LIGHTS_OT_clear_bake(Reporting, Operator):
    """Remove the baked color attributes, and all that bakes have generated"""

    bl_idname = "drm_lights.clear_bake"
    bl_label = "Clear Bake"

    selected_only: BoolProperty(name="Selected Only", description="Clear only selected objects")

    def run(self, context: Context) -> None:
        owners = list(context.view_layer.objects.selected) if self.selected_only else None
        with object_mode(context):
            count = clear(context.scene, owners)
        self.report({"INFO"}, f"Cleared the bake of {counted(count, 'object')}")


CLASSES = (DRM_LIGHTS_OT_bake, DRM_LIGHTS_OT_clear_bake)
