"""Reports for programs: JSON and CSV, with every sample."""

import json
from collections.abc import Iterator
from typing import Any

import numpy as np

from ...wording import csv_cell
from ..observation import Observation
from ..observer import Sightings
from ..paths import Doubles
from ..states import COLORS, OFF, STATES
from .tables import Report

FORMAT = "drm-observation"
VERSION = 1

_LAMPS_AT_ONCE = 256
_NUMBERS = {
    "position": "%.10g",
    **dict.fromkeys("xyz", "%.10g"),
    **dict.fromkeys(("intensity", "r", "g", "b", "lux"), "%.6g"),
    "distance": "%.4f",
    **dict.fromkeys(("bearing", "elevation"), "%.5f"),
}


def as_json(report: Report) -> Iterator[str]:
    verdicts = [
        {"name": verdict.name, "passed": verdict.passed, "failure": verdict.failure}
        for verdict in report.verdicts
    ]
    head = {"format": FORMAT, "version": VERSION, "passed": report.passed, "expectations": verdicts}
    observation = report.observation
    members = (head | _overview(observation) if observation else head).items()
    yield "{" + ",\n".join(f'"{key}": {json.dumps(value)}' for key, value in members)
    if observation:
        yield ',\n"lamps": ['
        for lamp, samples in _samples(observation):
            yield ("," if lamp else "") + "\n" + json.dumps(_lamp(observation, lamp, samples))
        yield "\n]"
    yield "}\n"


def as_csv(report: Report) -> Iterator[str]:
    """A row for each sample and each change or, without an observation, for each verdict."""
    observation = report.observation
    if not observation:
        yield "expectation,passed,failure\n"
        for verdict in report.verdicts:
            yield f"{csv_cell(verdict.name)},{verdict.passed:d},{csv_cell(verdict.failure)}\n"
        return
    yield f"lamp,row,state,visible,{','.join(_NUMBERS)}\n"
    line = f"%s,%s,%s,%d,{','.join(_NUMBERS.values())}\n"
    starts = _rows(observation, observation.spans.start, observation.span_starts)
    for lamp, samples in _samples(observation):
        name, changes = csv_cell(observation.observer.name(lamp)), observation.spans_of(lamp)[1:]
        rows = [("change", starts[row]) for row in changes]
        rows += [("sample", row) for row in _rows(observation, observation.shares, samples)]
        rows.sort(key=lambda row: row[1][0])
        yield "".join(
            line % (name, kind, STATES[int(state)], state < OFF, *numbers)
            for kind, (_, state, *numbers) in rows
        )


def _samples(observation: Observation) -> Iterator[tuple[int, Sightings]]:
    shares, count = observation.shares, len(observation.observer)
    batch = max(1, min(_LAMPS_AT_ONCE, 100_000 // len(shares)))
    for first in range(0, count, batch):
        lamps = np.arange(first, min(first + batch, count))
        seen = observation.sightings(np.repeat(lamps, len(shares)), np.tile(shares, len(lamps)))
        for index, lamp in enumerate(lamps.tolist()):
            rows = slice(index * len(shares), (index + 1) * len(shares))
            yield lamp, Sightings._make(column[rows] for column in seen)


def _rows(observation: Observation, shares: Doubles, seen: Sightings) -> Any:
    """The share of the way, the state, and then the columns of `_NUMBERS`."""
    path = observation.path
    places = path.positions(shares), path.eyes(shares).round(6) + 0.0
    return np.column_stack([shares, seen.state, *places, *seen[1:]]).tolist()


def _overview(observation: Observation) -> dict[str, Any]:
    path, (starts, ends, counts) = observation.path, observation.tallies
    stretches = zip(
        _positions(observation, starts), _positions(observation, ends), counts.tolist(), strict=True
    )
    return {
        "path": path.to_json(),
        "viewing": observation.observer.viewing.to_json(),
        "terrain": observation.observer.terrain is not None,
        "positions": _positions(observation, observation.shares),
        "eyes": path.eyes(observation.shares).round(6).tolist(),
        "together": [
            {
                "start": start,
                "end": end,
                "counts": {c: n for c, n in zip(COLORS, row, strict=True) if n},
            }
            for start, end, row in stretches
        ],
    }


def _lamp(observation: Observation, lamp: int, samples: Sightings) -> dict[str, Any]:
    return {
        "name": observation.observer.name(lamp),
        "changes": [change._asdict() for change in observation.changes(lamp)],
        "state": [STATES[state] for state in samples.state.tolist()],
        "visible": (samples.state < OFF).tolist(),
        "lux": samples.lux.tolist(),
        **{
            name: getattr(samples, name).astype(np.float64).round(6).tolist()
            for name in ("intensity", "color", "distance", "bearing", "elevation")
        },
    }


def _positions(observation: Observation, shares: Doubles) -> Any:
    return observation.path.positions(shares).round(5).tolist()
