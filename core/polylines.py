"""Places at an even spacing along polylines."""

from collections.abc import Iterable

import numpy as np
from numpy.typing import ArrayLike, NDArray

from .errors import InputError

MOST_PLACES = 10_000_000


def spaced_along(
    polylines: Iterable[ArrayLike], spacing: float
) -> tuple[NDArray[np.float64], NDArray[np.float64]]:
    """Points every `spacing` from the start of each polyline, and the unit tangents there.

    A closed polyline gets no second point on its first.
    """
    points, tangents, total = [np.empty((0, 3))], [np.empty((0, 3))], 0
    for polyline in polylines:
        corners = np.asarray(polyline, np.float64)
        steps = np.diff(corners, axis=0)
        lengths = np.linalg.norm(steps, axis=1)
        moves = lengths > 0
        if not moves.any():
            continue
        ends = np.cumsum(lengths[moves])
        # The slack keeps the last point of a 60 m line at 10 m from being lost to rounding.
        slack = -1e-4 if np.array_equal(corners[0], corners[-1]) else 1e-4
        count = int(ends[-1] / spacing + slack) + 1
        if (total := total + count) > MOST_PLACES:
            raise InputError(f"a spacing of {spacing:g} m gives more than {MOST_PLACES:,} places")
        distances = spacing * np.arange(count)
        segment = np.minimum(np.searchsorted(ends, distances, "right"), len(ends) - 1)
        along = (steps[moves] / lengths[moves, None])[segment]
        points.append(corners[1:][moves][segment] - along * (ends[segment] - distances)[:, None])
        tangents.append(along)
    return np.concatenate(points), np.concatenate(tangents)
