"""The spot that each light point makes on a screen. The viewport and pictures both draw these.

A screen spans two powers of ten, and the lights of a night scene span eight. So a spot follows
the logarithm of the light that reaches the eye: first it brightens, then it grows and glows.
"""

from functools import cache
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from ..observing import atmosphere
from ..shading import Rig
from .camera import Camera
from .options import ViewOptions
from .stage import Floats

EXTENT = 14.0
"""How far the glow reaches, in radii of the core."""

# In powers of ten above the least light that an eye sees.
_FULL_BRIGHTNESS, _FULL_SIZE = 3.0, 9.0

_REFERENCE_HEIGHT = 720  # pixels; spots grow with the picture
_SMALLEST_RADIUS = 0.75  # pixels; a smaller spot would flicker as it moves between pixels
_PROFILE_STEPS = 256


class Glare(NamedTuple):
    """One entry for each lamp that a camera sees, whatever stands in the way."""

    lamps: NDArray[np.intp]
    """The rows in the rig's `lamps`."""
    x: Floats
    y: Floats
    depths: Floats
    """Meters along the camera's axis."""
    slack: Floats
    """A surface that is no more meters than this in front of a lamp does not hide it."""
    radii: Floats
    """Of the core, in pixels."""
    glows: Floats
    """The strength of the glow, as a share of the core's."""
    colors: Floats
    """Linear RGB in the middle of the core, at most 1."""

    def only(self, kept: NDArray[np.bool_]) -> "Glare":
        rows = np.flatnonzero(kept)
        return self if len(rows) == len(kept) else Glare(*_rows(rows, *self))


def glare(rig: Rig, camera: Camera, options: ViewOptions) -> Glare:
    """How the light points of a rig, as they stand at its time, appear to a camera."""
    lights, owners = rig.tables.lights, rig.lamps["light"].astype(np.intp)
    colors = rig.toward(camera.eye)
    levels = np.maximum(np.maximum(colors[:, 0], colors[:, 1]), colors[:, 2])
    candela = atmosphere.candela_or_assumed(lights["candela_value"]) * lights["is_point"]
    right, up, depths = camera.in_view(rig.lamps["location"])
    distances = np.sqrt(right * right + up * up + depths * depths)
    lux = atmosphere.illuminance(
        candela.astype(np.float32).take(owners) * levels, distances, options.visibility
    )
    across, upward = camera.pixels_per_meter(depths)
    x, y = right * across + float(camera.center[0]), up * upward + float(camera.center[1])
    width, height = camera.size
    in_frame = (depths > camera.near) & (x >= 0) & (x < width) & (y >= 0) & (y < height)
    lamps = np.flatnonzero(in_frame & (lux >= atmosphere.THRESHOLD))
    if len(lamps) < len(owners):
        x, y, depths, distances, upward, levels, lux, owners, colors = _rows(
            lamps, x, y, depths, distances, upward, levels, lux, owners, colors
        )

    powers = np.minimum(np.log10(lux / atmosphere.THRESHOLD), _FULL_SIZE).astype(np.float32)
    brightness = np.square(0.2 + 0.8 * np.minimum(powers / _FULL_BRIGHTNESS, 1))
    radii = (0.9 + 0.04 * powers * powers) * (options.point_size * height / _REFERENCE_HEIGHT)
    brightness *= np.minimum(radii / _SMALLEST_RADIUS, 1)
    lamp_radii = (lights["light_diameter"] / 2).take(owners)
    radii = np.clip(np.maximum(radii, lamp_radii * upward), _SMALLEST_RADIUS, max(height / 8, 1))
    # Some of the light that the air scatters out of the ray comes back as a halo.
    scattered = 1 - atmosphere.transmission(distances, options.visibility)
    glows = (0.03 * powers + 0.12 * scattered).astype(np.float32)
    colors *= (brightness / levels)[:, None]
    slack = lamp_radii + 0.02 + 1e-4 * distances
    return Glare(lamps, x, y, depths, slack, radii, glows, colors)


def _rows(rows: NDArray[np.intp], *columns: NDArray[Any]) -> list[NDArray[Any]]:
    return [column.take(rows, axis=0) for column in columns]


@cache
def profile() -> Floats:
    """The core and the glow of a spot, at even steps from its middle out to `EXTENT`."""
    radii = np.linspace(0, EXTENT, _PROFILE_STEPS)
    core = np.exp(-(radii**3))
    glow = (1 + (radii / 1.4) ** 2) ** -1.15 * (1 - (radii / EXTENT) ** 2) ** 2
    return np.column_stack([core, glow * (1 - core)]).astype(np.float32)
