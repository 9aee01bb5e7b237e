"""`drm-lights render`"""

import argparse
from collections.abc import Iterator
from pathlib import Path
from typing import TYPE_CHECKING

from ..core.errors import located, unknown
from ..core.formats.kinds import kind_of
from ..core.lights import LightDocument
from ..core.viewing.options import ViewOptions
from ..core.viewing.shots import DEFAULT_FIELD_OF_VIEW, DEFAULT_FPS, DEFAULT_SIZE, Shot
from ..core.wording import counted
from .arguments import (
    POINT,
    add_fields,
    add_output,
    add_variables,
    as_wrong_usage,
    given_fields,
    number,
)
from .blender import blender, load_lights
from .console import log, warn

if TYPE_CHECKING:
    from ..core.viewing.rendering import Frame


def add_arguments(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("scene", type=Path, metavar="SCENE", help="a scene or a light document")
    add_output(parser, "the PNG to write; a frame's number takes the place of ####")
    parser.add_argument("--lights", type=Path, metavar="FILE", help="lights to add to the scene's")
    add_variables(parser)

    view = parser.add_argument_group("camera").add_argument
    view("--camera", metavar="NAME", help="a camera of the scene (default: the active one)")
    view("--eye", **POINT, help="look from here, in meters")
    view("--look-at", **POINT, help="look toward here (default: the middle of the lights)")
    view("--fly-to", **POINT, help="move the eye to here in the course of the frames")
    view(
        "--fov",
        type=number,
        metavar="DEGREES",
        help=f"the view's width (default: the camera's, or {DEFAULT_FIELD_OF_VIEW:g})",
    )
    view(
        "--size",
        type=int,
        nargs=2,
        metavar=("WIDTH", "HEIGHT"),
        help="in pixels (default: the scene's, or {} {})".format(*DEFAULT_SIZE),
    )

    when = parser.add_argument_group("time").add_argument
    when("--time", type=number, metavar="T", help="in seconds (default: the scene's frame, or 0)")
    when("--frames", type=int, nargs=2, metavar=("FIRST", "LAST"), help="frame 1 is time 0")
    when("--fps", type=number, help=f"frames a second (default: the scene's, or {DEFAULT_FPS:g})")
    add_fields(parser, ViewOptions)


def run(arguments: argparse.Namespace) -> int:
    shot = _shot(arguments)
    extra_lights = load_lights(arguments.lights) if arguments.lights else LightDocument()
    if kind_of(arguments.scene).name == "json" and not arguments.camera:
        written = _logged(_of_document(arguments, shot, extra_lights), shot)
    else:
        with blender():
            written = _logged(_of_scene(arguments, shot, extra_lights), shot)
    first, last = written[0].path, written[-1].path
    seen = counted(max(frame.lamps_seen for frame in written), "light point")
    if first == last:
        print(f"Wrote {first} with {seen} in view")
    else:
        print(f"Wrote {first} to {last} with up to {seen} in view")
    return 0


def _shot(arguments: argparse.Namespace) -> Shot:
    if arguments.camera and (arguments.eye or arguments.look_at):
        arguments.usage_error("give either --camera, or --eye and --look-at")
    with as_wrong_usage(arguments):
        shot = Shot(
            eye=arguments.eye,
            look_at=arguments.look_at,
            fly_to=arguments.fly_to,
            field_of_view=arguments.fov,
            size=arguments.size and tuple(arguments.size),
            time=arguments.time,
            frames=arguments.frames and range(arguments.frames[0], arguments.frames[1] + 1),
            fps=arguments.fps,
        )
        shot.files(arguments.output)
    return shot


def _of_document(
    arguments: argparse.Namespace, shot: Shot, extra_lights: LightDocument
) -> Iterator["Frame"]:
    document = load_lights(arguments.scene)

    from ..core.shading import Rig
    from ..core.viewing.rendering import frames, moments_of

    with located(arguments.scene):
        rig = Rig(document.merged(extra_lights), variables=dict(arguments.variables))
    options = ViewOptions(**given_fields(arguments, ViewOptions))
    return frames(moments_of(rig, shot, options), arguments.output, shot)


def _of_scene(
    arguments: argparse.Namespace, shot: Shot, extra_lights: LightDocument
) -> Iterator["Frame"]:
    import bpy

    from ..addon.exchange.files import open_scene
    from ..addon.scene.writing import add_shared_settings, set_variables
    from ..addon.view.rendering import scene_frames

    warn(arguments.scene, open_scene(arguments.scene))
    with located(arguments.scene):
        scene = bpy.context.scene
        add_shared_settings(extra_lights, scene)
        set_variables(scene, dict(arguments.variables))
        cameras = {obj.name: obj for obj in scene.objects if obj.type == "CAMERA"}
        if arguments.camera and arguments.camera not in cameras:
            raise unknown("camera", arguments.camera, cameras)
        # A file from another program has cameras, but no active one.
        scene.camera = scene.camera or next(iter(cameras.values()), None)
        options = given_fields(arguments, ViewOptions)
        camera = cameras.get(arguments.camera)
        yield from scene_frames(bpy.context, arguments.output, shot, options, camera, extra_lights)


def _logged(frames: Iterator["Frame"], shot: Shot) -> list["Frame"]:
    written = []
    for frame in frames:
        written.append(frame)
        if shot.frames:
            log.info("Frame %d of %d: %s", len(written), len(shot.frames), frame.path)
    return written
