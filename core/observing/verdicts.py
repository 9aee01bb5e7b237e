"""Whether expectations hold."""

from collections.abc import Iterable, Iterator
from functools import lru_cache
from typing import TYPE_CHECKING, NamedTuple

import numpy as np
from numpy.typing import NDArray

from ..errors import located
from ..lights import LightDocument, Lights
from ..lights.fields import place_in_list
from ..wording import listed
from .changes import PAIRS_AT_ONCE
from .choosing import NamedPoints
from .expectations import Expectation
from .observation import Observation
from .observer import Observer, across_the_view
from .paths import RESOLUTION, Doubles
from .states import COLORS, OFF, STATES, tally

if TYPE_CHECKING:
    from ..rays import Casters


class Verdict(NamedTuple):
    name: str
    failure: str
    """What was expected, and what was seen where. Empty if the expectation holds."""
    observation: Observation

    @property
    def passed(self) -> bool:
        return not self.failure

    def __str__(self) -> str:
        return f"pass  {self.name}" if self.passed else f"FAIL  {self.name}: {self.failure}"


def verify(
    lights: Lights, expectations: Iterable[Expectation], terrain: "Casters | None" = None
) -> list[Verdict]:
    """A verdict on each expectation."""
    document, verdicts = LightDocument.of(lights), []
    points_under = lru_cache(maxsize=16)(lambda pairs: NamedPoints(document, dict(pairs)))
    for index, expected in enumerate(expectations):
        with located(place_in_list("expectation", index, expected.name)):
            points = points_under(tuple(expected.variables.items()))
            observation = Observation(Observer(points, expected, terrain), expected.path)
        failure = next(_miscounts(expected, observation), "") or next(
            _sampled_failures(expected, observation), ""
        )
        verdicts.append(Verdict(expected.name or f"expectation {index + 1}", failure, observation))
    return verdicts


def _miscounts(expected: Expectation, observation: Observation) -> Iterator[str]:
    starts, ends, counts = observation.tallies
    for wanted, holds in _claims_on_counts(expected, counts, len(observation.observer)):
        if not holds.all():
            row = int(holds.argmin())
            where = _where(observation, "from " + observation.path.stretch(starts[row], ends[row]))
            unseen = _unseen(observation, (starts[row] + ends[row]) / 2)
            yield f"expected {wanted}; saw {tally(counts[row])}{where}{unseen}"


def _claims_on_counts(
    expected: Expectation, counts: NDArray[np.int64], lamps: int
) -> Iterator[tuple[str, NDArray[np.bool_]]]:
    """Each claim in words, and whether each row of counts meets it."""
    seen = counts.sum(axis=1)
    if expected.each == "nothing":
        yield "nothing", seen == 0
    elif expected.each:
        matching = seen if expected.each == "visible" else counts[:, COLORS.index(expected.each)]
        yield f"{lamps:,} {expected.each}", matching == lamps
    if expected.colors is not None:
        present = [color in expected.colors for color in COLORS]
        yield " and ".join(expected.colors) or "nothing", ((counts > 0) == present).all(axis=1)
    if expected.counts is not None:
        wanted = [expected.counts.get(color, 0) for color in COLORS]
        yield tally(wanted), (counts == wanted).all(axis=1)
    if expected.left_to_right is not None:
        wanted = [expected.left_to_right.count(color) for color in COLORS]
        yield tally(wanted), (counts == wanted).all(axis=1)
    if expected.minimum_intensity is not None:
        yield "a lamp in sight", seen > 0


def _sampled_failures(expected: Expectation, observation: Observation) -> Iterator[str]:
    """Order and intensity vary without any change of state, so they are tried at each step."""
    if not (expected.left_to_right or expected.minimum_intensity):
        return
    shares, step = observation.shares, max(1, PAIRS_AT_ONCE // len(observation.observer))
    for first in range(0, len(shares), step):
        yield from _failures_at(expected, observation, shares[first : first + step])


def _failures_at(expected: Expectation, observation: Observation, shares: Doubles) -> Iterator[str]:
    path, count = observation.path, len(observation.observer)
    margin = min(0.5, RESOLUTION / (path.extent or 1))  # a path may end on the edge of a sector
    sightings = observation.sightings(
        np.tile(np.arange(count), len(shares)), np.repeat(shares.clip(margin, 1 - margin), count)
    )
    states = sightings.state.reshape(-1, count)
    seen = states < OFF
    intensities = np.where(seen, sightings.intensity.reshape(-1, count), np.inf)
    too_dim = intensities.min(axis=1) < (expected.minimum_intensity or 0) * (1 - 1e-6)
    out_of_order = np.zeros_like(too_dim)
    if wanted := expected.left_to_right:
        places = np.where(seen, across_the_view(sightings.bearing.reshape(-1, count), seen), np.inf)
        orders = np.take_along_axis(states, places.argsort(kind="stable")[:, : len(wanted)], 1)
        out_of_order = (orders != list(map(STATES.index, wanted))).any(axis=1)
        out_of_order &= seen.sum(axis=1) == len(wanted)  # else it is a seam between two sectors
    for row in np.flatnonzero(out_of_order | too_dim):
        where, dimmest = (
            _where(observation, f"at {path.label(shares[row])}"),
            intensities[row].argmin(),
        )
        if wanted and out_of_order[row]:
            order = listed(STATES[state] for state in orders[row])
            yield f"expected {listed(wanted)} from left to right; saw {order}{where}"
        else:
            yield (
                f"expected an intensity of at least {expected.minimum_intensity:g}; "
                f"{observation.observer.name(dimmest)} has {intensities[row, dimmest]:.4g}{where}"
            )


def _where(observation: Observation, words: str) -> str:
    return f" {words}" if observation.path.extent else ""


def _unseen(observation: Observation, share: float) -> str:
    """Why lamps are not seen from a place, as in " (3 dark, 1 hidden)"."""
    spans = observation.spans
    states = spans.state[(spans.start <= share) & (share < spans.end)]
    counts = zip(np.bincount(states, minlength=len(STATES))[OFF:], STATES[OFF:], strict=True)
    reasons = ", ".join(f"{count:,} {reason}" for count, reason in counts if count)
    return reasons and f" ({reasons})"
