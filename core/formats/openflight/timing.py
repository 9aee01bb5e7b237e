"""Behaviors as the animation of light points, and back."""

import math
from collections import defaultdict
from types import SimpleNamespace
from typing import NamedTuple

from ...float32 import as_typed
from ...lights import Behavior, Flashing, Light, Rotating, Strobing
from ...lights.behaviors import SHORTEST_PERIOD
from ...lights.fields import Triple
from . import layouts
from .colors import NO_COLOR, WHITE

SEQUENCE, ROTATING, STROBE, MORSE = range(4)
_ON, _OFF, _COLOR_CHANGE = range(3)
MOST_STEPS = 1000


class Animation(NamedTuple):
    kind: int
    period: float
    delay: float
    duration: float
    turns_left: bool = False
    axis: Triple = (0.0, 0.0, 1.0)
    steps: tuple[tuple[int, float, int], ...] = ()
    """The state, seconds and color of each step of a sequence."""

    def numbers(self) -> list[float]:
        return [*self[:5], *self.axis, *(value for step in self.steps for value in step)]


def kept_behaviors(light: Light) -> list[Behavior]:
    """Those that one animation can hold: flashes that share a period, or else one rotation."""
    flashes = [b for b in light.behaviors if isinstance(b, Flashing | Strobing)]
    turns: list[Behavior] = [b for b in light.behaviors if isinstance(b, Rotating)]
    in_step: list[Behavior] = [b for b in flashes if b.period == flashes[0].period]
    return in_step[: MOST_STEPS // 2 - 1] or turns[:1]


def animation_of(light: Light) -> Animation | None:
    behaviors = kept_behaviors(light)
    if behaviors and isinstance(turn := behaviors[0], Rotating):
        period = abs(turn.period)
        width = light.lobe.horizontal_width if hasattr(light, "lobe") else 360
        return Animation(ROTATING, period, 0, period * width / 360, turn.period < 0)
    flashes = [b for b in behaviors if isinstance(b, Flashing | Strobing)]
    if not flashes:
        return None
    period, delay = flashes[0].period, min(flash.delay for flash in flashes)
    spans = []
    for flash in flashes:
        start = (flash.delay - delay) % period
        end = start + min(getattr(flash, "duration", period / 2), period)
        spans += [(start, min(end, period)), (0, end - period)]
    steps, time = [], 0.0
    for start, end in sorted(spans):
        if end > (start := max(start, time)):
            steps += [(_OFF, start - time, 0), (_ON, end - start, 0)]
            time = end
    steps = [step for step in (*steps, (_OFF, period - time, 0)) if step[1] > 0]
    duration = sum(seconds for state, seconds, _ in steps if state == _ON)
    return Animation(SEQUENCE, period, delay, duration, steps=tuple(steps))


def animation_record(animation: Animation, index: int) -> bytes:
    flags = layouts.ANIMATION_ROTATES if animation.kind == ROTATING else layouts.ANIMATION_FLASHES
    fields = {
        name: getattr(animation, name) for name in ("kind", "period", "delay", "duration", "axis")
    }
    head = layouts.ANIMATION.pack(
        name=f"Animation {index}".encode(),
        index=index,
        flags=flags | layouts.ANIMATION_TURNS_LEFT * animation.turns_left,
        step_count=len(animation.steps),
        **fields,
    )
    steps = b"".join(layouts.ANIMATION_STEP.pack(*step) for step in animation.steps)
    return layouts.record(layouts.Op.ANIMATION, head[4:] + steps)


def animation_in_palette(entry: SimpleNamespace) -> Animation:
    size = layouts.ANIMATION_STEP.size
    count = max(min(entry.step_count, len(entry.rest) // size), 0)
    steps = layouts.ANIMATION_STEP.iter_unpack(entry.rest[: count * size])
    turns_left = bool(entry.flags & layouts.ANIMATION_TURNS_LEFT)
    return _animation(entry.kind, entry, turns_left)._replace(steps=tuple(steps))


def animation_in_node(node: SimpleNamespace) -> Animation | None:
    if not node.flags & (layouts.POINT_ROTATES | layouts.POINT_FLASHES):
        return None
    kind = ROTATING if node.flags & layouts.POINT_ROTATES else STROBE
    return _animation(kind, node, bool(node.flags & layouts.POINT_TURNS_LEFT))


def is_supported(animation: Animation) -> bool:
    return animation.kind in (SEQUENCE, ROTATING, STROBE) and len(animation.steps) <= MOST_STEPS


def behaviors_by_color(animation: Animation | None, has_lobe: bool) -> dict[int, list[Behavior]]:
    """A sequence that changes color is a light for each. `NO_COLOR` is the lamp's own."""
    steady: dict[int, list[Behavior]] = {NO_COLOR: []}
    if animation is None or not is_supported(animation):
        return steady
    period, steps = animation.period, animation.steps
    if animation.kind == SEQUENCE and steps:
        period = sum(seconds for _, seconds, _ in steps)
    else:
        steps = ((_ON, animation.duration, 0),)
    if period < SHORTEST_PERIOD:
        return steady
    if animation.kind == ROTATING and has_lobe:
        return {NO_COLOR: [Rotating(period=as_typed(-period if animation.turns_left else period))]}
    flashes: dict[int, list[Behavior]] = defaultdict(list)
    time = animation.delay
    for state, seconds, color in steps:
        if state != _OFF:
            # A behavior is dark before its delay, but a sequence has always been running.
            start = time % period
            delay = start - period if start + seconds > period * (1 + 1e-6) else start
            flash = Flashing(
                period=as_typed(period), delay=as_typed(delay), duration=as_typed(seconds)
            )
            flashes[color & WHITE if state == _COLOR_CHANGE else NO_COLOR].append(flash)
        time += seconds
    return flashes or {NO_COLOR: [Flashing(period=as_typed(period), duration=0)]}


def _animation(kind: int, fields: SimpleNamespace, turns_left: bool) -> Animation:
    axis = tuple(fields.axis.tolist()) if math.hypot(*fields.axis) > 0 else (0.0, 0.0, 1.0)
    return Animation(kind, fields.period, fields.delay, fields.duration, turns_left, axis)
