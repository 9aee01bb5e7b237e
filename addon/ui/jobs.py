"""Operators that take a while. From the interface they show progress and can be canceled.

A job holds on to the scene's data between its steps. So no window takes input meanwhile, and
whatever else would free that data, such as a script's undo, cancels the job first.
"""

import time
from collections.abc import Callable, Generator
from contextlib import ExitStack
from typing import Any

import bpy
from bpy.types import Context, Event, Operator

from ...core.errors import InputError
from . import warm_up
from .operator import Reporting
from .redrawing import redraw_panels

Steps = Generator[float, None, None]

_SECONDS_BETWEEN_REDRAWS = 0.1

_listening: list["_Modal"] = []


class _Modal:
    """A mixin that takes all events of one window, and gets some from a timer."""

    def _listen(self, context: Context, seconds: float) -> Any:
        manager, self._window = context.window_manager, context.window
        self._cleanup = ExitStack()
        timer = manager.event_timer_add(seconds, window=context.window)
        self._cleanup.callback(manager.event_timer_remove, timer)
        self._cleanup.callback(_listening.remove, self)
        _listening.append(self)
        manager.modal_handler_add(self)
        return {"RUNNING_MODAL"}

    def cancel(self, context: Context) -> None:
        if self in _listening:  # closing a file browser cancels too
            self._cleanup.close()


class Job(_Modal, Reporting):
    """A mixin for operators that implement `steps`."""

    bl_options = {"UNDO"}
    bl_label: str
    options: Any

    done = 0.0
    """From 0 to 1."""

    def steps(self, context: Context) -> Steps:
        """Give the share that is done now and then. Closing them must leave the scene whole."""
        raise NotImplementedError

    def casts_rays(self) -> bool:
        return True

    def outcome_if_canceled(self) -> str:
        return "nothing was changed"

    def run(self, context: Context) -> None:
        for _ in self.steps(context):
            pass

    def execute(self, context: Context) -> Any:
        if other := running():
            return self.fail(InputError(f"{other.bl_label} is still running"))
        if bpy.app.background or not self.options.is_invoke:
            return super().execute(context)
        manager = context.window_manager
        result = self._listen(context, 0.01)
        self._steps = self.steps(bpy.context)
        self._interruption = ""
        manager.progress_begin(0, 100)
        self._cleanup.callback(redraw_panels)
        self._cleanup.callback(manager.progress_end)
        self._cleanup.callback(context.workspace.status_text_set, None)
        self._cleanup.callback(self._steps.close)
        for window in manager.windows:
            if window != self._window:
                with context.temp_override(window=window):
                    bpy.ops.drm_lights.wait("INVOKE_DEFAULT")
        redraw_panels()
        return result

    def modal(self, context: Context, event: Event) -> Any:
        if event.type == "ESC":
            self.interrupt("Esc")
        if self._interruption:
            self.cancel(context)
            self._report_interruption()
            return {"CANCELLED"}
        if event.type != "TIMER":
            return {"RUNNING_MODAL"}
        if not warm_up.is_done(self.casts_rays()):
            context.workspace.status_text_set("Preparing the light kernels. Esc cancels")
            return {"RUNNING_MODAL"}
        with ExitStack() as ending:
            ending.callback(self.cancel, context)
            try:
                if self._advance(context):
                    return {"FINISHED"}
            except InputError as error:
                return self.fail(error)
            ending.pop_all()
        return {"RUNNING_MODAL"}

    def interrupt(self, cause: str) -> None:
        """Put the scene back now. The operator ends with its next event."""
        self._interruption = self._interruption or cause
        with bpy.context.temp_override(window=self._window):
            self._steps.close()

    def _report_interruption(self) -> None:
        message = f"{self.bl_label} was canceled by {self._interruption}"
        level = "INFO" if self._interruption == "Esc" else "WARNING"
        self.report({level}, f"{message}; {self.outcome_if_canceled()}")

    def _advance(self, context: Context) -> bool:
        """Work for a moment. True once all is done."""
        deadline = time.perf_counter() + _SECONDS_BETWEEN_REDRAWS
        for done in self._steps:
            if time.perf_counter() > deadline:
                self.done = done
                context.window_manager.progress_update(100 * done)
                context.workspace.status_text_set(f"{self.bl_label}: {done:.0%}. Esc cancels")
                redraw_panels()
                return False
        return True


class DRM_LIGHTS_OT_wait(_Modal, Operator):
    """Take no input in this window while a job runs in another"""

    bl_idname = "drm_lights.wait"
    bl_label = "Wait for DRM Lights"
    bl_options = {"INTERNAL"}

    def invoke(self, context: Context, event: Event) -> Any:
        return self._listen(context, _SECONDS_BETWEEN_REDRAWS)

    def modal(self, context: Context, event: Event) -> Any:
        if (job := running()) is None:
            self.cancel(context)
            return {"CANCELLED", "PASS_THROUGH"}
        if event.type == "ESC":
            job.interrupt("Esc")
        return {"RUNNING_MODAL"}


def running() -> Job | None:
    return next((modal for modal in _listening if isinstance(modal, Job)), None)


def scene_is_busy() -> bool:
    """Whether a job or a render has the scene in a passing state, which timers must leave alone."""
    return running() is not None or bpy.context.window_manager.is_interface_locked


def _interrupting(cause: str) -> Callable[..., None]:
    def handler(*_: object) -> None:
        if job := running():
            job.interrupt(cause)

    return handler


def _cancel_all() -> None:
    """Blender drops the operators of a class that is unregistered, and tells them nothing."""
    for modal in _listening.copy():
        with bpy.context.temp_override(window=modal._window):
            modal.cancel(bpy.context)


def register(undo: ExitStack) -> None:
    undo.callback(_cancel_all)


CLASSES = (DRM_LIGHTS_OT_wait,)
HANDLERS = (
    ("undo_pre", _interrupting("Undo")),
    ("redo_pre", _interrupting("Redo")),
    ("load_pre", _interrupting("opening a file")),
)
