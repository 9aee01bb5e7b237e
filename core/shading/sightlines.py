"""Kernels that keep lights apart: each lamp from one point, and one light in many directions."""

from .arrays import Floats, Points
from .compiler import inlined, kernel
from .equations import BLOCK, SAMPLES, evaluate, offset_along, seen_color, set_sample
from .intrinsics import scratch
from .tables import Row, Table
from .vectorized import ZERO, f32, length, split


@inlined
def _color(light: Row, samples: Row, i: int, channel: int) -> f32:
    if light.is_point:
        return seen_color(light, samples, i, channel)
    return samples.primary[i] * light.diffuse_color[channel]


@kernel
def toward_point(lights: Table, lamps: Table, point: Points, colors: Floats) -> None:
    """The color that each lamp sends to a point."""
    samples = scratch(SAMPLES)
    x, y, z = split(point[0]), split(point[1]), split(point[2])
    start = 0
    while start < len(lamps):
        owner, count = lamps[start].light, 0
        light = lights[owner]
        while count < BLOCK and start + count < len(lamps) and lamps[start + count].light == owner:
            lamp = lamps[start + count]
            dx, dy = offset_along(0, light, lamp, *x), offset_along(1, light, lamp, *y)
            set_sample(samples, count, lamp, dx, dy, offset_along(2, light, lamp, *z))
            count += 1
        evaluate(light, samples, count)
        for i in range(count):
            for channel in range(3):
                color = _color(light, samples, i, channel)
                colors[start + i, channel] = color if lamps[start + i].on else ZERO
        start += count


@kernel
def toward_offsets(lights: Table, offsets: Floats, colors: Floats) -> None:
    """The color that the first light sends to each offset in its own frame."""
    light, samples = lights[0], scratch(SAMPLES)
    for start in range(0, len(offsets), BLOCK):
        count = min(BLOCK, len(offsets) - start)
        for i in range(count):
            x, y, z = offsets[start + i, 0], offsets[start + i, 1], offsets[start + i, 2]
            samples.x[i], samples.y[i], samples.z[i], samples.d[i] = x, y, z, length(x, y, z)
        evaluate(light, samples, count)
        for i in range(count):
            for channel in range(3):
                colors[start + i, channel] = _color(light, samples, i, channel)
