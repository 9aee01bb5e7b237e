"""What each behavior does to a lamp at a given time."""

import math

import numpy as np

from ..lights import Flashing, Moving, Rotating, Strobing
from .compiler import inlined, kernel
from .tables import Row, Table, class_number

_FLASHING, _STROBING = class_number(Flashing), class_number(Strobing)
_ROTATING, _MOVING = class_number(Rotating), class_number(Moving)

_TWINKLES_PER_SECOND = 8
_TWINKLE_SHARE_ON = 0.7
# Frame 4 at 30 frames a second must not fall a rounding error short of a flash at 0.1 s.
_NUDGE = 1e-9


@inlined
def _flashes(time: float, delay: float, period: float, duration: float) -> bool:
    elapsed = time - delay + _NUDGE
    return elapsed >= 0 and elapsed - period * np.floor(elapsed / period) < duration


@inlined
def _random(a: float, b: float, c: float) -> float:
    """A repeatable number in [0, 1) from three whole numbers, by multiplying and folding bits."""
    state = np.uint64(1)
    for number in (a, b, c):
        state = (state + np.uint64(np.int64(number))) * np.uint64(0x9E3779B97F4A7C15)
        state ^= state >> np.uint64(29)
    return float((state * np.uint64(0xBF58476D1CE4E5B9)) >> np.uint64(40)) / (1 << 24)


@inlined
def _twinkles(time: float, seed: float, lamp: float) -> bool:
    tick = np.floor(time * _TWINKLES_PER_SECOND + _random(seed, lamp, -1.0))
    return _random(seed, lamp, tick) < _TWINKLE_SHARE_ON


@inlined
def _turn(vector: Row, axis: Row, cosine: float, sine: float) -> None:
    """Rodrigues' rotation, in place."""
    x, y, z = vector[0], vector[1], vector[2]
    along = (x * axis[0] + y * axis[1] + z * axis[2]) * (1 - cosine)
    vector[0] = x * cosine + (axis[1] * z - axis[2] * y) * sine + axis[0] * along
    vector[1] = y * cosine + (axis[2] * x - axis[0] * z) * sine + axis[1] * along
    vector[2] = z * cosine + (axis[0] * y - axis[1] * x) * sine + axis[2] * along


@kernel
def advance(lights: Table, behaviors: Table, lamps: Table, mounts: Table, now: float) -> None:
    """Move, turn and switch lamps from their rest state to their state at a time."""
    for index in range(len(lamps)):
        lamp, mount = lamps[index], mounts[index]
        light, time = lights[lamp.light], now - mount.phase
        switched = lit = False
        for number in range(light.first_behavior, light.first_behavior + light.behavior_count):
            behavior = behaviors[number]
            if behavior.class_number == _ROTATING:
                turn = -2 * math.pi * time / behavior.period
                cosine, sine = math.cos(turn), math.sin(turn)
                _turn(lamp.forward, mount.axis, cosine, sine)
                _turn(lamp.up, mount.axis, cosine, sine)
            elif behavior.class_number == _MOVING:
                x, y, z = behavior.direction[0], behavior.direction[1], behavior.direction[2]
                distance = behavior.speed * max(0.0, time - behavior.delay)
                for axis in range(3):
                    share = behavior.direction[axis] / math.sqrt(x * x + y * y + z * z)
                    lamp.location[axis] += share * distance
            else:
                switched = True
                if behavior.class_number == _FLASHING:
                    lit |= _flashes(time, behavior.delay, behavior.period, behavior.duration)
                elif behavior.class_number == _STROBING:
                    lit |= _flashes(time, behavior.delay, behavior.period, behavior.period / 2)
                else:
                    lit |= _twinkles(time, behavior.seed, float(mount.place_in_string))
        if switched and not lit:
            lamp.on = False
