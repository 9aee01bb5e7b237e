"""Brightness as bands of color, one stop each, so that it can be read off a legend."""

from typing import NamedTuple

from ..lights.fields import Triple

LUMINANCE = (0.2126, 0.7152, 0.0722)
"""How much linear red, green and blue count toward brightness (ITU-R BT.709)."""

# sRGB, from dim to bright. Lightness rises throughout, so the order survives color blindness.
_PALETTE = "000000 1b0c50 33308f 2a5fa8 1f8a9b 2fae7c 84cc4a e3d926 ffe9a0 ffffff"


class Band(NamedTuple):
    lowest: float
    """The luminance at which the band begins. It ends where the next one begins."""
    color: Triple
    """As displayed, in sRGB."""
    label: str


def bands(top: float) -> list[Band]:
    """From dim to bright. The last holds all from `top` up."""
    colors = [bytes.fromhex(color) for color in _PALETTE.split()]
    starts = [top / 2**stops for stops in range(len(colors) - 2, -1, -1)]
    labels = [f"under {starts[0]:.3g}", *(f"{s:.3g}" for s in starts[:-1]), f"{top:.3g} and over"]
    return [
        Band(lowest, (red / 255, green / 255, blue / 255), label)
        for lowest, (red, green, blue), label in zip([0.0, *starts], colors, labels, strict=True)
    ]
