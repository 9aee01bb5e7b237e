"""A bake from file to file."""

from collections.abc import Callable, Mapping
from pathlib import Path

import bpy
import numpy as np
from bpy.types import Scene

from ...core.baking.options import BakeOptions
from ...core.baking.report import BakeReport
from ...core.errors import InputError, located
from ...core.lights import LightDocument
from ...core.wording import listed
from ..bake.pipeline import bake
from ..scene.carriers import carries_light
from ..scene.reading import shared_settings
from ..scene.units import as_typed
from ..scene.writing import add_as_collection, set_variables
from .dependencies import files_read, with_companions
from .files import open_scene, save_scene

_ADDED = "drm_added_lights"
_SHARED_SETTINGS = ("variables", "color_tables")


def bake_file(
    source: Path,
    output: Path,
    options: BakeOptions,
    lights: LightDocument | None,
    variables: Mapping[str, float],
    *,
    embed_lights: bool = True,
    time: float | None = None,
    unlit: bool = False,
    on_read: Callable[[set[Path]], None] = lambda paths: None,
) -> BakeReport:
    """Open, bake and save. `lights` take the place of any that an earlier call added.

    With `embed_lights` they become objects of the output; without, they only shine on it.
    `on_read` is told of the files that the source draws on.
    """
    with files_read(source) as paths:
        notes = open_scene(source)
    on_read(paths)
    with located(source):
        _protect(paths, source, output)
        scene, outside = bpy.context.scene, LightDocument()
        if lights is not None:
            _remove_added_lights(scene)
            notes += _namesakes(scene, lights)
            if embed_lights:
                _add_lights(scene, lights)
            else:
                outside = lights
        extra_lights = _apply_variables(scene, outside, variables)
        if time is not None:
            _go_to(scene, time)
        report = bake(bpy.context, options, extra_lights)
    report.warnings += notes + save_scene(output, unlit)
    return report


def _protect(used: set[Path], source: Path, output: Path) -> None:
    """A library or a buffer of the source is an input too."""
    if not (output.exists() and output.samefile(source)):
        places = {path.resolve() for path in used}
        for path in with_companions(output):
            if path.exists() and path.resolve() in places:
                raise InputError(f"it uses {path}, which the output would replace")


def _add_lights(scene: Scene, lights: LightDocument) -> None:
    before = {kind: len(getattr(scene.drm_lights, kind)) for kind in _SHARED_SETTINGS}
    collection = add_as_collection(lights, scene, "DRM Lights")
    for obj in collection.objects:
        obj[_ADDED] = True
    collection[_ADDED] = {
        kind: "\n".join(getattr(scene.drm_lights, kind).keys()[count:])
        for kind, count in before.items()
    }


def _remove_added_lights(scene: Scene) -> None:
    """Their variables and color tables go too, or the old values would outrank new ones."""
    collections = [block for block in scene.collection.children if block.get(_ADDED)]
    for collection in collections:
        for kind in _SHARED_SETTINGS:
            entries = getattr(scene.drm_lights, kind)
            for name in collection[_ADDED][kind].splitlines():
                if name in entries:
                    entries.remove(entries.find(name))
    bpy.data.batch_remove(collections + [obj for obj in scene.objects if obj.get(_ADDED)])


def _namesakes(scene: Scene, lights: LightDocument) -> list[str]:
    """Only a .blend keeps the mark on added lights. Elsewhere they pass for the scene's own."""
    own = {obj.name for obj in scene.objects if carries_light(obj)}
    names = sorted(own & {light.name or light.LABEL for light in lights})
    return [f"Both the scene and the added lights have {listed(names)}; both shine"] * bool(names)


def _apply_variables(
    scene: Scene, outside: LightDocument, values: Mapping[str, float]
) -> LightDocument:
    """Set variables wherever they are defined. Returns the outside lights, ready to bake.

    These are resolved by their own document, so that no tile can see them differently.
    """
    own = shared_settings(scene).variables
    LightDocument(variables=outside.variables | own).with_variables(values)  # refuses unknown names
    set_variables(scene, {name: values[name] for name in values.keys() & own})
    changed = {"variables": outside.variables | dict(values)}
    return LightDocument().replace_unchecked(
        {"lights": outside.replace_unchecked(changed).resolved()}
    )


def _go_to(scene: Scene, time: float) -> None:
    render = scene.render
    exact = 1 + time * render.fps / as_typed(render.fps_base)
    exact *= render.frame_map_new / render.frame_map_old
    if abs(exact) > scene.bl_rna.properties["frame_current"].hard_max:
        raise InputError(f"the time of {time:g} s is beyond Blender's last frame")
    # Blender holds it as a float32. Rounding down would miss a flash that starts at `time`.
    stored = np.float32(exact)
    if float(stored) < exact:
        stored = np.nextafter(stored, np.float32(np.inf))
    frame, subframe = divmod(float(stored), 1)
    scene.frame_set(int(frame), subframe=subframe)
