"""Where a picture is taken from and when, and the files that it goes to."""

import re
from dataclasses import dataclass, replace
from pathlib import Path
from typing import Any, Self

from ..errors import InputError, located
from ..lights.fields import LARGEST, Number, Triple, Vector, Whole

DEFAULT_SIZE = (1280, 720)
DEFAULT_FIELD_OF_VIEW = 50.0
DEFAULT_FPS = 24.0
LAST_FRAME = 1048574  # Blender's limit

_SIDE = Whole("", 1, 8192, "pixels")
_FRAME = Whole("", -LAST_FRAME, LAST_FRAME)
_CHECKS = {
    "eye": Vector(""),
    "look_at": Vector(""),
    "fly_to": Vector(""),
    "field_of_view": Number("", 0.001, 170, "degrees"),
    "time": Number("", -LARGEST, unit="seconds"),
    "fps": Number("", 0.001, 10000),
}


@dataclass(frozen=True)
class Shot:
    """Lengths are world meters. What is left out comes from the scene, or suits the lights."""

    eye: Triple | None = None
    look_at: Triple | None = None
    fly_to: Triple | None = None
    """Where the eye is in the last frame."""
    field_of_view: float | None = None
    size: tuple[int, int] | None = None
    time: float | None = None
    frames: range | None = None
    fps: float | None = None

    def __post_init__(self) -> None:
        for name, field in _CHECKS.items():
            if (value := getattr(self, name)) is not None:
                with located(name):
                    self.__dict__[name] = field.clean(value)
        with located("size"):
            for side in self.size or ():
                _SIDE.clean(side)
        if self.frames is not None:
            if not self.frames:
                raise InputError("frames: the last must not come before the first")
            with located("frames"):
                _FRAME.clean(self.frames[0]), _FRAME.clean(self.frames[-1])
            if self.time is not None:
                raise InputError("give either a time or frames")
        if self.fly_to and not (self.eye and self.frames):
            raise InputError("fly_to: a flight needs an eye to start from, and frames")

    def replace(self, **changes: Any) -> Self:
        return replace(self, **changes)

    @property
    def has_own_camera(self) -> bool:
        return bool(self.eye or self.look_at)

    def times(self, fps: float, now: float) -> list[float]:
        """The time of each frame. Frame 1 is time 0, as on Blender's timeline."""
        if self.frames is None:
            return [now if self.time is None else self.time]
        return [(frame - 1) / (self.fps or fps) for frame in self.frames]

    def files(self, output: Path) -> list[Path]:
        """A file for each frame. Its number takes the place of `####`, or else ends the name."""
        if output.suffix.lower() != ".png":
            raise InputError(f"{output}: a picture's name must end in .png")
        if self.frames is None:
            return [output]
        stem = output.stem if "#" in output.stem else output.stem + "####"
        before, marks, after = re.split(r"(#+)", stem, maxsplit=1)
        return [output.with_stem(f"{before}{n:0{len(marks)}d}{after}") for n in self.frames]
