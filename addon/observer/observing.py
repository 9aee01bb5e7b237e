"""Observing the open scene with the panel's settings."""

from itertools import islice
from pathlib import Path
from typing import Any

import bpy
from bpy.types import Context

from ...core.errors import InputError, located
from ...core.observing import Eye, Viewing, paths, read_expectations, verify
from ...core.observing.observation import Observation
from ...core.observing.observer import Observer
from ...core.observing.reports import Report
from ...core.observing.reports.tables import MOST_ROWS, stretches
from ...core.observing.states import COLORS, SWATCHES, tally
from ...core.wording import counted
from ..scene import bindings
from ..scene.properties import DATA_VERSION
from ..scene.units import meters_per_unit, seconds
from .properties import SHAPED
from .scenery import curve_of, place_of, terrain_of


def scene_report(context: Context, along_path: bool, expectations: bool) -> Report:
    settings, unit = context.scene.drm_observer, meters_per_unit(context.scene)
    if settings.version > DATA_VERSION:
        raise InputError("these settings were saved by a newer DRM Lights; update to use them")
    file = expectation_file(context)
    if expectations and not file:
        raise InputError("choose an expectation file")
    expected = read_expectations(file) if expectations and file else ()
    path = _path(context, settings, unit) if along_path else None
    from ..exchange.files import authored_lights  # the formats load on first use

    lights = authored_lights(context).document
    terrain = terrain_of(context) if settings.use_terrain else None
    observation = None
    if path:
        viewing = bindings.read(settings.viewing, Viewing, unit).replace(
            only=settings.only or "*", time=seconds(context.scene)
        )
        observation = Observation(Observer(lights, viewing, terrain), path)
    with located(file):
        verdicts = verify(lights, expected, terrain)
    settings.version = DATA_VERSION
    return Report(Path(bpy.data.filepath).name or context.scene.name, observation, verdicts)


def expectation_file(context: Context) -> Path | None:
    name = context.scene.drm_observer.expectations
    return Path(bpy.path.abspath(name)) if name else None


def show(report: Report, results: Any) -> None:
    """Put a report into the panel's lists."""
    if observation := report.observation:
        results.stretches.clear()
        for stretch in islice(stretches(observation), MOST_ROWS):
            row = results.stretches.add()
            row.name, row.state, row.swatch = stretch.lamp, stretch.state, SWATCHES[stretch.state]
            row.place = stretch.place if observation.path.extent else ""
            row.intensity = f"{stretch.peak:.3g}" if stretch.state in COLORS else ""
        results.active_stretch, results.summary = 0, _summary(observation, len(results.stretches))
    if report.verdicts:
        results.verdicts.clear()
        for verdict in report.verdicts:
            row = results.verdicts.add()
            row.name, row.failure = verdict.name, verdict.failure
        results.score = report.score()
        results.active_verdict = next((i for i, v in enumerate(report.verdicts) if v.failure), 0)


def _summary(observation: Observation, rows: int) -> str:
    counts, lamps = observation.tallies.counts, len(observation.observer)
    changes = counted(len(observation.spans.lamp) - lamps, "change")
    seen = tally(counts[0]) if len(counts) == 1 else changes
    return f"{counted(lamps, 'lamp')}: {seen}" + f" (first {rows} rows)" * (rows == MOST_ROWS)


def _path(context: Context, settings: Any, unit: float) -> paths.Path:
    name = settings.path_class
    if name in SHAPED:
        path = bindings.read(getattr(settings, name), SHAPED[name], unit)
        return path.around(place_of(context, settings.center)) if settings.center else path
    if name == Eye.CLASS:
        if not (eye := settings.eye_object or context.scene.camera):
            raise InputError("choose an object for the eye, or give the scene a camera")
        return Eye(location=place_of(context, eye))
    if not settings.curve:
        raise InputError("choose a curve for the eye to follow")
    return curve_of(context, settings.curve)
