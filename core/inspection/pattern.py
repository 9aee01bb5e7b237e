"""A light's horizontal and vertical pattern, sampled for polar plots."""

from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from ..formats.srgb import to_srgb
from ..lights import Light, Source, Volume
from ..shading import Rig
from ..shading.arrays import Floats
from ..shapes.poses import unplaced

RINGS = (0.25, 0.5, 0.75, 1.0)
DEGREES_BETWEEN_SPOKES = 30

_SAMPLES = 720


class Cut(NamedTuple):
    """The pattern in one plane through the light's direction."""

    title: str
    ahead: complex
    """Where the light points in the plot, with 1 to the right and 1j up."""
    turn: int
    """1 if angles grow counterclockwise in the plot, and -1 if clockwise."""
    angles: NDArray[np.float64]
    """Degrees from the direction, rising from -180 to 180. Positive is right, or up."""
    radii: Floats
    """The brightest channel, as a share of the pattern's peak."""
    hues: Floats
    """sRGB at full brightness."""

    def place(self, angles: Any, radii: Any) -> Any:
        """Points of the plot, as complex numbers in the unit circle."""
        return radii * self.ahead * np.exp(1j * self.turn * np.radians(angles))


class Pattern(NamedTuple):
    horizontal: Cut
    vertical: Cut
    peak: float
    distance: float
    """In meters from the light."""


def sample_pattern(light: Light, distance: float | None = None) -> Pattern:
    """The pattern of a resolved light, switched on. A source shows ambient plus diffuse light."""
    if distance is None:
        distance = min(min(light.size) / 4 if isinstance(light, Volume) else 1, light.reach / 2)
    if isinstance(light, Source):
        both = np.add(light.ambient_color, light.diffuse_color)  # type: ignore[arg-type]
        light = light.replace_unchecked({"diffuse_color": tuple(both)})
    angles = _angles(light)
    aside, ahead = np.sin(np.radians(angles)), np.cos(np.radians(angles))
    offsets = np.array([[aside, 0 * aside, ahead], [0 * aside, aside, ahead]]).transpose(0, 2, 1)
    colors = Rig(unplaced(light)).pattern(0, offsets * distance)
    levels = colors.max(axis=2)
    peak = float(levels.max())
    hues = to_srgb(colors / np.maximum(levels, 1e-30)[..., None])
    radii = levels / (peak or 1)
    return Pattern(
        Cut("Horizontal, from above", 1j, -1, angles, radii[0], hues[0]),
        Cut("Vertical, from the side", 1, 1, angles, radii[1], hues[1]),
        peak,
        distance,
    )


def _angles(light: Light) -> NDArray[np.float64]:
    """All around, and as many again across each width, so that a narrow beam keeps its shape."""
    lobe = getattr(light, "lobe", None)
    halves = [lobe.horizontal_width / 2, lobe.vertical_width / 2] if lobe else [light.half_angle]
    spans = {180.0, *(min(half * 1.05, 180) for half in halves)}
    return np.unique([np.linspace(-span, span, _SAMPLES + 1) for span in spans])
