"""Running Blender's USD importer, and knowing which object it made of which prim."""

from pathlib import Path
from typing import Any

from bpy.types import Collection, Object

from .running import run
from .usd_lights import LAYERS, LIGHT, NAME, SHARED, pxr

_PRIM = "drm:prim"
_STALE_AFTER_EDITS = (_PRIM, LIGHT, NAME, LAYERS, SHARED, "blender:object_name")


class Made:
    def __init__(self, stage: Any, collection: Collection) -> None:
        self._objects = {obj[_PRIM]: obj for obj in collection.all_objects if obj.get(_PRIM)}
        root = stage.GetDefaultPrim()
        is_blenders = root and root.GetCustomDataByKey("Blender:generated")
        self.skipped_root = root if is_blenders else None
        """The importer leaves out a root that Blender added, with its transform."""

    def at(self, prim: Any) -> Object | None:
        return self._objects.get(str(prim.GetPath()))

    def at_or_above(self, prim: Any) -> Object | None:
        while not prim.IsPseudoRoot() and self.at(prim) is None:
            prim = prim.GetParent()
        return self.at(prim)


def import_objects(stage: Any, path: Path, collection: Collection) -> Made:
    """Names do not tell: a transform and its only mesh become one object, named as the mesh.

    So each prim is marked with its path, in memory alone. The importer is handed the layer that is
    already open, and copies the marks to custom properties.
    """
    try:
        _mark(stage)
        run(
            "wm.usd_import",
            path,
            import_lights=False,
            create_world_material=False,
            set_frame_range=False,
            apply_unit_conversion_scale=False,  # it misses the files that Blender itself wrote
            attr_import_mode="ALL",
            property_import_mode="ALL",  # its name from Blender 5.0
        )
    finally:
        stage.GetRootLayer().Reload()
    made = Made(stage, collection)
    for block in (part for obj in collection.all_objects for part in (obj, obj.data) if part):
        for name in _STALE_AFTER_EDITS:
            block.pop(name, None)
    return made


def _mark(stage: Any) -> None:
    usd, layer = pxr(), stage.GetRootLayer()
    paths = [prim.GetPath() for prim in stage.Traverse() if prim.IsA(usd.UsdGeom.Imageable)]
    with usd.Sdf.ChangeBlock():
        for path in paths:
            prim = usd.Sdf.CreatePrimInLayer(layer, path)
            mark = prim.attributes.get(_PRIM) or usd.Sdf.AttributeSpec(
                prim, _PRIM, usd.Sdf.ValueTypeNames.String, declaresCustom=True
            )
            mark.default = str(path)
