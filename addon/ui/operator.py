"""What the add-on's operators share."""

from collections.abc import Iterable
from typing import Any

import bpy
from bpy.types import Context, Event

from ...core.errors import InputError
from . import warm_up


class Reporting:
    """A mixin for operators that implement `run`. An `InputError` becomes a report."""

    bl_options = {"REGISTER", "UNDO"}
    report: Any

    def run(self, context: Context) -> None:
        raise NotImplementedError

    def execute(self, context: Context) -> Any:
        try:
            self.run(context)
        except InputError as error:
            return self.fail(error)
        return {"FINISHED"}

    def fail(self, error: InputError) -> set[str]:
        self.report({"ERROR"}, str(error))
        return {"CANCELLED"}

    def warn(self, lines: Iterable[str]) -> None:
        for line in lines:
            self.report({"WARNING"}, line)


class CastingRays(Reporting):
    """For operators that run in one go. From the interface, they first wait for the kernels."""

    def invoke(self, context: Context, event: Event) -> Any:
        if bpy.app.background or warm_up.is_done(rays=True):
            return self.execute(context)
        self._timer = context.window_manager.event_timer_add(0.05, window=context.window)
        context.window_manager.modal_handler_add(self)
        context.workspace.status_text_set("Preparing the light kernels. Esc cancels")
        return {"RUNNING_MODAL"}

    def modal(self, context: Context, event: Event) -> Any:
        if event.type != "ESC" and not warm_up.is_done(rays=True):
            return {"PASS_THROUGH"}
        self.cancel(context)
        return {"CANCELLED"} if event.type == "ESC" else self.execute(context)

    def cancel(self, context: Context) -> None:
        context.window_manager.event_timer_remove(self._timer)
        context.workspace.status_text_set(None)
