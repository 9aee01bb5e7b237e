"""How a lamp looks from one place, in a word: its color, or the reason that it is not seen."""

from collections.abc import Iterable

import numpy as np
from numpy.typing import NDArray

# A color takes the name of the nearest of these, with its largest channel scaled to 1.
SHADES = {
    "white": ((1, 1, 1), (1, 0.75, 0.45), (0.7, 0.8, 1)),
    "red": ((1, 0, 0), (1, 0.1, 0.1)),
    "green": ((0, 1, 0), (0, 1, 0.6)),
    "yellow": ((1, 0.9, 0), (1, 0.45, 0)),
    "blue": ((0, 0, 1), (0.1, 0.45, 1)),
    "purple": ((0.6, 0, 1), (1, 0, 0.8)),
}
COLORS = tuple(SHADES)
STATES = (*COLORS, "off", "dark", "faint", "hidden")
"""A state is stored as its index here. Those under `OFF` are seen."""
OFF, DARK, FAINT, HIDDEN = range(len(COLORS), len(STATES))

SWATCHES = {
    "white": (0.96, 0.95, 0.9),
    "red": (1.0, 0.25, 0.22),
    "green": (0.15, 0.85, 0.45),
    "yellow": (1.0, 0.8, 0.15),
    "blue": (0.25, 0.5, 1.0),
    "purple": (0.75, 0.4, 1.0),
    "off": (0.2, 0.2, 0.2),
    "dark": (0.16, 0.19, 0.26),
    "faint": (0.42, 0.48, 0.56),
    "hidden": (0.45, 0.33, 0.22),
}
"""The sRGB color in which reports show each state."""

States = NDArray[np.int8]


def color_states(colors: NDArray[np.float32]) -> States:
    shades = np.array([shade for group in SHADES.values() for shade in group])
    names = np.repeat(np.arange(len(COLORS), dtype=np.int8), list(map(len, SHADES.values())))
    scaled = colors / np.maximum(colors.max(axis=-1, keepdims=True), 1e-30)
    return np.asarray(names[np.square(scaled[..., None, :] - shades).sum(-1).argmin(-1)])


def tally(counts: Iterable[int]) -> str:
    """A count for each color, as in "2 white, 2 red"."""
    pairs = zip(counts, COLORS, strict=False)
    return ", ".join(f"{count:,} {color}" for count, color in pairs if count) or "nothing"
