"""Random lights, and places given by their angles."""

import numpy as np

from drm_lights import LightPoint
from drm_lights.core.lights import LIGHT_CLASSES
from drm_lights.core.lights.colors import Indexable
from drm_lights.core.lights.fields import Choice, Color, Flag, Number, Vector
from drm_lights.core.lights.records import Nested


def at_angles(horizontal=0.0, vertical=0.0, distance=10.0):
    """A point for a light at the origin that faces +Y with +Z up, by its two plane angles."""
    if vertical == 0:
        angle = np.radians(horizontal)
        return distance * np.array([np.sin(angle), np.cos(angle), 0])
    ray = np.array([np.tan(np.radians(horizontal)), 1, np.tan(np.radians(vertical))])
    return distance * ray / np.linalg.norm(ray)


def random_light(rng, light_class, extent=20.0, **fixed):
    """A light that is on, global and steady, with every other field random."""
    kept = {"active_light_value", "apply_to_children", "string"}
    kept |= {"override_positional_lights", "override_infinite_lights"}
    values = {
        name: value
        for name, field in light_class.FIELDS.items()
        if name not in kept and (value := _random_value(rng, field)) is not None
    }
    values |= {
        "location": rng.uniform(-extent, extent, 3),
        "direction": rng.normal(size=3),
        "vertical_axis": rng.normal(size=3),
    }
    planes = ["lower_plane_angular_offset", "upper_plane_angular_offset"]
    if planes[0] in values:
        values |= dict(zip(planes, sorted(values[name] for name in planes), strict=True))
    if issubclass(light_class, LightPoint) and rng.random() < 0.5:
        values["light_extinguishing_range"] = 0
    if "minimum_color_intensity" in values and rng.random() < 0.5:
        values["minimum_color_intensity"] = 0
    return light_class(**values | fixed)


def random_lights(seed, each=3, extent=20.0):
    """Some lights of every class, with unique names."""
    rng = np.random.default_rng(seed)
    return [
        random_light(rng, light_class, extent, name=f"{name} {number}")
        for name, light_class in LIGHT_CLASSES.items()
        for number in range(each)
    ]


def _random_value(rng, field):
    field = field.inline if isinstance(field, Indexable) else field
    if isinstance(field, Nested):
        if field.optional and rng.random() < 0.3:
            return None
        return {name: _random_value(rng, inner) for name, inner in field.record.FIELDS.items()}
    if isinstance(field, Flag):
        return bool(rng.random() < 0.5)
    if isinstance(field, Choice):
        return str(rng.choice(field.options))
    if isinstance(field, Vector):
        return rng.uniform(*((0, 1) if isinstance(field, Color) else (20, 80)), 3).round(3)
    if isinstance(field, Number):
        spans = {"meters": (15, 60), "per degree": (0, 0.02), "candela": (1, 1e4)}
        spans["degrees"] = (-40, 40) if field.minimum < 0 else (5, field.maximum)
        return round(rng.uniform(*spans.get(field.unit, (0.05, 1))), 3)
    return None
