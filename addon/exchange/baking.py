"""A bake from file to file."""

from collections.abc import Mapping
from pathlib import Path

import bpy
from bpy.types import Scene

from ...core.baking.options import BakeOptions
from ...core.baking.report import BakeReport
from ...core.errors import located
from ...core.lights import LightDocument
from ..bake.pipeline import bake
from ..scene.writing import add_as_collection, set_variables
from .files import open_scene, save_scene

_ADDED = "drm_added_lights"


def bake_file(
    source: Path,
    output: Path,
    options: BakeOptions,
    lights: LightDocument | None,
    variables: Mapping[str, float],
) -> BakeReport:
    """Open, bake and save. The output holds `lights` too, in place of any added earlier."""
    notes = open_scene(source)
    with located(source):
        scene = bpy.context.scene
        if lights is not None:
            _replace_added_lights(scene, lights)
        set_variables(scene, variables)
        report = bake(bpy.context, options)
    report.warnings += notes + save_scene(output)
    return report


def _replace_added_lights(scene: Scene, lights: LightDocument) -> None:
    bpy.data.batch_remove(
        [block for block in (*scene.objects, *scene.collection.children) if _ADDED in block]
    )
    collection = add_as_collection(lights, scene, "DRM Lights")
    for block in (collection, *collection.objects):
        block[_ADDED] = True
