"""The SVG plots of the page. A state's name is also its CSS class."""

import math
from collections.abc import Iterator
from html import escape

import numpy as np
from numpy.typing import ArrayLike

from ...wording import printable
from ..observation import Observation
from ..observer import across_the_view
from ..paths import Bearings, Doubles
from ..states import OFF, STATES

MOST_LAMPS = 48
MOST_RINGS = 12
MOST_DOTS = 5000

_WIDTH, _LEFT, _RIGHT, _ROW = 920, 170, 890, 44


def figures(observation: Observation) -> Iterator[str]:
    if not observation.path.extent:
        yield _view(observation)
        return
    if isinstance(observation.path, Bearings):
        yield _rose(observation)
    yield _strips(observation)


def text(words: object) -> str:
    return escape(printable(str(words)))


def _strips(observation: Observation) -> str:
    """A strip for each lamp: its intensity along the path, filled with its color."""
    path, lamps = observation.path, _spread(observation, MOST_LAMPS)
    height = _ROW * len(lamps)
    first, last = path.limits
    parts = []
    for tick in _ticks(first, last):
        share = (tick - first) / (last - first)
        parts.append(_upright(_x(share), height, path.label(share)))
    for place, lamp in enumerate(lamps):
        name, floor = observation.observer.name(lamp), _ROW * (place + 1) - 10
        curves = [(row, *_curve(observation, row)) for row in observation.spans_of(lamp)]
        peak = max(float(levels.max()) for _, _, levels in curves)
        parts.append(_label(_LEFT - 10, floor - 8, _short(name), "end", "name"))
        parts.append(_label(_LEFT - 10, floor + 5, f"peak {peak:.3g}" if peak else "unseen", "end"))
        for row, shares, levels in curves:
            tops = floor - levels / (peak or 1) * (_ROW - 18)
            xs, ys = [*_x(shares), *_x(shares[[-1, 0]])], [*tops, floor + 3, floor + 3]
            parts.append(_span_shape(observation, row, xs, ys))
    caption = f"Color and intensity by {path.MEASURE}, each strip scaled to its own peak"
    return _figure(parts, height + 24, caption + _share_shown(observation, len(lamps)))


def _curve(observation: Observation, row: int) -> tuple[Doubles, Doubles]:
    """The intensity across one span, or 0 if it is not seen."""
    lamp, start, end, state = (column[row] for column in observation.spans)
    if state >= OFF:
        return np.array([start, end]), np.zeros(2)
    shares = np.linspace(start, end, 9 + 2 * math.ceil((end - start) * 120))
    margin = (end - start) / 1000
    inside = shares.clip(start + margin, end - margin)
    return shares, observation.sightings(np.full(len(shares), lamp), inside).intensity.astype(float)


def _rose(observation: Observation) -> str:
    """The sectors as a chart draws them, with a ring for each lamp."""
    path, spans, lamps = observation.path, observation.spans, _spread(observation, MOST_RINGS)
    middle, outer, inner = 200, 160, 40
    pitch = (outer - inner) / len(lamps)

    def around(bearings: Doubles | int, radius: Doubles) -> tuple[Doubles, Doubles]:
        turn = np.radians(bearings)
        return _WIDTH / 2 - np.sin(turn) * radius, middle + np.cos(turn) * radius

    parts = []
    for bearing in range(0, 360, 30):
        (x1, x2, x), (y1, y2, y) = around(bearing, np.array([0, outer + 4, outer + 22]))
        parts += [_line(x1, y1, x2, y2), _label(x, y + 4, f"{bearing:03}°")]
    for place, lamp in enumerate(lamps):
        name, edge = observation.observer.name(lamp), inner + pitch * place
        parts.append(_label(20, 30 + 18 * place, f"{place + 1}. {_short(name)}", "start"))
        for row in observation.spans_of(lamp):
            start, end = spans.start[row], spans.end[row]
            arc = path.positions(np.linspace(start, end, 2 + int((end - start) * 180)))
            radii = np.repeat([edge, edge + pitch - 2], len(arc))
            outline = around(np.concatenate([arc, arc[::-1]]), radii)
            parts.append(_span_shape(observation, row, *outline))
    caption = "Sectors from above, north up, lamp 1 innermost; bearings run toward the light"
    return _figure(parts, 2 * middle, caption + _share_shown(observation, len(lamps)))


