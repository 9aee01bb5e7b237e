"""Polar plots of patterns: as an SVG page, and as pixels for a panel."""

import re
from collections.abc import Iterator, Sequence
from functools import cache
from itertools import groupby
from typing import Any
from xml.sax.saxutils import escape

import numpy as np
from numpy.typing import NDArray

from ..shading.arrays import Floats
from .pattern import DEGREES_BETWEEN_SPOKES, RINGS, Cut, Pattern

_BACKGROUND, _GRID = (0.11, 0.11, 0.12), (0.42, 0.42, 0.45)
_FILL_OPACITY, _GRID_OPACITY = 0.85, 0.5
_SPOKES = range(-180 + DEGREES_BETWEEN_SPOKES, 181, DEGREES_BETWEEN_SPOKES)

_RADIUS, _WIDTH, _ROW_HEIGHT, _CENTER_Y = 150, 800, 460, 270
_NOT_IN_XML = re.compile("[\x00-\x08\x0b\x0c\x0e-\x1f\ud800-\udfff\ufffe\uffff]")


def to_svg(patterns: Sequence[tuple[str, Pattern]]) -> str:
    """A page with a titled row of two plots for each pattern."""
    height = _ROW_HEIGHT * len(patterns)
    lines = [
        f'<svg xmlns="http://www.w3.org/2000/svg" width="{_WIDTH}" height="{height}" '
        f'viewBox="0 0 {_WIDTH} {height}" font-family="sans-serif" font-size="12" fill="#d8d8dc">',
        f'<rect width="{_WIDTH}" height="{height}" fill="{_hex(_BACKGROUND)}"/>',
    ]
    for row, (title, pattern) in enumerate(patterns):
        top = row * _ROW_HEIGHT
        scale = f"The outer ring is {pattern.peak:.4g}, at {pattern.distance:.4g} m from the light"
        lines.append(_text(20 + (top + 30) * 1j, title, 'font-size="18"'))
        lines.append(_text(20 + (top + 50) * 1j, scale))
        for x, cut in ((_WIDTH / 4, pattern.horizontal), (_WIDTH * 3 / 4, pattern.vertical)):
            shift = f"translate({x:g} {top + _CENTER_Y})"
            lines += [f'<g transform="{shift}" text-anchor="middle">', *_svg_cut(cut), "</g>"]
    return "\n".join([*lines, "</svg>\n"])


def to_pixels(cut: Cut, size: int) -> Floats:
    """A square of sRGB and alpha, with the bottom row first."""
    places, grid = _canvas(size)
    angles = cut.turn * np.angle(places / cut.ahead, deg=True)
    nearest = np.minimum(np.searchsorted(cut.angles, angles), len(cut.angles) - 1)
    filled = _FILL_OPACITY * (np.abs(places) < cut.radii[nearest])[..., None]
    colors = cut.hues[nearest] * filled + np.multiply(_BACKGROUND, 1 - filled)
    colors += (_GRID - colors) * _GRID_OPACITY * grid[..., None]
    pixels = np.ones((size, size, 4), np.float32)
    pixels[..., :3] = (colors[::2, ::2] + colors[1::2, 1::2]) / 2
    return pixels


@cache
def _canvas(size: int) -> tuple[NDArray[np.complex128], NDArray[np.float64]]:
    """Places in the plot at twice the resolution, and how much of each the grid covers."""
    line = np.linspace(-1.06, 1.06, 2 * size)
    places = line + 1j * line[:, None]
    radii, half = np.abs(places), DEGREES_BETWEEN_SPOKES / 2
    off_spoke = np.radians(np.abs((np.angle(places, deg=True) + half) % (2 * half) - half))
    to_ring = np.abs(radii[..., None] - RINGS).min(axis=2)
    gaps = np.minimum(to_ring, np.where(radii < 1, radii * off_spoke, 1))
    return places, np.clip(1.5 - gaps * size * 0.6, 0, 1)


def _svg_cut(cut: Cut) -> Iterator[str]:
    def on_page(angles: Any, radii: Any) -> Any:
        return np.conj(cut.place(angles, radii)) * _RADIUS

    yield _text(-(_RADIUS + 42) * 1j, cut.title, 'font-size="14"')
    outline, start = on_page(cut.angles, cut.radii), 0
    yield f'<g opacity="{_FILL_OPACITY}" stroke-width="0.6" stroke-linejoin="round">'
    for color, run in groupby(map(_hex, cut.hues)):
        stop = start + len(list(run))
        if cut.radii[start:stop].any():
            # Reaching to the next run's first angle leaves no gap between two colors.
            edge = on_page(cut.angles[min(stop, len(outline) - 1)], cut.radii[stop - 1])
            corners = " ".join(f"{p.real:.2f},{p.imag:.2f}" for p in [*outline[start:stop], edge])
            yield f'<polygon points="0,0 {corners}" fill="{color}" stroke="{color}"/>'
        start = stop
    yield f'</g><g fill="none" stroke="{_hex(_GRID)}" opacity="{_GRID_OPACITY}">'
    yield from (f'<circle r="{ring * _RADIUS:g}"/>' for ring in RINGS)
    for end in on_page(np.array(_SPOKES), 1):
        yield f'<line x2="{end.real:.2f}" y2="{end.imag:.2f}"/>'
    yield "</g>"
    yield from (_text(on_page(angle, 1.13) + 4j, f"{angle}°") for angle in _SPOKES)
    for ring in RINGS[:-1]:
        yield _text(on_page(165, ring) + 4j, f"{ring:.0%}", 'font-size="10" fill="#8a8a92"')


def _text(place: complex, words: str, style: str = "") -> str:
    content = escape(_NOT_IN_XML.sub("\N{REPLACEMENT CHARACTER}", words))
    return f'<text x="{place.real:.1f}" y="{place.imag:.1f}" {style}>{content}</text>'


def _hex(color: Any) -> str:
    return "#" + bytes(round(255 * float(channel)) for channel in color).hex()
