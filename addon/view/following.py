"""Keeping render lights with their DRM lights, while editing and in each frame of a render."""

import logging
from collections.abc import Iterator
from contextlib import contextmanager
from types import SimpleNamespace
from typing import Any

import bpy
from bpy.types import Context, Depsgraph, Scene

from ...core.errors import InputError
from ...core.lights import Light
from ..scene.carriers import carries_light
from ..scene.look_alikes import read_copies
from ..scene.reading import placed_lights, shared_settings
from ..scene.survey import Placement, Survey
from ..scene.units import seconds
from ..scene.watch import LayerKey, Watch, all_layer_keys, discard, layer_key, watched
from ..ui import warm_up
from ..ui.jobs import scene_is_busy
from . import render_lights

log = logging.getLogger("drm_lights")

_RETRY_SECONDS = 0.2

_due: set[LayerKey] = set()
"""The view layers that a render has yet to begin in this frame. Motion blur changes the frame
again while the engine reads the lights, and an update then would crash it."""


def start(context: Context) -> tuple[int, list[str]]:
    """Add render lights. Returns their number, and what they do not show."""
    scene, watch = context.scene, watched(context)
    if errors := [entry.error for entry in watch.entries.values() if entry.error]:
        raise InputError(errors[0])
    if not render_lights.shining(watch.lights()):
        raise InputError("There are no DRM lights that light surfaces")
    count = render_lights.update(scene, _watched_lights(watch), watch.time)
    scene.drm_view.has_render_lights = True
    # A render changes these lights from its own thread, which the interface must not watch.
    if not scene.render.use_lock_interface:
        scene.render.use_lock_interface = scene.drm_view.locked_interface = True
    return count, render_lights.differences(watch.lights())


def stop(scene: Scene) -> int:
    scene.drm_view.has_render_lights = False
    if scene.drm_view.locked_interface:
        scene.render.use_lock_interface = scene.drm_view.locked_interface = False
    return render_lights.remove(scene)


def _changed(scene: Scene, depsgraph: Depsgraph) -> None:
    """Updating here would pull the scene from under whatever is evaluating it, such as a bake."""
    is_wanted = scene.drm_view.has_render_lights and depsgraph.mode == "VIEWPORT"
    if is_wanted and not bpy.app.background and not bpy.app.timers.is_registered(_follow):
        bpy.app.timers.register(_follow)


def _followed() -> list[object]:
    """All that the last update in the interface depended on."""
    return []


def _follow() -> float | None:
    context = bpy.context
    if scene_is_busy() or bpy.app.is_job_running("RENDER") or not warm_up.is_done():
        return _RETRY_SECONDS
    # A timer's context has no window, and windows may show different scenes.
    for scene, window in {w.scene: w for w in context.window_manager.windows}.items():
        if scene.drm_view.has_render_lights:
            with context.temp_override(window=window):
                watch = watched(context)
            state = [watch.revision, watch.time, scene.render.engine, scene.drm_view.render_shadows]
            if state != watch.kept(_followed):
                watch.kept(_followed)[:] = state
                with _logging_errors():
                    render_lights.update(scene, _watched_lights(watch), watch.time)
    return None


@contextmanager
def _logging_errors() -> Iterator[None]:
    try:
        yield
    except InputError as error:
        log.error("Render lights were not updated: %s", error)


def _render_began(*_: object) -> None:
    """The compositor and the sequencer may render other scenes too."""
    _due.update(all_layer_keys())


def _render_ended(*_: object) -> None:
    _due.clear()


def _frame_changed(scene: Scene, depsgraph: Depsgraph) -> None:
    if depsgraph.mode != "RENDER":
        _changed(scene, depsgraph)
        return
    layer = layer_key(scene, depsgraph.view_layer)
    if scene.drm_view.has_render_lights and layer in _due:
        _due.remove(layer)
        discard(_followed)
        with _logging_errors():
            lights, time = _rendered_lights(depsgraph), seconds(depsgraph.scene_eval)
            render_lights.update(scene, lights, time, rendering=True)


def _needs_render_light(placement: Placement) -> bool:
    """A Blender light from a library cannot be darkened, so it goes on shining for itself."""
    source = placement.source
    return carries_light(source) and not (source.type == "LIGHT" and source.library)


def _watched_lights(watch: Watch) -> list[Light]:
    return [e.light for e in watch.entries.values() if e.light and _needs_render_light(e.placement)]


def _rendered_lights(depsgraph: Depsgraph) -> tuple[Light, ...]:
    """A render animates only its own copies of objects, so values must be read from those."""
    context: Any = SimpleNamespace(
        scene=depsgraph.scene,
        view_layer=depsgraph.view_layer,
        evaluated_depsgraph_get=lambda: depsgraph,
    )
    survey = Survey(context)
    carriers = [p for p in survey.placements if p.is_object and _needs_render_light(p)]
    lights = placed_lights(
        survey,
        carriers,
        lambda objects, unit: read_copies([o.evaluated_get(depsgraph) for o in objects], unit),
    )
    return tuple(shared_settings(depsgraph.scene_eval).resolve(lights))


def _saving(*_: object) -> None:
    """Scripts run no timers, and their files may be rendered without the extension."""
    scene = bpy.context.scene
    if bpy.app.background and scene.drm_view.has_render_lights:
        watch = watched(bpy.context)
        with _logging_errors():
            render_lights.update(scene, _watched_lights(watch), watch.time)


TIMERS = (_follow,)
HANDLERS = (
    ("depsgraph_update_post", _changed),
    ("frame_change_post", _frame_changed),
    ("render_pre", _render_began),
    ("render_complete", _render_ended),
    ("render_cancel", _render_ended),
    ("save_pre", _saving),
)
