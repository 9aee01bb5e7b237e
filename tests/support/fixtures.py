"""Looking at fixtures."""

import numpy as np

from drm_lights.core.observing import Viewing, verify
from drm_lights.core.observing.observer import Observer
from drm_lights.core.observing.states import OFF, STATES


def seen(lights, eye, **conditions):
    """The color of each lamp that an eye sees, by the lamp's name."""
    observer = Observer(lights, Viewing(**conditions))
    lamps = np.arange(len(observer))
    states = observer.states(lamps, np.tile(np.array(eye, float), (len(lamps), 1)))
    return {observer.name(lamp): STATES[states[lamp]] for lamp in lamps[states < OFF]}


def failures(lights, expectations):
    return [str(verdict) for verdict in verify(lights, expectations) if not verdict.passed]


def lamps_of(lights, name):
    (light,) = (light for light in lights if light.name == name)
    return light.lamps()[0]
