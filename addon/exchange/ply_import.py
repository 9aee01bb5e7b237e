"""PLY through Blender's importer, with the baked layers and the lights beside it."""

from pathlib import Path

import numpy as np
from bpy.types import Collection, Context, Mesh

from ...core.formats.ply_limits import check_ply
from ...core.formats.vertex_tables import CHANNELS, read_lights_beside
from ...core.wording import counted
from ..bake import layers
from ..scene import arrays
from ..scene.units import meters_per_unit
from ..scene.writing import add_document
from .bakes import restore_layers
from .running import run


def import_ply(context: Context, path: Path, collection: Collection) -> list[str]:
    lights = read_lights_beside(path)
    counts = check_ply(path)
    if counts.get("vertex") != 0:  # Blender takes an empty file for an error
        run("wm.ply_import", path, global_scale=1 / meters_per_unit(context.scene))
    for obj in collection.objects:
        _gather_layers(obj.data)
    lost = counts.get("face", 0) - sum(len(obj.data.polygons) for obj in collection.objects)
    add_document(lights, context.scene, collection)
    return [f"Left out {counted(lost, 'face')} that Blender found invalid"] if lost > 0 else []


def _gather_layers(mesh: Mesh) -> None:
    """Join each three columns of linear values into a color attribute."""
    present = mesh.attributes.keys()
    stems = [name.removesuffix(CHANNELS[0]) for name in present if name.endswith(CHANNELS[0])]
    names = [stem for stem in stems if all(stem + channel in present for channel in CHANNELS)]
    for name in names:
        columns = [arrays.attribute(mesh, name + channel, "value") for channel in CHANNELS]
        layers.remove(mesh, [name + channel for channel in CHANNELS])
        colors = np.column_stack([*columns, np.ones_like(columns[0])])
        layers.write(mesh, name, colors, "POINT", "FLOAT_COLOR")
    if names:
        layers.remove(mesh, ["Col"])  # the same values, as bytes
        restore_layers(mesh, {name: name for name in names})
