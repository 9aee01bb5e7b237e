"""Finding where along a path each lamp's state changes: by a scan, and then by bisection."""

import math
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from .observer import Indices, Observer
from .paths import RESOLUTION, Doubles, Path
from .states import States

PAIRS_AT_ONCE = 1 << 17
_FINEST_SCAN = 3600
_SCAN_BUDGET = 1_000_000


class Spans(NamedTuple):
    """Stretches over which a lamp looks the same, by lamp and then in order along the path.

    Starts and ends are shares of the way, from 0 to 1.
    """

    lamp: Indices
    start: Doubles
    end: Doubles
    state: States


_Starts = tuple[Indices, Doubles, States]


def find_spans(observer: Observer, path: Path) -> Spans:
    lamps = np.arange(len(observer))
    if path.extent < 2 * RESOLUTION:
        zeros = np.zeros(len(lamps))
        return Spans(lamps, zeros, zeros + 1, observer.states(lamps, path.eyes(zeros)))
    steps = observer.viewing.steps
    steps *= max(1, min(_FINEST_SCAN, _SCAN_BUDGET // len(lamps)) // steps)
    grid = np.linspace(0, 1, steps + 1)
    eyes = path.eyes(grid)
    groups = np.array_split(lamps, min(len(lamps), math.ceil(len(lamps) * steps / PAIRS_AT_ONCE)))
    scans = [_scan(observer, path, group, grid, eyes) for group in groups]
    at_start, nearest, aimed, *brackets = map(np.concatenate, zip(*scans, strict=True))
    starts = [(lamps, np.zeros(len(lamps)), at_start), *_bisect(observer, path, *brackets)]
    spans = _joined(*map(np.concatenate, zip(*starts, strict=True)))
    # A beam can be narrower than a step, so each lamp is also tried where it should be brightest.
    for peaks, on_axis in ((nearest, False), (aimed, True)):
        shares = _peaks(observer, path, grid[peaks], 1 / steps, on_axis)
        starts += _around(observer, path, spans, shares, 1 / steps)
        spans = _joined(*map(np.concatenate, zip(*starts, strict=True)))
    lengths = (spans.end - spans.start) * path.extent
    longest = np.maximum.reduceat(lengths, np.searchsorted(spans.lamp, lamps))
    kept = lengths >= np.minimum(RESOLUTION, longest[spans.lamp])
    return _joined(spans.lamp[kept], spans.start[kept], spans.state[kept])


def _scan(
    observer: Observer, path: Path, lamps: Indices, grid: Doubles, eyes: Doubles
) -> tuple[NDArray[Any], ...]:
    """First states, the steps nearest to each lamp and to its axis, and the steps with a change."""
    states = observer.states(np.repeat(lamps, len(grid)), np.tile(eyes, (len(lamps), 1)))
    states = states.reshape(len(lamps), -1)
    rows, steps = np.nonzero(states[:, 1:] != states[:, :-1])
    places, forward = observer.lamps["location"][lamps] - eyes[0], observer.lamps["forward"][lamps]
    eyes = eyes - eyes[0]
    squares = np.square(eyes).sum(1) + np.square(places).sum(1)[:, None]
    squares -= 2 * np.einsum("ik,kj->ij", places, eyes.T.copy())
    ahead = np.einsum("ik,kj->ij", forward, eyes.T.copy()) - (forward * places).sum(1)[:, None]
    aimed = (ahead / np.sqrt(np.maximum(squares, 1e-12))).argmax(axis=1)
    ends = grid[steps], grid[steps + 1], states[rows, steps], states[rows, steps + 1]
    return states[:, 0].copy(), squares.argmin(axis=1), aimed, lamps[rows], *ends


def _bisect(
    observer: Observer,
    path: Path,
    lamps: Indices,
    lows: Doubles,
    highs: Doubles,
    before: States,
    after: States,
) -> list[_Starts]:
    """Where new states start between lows and highs. A third state in between splits the search."""
    found = []
    while len(lamps):
        done = (highs - lows) * path.extent < RESOLUTION / 1000 + 1e-14 * path.extent
        found.append((lamps[done], highs[done], after[done]))
        middles = (lows + highs) / 2
        states = observer.states(lamps, path.eyes(middles))
        # Each search goes on in whichever of its two halves still holds a change.
        rows, half = np.nonzero(np.stack([before, after], 1) != states[:, None])
        rows, later = rows[~done[rows]], half[~done[rows]] == 1
        lamps, middles, states = lamps[rows], middles[rows], states[rows]
        lows, before = np.where(later, middles, lows[rows]), np.where(later, states, before[rows])
        highs, after = np.where(later, highs[rows], middles), np.where(later, after[rows], states)
    return found


def _peaks(observer: Observer, path: Path, near: Doubles, step: float, on_axis: bool) -> Doubles:
    """Within a step of `near`, where the eye is nearest to each lamp, or to its axis."""
    places, forward = observer.lamps["location"].copy(), observer.lamps["forward"].copy()

    def remoteness(shares: Doubles) -> Doubles:
        offsets = path.eyes(shares) - places
        distances = np.sqrt(np.einsum("ij,ij->i", offsets, offsets)) + 1e-12
        return np.asarray(
            -np.einsum("ij,ij->i", offsets, forward) / distances if on_axis else distances
        )

    best, least = near, remoteness(near)
    while (step := step / 2) * path.extent > RESOLUTION / 4:
        for shares in (np.maximum(best - step, 0), np.minimum(best + step, 1)):
            values = remoteness(shares)
            best, least = np.where(values < least, shares, best), np.minimum(values, least)
    return best


def _around(
    observer: Observer, path: Path, spans: Spans, shares: Doubles, step: float
) -> list[_Starts]:
    """The changes to either side of one place for each lamp, where the spans have it wrong."""
    lamps = np.arange(len(observer))
    rows = np.searchsorted(2 * spans.lamp + spans.start, 2 * lamps + shares, "right") - 1
    states = observer.states(lamps, path.eyes(shares))
    wrong = states != spans.state[rows]
    lamps, rows, shares, states = lamps[wrong], rows[wrong], shares[wrong], states[wrong]
    lows = np.maximum(spans.start[rows], np.floor(shares / step) * step)
    highs = np.minimum(spans.end[rows], np.ceil(shares / step) * step)
    known = spans.state[rows]
    return [
        *_bisect(observer, path, lamps, lows, shares, known, states),
        *_bisect(observer, path, lamps, shares, highs, states, known),
    ]


def _joined(lamps: Indices, starts: Doubles, states: States) -> Spans:
    """Spans that cover the whole path, from the places at which states start."""
    order = np.lexsort((starts, lamps))
    lamps, starts, states = lamps[order], starts[order], states[order]
    first = np.diff(lamps, prepend=-1) != 0
    new = first | (np.diff(states, prepend=-1) != 0)
    lamps, starts, states, first = (
        lamps[new],
        np.where(first, 0, starts)[new],
        states[new],
        first[new],
    )
    return Spans(lamps, starts, np.where(np.roll(first, -1), 1, np.roll(starts, -1)), states)
