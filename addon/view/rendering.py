"""Pictures of a Blender scene. No render engine runs, and the scene stays as it was."""

import math
from collections.abc import Generator, Mapping
from contextlib import ExitStack, closing
from pathlib import Path
from typing import Any

from bpy.types import Context, Object, Scene

from ...core.errors import InputError
from ...core.files import PathLike
from ...core.float32 import as_typed
from ...core.lights import LightDocument
from ...core.shading import Rig
from ...core.viewing.camera import Camera
from ...core.viewing.options import ViewOptions
from ...core.viewing.rendering import Frame, Moment, frames
from ...core.viewing.shots import LAST_FRAME, Shot
from ..scene.modes import object_mode
from ..scene.reading import scene_lights
from ..scene.survey import Survey
from ..scene.units import seconds
from ..scene.visibility import as_rendered
from .properties import view_options
from .staging import read_stage


def render_scene(
    context: Context,
    output: PathLike,
    shot: Shot | None = None,
    options: ViewOptions | None = None,
) -> list[Frame]:
    """Write a PNG of the scene, or one for each frame. Options default to the scene's own."""
    return list(
        scene_frames(context, Path(output), shot or Shot(), vars(options) if options else {})
    )


def scene_frames(
    context: Context,
    output: Path,
    shot: Shot,
    overrides: Mapping[str, Any],
    camera: Camera | Object | None = None,
    extra_lights: LightDocument | None = None,
) -> Generator[Frame, None, None]:
    """`render_scene` frame by frame, with `overrides` of the scene's options. Close it to stop."""
    shot = shot.replace(size=shot.size or _resolution(context.scene))
    moments = _moments(context, shot, overrides, camera, extra_lights or LightDocument())
    with closing(moments):
        yield from frames(moments, output, shot)


def _moments(
    context: Context,
    shot: Shot,
    overrides: Mapping[str, Any],
    camera: Camera | Object | None,
    extra_lights: LightDocument,
) -> Generator[Moment, None, None]:
    scene = context.scene
    fps = scene.render.fps / as_typed(scene.render.fps_base)
    with object_mode(context), ExitStack() as undo:
        if moves := shot.frames is not None or shot.time is not None:
            undo.callback(scene.frame_set, scene.frame_current, subframe=scene.frame_subframe)
        for time in shot.times(fps, seconds(scene)):
            if moves:
                frame = min(max(round(1 + time * fps, 6), -LAST_FRAME), LAST_FRAME)
                scene.frame_set(math.floor(frame), subframe=frame % 1)
            with as_rendered(context):
                survey = Survey(context)
                document = scene_lights(survey, not extra_lights).document.merged(extra_lights)
                options = view_options(scene).replace(**overrides)
                stage = read_stage(survey, options)
                if not (document or stage.bodies):
                    raise InputError("There are no lights or meshes to render")
                chosen = None if shot.has_own_camera else camera or scene.camera
                if isinstance(chosen, Object):
                    chosen = _camera(chosen, survey, shot)
            yield Moment(Rig(document, time), stage, options, chosen)


def _resolution(scene: Scene) -> tuple[int, int]:
    render = scene.render
    share = render.resolution_percentage / 100
    return max(int(render.resolution_x * share), 1), max(int(render.resolution_y * share), 1)


def _camera(obj: Object, survey: Survey, shot: Shot) -> Camera:
    if obj.type != "CAMERA" or obj.data.type not in ("PERSP", "ORTHO"):
        raise InputError(f'"{obj.name}" is not a perspective or orthographic camera')
    assert shot.size is not None
    evaluated, render = obj.evaluated_get(survey.depsgraph), survey.scene.render
    projection = evaluated.calc_matrix_camera(
        survey.depsgraph,
        x=shot.size[0],
        y=shot.size[1],
        scale_x=render.pixel_aspect_x,
        scale_y=render.pixel_aspect_y,
    )
    camera = Camera.from_matrices(evaluated.matrix_world, projection, shot.size, survey.unit)
    return camera.zoomed(shot.field_of_view) if shot.field_of_view else camera
