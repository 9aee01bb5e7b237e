"""What an eye sees along a path."""

from collections.abc import Iterator
from functools import cached_property
from typing import TYPE_CHECKING, Any, NamedTuple

import numpy as np

from ..errors import InputError
from ..lights import Lights
from ..wording import counted
from .changes import find_spans
from .observer import Indices, Observer, Sightings
from .paths import RESOLUTION, Centered, Doubles, Path
from .states import COLORS, STATES
from .viewing import Viewing

if TYPE_CHECKING:
    from ..rays import Casters

MOST_SAMPLES = 200_000_000


class Change(NamedTuple):
    """A place at which a lamp starts to look different."""

    lamp: str
    before: str
    after: str
    position: float
    bearing: float
    elevation: float
    distance: float


class Tallies(NamedTuple):
    """Stretches of the path, and how many lamps show each color over each."""

    start: Doubles
    end: Doubles
    counts: Indices


class Observation:
    def __init__(self, observer: Observer, path: Path) -> None:
        self.observer = observer
        self.path = path.around(tuple(observer.lamps["location"].mean(axis=0)))
        steps = observer.viewing.steps if path.extent else 0
        if len(observer) * steps > MOST_SAMPLES:
            raise InputError(
                f"{counted(len(observer), 'lamp')} at {steps:,} steps are more than the limit of "
                f"{MOST_SAMPLES:,} samples; choose fewer lights or steps"
            )
        self.shares = np.linspace(0, 1, steps + 1)
        """How far along the path each sample is."""
        self.spans = find_spans(observer, self.path)

    def __str__(self) -> str:
        lamps, conditions = counted(len(self.observer), "lamp"), self.observer.viewing.conditions()
        terrain = "" if self.observer.terrain is None else ", with terrain"
        one_place = isinstance(self.path, Centered) and not self.path.extent
        place = f", at {self.path.MEASURE} {self.path.label(0)}" * one_place
        return f"{lamps} from {self.path}{place}, {conditions}{terrain}"

    def sightings(self, lamps: Indices, shares: Doubles) -> Sightings:
        """Each lamp from the share of the way in the same row."""
        return self.observer.sightings(lamps, self.path.eyes(shares))

    def samples(self, lamp: int) -> Sightings:
        """One lamp at every step."""
        return self.sightings(np.full(len(self.shares), lamp), self.shares)

    def spans_of(self, lamp: int) -> range:
        return range(*self._first_spans[lamp : lamp + 2])

    def changes(self, lamp: int | None = None) -> Iterator[Change]:
        """The changes of one lamp or of all. On a full circle, the start may be one."""
        spans, seen = self.spans, self.span_starts
        for number in range(len(self.observer)) if lamp is None else [lamp]:
            name, rows = self.observer.name(number), self.spans_of(number)
            for row in rows if self.path.is_closed else rows[1:]:
                before, after = spans.state[rows[row - rows.start - 1]], spans.state[row]
                if before != after:
                    position = self.path.positions(spans.start[row])
                    numbers = position, seen.bearing[row], seen.elevation[row], seen.distance[row]
                    rounded = (round(float(value), 5) for value in numbers)
                    yield Change(name, STATES[before], STATES[after], *rounded)

    @cached_property
    def span_starts(self) -> Sightings:
        return self.sightings(self.spans.lamp, self.spans.start)._replace(state=self.spans.state)

    @cached_property
    def tallies(self) -> Tallies:
        """The lamps together. Neighboring stretches differ in their counts."""
        spans = self.spans
        edges, at = np.unique(np.concatenate([spans.start, spans.end]), return_inverse=True)
        steps = np.zeros((len(edges), len(STATES)), np.int64)
        np.add.at(steps, (at[: len(spans.lamp)], spans.state), 1)
        np.add.at(steps, (at[len(spans.lamp) :], spans.state), -1)
        # Two sectors that meet do so only to within rounding.
        lengths = np.diff(edges) * self.path.extent
        kept = lengths >= min(RESOLUTION, lengths.max())
        starts, counts = edges[:-1][kept], steps.cumsum(axis=0)[:-1][kept, : len(COLORS)]
        new = np.diff(counts, axis=0, prepend=-1).any(axis=1)
        inner = starts[new][1:]
        return Tallies(np.append(0, inner), np.append(inner, 1), counts[new])

    @cached_property
    def _first_spans(self) -> Indices:
        return np.searchsorted(self.spans.lamp, np.arange(len(self.observer) + 1))


def observe(
    lights: Lights, along: Path, terrain: "Casters | None" = None, **viewing: Any
) -> Observation:
    """What an eye sees of light points along a path. The keywords are the fields of `Viewing`."""
    return Observation(Observer(lights, Viewing(**viewing), terrain), along)
