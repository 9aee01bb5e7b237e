"""Ambient occlusion. Every point looks in the same directions, so there is no noise."""

from collections.abc import Iterator
from functools import partial

import numpy as np
from numpy.typing import NDArray

from ..rays.directions import over_hemisphere
from ..shading.arrays import Floats, Indices, Points
from ..shading.ordering import spatial_order
from ..threads import in_parallel, thread_count
from .lookouts import Lookouts, tangent_frames
from .options import BakeOptions
from .shadows import Shadows

_RAYS_PER_TASK = 1 << 17


def occlude(
    shadows: Shadows, lookouts: Lookouts, options: BakeOptions, ambient: Floats, light: Floats
) -> Iterator[float]:
    """Scale the RGBA `ambient` by the open share of each point's sky; take the loss from `light`.

    Gives the share that is done now and then.
    """
    wanted = ambient[:, :3].any(axis=1) & lookouts.normals.any(axis=1)
    if not wanted.any():
        return
    points = spatial_order(lookouts.points, np.flatnonzero(wanted).astype(np.int32))
    rays = options.occlusion_distance * over_hemisphere(options.occlusion_rays)
    openness = partial(_openness, shadows, lookouts, rays)
    stride = _RAYS_PER_TASK // len(rays) * thread_count()
    for start in range(0, len(points), stride):
        step = points[start : start + stride]
        shares = np.concatenate(in_parallel(openness, np.array_split(step, thread_count())))
        before = ambient[step, :3]
        ambient[step, :3] = after = before * shares[:, None]
        light[step, :3] = np.maximum(light[step, :3] - before, 0) + after
        yield (start + len(step)) / len(points)


def _openness(shadows: Shadows, lookouts: Lookouts, rays: Points, points: Indices) -> Floats:
    steps = (rays @ tangent_frames(lookouts.normals[points]).transpose(1, 0, 2)).reshape(-1, 3)

    def is_blocked(
        chosen: NDArray[np.intp] | slice, starts: Points, nudges: Floats
    ) -> NDArray[np.bool_]:
        return shadows.blocked(starts, starts + steps[chosen], nudges)

    shares = lookouts.shares(shadows.casters, np.repeat(points, len(rays)), is_blocked)
    return np.asarray(shares.reshape(-1, len(rays)).mean(axis=1))
