"""One file of a batch: what is asked, and what came of it."""

import hashlib
import json
import time
from collections.abc import Iterable
from dataclasses import dataclass, field
from functools import cached_property
from pathlib import Path
from typing import Any, Literal

from ... import __version__
from ...core.baking.options import BakeOptions
from ...core.baking.report import BakeReport
from ...core.errors import InputError
from ...core.formats.companions import with_companions
from ...core.lights import LightDocument
from ..blender import blender

Stamps = dict[str, list[int] | None]
"""The size and modification time of files, by absolute path. None for a file that is missing."""


@dataclass(frozen=True)
class Task:
    source: Path
    output: Path


@dataclass(frozen=True)
class Settings:
    """What all the files of a batch have in common."""

    options: BakeOptions
    lights: LightDocument | None
    embed_lights: bool
    variables: dict[str, float]
    time: float | None
    unlit: bool

    def to_json(self) -> dict[str, Any]:
        return {
            "options": self.options.to_json(),
            "variables": self.variables,
            "time": self.time,
            "unlit": self.unlit,
        }

    @cached_property
    def digest(self) -> str:
        """Differs whenever the settings could give another result."""
        lights = None if self.lights is None else self.lights.to_json()
        text = json.dumps([__version__, self.to_json(), lights, self.embed_lights], sort_keys=True)
        return hashlib.sha256(text.encode()).hexdigest()


@dataclass
class Outcome:
    status: Literal["baked", "up_to_date", "failed", "unfinished"]
    error: str | None = None
    seconds: float = 0.0
    report: BakeReport | None = None
    stamps: Stamps = field(default_factory=dict)
    notes: list[str] = field(default_factory=list)
    """On the output: what its format holds and loses."""


def perform(task: Task, settings: Settings) -> Outcome:
    """Bake one file in this process."""
    # Inputs are stamped early, so that one which is edited during the bake counts as changed.
    seen = stamps(task.source)

    def stamp_inputs(paths: Iterable[Path]) -> None:
        seen.update(stamps(*paths) | seen)

    with blender():
        from ...addon.exchange.baking import bake_file

        started = time.perf_counter()
        try:
            report, notes = bake_file(
                task.source,
                task.output,
                settings.options,
                settings.lights,
                settings.variables,
                embed_lights=settings.embed_lights,
                time=settings.time,
                unlit=settings.unlit,
                on_read=stamp_inputs,
            )
        except InputError as error:
            return Outcome("failed", str(error), time.perf_counter() - started)
    seen |= stamps(*with_companions(task.output))
    return Outcome("baked", None, time.perf_counter() - started, report, seen, notes)


def stamps(*paths: Path) -> Stamps:
    found: Stamps = {}
    for path in paths:
        try:
            status = path.stat()
            found[str(path.absolute())] = [status.st_size, status.st_mtime_ns]
        except OSError:
            found[str(path.absolute())] = None
    return found
