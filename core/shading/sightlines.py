"""Kernels that keep lights apart: each lamp from one point, and one light in many directions."""

import numpy as np

from .compiler import inlined, kernel
from .culling import Points
from .equations import BLOCK, SAMPLES, evaluate, offset_from, seen_color, set_sample
from .surfaces import Floats
from .tables import Row, Table
from .vectorized import ZERO, f32, length


@inlined
def _color(light: Row, samples: Row, i: int, channel: int) -> f32:
    if light.is_point:
        return seen_color(light, samples, i, channel)
    return samples.primary[i] * light.diffuse_color[channel]


@kernel
def toward_point(lights: Table, lamps: Table, point: Points, colors: Floats) -> None:
    """The color that each lamp sends to a point."""
    workspace = np.zeros(1, SAMPLES)
    samples = workspace[0]
    start = 0
    while start < len(lamps):
        owner, count = lamps[start].light, 0
        light = lights[owner]
        while count < BLOCK and start + count < len(lamps) and lamps[start + count].light == owner:
            lamp = lamps[start + count]
            x, y, z = offset_from(light, lamp, point[0], point[1], point[2])
            set_sample(samples, count, lamp, x, y, z)
            count += 1
        evaluate(light, workspace[0], count)
        for i in range(count):
            for channel in range(3):
                color = _color(light, workspace[0], i, channel)
                colors[start + i, channel] = color if lamps[start + i].on else ZERO
        start += count


@kernel
def toward_offsets(lights: Table, offsets: Floats, colors: Floats) -> None:
    """The color that the first light sends to each offset in its own frame."""
    workspace = np.zeros(1, SAMPLES)
    light, samples = lights[0], workspace[0]
    for start in range(0, len(offsets), BLOCK):
        count = min(BLOCK, len(offsets) - start)
        for i in range(count):
            x, y, z = offsets[start + i, 0], offsets[start + i, 1], offsets[start + i, 2]
            samples.x[i], samples.y[i], samples.z[i], samples.d[i] = x, y, z, length(x, y, z)
        evaluate(light, workspace[0], count)
        for i in range(count):
            for channel in range(3):
                colors[start + i, channel] = _color(light, workspace[0], i, channel)
