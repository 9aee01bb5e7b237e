"""A bar chart of times, on a logarithmic scale."""

import math
from collections.abc import Mapping
from html import escape

_LEFT, _DECADE, _ROW = 350, 90, 24
_SHORTEST = 1e-3


def svg(groups: Mapping[str, Mapping[str, float]]) -> str:
    def x(seconds: float) -> float:
        return _LEFT + _DECADE * math.log10(max(seconds / _SHORTEST, 1.1))

    parts, y = [], 10
    for title, times in groups.items():
        y += _ROW
        parts.append(f'<text x="12" y="{y}" font-weight="bold">{escape(title)}</text>')
        for name, seconds in times.items():
            y += _ROW
            fill = "#d97706" if name.startswith("DRM") else "#94a3b8"
            parts += [
                f'<text x="{_LEFT - 8}" y="{y}" text-anchor="end">{escape(name)}</text>',
                f'<path d="M{_LEFT} {y - 13}H{x(seconds):.0f}v17H{_LEFT}z" fill="{fill}"/>',
                f'<text x="{x(seconds) + 6:.0f}" y="{y}">{seconds:.2g} s</text>',
            ]
    y += _ROW
    parts.append(f'<text x="{_LEFT}" y="{y}">Logarithmic scale, from 1 ms</text>')
    size, font = f'width="780" height="{y + 14}"', 'font-family="sans-serif" font-size="12"'
    head = [
        f'<svg xmlns="http://www.w3.org/2000/svg" {size} {font}>',
        f'<rect {size} fill="#fff"/>',
    ]
    return "\n".join([*head, *parts, "</svg>\n"])
