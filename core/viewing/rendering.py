"""A shot from start to end: frame after frame, to files."""

from collections.abc import Iterable, Iterator
from pathlib import Path
from typing import NamedTuple

from ..files import PathLike
from ..lights import Lights
from ..shading import Rig
from .camera import Camera
from .film import write_png
from .framing import camera_of, framed
from .options import ViewOptions
from .picture import Painter
from .shots import DEFAULT_FPS, Shot
from .stage import Stage


class Moment(NamedTuple):
    """What stands before the camera in one frame."""

    rig: Rig
    stage: Stage
    options: ViewOptions
    camera: Camera | None = None
    """Without one, the shot gives the camera."""


class Frame(NamedTuple):
    """A picture that was written."""

    path: Path
    lamps_seen: int


def render_lights(
    lights: Lights,
    output: PathLike,
    shot: Shot | None = None,
    options: ViewOptions | None = None,
) -> list[Frame]:
    """Write a PNG of lights over level ground, or one for each frame of the shot."""
    shot = shot or Shot()
    return list(frames(moments_of(Rig(lights), shot, options or ViewOptions()), Path(output), shot))


def moments_of(rig: Rig, shot: Shot, options: ViewOptions) -> Iterator[Moment]:
    return (Moment(rig.at(time), Stage(), options) for time in shot.times(DEFAULT_FPS, 0))


def frames(moments: Iterable[Moment], output: Path, shot: Shot) -> Iterator[Frame]:
    """Write a picture of each moment, and give it when it is written."""
    paths, painter = shot.files(output), Painter()
    for number, (path, moment) in enumerate(zip(paths, moments, strict=True)):
        rig, stage, options, camera = moment
        if camera is None:
            if not (shot.eye and shot.look_at):
                shot = framed(shot, rig, stage)
            camera = camera_of(shot, number / max(len(paths) - 1, 1))
        write_png(painter.paint(rig, camera, stage, options), path)
        yield Frame(path, painter.lamps_seen)
