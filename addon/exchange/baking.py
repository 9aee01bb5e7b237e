"""A bake from file to file."""

from collections.abc import Callable, Mapping
from pathlib import Path

import bpy
import numpy as np
from bpy.types import Object, Scene

from ...core.baking.options import BakeOptions
from ...core.baking.report import BakeReport
from ...core.errors import InputError, located
from ...core.float32 import as_typed
from ...core.formats.companions import protect
from ...core.lights import Light, LightDocument
from ...core.wording import listed
from ..bake.pipeline import bake
from ..scene.properties import NO_LIGHT
from ..scene.reading import scene_lights, shared_settings
from ..scene.survey import Survey
from ..scene.writing import add_as_collection, set_variables
from .dependencies import files_read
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
) -> tuple[BakeReport, list[str]]:
    """Open, bake and save. `lights` take the place of any that an earlier call added.

    With `embed_lights` they become objects of the output; without, they only shine on it.
    `on_read` is told of the files that the source draws on. Also returns notes on the output.
    """
    with files_read(source) as paths:
        notes = open_scene(source)
    on_read(paths)
    protect(paths, source, output)
    with located(source):
        scene, outside = bpy.context.scene, LightDocument()
        if lights is not None:
            _remove_added_lights(scene)
            notes += _remove_twins(lights)
            if embed_lights:
                _add_lights(scene, lights)
            else:
                outside = lights
        extra_lights = _apply_variables(scene, outside, variables)
        if time is not None:
            _go_to(scene, time)
        report = bake(bpy.context, options, extra_lights)
    report.warnings += notes
    return report, save_scene(output, unlit)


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


def _remove_twins(lights: LightDocument) -> list[str]:
    """Only a .blend keeps the mark on added lights. Elsewhere, a light that an earlier call added
    is known by its class with its name, or with its place and aim. It must not shine twice."""
    known = {identity for light in lights for identity in _identities(light)}
    own = scene_lights(Survey(bpy.context), convert_native=False)
    twins = [
        placement.source
        for placement, light in zip(own.placements, own.document, strict=True)
        if not placement.path and not placement.source.library and known & _identities(light)
    ]
    for obj in twins:
        obj.drm_light.light_class = NO_LIGHT
    notes = [f"The added lights replace the scene's {listed(obj.name for obj in twins)}"]
    parents = {obj.parent for obj in bpy.data.objects}
    bpy.data.batch_remove([obj for obj in twins if obj not in parents and _shows_nothing(obj)])
    return notes if twins else []


def _identities(light: Light) -> set[tuple[object, ...]]:
    aim = np.divide(light.direction, np.linalg.norm(light.direction))
    place = (
        light.CLASS,
        light.lamp_count,
        *np.array(light.location, np.float32).round(2),
        *aim.round(2),
    )
    return {place, (light.CLASS, light.name)} if light.name else {place}


def _shows_nothing(obj: Object) -> bool:
    if obj.type == "MESH":
        return obj.drm_light.string_mode == "VERTICES" and len(obj.data.polygons) == 0
    return obj.type == "LIGHT" or (obj.type == "EMPTY" and not obj.is_instancer)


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