def _view(observation: Observation) -> str:
    """Each lamp where the eye finds it."""
    lamps, height = _spread(observation, MOST_DOTS), 220
    seen = observation.sightings(np.array(lamps), np.zeros(len(lamps)))
    across = across_the_view(seen.bearing)
    (left, right), (bottom, top) = _padded(across), _padded(-seen.elevation)
    parts = [
        _upright(_x((tick - left) / (right - left)), height, f"{round(tick % 360, 6):g}°")
        for tick in _ticks(left, right)
    ]
    for tick in _ticks(bottom, top, 4):
        y = height * (top - tick) / (top - bottom)
        parts += [_line(_LEFT, y, _RIGHT, y), _label(_LEFT - 10, y + 4, f"{tick:g}°", "end")]
    xs, ys = _x((across - left) / (right - left)), height * (top + seen.elevation) / (top - bottom)
    radius = 7 if len(lamps) < 50 else 2.5
    for row in np.argsort(-seen.state, kind="stable"):
        state = STATES[seen.state[row]]
        hint = text(f"{observation.observer.name(lamps[row])}: {state}")
        parts.append(
            f'<circle class="{state}" cx="{xs[row]:.1f}" cy="{ys[row]:.1f}" r="{radius}">'
            f"<title>{hint}</title></circle>"
        )
    caption = "The view from the eye, by bearing and by angle above its horizon"
    return _figure(parts, height + 24, caption + _share_shown(observation, len(lamps)))


def _spread(observation: Observation, most: int) -> list[int]:
    count = len(observation.observer)
    return [round(lamp) for lamp in np.linspace(0, count - 1, min(count, most))]


def _share_shown(observation: Observation, shown: int) -> str:
    count = len(observation.observer)
    return f" ({shown:,} of {count:,} lamps, evenly picked)" * (shown < count)


def _padded(values: Doubles) -> tuple[float, float]:
    margin = max(float(np.ptp(values)) / 8, 0.1)
    return values.min() - margin, values.max() + margin


def _ticks(first: float, last: float, most: int = 12) -> list[float]:
    low, high = sorted((first, last))
    unit = 10.0 ** math.floor(math.log10((high - low) / most))
    step = next(n * unit for n in (1, 2, 3, 5, 10, 20) if (high - low) / (n * unit) <= most)
    return [n * step + 0.0 for n in range(math.ceil(low / step), math.floor(high / step) + 1)]


def _x(share: Doubles | float) -> Doubles:
    return np.asarray(_LEFT + (_RIGHT - _LEFT) * share)


def _short(name: str) -> str:
    return name if len(name) <= 22 else f"{name[:12]}…{name[-9:]}"


def _span_shape(observation: Observation, row: int, xs: ArrayLike, ys: ArrayLike) -> str:
    lamp, start, end, state = (column[row] for column in observation.spans)
    name, place = observation.observer.name(lamp), observation.path.stretch(start, end)
    outline = " ".join(f"{x:.1f},{y:.1f}" for x, y in np.column_stack([xs, ys]))
    hint = text(f"{name}: {STATES[state]}, {place}")
    return f'<polygon class="{STATES[state]}" points="{outline}"><title>{hint}</title></polygon>'


def _upright(x: Doubles, height: float, words: str) -> str:
    return _line(float(x), 0, float(x), height) + _label(float(x), height + 16, words)


def _line(x1: float, y1: float, x2: float, y2: float) -> str:
    return f'<line x1="{x1:.1f}" y1="{y1:.1f}" x2="{x2:.1f}" y2="{y2:.1f}"/>'


def _label(x: float, y: float, words: str, anchor: str = "middle", style: str = "tick") -> str:
    place = f'x="{x:.1f}" y="{y:.1f}" text-anchor="{anchor}"'
    return f'<text class="{style}" {place}>{text(words)}</text>'


def _figure(parts: list[str], height: float, caption: str) -> str:
    return (
        f'<figure><svg viewBox="0 0 {_WIDTH} {height}" role="img" aria-label="{caption}">'
        f"{''.join(parts)}</svg><figcaption>{caption}</figcaption></figure>\n"
    )
