"""Reading thousands of lights. Those that differ only in their tints share one model."""

from collections.abc import Hashable, Sequence
from operator import attrgetter

import numpy as np
from bpy.types import Object

from ...core.errors import located
from ...core.lights import BEHAVIOR_CLASSES, LIGHT_CLASSES, Light, Source
from ...core.lights.copies import TINTS, Copies
from ...core.lights.fields import LARGEST
from . import bindings
from .carriers import read_light

_COLORS = TINTS[:-1]
_NO_TINTS = (np.nan,) * (3 * len(_COLORS) + 1)
_SOURCES = {name for name, record in LIGHT_CLASSES.items() if issubclass(record, Source)}

_get_tints = attrgetter(*TINTS)
_get_tables = attrgetter(*(f"{name}_table" for name in _COLORS))


def read_copies(objects: Sequence[Object], unit: float) -> Copies:
    """What `read_light` gives for each object."""
    numbers: dict[Hashable, int] = {}
    models: list[Light] = []
    tints: list[float] = []
    model_of, is_tinted = [], []
    for obj in objects:
        settings = obj.drm_light
        name = settings.light_class
        is_tinted.append(tinted := name in _SOURCES and not any(_get_tables(settings)))
        if tinted:
            ambient, diffuse, specular, intensity = _get_tints(settings)
            tints += (*ambient[:], *diffuse[:], *specular[:], intensity)
        else:
            tints += _NO_TINTS
        others = bindings.raw_values(LIGHT_CLASSES[name], TINTS if tinted else ())(settings)
        looks = [name, settings.version, settings.axis_lean, others]
        if settings.behaviors:
            for item in settings.behaviors:
                kind = item.behavior_class
                looks += kind, bindings.raw_values(BEHAVIOR_CLASSES[kind])(item)
        model_of.append(number := numbers.setdefault(tuple(looks), len(models)))
        if number == len(models):
            models.append(_read_named(obj, unit))

    table = np.fromiter(tints, np.float32, len(tints)).reshape(-1, len(_NO_TINTS))
    is_valid = ((table >= 0) & (table <= LARGEST)).all(axis=1)
    for index in np.flatnonzero(np.array(is_tinted, np.bool_) & ~is_valid).tolist():
        _read_named(objects[index], unit)  # says what is wrong
    columns = [*np.split(table[:, :-1], len(_COLORS), axis=1), table[:, -1]]
    return Copies(models, model_of, dict(zip(TINTS, columns, strict=True)))


def _read_named(obj: Object, unit: float) -> Light:
    with located(f'light "{obj.name_full}"'):
        return read_light(obj, unit)
