"""The tables for people, which the terminal, the page and the panel all show."""

from collections.abc import Iterator, Sequence
from itertools import islice
from typing import NamedTuple

import numpy as np

from ...wording import counted, printable
from ..observation import Observation
from ..states import OFF, STATES, tally
from ..verdicts import Verdict

MOST_ROWS = 500


class Report(NamedTuple):
    title: str
    observation: Observation | None = None
    verdicts: Sequence[Verdict] = ()

    @property
    def passed(self) -> bool:
        return all(verdict.passed for verdict in self.verdicts)

    def score(self) -> str:
        passed = sum(verdict.passed for verdict in self.verdicts)
        return f"{passed:,} of {counted(len(self.verdicts), 'expectation')} passed"


class Table(NamedTuple):
    header: tuple[str, ...]
    rows: list[tuple[str, ...]]
    words: int
    """How many columns hold words. The rest hold numbers."""
    note: str = ""


class Stretch(NamedTuple):
    """A span as people read it: on a full circle, one that passes the start is not cut there."""

    lamp: str
    state: str
    place: str
    peak: float
    row: int
    """Of the span with which it starts."""


def stretches(observation: Observation) -> Iterator[Stretch]:
    spans, path, shares = observation.spans, observation.path, observation.shares
    for lamp in range(len(observation.observer)):
        name, rows = observation.observer.name(lamp), observation.spans_of(lamp)
        tried = np.concatenate([shares, (spans.start[rows] + spans.end[rows]) / 2])
        seen = observation.sightings(np.full(len(tried), lamp), tried)
        peaks = np.zeros(len(rows))
        for side in ("left", "right"):  # a sample on an edge may belong to the span on either side
            within = np.maximum(np.searchsorted(spans.start[rows], tried, side) - 1, 0)
            np.maximum.at(peaks, within, seen.intensity * (seen.state == spans.state[rows][within]))
        ends = spans.end[rows]
        wraps = path.is_closed and len(rows) > 1 and spans.state[rows[0]] == spans.state[rows[-1]]
        if wraps:
            ends[-1], peaks[-1] = ends[0], max(peaks[0], peaks[-1])
        for row, end, peak in islice(zip(rows, ends, peaks, strict=True), int(wraps), None):
            place = path.stretch(spans.start[row], end)
            yield Stretch(name, STATES[spans.state[row]], place, float(peak), row)


def lamp_table(observation: Observation) -> Table:
    """A row for each stretch over which a lamp looks the same, with the angles where it starts."""
    path, seen = observation.path, observation.span_starts
    found = list(islice(stretches(observation), MOST_ROWS + 1))
    rows = [
        (
            lamp,
            state,
            *[place] * bool(path.extent),
            f"{peak:.3g}" if seen.state[row] < OFF else "",
            f"{round(seen.bearing[row], 3) % 360:.3f}°",
            f"{round(seen.elevation[row], 3) + 0.0:.3f}°",
            f"{seen.distance[row]:,.1f} m",
        )
        for lamp, state, place, peak, row in found[:MOST_ROWS]
    ]
    header: tuple[str, ...]
    if path.extent:
        header = (f"At {path.MEASURE}", "Peak intensity", "Start: bearing", "elevation", "distance")
    else:
        header = ("Intensity", "Bearing", "Elevation", "Distance")
    return Table(("Lamp", "Shows", *header), rows, len(header) - 2, _cut(len(found)))


def tally_table(observation: Observation) -> Table:
    path, (starts, ends, counts) = observation.path, observation.tallies
    if path.is_closed and len(counts) > 1 and np.array_equal(counts[0], counts[-1]):
        starts, ends, counts = starts[1:], np.append(ends[1:-1], ends[0]), counts[1:]
    rows: list[tuple[str, ...]] = [
        (tally(counts[row]), *[path.stretch(starts[row], ends[row])] * bool(path.extent))
        for row in np.arange(len(counts))[:MOST_ROWS]
    ]
    header = ("Together", *[f"At {path.MEASURE}"] * bool(path.extent))
    return Table(header, rows, 2, _cut(len(counts)))


def as_text(report: Report) -> Iterator[str]:
    blocks: list[list[str]] = []
    if observation := report.observation:
        tables = lamp_table(observation), tally_table(observation)
        blocks += [[str(observation)], *map(_aligned, tables)]
    if report.verdicts:
        blocks.append([*map(str, report.verdicts), report.score()])
    yield "\n\n".join("\n".join(map(printable, block)) for block in blocks) + "\n"


def _aligned(table: Table) -> list[str]:
    rows = [table.header, *table.rows]
    widths = [max(map(len, column)) for column in zip(*rows, strict=True)]
    pads = [str.ljust] * table.words + [str.rjust] * len(widths)
    lines = [
        "  ".join(pad(cell, n) for pad, cell, n in zip(pads, row, widths, strict=False)).rstrip()
        for row in rows
    ]
    return lines + [table.note] * bool(table.note)


def _cut(rows: int) -> str:
    return f"These are the first {MOST_ROWS} rows; JSON and CSV hold all." * (rows > MOST_ROWS)
