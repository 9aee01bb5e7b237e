"""Baking and clearing."""

import time
from dataclasses import dataclass
from typing import Any

import bpy
from bpy.props import BoolProperty, StringProperty
from bpy.types import Context, Event, Operator, Scene

from ...core.baking.options import DEFAULT_ATTRIBUTE, BakeOptions
from ...core.baking.report import BakeReport
from ...core.errors import InputError, unknown
from ...core.wording import counted
from ..bake.clearing import clear
from ..bake.display import baked_attributes, show_attribute
from ..scene import bindings
from ..scene.modes import object_mode
from ..scene.units import meters_per_unit
from . import warm_up
from .deferred import redraw_panels
from .operator import Reporting

_SECONDS_BETWEEN_REDRAWS = 0.1


@dataclass
class Status:
    """What the bake panel shows of this session's bakes."""

    progress: float | None = None
    """From 0 to 1 while a bake runs."""
    report: BakeReport | None = None
    records: tuple[Any, ...] = ()

    def report_for(self, scene: Scene) -> BakeReport | None:
        """The last report, unless its bake was undone or cleared, or was another scene's."""
        return self.report if self.records == _records(scene) else None


def _records(scene: Scene) -> tuple[Any, ...]:
    return scene.session_uid, *((r.options, r.fingerprint) for r in scene.drm_bake.records)


status = Status()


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
        self._show_progress(context, 0, "Baking DRM lights")
        return {"RUNNING_MODAL"}

    def modal(self, context: Context, event: Event) -> Any:
        # Every other event is swallowed, because the scene must not change under the bake.
        if event.type == "ESC":
            self.cancel(context)
            self.report({"INFO"}, "Bake canceled; nothing was changed")
            return {"CANCELLED"}
        if event.type != "TIMER":
            return {"RUNNING_MODAL"}
        if not warm_up.is_done(rays=self.shadows or self.ambient_occlusion or self.refine):
            self._show_progress(context, 0, "Preparing the light kernels")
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
        status.progress = None
        redraw_panels()

    def _show_progress(self, context: Context, done: float, text: str) -> None:
        context.window_manager.progress_update(100 * done)
        context.workspace.status_text_set(f"{text}. Esc cancels")
        if done != status.progress:
            status.progress = done
            redraw_panels()

    def _advance(self, context: Context) -> set[str]:
        from ..bake.pipeline import Bake

        if self._steps is None:
            self._job = Bake(bpy.context, self._options(context))
            self._steps = self._job.steps()
        deadline = time.perf_counter() + _SECONDS_BETWEEN_REDRAWS
        for done in self._steps:
            if time.perf_counter() > deadline:
                self._show_progress(context, done, f"Baking DRM lights: {done:.0%}")
                return {"RUNNING_MODAL"}
        self.cancel(context)
        self._announce(self._job.report)
        return {"FINISHED"}

    def _options(self, context: Context) -> BakeOptions:
        return bindings.read(self, BakeOptions, meters_per_unit(context.scene))

    def _announce(self, report: BakeReport) -> None:
        status.report, status.records = report, _records(bpy.context.scene)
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


class DRM_LIGHTS_OT_show_bake(Reporting, Operator):
    """Show this baked attribute in the viewport, by making it the active color of its meshes"""

    bl_idname = "drm_lights.show_bake"
    bl_label = "Show Baked Attribute"

    attribute: StringProperty(name="Attribute", default=DEFAULT_ATTRIBUTE)

    def run(self, context: Context) -> None:
        if self.attribute not in (names := baked_attributes(context.scene)):
            raise unknown("baked attribute", self.attribute, names)
        show_attribute(context.scene, self.attribute)


CLASSES = (DRM_LIGHTS_OT_bake, DRM_LIGHTS_OT_clear_bake, DRM_LIGHTS_OT_show_bake)
