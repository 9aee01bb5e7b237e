"""Generated Blender lights, one for each lamp that lights surfaces.

They are neither parented nor constrained: a child would change its DRM light's scope, and
instances and the lamps of a string have no object to follow. `following` keeps them current.
"""

import hashlib
from collections.abc import Sequence
from functools import lru_cache
from typing import Any

import bpy
import numpy as np
from bpy.types import Collection, Object, Scene
from mathutils import Matrix

from ...core.errors import InputError
from ...core.inspection.scope import is_confined, overrides
from ...core.lights import Light, Source
from ...core.lights.colors import BLACK
from ...core.shapes.poses import unplaced
from ...core.wording import listed
from ..scene.carriers import carries_light
from ..scene.native import RENDER_LIGHT, is_native
from ..scene.objects import usable_objects
from ..scene.units import meters_per_unit

MOST_LAMPS = 10_000

_SCALE = 0.01  # shrinks the cone that the viewport draws for a spot, and nothing else
_DARK = "dark"


def shining(lights: Sequence[Light]) -> list[Light]:
    """The lights that fall on surfaces."""
    return [light for light in lights if getattr(light, "illuminates", True)]


def update(scene: Scene, lights: Sequence[Light], time: float, rendering: bool = False) -> int:
    """Make the render lights match these resolved lights. Returns how many there are."""
    from ...core.shading import Rig

    lights = shining(lights)
    if (count := sum(light.lamp_count for light in lights)) > MOST_LAMPS:
        raise InputError(
            f"{count:,} lamps light surfaces; render lights are limited to {MOST_LAMPS:,}"
        )
    rig, unit = Rig(lights, time), meters_per_unit(scene)
    collection, data = _collection(scene), _Data(scene)
    spare = _generated(collection.objects)
    present = {obj[RENDER_LIGHT]: obj for obj in spare}
    matrices, kept = _matrices(rig.lamps, unit), set()
    is_on, firsts = rig.lamps["on"].tolist(), rig.tables.first_lamps.tolist()
    for light, first in zip(lights, firsts, strict=False):
        for lamp in range(first, first + light.lamp_count):
            key, wanted = f"{light.name}#{lamp - first}", data.of(light if is_on[lamp] else None)
            if (obj := present.get(key)) is None:
                obj = bpy.data.objects.new(f"{light.name} Render", wanted)
                obj[RENDER_LIGHT], obj.visible_camera = key, False
                collection.objects.link(obj)
            if obj.data != wanted:
                obj.data = wanted
            if np.abs(matrices[lamp] - obj.matrix_basis).max() > 1e-6 * _SCALE:
                obj.matrix_basis = Matrix(matrices[lamp].tolist())
            kept.add(obj)
    _discard([obj for obj in spare if obj not in kept])
    for obj in _native_lights(scene):
        _mute(obj, data.of(None) if carries_light(obj) else None)
    # With persistent data, Cycles takes new data at a freed address for the old, and renders black.
    if not rendering:
        _discard_unused()
    return count


def remove(scene: Scene) -> int:
    """Remove the render lights and all that they use. Returns how many there were."""
    generated = _generated(scene.objects)
    _discard(generated)
    _discard([c for c in _collections(scene) if not c.objects and not c.children])
    for obj in _native_lights(scene):
        _mute(obj, None)
    _discard_unused()
    return len(generated)


def differences(lights: Sequence[Light]) -> list[str]:
    """What the bake of these lights has, and no render engine shows."""
    sources = [light for light in lights if isinstance(light, Source)]
    names = {
        "ambient color": [light.name for light in sources if light.ambient_color != BLACK],
        "scope": [light.name for light in sources if is_confined(light) or overrides(light)],
    }
    return [f"Renders ignore the {what} of {listed(who)}" for what, who in names.items() if who]


class _Data:
    """Light data, shared by all lamps that shine alike."""

    def __init__(self, scene: Scene) -> None:
        from .light_data import LightData

        is_cycles = str(scene.render.engine) == "CYCLES"
        self._settings = meters_per_unit(scene), is_cycles, scene.drm_view.render_shadows
        self._maker = LightData(*self._settings)
        self._known = {data[RENDER_LIGHT]: data for data in _generated(bpy.data.lights)}

    def of(self, light: Light | None) -> Any:
        """The data of a lit lamp of the light, or for None, of any lamp that is off."""
        light = light and unplaced(light)
        key = _digest(light, self._settings) if light else _DARK
        if key not in self._known:
            if light:
                data = self._maker.new(light)
            else:
                data = bpy.data.lights.new("DRM Dark", "POINT")
                data.energy = 0
            self._known[key], data[RENDER_LIGHT] = data, key
        return self._known[key]


@lru_cache(maxsize=1 << 12)
def _digest(*values: object) -> str:
    return hashlib.sha256(repr(values).encode()).hexdigest()[:16]


def _matrices(lamps: Any, unit: float) -> Any:
    matrices = np.tile(np.eye(4, dtype=np.float32), (len(lamps), 1, 1))
    forward, up = lamps["forward"], lamps["up"]
    matrices[:, :3, :3] = _SCALE * np.stack([np.cross(forward, up), up, -forward], axis=2)
    matrices[:, :3, 3] = lamps["location"] / unit
    return matrices


def _native_lights(scene: Scene) -> list[Object]:
    return [obj for obj in usable_objects(scene) if is_native(obj) and not obj.library]


def _mute(obj: Object, dark: Any) -> None:
    """Set aside the data of a Blender light that carries a DRM light, or for None, put it back."""
    if dark and not obj.drm_native_light:
        obj.drm_native_light, obj.data = obj.data, dark
    elif not dark and obj.drm_native_light:
        obj.data, obj.drm_native_light = obj.drm_native_light, None


def _collections(scene: Scene) -> list[Collection]:
    return _generated(scene.collection.children_recursive)


def _collection(scene: Scene) -> Collection:
    if found := _collections(scene):
        return found[0]
    collection = bpy.data.collections.new("DRM Render Lights")
    collection[RENDER_LIGHT] = collection.hide_select = True
    scene.collection.children.link(collection)
    return collection


def _generated(blocks: Any) -> list[Any]:
    return [block for block in blocks if RENDER_LIGHT in block and not block.library]


def _discard_unused() -> None:
    for blocks in (bpy.data.lights, bpy.data.images):
        _discard([block for block in _generated(blocks) if not block.users])


def _discard(blocks: list[Any]) -> None:
    if blocks:
        bpy.data.batch_remove(blocks)
